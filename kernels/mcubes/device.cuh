/* What the stages' device code shares. */
#ifndef GB_KERNELS_MCUBES_DEVICE_CUH
#define GB_KERNELS_MCUBES_DEVICE_CUH

#include "kernels/mcubes/stages.h"

constexpr unsigned warp_lanes = 32, all_lanes = ~0U;

constexpr unsigned divide_up(size_t items, size_t each)
{
    return unsigned((items + each - 1) / each);
}

/* For kernels that loop over their items: one block for each piece of work, up to as many as the job's SMs
 * hold at once. */
inline unsigned looping_blocks(const gb_job *job, size_t pieces, unsigned block_threads)
{
    const size_t resident = divide_up(size_t(job->traits.sms) * job->traits.threads_per_sm, block_threads);
    return unsigned(pieces < resident ? pieces : resident);
}

__device__ inline unsigned own_lane()
{
    return threadIdx.x % warp_lanes;
}

__device__ inline uint32_t divide(uint32_t number, gb_mc_divisor divisor)
{
    return uint32_t(uint64_t(number) * divisor.factor >> divisor.shift);
}

/* The coordinates of a word's first voxel. */
__device__ inline void locate(const gb_mc_plan &plan, uint32_t word, int at[3])
{
    const uint32_t row = divide(word, plan.by_row_words);
    at[2] = divide(row, plan.by_plane_rows);
    at[1] = row - at[2] * plan.volume.size[1];
    at[0] = word * GB_MC_WORD_VOXELS - row * plan.volume.pitch;
}

/* The sum over this lane and those before it. */
template <typename Number>
__device__ inline Number running_sum(Number value)
{
#pragma unroll
    for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
        const Number earlier = __shfl_up_sync(all_lanes, value, distance);
        if (own_lane() >= distance)
            value += earlier;
    }
    return value;
}

/* Streaming stores. Written as C, each would become a branch round all that leads to it. */
__device__ inline void store_if(bool wanted, uint32_t *to, uint32_t value)
{
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.cs.u32 [%1], %2; }" ::"r"(int(wanted)),
                 "l"(to), "r"(value));
}

__device__ inline void store_if(bool wanted, float2 *to, float2 value)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.cs.v2.f32 [%1], {%2, %3}; }" ::"r"(int(wanted)),
        "l"(to), "f"(value.x), "f"(value.y));
}

#endif
