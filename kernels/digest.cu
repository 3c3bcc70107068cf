#include "kernels/digest_cuda.h"

#include "common/digest.h"
#include "kernels/warp.cuh"

namespace
{

constexpr int block_threads = 256;

__global__ void add_digest(const uint64_t *words, size_t bytes, uint64_t first_word,
                           unsigned long long *total)
{
    const size_t count = bytes / 8;
    const size_t thread = size_t(blockIdx.x) * block_threads + threadIdx.x;
    uint64_t sum = 0;
#pragma unroll 4
    for (size_t i = thread; i < count; i += size_t(gridDim.x) * block_threads)
        sum += gb_digest_term(words[i], first_word + i);
    if (thread == 0 && bytes % 8) {
        uint64_t last = 0;
        memcpy(&last, words + count, bytes % 8);
        sum += gb_digest_term(last, first_word + count);
    }
    sum = warp_sum(sum);
    if (own_lane() == 0)
        atomicAdd(total, sum);
}

} // namespace

int gb_digest_enqueue(const gb_job *job, const void *data, size_t bytes, uint64_t first_word, uint64_t *sum)
{
    const unsigned blocks = looping_blocks(job, bytes / 8 / block_threads + 1, block_threads);
    add_digest<<<blocks, block_threads, 0, cudaStream_t(job->stream)>>>(
        static_cast<const uint64_t *>(data), bytes, first_word, reinterpret_cast<unsigned long long *>(sum));
    return cudaGetLastError();
}
