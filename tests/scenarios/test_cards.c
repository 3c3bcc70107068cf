/* Machines whose cards are missing, mixed, small or numbered in more than one way. */
#include "tests/scenarios/scenario.h"

static void test_three_ways_to_have_no_gpu(void **state)
{
    (void)state;
    static const struct {
        const char *machine, *environment, *message;
    } ways[] = {
        {"host driver=none", "", "no NVIDIA driver is installed"},
        {"host driver=stub", "", "the toolkit's stub"},
        {"host driver=old\ncard", "", "the NVIDIA driver is too old: it supports CUDA 11.4"},
        {"host", "", "no GPU is visible to the NVIDIA driver"},
        {"card", "CUDA_VISIBLE_DEVICES=", "no GPU is visible with CUDA_VISIBLE_DEVICES=''"},
    };
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        describe_machine("%s\n", ways[i].machine);
        const char *said = play(3, "%s " BRIEFLY SMALL, ways[i].environment);
        assert_contains(said, ways[i].message);
        assert_contains(said, "--devices cpu");
        assert_int_equal(count_in(said, "gpubench:"), 1);
        assert_int_equal(count_rows(""), 0);
    }
    assert_contains(play(0, "CUDA_VISIBLE_DEVICES= " BRIEFLY SMALL "--devices auto"), "using the CPU cores");
    assert_rows(1, "experiment=solo, device=cpu0, status=ok");
}

static void test_every_kernel_runs_on_two_cards(void **state)
{
    (void)state;
    describe_machine("card\ncard\n");
    play(0, BRIEFLY ALL_SMALL);
    assert_int_equal(count_rows("status=ok"), count_rows(""));
    static const char *const kernels[] = {"bandwidth", "bisect", "mcubes", "md", "gemm"};
    for (size_t i = 0; i < sizeof kernels / sizeof kernels[0]; i++)
        assert_rows(2, "experiment=together, kernel=%s", kernels[i]);
    assert_int_equal(count_notes("context"), 2); /* one worker served them all */
}

static void test_a_display_card_shrinks_the_case_for_all(void **state)
{
    (void)state;
    describe_machine("card memory=4GB\ncard memory=4GB\n"
                     "card name=Small memory=512MB used=400MB display=on\n");
    const char *said = play(0, BRIEFLY "--kernel mcubes --set field=sphere");
    assert_contains(said, "mcubes: n=128 instead of 512 on every card, to fit gpu2 (Small");
    assert_rows(3, "experiment=together, status=ok, params~n=128");
    assert_rows(1, "scope=total, status=ok, devices=3");
    for (int card = 0; card < 3; card++)
        assert_rows(2, "device=gpu%d, status=ok", card);
}

/* CUDA's order is C, A, B, so the variable leaves B and C. */
static void test_readings_follow_the_card_and_not_its_number(void **state)
{
    (void)state;
    describe_machine("host order=2,0,1\ncard name=Model_A temperature=41\n"
                     "card name=Model_B temperature=52\ncard name=Model_C temperature=63\n");
    play(0, "CUDA_VISIBLE_DEVICES=2,0 " BRIEFLY SMALL "--oversubscribe 2 --sharing processes");
    assert_rows(5, "device=gpu0, device_name=Model B, temperature_c=52, pci=0000:02:00.0, status=ok");
    assert_rows(5, "device=gpu1, device_name=Model C, temperature_c=63, pci=0000:03:00.0, status=ok");
    assert_int_equal(count_notes("card=0"), 0);
    assert_int_equal(count_notes("job card=1"), 5);

    const char *said = play(0, "CUDA_VISIBLE_DEVICES=2,0 gpubench-standin devices");
    assert_contains(said, "gpu0* 1 Model B");
    assert_contains(said, "gpu1 2 Model C");
    assert_contains(said, "CUDA_VISIBLE_DEVICES='2,0' leaves it out");
}

