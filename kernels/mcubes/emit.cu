/*
 * Writes the mesh. A warp takes 31 words, a lane each; the last lane holds the word after them, which the
 * last cell reaches into. The lanes list their crossed edges, and later their cut cells, in shared memory,
 * and then share the list evenly, so that all work alike and every store is contiguous across the warp.
 */
#include "kernels/mcubes/device.cuh"
#include "kernels/mcubes/signs.h"
#include "kernels/mcubes/vertex.h"

namespace
{

constexpr unsigned block_threads = 256, block_warps = block_threads / warp_lanes, warp_words = warp_lanes - 1;
constexpr unsigned list_length = 256;
constexpr unsigned vertex_pieces = sizeof(gb_mc_vertex) / sizeof(float2);
/* Stores start on a 32-byte sector, so that none is written in two parts. */
constexpr unsigned aligned_vertices = 4, aligned_indices = 8;

static_assert(list_length >= 3 * GB_MC_WORD_VOXELS, "any one word must fit the list");

/* The crossed edges of one word along one axis, and the number after that of their last vertex. */
struct __align__(8) crossings
{
    uint32_t edges, end;
};

/* A position is 32 x lane + bit. */
struct warp_memory {
    uint16_t list[list_length];
    union {
        float2 vertices[warp_lanes * vertex_pieces];
        uint2 triangles[warp_lanes * GB_MC_MAX_TRIANGLES]; /* as in gb_mc_packed_case */
    };
    uint4 rows[warp_lanes];
    crossings lines[8 * GB_MC_LINE_PITCH];
};

/* Streaming stores. Written as C, each would become a branch round all that leads to it. */
__device__ void store_if(bool wanted, uint32_t *to, uint32_t value)
{
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.cs.u32 [%1], %2; }" ::"r"(int(wanted)),
                 "l"(to), "r"(value));
}

__device__ void store_if(bool wanted, float2 *to, float2 value)
{
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %0, 0; @p st.global.cs.v2.f32 [%1], {%2, %3}; }" ::"r"(int(wanted)),
        "l"(to), "f"(value.x), "f"(value.y));
}

/* Lists the set bits, in order, just before `end`, and returns where they start. */
__device__ uint16_t *list_bits(uint32_t bits, uint32_t tag, uint16_t *end)
{
    while (bits) {
        const int bit = 31 - __clz(bits);
        bits ^= 1U << bit;
        *--end = uint16_t(tag + bit);
    }
    return end;
}

/*
 * This lane has the items [begin, end) of the warp's. Fills the list with those of as many lanes as fit,
 * which is all of them unless the volume is noisy, uses it, and goes on until none is left.
 */
template <typename Fill, typename Use>
__device__ void in_batches(uint16_t *list, uint32_t begin, uint32_t end, Fill fill, Use use)
{
    const uint32_t total = __shfl_sync(all_lanes, end, warp_words - 1);
    for (uint32_t done = 0; done < total;) {
        const bool fits = begin >= done && end <= min(done + list_length, total);
        if (fits)
            fill(list + (end - done));
        const uint32_t stop = __shfl_sync(all_lanes, end, 31 - __clz(__ballot_sync(all_lanes, fits)));
        __syncwarp();
        use(done, stop - done);
        __syncwarp();
        done = stop;
    }
}

template <gb_mc_voxel type>
__device__ gb_mc_vertex vertex_of(const gb_mc_plan &plan, uint32_t first_word, uint32_t listed)
{
    const uint32_t word = first_word + listed / GB_MC_WORD_VOXELS % warp_lanes,
                   bit = listed % GB_MC_WORD_VOXELS;
    int at[3];
    locate(plan, word, at);
    at[0] += bit;
    const char *voxel = static_cast<const char *>(plan.volume.data) +
                        (size_t(word) * GB_MC_WORD_VOXELS + bit) * gb_mc_voxel_bytes(type);
    const int axis = listed / (GB_MC_WORD_VOXELS * warp_lanes);
    return gb_mc_make_vertex(&plan.volume, type, voxel, at, axis, plan.margin);
}

template <gb_mc_voxel type>
__device__ void write_vertices(const gb_mc_plan &plan, warp_memory &memory, uint32_t first_word,
                               uint32_t first, int count)
{
    const int lane = threadIdx.x % warp_lanes;
    int start = -int(first % aligned_vertices);
    float2 *out = reinterpret_cast<float2 *>(plan.mesh.vertices + (first + start)) + lane;
    for (; start < count; start += warp_lanes, out += vertex_pieces * warp_lanes) {
        /* Lanes outside the list repeat a vertex, which is not stored. */
        const gb_mc_vertex vertex =
            vertex_of<type>(plan, first_word, memory.list[min(unsigned(start + lane), unsigned(count - 1))]);
        float2 *staged = memory.vertices + lane * vertex_pieces;
        staged[0] = {vertex.position[0], vertex.position[1]};
        staged[1] = {vertex.position[2], vertex.normal[0]};
        staged[2] = {vertex.normal[1], vertex.normal[2]};
        __syncwarp();
#pragma unroll
        for (unsigned i = 0; i < vertex_pieces * warp_lanes; i += warp_lanes)
            store_if(start * vertex_pieces + lane + i < count * vertex_pieces, out + i,
                     memory.vertices[lane + i]);
        __syncwarp();
    }
}

