/* The melt's known answers, its parameters and its bookkeeping, on either backend. */
#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "kernels/md/md.h"
#include "kernels/registry.h"
#include "tests/support/rig.h"

static const char *const types[] = {"fp32", "fp64"};

static bool large_cases(void)
{
    return rig_on_gpu && !rig_small_only();
}

static void run(struct gb_instance *instance, int atoms, const char *type, int steps,
                struct rig_options options)
{
    char params[GB_PARAMS_SIZE];
    snprintf(params, sizeof params, "atoms=%d type=%s steps=%d", atoms, type, steps);
    rig_run(instance, "md", params, options);
}

static void run_and_close(int atoms, const char *type, int steps, uint64_t seed)
{
    struct gb_instance instance;
    run(&instance, atoms, type, steps, (struct rig_options){.seed = seed});
    gb_instance_close(&instance);
}

static void assert_detail(const struct gb_instance *instance, const char *key, double known, double tolerance)
{
    double found = gb_pair_number(instance->job.details, key);
    if (!(fabs(found - known) <= tolerance))
        fail_msg("%s is %.10g, not within %g of %.10g", key, found, tolerance, known);
}

static int resolve(struct gb_case *spec, const char *params)
{
    struct gb_error err;
    gb_case_init(spec, gb_kernel_find("stencil", &err), !rig_on_gpu);
    return gb_case_set_all(spec, params, &err) < 0 ? -1 : gb_case_resolve(spec, &err);
}

static void atoms_round_to_the_nearest_box(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"atoms=256", "256"},           {"atoms=377", "256"},
                                           {"atoms=379", "500"},           {"atoms=32000", "32000"},
                                           {"atoms=1000000", "1000188"},   {"atoms=1048576", "1048576"},
                                           {"atoms=100000000", "99588352"}};
    struct gb_case spec;
    struct gb_error err;
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        assert_int_equal(resolve(&spec, cases[i][0]), 0);
        assert_string_equal(spec.values[0].text, cases[i][1]);
        rig_assert_ok(gb_case_resolve(&spec, &err), &err);
        assert_string_equal(spec.values[0].text, cases[i][1]);
    }
    assert_int_equal(resolve(&spec, "atoms=255"), -1);
    assert_int_equal(resolve(&spec, "atoms=100000001"), -1);
    assert_int_equal(resolve(&spec, "steps=10001"), -1);
}

static void step_0_is_the_known_crystal(void **state)
{
    (void)state;
    for (size_t i = 0; i < GB_COUNT_OF(types); i++) {
        struct gb_instance instance;
        run(&instance, 864, types[i], 0, (struct rig_options){0});
        assert_detail(&instance, "potential_energy", -6.7733681, i == 0 ? 5e-6 : 1e-7);
        assert_detail(&instance, "temperature", 1.44, 1e-7);
        assert_true(instance.spec.kernel->cost(&instance.job) == 864);
        gb_instance_close(&instance);
    }
}

static void step_100_is_the_known_melt(void **state)
{
    (void)state;
    int atoms = large_cases() ? 1048576 : 2048;
    for (size_t i = 0; i < GB_COUNT_OF(types); i++) {
        struct gb_instance instance;
        run(&instance, atoms, types[i], 100, (struct rig_options){0});
        assert_detail(&instance, "temperature", 0.758, 0.003 + 1.5 / sqrt(atoms));
        assert_detail(&instance, "total_energy", -4.6224, 0.0005 + 0.15 / sqrt(atoms));
        assert_true(instance.job.max_error > 0 && instance.job.max_error < (i == 0 ? 2e-3 : 1e-10));
        assert_true(instance.spec.kernel->cost(&instance.job) == 100.0 * atoms);
        gb_instance_close(&instance);
    }
}

/* Boxes of one tile and of tiles that cut the lattice anywhere; ends on, before and after a rebuild. */
static void any_box_and_length_passes(void **state)
{
    (void)state;
    static const int steps[] = {1, 19, 20, 21, 33, 7, 12};
    int most_cells = large_cases() ? 40 : 10;
    for (int cells = 4; cells <= most_cells; cells++)
        run_and_close(4 * cells * cells * cells, types[cells % 2], steps[cells % GB_COUNT_OF(steps)], cells);
}

