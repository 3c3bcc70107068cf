/*
 * Builds each tile's halo. A tile first marks which of its atoms each tile of its stencil needs, so that a
 * point is read once and not 27 times. Each tile then turns the marks that were made for it into references.
 */
#include "kernels/md/launch.cuh"
#include "kernels/md/tiles.cuh"

using namespace gb_md_device;

namespace
{

constexpr int tile_words = GB_MD_TILE_WORDS;
constexpr int stencil_words = GB_MD_STENCIL * tile_words;
static_assert(tile_words * warp_lanes == tile_slots, "a warp marks one word");
static_assert(stencil_words <= tile_slots, "a thread lists the atoms of one word");

/* A halo reaches this far, so that rounding never makes it drop what a list would keep. */
constexpr float safe_reach = GB_MD_REACH + 1e-3;

__device__ uint32_t &marks_in(const gb_md_tiles &tiles, unsigned tile, unsigned stencil, unsigned word)
{
    return tiles.marks[(tile * GB_MD_STENCIL + stencil) * tile_words + word];
}

/* Along one axis, from an atom to a tile that sees the atom's own tile at this step. */
__device__ float squared_gap(float offset, int step, float side)
{
    const float gap = step == 0 ? 0 : fmaxf(side / 2 + step * offset, 0);
    return gap * gap;
}

template <typename Real>
__global__ __launch_bounds__(tile_slots) void mark_atoms(gb_md_tiles tiles)
{
    take_turn();
    const unsigned tile = blockIdx.x, slot = threadIdx.x;
    const bool occupied = slot < tiles.atom_counts[tile];
    const Point<Real> point = point_in<Real>(tiles.atoms, tile, slot);
    unsigned kept = 0; /* by lane s, for stencil position s */
#pragma unroll
    for (int stencil = 0; stencil < GB_MD_STENCIL; stencil++) {
        float squared = 0;
        for (int axis = 0; axis < 3; axis++)
            squared +=
                squared_gap(float(point.at[axis]), gb_md_stencil_step(stencil, axis), float(tiles.grid.side));
        const unsigned marks = __ballot_sync(all_lanes, occupied && squared < safe_reach * safe_reach);
        if (own_lane() == stencil)
            kept = marks;
    }
    if (own_lane() < GB_MD_STENCIL)
        marks_in(tiles, tile, own_lane(), slot / warp_lanes) = kept;
}

/* By a whole block: the sum over the threads before this one. */
__device__ unsigned sum_before(unsigned value)
{
    __shared__ unsigned warp_totals[tile_words];
    const unsigned within_warp = running_sum(value);
    if (own_lane() == warp_lanes - 1)
        warp_totals[threadIdx.x / warp_lanes] = within_warp;
    __syncthreads();
    unsigned sum = within_warp - value;
    for (unsigned warp = 0; warp < threadIdx.x / warp_lanes; warp++)
        sum += warp_totals[warp];
    return sum;
}

__device__ gb_md_beside describe_beside(gb_md_grid grid, unsigned tile, unsigned stencil)
{
    if (stencil >= no_atom)
        return {tile * tile_slots, far_away};
    gb_md_beside beside = {unsigned(gb_md_cube_beside(grid, tile, stencil)) * tile_slots, 0};
    for (int axis = 0; axis < 3; axis++)
        beside.steps |= uint8_t(gb_md_stencil_step(stencil, axis)) << 8 * axis;
    return beside;
}

/* The tile's own atoms come first, in the order of their slots. */
__global__ __launch_bounds__(tile_slots) void build_halos(gb_md_tiles tiles)
{
    __shared__ uint16_t references[halo_slots];
    const unsigned tile = blockIdx.x, word = threadIdx.x % tile_words;
    const unsigned stencil = (threadIdx.x / tile_words + GB_MD_STENCIL_CENTRE) % GB_MD_STENCIL;
    const unsigned beside = gb_md_cube_beside(tiles.grid, tile, stencil);
    for (unsigned slot = threadIdx.x; slot < halo_slots; slot += tile_slots)
        references[slot] = no_atom;
    take_turn();

    const bool has_word = threadIdx.x < stencil_words;
    if (threadIdx.x < GB_MD_STENCIL_ROOM)
        tiles.stencils[tile * GB_MD_STENCIL_ROOM + threadIdx.x] =
            describe_beside(tiles.grid, tile, threadIdx.x);
    unsigned marks = has_word ? marks_in(tiles, beside, stencil, word) : 0;
    unsigned next = padding_slots + sum_before(__popc(marks));
    for (; marks && next < halo_slots; marks &= marks - 1)
        references[next++] = (word * warp_lanes + __ffs(marks) - 1) << GB_MD_STENCIL_BITS | stencil;
    if (marks)
        atomicOr(tiles.arrays.overflow, GB_MD_FULL_HALO);
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < halo_slots; slot += tile_slots)
        halo_of(tiles, tile)[slot] = references[slot];
}

} // namespace

int gb_md_enqueue_halos(const gb_md_tiles *tiles, void *stream)
{
    const unsigned held = gb_md_cubes_in(tiles->grid, tiles->grid.held_layers);
    launch(of_type(tiles, mark_atoms<float>, mark_atoms<double>), {held, tile_slots, tiles->overlaps}, stream,
           *tiles);
    launch(build_halos, {unsigned(tiles->count), tile_slots, tiles->overlaps}, stream, *tiles);
    return cudaGetLastError();
}
