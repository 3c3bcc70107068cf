/* gb_digest for memory that a GPU can reach. */
#ifndef GB_KERNELS_DIGEST_CUDA_H
#define GB_KERNELS_DIGEST_CUDA_H

#include "kernels/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Enqueues *sum += gb_digest(data, bytes, first_word), where `sum` is device memory. Returns a cudaError_t.
 */
int gb_digest_enqueue(const struct gb_job *job, const void *data, size_t bytes, uint64_t first_word,
                      uint64_t *sum);

#ifdef __cplusplus
}
#endif

#endif
