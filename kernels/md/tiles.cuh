/* Device code's view of the arrays in tiles.h. */
#ifndef GB_KERNELS_MD_TILES_CUH
#define GB_KERNELS_MD_TILES_CUH

#include <type_traits>

#include "kernels/md/tiles.h"
#include "kernels/warp.cuh"

namespace gb_md_device
{

constexpr int tile_slots = GB_MD_TILE_SLOTS;
constexpr int halo_slots = GB_MD_HALO_SLOTS;
constexpr int round_entries = GB_MD_ROUND_ENTRIES;

/*
 * Blocks on an SM, so that some compute while others wait for their halos. Turing has threads for three, and
 * in fp64 a fourth would cost spilled registers.
 */
constexpr int fewest_resident_blocks = 3;
template <typename Real>
#if __CUDA_ARCH__ == 750
constexpr int resident_blocks = fewest_resident_blocks;
#else
constexpr int resident_blocks = sizeof(Real) == sizeof(float) ? 4 : fewest_resident_blocks;
#endif

/* A list entry is a halo slot times this: its byte offset in shared memory. */
constexpr unsigned entry_scale = 16;

/* The first halo slots hold points beyond every cutoff, which pad the lists: one in each group of banks. */
constexpr int padding_slots = round_entries;

/* The reference in a halo slot without an atom: to a position past the stencil, so many tiles away. */
constexpr unsigned no_atom = GB_MD_STENCIL;
constexpr int far_away = 100;

template <typename Real>
struct alignas(16) Point {
    Real at[3];
    std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t> atom;
};

template <typename Real>
__device__ Point<Real> &point_in(const gb_md_atoms &atoms, unsigned tile, unsigned slot)
{
    return static_cast<Point<Real> *>(atoms.points)[tile * tile_slots + slot];
}

template <typename Real>
__device__ Real &velocity_in(const gb_md_atoms &atoms, unsigned tile, unsigned slot, int axis)
{
    return static_cast<Real *>(atoms.velocities)[(tile * 3 + axis) * tile_slots + slot];
}

__device__ inline uint16_t *halo_of(const gb_md_tiles &tiles, unsigned tile)
{
    return tiles.halos + size_t(tile) * halo_slots;
}

/* Round r of the list is at [r * tile_slots]. */
__device__ inline uint4 *list_of(const gb_md_tiles &tiles, unsigned tile, unsigned slot)
{
    return reinterpret_cast<uint4 *>(tiles.lists) + size_t(tile) * GB_MD_LIST_ROUNDS * tile_slots + slot;
}

/* A tile's halo in shared memory. */
template <typename Real>
struct Halo;

template <>
struct Halo<float> {
    float4 xyz[halo_slots];

    /* Nothing reads the fourth word. Storing it as it was loaded saves clearing a register. */
    __device__ void put(unsigned slot, const Point<float> &point)
    {
        xyz[slot] = make_float4(point.at[0], point.at[1], point.at[2], __uint_as_float(point.atom));
    }

    __device__ Point<float> get(unsigned entry) const
    {
        const float4 found = *reinterpret_cast<const float4 *>(reinterpret_cast<const char *>(xyz) + entry);
        return {{found.x, found.y, found.z}, 0};
    }
};

/* Unpadded, to stay within the 48 KiB that every card gives a block. */
template <>
struct Halo<double> {
    double2 xy[halo_slots];
    double z[halo_slots];

    __device__ void put(unsigned slot, const Point<double> &point)
    {
        xy[slot] = make_double2(point.at[0], point.at[1]);
        z[slot] = point.at[2];
    }

    __device__ Point<double> get(unsigned entry) const
    {
        const double2 found = *reinterpret_cast<const double2 *>(reinterpret_cast<const char *>(xy) + entry);
        return {{found.x, found.y,
                 *reinterpret_cast<const double *>(reinterpret_cast<const char *>(z) + entry / 2)},
                0};
    }
};

/*
 * A thread's share of copying a tile's halo, in a block of so many threads. All its loads are in flight
 * together. The constructor reads only what a rebuild writes, so it may run before the points are ready.
 */
template <typename Real, int threads>
struct HaloReader {
    static constexpr int passes = (halo_slots + threads - 1) / threads;
    gb_md_beside sources[passes]; /* each atom's tile, with first_slot moved on to the atom */

    __device__ static bool in_halo(int pass)
    {
        return (pass + 1) * threads <= halo_slots || pass * threads + threadIdx.x < halo_slots;
    }

    __device__ HaloReader(const gb_md_tiles &tiles, unsigned tile)
    {
        /* Lane s holds stencil position s, and a shuffle ignores the rest of a reference. */
        const gb_md_beside beside = tiles.stencils[tile * GB_MD_STENCIL_ROOM + own_lane()];
        const uint16_t *halo = halo_of(tiles, tile) + threadIdx.x;
        unsigned references[passes];
#pragma unroll
        for (int pass = 0; pass < passes; pass++)
            references[pass] = in_halo(pass) ? __ldcs(halo + pass * threads) : no_atom;
#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const unsigned reference = references[pass], slot = reference >> GB_MD_STENCIL_BITS;
            sources[pass] = {__shfl_sync(all_lanes, beside.first_slot, reference) + slot,
                             __shfl_sync(all_lanes, beside.steps, reference)};
        }
    }

    /* By a whole block. Calls take(halo slot, point), with the point as an offset from the tile's centre. */
    template <typename Take>
    __device__ void read(const gb_md_tiles &tiles, Take take) const
    {
        Point<Real> points[passes];
#pragma unroll
        for (int pass = 0; pass < passes; pass++)
            points[pass] = point_in<Real>(tiles.atoms, 0, sources[pass].first_slot);
        /* This and the order below keep the compiler from waiting for one load before it starts another. */
        __syncwarp();
#pragma unroll
        for (int pass = passes - 1; pass >= 0; pass--) {
            for (int axis = 0; axis < 3; axis++)
                points[pass].at[axis] = fma(Real(int8_t(sources[pass].steps >> 8 * axis)),
                                            Real(tiles.grid.side), points[pass].at[axis]);
            if (in_halo(pass))
                take(pass * threads + threadIdx.x, points[pass]);
        }
    }
};

} // namespace gb_md_device

#endif
