/* What `show` says of saved checks: doctor's answer, each host's result, and which problems still count. */
#include "tests/scenarios/scenario.h"

#define DOCTOR                                                                                               \
    "gpubench-standin doctor -q --csv rows.csv --duration 50ms --warmup 0 --set gemm.n=64 --set bytes=1MiB "
#define PASSIVE "gpubench-standin doctor --passive -q --csv rows.csv "
#define SUITE BRIEFLY SMALL "-q "
#define SOAK RUN SMALL "-q --soak 300ms "
#define SHOW "gpubench show "
#define VIRTUAL "host clock=virtual name=node1\n"

/* The next machine, or the next state of this one. Its rows join those in saved.csv. */
static void run_on(const char *host, const char *cards, int status, const char *command)
{
    shell("rm -f machine.ledger");
    char description[256];
    snprintf(description, sizeof description, "host clock=virtual name=%s\n%s\n", host, cards);
    scratch_write("machine", description);
    play(status, "%s", command);
    assert_exit(shell("cat rows.csv >>saved.csv"), 0);
}

static void test_saved_doctors_open_with_doctors_answer(void **state)
{
    (void)state;
    static const char *const files[] = {"results/reference/h200-doctor", "results/reference/h200-doctor-deep",
                                        "tests/promises/released/doctor"};
    describe_machine("card\n");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_contains(play(0, SHOW "\"$ROOT/%s.csv\" | sed -n 2p", files[i]), "No problem was found.");
        const char *said = play(0, SHOW "--strict \"$ROOT/%s.csv\"", files[i]);
        assert_int_equal(count_in(said, "Soak") + count_in(said, "PASS"), 0);
        assert_int_equal(count_in(said, "older doctor"), i == 2);
    }
    assert_contains(play(0, SHOW "\"$ROOT/results/reference/h100-soak.csv\""), "gpu0 PASS");
}

static void test_a_hosts_problem_is_not_followed_by_a_pass(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\ncard\n");
    const char *said = play(1, DOCTOR "--expect-devices 4 >/dev/null; " SHOW "--strict rows.csv");
    assert_contains(said, "Problem: this host has too few");
    assert_int_equal(count_in(said, "Soak") + count_in(said, "PASS"), 0);
    describe_machine("host clock=virtual on_bus=failed\ncard\ncard\n");
    assert_contains(play(1, RUN SMALL "--soak 300ms"), "Soak: 2 pass, 0 fail, but the host has a problem");
}

static void test_a_doctor_that_was_killed_does_not_pass(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\n");
    play(0, DOCTOR "&& grep -v ,soak, rows.csv >saved.csv");
    const char *said = play(1, SHOW "--strict saved.csv");
    assert_contains(said, "Problem: doctor has not finished");
    assert_int_equal(count_in(said, "No problem"), 0);
    run_on("node1", "card", 0, SUITE);
    play(1, SHOW "--strict saved.csv");
    run_on("node1", "card", 0, DOCTOR);
    run_on("node1", "card", 0, RUN "--soak 50ms --kernel gemm --set n=64 --set type=fp16");
    play(0, SHOW "--strict saved.csv");
}

/* The host may go down under any load: the first copies between its cards, say, or the all-reduce. */
static void test_a_doctor_that_ends_after_any_load_but_its_last_does_not_pass(void **state)
{
    (void)state;
    static const char *const last_plans[] = {"op=triad", "op=h2d",    "op=p2p", "memtest",
                                             "smtest",   "type=int8", "--soak "};
    describe_machine(VIRTUAL "card\ncard\n");
    play(0, DOCTOR "&& " SHOW "--strict rows.csv && cp rows.csv whole.csv");
    for (size_t i = 0; i < sizeof last_plans / sizeof *last_plans; i++) {
        const char *said =
            play(1, "tac whole.csv | sed -n '/%s/,$p' | tac | " SHOW "--strict -", last_plans[i]);
        assert_contains(said, "Problem: doctor has not finished");
        assert_int_equal(count_in(said, "older doctor"), 0);
    }
}

