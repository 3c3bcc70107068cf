/*
 * Puts atoms into tiles. They arrive in the spare arrays in whatever order the atomics give, and are then
 * sorted by place and number, which makes the order the same every time and the atoms of a warp close.
 */
#include "kernels/md/launch.cuh"
#include "kernels/md/tiles.cuh"

using namespace gb_md_device;

namespace
{

template <typename Real>
__device__ void deposit(const gb_md_tiles &tiles, unsigned tile, unsigned slot, const Point<Real> &point,
                        const Real (&velocity)[3])
{
    if (slot >= tile_slots) {
        atomicOr(tiles.arrays.overflow, GB_MD_FULL_TILE);
        return;
    }
    point_in<Real>(tiles.spare, tile, slot) = point;
    for (int axis = 0; axis < 3; axis++)
        velocity_in<Real>(tiles.spare, tile, slot, axis) = velocity[axis];
}

/* A thread for each atom of the whole box. */
template <typename Real>
__global__ void bin_start(gb_md_tiles tiles, unsigned atoms)
{
    Point<Real> point;
    point.atom = blockIdx.x * tile_slots + threadIdx.x;
    if (point.atom >= atoms)
        return;
    const gb_md_motion start = tiles.arrays.start[point.atom];
    double offset[3];
    const int tile = gb_md_locate(tiles.grid, start.position, offset);
    if (!gb_md_owns(tiles.grid, tile))
        return;
    Real velocity[3];
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = Real(offset[axis]);
        velocity[axis] = Real(start.velocity[axis]);
    }
    deposit(tiles, tile, atomicAdd(&tiles.arrivals[tile], 1), point, velocity);
}

/* A block counts the atoms bound for each tile of its stencil, and reserves their slots together. */
template <typename Real>
__global__ void bin_moved(gb_md_tiles tiles)
{
    __shared__ unsigned bound[GB_MD_STENCIL], target[GB_MD_STENCIL];
    const unsigned tile = blockIdx.x, slot = threadIdx.x;
    if (slot < GB_MD_STENCIL) {
        bound[slot] = 0;
        target[slot] = gb_md_cube_beside(tiles.grid, tile, slot);
    }
    __syncthreads();
    take_turn();

    const bool occupied = slot < tiles.atom_counts[tile];
    const Real side = Real(tiles.grid.side);
    Point<Real> point = {};
    Real velocity[3] = {};
    unsigned stencil = 0, rank = 0;
    if (occupied) {
        point = point_in<Real>(tiles.atoms, tile, slot);
        for (int axis = 2; axis >= 0; axis--) {
            const int step = (point.at[axis] >= side / 2) - (point.at[axis] < -side / 2);
            point.at[axis] -= step * side;
            stencil = stencil * 3 + step + 1;
            velocity[axis] = velocity_in<Real>(tiles.atoms, tile, slot, axis);
        }
        rank = atomicAdd(&bound[stencil], 1);
    }
    __syncthreads();
    if (slot < GB_MD_STENCIL && bound[slot] > 0 && gb_md_owns(tiles.grid, target[slot]))
        bound[slot] = atomicAdd(&tiles.arrivals[target[slot]], bound[slot]);
    __syncthreads();
    if (occupied && gb_md_owns(tiles.grid, target[stencil]))
        deposit(tiles, target[stencil], bound[stencil] + rank, point, velocity);
}

/*
 * Which of a tile's 32 bricks holds a point, above the atom's number. The path through the bricks is a Gray
 * code, so it never jumps from one octant to a distant one.
 */
template <typename Real>
__device__ unsigned sort_key(const Point<Real> &point, Real side)
{
    constexpr int atom_bits = 32 - GB_MD_STENCIL_BITS;
    unsigned quarter[3];
    for (int axis = 0; axis < 3; axis++)
        quarter[axis] = (point.at[axis] >= -side / 4) + (point.at[axis] >= 0) + (point.at[axis] >= side / 4);
    unsigned octant = quarter[2] / 2 * 4 + quarter[1] / 2 * 2 + quarter[0] / 2;
    octant ^= octant >> 1 ^ octant >> 2;
    return (octant * 4 + quarter[2] % 2 * 2 + quarter[1] % 2) << atom_bits | point.atom;
}

template <typename Real>
__global__ void sort_tile(gb_md_tiles tiles)
{
    __shared__ uint4 keys[tile_slots / 4];
    const unsigned tile = blockIdx.x, slot = threadIdx.x;
    take_turn();
    const unsigned count = min(tiles.arrivals[tile], unsigned(tile_slots));
    Point<Real> point = {};
    Real velocity[3] = {};
    unsigned key = ~0U;
    if (slot < count) {
        point = point_in<Real>(tiles.spare, tile, slot);
        for (int axis = 0; axis < 3; axis++)
            velocity[axis] = velocity_in<Real>(tiles.spare, tile, slot, axis);
        key = sort_key(point, Real(tiles.grid.side));
    }
    reinterpret_cast<unsigned *>(keys)[slot] = key;
    __syncthreads();
    if (slot == 0) {
        tiles.atom_counts[tile] = count;
        tiles.arrivals[tile] = 0;
    }
    if (slot >= count)
        return;

    unsigned rank = 0;
    for (unsigned i = 0; i < (count + 3) / 4; i++) {
        const uint4 others = keys[i];
        rank += (others.x < key) + (others.y < key) + (others.z < key) + (others.w < key);
    }
    point_in<Real>(tiles.atoms, tile, rank) = point;
    for (int axis = 0; axis < 3; axis++)
        velocity_in<Real>(tiles.atoms, tile, rank, axis) = velocity[axis];
}

cudaError_t enqueue_sort(const gb_md_tiles *tiles, void *stream)
{
    launch(of_type(tiles, sort_tile<float>, sort_tile<double>),
           {unsigned(tiles->count), tile_slots, tiles->overlaps}, stream, *tiles);
    return cudaGetLastError();
}

} // namespace

int gb_md_enqueue_start(const gb_md_tiles *tiles, unsigned atoms, void *stream)
{
    cudaMemsetAsync(tiles->arrays.overflow, 0, sizeof *tiles->arrays.overflow, cudaStream_t(stream));
    cudaMemsetAsync(tiles->arrays.steps_taken, 0, sizeof *tiles->arrays.steps_taken, cudaStream_t(stream));
    cudaMemsetAsync(tiles->arrivals, 0, tiles->count * sizeof *tiles->arrivals, cudaStream_t(stream));
    const unsigned blocks = (atoms + tile_slots - 1) / tile_slots;
    launch(of_type(tiles, bin_start<float>, bin_start<double>), {blocks, tile_slots}, stream, *tiles, atoms);
    return enqueue_sort(tiles, stream);
}

int gb_md_enqueue_migrate(const gb_md_tiles *tiles, void *stream)
{
    const unsigned held = gb_md_cubes_in(tiles->grid, tiles->grid.held_layers);
    launch(of_type(tiles, bin_moved<float>, bin_moved<double>), {held, tile_slots, tiles->overlaps}, stream,
           *tiles);
    return enqueue_sort(tiles, stream);
}
