/* How one case's speed varies over the cards of one model, and which of them are slow. */
#ifndef GB_RESULTS_VIEW_SPREAD_H
#define GB_RESULTS_VIEW_SPREAD_H

#include "results/view/view.h"

struct gb_spread {
    struct gb_groups cards;
    double *speeds; /* each card's mean throughput, in the order of `cards` */
    double *sorted; /* the same, ascending */
    double median;
    double deviation;  /* the standard deviation, estimated so that a few bad cards cannot move it */
    double slow_below; /* 0 with too few cards to tell */
};

/* The rows of each comparable measurement in the view, and the spread of one of these groups. */
struct gb_groups gb_spread_rows(const struct gb_view *view);
struct gb_spread gb_spread_of(const struct gb_view *view, struct gb_rows rows);

#endif
