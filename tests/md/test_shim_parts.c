/*
 * The parts of a box on the shim's devices, as threads that run one iteration. With no workers to start and
 * no timing, this is quick enough for compute-sanitizer's racecheck.
 */
#include <pthread.h>
#include <stdlib.h>

#include "harness/worker/in_step.h"
#include "kernels/md/md.h"
#include "tests/support/rig.h"

enum {
    MOST_PARTS = 4,
    MOST_ATOMS = 19652,
};

struct part {
    struct gb_case spec;
    struct gb_group group, wanted;
    struct gb_md_motion motion[MOST_ATOMS];
    int status;
    struct gb_error err;
};

/* Before the shim's constructor reads it. */
__attribute__((constructor(101))) static void ask_for_devices(void)
{
    setenv("GB_SHIM_DEVICES", "4", 1);
}

static int read_answer(struct gb_instance *instance, struct gb_md_motion *motion, struct gb_error *err)
{
    const struct gb_md *md = instance->job.shared;
    if (gb_instance_check(instance, err) < 0)
        return -1;
    return gb_job_copy(&instance->job, motion, md->arrays.motion, md->atoms * sizeof *motion, err);
}

static void *run_part(void *address)
{
    struct part *part = address;
    struct gb_instance instance = {0};
    struct gb_error *err = &part->err;
    struct gb_instance_setup setup = {.target = {.ordinal = part->wanted.rank, .peer_ordinal = -1},
                                      .seed = 1,
                                      .part_begin = (double)part->wanted.rank / part->wanted.size,
                                      .part_end = (part->wanted.rank + 1.0) / part->wanted.size,
                                      .group = &part->group};
    /* The others would wait for ever for a part that never joins. */
    if (gb_instance_load(&instance, &part->spec, &setup, err) < 0 ||
        gb_in_step_join(&instance, &part->wanted, err) < 0) {
        fprintf(stderr, "%s\n", err->message);
        _Exit(1);
    }
    part->status = gb_instance_set_up(&instance, err) < 0 ? -1 : read_answer(&instance, part->motion, err);
    if (part->status < 0)
        gb_in_step_give_up(&instance, 0);
    gb_in_step_confirm(&instance, &(struct gb_error){0});
    gb_team_hooks.withdraw(&instance.job);
    gb_in_step_leave(&part->group);
    gb_instance_close(&instance);
    return NULL;
}

static void assert_parts_give_the_whole(int count, const char *params)
{
    static struct gb_md_motion whole[MOST_ATOMS];
    static struct part parts[MOST_PARTS];
    struct gb_instance instance;
    struct gb_error err;
    rig_assert_ok(rig_try_open(&instance, "md", params, (struct rig_options){0}, &err), &err);
    rig_assert_ok(read_answer(&instance, whole, &err), &err);
    size_t atoms = ((const struct gb_md *)instance.job.shared)->atoms;
    struct gb_case spec = instance.spec;
    gb_instance_close(&instance);

    struct gb_group wanted = {.size = count};
    pthread_t threads[MOST_PARTS];
    rig_assert_ok(gb_team_hooks.invite(NULL, wanted.ticket, &err), &err);
    for (int i = 0; i < count; i++, wanted.rank++) {
        parts[i].spec = spec;
        parts[i].wanted = wanted;
        assert_int_equal(pthread_create(&threads[i], NULL, run_part, &parts[i]), 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < count; i++) {
        rig_assert_ok(parts[i].status, &parts[i].err);
        assert_memory_equal(parts[i].motion, whole, atoms * sizeof *whole);
    }
}

/*
 * Step 0 builds, step 1 exchanges and step 2 rebuilds. These are the smallest boxes with a layer for each
 * part. The last starts with atoms on a face between layers, so some of them change parts at once.
 */
static void the_smallest_splits_give_the_same_bits(void **state)
{
    (void)state;
    assert_parts_give_the_whole(2, "atoms=500 steps=2");
    assert_parts_give_the_whole(3, "atoms=2916 steps=2");
    assert_parts_give_the_whole(4, "atoms=8788 steps=2");
}

/* Five layers give one of two parts an inner layer. */
static void longer_runs_give_the_same_bits_in_both_types(void **state)
{
    (void)state;
    if (rig_small_only())
        skip();
    for (int count = 2; count <= MOST_PARTS; count++) {
        assert_parts_give_the_whole(count, "atoms=19652 steps=45 type=fp32");
        assert_parts_give_the_whole(count, "atoms=19652 steps=45 type=fp64");
    }
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv) || !rig_on_gpu)
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smallest_splits_give_the_same_bits),
        cmocka_unit_test(longer_runs_give_the_same_bits_in_both_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
