/* Runs the audit over every voxel, vertex and triangle in device memory. Untimed. */
#include "kernels/mcubes/device.cuh"

namespace
{

constexpr unsigned block_threads = 128;

__device__ unsigned long long *atomic_view(void *field)
{
    return static_cast<unsigned long long *>(field);
}

__device__ void merge(const gb_mc_audit &part, gb_mc_audit *whole)
{
    atomicAdd(atomic_view(&whole->needed.vertices), part.needed.vertices);
    atomicAdd(atomic_view(&whole->needed.triangles), part.needed.triangles);
    atomicAdd(atomic_view(&whole->edge_balance), part.edge_balance);
    atomicAdd(atomic_view(&whole->outline_balance), part.outline_balance);
    atomicMax(atomic_view(&whole->bad_vertex), part.bad_vertex);
    atomicMax(atomic_view(&whole->bad_triangle), part.bad_triangle);
    /* Doubles that are not negative have the order of their bits. */
    atomicMax(atomic_view(&whole->max_error), __double_as_longlong(part.max_error));
}

/* The audit takes the volume with its field fixed, which leaves the built-in fields' code out. */
__device__ gb_mc_volume stored(gb_mc_volume volume)
{
    volume.field = GB_MC_STORED;
    return volume;
}

__global__ void audit_voxels(const gb_mc_volume given, const gb_mc_outline *outlines, gb_mc_audit *audit)
{
    const gb_mc_volume volume = stored(given);
    gb_mc_audit part = {};
    for (uint32_t row = blockIdx.x; row < gb_mc_rows(&volume); row += gridDim.x)
        for (int x = threadIdx.x; x < volume.size[0]; x += block_threads)
            gb_mc_audit_voxel(&volume, outlines, x, row % volume.size[1], row / volume.size[1], &part);
    merge(part, audit);
}

__global__ void audit_mesh(const gb_mc_volume given, const gb_mc_mesh mesh, gb_mc_audit *audit)
{
    const gb_mc_volume volume = stored(given);
    const uint64_t thread = blockIdx.x * block_threads + threadIdx.x, threads = gridDim.x * block_threads;
    gb_mc_audit part = {};
    for (uint64_t i = thread; i < mesh.size.vertices; i += threads)
        gb_mc_audit_vertex(&volume, &mesh.vertices[i], i, &part);
    for (uint64_t i = thread; i < mesh.size.triangles; i += threads)
        gb_mc_audit_triangle(&volume, &mesh, i, &part);
    merge(part, audit);
}

} // namespace

int gb_mc_enqueue_audit(const gb_job *job, const gb_mc_plan *plan, const gb_mc_outline *outlines,
                        gb_mc_audit *audit)
{
    const auto stream = cudaStream_t(job->stream);
    const unsigned voxel_blocks = looping_blocks(job, gb_mc_rows(&plan->volume), block_threads);
    const unsigned mesh_blocks =
        looping_blocks(job, plan->mesh.size.vertices / block_threads + 1, block_threads);
    audit_voxels<<<voxel_blocks, block_threads, 0, stream>>>(plan->volume, outlines, audit);
    audit_mesh<<<mesh_blocks, block_threads, 0, stream>>>(plan->volume, plan->mesh, audit);
    return cudaGetLastError();
}
