/* Telemetry. The real sampler runs as this program's child, on the made-up readings below. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "harness/devices/monitor.h"
#include "harness/process/child.h"
#include "tests/machine/cards.h"

enum {
    UNKNOWN_CARD = 2,
    HANGING_CARD = 3,
};

static int card_numbers[] = {0, 1, UNKNOWN_CARD, HANGING_CARD};

static struct gb_nvml_sample unknown_sample(void)
{
    return (struct gb_nvml_sample){.sm_clock_mhz = NAN,
                                   .memory_clock_mhz = NAN,
                                   .power_w = NAN,
                                   .temperature_c = NAN,
                                   .pcie_gen = NAN,
                                   .pcie_width = NAN,
                                   .energy_j = NAN,
                                   .ecc_errors = NAN};
}

int __wrap_gb_nvml_start(char *driver, size_t size, struct gb_error *err)
{
    (void)driver, (void)size, (void)err;
    return GB_COUNT_OF(card_numbers);
}

bool __wrap_gb_nvml_card_named(const char *uuid, struct gb_nvml_card *card)
{
    int *number = &card_numbers[uuid[strlen("GPU-c0ffee0")] - '0'];
    card->own = number;
    return *number != UNKNOWN_CARD;
}

struct gb_nvml_sample __wrap_gb_nvml_read_sample(const struct gb_nvml_card *card)
{
    int number = *(const int *)card->own;
    if (number == HANGING_CARD)
        pause();
    struct gb_nvml_sample sample = unknown_sample();
    sample.temperature_c = 50 + number;
    sample.ecc_errors = 12;
    sample.process_count = sample.listed_processes = 1;
    sample.processes[0].pid = 100 + number;
    return sample;
}

static void a_window_has_means_peaks_and_growth(void **state)
{
    (void)state;
    struct gb_card_window window = {0};
    struct gb_nvml_sample first = {1900,
                                   2600,
                                   300,
                                   70,
                                   5,
                                   16,
                                   .energy_j = 1000,
                                   .ecc_errors = 7,
                                   .throttle = 0x1 | 0x4,
                                   .process_count = 3};
    struct gb_nvml_sample gap = unknown_sample();
    struct gb_nvml_sample last = {1500,
                                  2600,
                                  500,
                                  60,
                                  1,
                                  16,
                                  .energy_j = 1900,
                                  .ecc_errors = 9,
                                  .throttle = 0x40 | 0x80,
                                  .process_count = 1};
    gb_card_window_add(&window, &first, 10);
    gb_card_window_add(&window, &gap, 11);
    gb_card_window_add(&window, &last, 12);
    struct gb_conditions got = gb_card_window_summary(&window, 2.5);
    assert_true(got.sm_clock_mhz == 1700 && got.power_w == 400 && got.temperature_c == 70 &&
                got.pcie_gen == 5);
    assert_true(got.energy_j == 450 * 2.5 && got.ecc_errors == 2 && got.most_processes == 3);
    assert_string_equal(got.throttle, "power_cap hw_thermal power_brake");
}

static void a_short_window_does_not_trust_the_energy_counter(void **state)
{
    (void)state;
    struct gb_card_window window = {0};
    struct gb_nvml_sample sample = unknown_sample();
    sample.power_w = 400;
    sample.energy_j = 1000;
    gb_card_window_add(&window, &sample, 10);
    gb_card_window_add(&window, &sample, 10.05);
    struct gb_conditions got = gb_card_window_summary(&window, 0.125);
    assert_true(got.energy_j == 50 && isnan(got.ecc_errors) && isnan(got.temperature_c));
}

static void a_health_log_counts_from_row_to_row(void **state)
{
    (void)state;
    struct gb_health_log log = {0};
    struct gb_nvml_health now = {gb_device_blank().nvml.state, 3, 1000, NAN, NAN, NAN};
    char text[GB_HEALTH_SIZE];
    gb_health_log_start(&log, &now, 10);
    log.xids[119] = true;
    gb_health_log_take(&log, NULL, NAN, false, text);
    assert_string_equal(text, "xids=119");
    gb_health_log_take(&log, NULL, NAN, false, text);
    assert_string_equal(text, "");
    now.pcie_replays = 1007;
    gb_health_log_take(&log, &now, 12, true, text);
    assert_string_equal(text, "xids=none watched_s=2.000 ecc_uncorrected=0 pcie_replays=7");
    now.pcie_replays = 2; /* the counter was reset */
    now.ecc_uncorrected = 4;
    gb_health_log_take(&log, &now, 13, false, text);
    assert_string_equal(text, "watched_s=1.000 ecc_uncorrected=1");
}

static void samples_reach_the_right_card(void **state)
{
    (void)state;
    struct gb_machine machine = joined_machine(3);
    gb_inventory_conclude(&machine);
    struct gb_selection selection = {.devices = {&machine.gpus[2], &machine.gpus[1], &machine.gpus[0]},
                                     .count = 3};
    struct gb_monitor *monitor = gb_monitor_start(&selection);
    struct gb_gpu_process process;
    for (int i = 0; i < 2; i++) {
        gb_monitor_open_window(monitor);
        struct gb_conditions got = gb_monitor_conditions(monitor, &machine.gpus[i]);
        assert_true(got.temperature_c == 50 + i && got.ecc_errors == 0 && isnan(got.power_w));
        assert_int_equal(gb_monitor_processes(monitor, &machine.gpus[i], &process, 1), 1);
        assert_int_equal(process.pid, 100 + i);
    }
    assert_true(isnan(gb_monitor_conditions(monitor, &machine.gpus[UNKNOWN_CARD]).temperature_c));
    gb_monitor_stop(monitor);
    gb_machine_free(&machine);
}

static void a_hung_or_absent_sampler_costs_only_the_readings(void **state)
{
    (void)state;
    struct gb_machine machine = joined_machine(HANGING_CARD + 1);
    gb_inventory_conclude(&machine);
    const struct gb_device *card = &machine.gpus[HANGING_CARD];
    struct gb_monitor *monitor = gb_monitor_start(&(struct gb_selection){.devices = {card}, .count = 1});
    /* More requests than the socket holds. */
    for (int i = 0; i < 1000; i++) {
        gb_monitor_open_window(monitor);
        assert_true(isnan(gb_monitor_conditions(monitor, card).temperature_c));
    }
    char health[GB_HEALTH_SIZE];
    gb_monitor_take_health(monitor, card, health);
    assert_string_equal(health, "");
    gb_monitor_stop(monitor);
    assert_null(gb_monitor_start(&(struct gb_selection){.devices = {&machine.cpus[0]}, .count = 1}));
    assert_true(isnan(gb_monitor_conditions(NULL, card).energy_j));
    gb_machine_free(&machine);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], GB_ROLE_FLAG) == 0)
        return gb_monitor_main();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_has_means_peaks_and_growth),
        cmocka_unit_test(a_short_window_does_not_trust_the_energy_counter),
        cmocka_unit_test(a_health_log_counts_from_row_to_row),
        cmocka_unit_test(samples_reach_the_right_card),
        cmocka_unit_test(a_hung_or_absent_sampler_costs_only_the_readings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
