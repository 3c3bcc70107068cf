/*
 * The search by interpolation, in fp64. One launch samples a grid for all eigenvalues. In the next, each
 * block takes a batch of them (batch.h) through round after round of counts until every bracket (bracket.h)
 * is one cell wide. No block waits for another, and the host need not know how many rounds that takes.
 */
#include <float.h>

#include "kernels/bisect/count.cuh"

namespace
{

using sturm::block_threads;
using sturm::half_threads;

/* The bracket of any eigenvalue before the grid, on the lattice without its noisy bits. */
__host__ __device__ gb_bracket whole_bracket(const gb_bisect_device &device, gb_bisect_batches batches)
{
    return gb_bracket_whole(int64_t(gb_grid_points(device.cells, batches.shift)) + 1, device.matrix.n);
}

/*
 * The whole block calls this, and the two threads of a point give the same edge. The result is valid in the
 * first half of the block. A barrier must come between two calls.
 */
__device__ gb_sample take_sample(const gb_bisect_device &device, int64_t edge, int shift)
{
    constexpr double ln_2 = 0.6931471805599453;
    __shared__ sturm::Half<double> bottoms[half_threads];
    __shared__ int bottom_scales_log2[half_threads];
    const int half = threadIdx.x / half_threads;
    const int thread = threadIdx.x % half_threads;
    const double joint = device.notes->joint;

    sturm::Minors<double> minors;
    sturm::run_half(device, half, gb_lattice_edge(device.notes->lattice, uint64_t(edge) << shift), minors);
    const sturm::Half<double> own = {minors.last, minors.before, minors.changes};
    if (half == 1) {
        bottoms[thread] = own;
        bottom_scales_log2[thread] = minors.scale_log2;
    }
    __syncthreads();
    const double size = fmax(fabs(sturm::determinant(own, bottoms[thread], joint)), DBL_MIN);
    return {edge, log(size) + ln_2 * (minors.scale_log2 + bottom_scales_log2[thread]),
            sturm::join(own, bottoms[thread], joint)};
}

__global__ void __launch_bounds__(block_threads, sturm::resident_blocks)
    sample_grid(gb_bisect_device device, gb_bisect_batches batches, int first_point)
{
    if (first_point == 0)
        gb_bisect_stamp(device.notes, GB_BISECT_ISOLATE);
    const gb_bracket whole = whole_bracket(device, batches);
    const int point = first_point + blockIdx.x * half_threads + threadIdx.x % half_threads;
    const gb_sample sample =
        take_sample(device, gb_bracket_point(&whole, point, batches.grid_points), batches.shift);
    if (threadIdx.x < half_threads && point < batches.grid_points)
        device.grid[point] = sample;
}

/* A bit for each thread of the first half for which `open` holds. Also a barrier. */
__device__ uint64_t gather_open(bool open)
{
    static_assert(half_threads == 2 * warp_lanes, "two warps fill the 64 bits");
    __shared__ unsigned warp_bits[block_threads / warp_lanes];
    const unsigned bits = __ballot_sync(all_lanes, open);
    if (own_lane() == 0)
        warp_bits[threadIdx.x / warp_lanes] = bits;
    __syncthreads();
    return uint64_t(warp_bits[1]) << warp_lanes | warp_bits[0];
}

/* Thread m looks after member m of the block's batch. */
__device__ void run_rounds(const gb_bisect_device &device, gb_bisect_batches batches, gb_batch batch,
                           bool member)
{
    __shared__ gb_sample samples[half_threads];
    const int thread = threadIdx.x % half_threads;
    gb_bracket *own = &batch.brackets[thread];
    for (int round = 0; round < batches.launch_rounds; round++) {
        const bool open = member && gb_bracket_width(own) > 1;
        batch.open = gather_open(open);
        if (!batch.open)
            return;
        const gb_sample sample = take_sample(device, gb_batch_edge(batch, thread), batches.shift);
        if (threadIdx.x < half_threads)
            samples[thread] = sample;
        __syncthreads();
        if (open)
            gb_bracket_narrow(own, samples, half_threads, batch.first_index + thread);
    }
}

__global__ void __launch_bounds__(block_threads, sturm::resident_blocks)
    narrow_batches(gb_bisect_device device, gb_bisect_batches batches, int first_batch, bool resume,
                   uint64_t *start_cells)
{
    __shared__ gb_bracket brackets[half_threads];
    if (first_batch == 0 && !resume)
        gb_bisect_stamp(device.notes, GB_BISECT_REFINE);
    const int begin = (first_batch + blockIdx.x) * batches.members;
    const int i = begin + threadIdx.x;
    const bool member = i < min(begin + batches.members, device.count);
    gb_bracket *own = &brackets[threadIdx.x % half_threads];
    if (member)
        *own = resume ? device.brackets[i] : whole_bracket(device, batches);
    if (member && !resume)
        gb_bracket_narrow(own, device.grid, batches.grid_points, device.first + i);

    run_rounds(device, batches, {brackets, device.first + begin, 0}, member);

    if (member) {
        device.brackets[i] = *own;
        start_cells[i] = uint64_t(own->low.edge) << batches.shift;
    }
}

} // namespace

int gb_bisect_enqueue_batches(const gb_bisect_device *device, const gb_bisect_plan *plan,
                              uint64_t *start_cells, void *stream)
{
    const gb_bisect_batches batches = plan->batches;
    for (int first = 0; first < batches.grid_points; first += plan->launch_points) {
        const int blocks = (min(batches.grid_points - first, plan->launch_points) - 1) / half_threads + 1;
        sample_grid<<<blocks, block_threads, 0, cudaStream_t(stream)>>>(*device, batches, first);
    }
    const int max_rounds = gb_bracket_max_rounds(whole_bracket(*device, batches).high.edge);
    const int launch_blocks = plan->launch_points / half_threads;
    for (int round = 0; round < max_rounds; round += batches.launch_rounds)
        for (int first = 0; first < batches.count; first += launch_blocks)
            narrow_batches<<<min(batches.count - first, launch_blocks), block_threads, 0,
                             cudaStream_t(stream)>>>(*device, batches, first, round > 0, start_cells);
    return cudaGetLastError();
}
