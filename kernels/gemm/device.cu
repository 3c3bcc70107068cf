#include "kernels/gemm/device.h"

namespace
{

constexpr int block_threads = 64; /* small, since the audit has only a thread for each row */

__device__ size_t thread_index()
{
    return size_t(blockIdx.x) * block_threads + threadIdx.x;
}

/* A block fills one stored line of A, and one column of B if the part has that many. */
__global__ void fill(gb_gemm_problem problem, void *a, bool a_by_rows, void *b)
{
    const size_t line = blockIdx.x;
    for (size_t i = threadIdx.x; i < problem.n; i += block_threads) {
        const size_t index = line * problem.n + i;
        gb_format_store(problem.input, a, index,
                        gb_gemm_a(&problem, a_by_rows ? line : i, a_by_rows ? i : line));
        if (line < problem.columns)
            gb_format_store(problem.input, b, index, gb_gemm_b(&problem, i, line));
    }
}

__global__ void fold(gb_gemm_problem problem, double *folded)
{
    if (thread_index() < problem.n * GB_GEMM_PANELS)
        folded[thread_index()] = gb_gemm_fold(&problem, thread_index());
}

__global__ void audit(gb_gemm_problem problem, const double *folded, const void *c, gb_gemm_row *rows)
{
    if (thread_index() < problem.n)
        rows[thread_index()] = gb_gemm_audit_row(&problem, folded, c, thread_index());
}

size_t blocks_for(size_t threads)
{
    return (threads + block_threads - 1) / block_threads;
}

} // namespace

int gb_gemm_enqueue_fill(const gb_job *job, const gb_gemm_problem *problem, void *a, bool a_by_rows, void *b)
{
    fill<<<problem->n, block_threads, 0, cudaStream_t(job->stream)>>>(*problem, a, a_by_rows, b);
    return cudaGetLastError();
}

int gb_gemm_enqueue_audit(const gb_job *job, const gb_gemm_problem *problem, const void *c, double *folded,
                          gb_gemm_row *rows)
{
    const cudaStream_t stream = cudaStream_t(job->stream);
    fold<<<blocks_for(problem->n * GB_GEMM_PANELS), block_threads, 0, stream>>>(*problem, folded);
    audit<<<blocks_for(problem->n), block_threads, 0, stream>>>(*problem, folded, c, rows);
    return cudaGetLastError();
}
