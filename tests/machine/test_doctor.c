/* `gpubench doctor` from end to end, on a CPU core. */
#include "tests/support/program.h"

static void a_healthy_device_is_measured_and_passes(void **state)
{
    (void)state;
    struct shell_result result =
        shell("gpubench doctor --devices cpu:1 --duration 100ms --warmup 0 --set n=64 --csv -");
    assert_exit(result, 0);
    assert_contains(result.out, ",soak,tenant,");
    assert_contains(result.out, "n=64");
    assert_contains(result.err, "bandwidth op=triad");
    assert_contains(result.err, "0 problems, 0 notes.");
}

static void a_host_short_of_devices_is_still_examined(void **state)
{
    (void)state;
    struct shell_result result =
        shell("HWLOC_SYNTHETIC='numa:1 core:1 pu:1' gpubench doctor --devices cpu --expect-devices 2");
    assert_exit(result, 3);
    assert_contains(result.out, "gemm type=fp32");
    assert_contains(result.out, "Problem: this host has too few usable devices");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_device_is_measured_and_passes),
        cmocka_unit_test(a_host_short_of_devices_is_still_examined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
