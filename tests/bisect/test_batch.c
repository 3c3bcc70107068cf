/*
 * The search by interpolation, run on the host. The spectra are made up, so each count, determinant and
 * answer is known without a matrix.
 */
#include <stdlib.h>

#include "common/text.h"
#include "kernels/bisect/batch.h"
#include "tests/support/rig.h"

enum {
    ORDER = 200,
    FIRST = 70, /* the batch has neighbours on both sides */
    CELL_BITS = 46,
    SEEDS = 40,
};

static const int64_t cells = (1LL << CELL_BITS) - 12345;

struct spectrum {
    double values[ORDER]; /* in cells, ascending, and never on an edge */
    double (*log_size)(const struct spectrum *spectrum, int64_t edge);
};

static double true_log_size(const struct spectrum *spectrum, int64_t edge)
{
    /* Stands for distant eigenvalues: the determinant grows tenfold and more from one value to the next. */
    double sum = 3.0 * ORDER * (double)edge / (double)cells;
    for (int i = 0; i < ORDER; i++)
        sum += log(fabs(spectrum->values[i] - (double)edge));
    return sum;
}

static double random_log_size(const struct spectrum *spectrum, int64_t edge)
{
    (void)spectrum;
    return 1000 * gb_random_signed(1, (uint64_t)edge);
}

/* Fits of this agree with each other, and all put the eigenvalue right beside an end. */
static double misleading_log_size(const struct spectrum *spectrum, int64_t edge)
{
    (void)spectrum;
    return 1e-6 * (double)edge * (double)edge;
}

static double missing_log_size(const struct spectrum *spectrum, int64_t edge)
{
    (void)spectrum;
    return edge % 2 ? NAN : -INFINITY;
}

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Random values, each of them `repeats` times. */
static struct spectrum make_spectrum(uint64_t seed, int repeats)
{
    struct spectrum spectrum = {.log_size = true_log_size};
    for (int i = 0; i < ORDER; i++)
        spectrum.values[i] = floor((double)cells * gb_random_unit(seed, i / repeats)) + 0.25;
    qsort(spectrum.values, ORDER, sizeof *spectrum.values, compare_values);
    return spectrum;
}

static struct gb_sample sample_at(const struct spectrum *spectrum, int64_t edge)
{
    assert_in_range(edge, 1, cells - 1);
    int count = 0;
    while (count < ORDER && spectrum->values[count] < (double)edge)
        count++;
    return (struct gb_sample){edge, spectrum->log_size(spectrum, edge), count};
}

static void start_from_grid(const struct spectrum *spectrum, struct gb_batch batch, int members)
{
    struct gb_bracket whole = gb_bracket_whole(cells, ORDER);
    struct gb_sample grid[ORDER];
    for (int point = 0; point < ORDER; point++)
        grid[point] = sample_at(spectrum, gb_bracket_point(&whole, point, ORDER));
    for (int member = 0; member < members; member++) {
        batch.brackets[member] = whole;
        gb_bracket_narrow(&batch.brackets[member], grid, ORDER, batch.first_index + member);
    }
}

/* False if every member was finished already. */
static bool run_round(const struct spectrum *spectrum, struct gb_batch batch, int members)
{
    for (int member = 0; member < members; member++)
        batch.open |= (uint64_t)(gb_bracket_width(&batch.brackets[member]) > 1) << member;
    if (!batch.open)
        return false;
    struct gb_sample samples[GB_BATCH_POINTS];
    for (int point = 0; point < GB_BATCH_POINTS; point++) {
        samples[point] = sample_at(spectrum, gb_batch_edge(batch, point));
        assert_true(point == 0 || samples[point].edge >= samples[point - 1].edge);
    }
    for (int member = 0; member < members; member++)
        gb_bracket_narrow(&batch.brackets[member], samples, GB_BATCH_POINTS, batch.first_index + member);
    return true;
}

/* Holds that every member ends in its own cell within the bound, and returns the rounds that it took. */
static int solve(const struct spectrum *spectrum, int first, int members)
{
    struct gb_bracket brackets[GB_BATCH_POINTS];
    struct gb_batch batch = {brackets, first, 0};
    start_from_grid(spectrum, batch, members);
    int rounds = 0;
    while (run_round(spectrum, batch, members))
        assert_in_range(++rounds, 1, gb_bracket_max_rounds(cells));
    for (int member = 0; member < members; member++)
        assert_int_equal(brackets[member].low.edge, (int64_t)spectrum->values[first + member]);
    return rounds;
}

