/* Every op on the device that the argument names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "kernels/bandwidth/bandwidth.h"
#include "tests/support/rig.h"

static const struct op {
    const char *params;
    int arrays_counted;
    bool uses_link;
} ops[] = {
    {"op=copy", 2, false},
    {"op=scale", 2, false},
    {"op=add", 3, false},
    {"op=triad", 3, false},
    {"op=dot", 2, false},
    {"op=read", 1, false},
    {"op=write", 1, false},
    {"op=d2d", 2, false},
    {"op=h2d", 1, true},
    {"op=d2h", 1, true},
    {"op=bidir", 2, true},
    {"op=h2d memory=pageable", 1, true},
    {"op=d2h memory=pageable", 1, true},
    {"op=bidir memory=pageable", 2, true},
};

static bool device_has(const struct op *op)
{
    return rig_on_gpu || !op->uses_link;
}

static void run(struct gb_instance *instance, const struct op *op, size_t count, struct rig_options options)
{
    char params[96];
    snprintf(params, sizeof params, "%s bytes=%zu", op->params, count * sizeof(double));
    rig_run(instance, "bandwidth", params, options);
}

static double *element_of(const struct gb_instance *instance, int output, size_t index)
{
    return (double *)instance->job.outputs[output].data + index;
}

static double peek(struct gb_instance *instance, const double *element)
{
    struct gb_error err;
    double value;
    rig_assert_ok(gb_job_copy(&instance->job, &value, element, sizeof value, &err), &err);
    return value;
}

static int check_with(struct gb_instance *instance, double *element, double value, struct gb_error *err)
{
    rig_assert_ok(gb_job_copy(&instance->job, element, &value, sizeof value, err), err);
    return gb_instance_check_outputs(instance, err);
}

static void every_op_is_right_at_awkward_sizes(void **state)
{
    (void)state;
    const size_t counts[] = {1, 512, 4097, 1 + gb_random_bits(7, 0) % 200000};
    for (size_t i = 0; i < GB_COUNT_OF(ops); i++) {
        for (size_t j = 0; j < GB_COUNT_OF(counts); j++) {
            struct gb_instance instance;
            if (!device_has(&ops[i]))
                continue;
            run(&instance, &ops[i], counts[j], (struct rig_options){.seed = j + 1, .sms = j == 3 ? 2 : 0});
            const struct gb_job *job = &instance.job;
            struct gb_footprint footprint = gb_bandwidth_kernel.footprint(job->spec);
            double device_bytes = gb_job_held_bytes(job, GB_MEMORY_DEVICE);
            assert_true(device_bytes <= footprint.device_bytes &&
                        footprint.device_bytes < device_bytes + 3e5);
            assert_true(gb_job_held_bytes(job, GB_MEMORY_HOST) + gb_job_held_bytes(job, GB_MEMORY_PINNED) <=
                        footprint.host_bytes);
            assert_true(fabs(gb_bandwidth_kernel.cost(job) * 1e9 - 8.0 * counts[j] * ops[i].arrays_counted) <
                        1e-3);
            gb_instance_close(&instance);
        }
    }
}

/* Holds the answers against the stored inputs, with none of the kernel's own formulas. */
static void answers_follow_from_the_inputs(void **state)
{
    (void)state;
    enum {
        COUNT = 5001
    };
    static double x[COUNT], y[COUNT], out[COUNT];
    for (int op = GB_OP_COPY; op <= GB_OP_READ; op++) {
        struct gb_instance instance;
        struct gb_error err;
        run(&instance, &ops[op], COUNT, (struct rig_options){0});
        struct gb_job *job = &instance.job;
        const struct gb_bandwidth *arrays = job->shared;
        rig_assert_ok(gb_job_copy(job, x, arrays->inputs[0].data, sizeof x, &err), &err);
        rig_assert_ok(gb_job_copy(job, y, arrays->inputs[arrays->input_count - 1].data, sizeof y, &err),
                      &err);
        rig_assert_ok(gb_job_copy(job, out, job->outputs[0].data, job->outputs[0].bytes, &err), &err);
        long double sum = 0;
        for (size_t i = 0; i < COUNT; i++) {
            const double wants[] = {x[i], -x[i] / 2, x[i] + y[i], x[i] - y[i] / 2, x[i] * y[i], x[i]};
            assert_true(x[i] != 0 && x[i] != x[(i + 1) % COUNT]);
            assert_true(arrays->reduces || out[i] == wants[op]);
            sum += wants[op];
        }
        assert_true(!arrays->reduces || fabsl(out[0] - sum) < 1e-11);
        gb_instance_close(&instance);
    }
}

