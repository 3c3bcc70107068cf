/* Which GPUs this build has code for. Only in builds with CUDA. */
#ifndef GB_KERNELS_ARCHITECTURES_H
#define GB_KERNELS_ARCHITECTURES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ascending and ended by 0; 860 is compute capability 8.6. Code runs on later minor versions of its major. */
extern const int gb_cuda_architectures[];

/* Whether the last is there as PTX too, which a new enough driver compiles for any later GPU. */
extern const bool gb_cuda_has_ptx;

#ifdef __cplusplus
}
#endif

#endif
