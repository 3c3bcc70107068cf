/*
 * The start of every iteration: Gerschgorin bounds, then the scaled rows in the order that counts read them.
 */
#include "kernels/bisect/device.h"
#include "kernels/warp.cuh"

namespace
{

constexpr int block_threads = 256;

__device__ gb_interval join_warp(gb_interval bounds)
{
    for (int lanes = warp_lanes / 2; lanes > 0; lanes /= 2)
        bounds = gb_interval_join(bounds, {__shfl_xor_sync(all_lanes, bounds.low, lanes),
                                           __shfl_xor_sync(all_lanes, bounds.high, lanes)});
    return bounds;
}

__global__ void find_bounds(gb_matrix matrix, gb_bisect_notes *notes)
{
    constexpr int warps = block_threads / warp_lanes;
    __shared__ gb_interval warp_bounds[warps];
    gb_bisect_stamp(notes, GB_BISECT_PREPARE);
    gb_interval bounds = {INFINITY, -INFINITY};
    for (int i = blockIdx.x * block_threads + threadIdx.x; i < matrix.n; i += gridDim.x * block_threads)
        bounds = gb_interval_join(bounds, gb_gerschgorin_disc(matrix, i));
    bounds = join_warp(bounds);
    if (own_lane() == 0)
        warp_bounds[threadIdx.x / warp_lanes] = bounds;
    __syncthreads();
    if (threadIdx.x < warp_lanes)
        bounds = join_warp(warp_bounds[threadIdx.x % warps]);
    if (threadIdx.x == 0)
        notes->block_bounds[blockIdx.x] = bounds;
}

/*
 * Each half begins with padding: rows above the whole spectrum, whose pivots are positive and count nothing.
 */
template <typename Real>
__global__ void scale_rows(gb_bisect_device device, int bound_blocks)
{
    const gb_interval bounds = join_warp(device.notes->block_bounds[own_lane() % bound_blocks]);
    const gb_lattice lattice = gb_lattice_over(bounds, device.cells, device.fp64);
    const gb_matrix_row *rows = device.matrix.rows;
    const int n = device.matrix.n;
    const int top_rows = n / 2;

    const int slot = blockIdx.x * block_threads + threadIdx.x;
    const bool top = slot < device.half_rows;
    const int from_middle = device.half_rows - 1 - slot % device.half_rows;
    const int i = top ? top_rows - 1 - from_middle : top_rows + from_middle;
    gb_sturm_row row = {ldexp(2.0, gb_scaled_norm_log2(device.fp64)), 1};
    if (i >= 0 && i < n) {
        const int joining = top ? i - 1 : i;
        row = gb_scale_row(rows[i].diagonal, joining >= 0 ? rows[joining].off : 0, lattice.exponent);
    }
    static_cast<Real *>(device.rows)[2 * slot] = Real(row.diagonal);
    static_cast<Real *>(device.rows)[2 * slot + 1] = Real(row.coupling);

    if (slot == 0) {
        device.notes->bounds = bounds;
        device.notes->lattice = lattice;
        device.notes->joint =
            gb_scale_row(0, top_rows ? rows[top_rows - 1].off : 0, lattice.exponent).coupling;
    }
}

} // namespace

int gb_bisect_enqueue_prepare(const gb_bisect_device *device, void *stream)
{
    static_assert(2 * GB_BISECT_TILE_ROWS % block_threads == 0, "the padded rows fill whole blocks");
    const int bound_blocks = min((device->matrix.n - 1) / block_threads + 1, int(GB_BISECT_BOUND_BLOCKS));
    find_bounds<<<bound_blocks, block_threads, 0, cudaStream_t(stream)>>>(device->matrix, device->notes);
    const auto scale = device->fp64 ? scale_rows<double> : scale_rows<float>;
    scale<<<2 * device->half_rows / block_threads, block_threads, 0, cudaStream_t(stream)>>>(*device,
                                                                                             bound_blocks);
    return cudaGetLastError();
}
