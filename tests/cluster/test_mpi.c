/* gpubench-mpi under a real Open MPI, on this host. */
#include <stdlib.h>

#include "common/text.h"
#include "tests/cluster/cluster.h"

#define RUN "gpubench-mpi --devices cpu:1 "

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void four_ranks_leave_one_file(void **state)
{
    (void)state;
    struct shell_result result =
        mpirun(4, "gpubench-mpi --devices cpu " QUICK " --csv r.csv --json r.json --label a,\\\"b");
    assert_exit(result, 0);
    assert_int_equal(occurrences(result.out, "Hosts: "), 1);
    assert_null(strchr(result.out, '\033'));
    assert_string_equal(shell("ls | xargs; grep -c ^format r.csv").out, "r.csv r.json\n1\n");
    const struct gb_records *records = scratch_rows("r.csv");
    for (int rank = 0; rank < 4; rank++)
        assert_int_equal(4 * count_rows(records, rank, "ok"), records->count);
    for (size_t i = 0; i < records->count; i++) {
        assert_string_equal(records->rows[i].run_id, records->rows[0].run_id);
        assert_string_equal(records->rows[i].label, "a,\"b");
        assert_true(records->rows[i].throughput > 0);
    }
    assert_int_equal(strtol(shell("grep -o '\"run_id\"' r.json | wc -l").out, NULL, 10), records->count);
}

static void records_can_go_to_standard_output_or_a_file_for_each_rank(void **state)
{
    (void)state;
    struct shell_result result = mpirun(2, RUN QUICK " --csv -");
    assert_exit(result, 0);
    scratch_write("piped.csv", result.out);
    assert_int_equal(scratch_rows("piped.csv")->count, 2);
    assert_exit(mpirun(2, RUN QUICK " --csv r{rank}.csv"), 0);
    assert_string_equal(shell("find * -type f | xargs").out, "piped.csv r0.csv r1.csv\n");
    assert_int_equal(count_rows(scratch_rows("r1.csv"), 1, "ok"), 1);
}

/* Rank 1's job is slow. Rank 0 must not begin a run before rank 1 has ended the one before. */
static void trials_start_together_and_waiting_costs_no_core(void **state)
{
    (void)state;
    scratch_write("job", "echo begin$1 >> $2/log; sleep $1; echo end$1 >> $2/log\n");
    assert_exit(
        mpirun(2, "TIMEFORMAT=\"%U %S\"; { time " RUN "--repeat 2 -- sh $PWD/job $RANK $PWD; } 2> time$RANK"),
        0);
    assert_string_equal(shell("grep -e begin0 -e end1 log | xargs").out,
                        "begin0 end1 begin0 end1 begin0 end1 begin0 end1\n");
    /* Rank 0 has waited for four seconds, and rank 1 hardly at all. */
    assert_exit(
        shell("tail -qn1 time0 time1 | xargs | awk '{print; exit !(NF == 4 && $1 + $2 < $3 + $4 + 1)}'"), 0);
}

static void failures_hang_nobody_and_the_worst_status_wins(void **state)
{
    (void)state;
    assert_exit(mpirun(3, RUN
                       "--csv r.csv --repeat 2 --expect-devices $((RANK == 0 ? 256 : 1)) -- test $RANK = 1; "
                       "echo $? > status$RANK"),
                0);
    assert_string_equal(shell("cat status? | xargs").out, "5 5 5\n");
    const struct gb_records *records = scratch_rows("r.csv");
    assert_int_equal(count_rows(records, 0, "failed"), 1);
    assert_contains(records->rows[0].message, "--expect-devices 256");
    assert_int_equal(count_rows(records, 1, "ok"), 2);
    assert_true(count_rows(records, 2, "failed") > 0);
}

/* Rank 1 is killed in its second round, by its own job. */
static void finished_trials_survive_the_loss_of_a_rank(void **state)
{
    (void)state;
    scratch_write("job", "echo >> $2/runs$1\n"
                         "if [ $1 = 1 ] && [ $(wc -l < $2/runs1) = 3 ]; then kill -KILL $3; fi\n");
    assert_exit(mpirun(2, "exec " RUN "--csv r.csv --repeat 3 -- sh $PWD/job $RANK $PWD $$"), 128 + 9);
    const struct gb_records *records = scratch_rows("");
    assert_true(count_rows(records, 0, "ok") >= 1);
    assert_int_equal(count_rows(records, 1, "ok"), 1);
}

