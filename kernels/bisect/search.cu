/* The passes of the search that settle a fixed number of bits, a launch each. */
#include "kernels/bisect/count.cuh"

namespace
{

using sturm::block_threads;
using sturm::half_threads;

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
__global__ void __launch_bounds__(block_threads, sturm::resident_blocks)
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
    sturm::run_half(device, half, x, minors);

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
    if (plan->batches.count > 0) {
        if (const int status = gb_bisect_enqueue_batches(device, plan, device->start_cells[1], stream))
            return status;
        done = {{0, plan->batches.shift}, device->counts[1], device->start_cells[1]};
    }
    for (int i = 0; i < plan->pass_count; i++) {
        const gb_pass pass = plan->passes[i];
        const bool grid = !done.counts;
        const int points =
            grid ? int(gb_grid_points(device->cells, pass.shift)) : device->count * points_each(pass);
        const Running now = {pass, points, device->counts[i % 2],
                             grid ? nullptr : device->start_cells[i % 2]};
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
