#include "harness/trial/window.h"

#include <math.h>

#include "results/stats.h"

static const double fewest_iterations = 10;
static const double shortest_window_s = 0.5; /* power and energy readings need about this long */
static const double longest_window_s = 3;    /* unless ten iterations take longer */
static const double wanted_margin = 0.01;
static const double harmless_trend = 0.005;

double gb_window_horizon_s(const struct gb_timeline *timelines, int count)
{
    double horizon_s = INFINITY;
    for (int i = 0; i < count; i++)
        horizon_s = fmin(horizon_s, gb_timeline_end_s(&timelines[i]));
    return horizon_s;
}

/* Whether the later half of the rates differs from the earlier by more than their own scatter explains. */
static bool is_trending(const double rates[GB_SLICES])
{
    const int half = GB_SLICES / 2;
    double change = gb_mean(rates + half, half) - gb_mean(rates, half);
    double standard_error = sqrt((gb_variance(rates, half) + gb_variance(rates + half, half)) / half);
    return fabs(change) > fmax(harmless_trend * gb_mean(rates, GB_SLICES), 3 * standard_error);
}

bool gb_window_is_settled(const struct gb_timeline *timelines, int count, double from_s)
{
    double to_s = gb_window_horizon_s(timelines, count);
    if (!(to_s > from_s))
        return false;
    for (int i = 0; i < count; i++) {
        double rates[GB_SLICES];
        gb_timeline_rates(&timelines[i], (from_s + to_s) / 2, to_s, rates);
        if (is_trending(rates))
            return false;
    }
    return true;
}

static bool is_narrow(const struct gb_timeline *timeline, double from_s, double to_s)
{
    double rates[GB_SLICES];
    gb_timeline_rates(timeline, from_s, to_s, rates);
    return gb_margin_95(rates, GB_SLICES) <= wanted_margin * gb_mean(rates, GB_SLICES);
}

double gb_window_close_s(const struct gb_timeline *timelines, int count, double from_s,
                         struct gb_window_rule rule)
{
    double horizon_s = gb_window_horizon_s(timelines, count);
    if (rule.duration_s > 0)
        return horizon_s >= from_s + rule.duration_s ? from_s + rule.duration_s : INFINITY;

    double slowest_s = from_s;
    for (int i = 0; i < count; i++)
        slowest_s =
            fmax(slowest_s, gb_timeline_reach_s(&timelines[i], from_s,
                                                rule.iterations > 0 ? rule.iterations : fewest_iterations));
    if (rule.iterations > 0)
        return slowest_s;
    if (horizon_s < fmax(slowest_s, from_s + shortest_window_s))
        return INFINITY;
    for (int i = 0; i < count && horizon_s < from_s + longest_window_s; i++)
        if (!is_narrow(&timelines[i], from_s, horizon_s))
            return INFINITY;
    return horizon_s;
}

void gb_window_measure(const struct gb_timeline *timeline, double from_s, double to_s, double cost,
                       struct gb_outcome *outcome)
{
    double iterations = gb_timeline_work(timeline, from_s, to_s);
    outcome->window_s = to_s - from_s;
    outcome->iterations = round(1e3 * iterations) / 1e3;
    outcome->throughput = cost * iterations / outcome->window_s;
    if (outcome->iterations < fewest_iterations) {
        gb_outcome_warn(outcome, "fewer than ten iterations in the window, so no interval");
        return;
    }
    double rates[GB_SLICES];
    gb_timeline_rates(timeline, from_s, to_s, rates);
    double margin = cost * gb_margin_95(rates, GB_SLICES);
    outcome->ci_low = fmax(outcome->throughput - margin, 0);
    outcome->ci_high = outcome->throughput + margin;
}
