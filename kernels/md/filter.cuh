/*
 * Finds the candidates for eight atoms' lists on the tensor cores: all the halo's atoms that are within
 * reach, and about 1% more. For an atom a and a halo atom b, both rounded to fp16,
 *
 *     |a - b|^2 - reach^2 = (-2 ax, -2 ay, -2 az, 1) . (bx, by, bz, |b|^2) + (|a|^2 - reach^2)
 *
 * is one element of a matrix product, and only its sign is kept. Hopper's tensor cores round the sum only
 * once, so their error is far below the margin. PTX promises less, but a card that rounded each term would
 * lose only pairs at the very edge of the reach, well beyond the cutoff.
 *
 * Four lanes, a quad, serve each atom. A halo slot's bank group is its number modulo 8, and lane t of a quad
 * gets the candidates in groups 2 t and 2 t + 1.
 *
 * Code for architectures before Turing has no such product, and tests pairs one by one where their boxes
 * meet.
 */
#ifndef GB_KERNELS_MD_FILTER_CUH
#define GB_KERNELS_MD_FILTER_CUH

#include <cuda_fp16.h>

#include "kernels/md/tiles.cuh"

namespace gb_md_device
{

constexpr int quad_lanes = 4;
constexpr int warp_atoms = warp_lanes / quad_lanes;
constexpr int bank_groups = round_entries;

/* In a word of candidates, bit i of chunk c and group g stands for halo slot 256 c + 8 i + g. */
constexpr int chunk_slots = 32 * bank_groups;
constexpr int halo_chunks = halo_slots / chunk_slots;

/*
 * Rounding moves a coordinate of a tile's atom, which is below 4, by up to 2^-10, and one of a halo's, which
 * is below 8, by 2^-9. That changes a distance by at most 0.0051. The squares are rounded down.
 */
constexpr float filter_reach = GB_MD_REACH + 0.0052;

template <typename Real>
__device__ bool within_reach(const Point<Real> &self, const Point<Real> &other)
{
    Real excess = Real(-GB_MD_REACH * GB_MD_REACH);
    for (int axis = 0; axis < 3; axis++)
        excess += (self.at[axis] - other.at[axis]) * (self.at[axis] - other.at[axis]);
    return excess < 0;
}

/* Two fp16 numbers in a register. */
__device__ inline unsigned pack(__half low, __half high)
{
    return __half_as_ushort(low) | unsigned(__half_as_ushort(high)) << 16;
}

struct RoundedPoint {
    float at[3], squared;

    template <typename Real>
    __device__ explicit RoundedPoint(const Point<Real> &point)
    {
        for (int axis = 0; axis < 3; axis++)
            at[axis] = __half2float(__float2half_rn(float(point.at[axis])));
        squared = at[0] * at[0] + at[1] * at[1] + at[2] * at[2];
    }
};

/*
 * An atom as a lane's part of a 16 x 8 matrix and of the sum's first term. A column of the other matrix holds
 * two halo atoms. Row r has the atom of quad r beside the first of them, and row r + 8 beside the second.
 */
struct FilterAtom {
    unsigned upper_row, lower_row, upper_term, lower_term;

    template <typename Real>
    __device__ explicit FilterAtom(const Point<Real> &exact)
    {
        const RoundedPoint point(exact);
        const unsigned lane = own_lane() % quad_lanes;
        const unsigned factors = pack(__float2half_rn(-2 * (lane % 2 ? point.at[2] : point.at[0])),
                                      __float2half_rn(lane % 2 ? 1 : -2 * point.at[1]));
        const __half term = __float2half_rd(point.squared - filter_reach * filter_reach);
        upper_row = lane < 2 ? factors : 0;
        lower_row = lane < 2 ? 0 : factors;
        upper_term = pack(term, term);
        /* The same value. If the compiler knew that, it would copy it to a register pair for every product.
         */
        lower_term = __shfl_xor_sync(all_lanes, upper_term, 1);
    }

    /* By a whole warp. A byte of ones for each candidate: two in this lane's even group, then two in its odd.
     */
    __device__ unsigned test(unsigned columns) const
    {
        unsigned upper = 0, lower = 0, signs;
#if __CUDA_ARCH__ >= 750
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%5, %6};"
                     : "=r"(upper), "=r"(lower)
                     : "r"(upper_row), "r"(lower_row), "r"(columns), "r"(upper_term), "r"(lower_term));
#endif
        asm("prmt.b32 %0, %1, %2, 0xfbd9;" : "=r"(signs) : "r"(upper), "r"(lower));
        return signs;
    }
};

/* A halo in shared memory, in the order in which lanes take it. A product covers 16 slots. */
template <typename Real>
struct TensorFilter {
    using Atom = FilterAtom;
    static constexpr int block_warps = 8;
    static constexpr size_t most_shared_bytes = 64 << 10; /* what Turing gives a block */

    uint4 columns[halo_chunks][4][warp_lanes]; /* four products in each */

