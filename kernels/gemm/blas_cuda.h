/* Matrix products by cuBLASLt, which is loaded at run time so that gpubench starts on a node without it. */
#ifndef GB_KERNELS_GEMM_BLAS_CUDA_H
#define GB_KERNELS_GEMM_BLAS_CUDA_H

#include "kernels/gemm/gemm.h"

/* A handle, a workspace and the kernel chosen for one shape. */
struct gb_blas;

/* Whether A must be stored row by row. */
bool gb_blas_wants_a_by_rows(enum gb_gemm_type type);

/*
 * Prepares the job's product, to be made `slab_columns` at a time, and describes it in the gemm's `method`.
 * Fails with GB_CAUSE_UNSUPPORTED without the library, or without a kernel in it. Close it even then.
 */
int gb_blas_open(struct gb_job *job, size_t slab_columns, struct gb_blas **opened, struct gb_error *err);

/* Enqueues the whole product. */
int gb_blas_multiply(const struct gb_job *job, const struct gb_blas *blas, const void *a, const void *b,
                     struct gb_error *err);

/* NULL is allowed. */
void gb_blas_close(struct gb_blas *blas);

#endif
