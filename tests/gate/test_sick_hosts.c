/* What `gpubench --baseline` prints and reports on stand-in machines that have gone wrong since the baseline.
 */
#include <string.h>

#include "common/text.h"
#include "tests/scenarios/scenario.h"

#define HOST "host clock=virtual\n"
#define GATE "gpubench-standin --csv rows.csv --baseline base.csv --markdown gate.md --junit gate.xml "

/* Leaves a baseline, and the reports of a pass. */
static void pass_on(const char *cards, const char *options)
{
    describe_machine(HOST "%s", cards);
    play(0, RUN SMALL "%s && mv rows.csv base.csv && " GATE "&& rm rows.csv machine.ledger", options);
}

static void assert_reports_fail(const char *cause)
{
    assert_contains(shell("grep FAIL: gate.md | tr -d '\\\\'").out, cause);
    assert_contains(shell("grep '<failure' gate.xml").out, cause);
    assert_contains(shell("cat gate.xml").out, "failures=\"1\"");
}

static void a_gate_that_cannot_measure_replaces_the_earlier_reports(void **state)
{
    (void)state;
    static const struct {
        const char *machine, *options, *cause;
        int status;
    } faults[] = {
        {"host driver=none\n", "", "no NVIDIA driver", 3},
        {HOST "card\n", "--expect-devices 2", "--expect-devices 2", 3},
        {HOST "card name=Other\n", "", "different models", 2},
    };
    for (size_t i = 0; i < GB_COUNT_OF(faults); i++) {
        pass_on("card\n", "--duration 50ms");
        scratch_write("machine", faults[i].machine);
        play(faults[i].status, GATE "--dry-run %s", faults[i].options);
        assert_contains(shell("cat gate.md").out, "PASS");
        play(faults[i].status, GATE "%s", faults[i].options);
        assert_reports_fail(faults[i].cause);
    }
}