    __device__ void put(unsigned slot, const Point<Real> &exact)
    {
        const RoundedPoint point(exact);
        const unsigned bit = slot % chunk_slots / bank_groups, product = bit / 16 * 8 + bit % 8;
        const unsigned lane = slot % bank_groups * quad_lanes + bit / 8 % 2 * 2;
        unsigned *words = &columns[slot / chunk_slots][product / 4][lane].x + product % 4;
        words[0] = pack(__float2half_rn(point.at[0]), __float2half_rn(point.at[1]));
        words[4] = pack(__float2half_rn(point.at[2]), __float2half_rd(point.squared));
    }

    /* 16 bits of the even group's word, below the same 16 of the odd group's. */
    __device__ unsigned search_half(const FilterAtom &atom, int chunk, int half) const
    {
        const uint4 low = columns[chunk][2 * half][own_lane()],
                    high = columns[chunk][2 * half + 1][own_lane()];
        const unsigned products[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        unsigned found = 0;
#pragma unroll
        for (int i = 0; i < 8; i++)
            found |= atom.test(products[i]) & 0x01010101U << i;
        return found;
    }

    /* By a whole warp: the words of this lane's two groups, the even one first unless `odd_first`. */
    __device__ uint2 search(const Halo<Real> &, const FilterAtom &atom, int chunk, bool odd_first) const
    {
        constexpr unsigned even_bytes = 0x5410, odd_bytes = 0x7632;
        const unsigned low = search_half(atom, chunk, 0), high = search_half(atom, chunk, 1);
        return make_uint2(__byte_perm(low, high, odd_first ? odd_bytes : even_bytes),
                          __byte_perm(low, high, odd_first ? even_bytes : odd_bytes));
    }
};

/* The smallest box that holds the points of some lanes. */
struct Box {
    float low[3], high[3];

    /* By a whole warp: of the lanes whose numbers differ only in the bits from `first` to below `end`. */
    template <typename Real>
    __device__ static Box around(const Point<Real> &point, unsigned first, unsigned end)
    {
        Box box;
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            float low = float(point.at[axis]), high = low;
#pragma unroll
            for (unsigned bit = first; bit < end; bit *= 2) {
                low = fminf(low, __shfl_xor_sync(all_lanes, low, bit));
                high = fmaxf(high, __shfl_xor_sync(all_lanes, high, bit));
            }
            box.low[axis] = low;
            box.high[axis] = high;
        }
        return box;
    }
};

/*
 * The same interface, without tensor cores. A row is the eight slots that have the same bit of their words.
 * Atoms in a row lie close together, as do a warp's, so most rows are ruled out by their boxes.
 */
template <typename Real>
struct PlainFilter {
    static constexpr int block_warps = 4;
    static constexpr size_t most_shared_bytes = 48 << 10; /* what every card gives a block */

    struct Atom {
        Point<Real> point;
        Box warps_box;

        __device__ explicit Atom(const Point<Real> &exact)
            : point(exact), warps_box(Box::around(exact, quad_lanes, warp_lanes))
        {
        }
    };

    __half2 row_bounds[3][halo_slots / bank_groups]; /* low and high, rounded outwards */

    /* By a whole warp, for consecutive slots. */
    __device__ void put(unsigned slot, const Point<Real> &point)
    {
        const Box box = Box::around(point, 1, bank_groups);
        if (slot % bank_groups == 0)
            for (int axis = 0; axis < 3; axis++)
                row_bounds[axis][slot / bank_groups] =
                    __halves2half2(__float2half_rd(box.low[axis]), __float2half_ru(box.high[axis]));
    }

    __device__ bool is_near(const Box &box, unsigned row) const
    {
        float squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            const float2 bounds = __half22float2(row_bounds[axis][row]);
            const float gap = fmaxf(fmaxf(box.low[axis] - bounds.y, bounds.x - box.high[axis]), 0);
            squared += gap * gap;
        }
        return squared < filter_reach * filter_reach;
    }

    __device__ static unsigned test(const Halo<Real> &halo, const Atom &atom, unsigned first_slot, int bit)
    {
        return unsigned(within_reach(atom.point, halo.get((first_slot + bit * bank_groups) * entry_scale)))
               << bit;
    }

    /* Takes the near rows from both ends, so that four reads are in flight. */
    __device__ uint2 search(const Halo<Real> &halo, const Atom &atom, int chunk, bool odd_first) const
    {
        const unsigned even = chunk * chunk_slots + own_lane() % quad_lanes * 2;
        unsigned rows = __ballot_sync(all_lanes, is_near(atom.warps_box, chunk * warp_lanes + own_lane()));
        uint2 found = {0, 0};
        while (rows) {
            const int bits[] = {__ffs(rows) - 1, 31 - __clz(rows)};
#pragma unroll
            for (const int bit : bits) {
                found.x |= test(halo, atom, even + odd_first, bit);
                found.y |= test(halo, atom, even + !odd_first, bit);
                rows &= ~(1U << bit);
            }
        }
        return found;
    }
};

} // namespace gb_md_device

#endif
