/* How a GPU divides the bits of a cell number among its passes. */
#ifndef GB_KERNELS_BISECT_PLAN_H
#define GB_KERNELS_BISECT_PLAN_H

#include "kernels/bisect/batch.h"
#include "kernels/bisect/bisect.h"

enum {
    GB_BISECT_MAX_PASSES = 54,
    GB_BISECT_TILE_ROWS = 256,
    GB_BISECT_BLOCK_POINTS = GB_BATCH_POINTS,
};

/* The search by interpolation, which takes a block for each batch of eigenvalues. */
struct gb_bisect_batches {
    int count;         /* 0 where passes alone are quicker */
    int members;       /* of each batch but the last */
    int shift;         /* the bits that are left to the passes */
    int grid_points;   /* the samples that all batches start from */
    int launch_rounds; /* the most rounds that one launch takes */
};

/* The passes follow the batches. Without batches, the first pass is the shared grid. */
struct gb_bisect_plan {
    struct gb_bisect_batches batches;
    struct gb_pass passes[GB_BISECT_MAX_PASSES];
    int pass_count;
    int half_rows;     /* each half of the matrix, padded to whole tiles */
    int launch_points; /* the most counts that one launch takes, in whole blocks */
};

/* The most counts in one pass over a matrix of order n. */
int gb_bisect_max_points(int n);

/* The most samples in the grid that batches start from. */
int gb_bisect_max_samples(int n);

struct gb_bisect_plan gb_bisect_make_plan(const struct gb_bisect *problem, const struct gb_traits *traits);

#endif
