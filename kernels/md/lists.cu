/*
 * Builds each atom's neighbour list from its tile's halo. A warp takes eight atoms at a time. It gets their
 * candidates from filter.cuh, and keeps those that are within reach in the case's own precision.
 *
 * Shared memory serves 16-byte reads to eight lanes at once, if they are in eight different groups of banks.
 * So entry e of each round of slot s is in group e ^ s % 8 wherever it can be. A group with more candidates
 * than the list has rounds spills the rest into the gaps that the other groups leave, and padding fills what
 * remains. Each lane of an atom's quad handles two groups, which make one 32-bit word of every round.
 */
#include <algorithm>

#include "kernels/md/filter.cuh"
#include "kernels/md/launch.cuh"

using namespace gb_md_device;

namespace
{

constexpr int lane_groups = bank_groups / quad_lanes;
constexpr int most_rounds = GB_MD_LIST_ROUNDS;
constexpr int spill_room = 32; /* several times what an atom of the liquid spills */

template <typename Real, typename Filter>
struct Workspace {
    Halo<Real> halo;
    Filter filter;
    unsigned words[Filter::block_warps][lane_groups][halo_chunks][warp_lanes];
    uint16_t spills[Filter::block_warps * warp_atoms][spill_room];
};

/* An atom's candidates in one bank group: a stack of the chunks that have any, with their words. */
struct Candidates {
    static constexpr unsigned chunk_bytes = warp_lanes * sizeof(unsigned);
    char *words; /* chunk c's is at c * chunk_bytes */
    unsigned padding;
    int count = 0;
    unsigned stack = 0; /* three bits a chunk, times chunk_bytes */
    unsigned word = 0, first_entry = 0;

    __device__ unsigned &word_at(unsigned offset) const
    {
        return *reinterpret_cast<unsigned *>(words + offset);
    }

    __device__ void push(int chunk, unsigned found)
    {
        word_at(chunk * chunk_bytes) = found;
        count += __popc(found);
        if (found)
            stack = stack * 8 + chunk * chunk_bytes;
    }

    /* Takes one and returns its entry. With none left this is safe, and the result means nothing. */
    __device__ unsigned pop()
    {
        if (word == 0) {
            const unsigned offset = stack & 7 * chunk_bytes;
            word = word_at(offset);
            first_entry = offset * (chunk_slots * entry_scale / chunk_bytes) + padding;
            stack /= 8;
        }
        unsigned bit;
        asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(word));
        word ^= __funnelshift_l(0, 1, bit);
        return first_entry + bit * bank_groups * entry_scale;
    }
};

using LaneCandidates = Candidates[lane_groups];

/* The sum over this lane and those before it in its quad. */
__device__ int quad_running_sum(int value)
{
    for (unsigned distance = 1; distance < quad_lanes; distance *= 2) {
        const int earlier = __shfl_up_sync(all_lanes, value, distance, quad_lanes);
        if (own_lane() % quad_lanes >= distance)
            value += earlier;
    }
    return value;
}

__device__ int quad_sum(int value)
{
    value += __shfl_xor_sync(all_lanes, value, 1);
    return value + __shfl_xor_sync(all_lanes, value, 2);
}

__device__ int spills_of(const LaneCandidates &groups, int rounds)
{
    return max(groups[0].count - rounds, 0) + max(groups[1].count - rounds, 0);
}

/* The atom itself is no candidate, and an empty slot has none. */
template <typename Real, typename Filter>
__device__ void find_candidates(const Workspace<Real, Filter> &work, const Point<Real> &self, unsigned slot,
                                bool occupied, LaneCandidates &groups)
{
    const typename Filter::Atom atom(self);
    constexpr int own_chunks = (padding_slots + tile_slots + chunk_slots - 1) / chunk_slots;
    const unsigned own = padding_slots + slot;
    /* A lane's first group is even or odd as the slot is, so the atom is never in its second. */
    const unsigned own_bit =
        groups[0].padding == own % bank_groups * entry_scale ? 1U << own / bank_groups % 32 : 0;
#pragma unroll
    for (int chunk = 0; chunk < halo_chunks; chunk++) {
        uint2 found = work.filter.search(work.halo, atom, chunk, slot % 2);
        if (chunk < own_chunks && chunk == own / chunk_slots)
            found.x &= ~own_bit;
        groups[0].push(chunk, found.x);
        groups[1].push(chunk, found.y);
    }
    if (!occupied)
        groups[0].count = groups[1].count = 0;
}

/* The fewest rounds that hold the candidates, or all if that would spill too many. 0 if the list is full. */
__device__ int choose_rounds(const gb_md_tiles &tiles, LaneCandidates &groups)
{
    const int fewest = (quad_sum(groups[0].count + groups[1].count) + round_entries - 1) / round_entries;
    const int spills = quad_sum(spills_of(groups, fewest) | spills_of(groups, most_rounds) << 16);
    if (fewest <= most_rounds && spills >> 16 <= spill_room)
        return (spills & 0xffff) <= spill_room ? fewest : most_rounds;
    atomicOr(tiles.arrays.overflow, GB_MD_FULL_LIST);
    groups[0].count = groups[1].count = 0;
    return 0;
}

/* The quad's spills, and which of them a lane's gaps take. */
struct Spills {
    uint16_t *entries;
    int count;
    int first_gap[lane_groups];

