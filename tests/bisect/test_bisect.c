/*
 * The bisect kernel's contract with the harness: its check, parts, plan, footprint, input and saved answer.
 */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "common/digest.h"
#include "common/text.h"
#include "kernels/bisect/plan.h"
#include "tests/support/rig.h"

static const char laplace_file[] = "tests/bisect/data/laplace5.dat";
static const char *const precisions[] = {"n=700 type=fp32 tol=1e-6", "n=700 type=fp64 tol=0"};

static int check_with(struct gb_instance *instance, int index, double value, struct gb_error *err)
{
    double *output = instance->job.outputs[0].data;
    rig_assert_ok(gb_job_copy(&instance->job, output + index, &value, sizeof value, err), err);
    return gb_instance_check_outputs(instance, err);
}

static void any_wrong_value_is_caught(void **state)
{
    (void)state;
    static const int places[] = {0, 333, 699};
    for (size_t i = 0; i < GB_COUNT_OF(precisions); i++) {
        struct gb_instance instance;
        struct gb_error err;
        rig_run(&instance, "bisect", precisions[i], (struct rig_options){0});
        const struct gb_bisect *problem = instance.job.shared;
        double allowed = gb_pair_number(instance.job.details, "allowed_error");
        assert_true(instance.job.max_error > 0 && instance.job.max_error < allowed);
        for (size_t place = 0; place < GB_COUNT_OF(places); place++) {
            double right = problem->values[places[place]];
            const double wrong[] = {right + 2 * allowed, right - 2 * allowed, NAN, INFINITY};
            for (size_t j = 0; j < GB_COUNT_OF(wrong); j++) {
                assert_int_equal(check_with(&instance, places[place], wrong[j], &err), -1);
                assert_int_equal(err.cause, GB_CAUSE_WRONG);
            }
            rig_assert_ok(check_with(&instance, places[place], right, &err), &err);
        }
        gb_instance_close(&instance);
    }
}

/* A device that errs in the search might also vouch for its own error. */
static void the_host_does_not_trust_the_brackets(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "bisect", "n=700", (struct rig_options){0});
    struct gb_bisect *problem = instance.job.shared;
    problem->values[699] += 1e-4;
    assert_int_equal(gb_bisect_check(&instance.job, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    gb_instance_close(&instance);
}

static char *saved_in_parts(const char *params, struct rig_options options, const double *cuts, int parts)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    double cost = 0;
    int n = 0;
    for (int part = 0; part < parts; part++) {
        struct gb_instance instance;
        struct gb_error err;
        options.part_begin = cuts[part];
        options.part_end = cuts[part + 1];
        rig_run(&instance, "bisect", params, options);
        rig_assert_ok(gb_bisect_kernel.save(&instance.job, stream, &err), &err);
        cost += gb_bisect_kernel.cost(&instance.job);
        n = ((const struct gb_bisect *)instance.job.shared)->matrix.n;
        gb_instance_close(&instance);
    }
    assert_true(cost == n);
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void joined_parts_and_fewer_sms_equal_the_whole(void **state)
{
    (void)state;
    static const char *const cases[] = {"n=700 tol=1e-6", "n=700 type=fp64 tol=0", "n=210 matrix=glued tol=0",
                                        "n=1", "n=50 tol=0.5"};
    static const double uneven_cuts[] = {0, 1e-6, 0.3, 0.3, 0.302, 1};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        char *whole = saved_in_parts(cases[i], (struct rig_options){0}, (double[]){0, 1}, 1);
        char *joined = saved_in_parts(cases[i], (struct rig_options){0}, uneven_cuts, 5);
        char *narrow = saved_in_parts(cases[i], (struct rig_options){.sms = 1}, (double[]){0, 1}, 1);
        assert_string_equal(joined, whole);
        assert_string_equal(narrow, whole);
        free(whole);
        free(joined);
        free(narrow);
    }
}

