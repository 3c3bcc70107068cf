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

__global__ void fold(gb_gemm_problem problem, size_t first_row, double *folded)
{
    const size_t index = first_row * GB_GEMM_PANELS + thread_index();
    if (index < problem.n * GB_GEMM_PANELS)
        folded[index] = gb_gemm_fold(&problem, index);
}

__global__ void audit(gb_gemm_problem problem, size_t first_row, const double *folded, const void *c,
                      gb_gemm_row *rows)
{
    const size_t row = first_row + thread_index();
    if (row < problem.n)
        rows[row] = gb_gemm_audit_row(&problem, folded, c, row);
}

size_t blocks_for(size_t threads)
{
    return (threads + block_threads - 1) / block_threads;
}

/* Whole blocks of rows. Under a display's watchdog, about a quarter of a second where fp64 is slowest. */
size_t rows_per_launch(const gb_traits &traits, size_t n)
{
    const double clocks_per_row = 32.0 * double(n);
    const double most = traits.watchdog ? 0.25 * traits.sms * traits.sm_clock_hz / clocks_per_row : double(n);
    return blocks_for(size_t(fmin(fmax(most, 1.0), double(n)))) * block_threads;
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
    const size_t step = rows_per_launch(job->traits, problem->n);
    for (size_t first = 0; first < problem->n; first += step)
        fold<<<blocks_for(step * GB_GEMM_PANELS), block_threads, 0, stream>>>(*problem, first, folded);
    for (size_t first = 0; first < problem->n; first += step)
        audit<<<blocks_for(step), block_threads, 0, stream>>>(*problem, first, folded, c, rows);
    return cudaGetLastError();
}
