/*
 * Deals a warp's items, its vertices or its cut cells, to its lanes, 32 in a round. The items are set bits of
 * the lanes' words, which have anything from none to 96. Dealt evenly, they keep all lanes busy, and every
 * store is contiguous across the warp.
 */
#ifndef GB_KERNELS_MCUBES_DEAL_CUH
#define GB_KERNELS_MCUBES_DEAL_CUH

#include "kernels/mcubes/device.cuh"

__device__ inline uint32_t earlier_lanes()
{
    return (1U << own_lane()) - 1;
}

__device__ inline uint32_t or_over_warp(uint32_t bits)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(all_lanes, bits);
#else
#pragma unroll
    for (unsigned distance = 1; distance < warp_lanes; distance *= 2)
        bits |= __shfl_xor_sync(all_lanes, bits, distance);
    return bits;
#endif
}

/* Where the set bit is that has `earlier` set bits below it; 31 if there is none. */
__device__ inline unsigned nth_bit(uint32_t bits, int earlier)
{
    unsigned at = 0;
#pragma unroll
    for (unsigned width = 16; width > 0; width /= 2)
        if (__popc(bits << (32 - width - at)) <= earlier)
            at += width;
    return at;
}

/* Whose word it is, and the number in the warp of its first item. */
struct holder {
    uint32_t packed;

    __device__ unsigned lane() const
    {
        return packed % warp_lanes;
    }
    __device__ int first() const
    {
        return int(packed / warp_lanes);
    }
};

/* A Hand is a word's bits and its `from`, a holder. All lanes call each function together. */
template <typename Hand>
struct dealer {
    Hand *hands; /* in shared memory, for the words that have items */
    int first;   /* of this lane's items; beyond every round if it has none */
    int reached; /* the last hand that earlier rounds took from */

    __device__ dealer(Hand *memory, Hand own, int own_first, bool has_items)
        : hands(memory), first(has_items ? own_first : INT_MAX / 2), reached(-1)
    {
        const unsigned place = __popc(__ballot_sync(all_lanes, has_items) & earlier_lanes());
        own.from.packed = own_first * warp_lanes + own_lane();
        if (has_items)
            hands[place] = own;
        __syncwarp();
    }

    /* The hand that holds item `start` + lane, or else the nearest. Rounds must come in order. */
    __device__ Hand deal(int start)
    {
        const unsigned ahead = first - start;
        const uint32_t beginnings = or_over_warp(ahead < warp_lanes ? 1U << ahead : 0);
        const int own = reached + __popc(beginnings & (2 * earlier_lanes() + 1));
        reached += __popc(beginnings);
        return hands[max(own, 0)];
    }
};

#endif
