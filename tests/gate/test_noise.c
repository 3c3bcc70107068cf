/*
 * The gate's error rates on the separate runs that scripts/measure/noise.sh recorded on two H100s. Every run
 * of a class is the baseline of every other, with one round a side. A loss is planted by scaling the new
 * run's rows.
 */
#include <stdio.h>
#include <string.h>

#include "kernels/case.h"
#include "results/compare/compare.h"
#include "tests/support/program.h"

enum {
    MOST_RUNS = 32,
    MOST_CASES = 8,
};

static const struct gb_records *measured;

/* In percent of the pairs of runs. */
struct rates {
    int pairs;
    double failed;             /* the whole comparison */
    double slower[MOST_CASES]; /* each case, in the order of a run */
};

static int find_runs(const char *label, const char *ids[MOST_RUNS])
{
    int count = 0;
    for (const struct gb_record *row = measured->rows; row < measured->rows + measured->count; row++)
        if (strstr(label, row->label) && (count == 0 || ids[count - 1] != row->run_id) && count < MOST_RUNS)
            ids[count++] = row->run_id;
    return count;
}

static struct gb_records copy_run(const char *id, double loss_pct)
{
    struct gb_records run = {0};
    double factor = 1 - loss_pct / 100;
    for (size_t i = 0; i < measured->count; i++) {
        struct gb_record row = measured->rows[i];
        row.throughput *= factor;
        row.ci_low *= factor;
        row.ci_high *= factor;
        struct gb_error err;
        if (row.run_id == id)
            rig_assert_ok(gb_records_add(&run, &row, &err), &err);
    }
    return run;
}

static void add_pair(struct rates *rates, const struct gb_gate *gate)
{
    struct gb_comparison comparison;
    struct gb_error err;
    rig_assert_ok(gb_compare(gate, &comparison, &err), &err);
    assert_in_range(comparison.count, 1, MOST_CASES);
    rates->failed += gb_comparison_failures(&comparison) ? 100.0 / rates->pairs : 0;
    for (size_t i = 0; i < comparison.count; i++)
        rates->slower[i] +=
            comparison.pairs[i].judged.verdict == GB_VERDICT_SLOWER ? 100.0 / rates->pairs : 0;
    gb_comparison_free(&comparison);
}

static struct rates replay(const char *labels, double loss_pct, double threshold_pct)
{
    const char *ids[MOST_RUNS];
    int runs = find_runs(labels, ids);
    struct rates rates = {.pairs = runs * (runs - 1)};
    assert_true(runs > 1);
    for (int a = 0; a < runs; a++) {
        for (int b = 0; b < runs; b++) {
            struct gb_records base = copy_run(ids[a], 0), now = copy_run(ids[b], loss_pct);
            if (a != b)
                add_pair(&rates, &(struct gb_gate){.base = {"base", &base},
                                                   .now = {"new", &now},
                                                   .canonical = gb_case_canonical,
                                                   .threshold_pct = threshold_pct});
            gb_records_free(&base);
            gb_records_free(&now);
        }
    }
    print_message("%s, %d pairs, loss %g%%, threshold %g%%: %.1f%% fail; by case %.1f %.1f %.1f %.1f\n",
                  labels, rates.pairs, loss_pct, threshold_pct, rates.failed, rates.slower[0],
                  rates.slower[1], rates.slower[2], rates.slower[3]);
    return rates;
}

enum {
    TRIAD,
    BISECT,
    MCUBES,
    MD,
};

static void unchanged_runs_pass(void **state)
{
    (void)state;
    assert_true(replay("card", 0, 3).pairs >= 100);
    static const char *const labels[] = {"cold card hot", "capped", "shared", "host", "job"};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        assert_true(replay(labels[i], 0, 3).failed < 1);
}

/* bisect drifted by 1.4% over these runs, so in some pairs what is left of its loss is under the threshold.
 */
static void a_loss_of_4_percent_fails_on_the_card(void **state)
{
    (void)state;
    struct rates rates = replay("card", 4, 3);
    for (int i = TRIAD; i <= MD; i++)
        assert_true(rates.slower[i] >= (i == BISECT ? 91 : 95));
    assert_true(replay("card", 4.5, 3).slower[BISECT] >= 95);
}

/* That drift is more than this threshold, and no cut between a pass and a failure meets both rates for it. */
static void a_loss_of_2_percent_fails_with_a_threshold_of_1(void **state)
{
    (void)state;
    struct rates unchanged = replay("card", 0, 1), slowed = replay("card", 2, 1);
    for (int i = TRIAD; i <= MD; i++) {
        assert_true(unchanged.slower[i] < (i == BISECT ? 2 : 1));
        assert_true(slowed.slower[i] >= (i == BISECT ? 81 : 95));
    }
    assert_true(replay("card", 2.5, 1).slower[BISECT] >= 95);
}

static void the_other_classes_catch_what_the_manual_says(void **state)
{
    (void)state;
    static const struct {
        const char *label;
        int cases;
        double loss_pct;
    } classes[] = {{"capped", 1, 4}, {"shared", 4, 4}, {"host", 2, 11}, {"job", 1, 23}};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        struct rates rates = replay(classes[i].label, classes[i].loss_pct, 3);
        for (int k = 0; k < classes[i].cases; k++)
            assert_true(rates.slower[k] >= 95);
    }
}

static void read_reference(const char *name)
{
    assert_exit(shell("cp \"$ROOT/results/reference/%s\" .", name), 0);
    measured = scratch_rows(name);
}

static void assert_rates_are_met(const char *records)
{
    read_reference(records);
    struct rates unchanged = replay("card", 0, 1), by_4 = replay("card", 4, 3), by_2 = replay("card", 2, 1);
    assert_true(unchanged.pairs >= 100 && unchanged.failed < 1 && replay("card", 0, 3).failed < 1);
    for (int i = TRIAD; i <= MD; i++)
        assert_true(by_4.slower[i] >= 95 && by_2.slower[i] >= 95);
}

static void every_kernel_meets_the_rates_on_cards_that_did_not_drift(void **state)
{
    (void)state;
    assert_rates_are_met("h100-noise-second.csv");
    assert_rates_are_met("h100-noise-third.csv");
}

/* That build launched one iteration in 24 twice. */
static void a_build_that_is_really_slower_fails(void **state)
{
    (void)state;
    struct shell_result result =
        shell("head -5 \"$ROOT/results/reference/h100-noise-second.csv\" >one-run.csv; "
              "gpubench compare one-run.csv \"$ROOT/results/reference/h100-noise-slower-build.csv\"");
    assert_exit(result, 1);
    assert_contains(result.out, "FAIL: 4 slower");
}

static int read_first_card(void **state)
{
    (void)state;
    read_reference("h100-noise.csv");
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_runs_pass),
        cmocka_unit_test(a_loss_of_4_percent_fails_on_the_card),
        cmocka_unit_test(a_loss_of_2_percent_fails_with_a_threshold_of_1),
        cmocka_unit_test(the_other_classes_catch_what_the_manual_says),
        cmocka_unit_test(every_kernel_meets_the_rates_on_cards_that_did_not_drift),
        cmocka_unit_test(a_build_that_is_really_slower_fails),
    };
    return cmocka_run_group_tests(tests, read_first_card, NULL);
}