static void an_older_run_does_not_stand_for_one_that_could_not_start(void **state)
{
    (void)state;
    static const struct {
        const char *command, *records;
    } runs[] = {
        {SMALL "--duration 50ms --csv nightly.csv", "nightly.csv"},
        {SMALL "--duration 50ms --csv 'nightly-{host}.csv'", "nightly-*.csv"},
        {SMALL "--duration 50ms", "gpubench-results"},
        {"--baseline base.csv --csv nightly.csv", "nightly.csv"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(runs); i++) {
        const char *command = runs[i].command, *records = runs[i].records;
        pass_on("card\n", "--duration 50ms");
        scratch_write("machine", "host driver=none\n");
        play(3, "gpubench-standin %s", command);
        assert_exit(shell("test -e %s", records), 1);

        scratch_write("machine", HOST "card\n");
        play(0, "gpubench-standin --warmup 0 %s && gpubench compare base.csv %s", command, records);
        play(2, "gpubench-standin %s --set n=nonsense", command);
        scratch_write("machine", "host name=login driver=none\n");
        play(3, "gpubench-standin %s", command);
        scratch_write("machine", "host clock=virtual driver=none\n");
        play(3, "gpubench-standin %s --dry-run", command);
        play(0, "gpubench compare base.csv %s", records);
        /* The runs in a folder are ordered by their times, in whole seconds. */
        play(3, "sleep 1; gpubench-standin %s; status=$?; sleep 1; exit $status", command);
        assert_contains(play(1, "gpubench compare base.csv %s", records), "no NVIDIA driver");
        assert_contains(play(1, "gpubench show --strict %s", records), "no NVIDIA driver");

        scratch_write("machine", HOST "card\n");
        play(0, "gpubench-standin --baseline %s --csv rows.csv", records);
        play(0, "gpubench-standin --warmup 0 %s && gpubench compare base.csv %s && gpubench show --strict %s",
             command, records, records);
    }
}

static void a_slow_card_in_the_baseline_hides_no_loss_on_another_host(void **state)
{
    (void)state;
    describe_machine(HOST "card\ncard\ncard\ncard speed=0.7\n");
    play(0, RUN SMALL "--duration 300ms && sed s/GPU-a/GPU-c/g rows.csv >base.csv");
    scratch_write("machine", HOST "card speed=0.75\n");
    const char *said = play(1, "rm machine.ledger; " GATE "--devices 0");
    assert_contains(said, "FAIL: 1 slower");
    assert_contains(said, "a card of the baseline is slower than its twins");
    scratch_write("machine", HOST "card\n");
    assert_contains(play(0, "rm machine.ledger; " GATE "--devices 0"), "PASS: 1 same");
    assert_contains(play(0, "rm machine.ledger; " GATE "--devices 0 --quiet"), "slower than its twins");
}

static void a_geforce_card_that_is_hot_and_slow_throughout_fails(void **state)
{
    (void)state;
    pass_on("card name=GeForce_A speed=0.8 throttle=0x20\n", "--duration 300ms");
    play(0, "gpubench show --strict base.csv");
    describe_machine(HOST "card name=GeForce_A speed=0.4 throttle=0x20\n");
    assert_contains(play(1, RUN SMALL "--duration 300ms >/dev/null; gpubench show --strict rows.csv"),
                    "sw_thermal, 600 MHz of 1500");
}

static void each_problem_of_a_card_is_listed_under_its_own_id(void **state)
{
    (void)state;
    pass_on("card\n", "--soak 2s");
    scratch_write("machine", HOST "card ecc_every=10 ecc_kind=uncorrected throttle=0x40\n");
    const char *said = play(1, RUN SMALL "--soak 2s >/dev/null; gpubench compare base.csv rows.csv");
    assert_contains(said, "ecc-errors");
    assert_contains(said, "overheating");
}

static void the_runs_problems_come_before_the_last_line(void **state)
{
    (void)state;
    pass_on("card\n", "--duration 50ms");
    scratch_write("machine", HOST "card throttle=0x40\n");
    assert_contains(play(0, GATE), "Problem: gpu0 throttles: it overheats");
    scratch_write("machine", HOST "card xid=79\n");
    assert_contains(play(1, GATE ">all 2>&1; s=$?; cat all; exit $s"), "Problem: gpu0 raised Xid 79");
    assert_string_equal(shell("tail -1 all").out, "FAIL: 1 same, 1 failed\n");
}

static void a_soak_that_fails_is_no_pass_at_the_same_speed(void **state)
{
    (void)state;
    pass_on("card\n", "--soak 2s");
    scratch_write("machine", HOST "card throttle=0x40\n");
    assert_contains(play(1, GATE), "FAIL: 1 same, but the run itself failed");
    assert_reports_fail("the run itself failed");
}

static void a_sound_card_is_told_why_its_case_is_missing(void **state)
{
    (void)state;
    pass_on("card\ncard\n", "--duration 50ms");
    scratch_write("machine", HOST "card\ncard fault=wrong\n");
    const char *why = "missing: it needs several cards, and gpu1 has failed";
    assert_int_equal(count_in(play(4, GATE "-q"), why), 3);
    assert_int_equal(count_in(play(4, GATE), why), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_that_cannot_measure_replaces_the_earlier_reports),
        cmocka_unit_test(an_older_run_does_not_stand_for_one_that_could_not_start),
        cmocka_unit_test(a_slow_card_in_the_baseline_hides_no_loss_on_another_host),
        cmocka_unit_test(a_geforce_card_that_is_hot_and_slow_throughout_fails),
        cmocka_unit_test(each_problem_of_a_card_is_listed_under_its_own_id),
        cmocka_unit_test(the_runs_problems_come_before_the_last_line),
        cmocka_unit_test(a_soak_that_fails_is_no_pass_at_the_same_speed),
        cmocka_unit_test(a_sound_card_is_told_why_its_case_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
