/* Caps, priority and the verdict, on the stand-in with its MPS control program. */
#include <stdlib.h>

#include "tests/scenarios/scenario.h"

#define BESIDE "FAKE_MPS_JOURNAL=$PWD/journal gpubench-standin --csv rows.csv --duration 20ms "
#define PAIR                                                                                                 \
    "--metric 'p99 (.*)' --metric-unit ms --lower-is-better --beside 'sh load' --beside-metric 'rate (.*)' "
#define JOB "experiment=beside, tenants=2, tenant=0"
#define NEIGHBOUR "experiment=beside, tenants=2, tenant=1"
#define DAEMONS_GONE                                                                                         \
    "test $(grep -c ^start journal) = $(grep -c ^quit journal) && ! ls -d $(sed -n 's/.* folder=\\([^ "      \
    "]*\\).*/\\1/p' journal) 2>/dev/null | grep -q ."

/* Each script finds its own setting from its environment, and both take their figures from the neighbour's.
 */
static int set_up(void **state)
{
    (void)state;
    describe_machine("card\n");
    scratch_write("figures",
                  "alone 2 800\nsliced 4.5 600\nmps 6 700\n40 3 200\n60 3.4 400\n80 4 500\nlow 3.6 640\n");
    scratch_write("setting", "s=sliced; test -e \"$CUDA_MPS_PIPE_DIRECTORY/control\" && s=mps && "
                             "nvidia-cuda-mps-control --attach $$\n"
                             "s=${CUDA_MPS_ACTIVE_THREAD_PERCENTAGE:-$s}\n"
                             "test $s != sliced -a \"$CUDA_MPS_CLIENT_PRIORITY\" = 1 && s=low\n");
    scratch_write("load", ". ./setting; test \"$GPUBENCH_TENANT\" = 0 && s=alone\n"
                          "set -- $(grep \"^$s \" figures); echo $2 >p99\n"
                          "while :; do echo rate $3; sleep 0.02; done\n");
    scratch_write("job", ". ./setting; echo $s >>job.settings; echo p99 $(cat p99)\n");
    scratch_write("p99", "2\n");
    return 0;
}

/* The verdict of the recorded rows, had they been measured under another limit. */
static const char *verdict_at(const char *limit)
{
    return play(0, "sed 's/limit=3.5/limit=%s/' kept.csv >rows.csv; gpubench show rows.csv", limit);
}

static void assert_verdicts(void)
{
    assert_contains(verdict_at("3.4"), "Best setting: MPS with the neighbour capped at 60%.");
    assert_contains(verdict_at("3.399"), "Best setting: MPS with the neighbour capped at 40%.");
    const char *said = verdict_at("5");
    assert_contains(said, "Best setting: MPS with the neighbour at low priority.");
    assert_contains(said, "has ended CUDA_MPS_CLIENT_PRIORITY=1 ");
    assert_contains(verdict_at("6"), "Best setting: MPS. ");
    said = verdict_at("2.5");
    assert_contains(said,
                    "No setting that was measured keeps the job within its limit of at most 2.5 ms. The "
                    "nearest is MPS with the neighbour capped at 40%");
    assert_int_equal(count_in(said, "nvidia-cuda-mps-control"), 0);
    assert_contains(verdict_at("1"), "breaks the limit even alone");
    /* Read as a speed of at least 4.5, two settings keep it, and plain MPS gives the neighbour more. */
    said =
        play(0, "sed 's/limit=3.5/limit=4.5/; s/better=lower//' kept.csv >rows.csv; gpubench show rows.csv");
    assert_contains(said,
                    "Best setting: MPS. The job keeps within its limit of at least 4.5 ms: it has 6.00 ms");
    assert_contains(said, "MPS 6.00 ms 3.00x better 700");
    assert_int_equal(count_in(said, "% kept"), 2);
    /* A second round, in which the best setting breaks the limit although its mean keeps it. */
    said = play(0, "awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } { print } NR > 1 "
                   "{ $at[\"round\"] = 2; sub(/,3.4,ms,/, \",3.55,ms,\"); print }' kept.csv >rows.csv; "
                   "gpubench show rows.csv");
    assert_contains(said, "Best setting: MPS with the neighbour capped at 40%.");
}

