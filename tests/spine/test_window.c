/* The measuring rules, on made-up timelines. */
#include <math.h>
#include <string.h>

#include "common/random.h"
#include "harness/trial/window.h"
#include "tests/support/rig.h"

static struct gb_timeline lines[2];
static const struct gb_window_rule until_narrow;

#define assert_near(got, want, tolerance) assert_true(fabs((got) - (want)) <= (tolerance))

/*
 * Adds single iterations until `to_s`. Each takes `each_s`, and `drift` of that more for every second gone.
 */
static void work(struct gb_timeline *line, double to_s, double each_s, double drift)
{
    if (line->count == 0)
        gb_timeline_add(line, 0, 0);
    for (double now_s = gb_timeline_end_s(line); now_s < to_s; gb_timeline_add(line, now_s, 1))
        now_s += each_s * (1 + drift * now_s);
}

static int start_afresh(void **state)
{
    (void)state;
    memset(lines, 0, sizeof lines);
    return 0;
}

static void work_is_interpolated_at_both_edges(void **state)
{
    (void)state;
    work(lines, 10, 0.4, 0);
    struct gb_outcome outcome = gb_outcome_blank();
    gb_window_measure(lines, 1.1, 6.1, 3, &outcome);
    assert_near(outcome.iterations, 12.5, 1e-9);
    assert_near(outcome.throughput, 7.5, 1e-9);
    assert_near(outcome.ci_high - outcome.ci_low, 0, 1e-9);
    assert_near(gb_timeline_reach_s(lines, 1.1, 5), 3.1, 1e-9);

    outcome = gb_outcome_blank();
    gb_window_measure(lines, 1.1, 2.1, 3, &outcome);
    assert_true(isnan(outcome.ci_low));
    assert_non_null(strstr(outcome.warnings, "fewer than ten"));
}

static void a_window_spans_ten_iterations_of_the_slowest(void **state)
{
    (void)state;
    work(&lines[0], 20, 0.001, 0);
    work(&lines[1], 9, 1, 0);
    assert_true(isinf(gb_window_close_s(lines, 2, 0, until_narrow)));
    work(&lines[1], 10, 1, 0);
    assert_near(gb_window_close_s(lines, 2, 0, until_narrow), 10, 1e-9);
    assert_near(gb_window_close_s(lines, 2, 1, (struct gb_window_rule){.duration_s = 2}), 3, 1e-9);
    assert_near(gb_window_close_s(lines, 2, 1, (struct gb_window_rule){.iterations = 4}), 5, 1e-9);
}

static void noise_keeps_a_window_open_until_the_limit(void **state)
{
    (void)state;
    work(&lines[0], 1, 0.001, 0);
    assert_true(isfinite(gb_window_close_s(lines, 1, 0, until_narrow)));
    work(&lines[0], 2, 0.002, 0);
    assert_true(isinf(gb_window_close_s(lines, 1, 0, until_narrow)));
    work(&lines[0], 3.1, 0.001, 0);
    assert_true(isfinite(gb_window_close_s(lines, 1, 0, until_narrow)));
}

static void a_trend_is_not_settled(void **state)
{
    (void)state;
    work(&lines[0], 1, 0.001, 0);
    work(&lines[1], 1, 0.001, 0.05);
    assert_true(gb_window_is_settled(lines, 1, 0));
    assert_false(gb_window_is_settled(lines, 2, 0));
    work(&lines[1], 2.2, 0.00105, 0);
    work(&lines[0], 2.2, 0.001, 0);
    assert_true(gb_window_is_settled(lines, 2, 0));
}

static void the_interval_covers_the_truth_95_times_in_100(void **state)
{
    (void)state;
    int covered = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        lines->count = 0;
        double now_s = 0;
        for (uint64_t i = 0; now_s < 1.1; i++) {
            gb_timeline_add(lines, now_s, 1);
            now_s += 0.002 * (1 + 0.5 * gb_random_signed(seed, i));
        }
        struct gb_outcome outcome = gb_outcome_blank();
        gb_window_measure(lines, 0.01, 1.01, 1, &outcome);
        covered += outcome.ci_low <= 500 && 500 <= outcome.ci_high;
    }
    assert_in_range(covered, 930, 970);
}

static void a_long_timeline_keeps_its_totals_and_its_shape(void **state)
{
    (void)state;
    work(lines, 1000, 0.001, 0);
    work(lines, 2000, 0.004, 0);
    assert_near(gb_timeline_work(lines, 0, 3000), 1250000, 2);
    assert_near(gb_timeline_work(lines, 10, 20), 10000, 0.01);
    assert_near(gb_timeline_work(lines, 990, 1010), 12500, 300);
    gb_timeline_trim(lines, 1990);
    assert_near(gb_timeline_work(lines, 1990, 1999), 2250, 0.01);
}

static void quantiles_are_right_to_a_part_in_a_thousand(void **state)
{
    (void)state;
    static struct gb_histogram times;
    assert_true(isnan(gb_histogram_quantile_s(&times, 0.5)));
    for (int i = 1; i <= 1000; i++)
        gb_histogram_add(&times, i * 1e-4);
    assert_near(gb_histogram_quantile_s(&times, 0.5), 0.05, 0.05e-3);
    assert_near(gb_histogram_quantile_s(&times, 0.99), 0.099, 0.099e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(work_is_interpolated_at_both_edges, start_afresh),
        cmocka_unit_test_setup(a_window_spans_ten_iterations_of_the_slowest, start_afresh),
        cmocka_unit_test_setup(noise_keeps_a_window_open_until_the_limit, start_afresh),
        cmocka_unit_test_setup(a_trend_is_not_settled, start_afresh),
        cmocka_unit_test_setup(the_interval_covers_the_truth_95_times_in_100, start_afresh),
        cmocka_unit_test_setup(a_long_timeline_keeps_its_totals_and_its_shape, start_afresh),
        cmocka_unit_test(quantiles_are_right_to_a_part_in_a_thousand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
