#include "results/view/health.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "results/stats.h"

/* A card at its power cap loses a few per cent as it warms up. */
static const double tolerated_loss = 0.10;

enum {
    LEAST_INTERVALS = 4
};

static const char *const harmful_reasons[] = {"sw_thermal", "hw_thermal", "hw_slowdown", "power_brake", NULL};

bool gb_is_throttled(const struct gb_record *row)
{
    for (const char *const *reason = harmful_reasons; *reason; reason++)
        if (strcasestr(row->throttle, *reason))
            return true;
    return false;
}

bool gb_is_power_capped(const struct gb_record *row)
{
    return strcasestr(row->throttle, "power_cap");
}

const char *gb_throttle_reasons(const struct gb_view *view, struct gb_rows rows)
{
    char seen[GB_PAGE_WIDTH] = "";
    for (const char *const *reason = harmful_reasons; *reason; reason++) {
        size_t i = 0;
        while (i < rows.count && !strcasestr(rows.at[i]->throttle, *reason))
            i++;
        if (i < rows.count)
            gb_append(seen, sizeof seen, ", ", "%s", *reason);
    }
    return gb_arena_copy(view->arena, seen);
}

const char *gb_describe_fault(const struct gb_view *view, const struct gb_record *row)
{
    const char *fault = gb_is(row->status, "wrong")     ? "wrong results"
                        : gb_is(row->status, "timeout") ? "timed out"
                                                        : "failed";
    return *row->kernel ? gb_arena_text(view->arena, "%s in %s", fault, gb_case_name(view, row)) : fault;
}

struct gb_groups gb_soaked_cards(const struct gb_view *view)
{
    return gb_group(view->arena, gb_where(view->arena, gb_experiment(view, "soak"), gb_names_card),
                    GB_BY_CARD);
}

static double median_throughput(const struct gb_view *view, struct gb_rows rows)
{
    double *values = gb_arena_take(view->arena, rows.count, sizeof *values);
    for (size_t i = 0; values && i < rows.count; i++)
        values[i] = rows.at[i]->throughput;
    return values ? gb_median(values, rows.count) : NAN;
}

struct gb_trend gb_soak_trend(const struct gb_view *view, struct gb_rows intervals)
{
    if (intervals.count == 0)
        return (struct gb_trend){NAN, NAN, false};
    size_t quarter = (intervals.count + 3) / 4;
    struct gb_rows first = {intervals.at, quarter},
                   last = {intervals.at + intervals.count - quarter, quarter};
    struct gb_trend trend = {median_throughput(view, first), median_throughput(view, last), false};
    bool within_noise = gb_tally(last, GB_COLUMN_ci_high).mean >= gb_tally(first, GB_COLUMN_ci_low).mean;
    trend.fell = intervals.count >= LEAST_INTERVALS && trend.last < (1 - tolerated_loss) * trend.first &&
                 !within_noise;
    return trend;
}

struct findings {
    char problems[GB_MESSAGE_SIZE], notes[GB_MESSAGE_SIZE];
};

#define ADD(text, ...) gb_append(text, sizeof(text), "; ", __VA_ARGS__)

static void judge_status(const struct gb_view *view, struct gb_rows card, struct findings *found)
{
    const struct gb_record *worst = gb_worst(card);
    if (gb_is_fault(worst))
        ADD(found->problems, "%s", gb_describe_fault(view, worst));
    else if (!gb_is_ok(worst))
        ADD(found->notes, "%s was %s", gb_case_name(view, worst), worst->status);
}

static void judge_conditions(const struct gb_view *view, struct gb_rows card, struct findings *found)
{
    double ecc_errors = gb_tally(card, GB_COLUMN_ecc_errors).sum;
    if (ecc_errors > 0)
        ADD(found->problems, "%.0f new ECC error%s", ecc_errors, ecc_errors == 1 ? "" : "s");
    struct gb_rows throttled = gb_where(view->arena, card, gb_is_throttled);
    if (throttled.count > 0)
        ADD(found->problems, "throttled by %s in %zu of %s", gb_throttle_reasons(view, throttled),
            throttled.count, gb_counted(view, card.count, "interval"));
    size_t capped = gb_where(view->arena, card, gb_is_power_capped).count;
    if (capped > 0)
        ADD(found->notes, "at the power cap in %zu of %s, which is normal under load", capped,
            gb_counted(view, card.count, "interval"));
    if (gb_is_cpu(card.at[0]))
        return;
    if (isnan(ecc_errors))
        ADD(found->notes, "ECC errors could not be read");
    if (isnan(gb_tally(card, GB_COLUMN_sm_clock_mhz).mean))
        ADD(found->notes, "clocks and throttling could not be read");
}

/* A core shares its time with whatever else the host runs, so its loss of speed is no fault. */
static void judge_speed(const struct gb_view *view, struct gb_rows card, struct findings *found)
{
    struct gb_groups cases = gb_group(view->arena, gb_where(view->arena, card, gb_is_measured),
                                      GB_BY_RUN | GB_BY_ROUND | GB_BY_CASE);
    bool too_short = false;
    for (size_t i = 0; i < cases.count; i++) {
        struct gb_trend trend = gb_soak_trend(view, cases.at[i]);
        too_short = too_short || cases.at[i].count < LEAST_INTERVALS;
        if (trend.fell)
            gb_append(gb_is_cpu(card.at[0]) ? found->notes : found->problems, GB_MESSAGE_SIZE, "; ",
                      "%s lost %.0f%% of its speed", gb_case_name(view, cases.at[i].at[0]),
                      100 * (1 - trend.last / trend.first));
    }
    if (too_short)
        ADD(found->notes, "too few intervals to judge a loss of speed");
}

struct gb_soak_verdict gb_judge_soak(const struct gb_view *view, struct gb_rows card)
{
    struct findings found = {"", ""};
    judge_status(view, card, &found);
    if (gb_where(view->arena, card, gb_is_ok).count > 0 || *found.problems) {
        judge_conditions(view, card, &found);
        judge_speed(view, card, &found);
    }
    return (struct gb_soak_verdict){gb_arena_copy(view->arena, found.problems),
                                    gb_arena_copy(view->arena, found.notes)};
}
