/*
 * A block takes a Sturm count at each of its points. Two warps run down the top half of the matrix while two
 * run up the bottom half at the same points, which halves the serial chain of a count at no cost in work.
 */
#ifndef GB_KERNELS_BISECT_COUNT_CUH
#define GB_KERNELS_BISECT_COUNT_CUH

#include "kernels/bisect/device.h"
#include "kernels/bisect/sturm.cuh"

namespace sturm
{

constexpr int half_threads = GB_BISECT_BLOCK_POINTS;
constexpr int block_threads = 2 * half_threads;
constexpr int tile_rows = GB_BISECT_TILE_ROWS;

/* On an SM, for launch bounds. More would leave too few registers to load rows well ahead of their use. */
constexpr int resident_blocks = 4;

/* The rows that one 16-byte load brings. */
template <typename Real>
struct alignas(16) Packet {
    static constexpr int rows = 8 / sizeof(Real);
    struct {
        Real diagonal, coupling;
    } row[rows];
};

template <typename Real>
__device__ void run_tile(const Packet<Real> *tile, Real x, Minors<Real> &minors)
{
    constexpr int packet_rows = Packet<Real>::rows;
#pragma unroll 2 /* more, and the fp64 loop slows by half */
    for (int start = 0; start < tile_rows / packet_rows; start += tally_rows / packet_rows) {
#pragma unroll
        for (int i = 0; i < tally_rows; i += packet_rows) {
            const Packet<Real> packet = tile[start + i / packet_rows];
            for (const auto &row : packet.row)
                minors.advance(row.diagonal, row.coupling, x);
            if ((i + packet_rows) % rescale_rows<Real> == 0)
                minors.rescale();
        }
        minors.tally();
    }
}

/* Streams one half through shared memory, fetching each tile while the one before it is in use. */
template <typename Real>
__device__ void run_half(const gb_bisect_device &device, int half, Real x, Minors<Real> &minors)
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

} // namespace sturm

#endif
