/* The check's brackets, a thread for each eigenvalue: on the host they would take minutes at large n. */
#include "kernels/bisect/device.h"

namespace
{

constexpr int block_threads = 64;

__global__ void bracket(gb_reference reference, const double *values, int first, int count, bool *bracketed)
{
    const int i = blockIdx.x * block_threads + threadIdx.x;
    if (i < count)
        bracketed[i] = gb_reference_brackets(reference, first + i, values[i]);
}

} // namespace

int gb_bisect_enqueue_brackets(gb_reference reference, const double *values, int first, int count,
                               bool *bracketed, void *stream)
{
    /* No verdict of an earlier check may stand in for one that this launch fails to write. */
    const cudaError_t status = cudaMemsetAsync(bracketed, 0, count * sizeof(bool), cudaStream_t(stream));
    if (status != cudaSuccess)
        return status;
    bracket<<<(count - 1) / block_threads + 1, block_threads, 0, cudaStream_t(stream)>>>(
        reference, values, first, count, bracketed);
    return cudaGetLastError();
}