__device__ unsigned case_of(const warp_memory &memory, uint32_t position)
{
    const uint32_t lane = position / GB_MC_WORD_VOXELS;
    const uint4 rows = memory.rows[lane];
    const uint4 next =
        position % GB_MC_WORD_VOXELS == GB_MC_WORD_VOXELS - 1 ? memory.rows[lane + 1] : uint4{};
    return (__funnelshift_r(rows.x, next.x, position) & 3) +
           (__funnelshift_r(rows.y, next.y, position) & 3) * 4 +
           (__funnelshift_r(rows.z, next.z, position) & 3) * 16 +
           (__funnelshift_r(rows.w, next.w, position) & 3) * 64;
}

/* Stages the triangles of one cell for each lane that has one, and returns how many there are in all. */
__device__ unsigned stage_triangles(const gb_mc_plan &plan, warp_memory &memory, const uint16_t *cell,
                                    bool has_cell)
{
    const uint32_t position = has_cell ? *cell : 0;
    const uint4 *pairs =
        reinterpret_cast<const uint4 *>(plan.cases + (has_cell ? case_of(memory, position) : 0));
    uint4 pair = __ldg(pairs);
    const unsigned count = pair.y >> 16, end = running_sum(count);
    uint2 *staged = memory.triangles + (end - count);
#pragma unroll
    for (unsigned i = 0; i < GB_MC_MAX_TRIANGLES; i++) {
        if (i < count) {
            if (i > 0 && i % 2 == 0)
                pair = __ldg(pairs + i / 2);
            staged[i] = {(i % 2 ? pair.z : pair.x) + position * 0x10001,
                         (i % 2 ? pair.w : pair.y) + position};
        }
    }
    return __shfl_sync(all_lanes, end, warp_lanes - 1);
}

/* Where a staged index is, at four fields to a triangle: 4 / 3 of it, rounded down. From -96 up. */
__device__ int field_of(int index)
{
    constexpr unsigned four_thirds = (4 << 16) / 3 + 1;
    return int(unsigned(index + 96) * four_thirds >> 16) - 128;
}

/* Turns the staged edges into vertex numbers, a lane for each. */
__device__ void write_triangles(const gb_mc_plan &plan, const warp_memory &memory, uint32_t first, int count)
{
    /* Three stores of the warp cover 32 triangles, so each lane keeps its three places among their fields. */
    const int start = int(threadIdx.x % warp_lanes) - int(3 * first % aligned_indices);
    const uint16_t *fields[3];
#pragma unroll
    for (int i = 0; i < 3; i++)
        fields[i] =
            reinterpret_cast<const uint16_t *>(memory.triangles) + field_of(start + i * int(warp_lanes));
    uint32_t *out = plan.mesh.triangles[first].vertex + start;
    int left = 3 * count - start;
    bool started = start >= 0;
#pragma unroll 1
    for (; left > 0; left -= 3 * warp_lanes, out += 3 * warp_lanes) {
#pragma unroll
        for (int i = 0; i < 3; i++) {
            const bool wanted = left > i * int(warp_lanes) && (i > 0 || started);
            const uint32_t edge = wanted ? *fields[i] : 0;
            const crossings line = memory.lines[edge / GB_MC_WORD_VOXELS];
            const uint32_t number = line.end - __popc(__funnelshift_r(line.edges, 0, edge));
            store_if(wanted, out + i * warp_lanes, number);
            fields[i] += 4 * warp_lanes;
        }
        started = true;
    }
}

/*
 * Puts in shared memory what numbers the vertices on any edge of the warp's cells. Row 1's edges along y
 * belong to no such cell, but their vertices lie between the row's others, so they are counted from the row
 * beyond it.
 */
__device__ void share_crossings(warp_memory &memory, const gb_mc_strip &strip, const uint32_t ends[4],
                                uint32_t beyond_row_1)
{
    const unsigned lane = threadIdx.x % warp_lanes;
    memory.rows[lane] = {strip.near[0], strip.near[1], strip.near[2], strip.near[3]};
#pragma unroll
    for (int row = 0; row < 4; row++) {
        uint32_t end = ends[row];
#pragma unroll
        for (int axis = 0; axis < (row < 2 ? 3 : 4 - row); axis++) {
            const bool in_cell = !(row & axis);
            const uint32_t edges = in_cell ? gb_mc_crossed(&strip, row, axis) : strip.near[1] ^ beyond_row_1;
            if (in_cell)
                memory.lines[gb_mc_line(row, axis) * GB_MC_LINE_PITCH + lane] = {edges, end};
            end -= __popc(edges);
        }
    }
}