static void a_corrupted_value_or_a_nan_is_wrong(void **state)
{
    (void)state;
    for (size_t i = 0; i < GB_COUNT_OF(ops); i++) {
        struct gb_instance instance;
        struct gb_error err;
        if (!device_has(&ops[i]))
            continue;
        run(&instance, &ops[i], 50001, (struct rig_options){0});
        for (int output = 0; output < instance.job.output_count; output++) {
            size_t count = instance.job.outputs[output].bytes / sizeof(double);
            double *element = element_of(&instance, output, gb_random_bits(3, i) % count);
            double right = peek(&instance, element);
            const double wrongs[] = {count > 1 ? nextafter(right, 9) : right + 1e-8, NAN};
            for (size_t j = 0; j < GB_COUNT_OF(wrongs); j++) {
                assert_int_equal(check_with(&instance, element, wrongs[j], &err), -1);
                assert_int_equal(err.cause, GB_CAUSE_WRONG);
            }
            rig_assert_ok(check_with(&instance, element, right, &err), &err);
        }
        gb_instance_close(&instance);
    }
}

static void the_seed_decides_the_data(void **state)
{
    (void)state;
    const bool on_gpu = rig_on_gpu;
    const struct op *chosen[] = {&ops[GB_OP_TRIAD], &ops[GB_OP_WRITE]};
    for (size_t i = 0; i < GB_COUNT_OF(chosen); i++) {
        uint64_t digests[3];
        for (int j = 0; j < 3; j++) {
            struct gb_instance instance;
            rig_on_gpu = on_gpu && j > 0; /* the first, on the CPU, must match the second */
            run(&instance, chosen[i], 9999, (struct rig_options){.seed = j < 2 ? 5 : 6});
            digests[j] = instance.digest;
            gb_instance_close(&instance);
        }
        assert_int_equal(digests[0], digests[1]);
        assert_int_not_equal(digests[1], digests[2]);
    }
}

static void a_cpu_has_no_links(void **state)
{
    (void)state;
    static const char *const cases[] = {"op=h2d", "op=d2h", "op=bidir", "op=p2p", "op=p2p_bidir"};
    const bool on_gpu = rig_on_gpu;
    rig_on_gpu = false;
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        struct gb_error err;
        assert_int_equal(rig_try_open(&instance, "bandwidth", cases[i], (struct rig_options){0}, &err), -1);
        assert_int_equal(err.cause, GB_CAUSE_UNSUPPORTED);
        gb_instance_close(&instance);
    }
    rig_on_gpu = on_gpu;
}

static void indices_go_beyond_32_bits(void **state)
{
    (void)state;
    if (!rig_on_gpu || rig_small_only())
        skip();
    static const char *const cases[] = {"op=read bytes=33GiB", "op=write bytes=33GiB",
                                        "op=scale bytes=33GiB"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        struct gb_error err;
        int status = rig_try_open(&instance, "bandwidth", cases[i], (struct rig_options){0}, &err);
        if (status < 0 && err.cause == GB_CAUSE_MEMORY) {
            gb_instance_close(&instance);
            skip();
        }
        rig_assert_ok(status, &err);
        rig_assert_ok(gb_instance_check(&instance, &err), &err);
        if (i > 0) {
            assert_int_equal(check_with(&instance, element_of(&instance, 0, 4300000000), 3, &err), -1);
            assert_non_null(strstr(err.message, "index 4300000000"));
        }
        gb_instance_close(&instance);
    }
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_is_right_at_awkward_sizes),
        cmocka_unit_test(answers_follow_from_the_inputs),
        cmocka_unit_test(a_corrupted_value_or_a_nan_is_wrong),
        cmocka_unit_test(the_seed_decides_the_data),
        cmocka_unit_test(a_cpu_has_no_links),
        cmocka_unit_test(indices_go_beyond_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
