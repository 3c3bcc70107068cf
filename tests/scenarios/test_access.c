/* Exclusive and prohibited cards, and cards that another process holds. */
#include <signal.h>

#include "tests/scenarios/scenario.h"

/* Another run holds gpu0 until the shell ends, or until `kill $holder`. */
#define WHILE_HELD                                                                                           \
    ": >machine.journal; gpubench-standin --devices 0 --duration 10m --csv holder.csv " SMALL                \
    ">/dev/null 2>&1 & holder=$!; trap 'kill $holder 2>/dev/null; wait' EXIT; " AWAIT("job card=0")

static void test_a_held_exclusive_card_by_name(void **state)
{
    (void)state;
    describe_machine("card mode=exclusive\ncard\n");
    assert_contains(play(3, WHILE_HELD BRIEFLY SMALL "--devices 0"), "held by another process");
    assert_rows(1, "device=gpu0, status=failed, compute_mode=exclusive, message~--wait");
    assert_contains(play(0, WHILE_HELD "gpubench-standin devices"), "(gpubench");
}

static void test_a_held_exclusive_card_under_all(void **state)
{
    (void)state;
    describe_machine("card mode=exclusive\ncard\n");
    assert_contains(play(0, WHILE_HELD BRIEFLY SMALL), "held by another process");
    assert_rows(1, "device=gpu0, status=skipped");
    assert_rows(1, "device=gpu1, status=ok");
    play(3, WHILE_HELD BRIEFLY SMALL "--strict");
    assert_rows(1, "device=gpu1, status=ok");
}

static void test_a_card_that_is_freed_during_the_wait(void **state)
{
    (void)state;
    describe_machine("card mode=exclusive\n");
    play(0, WHILE_HELD BRIEFLY SMALL "--devices 0 --wait 2m & " AWAIT("refused") "kill $holder; wait $!");
    assert_true(count_notes("refused") > 0);
    assert_rows(1, "status=ok");
    assert_int_equal(count_rows(""), 1);
}

/* At the start the holder has 120 of the card's 160 MiB, which leaves no room even for a context. */
static void test_a_holders_memory_is_not_held_against_the_card(void **state)
{
    (void)state;
    const char *start =
        ": >machine.journal; gpubench-standin --duration 10m --csv holder.csv --kernel bandwidth "
        "--set op=copy --set bytes=44MiB >/dev/null 2>&1 & holder=$!; "
        "trap 'kill $holder 2>/dev/null; wait' EXIT; "
        "until gpubench-standin devices | grep -q ' 120 MiB' || ((SECONDS > 60)); do sleep 0.1; done; ";
    describe_machine("card mode=exclusive memory=160MiB\n");
    play(3, "%s" BRIEFLY SMALL "--devices 0", start);
    assert_rows(1, "status=failed, message~held by another process");
    play(0, "%s" BRIEFLY SMALL "--devices 0 --wait 2m & " AWAIT("refused") "kill $holder; wait $!", start);
    assert_rows(1, "status=ok");
}

static void test_a_wait_that_runs_out(void **state)
{
    (void)state;
    describe_machine("card mode=exclusive\n");
    play(3, WHILE_HELD BRIEFLY SMALL "--devices 0 --wait 500ms");
    assert_rows(1, "status=failed, message~held by another process");
    assert_contains(play(3, WHILE_HELD BRIEFLY SMALL "--devices free --wait 200ms"), "--wait has run out");
}

static void test_a_stranger_on_a_shared_card_is_a_warning(void **state)
{
    (void)state;
    describe_machine("card\ncard\n");
    play(0, WHILE_HELD BRIEFLY SMALL);
    assert_rows(2, "device=gpu0, status=ok, warnings~another process used the card");
    assert_rows(0, "device=gpu1, warnings~another process");
}

static const char four_cards[] =
    "card mode=exclusive\ncard mode=prohibited\ncard mode=exclusive\ncard mode=exclusive\n";

static void test_a_prohibited_card_under_all_and_by_name(void **state)
{
    (void)state;
    describe_machine(four_cards);
    assert_contains(play(0, BRIEFLY SMALL), "nvidia-smi -i 1 -c DEFAULT");
    assert_rows(1, "device=gpu1, status=skipped, message~prohibited");
    assert_rows(3, "experiment=solo, status=ok");
    assert_rows(3, "experiment=together, status=ok");
    assert_contains(play(3, BRIEFLY SMALL "--devices 1"), "gpu1 is in prohibited compute mode");
    assert_rows(1, "device=gpu1, status=failed, compute_mode=prohibited");
}

static void test_free_passes_over_held_and_prohibited_cards(void **state)
{
    (void)state;
    describe_machine(four_cards);
    play(0, WHILE_HELD BRIEFLY SMALL "--devices free:1");
    assert_rows(1, "device=gpu2, status=ok");
    assert_int_equal(count_rows(""), 1);
    assert_int_equal(count_notes("refused") + count_notes("card=3"), 0);
    assert_contains(play(0, WHILE_HELD "gpubench-standin devices --devices free:1 --uuids"), "GPU-a002");
    assert_contains(play(3, WHILE_HELD BRIEFLY SMALL "--devices free:3"), "2 of 4 GPUs are free");
}

static void test_free_looks_again_until_enough_cards_are_free(void **state)
{
    (void)state;
    describe_machine("card\ncard mode=prohibited\ncard\n");
    const char *said = play(0, WHILE_HELD BRIEFLY SMALL "--devices free:2 --wait 2m 2>notices & " AWAIT_IN(
                                   "notices", "waiting up to") "kill $holder; wait $! && cat notices");
    assert_contains(said, "1 of 3 GPUs is free: gpu0 is in use by pid");
    assert_rows(1, "experiment=together, device=gpu0, status=ok");
    assert_rows(1, "experiment=together, device=gpu2, status=ok");
    assert_rows(0, "warnings~another process");
}

static void test_a_signal_ends_the_wait_for_a_free_card(void **state)
{
    (void)state;
    describe_machine("card used=8GiB\n");
    play(128 + SIGTERM, BRIEFLY SMALL
         "--devices free --wait 1h 2>notices & " AWAIT_IN("notices", "waiting up to") "kill $!; wait $!");
    assert_int_equal(count_rows("") + count_notes("context"), 0);
}

static void test_runs_that_start_together_pick_different_cards(void **state)
{
    (void)state;
    describe_machine(four_cards);
    play(0, "for i in 1 2 3; do gpubench-standin --devices free:1 --duration 10m " SMALL "& done; "
            "until (($(grep -c job machine.journal) == 3 || SECONDS > 60)); do sleep 0.02; done; "
            "kill $(jobs -p); wait");
    assert_int_equal(count_notes("context"), 3);
    assert_int_equal(count_notes("refused"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_held_exclusive_card_by_name),
        cmocka_unit_test(test_a_held_exclusive_card_under_all),
        cmocka_unit_test(test_a_card_that_is_freed_during_the_wait),
        cmocka_unit_test(test_a_holders_memory_is_not_held_against_the_card),
        cmocka_unit_test(test_a_wait_that_runs_out),
        cmocka_unit_test(test_a_stranger_on_a_shared_card_is_a_warning),
        cmocka_unit_test(test_a_prohibited_card_under_all_and_by_name),
        cmocka_unit_test(test_free_passes_over_held_and_prohibited_cards),
        cmocka_unit_test(test_free_looks_again_until_enough_cards_are_free),
        cmocka_unit_test(test_a_signal_ends_the_wait_for_a_free_card),
        cmocka_unit_test(test_runs_that_start_together_pick_different_cards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