/*
 * A layer is a whole number of warps' words, as near as can be to a plane. A block takes the same place in
 * several layers, so that its warps read many of the same voxels.
 */
constexpr unsigned block_layers = 4, layer_warps = block_warps / block_layers;

struct layering {
    uint32_t blocks; /* along a layer */
    gb_mc_divisor by_blocks;
};

__device__ uint32_t first_word_of(const layering &layers, uint32_t warp)
{
    const uint32_t stack = divide(blockIdx.x, layers.by_blocks);
    const uint32_t block = blockIdx.x + (stack * (block_layers - 1) + warp / layer_warps) * layers.blocks;
    return (block * layer_warps + warp % layer_warps) * warp_words;
}

template <gb_mc_voxel type>
__global__ void __launch_bounds__(block_threads, 4) emit(const gb_mc_plan plan, const layering layers)
{
    __shared__ warp_memory memories[block_warps];
    /* The shuffle tells the compiler that the whole warp has one value. */
    const uint32_t warp = __shfl_sync(all_lanes, threadIdx.x / warp_lanes, 0);
    auto &memory = memories[warp];
    const uint32_t lane = threadIdx.x % warp_lanes, tag = lane * GB_MC_WORD_VOXELS;
    const uint32_t first_word = first_word_of(layers, warp);
    const uint32_t word = min(first_word + lane, plan.words - 1);
    const bool owns = lane < warp_words && first_word + lane < plan.words;

    int at[3];
    locate(plan, word, at);
    const gb_mc_strip strip = gb_mc_load_strip(&plan.volume, plan.signs, word, at);
    const uint32_t beyond_row_1 =
        plan.signs[at[1] + 2 < plan.volume.size[1] ? 2 * strip.word[1] - word : strip.word[1]];
    uint32_t ends[4];
#pragma unroll
    for (int row = 0; row < 4; row++)
        ends[row] = plan.section_starts[strip.word[row] / GB_MC_SECTION_WORDS].vertex +
                    (plan.offsets[strip.word[row]] & 0xffff);
    uint32_t triangle = plan.section_starts[word / GB_MC_SECTION_WORDS].triangle + (plan.offsets[word] >> 16);

    const uint32_t owned = owns & gb_mc_mesh_fits(&plan.mesh) ? ~0U : 0;
    const uint32_t vertices = gb_mc_count_vertices(&strip) & owned, cells = gb_mc_cut_cells(&strip) & owned;
    if (!__any_sync(all_lanes, vertices | cells))
        return;
    share_crossings(memory, strip, ends, beyond_row_1);
    triangle = __shfl_sync(all_lanes, triangle, 0);

    const uint32_t first_vertex = __shfl_sync(all_lanes, ends[0] - vertices, 0), end = ends[0] - first_vertex;
    in_batches(
        memory.list, end - vertices, end,
        [&](uint16_t *list_end) {
#pragma unroll
            for (int axis = 0; axis < 3; axis++)
                list_end = list_bits(gb_mc_crossed(&strip, 0, axis) & owned,
                                     axis * warp_lanes * GB_MC_WORD_VOXELS + tag, list_end);
        },
        [&](uint32_t done, uint32_t count) {
            write_vertices<type>(plan, memory, first_word, first_vertex + done, count);
        });

    const uint32_t cells_end = running_sum<uint32_t>(__popc(cells));
    in_batches(
        memory.list, cells_end - __popc(cells), cells_end,
        [&](uint16_t *list_end) { list_bits(cells, tag, list_end); },
        [&](uint32_t, uint32_t count) {
            for (uint32_t first = 0; first < count; first += warp_lanes) {
                const unsigned staged =
                    stage_triangles(plan, memory, memory.list + first + lane, first + lane < count);
                __syncwarp();
                write_triangles(plan, memory, triangle, staged);
                __syncwarp();
                triangle += staged;
            }
        });
}

template <gb_mc_voxel type>
int enqueue(const gb_job *job, const gb_mc_plan *plan)
{
    const double plane_words = double(plan->words) / plan->volume.size[2];
    const uint32_t along_layer = uint32_t(fmax(round(plane_words / (layer_warps * warp_words)), 1));
    const layering layers = {along_layer, gb_mc_make_divisor(along_layer)};
    const unsigned blocks =
        divide_up(plan->words, size_t(along_layer) * block_warps * warp_words) * along_layer;
    emit<type><<<blocks, block_threads, 0, cudaStream_t(job->stream)>>>(*plan, layers);
    return cudaGetLastError();
}

} // namespace

int gb_mc_enqueue_emit(const gb_job *job, const gb_mc_plan *plan)
{
    switch (plan->volume.voxel) {
    case GB_MC_U8:
        return enqueue<GB_MC_U8>(job, plan);
    case GB_MC_U16:
        return enqueue<GB_MC_U16>(job, plan);
    case GB_MC_I16:
        return enqueue<GB_MC_I16>(job, plan);
    default:
        return enqueue<GB_MC_F32>(job, plan);
    }
}
