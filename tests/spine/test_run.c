/* Whole runs of the real program. */
#include "common/text.h"
#include "tests/spine/recorded.h"

static const char small[] = "--kernel bisect --set n=128";

static void assert_row(const struct gb_record *row, const char *experiment, const char *scope,
                       const char *sharing)
{
    assert_string_equal(row->status, "ok");
    assert_string_equal(row->experiment, experiment);
    assert_string_equal(row->scope, scope);
    assert_string_equal(row->sharing, sharing);
}

static void assert_close(double got, double want)
{
    if (!(fabs(got - want) <= 1e-6 * fabs(want)))
        fail_msg("%.12g is not %.12g", got, want);
}

static void fixed_work_is_counted_exactly(void **state)
{
    (void)state;
    assert_exit(shell("gpubench %s %s --label 'a, \"b\"' --seed 7", quick_options(), small), 0);
    const struct gb_records *records = recorded("r.csv");
    assert_int_equal(records->count, 1);
    const struct gb_record *row = records->rows;
    assert_row(row, "solo", "tenant", "none");
    assert_close(row->iterations, 12);
    assert_close(row->throughput, 128 * 12 / row->window_s);
    assert_string_equal(row->params, "n=128 type=fp32 tol=1e-05 matrix=random");
    assert_string_equal(row->plan, "--kernel bisect --set n=128 --iterations 12 --warmup 0s --seed 7");
    assert_string_equal(row->label, "a, \"b\"");
    assert_string_equal(row->device, rig_on_gpu ? "gpu0" : "cpu0");
    assert_true(isnan(row->vs_solo));
}

static void a_sweep_has_a_solo_at_each_end(void **state)
{
    (void)state;
    struct shell_result result =
        shell("gpubench --devices %s %s --oversubscribe 2 --sharing threads,processes "
              "--warmup 50ms --duration 400ms --csv r.csv",
              rig_on_gpu ? "0" : "cpu:1", small);
    assert_exit(result, 0);
    assert_int_equal(strstr(result.out, "nothing about a GPU") != NULL, !rig_on_gpu);
    const struct gb_records *records = recorded("r.csv");
    assert_int_equal(records->count, 8);
    const struct gb_record *rows = records->rows;
    assert_row(&rows[0], "solo", "tenant", "none");
    assert_row(&rows[3], "share", "device", "threads");
    assert_row(&rows[6], "share", "device", "processes");
    assert_row(&rows[7], "solo", "tenant", "none");
    for (const struct gb_record *pair = rows + 1; pair < rows + 7; pair += 3) {
        /* They overlapped: both completed work in one window, on the same cores. */
        assert_true(pair[0].iterations > 1 && pair[1].iterations > 1);
        assert_close(pair[0].window_s, 0.4);
        assert_close(pair[1].window_s, 0.4);
        assert_string_equal(pair[0].cpus, pair[1].cpus);
        assert_true(rig_on_gpu || (*pair->cpus && !strpbrk(pair->cpus, ",-")));
        assert_close(pair[0].vs_solo, pair[0].throughput / rows[0].throughput);
        assert_close(pair[2].vs_solo, pair[0].vs_solo + pair[1].vs_solo);
    }
}

/* Each would keep the card's copy engine to itself, if it always had another copy queued. */
static void copies_that_share_a_card_all_make_progress(void **state)
{
    (void)state;
    if (!rig_on_gpu)
        skip();
    assert_exit(
        shell("gpubench --devices 0 --kernel bandwidth --set op=h2d,d2h --set bytes=256MiB --timeout 20s "
              "--oversubscribe 3 --sharing threads --warmup 0 --iterations 3 --csv r.csv"),
        0);
    const struct gb_records *records = recorded("r.csv");
    assert_int_equal(records->count, 2 * (1 + 3 + 1 + 1));
    for (size_t i = 0; i < records->count; i++)
        assert_string_equal(records->rows[i].status, "ok");
}

