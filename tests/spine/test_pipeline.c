/* How much work a tenant keeps queued. A CPU device stands in, with a GPU's depth of queue. */
#include "harness/worker/pipeline.h"
#include "tests/support/rig.h"

static struct gb_pipeline filled(bool takes_turns, double link_bytes, double fastest_s)
{
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "bandwidth", "op=copy bytes=4KiB", (struct rig_options){0});
    struct gb_runtime runtime = *instance.job.runtime;
    runtime.batches_in_flight = 2;
    instance.job.runtime = &runtime;
    instance.job.link_bytes = link_bytes;
    struct gb_pipeline pipeline = {.instance = &instance, .takes_turns = takes_turns, .fastest_s = fastest_s};
    rig_assert_ok(gb_pipeline_fill(&pipeline, &err), &err);
    gb_instance_close(&instance);
    pipeline.instance = NULL;
    return pipeline;
}

static void copies_alone_keep_two_batches_of_five_milliseconds(void **state)
{
    (void)state;
    struct gb_pipeline pipeline = filled(false, 64 << 20, 2e-3);
    assert_int_equal(pipeline.enqueued, 2);
    assert_int_equal(pipeline.batches[0].iterations, 3);
}

static void copies_that_take_turns_keep_one_batch_whatever_they_have_waited(void **state)
{
    (void)state;
    static const struct {
        double link_bytes, fastest_s;
        int iterations;
    } cases[] = {{64 << 20, 1e-3, 4},
                 {64 << 20, 6e-3, 4},
                 {1 << 30, 0, 1},
                 {8, 1e-6, GB_BATCH_MAX},
                 {1 << 20, 0.02, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct gb_pipeline pipeline = filled(true, cases[i].link_bytes, cases[i].fastest_s);
        assert_int_equal(pipeline.enqueued, 1);
        assert_int_equal(pipeline.batches[0].iterations, cases[i].iterations);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_alone_keep_two_batches_of_five_milliseconds),
        cmocka_unit_test(copies_that_take_turns_keep_one_batch_whatever_they_have_waited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
