/* Each part of the check catches the fault that it is there for, and full arrays fail loudly. */
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "kernels/md/md.h"
#include "tests/support/program.h"

enum {
    ATOMS = 2048,
    MOTION = 0, /* outputs */
    INTERACTION = 1,
    MOTION_DOUBLES = sizeof(struct gb_md_motion) / sizeof(double),
    INTERACTION_DOUBLES = sizeof(struct gb_md_interaction) / sizeof(double),
};

static void add_to_output(struct gb_instance *instance, int output, size_t index, double amount)
{
    struct gb_error err;
    double value, *target = (double *)instance->job.outputs[output].data + index;
    rig_assert_ok(gb_job_copy(&instance->job, &value, target, sizeof value, &err), &err);
    value += amount;
    rig_assert_ok(gb_job_copy(&instance->job, target, &value, sizeof value, &err), &err);
}

/* Then runs again, to leave right outputs. */
static void assert_wrong(struct gb_instance *instance, const char *cause)
{
    struct gb_error err;
    assert_int_equal(gb_instance_check_outputs(instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    assert_contains(err.message, cause);
    rig_assert_ok(gb_instance_recheck(instance, &err), &err);
}

static void nan_anywhere_is_wrong(void **state)
{
    (void)state;
    struct gb_instance instance;
    rig_run(&instance, "md", "atoms=2048 steps=1", (struct rig_options){0});
    for (size_t field = 0; field < MOTION_DOUBLES + INTERACTION_DOUBLES; field++) {
        size_t atom = gb_random_bits(1, field) % ATOMS;
        if (field < MOTION_DOUBLES)
            add_to_output(&instance, MOTION, atom * MOTION_DOUBLES + field, NAN);
        else
            add_to_output(&instance, INTERACTION, atom * INTERACTION_DOUBLES + field - MOTION_DOUBLES, NAN);
        assert_wrong(&instance, "md: ");
    }
    gb_instance_close(&instance);
}

static void one_corrupted_value_is_wrong_sampled_or_not(void **state)
{
    (void)state;
    struct gb_instance instance;
    rig_run(&instance, "md", "atoms=2048 steps=2", (struct rig_options){0});
    for (size_t i = 0; i < 6; i++) {
        size_t atom = gb_random_bits(2, i) % ATOMS, axis = i % 3;
        add_to_output(&instance, MOTION, atom * MOTION_DOUBLES + axis, 0.001);
        assert_wrong(&instance, "md: ");
        add_to_output(&instance, MOTION, atom * MOTION_DOUBLES + 3 + axis, 0.01);
        assert_wrong(&instance, "total momentum");
        add_to_output(&instance, INTERACTION, atom * INTERACTION_DOUBLES + axis, 0.5);
        assert_wrong(&instance, "force");
    }
    gb_instance_close(&instance);
}

/* In a box this small every atom is a sample. The two errors cancel, so no total shows them. */
static void the_direct_sum_sees_less_than_one_pair(void **state)
{
    (void)state;
    static const struct {
        const char *params;
        size_t field;
        double error;
        const char *cause;
    } cases[] = {{"atoms=256 steps=30", 0, GB_MD_CUTOFF_FORCE / 2, "atom 8 has a force"},
                 {"atoms=256 steps=30 type=fp64", 2, 1e-9, "atom 8 has a force"},
                 {"atoms=256 steps=30 type=fp64", 3, 1e-9, "atom 8 has an energy"},
                 {"atoms=256 steps=30", 4, 1, "atom 8 has a neighbour count"}};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        rig_run(&instance, "md", cases[i].params, (struct rig_options){0});
        add_to_output(&instance, INTERACTION, 7 * INTERACTION_DOUBLES + cases[i].field, cases[i].error);
        add_to_output(&instance, INTERACTION, 99 * INTERACTION_DOUBLES + cases[i].field, -cases[i].error);
        assert_wrong(&instance, cases[i].cause);
        gb_instance_close(&instance);
    }
}

static void too_few_steps_are_wrong(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "md", "atoms=2048 steps=10", (struct rig_options){0});
    ((struct gb_md *)instance.job.shared)->steps = 100;
    assert_int_equal(gb_instance_check_outputs(&instance, &err), -1);
    assert_contains(err.message, "the temperature");
    gb_instance_close(&instance);
}

static void steps_skipped_in_the_melt_are_wrong(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "md", "atoms=500 steps=30", (struct rig_options){0});
    ((struct gb_md *)instance.job.shared)->steps = 100;
    assert_int_equal(gb_instance_check_outputs(&instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    assert_contains(err.message, "moved 30 steps, not 100");
    gb_instance_close(&instance);
}

/* Heats the start, and shrinks what lies within `radius` of a point in the first tile. */
static void assert_start_fails(const char *params, double heat, double radius, double shrink,
                               const char *cause)
{
    static struct gb_md_motion start[ATOMS];
    struct gb_instance instance;
    struct gb_error err;
    rig_assert_ok(rig_try_open(&instance, "md", params, (struct rig_options){0}, &err), &err);
    const struct gb_md *md = instance.job.shared;
    rig_assert_ok(gb_job_copy(&instance.job, start, md->arrays.start, sizeof start, &err), &err);
    for (struct gb_md_motion *atom = start; atom < start + ATOMS; atom++) {
        double apart[3];
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = remainder(atom->position[axis] - md->box / 4, md->box);
        bool inside = hypot(hypot(apart[0], apart[1]), apart[2]) < radius;
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] *= heat;
            if (inside)
                atom->position[axis] = fmod(md->box * 1.25 + apart[axis] * shrink, md->box);
        }
    }
    rig_assert_ok(gb_job_copy(&instance.job, md->arrays.start, start, sizeof start, &err), &err);
    assert_int_equal(gb_instance_check(&instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    assert_contains(err.message, cause);
    gb_instance_close(&instance);
}

static void gained_energy_is_wrong(void **state)
{
    (void)state;
    assert_start_fails("atoms=2048 steps=40", 1.002, 0, 1, "the energy of an atom");
}

static void nothing_overflows_quietly(void **state)
{
    (void)state;
    const char *params = "atoms=2048 steps=0";
    if (rig_on_gpu) {
        assert_start_fails(params, 1, INFINITY, 0.5, "a tile is full");
        assert_start_fails(params, 1, INFINITY, 0.9, "halo is full");
        assert_start_fails(params, 1, 3.3, 0.4, "a neighbour list is full");
    } else {
        assert_start_fails(params, 1, INFINITY, 0.5, "a neighbour list is full");
    }
}

static void details_say_when_the_data_fits_l2(void **state)
{
    (void)state;
    rig_assert_fits_l2("md", "atoms=500 steps=1", 100000, 120000);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nan_anywhere_is_wrong),
        cmocka_unit_test(one_corrupted_value_is_wrong_sampled_or_not),
        cmocka_unit_test(the_direct_sum_sees_less_than_one_pair),
        cmocka_unit_test(too_few_steps_are_wrong),
        cmocka_unit_test(steps_skipped_in_the_melt_are_wrong),
        cmocka_unit_test(details_say_when_the_data_fits_l2),
        cmocka_unit_test(gained_energy_is_wrong),
        cmocka_unit_test(nothing_overflows_quietly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
