/* How a GPU divides the bits of a cell number among its passes. */
#ifndef GB_KERNELS_BISECT_PLAN_H
#define GB_KERNELS_BISECT_PLAN_H

#include "kernels/bisect/bisect.h"

enum {
    GB_BISECT_MAX_PASSES = 54,
    GB_BISECT_TILE_ROWS = 256,
    GB_BISECT_BLOCK_POINTS = 64,
};

/* The first pass is the shared grid. */
struct gb_bisect_plan {
    struct gb_pass passes[GB_BISECT_MAX_PASSES];
    int pass_count;
    int half_rows;     /* each half of the matrix, padded to whole tiles */
    int launch_points; /* the most counts that one launch takes, in whole blocks */
};

/* The most counts in one pass over a matrix of order n. */
int gb_bisect_max_points(int n);

struct gb_bisect_plan gb_bisect_make_plan(const struct gb_bisect *problem, const struct gb_traits *traits);

#endif
