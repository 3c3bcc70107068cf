/* A warp writes the triangles of its words. A cell's position is 32 x its word's lane + its bit. */
#ifndef GB_KERNELS_MCUBES_EMIT_TRIANGLES_CUH
#define GB_KERNELS_MCUBES_EMIT_TRIANGLES_CUH

#include "kernels/mcubes/deal.cuh"
#include "kernels/mcubes/signs.h"

/* A staged triangle has its three edges, as in gb_mc_packed_case, and its cell's position in the top bits. */
constexpr unsigned triangle_bits = 3 * GB_MC_EDGE_BITS, position_shift = 22;

/* The crossed edges of one word along one axis, and the number after that of their last vertex. */
struct __align__(8) crossings
{
    uint32_t edges, end;
};

/* A word for each lane. The one more spreads the banks, and keeps any staged bits within the array. */
using crossing_lines = crossings[GB_MC_LINES][warp_lanes + 1];

struct __align__(8) cell_hand
{
    uint32_t cut;
    holder from;
};

struct triangle_memory {
    cell_hand hands[warp_lanes];
    uint32_t staged[warp_lanes + warp_lanes * GB_MC_MAX_TRIANGLES]; /* those left over, and a round's */
};

/*
 * Puts in shared memory what numbers the vertices on any edge of the warp's cells. Row 1's edges along y
 * belong to no such cell, but their vertices lie between the row's others, so they are counted from the row
 * beyond it.
 */
__device__ inline void share_crossings(crossing_lines &lines, const gb_mc_strip &strip,
                                       const uint32_t ends[4], uint32_t beyond_row_1)
{
#pragma unroll
    for (int row = 0; row < 4; row++) {
        uint32_t end = ends[row];
#pragma unroll
        for (int axis = 0; axis < (row < 2 ? 3 : 4 - row); axis++) {
            const bool in_cell = !(row & axis);
            const uint32_t edges = in_cell ? gb_mc_crossed(&strip, row, axis) : strip.near[1] ^ beyond_row_1;
            if (in_cell)
                lines[gb_mc_line(row, axis)][own_lane()] = {edges, end};
            end -= __popc(edges);
        }
    }
}

/* `rows` are this lane's signs. */
__device__ inline unsigned case_at(const uint32_t rows[4], unsigned position)
{
    const unsigned lane = position / GB_MC_WORD_VOXELS;
    const uint32_t own_firsts = (rows[0] & 1) | (rows[1] & 1) << 1 | (rows[2] & 1) << 2 | (rows[3] & 1) << 3;
    const uint32_t next_firsts = __shfl_sync(all_lanes, own_firsts, lane + 1);
    unsigned inside = 0;
#pragma unroll
    for (int row = 0; row < 4; row++) {
        const uint32_t signs = __shfl_sync(all_lanes, rows[row], lane);
        inside |= (__funnelshift_r(signs, next_firsts >> row, position) & 3) << 2 * row;
    }
    return inside;
}

/* Stages each lane's case, in the lanes' order, and returns how many triangles they have in all. */
__device__ inline int stage_triangles(uint32_t *staged, gb_mc_packed_case packed, unsigned position)
{
    const unsigned count = packed >> GB_MC_COUNT_SHIFT;
    int total = 0;
    /* Votes, unlike shuffles, leave the L1 cache's data path alone. */
#pragma unroll
    for (int digit = 0; 1 << digit <= GB_MC_MAX_TRIANGLES; digit++) {
        const uint32_t votes = __ballot_sync(all_lanes, count >> digit & 1);
        staged += __popc(votes & earlier_lanes()) << digit;
        total += __popc(votes) << digit;
    }
#pragma unroll
    for (unsigned i = 0; i < GB_MC_MAX_TRIANGLES; i++)
        if (i < count)
            staged[i] = uint32_t(packed >> triangle_bits * i) % (1 << triangle_bits) | position
                                                                                           << position_shift;
    return total;
}

/* Turns 32 staged triangles into vertex numbers, a lane for each. Stores those in [begin, end). */
__device__ inline void write_group(const crossing_lines &lines, const uint32_t *staged, int begin, int end,
                                   gb_mc_triangle *group)
{
#pragma unroll
    for (unsigned i = 0; i < 3; i++) {
        const unsigned index = own_lane() + i * warp_lanes, triangle = index / 3;
        const uint32_t edge = staged[triangle] >> index % 3 * GB_MC_EDGE_BITS;
        const unsigned position = (staged[triangle] >> position_shift) + edge / GB_MC_LINES % 2;
        const crossings line = lines[edge % GB_MC_LINES][position / GB_MC_WORD_VOXELS];
        store_if(triangle - begin < unsigned(end - begin), reinterpret_cast<uint32_t *>(group) + index,
                 line.end - __popc(__funnelshift_r(line.edges, 0, position)));
    }
}

/*
 * Writes the triangles of `count` cells, from number `first` of the mesh. They go in the mesh's groups of 32,
 * which fill whole cache lines; what a round leaves over waits for the next.
 */
__device__ inline void write_triangles(const gb_mc_plan &plan, triangle_memory &memory,
                                       const crossing_lines &lines, dealer<cell_hand> cells,
                                       const uint32_t rows[4], uint32_t first, int count)
{
    const int lane = own_lane();
    /* The part of `staged` that is in use. Before it are the places of another warp's triangles. */
    int begin = first % warp_lanes, end = begin;
    gb_mc_triangle *group = plan.mesh.triangles + (first - begin);
#pragma unroll 1
    for (int start = 0; start < count; start += warp_lanes) {
        const cell_hand hand = cells.deal(start);
        const unsigned position =
            hand.from.lane() * GB_MC_WORD_VOXELS + nth_bit(hand.cut, start + lane - hand.from.first());
        const unsigned inside = case_at(rows, position);
        end += stage_triangles(memory.staged + end, __ldg(plan.cases + (start + lane < count ? inside : 0)),
                               position);
        __syncwarp();

        const int least = start + warp_lanes < count ? warp_lanes : 1;
        const uint32_t *staged = memory.staged;
#pragma unroll 1
        for (; end >= least; begin = 0, end -= warp_lanes, staged += warp_lanes, group += warp_lanes)
            write_group(lines, staged, begin, end, group);
        __syncwarp();
        if (lane < end)
            memory.staged[lane] = staged[lane];
        __syncwarp();
    }
}

#endif
