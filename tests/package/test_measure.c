/* The scripts of scripts/measure/, with a shell function in the place of gpubench. */
#include "tests/support/program.h"

#define STOPWATCH "export -f gpubench; \"$ROOT/scripts/measure/stopwatch.sh\" "
#define NOISE "export -f gpubench; \"$ROOT/scripts/measure/noise.sh\" "
#define JOBS "export -f gpubench; PYTHON=true \"$ROOT/scripts/measure/jobs.sh\" "
#define REFERENCE "export -f gpubench; \"$ROOT/scripts/measure/reference.sh\" "

static void mistakes_are_refused_before_measuring(void **state)
{
    (void)state;
    const char *const mistakes[] = {
        STOPWATCH,
        STOPWATCH "MPS 2 100",
        STOPWATCH "processes 0 100",
        STOPWATCH "processes 2 4",
        JOBS "out all",
        NOISE,
        NOISE "out 3m",
        REFERENCE "out",
        REFERENCE "out card soak kernel",
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        struct shell_result result = shell("gpubench() { touch measured; }; %s", mistakes[i]);
        assert_exit(result, 2);
        assert_contains(result.err, "usage: ");
    }
    assert_exit(shell("test -e measured"), 1);
}

static void the_stopwatch_outlasts_its_copies_if_one_fails(void **state)
{
    (void)state;
    /* The copy that started first fails, so that the script learns of it while the other runs. */
    struct shell_result result =
        shell("gpubench() { ((i > 0)) || return 4; sleep 0.3; touch ended; }; " STOPWATCH
              "processes 2 100; echo $?; ls ended");
    assert_string_equal(result.out, "4\nended\n");
}

static void the_reference_is_measured_on_one_card(void **state)
{
    (void)state;
    struct shell_result result = shell(
        "gpubench() { [[ $1 == devices ]] && echo GPU-a || echo \"on $CUDA_VISIBLE_DEVICES.\"; }; " REFERENCE
        "out card soak");
    assert_exit(result, 0);
    assert_contains(result.out, "on GPU-a.");
}

static void a_batch_that_loses_a_job_misses_its_aim(void **state)
{
    (void)state;
    const char *run = "gpubench() { [[ $1 == devices ]] || return %d; }; " JOBS "%s memory";
    assert_exit(shell(run, 0, "done"), 0);
    assert_exit(shell(run, 5, "lost"), 5);
    assert_string_equal(shell("grep -c 'hold 0.55' done/memory/jobs.txt").out, "4\n");
}

static void a_run_by_hand_that_cannot_be_the_best_is_cut_short(void **state)
{
    (void)state;
    struct shell_result result =
        shell("mkdir stubs; echo 'echo $3 >>ran; sleep 1' >stubs/python; echo 'test $1 || cat' "
              ">stubs/nvidia-cuda-mps-control; "
              "echo : >stubs/gpubench; chmod +x stubs/*; "
              "PATH=stubs:$PATH PYTHON=stubs/python \"$ROOT/scripts/measure/jobs.sh\" cut small 40 1");
    assert_exit(result, 0);
    assert_contains(result.out, "cut short");
    assert_string_equal(shell("sort -u cut/small/ran | wc -l; grep -cx 40 cut/small/ran").out, "40\n1\n");
}

static void programs_are_found_by_relative_paths(void **state)
{
    (void)state;
    assert_exit(
        shell("mkdir near; for name in gpubench python; do echo 'echo $0 >>called' >near/$name; done; "
              "chmod +x near/*; PATH=near:$PATH PYTHON=near/python \"$ROOT/scripts/measure/jobs.sh\" "
              "relative memory && grep near/gpubench relative/memory/called"),
        0);
}

/* The real gpubench measures on a CPU device. A program that it did not start prints $P99 or $RATE. */
static void the_lines_by_hand_must_agree_with_any_verdict(void **state)
{
    (void)state;
    scratch_write("python", "[ -z \"$GPUBENCH_JOB\" ] || P99=3 RATE=600\ncase $1 in\n"
                            "*serve.py) sleep 0.5; echo median 2 ms, p99 $P99 ms ;;\n"
                            "*products.py) while :; do echo $RATE products/s; sleep 0.02; done ;;\nesac\n");
    const char *run =
        "gpubench() { case $1 in devices) echo cpu:1 ;; show) command gpubench \"$@\" ;; "
        "*) command gpubench \"$@\" --duration 20ms ;; esac; }; export -f gpubench; chmod +x python; "
        "PYTHON=$PWD/python %s \"$ROOT/scripts/measure/jobs.sh\" %s beside %s";
    assert_exit(shell(run, "P99=3.4 RATE=600", "slow", "3.5"), 1);
    assert_exit(shell(run, "P99=3 RATE=500", "idle", "3.5"), 1);
    assert_exit(shell(run, "P99=3.1 RATE=590 ROUNDS=2", "kept", "3.5"), 0);
    struct shell_result result = shell(run, "P99=3.1 RATE=590", "broken", "2");
    assert_exit(result, 0);
    assert_contains(result.out, "No setting");
    assert_contains(result.out, "p99 3.1 ms against 3.00, and 590.0 products/s against 600");
}

static void the_noise_is_the_deviation_of_separate_runs(void **state)
{
    (void)state;
    scratch_write("runs.csv",
                  "label,plan,scope,kernel,params,status,throughput,metric,sharing,temperature_c\n"
                  "card,\"a,b\",tenant,md,n=1,ok,100,,,40\ncard,,tenant,md,n=1,ok,99,,,50\n"
                  "card,,tenant,md,n=1,ok,101,,,60\ncard,,tenant,md,n=1,failed,,,,\n");
    struct shell_result result = shell("gpubench() { return 1; }; " NOISE "runs.csv 0 | tr -s ' '");
    assert_contains(result.out, "card md n=1 3 100 1.000 2.02 50\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_refused_before_measuring),
        cmocka_unit_test(the_stopwatch_outlasts_its_copies_if_one_fails),
        cmocka_unit_test(the_reference_is_measured_on_one_card),
        cmocka_unit_test(a_batch_that_loses_a_job_misses_its_aim),
        cmocka_unit_test(a_run_by_hand_that_cannot_be_the_best_is_cut_short),
        cmocka_unit_test(programs_are_found_by_relative_paths),
        cmocka_unit_test(the_lines_by_hand_must_agree_with_any_verdict),
        cmocka_unit_test(the_noise_is_the_deviation_of_separate_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
