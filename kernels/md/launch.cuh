/*
 * Launches that overlap, by CUDA's programmatic dependent launch. The blocks of such a launch may start once
 * every block of the launch before it has ended or called let_next_start:
 *
 *     launch n:      await_previous | let_next_start | work ...... |
 *     launch n + 1:                                  | prepare | await_previous | let_next_start | work
 *
 * No kernel here calls the two in the other order. So while launch n + 1 prepares, launch n - 1 is complete,
 * and it may read whatever launch n does not write. It must write nothing in device memory until then.
 */
#ifndef GB_KERNELS_MD_LAUNCH_CUH
#define GB_KERNELS_MD_LAUNCH_CUH

#include "kernels/md/tiles.h"

namespace gb_md_device
{

/* Returns when the launch before this one has ended and its writes can be seen. */
__device__ inline void await_previous()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void let_next_start()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

__device__ inline void take_turn()
{
    await_previous();
    let_next_start();
}

struct LaunchShape {
    dim3 blocks;
    unsigned threads;
    bool overlaps = false;
    size_t shared_bytes = 0;
};

template <typename Kernel>
Kernel *of_type(const gb_md_tiles *tiles, Kernel *fp32, Kernel *fp64)
{
    return tiles->fp64 ? fp64 : fp32;
}

/* Leaves any error for cudaGetLastError. */
template <typename... Arguments>
void launch(void (*kernel)(Arguments...), const LaunchShape &shape, void *stream, Arguments... arguments)
{
    if (!shape.overlaps) {
        kernel<<<shape.blocks, shape.threads, shape.shared_bytes, cudaStream_t(stream)>>>(arguments...);
        return;
    }
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {shape.blocks,         shape.threads, shape.shared_bytes,
                                       cudaStream_t(stream), &overlap,      1};
    cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace gb_md_device

#endif