static void assert_batches_fit(const struct gb_bisect *problem, const struct gb_traits *traits)
{
    struct gb_bisect_plan plan = gb_bisect_make_plan(problem, traits);
    struct gb_bisect_batches batches = plan.batches;
    assert_in_range(batches.members, 1, GB_BATCH_POINTS);
    assert_in_range(problem->count, (batches.count - 1) * batches.members + 1,
                    batches.count * batches.members);
    assert_in_range(batches.grid_points, 1, gb_bisect_max_samples(problem->matrix.n));
    assert_true(batches.launch_rounds > 0);
    /* Under a watchdog, several rounds share a launch only while it stays near a million rows on an SM. */
    double round_rows = plan.half_rows * ceil((double)batches.count / traits->sms);
    assert_true(!traits->watchdog || (batches.launch_rounds - 1) * round_rows <= 1 << 20);

    int left = problem->noisy_bits;
    assert_int_equal(batches.shift, left);
    for (int i = 0; i < plan.pass_count; i++) {
        left -= plan.passes[i].bits;
        assert_int_equal(plan.passes[i].shift, left);
        assert_in_range(problem->count * ((1 << plan.passes[i].bits) - 1), 1,
                        gb_bisect_max_points(problem->matrix.n));
    }
    assert_int_equal(left, 0);
}

static void batches_hold_every_eigenvalue_and_leave_the_noisy_bits(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        int n = (int)exp2(22 * gb_random_unit(seed, 0));
        struct gb_bisect problem = {.matrix.n = n,
                                    .fp64 = true,
                                    .cells = 1ULL << 53,
                                    .noisy_bits = (int)(seed % 3),
                                    .count = n - (int)(gb_random_bits(seed, 1) % (n / 2 + 1))};
        struct gb_traits traits = {.sms = 1 + (int)(gb_random_bits(seed, 2) % 200), .watchdog = seed % 2};
        if (n >= 10000 || gb_bisect_make_plan(&problem, &traits).batches.count > 0)
            assert_batches_fit(&problem, &traits);
    }
}

/* 132 blocks of 64 points give seven points each to 1206 eigenvalues. */
static void few_eigenvalues_are_left_to_multisection(void **state)
{
    (void)state;
    static const int counts[] = {0, 1130, 1206, 1207};
    for (size_t i = 0; i < GB_COUNT_OF(counts); i++) {
        struct gb_bisect problem = {
            .matrix.n = 1207, .fp64 = true, .cells = 1ULL << 52, .noisy_bits = 2, .count = counts[i]};
        struct gb_bisect_plan plan = gb_bisect_make_plan(&problem, &(struct gb_traits){.sms = 132});
        assert_int_equal(plan.batches.count > 0, counts[i] > 1206);
    }
}

static void plans_settle_every_bit_within_their_buffers(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        int n = (int)exp2(22 * gb_random_unit(seed, 0));
        struct gb_bisect problem = {.matrix.n = n,
                                    .cells =
                                        seed ? (uint64_t)exp2(1 + 52 * gb_random_unit(seed, 1)) : 1ULL << 53,
                                    .count = (int)(gb_random_bits(seed, 2) % (n + 1))};
        struct gb_traits traits = {.sms = 1 + (int)(gb_random_bits(seed, 3) % 200), .watchdog = seed % 2};
        struct gb_bisect_plan plan = gb_bisect_make_plan(&problem, &traits);
        int left = gb_lattice_bits(problem.cells);
        for (int i = 0; i < plan.pass_count; i++) {
            struct gb_pass pass = plan.passes[i];
            left -= pass.bits;
            assert_in_range(pass.bits, 1, 30);
            assert_int_equal(pass.shift, left);
            uint64_t points =
                i ? problem.count * ((1ULL << pass.bits) - 1) : gb_grid_points(problem.cells, left);
            assert_in_range(points, i == 0, gb_bisect_max_points(n));
        }
        assert_int_equal(left, 0);
        assert_true(2 * plan.half_rows >= n);
        assert_true(plan.launch_points > 0 && plan.launch_points % GB_BISECT_BLOCK_POINTS == 0);
    }
}

