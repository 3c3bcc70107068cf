#include "harness/trial/timeline.h"

#include <math.h>
#include <string.h>

static const double shortest_s = 1e-9;

static void thin_out(struct gb_timeline *timeline)
{
    int last = timeline->count - 1;
    timeline->spacing_s = 2 * (timeline->times_s[last] - timeline->times_s[0]) / GB_TIMELINE_POINTS;
    timeline->count = GB_TIMELINE_POINTS / 2;
    for (int i = 1; i < timeline->count; i++) {
        timeline->times_s[i] = timeline->times_s[2 * i + 1];
        timeline->totals[i] = timeline->totals[2 * i + 1];
    }
}

void gb_timeline_add(struct gb_timeline *timeline, double time_s, double iterations)
{
    if (timeline->count == GB_TIMELINE_POINTS)
        thin_out(timeline);
    int at = timeline->count;
    double total = iterations + (at > 0 ? timeline->totals[at - 1] : 0);
    if (at > 1 && timeline->times_s[at - 1] - timeline->times_s[at - 2] < timeline->spacing_s)
        at--;
    timeline->times_s[at] = time_s;
    timeline->totals[at] = total;
    timeline->count = at + 1;
}

double gb_timeline_end_s(const struct gb_timeline *timeline)
{
    return timeline->count > 0 ? timeline->times_s[timeline->count - 1] : -INFINITY;
}

/* The last of some ascending values that does not exceed `x`, or the first if they all do. */
static int last_up_to(const double *values, int count, double x)
{
    int low = 0;
    while (count > 1) {
        int half = count / 2;
        low += values[low + half] <= x ? half : 0;
        count -= half;
    }
    return low;
}

static double interpolate(const double *xs, const double *ys, int count, double x)
{
    int at = last_up_to(xs, count, x);
    if (at == count - 1 || x <= xs[at])
        return ys[at];
    return ys[at] + (ys[at + 1] - ys[at]) * (x - xs[at]) / (xs[at + 1] - xs[at]);
}

void gb_timeline_trim(struct gb_timeline *timeline, double time_s)
{
    int first = last_up_to(timeline->times_s, timeline->count, time_s);
    timeline->count -= first;
    memmove(timeline->times_s, timeline->times_s + first, (size_t)timeline->count * sizeof(double));
    memmove(timeline->totals, timeline->totals + first, (size_t)timeline->count * sizeof(double));
    timeline->spacing_s = 0;
}

static double total_at(const struct gb_timeline *timeline, double time_s)
{
    return interpolate(timeline->times_s, timeline->totals, timeline->count, time_s);
}

double gb_timeline_work(const struct gb_timeline *timeline, double from_s, double to_s)
{
    return total_at(timeline, to_s) - total_at(timeline, from_s);
}

double gb_timeline_reach_s(const struct gb_timeline *timeline, double from_s, double iterations)
{
    double total = total_at(timeline, from_s) + iterations;
    if (total > timeline->totals[timeline->count - 1])
        return INFINITY;
    return interpolate(timeline->totals, timeline->times_s, timeline->count, total);
}

void gb_timeline_rates(const struct gb_timeline *timeline, double from_s, double to_s,
                       double rates[GB_SLICES])
{
    double slice_s = (to_s - from_s) / GB_SLICES;
    for (int i = 0; i < GB_SLICES; i++)
        rates[i] = gb_timeline_work(timeline, from_s + i * slice_s, from_s + (i + 1) * slice_s) / slice_s;
}

void gb_histogram_add(struct gb_histogram *histogram, double time_s)
{
    double bin = round(log2(time_s / shortest_s) * GB_BINS_AN_OCTAVE);
    unsigned *held = &histogram->bins[(int)fmin(fmax(bin, 0), GB_TIME_BINS - 1)];
    if (*held == (unsigned)-1)
        return;
    ++*held;
    histogram->count++;
}

double gb_histogram_quantile_s(const struct gb_histogram *histogram, double fraction)
{
    double seen = 0;
    for (int bin = 0; bin < GB_TIME_BINS; bin++) {
        seen += histogram->bins[bin];
        if (seen > 0 && seen >= fraction * histogram->count)
            return shortest_s * exp2((double)bin / GB_BINS_AN_OCTAVE);
    }
    return NAN;
}