static void a_long_run_passes(void **state)
{
    (void)state;
    if (large_cases())
        run_and_close(32000, "fp32", 10000, 1);
    else
        run_and_close(256, "fp32", rig_on_gpu ? 150 : 2000, 1);
}

static uint64_t digest_of(const char *type, struct rig_options options)
{
    struct gb_instance instance;
    run(&instance, 2048, type, 25, options);
    uint64_t digest = instance.digest;
    gb_instance_close(&instance);
    return digest;
}

/* On one SM a GPU gives an atom of this box one thread, and a tile's lists one block. On many it gives more.
 */
static void the_answer_depends_on_the_seed_and_not_on_the_sms(void **state)
{
    (void)state;
    for (size_t i = 0; i < GB_COUNT_OF(types); i++) {
        uint64_t digest = digest_of(types[i], (struct rig_options){.seed = 5});
        assert_true(digest_of(types[i], (struct rig_options){.seed = 5, .sms = 1}) == digest);
        assert_true(digest_of(types[i], (struct rig_options){.seed = 6}) != digest);
    }
}

static void read_motion(bool on_gpu, int atoms, struct gb_md_motion *motion)
{
    struct gb_instance instance;
    struct gb_error err;
    rig_on_gpu = on_gpu;
    run(&instance, atoms, "fp64", 50, (struct rig_options){0});
    rig_assert_ok(
        gb_job_copy(&instance.job, motion, instance.job.outputs[0].data, atoms * sizeof *motion, &err), &err);
    gb_instance_close(&instance);
}

static void both_backends_follow_one_trajectory(void **state)
{
    (void)state;
    enum {
        ATOMS = 2916
    };
    static struct gb_md_motion cpu[ATOMS], gpu[ATOMS];
    if (!rig_on_gpu)
        skip();
    read_motion(false, ATOMS, cpu);
    read_motion(true, ATOMS, gpu);
    for (int i = 0; i < ATOMS; i++)
        for (int axis = 0; axis < 3; axis++) {
            assert_true(fabs(cpu[i].position[axis] - gpu[i].position[axis]) < 1e-10);
            assert_true(fabs(cpu[i].velocity[axis] - gpu[i].velocity[axis]) < 1e-9);
        }
}

static void the_footprint_is_a_close_bound(void **state)
{
    (void)state;
    for (size_t i = 0; i < GB_COUNT_OF(types); i++) {
        struct gb_instance instance;
        run(&instance, 19652, types[i], 0, (struct rig_options){0});
        struct gb_footprint footprint = instance.spec.kernel->footprint(&instance.spec);
        double held = (double)gb_job_held_bytes(&instance.job, GB_MEMORY_DEVICE);
        assert_true(held <= footprint.device_bytes && footprint.device_bytes < 1.01 * held);
        assert_true((double)gb_job_held_bytes(&instance.job, GB_MEMORY_HOST) <= footprint.host_bytes);
        gb_instance_close(&instance);
    }
}

static void speed_is_given_in_ns_of_argon_a_day(void **state)
{
    (void)state;
    struct gb_case spec;
    char details[GB_DETAILS_SIZE] = "";
    assert_int_equal(resolve(&spec, "atoms=32000 steps=0"), 0);
    spec.kernel->annotate(&spec, 32e6, details, sizeof details);
    assert_string_equal(details, "");
    assert_int_equal(resolve(&spec, "atoms=32000"), 0);
    spec.kernel->annotate(&spec, 32e6, details, sizeof details);
    /* 1000 steps a second, of 10.78 fs each. */
    assert_true(fabs(gb_pair_number(details, "ns_per_day") - 931.5) < 0.5);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atoms_round_to_the_nearest_box),
        cmocka_unit_test(step_0_is_the_known_crystal),
        cmocka_unit_test(step_100_is_the_known_melt),
        cmocka_unit_test(any_box_and_length_passes),
        cmocka_unit_test(a_long_run_passes),
        cmocka_unit_test(the_answer_depends_on_the_seed_and_not_on_the_sms),
        cmocka_unit_test(both_backends_follow_one_trajectory),
        cmocka_unit_test(the_footprint_is_a_close_bound),
        cmocka_unit_test(speed_is_given_in_ns_of_argon_a_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
