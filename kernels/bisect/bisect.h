/* What the hooks and the two versions of the bisect kernel share. */
#ifndef GB_KERNELS_BISECT_BISECT_H
#define GB_KERNELS_BISECT_BISECT_H

#include "kernels/bisect/lattice.h"
#include "kernels/bisect/reference.h"

enum gb_bisect_phase {
    GB_BISECT_PREPARE, /* bounds and scaling */
    GB_BISECT_ISOLATE, /* the shared grid */
    GB_BISECT_REFINE,
    GB_BISECT_PHASES,
};

/* job->shared */
struct gb_bisect {
    struct gb_matrix matrix;
    bool fp64;
    double tol;
    uint64_t cells;   /* of the lattice: at least 2 */
    int noisy_bits;   /* gb_noisy_bits of those cells */
    int first, count; /* this job's eigenvalues */
    struct gb_reference reference;

    /* Filled by fetch. */
    double *values;
    bool *bracketed; /* gb_reference_brackets of each value */
    struct gb_interval bounds;
    double phase_s[GB_BISECT_PHASES];
};

extern const struct gb_kernel gb_bisect_kernel;
extern const struct gb_backend gb_bisect_cpu;
extern const struct gb_backend gb_bisect_cuda;

double gb_bisect_eps(const struct gb_bisect *problem);

/* Makes problem->reference. */
int gb_bisect_load_reference(struct gb_job *job, struct gb_error *err);

int gb_bisect_check(struct gb_job *job, struct gb_error *err);

#endif
