/* The --devices language, and the claims of free:N. */
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "tests/machine/cards.h"

static struct gb_machine machine;
static struct gb_error err;

/* gpu1 is prohibited; gpu3 is another model, whose address is gpu0's in another domain; smi7 is hidden. */
static int make_machine(void **state)
{
    (void)state;
    machine = joined_machine(4);
    SET_TEXT(machine.gpus[1].compute_mode, "prohibited");
    SET_TEXT(machine.gpus[3].name, "Example A100");
    SET_TEXT(machine.gpus[3].pci, "0009:01:00.0");
    struct gb_device hidden = nvml_card(7);
    gb_inventory_join(&machine, &hidden);
    setenv("CUDA_VISIBLE_DEVICES", "0,1,2,3", 1);
    gb_inventory_conclude(&machine);
    return setenv("GPUBENCH_LOCK_DIR", scratch_path("."), 1);
}

static int free_machine(void **state)
{
    (void)state;
    gb_machine_free(&machine);
    return 0;
}

static void hold(struct gb_selection *selection, const char *text, const char *expected)
{
    char labels[128] = "";
    rig_assert_ok(gb_select(&machine, text, 0, selection, &err), &err);
    for (int i = 0; i < selection->count; i++)
        gb_append(labels, sizeof labels, " ", "%s", selection->devices[i]->label);
    assert_string_equal(labels, expected);
}

static void assert_selects(const char *text, const char *expected, bool named)
{
    struct gb_selection selection;
    hold(&selection, text, expected);
    assert_int_equal(selection.named, named);
    gb_select_release(&selection);
}

static void assert_refused(const char *text, enum gb_cause cause, const char *part)
{
    struct gb_selection selection;
    assert_int_equal(gb_select(&machine, text, 0, &selection, &err), -1);
    assert_contains(err.message, part);
    assert_int_equal(err.cause, cause);
}

static void every_form_selects(void **state)
{
    (void)state;
    assert_selects("all", "gpu0 gpu1 gpu2 gpu3", false);
    assert_selects("AUTO", "gpu0 gpu1 gpu2 gpu3", false);
    assert_selects("0, 2-3", "gpu0 gpu2 gpu3", true);
    assert_selects("3,gpu0,GPU3", "gpu3 gpu0", true);
    assert_selects("gpu1-gpu2", "gpu1 gpu2", true);
    assert_selects("GPU-c0ffee02-0000-1111-2222-333344445555", "gpu2", true);
    assert_selects("gpu-C0FFEE03,c0ffee00", "gpu3 gpu0", true);
    assert_selects("00000009:01:00.0,0:1:0,03:00.0", "gpu3 gpu0 gpu2", true);
    assert_selects("name:h100", "gpu0 gpu1 gpu2", false);
    assert_selects("cpu", "cpu0 cpu1 cpu2 cpu3", false);
    assert_selects("cpu:2", "cpu0 cpu1", true);
    assert_selects("cpu3,cpu0-1", "cpu3 cpu0 cpu1", true);
}

static void bad_syntax_is_usage(void **state)
{
    (void)state;
    const char *const bad[] = {"",      "0,",     "-1",    "1-",   "1.5",      "gpu",     "GPU-",
                               "cpu:0", "free:x", "name:", "H100", "0x1:00.0", "1:2:3:4", "01:00.1"};
    for (size_t i = 0; i < GB_COUNT_OF(bad); i++)
        assert_refused(bad[i], GB_CAUSE_USAGE, "is not a device");
    assert_refused("3-1", GB_CAUSE_USAGE, "backwards");
    assert_refused("0,all", GB_CAUSE_USAGE, "stands alone");
    assert_refused("0,cpu0", GB_CAUSE_USAGE, "cannot be mixed");
    assert_refused("GPU-c0ffee", GB_CAUSE_USAGE, "give more of the UUID");
    assert_refused("01:00.0", GB_CAUSE_USAGE, "give the PCI domain");
}

static void absent_devices_are_named(void **state)
{
    (void)state;
    assert_refused("2-5", GB_CAUSE_UNAVAILABLE, "there is no gpu4");
    assert_refused("name:B200", GB_CAUSE_UNAVAILABLE, "gpu3 (Example A100)");
    assert_refused("GPU-c0ffee07", GB_CAUSE_UNAVAILABLE, "CUDA_VISIBLE_DEVICES='0,1,2,3' leaves it out");
    assert_refused("cpu:5", GB_CAUSE_UNAVAILABLE, "may use 4");
    assert_refused("cpu4", GB_CAUSE_UNAVAILABLE, "may use 4");
}

static void only_auto_falls_back(void **state)
{
    (void)state;
    machine.gpu_count = 0;
    gb_describe(&machine.no_gpu, GB_CAUSE_UNAVAILABLE, "no driver");
    assert_refused("all", GB_CAUSE_UNAVAILABLE, "no driver");
    assert_refused("free", GB_CAUSE_UNAVAILABLE, "no driver");
    assert_selects("auto", "cpu0 cpu1 cpu2 cpu3", false);
}

static void free_takes_idle_cards_and_displays_last(void **state)
{
    (void)state;
    assert_selects("free", "gpu0 gpu2 gpu3", false);
    machine.gpus[0].nvml.display = 1;
    machine.gpus[0].nvml.used_bytes = 0x1p29;
    assert_selects("free:3", "gpu2 gpu3 gpu0", true);
    /* In a container, all that shows of another job is its memory. */
    machine.gpus[2].nvml.used_bytes = 0x1p29;
    assert_selects("free:1", "gpu3", true);
    assert_refused("free:3", GB_CAUSE_UNAVAILABLE, "gpu2 is holding 512 MiB");
    assert_contains(err.message, "gpu1 is in prohibited");
}

static void two_runs_never_share_a_free_card(void **state)
{
    (void)state;
    struct gb_selection first, second;
    hold(&first, "free:2", "gpu0 gpu2");
    assert_refused("free:2", GB_CAUSE_UNAVAILABLE, "gpu0 is claimed by another gpubench");
    hold(&second, "free:1", "gpu3"); /* which the failed attempt let go */
    gb_select_release(&first);
    assert_selects("free", "gpu0 gpu2", false);
    gb_select_release(&second);
}

static void any_text_is_refused_or_selects_distinct_devices(void **state)
{
    (void)state;
    const char *const pieces[] = {"0", "1",   "3",   "-",     ",",       ":",  ".",
                                  " ", "gpu", "cpu", "name:", "c0ffee0", "all"};
    int accepted = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        char text[64] = "";
        for (uint64_t i = 0; i <= seed % 6; i++)
            gb_append(text, sizeof text, "", "%s", pieces[gb_random_bits(seed, i) % GB_COUNT_OF(pieces)]);
        struct gb_selection selection;
        if (gb_select(&machine, text, 0, &selection, &err) < 0) {
            assert_contains(err.message, "--devices");
            continue;
        }
        accepted++;
        assert_in_range(selection.count, 1, 4);
        for (int i = 1; i < selection.count; i++) {
            assert_ptr_not_equal(selection.devices[i], selection.devices[i - 1]);
            assert_int_equal(selection.devices[i]->is_cpu, selection.devices[0]->is_cpu);
        }
    }
    assert_true(accepted > 1000);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, make_machine, free_machine)
    const struct CMUnitTest tests[] = {
        TEST(every_form_selects),
        TEST(bad_syntax_is_usage),
        TEST(absent_devices_are_named),
        TEST(only_auto_falls_back),
        TEST(free_takes_idle_cards_and_displays_last),
        TEST(two_runs_never_share_a_free_card),
        TEST(any_text_is_refused_or_selects_distinct_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
