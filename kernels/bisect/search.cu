/*
 * The passes of the search, a launch each. Two warps of a block run down the top half of the matrix while two
 * run up the bottom half at the same points, which halves the serial chain of a count at no cost in work.
 */
#include "kernels/bisect/device.h"
#include "kernels/bisect/sturm.cuh"

namespace
{

constexpr int half_threads = GB_BISECT_BLOCK_POINTS;
constexpr int block_threads = 2 * half_threads;
constexpr int tile_rows = GB_BISECT_TILE_ROWS;

/* The rows that one 16-byte load brings. */
template <typename Real>
struct alignas(16) Packet {
    static constexpr int rows = 8 / sizeof(Real);
    struct {
        Real diagonal, coupling;
    } row[rows];
};

/* What a finished pass left. After the grid, all eigenvalues share the counts and start from cell 0. */
struct Finished {
    gb_pass pass;
    const int *counts;
    const uint64_t *start_cells; /* NULL after the grid */
};

/* A pass under way. */
struct Running {
    gb_pass pass;
    int points; /* in all */
    int *counts;
    uint64_t *start_cells; /* NULL in the grid */
};

__host__ __device__ int points_each(gb_pass pass)
{
    return (1 << pass.bits) - 1;
}

/* Where the job's eigenvalue number i stands after a pass. */
__device__ uint64_t narrow(const gb_bisect_device &device, const Finished &done, int i)
{
    const int *counts = done.counts + (done.start_cells ? i * points_each(done.pass) : 0);
    const uint64_t cell = done.start_cells ? done.start_cells[i] : 0;
    return gb_pass_narrow(done.pass, counts, cell, device.cells, device.first + i);
}

/* The cell at whose edge a count is due. The writer also records where its eigenvalue starts this pass. */
__device__ uint64_t locate(const gb_bisect_device &device, const Finished &done, const Running &now,
                           int point, bool writer)
{
    if (!now.start_cells || point >= now.points)
        return gb_pass_cell(now.pass, 0, point);
    const int i = point / points_each(now.pass);
    const int own_point = point % points_each(now.pass);
    const uint64_t cell = narrow(device, done, i);
    if (writer && own_point == 0)
        now.start_cells[i] = cell;
    return gb_pass_cell(now.pass, cell, own_point);
}

template <typename Real>
__device__ void run_tile(const Packet<Real> *tile, Real x, sturm::Minors<Real> &minors)
{
    constexpr int packet_rows = Packet<Real>::rows;
#pragma unroll 2 /* more, and the fp64 loop slows by half */
    for (int start = 0; start < tile_rows / packet_rows; start += sturm::tally_rows / packet_rows) {
#pragma unroll
        for (int i = 0; i < sturm::tally_rows; i += packet_rows) {
            const Packet<Real> packet = tile[start + i / packet_rows];
            for (const auto &row : packet.row)
                minors.advance(row.diagonal, row.coupling, x);
            if ((i + packet_rows) % sturm::rescale_rows<Real> == 0)
                minors.rescale();
        }
        minors.tally();
    }
}

/* Streams one half through shared memory, fetching each tile while the one before it is in use. */
template <typename Real>
__device__ void run_half(const gb_bisect_device &device, int half, Real x, sturm::Minors<Real> &minors)
{
    constexpr int tile_packets = tile_rows / Packet<Real>::rows;
    constexpr int thread_packets = tile_packets / half_threads;
    __shared__ uint4 tiles[2][2][tile_packets];
    const int thread = threadIdx.x % half_threads;
    const int tile_count = device.half_rows / tile_rows;
    const uint4 *source = static_cast<const uint4 *>(device.rows) + half * tile_count * tile_packets + thread;

    uint4 ahead[thread_packets];
    for (int i = 0; i < thread_packets; i++)
        ahead[i] = source[i * half_threads];
    for (int tile = 0; tile < tile_count; tile++) {
        uint4 *staged = tiles[tile % 2][half];
        for (int i = 0; i < thread_packets; i++)
            staged[i * half_threads + thread] = ahead[i];
        __syncthreads();
        if (tile + 1 < tile_count)
            source += tile_packets;
        for (int i = 0; i < thread_packets; i++)
            ahead[i] = source[i * half_threads];
        run_tile(reinterpret_cast<const Packet<Real> *>(staged), x, minors);
    }
}

template <typename Real>
__global__ void __launch_bounds__(block_threads, 4)
    count_points(gb_bisect_device device, Finished done, Running now, int first_point)
{
    __shared__ sturm::Half<Real> bottoms[half_threads];
    if (first_point == 0 && !done.start_cells)
        gb_bisect_stamp(device.notes, now.start_cells ? GB_BISECT_REFINE : GB_BISECT_ISOLATE);
    const int half = threadIdx.x / half_threads;
    const int thread = threadIdx.x % half_threads;
    const int point = first_point + blockIdx.x * GB_BISECT_BLOCK_POINTS + thread;
    const gb_lattice lattice = device.notes->lattice;
    const Real joint = Real(device.notes->joint);

    const Real x = Real(gb_lattice_edge(lattice, locate(device, done, now, point, half == 0)));
    sturm::Minors<Real> minors;
    run_half(device, half, x, minors);

    if (half == 1)
        bottoms[thread] = {minors.last, minors.before, minors.changes};
    __syncthreads();
    if (half == 0 && point < now.points)
        now.counts[point] = sturm::join({minors.last, minors.before, minors.changes}, bottoms[thread], joint);
}

__global__ void write_values(gb_bisect_device device, Finished done)
{
    if (!done.start_cells || device.count == 0)
        gb_bisect_stamp(device.notes, GB_BISECT_REFINE);
    const int i = blockIdx.x * block_threads + threadIdx.x;
    if (i < device.count)
        device.values[i] = gb_lattice_value(device.notes->lattice, narrow(device, done, i));
    gb_bisect_stamp(device.notes, GB_BISECT_PHASES);
}

} // namespace

int gb_bisect_enqueue_search(const gb_bisect_device *device, const gb_bisect_plan *plan, void *stream)
{
    const auto count = device->fp64 ? count_points<double> : count_points<float>;
    Finished done = {};
    for (int i = 0; i < plan->pass_count; i++) {
        const gb_pass pass = plan->passes[i];
        const int points =
            i ? device->count * points_each(pass) : int(gb_grid_points(device->cells, pass.shift));
        const Running now = {pass, points, device->counts[i % 2], i ? device->start_cells[i % 2] : nullptr};
        for (int first = 0; first < points; first += plan->launch_points) {
            const int blocks = (min(points - first, plan->launch_points) - 1) / GB_BISECT_BLOCK_POINTS + 1;
            count<<<blocks, block_threads, 0, cudaStream_t(stream)>>>(*device, done, now, first);
        }
        done = {pass, now.counts, now.start_cells};
    }
    write_values<<<device->count / block_threads + 1, block_threads, 0, cudaStream_t(stream)>>>(*device,
                                                                                                done);
    return cudaGetLastError();
}
