#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/digest.h"
#include "common/parallel.h"
#include "common/text.h"
#include "common/units.h"
#include "tests/support/rig.h"

static void numbers_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        bool (*parse)(const char *, double *);
        const char *text;
        double value; /* NaN if it must be refused */
    } readings[] = {
        {gb_parse_count, "32k", 32000},  {gb_parse_count, "4.1M", 4100000}, {gb_parse_count, "2^20", 1048576},
        {gb_parse_count, "1e6", 1e6},    {gb_parse_count, "1.5", NAN},      {gb_parse_count, "-1", NAN},
        {gb_parse_count, "0x10", NAN},   {gb_parse_count, "", NAN},         {gb_parse_count, "2^64", NAN},
        {gb_parse_count, "1e999", NAN},  {gb_parse_bytes, "4KiB", 4096},    {gb_parse_bytes, "1.5 gb", 1.5e9},
        {gb_parse_bytes, "B", NAN},      {gb_parse_bytes, "4 XB", NAN},     {gb_parse_duration, "500ms", 0.5},
        {gb_parse_duration, "2h", 7200}, {gb_parse_duration, "30", 30},     {gb_parse_duration, "inf", NAN},
        {gb_parse_real, "-1e-5", -1e-5}, {gb_parse_real, "nan", NAN},       {gb_parse_real, "1,5", NAN},
    };
    for (size_t i = 0; i < GB_COUNT_OF(readings); i++) {
        double value;
        bool parsed = readings[i].parse(readings[i].text, &value);
        if (parsed ? value != readings[i].value : !isnan(readings[i].value))
            fail_msg("'%s' was misread", readings[i].text);
    }
}

static void figures_have_three_digits(void **state)
{
    (void)state;
    assert_string_equal(gb_show_number(43).text, "43.0");
    assert_string_equal(gb_show_number(99.96).text, "100");
    assert_string_equal(gb_show_number(3079.4).text, "3079");
    assert_string_equal(gb_show_bytes(3 << 29).text, "1.50 GiB");
    assert_string_equal(gb_show_duration(85.2e-6).text, "85.2 us");
    assert_string_equal(gb_show_duration(0.9999).text, "1.00 s");
}

static void a_long_message_is_cut_between_characters(void **state)
{
    (void)state;
    struct gb_error err;
    for (int room = 1; room <= 2; room++) {
        gb_describe(&err, GB_CAUSE_COMMAND, "%*s\u2018", GB_MESSAGE_SIZE - 1 - room, "");
        assert_int_equal(strlen(err.message), GB_MESSAGE_SIZE - 1 - room);
    }
}

static void pairs_match_whole_keys(void **state)
{
    (void)state;
    assert_int_equal(gb_pair_number("tn=1 n_max=2  n=3", "n"), 3);
    assert_true(isnan(gb_pair_number("n=x", "n")));
    assert_true(isnan(gb_pair_number("nn=1", "n")));
}

static void a_digest_notices_any_bit_and_any_swap(void **state)
{
    (void)state;
    uint64_t words[4] = {gb_random_bits(1, 0), gb_random_bits(1, 1), 0, 0};
    const size_t bytes = 29;
    uint64_t digest = gb_digest(words, bytes, 0);
    for (size_t bit = 0; bit < 8 * bytes; bit++) {
        words[bit / 64] ^= 1ULL << bit % 64;
        assert_true(gb_digest(words, bytes, 0) != digest);
        words[bit / 64] ^= 1ULL << bit % 64;
    }
    assert_true(gb_digest((uint64_t[]){words[1], words[0], 0, 0}, bytes, 0) != digest);
    assert_true(gb_digest(words, 16, 0) + gb_digest(words + 2, bytes - 16, 2) == digest);
}

static void a_large_array_is_set_and_digested_whole(void **state)
{
    (void)state;
    const size_t words = 5 * GB_LEAST_PIECE_BYTES / 2 / 8 + 3;
    uint64_t *data = calloc(words + 1, sizeof *data), want = 0;
    assert_non_null(data);
    gb_set_bytes(data, 0x11, words * sizeof *data);
    for (size_t i = 0; i < words; i++)
        want += gb_digest_term(0x1111111111111111, 7 + i);
    assert_true(gb_digest(data, words * sizeof *data, 7) == want);
    assert_true(data[words] == 0);
    free(data);
}

static void count_piece(void *context, struct gb_piece piece)
{
    (void)piece;
    ++*(_Atomic int *)context;
}

static void pieces_keep_to_the_cores_of_their_caller(void **state)
{
    (void)state;
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    _Atomic int pieces = 0;
    gb_for_pieces(1 << 30, count_piece, &pieces);
    assert_int_equal(pieces, CPU_COUNT(&all) < 8 ? CPU_COUNT(&all) : 8);

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    pieces = 0;
    gb_for_pieces(1 << 30, count_piece, &pieces);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(pieces, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_people_type_them),
        cmocka_unit_test(figures_have_three_digits),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(pairs_match_whole_keys),
        cmocka_unit_test(a_digest_notices_any_bit_and_any_swap),
        cmocka_unit_test(a_large_array_is_set_and_digested_whole),
        cmocka_unit_test(pieces_keep_to_the_cores_of_their_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