static void interference_names_the_neighbour(void **state)
{
    (void)state;
    assert_exit(shell("gpubench %s %s --against bandwidth --set bytes=1MiB --sharing threads",
                      quick_options(), small),
                0);
    const struct gb_records *records = recorded("r.csv");
    assert_int_equal(records->count, 7);
    const struct gb_record *rows = records->rows;
    assert_row(&rows[2], "interfere", "tenant", "threads");
    assert_string_equal(rows[2].against, "bandwidth op=copy memory=pinned bytes=1048576");
    assert_contains(rows[3].against, "bisect n=128");
    assert_close(rows[3].vs_solo, rows[3].throughput / rows[1].throughput);
    assert_true(isnan(rows[4].throughput));
}

static void a_soak_has_a_row_for_each_interval(void **state)
{
    (void)state;
    struct shell_result result = shell("gpubench --devices %s %s --soak 500ms --warmup 0 --csv r.csv",
                                       rig_on_gpu ? "0" : "cpu:1", small);
    assert_in_range(result.status, 0, 1); /* a loaded host may rightly be found to lose speed */
    const struct gb_records *records = recorded("r.csv");
    assert_int_equal(records->count, 5);
    assert_row(&records->rows[4], "soak", "tenant", "none");
    assert_contains(records->rows[4].details, "elapsed_s=0.500");
}

static void a_matrix_goes_in_and_its_eigenvalues_come_out(void **state)
{
    (void)state;
    scratch_write("m.txt", "2 1\n2\n");
    assert_exit(shell("install -m 600 /dev/null e.txt"), 0);
    assert_exit(shell("gpubench %s --kernel bisect --input m.txt --save e.txt", quick_options()), 0);
    assert_string_equal(shell("stat -c %%a e.txt").out, "600\n");
    const struct gb_record *row = recorded("r.csv")->rows;
    assert_contains(row->params, "n=2 type=fp64 tol=0");
    assert_int_equal(strlen(row->input_hash), 17);
    assert_string_equal(shell("awk '{ printf \"%%.9f \", $1 }' e.txt").out, "1.000000000 3.000000000 ");
}

static void a_rerun_takes_what_is_given_over_what_is_recorded(void **state)
{
    (void)state;
    const char *run = "gpubench --devices cpu:1 --quiet";
    assert_exit(shell("%s %s --warmup 0 --iterations 3 --repeat 2 --csv base.csv", run, small), 0);
    assert_exit(shell("%s --csv base.csv -- echo 5", run), 0);
    assert_exit(
        shell("%s --baseline base.csv --repeat 1 --metric '[0-9]+' --csv r.csv --threshold 100 -- echo 5",
              run),
        0);
    const struct gb_record *rows = recorded("r.csv")->rows;
    assert_string_equal(rows[1].kernel, "command");
    assert_true(rows[1].metric == 5);
}

static void every_run_is_recorded(void **state)
{
    (void)state;
    struct shell_result result =
        shell("mkdir plain && cd plain && gpubench --devices cpu:1 %s --iterations 1 --warmup 0", small);
    assert_exit(result, 0);
    assert_contains(result.err, "records are in gpubench-results/");
    assert_contains(shell("gpubench show plain/gpubench-results").out, "bisect");

    result = shell("mkdir shut && cd shut && touch gpubench-results && gpubench --devices cpu:1 %s "
                   "--iterations 1 --warmup 0",
                   small);
    assert_exit(result, 0);
    assert_contains(result.err, "this run is not recorded");
}

static void standard_output_holds_only_the_records(void **state)
{
    (void)state;
    struct shell_result result = shell("gpubench %s %s --csv -", quick_options(), small);
    assert_exit(result, 0);
    assert_memory_equal(result.out, "format,run_id,", 14);
    assert_contains(result.err, "bisect");
    result = shell("gpubench %s %s --json - && rm r.csv", quick_options(), small);
    assert_int_equal(result.out[0], '[');
    assert_contains(result.out, "\"eigenvalues/s\"");
}

static void a_full_disk_is_an_error(void **state)
{
    (void)state;
    static const char *const outputs[] = {"--csv /dev/full", "--json /dev/full", "--save /dev/full",
                                          ">/dev/full"};
    for (size_t i = 0; i < GB_COUNT_OF(outputs); i++) {
        struct shell_result result =
            shell("gpubench %s %s %s; s=$?; rm -f r.csv; exit $s", quick_options(), small, outputs[i]);
        assert_exit(result, 2);
        assert_contains(i == 2 ? result.out : result.err, "cannot write");
    }
}