static void test_a_doctor_that_leaves_cards_out_has_still_finished(void **state)
{
    (void)state;
    static const char *const cards[] = {
        "card\ncard mode=prohibited display=on", "card\ncard name=Old capability=6.1 display=on",
        "card\ncard mode=exclusive used=1GiB",   "card\ncard used=16300MiB",
        "host nccl=absent\ncard\ncard",          "card\ncard name=B"};
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) {
        describe_machine(VIRTUAL "%s\n", cards[i]);
        assert_int_equal(count_in(play(0, DOCTOR "; " SHOW "rows.csv"), "has not finished"), 0);
        assert_true(count_rows("status=ok, device=gpu0, details~doctor_load=") > 0);
    }
}

static void test_only_a_whole_doctor_clears_one_that_was_killed(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\n");
    run_on("node1", "card", 0, DOCTOR);
    run_on("node1", "card", 0, DOCTOR "&& sed -i /,soak,/d rows.csv");
    static const char *const later[] = {PASSIVE, SOAK,
                                        RUN "--soak 50ms --kernel gemm --set n=64 --set type=fp16"};
    for (size_t i = 0; i < sizeof later / sizeof *later; i++) {
        run_on("node1", "card", 0, later[i]);
        assert_contains(play(1, SHOW "--strict -q saved.csv"), "FAIL doctor has not finished");
    }
    run_on("node1", "card", 0, DOCTOR "--set gemm.n=32");
    play(0, SHOW "--strict saved.csv");
}

/* Every row but those of the last trial is where a killed run could have ended. */
static void test_a_run_that_ends_after_any_trial_but_its_last_does_not_pass(void **state)
{
    (void)state;
    static const char *const runs[] = {
        BRIEFLY "--kernel bisect --set n=32,64",
        SUITE "--repeat 2 --devices 0",
        SUITE "--oversubscribe 2 --sharing threads",
        SUITE "&& " BRIEFLY "--kernel bisect --set n=32 && mv rows.csv base.csv && "
              "gpubench-standin --csv rows.csv --baseline base.csv --threshold 90",
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        describe_machine(VIRTUAL "card\ncard\n");
        play(0,
             "%s && " SHOW "--strict rows.csv && last=$(grep -n ,1$ rows.csv | tail -1 | cut -d: -f1) "
             "&& for ((n = 2; n <= last; n++)); do head -$n rows.csv | " SHOW "--strict - >said; "
             "[ $? = 1 ] && grep -q 'Problem: the run has not finished' said || exit 9; done",
             runs[i]);
        static const int last_trials_rows[] = {2, 1, 1, 2};
        assert_int_equal(count_rows("trials_follow=0"), last_trials_rows[i]);
    }
}

/* The trials that were planned after the last one here have no card to run on. */
static void test_a_run_that_leaves_trials_out_has_still_finished(void **state)
{
    (void)state;
    static const char *const cards[] = {"card\ncard used=16383MiB", "card\ncard mode=prohibited display=on"};
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) {
        describe_machine(VIRTUAL "%s\n", cards[i]);
        play(0, SUITE "&& " SHOW "--strict rows.csv");
        assert_rows(0, "experiment=together");
        play(0, SUITE "--oversubscribe 2 --sharing threads && " SHOW "--strict rows.csv");
    }
}

