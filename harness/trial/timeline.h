/* How much work one tenant had completed by when, and how long its iterations took. Its size is fixed. */
#ifndef GB_HARNESS_TRIAL_TIMELINE_H
#define GB_HARNESS_TRIAL_TIMELINE_H

#include <stdbool.h>

enum {
    GB_TIMELINE_POINTS = 4096,
    GB_BINS_AN_OCTAVE = 512,
    GB_TIME_BINS = 44 * GB_BINS_AN_OCTAVE, /* from a nanosecond to hours */
    GB_SLICES = 10,
};

/* Starts as zero. When it fills, it keeps fewer points: totals stay exact, and only resolution is lost. */
struct gb_timeline {
    int count;
    double spacing_s;
    double times_s[GB_TIMELINE_POINTS], totals[GB_TIMELINE_POINTS];
};

/* Times must not fall. */
void gb_timeline_add(struct gb_timeline *timeline, double time_s, double iterations);

/* When work last completed, or minus infinity. */
double gb_timeline_end_s(const struct gb_timeline *timeline);

/* Forgets all but the last point at or before a time, and regains its resolution. */
void gb_timeline_trim(struct gb_timeline *timeline, double time_s);

/* Iterations completed between two times, interpolated at both. Needs one point at least. */
double gb_timeline_work(const struct gb_timeline *timeline, double from_s, double to_s);

/* When that many iterations after `from_s` were complete, or infinity if they are not yet. */
double gb_timeline_reach_s(const struct gb_timeline *timeline, double from_s, double iterations);

/* Iterations a second in each of GB_SLICES equal parts of a span: the batch means. */
void gb_timeline_rates(const struct gb_timeline *timeline, double from_s, double to_s,
                       double rates[GB_SLICES]);

/* Iteration times, to within 0.07%. Starts as zero. */
struct gb_histogram {
    double count;
    bool has_means; /* some are means over a batch, which hide the tail */
    unsigned bins[GB_TIME_BINS];
};

void gb_histogram_add(struct gb_histogram *histogram, double time_s);

/* The least time that `fraction` of them do not exceed; NaN from none. */
double gb_histogram_quantile_s(const struct gb_histogram *histogram, double fraction);

#endif
