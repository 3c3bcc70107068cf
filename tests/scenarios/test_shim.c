/*
 * The multi-GPU code on one card that the shim shows as several. Under `gpu` the card and the kernels are
 * real; otherwise the shim sits on the stand-in, which tests the shim and this plan.
 */
#include "common/text.h"
#include "tests/scenarios/scenario.h"

#define QUICKLY "--csv rows.csv --warmup 0 --duration 20ms --no-telemetry --timeout 20s "

static const char *program(void)
{
    return rig_on_gpu ? "gpubench-shim" : "gpubench-shim-standin";
}

static const char *sizes(void)
{
    return rig_on_gpu ? "--set bytes=8MiB --set bisect.n=2048 --set mcubes.n=64 --set gemm.n=1024 "
                        "--set atoms=32000 --set steps=10"
                      : "--set bytes=1MiB --set bisect.n=256 --set mcubes.n=32 --set gemm.n=256 "
                        "--set atoms=1372 --set steps=2";
}

static int set_up(void **state)
{
    (void)state;
    if (!rig_on_gpu)
        describe_machine("card\n");
    return 0;
}

static void test_every_kernel_on_all_devices(void **state)
{
    int devices = *(int *)*state;
    play(0, "GB_SHIM_DEVICES=%d %s " QUICKLY "--scale weak,strong --set op=triad,p2p,p2p_bidir %s", devices,
         program(), sizes());
    static const struct {
        const char *name;
        bool splits;
    } kernels[] = {{"bandwidth", false}, {"bisect", true}, {"mcubes", true}, {"md", true}, {"gemm", true}};
    for (size_t i = 0; i < GB_COUNT_OF(kernels); i++) {
        assert_rows(devices, "experiment=weak, kernel=%s, devices=%d, status=ok", kernels[i].name, devices);
        assert_rows(kernels[i].splits ? devices : 0, "experiment=strong, kernel=%s, devices=%d, status=ok",
                    kernels[i].name, devices);
    }
    assert_rows(2 * devices * (devices - 1), "params~op=p2p, status=ok, details~path=direct");
}

/* A card's tiles hold the same atoms in the same order however the box is cut. The CPU's cells do not. */
static void test_a_split_box_is_the_unsplit_one(void **state)
{
    int devices = *(int *)*state;
    play(0,
         "export GB_SHIM_DEVICES=%d; set -- %s " QUICKLY "--kernel md --set atoms=%d --set steps=21; "
         "$@ --devices 0 --save whole.data && $@ --scale strong --save split.data && "
         "awk -v tolerance=%s -f $ROOT/tests/md/same_atoms.awk whole.data split.data",
         devices, program(), rig_on_gpu ? 62500 : 1372, rig_on_gpu ? "0" : "1e-3");
    assert_rows(devices, "experiment=strong, devices=%d, status=ok, details~halo_wait=", devices);
}

/* Here each device has a worker, which is given its UUID. */
static void test_a_soak_on_two_devices(void **state)
{
    (void)state;
    play(0, "GB_SHIM_DEVICES=2 %s --csv rows.csv --warmup 0 --no-telemetry --soak 100ms " SMALL, program());
    assert_rows(2, "experiment=soak, status=ok");
}

/* The devices share the card's memory, so doctor may find them slow. Nothing may be wrong or hang. */
static void test_doctor_runs_every_load_on_two_devices(void **state)
{
    (void)state;
    play(0,
         "GB_SHIM_DEVICES=2 %s doctor --csv rows.csv --warmup 0 --duration 50ms --set gemm.n=64 --set "
         "bytes=%s; "
         "(($? <= 1))",
         program(), rig_on_gpu ? "64MiB" : "1MiB");
    assert_rows(2, "experiment=together, params~op=h2d, status=ok");
    assert_rows(2, "params~op=p2p, experiment=together, status=ok");
    assert_int_equal(
        count_rows("kernel=collective, status=ok") + count_rows("kernel=collective, status=skipped"), 2);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    static int counts[] = {2, 3, 4};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_every_kernel_on_all_devices, &counts[0]),
        cmocka_unit_test_prestate(test_every_kernel_on_all_devices, &counts[1]),
        cmocka_unit_test_prestate(test_every_kernel_on_all_devices, &counts[2]),
        cmocka_unit_test_prestate(test_a_split_box_is_the_unsplit_one, &counts[0]),
        cmocka_unit_test_prestate(test_a_split_box_is_the_unsplit_one, &counts[1]),
        cmocka_unit_test_prestate(test_a_split_box_is_the_unsplit_one, &counts[2]),
        cmocka_unit_test(test_a_soak_on_two_devices),
        cmocka_unit_test(test_doctor_runs_every_load_on_two_devices),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
