/* LAMMPS reads our saved files and reaches our energies. Skipped where there is no lmp. */
#include <math.h>

#include "common/text.h"
#include "tests/support/program.h"

static void save(const char *params, const char *name, char details[GB_DETAILS_SIZE])
{
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "md", params, (struct rig_options){0});
    FILE *stream = fopen(scratch_path(name), "w");
    assert_non_null(stream);
    rig_assert_ok(instance.spec.kernel->save(&instance.job, stream, &err), &err);
    assert_int_equal(fclose(stream), 0);
    gb_copy_text(details, GB_DETAILS_SIZE, instance.job.details);
    gb_instance_close(&instance);
}

static void assert_lammps_finds(const char *name, int steps, const char *details, double tolerance)
{
    static const char *const keys[] = {"temperature", "potential_energy", "kinetic_energy", "total_energy"};
    struct shell_result lammps =
        shell("lmp -in \"$ROOT/tests/md/melt.lammps\" -log none -var data %s -var steps %d", name, steps);
    assert_exit(lammps, 0);
    for (size_t i = 0; i < GB_COUNT_OF(keys); i++) {
        double theirs = gb_pair_number(lammps.out, keys[i]), ours = gb_pair_number(details, keys[i]);
        if (!(fabs(theirs - ours) <= tolerance))
            fail_msg("%s is %.10g, and %.10g in LAMMPS", keys[i], ours, theirs);
    }
}

static void a_hundred_steps_from_our_start_agree(void **state)
{
    (void)state;
    char details[GB_DETAILS_SIZE];
    save("atoms=4000 type=fp64 steps=0", "start.data", details);
    save("atoms=4000 type=fp64 steps=100", "end.data", details);
    assert_lammps_finds("start.data", 100, details, 1e-6);
}

/* More atoms than one slice holds. */
static void a_saved_file_holds_the_checked_state(void **state)
{
    (void)state;
    char details[GB_DETAILS_SIZE];
    save("atoms=19652 type=fp32 steps=7", "later.data", details);
    assert_lammps_finds("later.data", 0, details, 1e-5);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv) || shell("command -v lmp").status != 0)
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_steps_from_our_start_agree),
        cmocka_unit_test(a_saved_file_holds_the_checked_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