    /* By a whole warp. Leaves no group with more candidates than rounds. */
    __device__ void take(LaneCandidates &groups, int rounds)
    {
        const int first_gaps = max(rounds - groups[0].count, 0);
        const int own = spills_of(groups, rounds) | (first_gaps + max(rounds - groups[1].count, 0)) << 16;
        const int running = quad_running_sum(own);
        count = __shfl_sync(all_lanes, running, quad_lanes - 1, quad_lanes) & 0xffff;
        first_gap[0] = (running - own) >> 16;
        first_gap[1] = first_gap[0] + first_gaps;
        uint16_t *next = entries + ((running - own) & 0xffff);
#pragma unroll
        for (Candidates &group : groups)
#pragma unroll 1
            for (; group.count > rounds; group.count--)
                *next++ = group.pop();
        __syncwarp();
    }
};

/* Spills go to the last rounds, where their bank conflicts coincide with those of other lists. */
template <typename Real>
__device__ void write_list(const Halo<Real> &halo, const Point<Real> &self, LaneCandidates &groups,
                           const Spills &spills, int rounds, unsigned *list_word)
{
    int gaps[] = {spills.first_gap[0] + rounds, spills.first_gap[1] + rounds};
#pragma unroll 1
    for (int round = 0; round < rounds; round++, list_word += tile_slots * quad_lanes) {
        unsigned entries[lane_groups];
#pragma unroll
        for (int i = 0; i < lane_groups; i++) {
            const unsigned popped = groups[i].pop();
            const bool is_gap = round >= groups[i].count, is_filled = --gaps[i] < spills.count;
            unsigned entry = is_gap ? groups[i].padding : popped;
            if (is_gap & is_filled)
                entry = spills.entries[gaps[i]];
            entries[i] = within_reach(self, halo.get(entry)) ? entry : groups[i].padding;
        }
        *list_word = entries[0] | entries[1] << 16;
    }
}

/* By a whole warp, with one slot in each quad. */
template <typename Real, typename Filter>
__device__ void build_list(const gb_md_tiles &tiles, Workspace<Real, Filter> &work, unsigned slot,
                           bool occupied)
{
    const unsigned tile = blockIdx.x, lane = own_lane() % quad_lanes;
    const Point<Real> self = work.halo.get((padding_slots + slot) * entry_scale);
    LaneCandidates groups;
    for (int i = 0; i < lane_groups; i++) {
        groups[i].words = reinterpret_cast<char *>(&work.words[threadIdx.x / warp_lanes][i][0][own_lane()]);
        groups[i].padding = (lane_groups * lane + (i ^ own_lane() / quad_lanes % 2)) * entry_scale;
    }
    find_candidates(work, self, slot, occupied, groups);
    const int rounds = choose_rounds(tiles, groups);
    Spills spills = {work.spills[threadIdx.x / quad_lanes]};
    spills.take(groups, rounds);
    unsigned *list_word = &list_of(tiles, tile, slot)->x + (lane ^ slot % bank_groups / lane_groups);
    write_list(work.halo, self, groups, spills, rounds, list_word);
    if (lane == 0)
        tiles.rounds[tile * tile_slots + slot] = rounds;
    __syncwarp();
}

/* The blocks of a column of the grid share a tile's atoms. */
template <typename Real, typename Filter>
__global__ __launch_bounds__(Filter::block_warps *warp_lanes,
                             resident_blocks<Real>) void build_lists(gb_md_tiles tiles)
{
    extern __shared__ uint4 shared[];
    auto &work = *reinterpret_cast<Workspace<Real, Filter> *>(shared);
    await_previous();
    const unsigned count = tiles.atom_counts[blockIdx.x];
    const HaloReader<Real, Filter::block_warps * warp_lanes> reader(tiles, blockIdx.x);
    reader.read(tiles, [&](unsigned slot, const Point<Real> &point) {
        work.halo.put(slot, point);
        work.filter.put(slot, point);
    });
    __syncthreads();
    const unsigned warp = threadIdx.x / warp_lanes * gridDim.y + blockIdx.y;
    const unsigned warps = gridDim.y * Filter::block_warps;
    for (unsigned first = warp * warp_atoms; first < count; first += warps * warp_atoms) {
        const unsigned slot = first + own_lane() / quad_lanes;
        build_list(tiles, work, slot, slot < count);
    }
}

template <typename Real, typename Filter>
cudaError_t enqueue_with(const gb_md_tiles *tiles, void *stream)
{
    constexpr size_t shared_bytes = sizeof(Workspace<Real, Filter>);
    static_assert(shared_bytes <= Filter::most_shared_bytes, "some card could not build lists");
    /* Each block copies the whole halo, so a tile gets several only if the SMs have room for them at once. */
    const int tile_blocks = std::clamp(fewest_resident_blocks * tiles->sms / tiles->count, 1,
                                       tile_slots / (Filter::block_warps * warp_atoms));
    const auto kernel = build_lists<Real, Filter>;
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared_bytes));
    launch(kernel,
           {dim3(tiles->count, tile_blocks), Filter::block_warps * warp_lanes, tiles->overlaps, shared_bytes},
           stream, *tiles);
    return cudaGetLastError();
}

template <typename Real>
cudaError_t enqueue_in(const gb_md_tiles *tiles, void *stream)
{
    return tiles->tensor_filter ? enqueue_with<Real, TensorFilter<Real>>(tiles, stream)
                                : enqueue_with<Real, PlainFilter<Real>>(tiles, stream);
}

} // namespace

int gb_md_enqueue_lists(const gb_md_tiles *tiles, void *stream)
{
    return tiles->fp64 ? enqueue_in<double>(tiles, stream) : enqueue_in<float>(tiles, stream);
}