/* Halving would take 39 rounds. */
static void distinct_values_take_a_quarter_of_the_rounds(void **state)
{
    (void)state;
    int total = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct spectrum spectrum = make_spectrum(seed, 1);
        int rounds = solve(&spectrum, FIRST, GB_BATCH_POINTS);
        assert_in_range(rounds, 1, 12);
        total += rounds;
    }
    assert_in_range(total, SEEDS, SEEDS * 19 / 2);
}

/* 64 counts a round settle six of the 39 bits, and a pair's two counts settle log2(3). */
static void equal_values_pool_their_counts(void **state)
{
    (void)state;
    struct spectrum all_equal = make_spectrum(1, ORDER);
    assert_int_equal(solve(&all_equal, FIRST, GB_BATCH_POINTS), 7);
    struct spectrum pairs = make_spectrum(1, 2);
    assert_in_range(solve(&pairs, FIRST, GB_BATCH_POINTS), 24, 25);
}

static void batches_of_any_size_reach_the_first_and_last_cells(void **state)
{
    (void)state;
    for (int members = 1; members <= GB_BATCH_POINTS; members++) {
        struct spectrum spectrum = make_spectrum((uint64_t)members, 1 + members % 3);
        spectrum.values[0] = 0.25;
        spectrum.values[ORDER - 1] = (double)cells - 0.25;
        solve(&spectrum, 0, members);
        solve(&spectrum, ORDER - members, members);
    }
}

static void wrong_determinants_cost_only_time(void **state)
{
    (void)state;
    double (*const wrong[])(const struct spectrum *, int64_t) = {random_log_size, misleading_log_size,
                                                                 missing_log_size};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct spectrum spectrum = make_spectrum(seed, 1);
        spectrum.log_size = wrong[seed % GB_COUNT_OF(wrong)];
        solve(&spectrum, FIRST, GB_BATCH_POINTS);
    }
}

static struct gb_sample model_sample(double root, double slope, int64_t edge)
{
    return (struct gb_sample){edge, log(fabs(root - (double)edge)) + slope * (double)edge, 0};
}

static void the_fit_recovers_the_root_of_its_model(void **state)
{
    (void)state;
    static const int64_t width = 1000000000;
    static const double roots[] = {3.5, 2e4, 1e7, 4e8, 9e8};
    static const int64_t beyond[] = {100, 1000000, 5000000000};
    for (size_t i = 0; i < GB_COUNT_OF(roots); i++) {
        for (size_t j = 0; j < GB_COUNT_OF(beyond); j++) {
            for (int side = -1; side <= 1; side += 2) {
                double root = side * roots[i];
                double slope = 20.0 / (double)width;
                double distance =
                    gb_fit_distance(model_sample(root, slope, -side * beyond[j]),
                                    model_sample(root, slope, 0), model_sample(root, slope, side * width));
                assert_true(fabs(distance / roots[i] - 1) <= 1e-3);
            }
        }
    }
}

static void a_bracket_keeps_the_two_nearest_samples_on_each_side(void **state)
{
    (void)state;
    static const struct gb_sample samples[] = {{10, 0, 3}, {20, 0, 4}, {30, 0, 4},
                                               {40, 0, 5}, {50, 0, 5}, {60, 0, 7}};
    struct gb_bracket bracket = gb_bracket_whole(100, 8);
    gb_bracket_narrow(&bracket, samples, GB_COUNT_OF(samples), 4);
    assert_int_equal(bracket.below.edge, 20);
    assert_int_equal(bracket.low.edge, 30);
    assert_int_equal(bracket.high.edge, 40);
    assert_int_equal(bracket.above.edge, 50);
}

static void the_open_members_share_the_points_evenly(void **state)
{
    (void)state;
    struct gb_batch batch = {.open = 1ULL << 2 | 1ULL << 31 | 1ULL << 32 | 1ULL << 63};
    static const int owners[] = {2, 31, 32, 63};
    for (int point = 0; point < GB_BATCH_POINTS; point++)
        assert_int_equal(gb_batch_owner(batch, point), owners[point / 16]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distinct_values_take_a_quarter_of_the_rounds),
        cmocka_unit_test(equal_values_pool_their_counts),
        cmocka_unit_test(batches_of_any_size_reach_the_first_and_last_cells),
        cmocka_unit_test(wrong_determinants_cost_only_time),
        cmocka_unit_test(the_fit_recovers_the_root_of_its_model),
        cmocka_unit_test(a_bracket_keeps_the_two_nearest_samples_on_each_side),
        cmocka_unit_test(the_open_members_share_the_points_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
