/* When warm-up is over, when a window may close, and what it measured: arithmetic on timelines alone. */
#ifndef GB_HARNESS_TRIAL_WINDOW_H
#define GB_HARNESS_TRIAL_WINDOW_H

#include "harness/trial/timeline.h"
#include "harness/trial/trial.h"

/* At most one is set; with neither, the window runs until its interval is narrow. */
struct gb_window_rule {
    double duration_s, iterations;
};

/* Up to when every tenant's progress is known. */
double gb_window_horizon_s(const struct gb_timeline *timelines, int count);

/* Whether no tenant's throughput has been trending, in the later part of a warm-up that began at `from_s`. */
bool gb_window_is_settled(const struct gb_timeline *timelines, int count, double from_s);

/* When a window that opened at `from_s` closes, or infinity if it must stay open for now. */
double gb_window_close_s(const struct gb_timeline *timelines, int count, double from_s,
                         struct gb_window_rule rule);

/* Sets an outcome's throughput, interval, iterations and window. `cost` is the work of one iteration. */
void gb_window_measure(const struct gb_timeline *timeline, double from_s, double to_s, double cost,
                       struct gb_outcome *outcome);

#endif
