/* What `gpubench devices` prints and writes. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "bench/devices/devices_list.h"
#include "tests/machine/cards.h"

static struct gb_machine machine;
static struct gb_device_list list;
static struct gb_error err;

static int make_list(void **state)
{
    (void)state;
    machine = joined_machine(2);
    struct gb_device hidden = nvml_card(2);
    gb_inventory_join(&machine, &hidden);
    machine.gpus[1].nvml.ecc_pending = 0;
    machine.gpus[1].nvml.pcie_gen = 1;
    SET_TEXT(machine.gpus[1].name, "Odd, \"name\"\033");
    occupy(&machine.gpus[1], 1 << 30, 0x1p30);
    gb_inventory_conclude(&machine);
    struct gb_selection selection = {.devices = {&machine.gpus[0], &machine.gpus[1]}, .count = 2};
    return gb_device_list_make(&list, &machine, &selection, &err);
}

static int free_list(void **state)
{
    (void)state;
    gb_device_list_free(&list);
    gb_machine_free(&machine);
    return 0;
}

static void the_table_has_a_line_for_each_card(void **state)
{
    (void)state;
    FILE *out = fopen(scratch_path("table"), "w");
    rig_assert_ok(gb_device_list_print(&list, out, &err), &err);
    fclose(out);
    const char *table = shell("tr -s ' ' < table").out;
    assert_contains(table,
                    "gpu0* 0 Example H100 9.0 81079 81559 on default off no gen5 x16 0 0-3 0000:01:00.0 "
                    "GPU-c0ffee00-0000-1111-2222-333344445555 idle\n");
    assert_contains(table, "on (off after reboot) default off no gen1 x16 of gen5 x16");
    assert_contains(table, "in use by pid 1073741824 (1.00 GiB)\nsmi2 2 Example H100");
    assert_null(strchr(table, '\033'));
}

static void files_keep_unknown_apart_from_zero(void **state)
{
    (void)state;
    rig_assert_ok(gb_device_list_write_json(&list, scratch_path("list.json"), &err), &err);
    json_t *cards = json_load_file(scratch_path("list.json"), 0, NULL);
    assert_int_equal(json_array_size(cards), 3);
    assert_true(json_integer_value(json_object_get(json_array_get(cards, 0), "total_bytes")) == 81559LL
                                                                                                    << 20);
    assert_true(json_is_integer(json_object_get(json_array_get(cards, 0), "cuda_index")));
    assert_true(json_is_null(json_object_get(json_array_get(cards, 2), "cuda_index")));
    json_decref(cards);
    for (int twice = 0; twice < 2; twice++)
        rig_assert_ok(gb_device_list_write_csv(&list, scratch_path("list.csv"), &err), &err);
    assert_string_equal(shell("wc -l < list.csv").out, "4\n");
    assert_contains(shell("cat list.csv").out, ",gpu1,\"Odd, \"\"name\"\" \",GPU-c0ffee01");
}

static void the_command_keeps_its_exit_statuses(void **state)
{
    (void)state;
    assert_exit(shell("gpubench devices --devices cpu --expect-devices 4"), 0);
    assert_exit(shell("gpubench devices --devices cpu --expect-devices 5"), 3);
    assert_exit(shell("gpubench devices --devices cpu --json - --csv -"), 2);
    assert_exit(shell("gpubench devices --devices cpu --uuids"), 3);
    assert_exit(shell("gpubench devices --devices cpu --json '{host}.json' && test -s $(uname -n).json"), 0);
    assert_contains(shell("gpubench devices --devices cpu:1 --verbose | tr -s ' '").out, "\n usable true\n");
    scratch_write("records.csv", "format,run_id\n1,a\n");
    assert_exit(shell("gpubench devices --devices cpu --csv records.csv"), 2);
    assert_string_equal(shell("cat records.csv").out, "format,run_id\n1,a\n");
    struct shell_result none = shell("CUDA_VISIBLE_DEVICES= gpubench devices");
    assert_exit(none, 3);
    assert_contains(none.err, "--devices cpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_a_line_for_each_card),
        cmocka_unit_test(files_keep_unknown_apart_from_zero),
        cmocka_unit_test(the_command_keeps_its_exit_statuses),
    };
    return cmocka_run_group_tests(tests, make_list, free_list);
}