/* `sed` ends the records where a run could have been killed. */
static void test_a_run_that_ends_between_its_parts_does_not_pass(void **state)
{
    (void)state;
    static const struct {
        const char *cards, *run, *end;
    } cases[] = {
        {"card", SOAK "--repeat 2", "5,$d"},
        {"card", SOAK "--repeat 2", "6,$d"},
        {"card\ncard mode=prohibited display=on", BRIEFLY "--kernel bisect --set n=32,64 --at-once", "$d"},
        {"card\ncard name=B",
         "gpubench-standin profile --csv rows.csv --warmup 0 --duration 10ms --set gemm.n=64 --set atoms=500 "
         "--set steps=2 --set bandwidth.bytes=1MiB --set latency.bytes=4KiB --set cache.bytes=4KiB",
         "/,gpu1,/,$d"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        describe_machine(VIRTUAL "%s\n", cases[i].cards);
        play(0, "%s && " SHOW "--strict rows.csv && sed '%s' rows.csv >saved.csv", cases[i].run,
             cases[i].end);
        assert_contains(play(1, SHOW "--strict saved.csv"), "has not finished");
    }
}

static void test_a_rerun_whose_last_plan_has_no_trial_has_finished(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\ncard\n");
    play(0, SUITE "&& " BRIEFLY
                  "--kernel bandwidth --set op=p2p --set bytes=1MiB --at-once && mv rows.csv base.csv && "
                  "gpubench-standin --csv rows.csv --baseline base.csv --devices 0 && " SHOW
                  "--strict rows.csv");
}

/* Each plan of a rank gets a page of its own. */
static void test_a_ranks_first_plan_is_not_taken_for_its_whole_run(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\n");
    const char *said = play(0, SUITE "&& " BRIEFLY "--kernel bisect --set n=32 && mv rows.csv base.csv && "
                                     "SLURM_PROCID=0 SLURM_NTASKS=2 SLURM_STEP_ID=0 gpubench-standin "
                                     "--csv rows{rank}.csv --baseline base.csv && " SHOW "rows0.csv");
    assert_int_equal(count_in(said, "has not finished"), 0);
}

static void test_a_killed_run_counts_until_it_is_repeated(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card", 0, SUITE "--set n=32,64 && sed -i '$d' rows.csv");
    run_on("node1", "card", 0, PASSIVE);
    run_on("node2", "card", 0, SUITE "--set n=32,64");
    const char *said = play(1, SHOW "--strict -q saved.csv");
    assert_contains(said, "node1 1 FAIL the run has not finished");
    assert_contains(said, "node2 1 PASS");
    run_on("node1", "card", 0, SUITE "--set n=32,64");
    play(0, SHOW "--strict saved.csv");
}

static void test_a_quiet_doctor_gives_causes_on_standard_error(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card fault=wrong\n");
    assert_contains(play(4, DOCTOR ">/dev/null"), "the bf16 product");
}

static void test_a_job_is_shown_without_its_neighbours_rows(void **state)
{
    (void)state;
    describe_machine("card\n");
    /* The last line is that of the first job beside its neighbour. */
    assert_contains(play(0, "sed '/,beside,/q' \"$ROOT/results/reference/h100-beside.csv\" | " SHOW "-"),
                    "how much the neighbour does is unknown");
}

static void test_each_wrong_answer_is_said_once(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\ncard fault=wrong\n");
    assert_int_equal(
        count_in(play(4, DOCTOR "; status=$?; cp rows.csv saved.csv; exit $status"), "the bf16 product"), 1);
    assert_int_equal(count_in(play(0, SHOW "saved.csv"), "the bf16 product"), 1);
    assert_int_equal(
        count_in(play(4, RUN "-q --soak 300ms --kernel gemm --set n=64 --set type=bf16"), "the bf16 product"),
        1);
}

static void test_strict_writes_a_failed_trial_as_a_problem(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card fault=wrong", 4, SUITE);
    assert_contains(play(0, SHOW "saved.csv"), "Wrong result:");
    const char *said = play(1, SHOW "--strict saved.csv");
    assert_contains(said, "Problem: gpu0 gives wrong results");
    assert_int_equal(count_in(said, "Wrong result:"), 0);
}

static void test_a_cleared_problem_does_not_read_as_current(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card recovery=reset", 1, PASSIVE);
    run_on("node1", "card", 0, PASSIVE);
    const char *said = play(0, SHOW "--strict saved.csv");
    assert_contains(said, "Hosts: 1 pass, 0 fail");
    assert_contains(said, "Cleared by a later run: gpu0 needs a reset");
    assert_contains(said, "No problem was found. This was only a passive check.");
    assert_int_equal(count_in(said, "Problem:") + count_in(said, "Nothing was measured"), 0);
    for (int i = 0; i < 20; i++)
        run_on("node1", "card", 0, PASSIVE);
    assert_contains(play(0, SHOW "saved.csv | grep '^problem  *recovery'"), " cleared");
    run_on("node1", "card recovery=reset", 1, PASSIVE);
    assert_contains(play(0, SHOW "saved.csv | grep '^problem  *recovery'"), " stands");
}

static void test_a_repaired_node_fails_until_it_repeats_its_soak(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card\ncard", 0, SOAK);
    run_on("node2", "card\ncard throttle=0x40", 1, SOAK);
    assert_int_equal(count_in(play(1, SHOW "--strict -q saved.csv"), "the soak of"), 0);
    run_on("node2", "card\ncard", 0, DOCTOR);
    const char *said = play(1, SHOW "--strict -q saved.csv");
    assert_contains(said, "node2 2 FAIL gpu1 throttles: it overheats, in the soak of 2");
    assert_contains(said, "From: the soak of 2");
    run_on("node2", "card\ncard", 0, SOAK);
    said = play(0, SHOW "--strict saved.csv");
    assert_contains(said, "Cleared by a later run: gpu1 throttles");
    assert_int_equal(count_in(said, "FAIL") + count_in(said, "Problem:"), 0);
}

static void test_a_run_that_could_not_see_a_problem_does_not_clear_it(void **state)
{
    (void)state;
    static const struct {
        const char *sick, *found_by, *hiding, *missed_by, *id;
        int status;
    } cases[] = {
        {"card\ncard fault=wrong", SUITE, "card\ncard fault=wrong used=16383MiB", SUITE, "wrong-result", 4},
        {"card\ncard xid=79", SUITE, "card\ncard xid=79 used=16383MiB", SUITE, "xid", 1},
        {"card\ncard\ncard corrupts=0", BRIEFLY "-q --kernel bandwidth --set op=p2p --set bytes=1MiB ",
         "card\ncard\ncard corrupts=0",
         BRIEFLY "-q --kernel bandwidth --set op=p2p --set bytes=1MiB --devices 1,2 ", "wrong-copy", 4},
        {"card\ncard speed=0.5", DOCTOR, "card\ncard speed=0.5 used=4GiB", DOCTOR, "slow-card", 1},
        {"card\ncard stuck_bit=4096", DOCTOR, "card\ncard mode=prohibited display=on", DOCTOR, "memory-fault",
         4},
        {"card throttle=0x40", SOAK, "card throttle=0x40", SOAK "--no-telemetry ", "overheating", 1},
        {"card recovery=reset", PASSIVE, "host nvml=absent\ncard", DOCTOR, "recovery", 1},
        {"card recovery=reset", PASSIVE, "host nvml=bare\ncard", PASSIVE, "recovery", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        describe_machine(VIRTUAL);
        run_on("node1", cases[i].sick, cases[i].status, cases[i].found_by);
        run_on("node1", cases[i].hiding, 0, cases[i].missed_by);
        assert_contains(play(1, SHOW "--strict -q --findings - saved.csv"), cases[i].id);
        run_on("node1", "card\ncard\ncard", 0, cases[i].found_by);
        play(0, SHOW "--strict saved.csv");
    }
}

static void test_a_check_that_sees_as_little_as_the_last_still_clears_its_problem(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "host nvml=absent\ncard used=4GiB stuck_bit=4096", 4, DOCTOR);
    run_on("node1", "host nvml=absent\ncard used=4GiB", 0, DOCTOR);
    play(0, SHOW "--strict saved.csv");
    run_on("node2", "host nvml=bare\ncard mode=prohibited", 1, PASSIVE);
    run_on("node2", "host nvml=bare\ncard", 0, PASSIVE);
    play(0, SHOW "--strict saved.csv");
}

/* The first doctor leaves out its all-reduce, and the new card has no fp8. */
static void test_a_doctor_of_the_new_card_and_a_peer_clears_the_host(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card\ncard\ncard stuck_bit=4096", 4, DOCTOR);
    run_on("node1", "card\ncard\ncard", 0, DOCTOR "--devices 1,2");
    play(0, SHOW "--strict saved.csv");
    run_on("node2", "card fault=wrong", 4, DOCTOR);
    run_on("node2", "card name=Older capability=8.0", 0, DOCTOR);
    assert_contains(play(0, SHOW "--strict -q saved.csv"), "node2 1 PASS");
}

/* Only the first doctor has a suspect, and times that pair alone. */
static void test_a_repaired_link_is_cleared(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card\ncard slow_peer=2 replays_per_s=500\ncard\ncard", 1, DOCTOR "--duration 300ms");
    assert_true(count_rows("experiment=solo, params~op=p2p") > 0);
    run_on("node1", "card\ncard\ncard\ncard", 0, DOCTOR "--duration 300ms");
    play(0, SHOW "--strict saved.csv");
}

/* A soak's size follows the free memory. */
static void test_a_soak_of_about_the_same_size_clears_a_problem(void **state)
{
    (void)state;
#define SOAK_OF(bytes) RUN "-q --soak 300ms --kernel bandwidth --set op=triad --set bytes=" bytes
    describe_machine(VIRTUAL);
    run_on("node1", "card throttle=0x40", 1, SOAK_OF("1500000"));
    run_on("node1", "card", 0, SOAK_OF("700000"));
    play(1, SHOW "--strict saved.csv");
    run_on("node1", "card", 0, SOAK_OF("1400000"));
    play(0, SHOW "--strict saved.csv");
}

static void test_an_old_speed_under_another_rank_does_not_hide_a_slow_card(void **state)
{
    (void)state;
#define AS_RANK(rank)                                                                                        \
    "SLURM_PROCID=" rank " SLURM_NTASKS=2 SLURM_STEP_ID=0 " SUITE                                            \
    "--duration 300ms --csv rows{rank}.csv && mv rows" rank ".csv rows.csv"
    describe_machine(VIRTUAL);
    run_on("node1", "card", 0, AS_RANK("0"));
    run_on("node2", "card", 0, AS_RANK("1"));
    play(0, SHOW "--strict saved.csv");
    run_on("node2", "card speed=0.5", 0, AS_RANK("0"));
    assert_contains(play(1, SHOW "--strict -q saved.csv"), "node2 1 FAIL gpu0 is slower");
}

static void test_the_fleet_is_judged_by_each_hosts_newest_run(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    static const char *const hosts[] = {"node1", "node2", "node3"};
    for (int i = 0; i < 3; i++)
        run_on(hosts[i], "card\ncard", 0, DOCTOR "&& " SOAK);
    assert_exit(shell("mv saved.csv old.csv; sleep 1"), 0);
    run_on("node1", "card\ncard", 0, DOCTOR "--devices 1");
    run_on("node3 nvml=absent", "card\ncard", 0, "CUDA_VISIBLE_DEVICES=0 " DOCTOR);
    play(0, SHOW "--strict saved.csv old.csv");
    run_on("node1", "card", 0, DOCTOR);
    run_on("node2", "card ecc=off\ncard ecc=off", 0, DOCTOR);
    const char *said = play(1, SHOW "--strict -q saved.csv old.csv");
    assert_contains(said,
                    "node1: this host has fewer cards than most Evidence: 1 in its newest records, not 2");
    assert_contains(said, "node2 2 FAIL gpu0 differs from most cards of its model");
    assert_contains(said, "ECC: off, not on");
}

static void test_hosts_vote_on_their_design(void **state)
{
    (void)state;
#define TWO_BRIDGED "card nvlinks=12 nvlinks_to=card bridge=1\ncard nvlinks=12 nvlinks_to=card bridge=0\n"
#define UNBRIDGED "card nvlinks=12 nvlinks_to=card nvlinks_down=12\n"
#define FOUR "card\ncard\ncard\ncard"
    static const struct {
        const char *hosts[5], *verdict;
    } fleets[] = {
        {{TWO_BRIDGED UNBRIDGED, TWO_BRIDGED UNBRIDGED, TWO_BRIDGED UNBRIDGED}, "3 pass, 0 fail"},
        {{TWO_BRIDGED UNBRIDGED, TWO_BRIDGED UNBRIDGED, UNBRIDGED UNBRIDGED UNBRIDGED}, "2 pass, 1 fail"},
        {{FOUR, FOUR, "card\ncard", "card\ncard", "card\ncard"}, "5 pass, 0 fail"},
        {{"card\ncard", "card\ncard", "card\ncard name=B"}, "2 pass, 1 fail"},
        {{"card\ncard name=B", "card\ncard name=B", "card"}, "2 pass, 1 fail"},
    };
    for (size_t i = 0; i < sizeof fleets / sizeof *fleets; i++) {
        describe_machine(VIRTUAL);
        for (size_t k = 0; k < 5 && fleets[i].hosts[k]; k++)
            run_on((char[]){(char)('a' + k), 0}, fleets[i].hosts[k], 0, SUITE);
        assert_contains(play(0, SHOW "-q saved.csv"), fleets[i].verdict);
    }
}

static void test_the_summary_says_what_each_host_lacks(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    static const char *const hosts[] = {"node1", "node2", "node3", "node4"};
    for (int i = 0; i < 4; i++)
        run_on(hosts[i], "card\ncard", 0, i < 3 ? SUITE "&& " SOAK : SUITE);
    run_on("node5", "card\ncard", 0, PASSIVE);
    assert_string_equal(shell(SHOW "--strict --quiet saved.csv; echo $?").out,
                        "Hosts: 5 pass, 0 fail\n"
                        "Host   Cards  Result  Remark\n"
                        "node1      2  PASS\n"
                        "node2      2  PASS\n"
                        "node3      2  PASS\n"
                        "node4      2  PASS    no soak, unlike most hosts\n"
                        "node5      2  PASS    passive check only\n"
                        "0\n");
    run_on("node6 driver=none", "", 3, DOCTOR);
    assert_contains(play(1, SHOW "--strict -q saved.csv"),
                    "node6 0 FAIL the run failed: no NVIDIA driver is installed node1");
}

static void test_doctors_under_srun_are_one_run(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\ncard\n");
    const char *said =
        play(0, "mkdir ranks; \"$ROOT/tests/cluster/srun\" 2 '" DOCTOR "--csv ranks/a.csv'; " SHOW "ranks");
    assert_int_equal(count_in(said, " on node1, 2"), 1);
    assert_int_equal(count_in(said, "Soak"), 0);
}

/* The new card's rows replace only half of the old card's soak. */
static void test_a_replaced_cards_soak_is_not_taken_for_unfinished(void **state)
{
    (void)state;
    describe_machine(VIRTUAL);
    run_on("node1", "card", 0, RUN "--kernel bisect --set n=32,64 --soak 600ms");
    assert_exit(shell("sed -i s/GPU-a000/GPU-b000/ saved.csv"), 0);
    run_on("node1", "card", 0, SOAK);
    assert_contains(play(0, SHOW "--strict -q saved.csv"), "node1 1 PASS");
}

static void test_a_note_names_all_its_cards(void **state)
{
    (void)state;
    describe_machine(VIRTUAL "card\ncard\n");
    assert_contains(play(0, RUN SMALL "--soak 300ms"), "Note: gpu0 and gpu1 were not examined in full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_saved_doctors_open_with_doctors_answer),
        cmocka_unit_test(test_a_hosts_problem_is_not_followed_by_a_pass),
        cmocka_unit_test(test_a_doctor_that_was_killed_does_not_pass),
        cmocka_unit_test(test_a_doctor_that_ends_after_any_load_but_its_last_does_not_pass),
        cmocka_unit_test(test_a_doctor_that_leaves_cards_out_has_still_finished),
        cmocka_unit_test(test_only_a_whole_doctor_clears_one_that_was_killed),
        cmocka_unit_test(test_a_run_that_ends_after_any_trial_but_its_last_does_not_pass),
        cmocka_unit_test(test_a_run_that_leaves_trials_out_has_still_finished),
        cmocka_unit_test(test_a_run_that_ends_between_its_parts_does_not_pass),
        cmocka_unit_test(test_a_rerun_whose_last_plan_has_no_trial_has_finished),
        cmocka_unit_test(test_a_ranks_first_plan_is_not_taken_for_its_whole_run),
        cmocka_unit_test(test_a_killed_run_counts_until_it_is_repeated),
        cmocka_unit_test(test_a_quiet_doctor_gives_causes_on_standard_error),
        cmocka_unit_test(test_a_job_is_shown_without_its_neighbours_rows),
        cmocka_unit_test(test_each_wrong_answer_is_said_once),
        cmocka_unit_test(test_strict_writes_a_failed_trial_as_a_problem),
        cmocka_unit_test(test_a_cleared_problem_does_not_read_as_current),
        cmocka_unit_test(test_a_repaired_node_fails_until_it_repeats_its_soak),
        cmocka_unit_test(test_a_run_that_could_not_see_a_problem_does_not_clear_it),
        cmocka_unit_test(test_a_check_that_sees_as_little_as_the_last_still_clears_its_problem),
        cmocka_unit_test(test_a_doctor_of_the_new_card_and_a_peer_clears_the_host),
        cmocka_unit_test(test_a_repaired_link_is_cleared),
        cmocka_unit_test(test_a_soak_of_about_the_same_size_clears_a_problem),
        cmocka_unit_test(test_an_old_speed_under_another_rank_does_not_hide_a_slow_card),
        cmocka_unit_test(test_the_fleet_is_judged_by_each_hosts_newest_run),
        cmocka_unit_test(test_hosts_vote_on_their_design),
        cmocka_unit_test(test_the_summary_says_what_each_host_lacks),
        cmocka_unit_test(test_doctors_under_srun_are_one_run),
        cmocka_unit_test(test_a_replaced_cards_soak_is_not_taken_for_unfinished),
        cmocka_unit_test(test_a_note_names_all_its_cards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