static void a_neighbour_that_handles_sigterm_ends_by_itself(void **state)
{
    (void)state;
    const char *run =
        "rm -f journal pids; sed -i '1i trap \"%s\" TERM; echo terminate_client $$ >>pids' load; " BESIDE PAIR
        "--sharing mps -- sh job >/dev/null; grep -cxFf pids journal; sed -i 1d load";
    assert_string_equal(play(0, run, "sleep 0.1; exit"), "0 ");
    /* One that takes too long is ended by the server, at both priorities. */
    assert_string_equal(play(0, run, ":"), "2 ");
}

static void each_setting_reaches_the_neighbour_alone_and_the_best_is_named(void **state)
{
    (void)state;
    const char *said =
        play(0, "CUDA_MPS_CLIENT_PRIORITY=1 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=80 " BESIDE PAIR
                "--limit 3.5 --beside-percent 40,60,80 -- sh job >said; cp rows.csv kept.csv; cat said");
    assert_contains(said, "Best setting: MPS with the neighbour capped at 60%. The job keeps within its "
                          "limit of at most 3.5 ms: it has 3.40 ms, "
                          "and the neighbour does 50% of what it does alone. Setting Job");
    assert_contains(said, "time-sliced 4.50 ms 2.25x worse 600 75% broken");
    assert_string_equal(shell("uniq job.settings").out, "sliced\nmps\n");
    assert_rows(1, NEIGHBOUR ", sharing=processes, throughput=600, vs_solo=0.75");
    assert_rows(1, NEIGHBOUR ", sharing=mps, mps_percent=, throughput=700");
    assert_rows(1, NEIGHBOUR ", sharing=mps, mps_percent=40, throughput=200");
    assert_rows(1, NEIGHBOUR ", sharing=mps-low, mps_percent=, throughput=640");
    assert_rows(1, JOB ", sharing=mps, mps_percent=80, metric=4");
    assert_true(atoi(shell("grep -c ^terminate_client journal").out) >= 5);
    assert_int_equal(count_in(said, "Interference"), 0);

    said = play(0, "rm job.settings p99; sed -n 's/^    //p' said | sed 's/^sleep .*/until test -s p99; do "
                   "sleep 0.02; done/' | "
                   "FAKE_MPS_JOURNAL=$PWD/by-hand TMPDIR=$PWD bash -ec '. /dev/stdin; echo left $(env | grep "
                   "-c ^CUDA_MPS)'; cat job.settings by-hand");
    assert_contains(said, "left 0");
    assert_contains(said, "rate 400");
    assert_contains(said, "p99 3.4");
    assert_contains(said, "mps start");
    assert_contains(said, "quit");
    assert_exit(shell("%s", DAEMONS_GONE), 0);

    assert_verdicts();
    if (shell("command -v gnuplot").status != 0)
        return;
    assert_contains(play(0, "gpubench plot kept.csv -o plots && cat plots/beside-command.dat"),
                    "\"best\" 50 3.4 NaN NaN \"cap 60%\" 3.4");
    /* With the same figure as plain MPS, low priority has its label a line higher: by 6% of 6 ms. */
    said = play(0, "sed 's/,3.6,ms,/,6,ms,/' kept.csv >rows.csv; gpubench plot rows.csv -o plots && cat "
                   "plots/beside-command.dat");
    assert_contains(said, "87.5 6 NaN NaN \"MPS\" 6 ");
    assert_contains(said, "80 6 NaN NaN \"low priority\" 6.36 ");
}

