/* What a card's rows say about its health. */
#ifndef GB_RESULTS_VIEW_HEALTH_H
#define GB_RESULTS_VIEW_HEALTH_H

#include "results/view/view.h"

/* Slowed by heat or by its hardware. A card that works hard sits at its power cap, and is well. */
bool gb_is_throttled(const struct gb_record *row);
bool gb_is_power_capped(const struct gb_record *row);

/* "sw_thermal, hw_slowdown": what made gb_is_throttled true of these rows. */
const char *gb_throttle_reasons(const struct gb_view *view, struct gb_rows rows);

/* "wrong results in gemm n=8192", of a row for which gb_is_fault holds. */
const char *gb_describe_fault(const struct gb_view *view, const struct gb_record *row);

/* Sentences without a full stop, separated by "; ". Either may be "". */
struct gb_soak_verdict {
    const char *problems, *notes;
};

/* The soak rows of each card, and the verdict on one of these groups. */
struct gb_groups gb_soaked_cards(const struct gb_view *view);
struct gb_soak_verdict gb_judge_soak(const struct gb_view *view, struct gb_rows card);

/* The median throughput in the first and the last quarter of one case's measured intervals. */
struct gb_trend {
    double first, last;
    bool fell; /* by more than a healthy card does, and by more than the intervals vary */
};

struct gb_trend gb_soak_trend(const struct gb_view *view, struct gb_rows intervals);

#endif