static void test_a_card_with_no_code_in_the_binary(void **state)
{
    (void)state;
    describe_machine("card name=Old capability=6.1\ncard name=New capability=8.6\n");
    assert_contains(play(0, BRIEFLY SMALL), "no machine code for gpu0 (Old, compute capability 6.1)");
    assert_rows(1, "device=gpu0, status=skipped, message~-DCMAKE_CUDA_ARCHITECTURES=61");
    assert_rows(1, "device=gpu1, status=ok");
    play(3, BRIEFLY SMALL "--devices 0,1");
    assert_rows(1, "device=gpu0, status=failed, message~no machine code");
    assert_rows(1, "device=gpu1, status=ok");
    assert_contains(play(3, BRIEFLY SMALL "--expect-devices 2"), "1 usable");
    assert_int_equal(count_notes("card=0"), 0);
}

static void test_a_card_with_100_mb_free(void **state)
{
    (void)state;
    describe_machine("card memory=16GB used=15900MB\ncard\n");
    const char *sized = BRIEFLY "--kernel bandwidth --set op=copy --set bytes=32MiB";
    assert_contains(play(0, "%s", sized), "of device memory, and 95.4 MiB is free");
    assert_rows(1, "device=gpu0, status=skipped, message~needs");
    assert_rows(1, "device=gpu1, status=ok, params~bytes=33554432");
    play(3, "%s --devices 0,1", sized);
    assert_rows(1, "device=gpu0, status=failed, message~95.4 MiB is free");
    assert_rows(1, "device=gpu1, status=ok");
}

/* Without NVML the shortage shows only when an allocation fails. */
static void test_a_full_card_that_nvml_does_not_report(void **state)
{
    (void)state;
    describe_machine("host nvml=absent\ncard memory=16GB used=15950MB\ncard\n");
    play(0, BRIEFLY "--kernel bandwidth --set op=copy --set bytes=32MiB");
    assert_rows(1, "device=gpu0, status=skipped, message~needs another 32.0 MiB of device memory");
    assert_rows(1, "device=gpu1, status=ok");
}

static void test_mig_on_a_card_that_was_not_selected(void **state)
{
    (void)state;
    describe_machine("card mig=on\ncard temperature=61\n");
    play(0, BRIEFLY SMALL "--devices 0");
    assert_rows(1, "status=ok, pci=0000:02:00.0, temperature_c=61");
    assert_contains(play(0, "gpubench-standin devices"), "it is in MIG mode");
    assert_contains(play(3, BRIEFLY SMALL "--devices 0000:01:00.0"), "it is in MIG mode");
    assert_int_equal(count_notes("card=0"), 0);
}

static void test_a_mig_instance_has_its_own_uuid(void **state)
{
    (void)state;
    describe_machine("card mig=instance temperature=57\n");
    play(0, BRIEFLY SMALL "--devices MIG-b000 --oversubscribe 2 --sharing processes");
    assert_rows(4, "status=ok, device_uuid~MIG-b000, temperature_c=57");
}

static void test_addresses_that_differ_only_in_domain(void **state)
{
    (void)state;
    describe_machine("host order=1,0\ncard pci=0009:01 temperature=49\ncard pci=0019:01 temperature=59\n");
    assert_contains(play(2, BRIEFLY SMALL "--devices 01:00.0"), "give the PCI domain too");
    play(0, BRIEFLY SMALL "--devices 00000019:01:00.0");
    assert_rows(1, "status=ok, device=gpu0, pci=0019:01:00.0, temperature_c=59");
    assert_int_equal(count_notes("card=0"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_three_ways_to_have_no_gpu),
        cmocka_unit_test(test_every_kernel_runs_on_two_cards),
        cmocka_unit_test(test_a_display_card_shrinks_the_case_for_all),
        cmocka_unit_test(test_readings_follow_the_card_and_not_its_number),
        cmocka_unit_test(test_a_card_with_no_code_in_the_binary),
        cmocka_unit_test(test_a_card_with_100_mb_free),
        cmocka_unit_test(test_a_full_card_that_nvml_does_not_report),
        cmocka_unit_test(test_mig_on_a_card_that_was_not_selected),
        cmocka_unit_test(test_a_mig_instance_has_its_own_uuid),
        cmocka_unit_test(test_addresses_that_differ_only_in_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