/* Sets the job up again after a change that alters its plan, and holds that the answer keeps every bit. */
static void assert_same_after_replanning(struct gb_instance *instance)
{
    struct gb_error err;
    struct gb_job *job = &instance->job;
    const struct gb_bisect *problem = job->shared;
    uint64_t digest = gb_digest(problem->values, job->outputs[0].bytes, 0);
    job->output_count = 0;
    rig_assert_ok(instance->backend->setup(job, &err), &err);
    rig_assert_ok(instance->backend->launch(job, &err), &err);
    rig_assert_ok(gb_instance_check_outputs(instance, &err), &err);
    assert_int_equal(gb_digest(problem->values, job->outputs[0].bytes, 0), digest);
}

static void short_launches_under_a_watchdog_give_the_same_answer(void **state)
{
    (void)state;
    if (!rig_on_gpu || rig_small_only())
        skip();
    static const char *const cases[] = {"n=20000", "n=20000 type=fp64 tol=0",
                                        "n=20000 type=fp64 tol=0 matrix=wilkinson"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        rig_run(&instance, "bisect", cases[i], (struct rig_options){.sms = 1});
        const struct gb_bisect *problem = instance.job.shared;
        instance.job.traits.watchdog = true;
        struct gb_bisect_plan plan = gb_bisect_make_plan(problem, &instance.job.traits);
        assert_true(plan.launch_points < problem->count);
        assert_int_equal(plan.batches.launch_rounds, problem->fp64);
        assert_same_after_replanning(&instance);
        gb_instance_close(&instance);
    }
}

static void interpolation_ends_in_the_same_cells_as_bisection(void **state)
{
    (void)state;
    if (!rig_on_gpu)
        skip();
    static const char *const kinds[] = {"random", "wilkinson", "glued",  "clement",
                                        "graded", "diagonal",  "laplace"};
    static const char *const sizes[] = {"n=150 tol=0", "n=3001 tol=2e-15", "n=3001 tol=1e-11",
                                        "n=25000 tol=0"};
    static const int sms[] = {1, 20, 50, 0};
    for (size_t kind = 0; kind < GB_COUNT_OF(kinds); kind++) {
        for (size_t size = 0; size < (rig_small_only() ? 1 : GB_COUNT_OF(sizes)); size++) {
            char params[128];
            snprintf(params, sizeof params, "type=fp64 matrix=%s %s", kinds[kind], sizes[size]);
            struct gb_instance instance;
            rig_run(&instance, "bisect", params, (struct rig_options){.sms = sms[size]});
            struct gb_bisect *problem = instance.job.shared;
            assert_true(gb_bisect_make_plan(problem, &instance.job.traits).batches.count > 0);
            problem->noisy_bits = gb_lattice_bits(problem->cells);
            assert_int_equal(gb_bisect_make_plan(problem, &instance.job.traits).batches.count, 0);
            assert_same_after_replanning(&instance);
            gb_instance_close(&instance);
        }
    }
}

/* The norm of this matrix is 4, so 4 eps x the norm is 3.6e-15. */
static void cells_narrower_than_the_rounding_error_are_noisy(void **state)
{
    (void)state;
    static const char *const cases[] = {"tol=3.6e-15", "tol=3.5e-15", "tol=1.7e-15"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        rig_run(&instance, "bisect", cases[i], (struct rig_options){.input = laplace_file});
        assert_int_equal(((const struct gb_bisect *)instance.job.shared)->noisy_bits, i);
        gb_instance_close(&instance);
    }
}

static void footprint_covers_what_is_held(void **state)
{
    (void)state;
    const char *const cases[] = {"n=1 type=fp64", "n=513 type=fp64", "n=1000000 type=fp64",
                                 "n=1000000 type=fp64 tol=0"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        struct gb_error err;
        rig_assert_ok(rig_try_open(&instance, "bisect", cases[i], (struct rig_options){0}, &err), &err);
        struct gb_footprint footprint = gb_bisect_kernel.footprint(&instance.spec);
        assert_true(gb_job_held_bytes(&instance.job, GB_MEMORY_DEVICE) <= footprint.device_bytes);
        assert_true(gb_job_held_bytes(&instance.job, GB_MEMORY_HOST) <= footprint.host_bytes);
        gb_instance_close(&instance);
    }
}