static void the_doctor_names_the_rank_with_a_problem(void **state)
{
    (void)state;
    struct shell_result result =
        mpirun(2, "gpubench-mpi doctor --devices cpu:1 --csv r.csv --expect-devices $((1 + 255 * RANK))");
    assert_exit(result, 3);
    assert_contains(result.out, "Hosts: 0 pass, 1 fail");
    assert_contains(result.out, "Rank 1 on ");
    assert_contains(strstr(result.out, "Rank 1 on "), "Problem: this host has too few usable devices");
    const struct gb_records *records = scratch_rows("r.csv");
    assert_true(count_rows(records, 0, "ok") > 1 && count_rows(records, 1, "ok") > 1);
    assert_int_equal(count_rows(records, 1, "failed"), 1);
}

static void mistakes_are_reported_once_and_nothing_runs(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {RUN "--kernel nonesuch", "nonesuch"},
        {"gpubench-mpi doctor --set bytes=few", "bytes=few"},
        {RUN QUICK " --csv absent/r.csv", "cannot write absent/r.csv"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct shell_result result = mpirun(3, cases[i][0]);
        assert_exit(result, 2);
        assert_int_equal(occurrences(result.err, cases[i][1]), 1);
        assert_string_equal(shell("ls").out, "");
    }
}

static void the_gate_keeps_its_baseline_and_each_ranks_report(void **state)
{
    (void)state;
    record_baseline();
    assert_exit(mpirun(2, "gpubench-mpi " GATE " --csv base.csv"), 2);
    assert_exit(mpirun(2, "gpubench-mpi " GATE " --csv r.csv --json base.csv"), 2);
    assert_int_equal(scratch_rows("base.csv")->count, 1);
    assert_exit(mpirun(2, "gpubench-mpi " GATE " --csv r.csv --junit g.xml"), 0);
    assert_exit(mpirun(2, "gpubench-mpi devices --devices cpu --json d.json"), 0);
    assert_string_equal(shell("LC_ALL=C ls | xargs").out, "base.csv d.json g-rank0.xml g-rank1.xml r.csv\n");
}

static void only_gpubench_mpi_links_mpi(void **state)
{
    (void)state;
    assert_contains(shell("ldd \"$(command -v gpubench-mpi)\"").out, "libmpi");
    assert_null(strstr(shell("ldd \"$(command -v gpubench)\"").out, "libmpi"));
}

static void two_ranks_on_one_card_are_said_to_share_it(void **state)
{
    (void)state;
    struct shell_result result = mpirun(2, "gpubench-mpi --devices 0 " QUICK);
    assert_exit(result, 0);
    assert_contains(result.out, "ranks 0 and 1 shared one card");
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv) || !has_open_mpi())
        return RIG_SKIP;
    const struct CMUnitTest on_gpu[] = {cmocka_unit_test(two_ranks_on_one_card_are_said_to_share_it)};
    const struct CMUnitTest on_cpu[] = {
        cmocka_unit_test_setup(four_ranks_leave_one_file, start_afresh),
        cmocka_unit_test_setup(records_can_go_to_standard_output_or_a_file_for_each_rank, start_afresh),
        cmocka_unit_test_setup(trials_start_together_and_waiting_costs_no_core, start_afresh),
        cmocka_unit_test_setup(failures_hang_nobody_and_the_worst_status_wins, start_afresh),
        cmocka_unit_test_setup(finished_trials_survive_the_loss_of_a_rank, start_afresh),
        cmocka_unit_test_setup(the_doctor_names_the_rank_with_a_problem, start_afresh),
        cmocka_unit_test_setup(mistakes_are_reported_once_and_nothing_runs, start_afresh),
        cmocka_unit_test_setup(the_gate_keeps_its_baseline_and_each_ranks_report, start_afresh),
        cmocka_unit_test(only_gpubench_mpi_links_mpi),
    };
    return rig_on_gpu ? cmocka_run_group_tests(on_gpu, NULL, NULL)
                      : cmocka_run_group_tests(on_cpu, NULL, NULL);
}
