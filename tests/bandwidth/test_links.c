/* The transfers and the figures that need a GPU's traits, on a card made of host memory. */
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "tests/bandwidth/host_card.h"

static const struct gb_traits traits = {
    .major = 9, .sms = 4, .l2_bytes = 1 << 20, .memory_bytes_per_s = 2e12};

static void open_checked(struct host_card *card, const char *params)
{
    struct gb_error err;
    rig_assert_ok(host_card_open(card, "bandwidth", params, traits, &err), &err);
    rig_assert_ok(host_card_check(card, &err), &err);
}

static void transfers_use_the_memory_they_name(void **state)
{
    (void)state;
    static const struct {
        const char *params;
        int directions;
        size_t device_mb, pinned_mb, peer_mb;
    } cases[] = {
        {"bytes=1MB op=h2d", 1, 1, 1, 0},   {"bytes=1MB op=h2d memory=pageable", 1, 1, 0, 0},
        {"bytes=1MB op=d2h", 1, 1, 1, 0},   {"bytes=1MB op=d2h memory=pageable", 1, 1, 0, 0},
        {"bytes=1MB op=bidir", 2, 2, 2, 0}, {"bytes=1MB op=bidir memory=pageable", 2, 2, 0, 0},
        {"bytes=1MB op=p2p", 1, 1, 0, 1},   {"bytes=1MB op=p2p_bidir", 2, 2, 0, 2},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct host_card card;
        open_checked(&card, cases[i].params);
        const struct gb_kernel *kernel = card.spec.kernel;
        size_t pinned_bytes = gb_job_held_bytes(&card.job, GB_MEMORY_PINNED);
        assert_int_equal(gb_job_held_bytes(&card.job, GB_MEMORY_DEVICE) / 1000000, cases[i].device_mb);
        assert_int_equal(pinned_bytes / 1000000, cases[i].pinned_mb);
        assert_int_equal(gb_job_held_bytes(&card.job, GB_MEMORY_PEER) / 1000000, cases[i].peer_mb);
        assert_true(kernel->footprint(&card.spec).host_bytes >=
                    pinned_bytes + gb_job_held_bytes(&card.job, GB_MEMORY_HOST));
        assert_int_equal(kernel->needs_peer(&card.spec), cases[i].peer_mb > 0);
        assert_int_equal(card.most_at_once, cases[i].directions);
        assert_true(fabs(kernel->cost(&card.job) - cases[i].directions * 1e-3) < 1e-12);
        assert_true(isnan(kernel->limit(&card.job)));
        host_card_close(&card);
    }
}

static void one_bit_lost_in_either_direction_is_wrong(void **state)
{
    (void)state;
    static const struct {
        const char *params;
        int output;
        const char *message;
    } cases[] = {
        {"bytes=17MiB op=p2p", 0, "1 of 2228224 elements wrong in peer memory, the last at index 2200000"},
        {"bytes=17MiB op=p2p_bidir", 0, "in peer memory"},
        {"bytes=17MiB op=p2p_bidir", 1, "in device memory"},
        {"bytes=17MiB op=bidir", 0, "in device memory"},
        {"bytes=17MiB op=bidir", 1, "in host memory"},
    };
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct host_card card;
        struct gb_error err;
        open_checked(&card, cases[i].params);
        card.faulty = card.job.outputs[cases[i].output].data;
        card.faulty_offset = 2200000 * sizeof(double); /* beyond the first piece that the host stages */
        assert_int_equal(host_card_check(&card, &err), -1);
        assert_int_equal(err.cause, GB_CAUSE_WRONG);
        assert_non_null(strstr(err.message, cases[i].message));
        host_card_close(&card);
    }
}

static void the_host_audits_every_piece_of_a_large_array(void **state)
{
    (void)state;
    static const size_t indices[] = {0, 2621439, 2621440, 5242879};
    for (size_t i = 0; i < GB_COUNT_OF(indices); i++) {
        struct host_card card;
        struct gb_error err;
        char message[96];
        open_checked(&card, "bytes=40MiB op=d2h");
        card.faulty = card.job.outputs[0].data;
        card.faulty_offset = indices[i] * sizeof(double);
        assert_int_equal(host_card_check(&card, &err), -1);
        snprintf(message, sizeof message, "1 of 5242880 elements wrong in host memory, the last at index %zu",
                 indices[i]);
        assert_non_null(strstr(err.message, message));
        host_card_close(&card);
    }
}

static void details_name_the_path_to_the_peer(void **state)
{
    (void)state;
    struct host_card card;
    struct gb_error err;
    open_checked(&card, "op=p2p bytes=4KiB");
    assert_string_equal(card.job.details, "path=host");
    card.job.peer_is_direct = true;
    rig_assert_ok(host_card_check(&card, &err), &err);
    assert_string_equal(card.job.details, "path=direct");
    host_card_close(&card);
}

static void the_memory_limit_applies_only_beyond_l2(void **state)
{
    (void)state;
    struct host_card card;
    open_checked(&card, "op=copy bytes=512KiB");
    assert_string_equal(card.job.details, "fits_l2=yes");
    assert_true(isnan(card.spec.kernel->limit(&card.job)));
    host_card_close(&card);

    open_checked(&card, "op=triad bytes=512KiB");
    assert_string_equal(card.job.details, "flops=131072 moved_bytes=1.57286e+06");
    assert_true(card.spec.kernel->limit(&card.job) == 2000);
    host_card_close(&card);
}

static void equal_work_has_equal_params(void **state)
{
    (void)state;
    struct host_card card;
    char params[GB_PARAMS_SIZE];
    open_checked(&card, "op=add memory=pageable bytes=4103");
    gb_case_params(&card.spec, params);
    assert_string_equal(params, "op=add memory=pinned bytes=4096");
    host_card_close(&card);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfers_use_the_memory_they_name),
        cmocka_unit_test(one_bit_lost_in_either_direction_is_wrong),
        cmocka_unit_test(the_host_audits_every_piece_of_a_large_array),
        cmocka_unit_test(details_name_the_path_to_the_peer),
        cmocka_unit_test(the_memory_limit_applies_only_beyond_l2),
        cmocka_unit_test(equal_work_has_equal_params),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
