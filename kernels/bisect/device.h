/* The launchers of the CUDA version. Each enqueues on `stream` and returns a cudaError_t. */
#ifndef GB_KERNELS_BISECT_DEVICE_H
#define GB_KERNELS_BISECT_DEVICE_H

#include "kernels/bisect/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GB_BISECT_BOUND_BLOCKS = 32 /* at most; one warp joins their results */
};

/* What the launches of an iteration leave for each other and for the details column. */
struct gb_bisect_notes {
    struct gb_interval block_bounds[GB_BISECT_BOUND_BLOCKS];
    struct gb_interval bounds;
    struct gb_lattice lattice;
    double joint;                            /* the coupling between the two halves of the matrix */
    uint64_t start_ns[GB_BISECT_PHASES + 1]; /* of each phase, then the end of the last */
};

/* Every pointer is to device memory. */
struct gb_bisect_device {
    struct gb_matrix matrix;
    bool fp64;
    uint64_t cells;
    int first, count;
    int half_rows;
    void *rows; /* scaled (diagonal, coupling) pairs: the top half downwards, then the bottom half upwards */
    struct gb_bisect_notes *notes;
    /* Passes alternate between two of each, reading what the one before wrote. */
    int *counts[2];
    uint64_t *start_cells[2];
    /* Only for a plan with batches. */
    struct gb_sample *grid;
    struct gb_bracket *brackets; /* as one launch leaves them for the next */
    double *values;
};

/* Finds the bounds and writes the scaled rows. */
int gb_bisect_enqueue_prepare(const struct gb_bisect_device *device, void *stream);

/* Runs the plan's batches, and writes the cell from which each eigenvalue starts the passes. */
int gb_bisect_enqueue_batches(const struct gb_bisect_device *device, const struct gb_bisect_plan *plan,
                              uint64_t *start_cells, void *stream);

/* Runs the batches, if there are any, and the passes, and writes the values. */
int gb_bisect_enqueue_search(const struct gb_bisect_device *device, const struct gb_bisect_plan *plan,
                             void *stream);

/* Sets bracketed[i] for `count` values, of which the first is eigenvalue number `first`. */
int gb_bisect_enqueue_brackets(struct gb_reference reference, const double *values, int first, int count,
                               bool *bracketed, void *stream);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
/* Notes the time at which a launch began. */
static inline __device__ void gb_bisect_stamp(gb_bisect_notes *notes, int phase)
{
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        uint64_t now_ns;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
        notes->start_ns[phase] = now_ns;
    }
}
#endif

#endif