/* The run gets a mark in its environment, by which its every process can be found. */
static struct shell_result signal_in_a_shared_trial(const char *signal)
{
    return shell(
        "set -m; MARK=$PWD gpubench --devices cpu:1 %s --oversubscribe 2 --sharing processes --repeat 10000 "
        "--duration 200ms --warmup 0 --csv r.csv & run=$!\n"
        "marked() { grep -lsz \"^MARK=$PWD$\" /proc/[0-9]*/environ | wc -l; }\n"
        "until grep -qs ,solo, r.csv && [ $(marked) -ge 3 ]; do sleep 0.01; kill -0 $run || exit; done\n"
        "kill -%s $run; wait $run; status=$?\n"
        "[ %s = KILL ] && for i in $(seq 200); do [ $(marked) = 0 ] || sleep 0.1; done\n"
        "echo left=$(marked); exit $status",
        small, signal, signal);
}

static void signals_keep_finished_rows_and_leave_no_process(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int status;
    } signals[] = {{"INT", 130}, {"TERM", 143}, {"KILL", 137}};
    if (rig_on_gpu)
        skip();
    for (size_t i = 0; i < GB_COUNT_OF(signals); i++) {
        struct shell_result result = signal_in_a_shared_trial(signals[i].name);
        assert_exit(result, signals[i].status);
        assert_contains(result.out, "left=0\n");
        assert_row(recorded("r.csv")->rows, "solo", "tenant", "none");
    }
}

static void a_closed_pipe_costs_no_file(void **state)
{
    (void)state;
    assert_exit(shell("exec 4> >(:); wait $!; gpubench %s %s --json r.json >&4", quick_options(), small), 2);
    assert_string_equal(recorded("r.csv")->rows->status, "ok");
    assert_contains(shell("cat r.json").out, "eigenvalues/s");
}

static void a_suspended_job_has_not_hung(void **state)
{
    (void)state;
    struct shell_result result =
        shell("gpubench --devices cpu:1 %s --warmup 0 --soak 4s --timeout 2s --csv r.csv & run=$!\n"
              "until grep -qs ,soak, r.csv; do sleep 0.01; kill -0 $run || exit; done; sleep 0.1\n"
              "worker=$(cat /proc/$run/task/$run/children); kill -STOP $run $worker; sleep 2.5\n"
              "kill -CONT $run; sleep 0.05; kill -CONT $worker; wait $run",
              small);
    assert_in_range(result.status, 0, 1);
    assert_contains(result.out, "suspended");
    assert_int_equal(recorded("r.csv")->count, 10);
}

static void what_is_not_named_is_skipped(void **state)
{
    (void)state;
    const char *command = "gpubench --devices cpu:1 --warmup 0 --iterations 1 --csv r.csv --oversubscribe 2";
    assert_exit(shell("%s %s --sharing all", command, small), 0);
    assert_string_equal(recorded("r.csv")->rows[7].status, "skipped");
    assert_exit(shell("%s %s --sharing all --strict", command, small), 3);
    assert_string_equal(recorded("r.csv")->rows[7].status, "skipped");
    assert_exit(shell("%s %s --sharing green", command, small), 3);
    assert_string_equal(recorded("r.csv")->rows[1].status, "failed");
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_work_is_counted_exactly),
        cmocka_unit_test(a_sweep_has_a_solo_at_each_end),
        cmocka_unit_test(copies_that_share_a_card_all_make_progress),
        cmocka_unit_test(interference_names_the_neighbour),
        cmocka_unit_test(a_soak_has_a_row_for_each_interval),
        cmocka_unit_test(a_matrix_goes_in_and_its_eigenvalues_come_out),
        cmocka_unit_test(a_rerun_takes_what_is_given_over_what_is_recorded),
        cmocka_unit_test(every_run_is_recorded),
        cmocka_unit_test(standard_output_holds_only_the_records),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(signals_keep_finished_rows_and_leave_no_process),
        cmocka_unit_test(a_closed_pipe_costs_no_file),
        cmocka_unit_test(a_suspended_job_has_not_hung),
        cmocka_unit_test(what_is_not_named_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