static void input_sets_the_defaults_and_details(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"", "n=5 type=fp64 tol=0 matrix=file"},
                                           {"n=5 type=fp32 tol=0.01", "n=5 type=fp32 tol=0.01 matrix=file"}};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        struct gb_error err;
        char params[GB_PARAMS_SIZE];
        rig_run(&instance, "bisect", cases[i][0], (struct rig_options){.input = laplace_file});
        rig_assert_ok(gb_case_resolve(&instance.spec, &err), &err);
        gb_case_params(&instance.spec, params);
        assert_string_equal(params, cases[i][1]);
        const char *details = instance.job.details;
        assert_true(gb_pair_number(details, "gerschgorin_low") == 0);
        assert_true(gb_pair_number(details, "gerschgorin_high") == 4);
        assert_true(gb_pair_number(details, "prepare_s") >= 0 && gb_pair_number(details, "isolate_s") >= 0 &&
                    gb_pair_number(details, "refine_s") >= 0);
        gb_instance_close(&instance);
    }
}

static void the_saved_answer_keeps_full_precision(void **state)
{
    (void)state;
    char *text = saved_in_parts("", (struct rig_options){.input = laplace_file}, (double[]){0, 1}, 1);
    const double wanted[] = {2 - sqrt(3), 1, 2, 3, 2 + sqrt(3)};
    char *at = text;
    for (size_t i = 0; i < GB_COUNT_OF(wanted); i++) {
        assert_true(fabs(strtod(at, &at) - wanted[i]) <= 8 * DBL_EPSILON * 4);
        assert_int_equal(*at++, '\n');
    }
    assert_string_equal(at, "");
    free(text);
}

static void bad_cases_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"n=0", NULL, "from 1 to 4194304"},
        {"tol=-1", NULL, "tol=-1 is not valid"},
        {"matrix=file", NULL, "needs --input"},
        {"matrix=glued", laplace_file, "both name a matrix"},
        {"n=6", laplace_file, "has 5 rows"},
        {"", "tests/bisect/data/absent.dat", "cannot read tests/bisect/data/absent.dat"},
        {"", "tests/bisect/data", "not a regular file"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance = {0};
        struct gb_error err;
        assert_int_equal(
            rig_try_open(&instance, "bisect", cases[i][0], (struct rig_options){.input = cases[i][1]}, &err),
            -1);
        assert_int_equal(err.cause, GB_CAUSE_USAGE);
        assert_non_null(strstr(err.message, cases[i][2]));
        gb_instance_close(&instance);
    }
}

static void details_say_when_the_data_fits_l2(void **state)
{
    (void)state;
    rig_assert_fits_l2("bisect", "n=100", 1 << 10, 64 << 20);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_wrong_value_is_caught),
        cmocka_unit_test(the_host_does_not_trust_the_brackets),
        cmocka_unit_test(joined_parts_and_fewer_sms_equal_the_whole),
        cmocka_unit_test(plans_settle_every_bit_within_their_buffers),
        cmocka_unit_test(batches_hold_every_eigenvalue_and_leave_the_noisy_bits),
        cmocka_unit_test(few_eigenvalues_are_left_to_multisection),
        cmocka_unit_test(short_launches_under_a_watchdog_give_the_same_answer),
        cmocka_unit_test(interpolation_ends_in_the_same_cells_as_bisection),
        cmocka_unit_test(cells_narrower_than_the_rounding_error_are_noisy),
        cmocka_unit_test(footprint_covers_what_is_held),
        cmocka_unit_test(input_sets_the_defaults_and_details),
        cmocka_unit_test(the_saved_answer_keeps_full_precision),
        cmocka_unit_test(details_say_when_the_data_fits_l2),
        cmocka_unit_test(bad_cases_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
