/* gpubench-mpi under a real Open MPI, on the stand-in driver's cards. */
#include "tests/cluster/cluster.h"

#define RUN "gpubench-mpi-standin --csv r.csv "

static void uneven_shares_and_a_wrong_card_hang_nobody(void **state)
{
    (void)state;
    play_machine("card\ncard\ncard fault=wrong job=2\ncard\ncard\n");
    struct shell_result result = mpirun(4, "test $RANK = 3 && export CUDA_VISIBLE_DEVICES=; " RUN QUICK
                                           " --oversubscribe 2 --sharing threads");
    assert_exit(result, 4);
    assert_contains(result.out, "Hosts: 0 pass, 1 fail");
    const struct gb_records *records = scratch_rows("r.csv");
    assert_string_equal(cards_of(records, 0), "0 0");
    assert_string_equal(cards_of(records, 2), "3 4 3 4");
    assert_true(count_rows(records, 1, "wrong") > 0);
    assert_int_equal(count_rows(records, 3, "failed"), 1);
}

static void two_ranks_soak_one_card_and_are_said_to_share_it(void **state)
{
    (void)state;
    play_machine("card\n");
    struct shell_result result = mpirun(2, RUN "--kernel bisect --set n=64 --warmup 0 --soak 500ms");
    assert_in_range(result.status, 0, 1); /* a busy machine may make the speed fall */
    assert_contains(result.out, "ranks 0 and 1 shared one card");
    assert_int_equal(count_rows(scratch_rows("r.csv"), 1, "ok"), 5);
}

int main(void)
{
    if (!has_open_mpi())
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(uneven_shares_and_a_wrong_card_hang_nobody, start_afresh),
        cmocka_unit_test_setup(two_ranks_soak_one_card_and_are_said_to_share_it, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