/* By hand, the neighbour takes a while to stop, and the job exits with $STATUS. */
static void the_printed_lines_end_the_neighbour_and_then_the_daemon(void **state)
{
    (void)state;
    play(0, BESIDE PAIR "--sharing mps -- sh job | sed -n 's/^    //p' | grep -v ^sleep >lines");
    scratch_write("load", "trap 'sleep 0.5; echo stopped >>by-hand; exit' TERM\n"
                          "echo works >>by-hand; for i in $(seq 100); do sleep 0.05; done\n");
    scratch_write("job", "until grep -q works by-hand; do sleep 0.02; done; exit $STATUS\n");
    static const char *const shells[] = {"bash", "bash -e", "sh", "sh -e"};
    for (int i = 0; i < 8; i++) {
        int status = i < 4 ? 7 : 0;
        play(status, "rm -f by-hand; STATUS=%d FAKE_MPS_JOURNAL=$PWD/by-hand TMPDIR=$PWD %s lines", status,
             shells[i % 4]);
        assert_string_equal(shell("cut -d' ' -f1 by-hand").out, "start\nworks\nstopped\nquit\n");
    }
}

static void a_built_in_neighbour_is_held_back_in_the_same_way(void **state)
{
    (void)state;
    const char *said = play(0, BESIDE "--warmup 0 " SMALL
                                      "--against mcubes --set mcubes.n=32 --beside-percent 50 --limit 1");
    assert_rows(4, JOB ", kernel=bisect, status=ok, sms=132");
    assert_rows(1, NEIGHBOUR ", kernel=mcubes, mps_percent=50, sms=66");
    assert_rows(3, NEIGHBOUR ", kernel=mcubes, mps_percent=, sms=132");
    assert_int_equal(count_notes("priority=1"), 1);
    assert_rows(0, "experiment=interfere");
    assert_contains(said, "Best setting:");
}

/* The kernel's worker is a client too, and must not pass for the command. */
static void a_command_beside_a_kernel_must_itself_be_under_mps(void **state)
{
    (void)state;
    const char *run = "FAKE_MPS=standin " BESIDE "--warmup 0 --against bisect --set n=64 --sharing mps";
    assert_contains(play(3, "%s -- sleep 0.3", run), "never attached to the MPS daemon");
    assert_rows(0, JOB ", status=ok");
}

static void an_exclusive_card_is_shared_under_mps_alone(void **state)
{
    (void)state;
    scratch_write("machine", "card mode=exclusive\n");
    const char *said = play(0, BESIDE PAIR "--limit 5 -- sh job");
    assert_contains(said, "Best setting: MPS with the neighbour at low priority.");
    assert_contains(said, "Not measured: time-sliced (skipped)");
}

/* play() fails if any process outlives the run. */
static void a_signal_leaves_no_process_and_no_daemon(void **state)
{
    (void)state;
    static const int signals[] = {2, 9};
    scratch_write("job", ". ./setting; test $s = mps && echo waits >waits && sleep 300; echo p99 1\n");
    for (int i = 0; i < 2; i++) {
        play(128 + signals[i],
             "rm -f waits; set -m; " BESIDE PAIR
             "--sharing mps -- sh job & " AWAIT_IN("waits", "waits") "kill -%d $!; wait $!",
             signals[i]);
        assert_exit(shell("%s", DAEMONS_GONE), 0);
        assert_int_equal(atoi(shell("grep -c ^quit journal").out), i + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_neighbour_that_handles_sigterm_ends_by_itself, set_up),
        cmocka_unit_test_setup(each_setting_reaches_the_neighbour_alone_and_the_best_is_named, set_up),
        cmocka_unit_test_setup(the_printed_lines_end_the_neighbour_and_then_the_daemon, set_up),
        cmocka_unit_test_setup(a_built_in_neighbour_is_held_back_in_the_same_way, set_up),
        cmocka_unit_test_setup(a_command_beside_a_kernel_must_itself_be_under_mps, set_up),
        cmocka_unit_test_setup(an_exclusive_card_is_shared_under_mps_alone, set_up),
        cmocka_unit_test_setup(a_signal_leaves_no_process_and_no_daemon, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
