/*
 * The timed device loops. Threads move 16 bytes at a time, and blocks take consecutive tiles in launch order,
 * so the card sweeps each array as one narrow front and finds DRAM rows open. An odd last element goes
 * separately.
 */
#include "kernels/bandwidth/device.h"
#include "kernels/warp.cuh"

namespace
{

constexpr int reduce_threads = 512;
constexpr int reduce_depth = 4;

struct operands {
    const double *x, *y;
    double *out;
    size_t count;
    uint64_t seed;
};

template <gb_bandwidth_op op>
__device__ double apply(double x, double y, uint64_t seed, size_t index)
{
    switch (op) {
    case GB_OP_SCALE:
        return GB_BANDWIDTH_SCALAR * x;
    case GB_OP_ADD:
        return x + y;
    case GB_OP_TRIAD:
        return x + GB_BANDWIDTH_SCALAR * y;
    case GB_OP_DOT:
        return x * y;
    case GB_OP_WRITE:
        return gb_ramp_at(seed, index);
    default:
        return x;
    }
}

template <gb_bandwidth_op op>
constexpr int inputs_of = op == GB_OP_WRITE                                         ? 0
                          : op == GB_OP_ADD || op == GB_OP_TRIAD || op == GB_OP_DOT ? 2
                                                                                    : 1;

template <gb_bandwidth_op op>
__device__ double2 pair_at(const operands &in, size_t pair)
{
    const double2 x = inputs_of<op> > 0 ? __ldg(reinterpret_cast<const double2 *>(in.x) + pair) : double2{};
    const double2 y = inputs_of<op> > 1 ? __ldg(reinterpret_cast<const double2 *>(in.y) + pair) : double2{};
    return {apply<op>(x.x, y.x, in.seed, 2 * pair), apply<op>(x.y, y.y, in.seed, 2 * pair + 1)};
}

template <gb_bandwidth_op op>
__device__ double element_at(const operands &in, size_t i)
{
    return apply<op>(inputs_of<op> > 0 ? in.x[i] : 0, inputs_of<op> > 1 ? in.y[i] : 0, in.seed, i);
}

/* A thread loads `depth` pairs from each array before it stores any. */
template <gb_bandwidth_op op, int threads, int depth>
__global__ void __launch_bounds__(threads) map(operands in)
{
    const size_t tile = size_t(blockIdx.x) * threads * depth;
    if (2 * (tile + threads * depth) > in.count) {
        for (size_t i = 2 * tile + threadIdx.x; i < in.count; i += threads)
            in.out[i] = element_at<op>(in, i);
        return;
    }
    double2 results[depth];
#pragma unroll
    for (int k = 0; k < depth; k++)
        results[k] = pair_at<op>(in, tile + k * threads + threadIdx.x);
#pragma unroll
    for (int k = 0; k < depth; k++)
        reinterpret_cast<double2 *>(in.out)[tile + k * threads + threadIdx.x] = results[k];
}

/* Leaves each block's sum in out[block], added in an order that depends on the grid alone. */
template <gb_bandwidth_op op, int threads, int depth>
__global__ void __launch_bounds__(threads) reduce(operands in)
{
    double sum = 0;
    size_t tile = size_t(blockIdx.x) * threads * depth;
    for (; 2 * (tile + threads * depth) <= in.count; tile += size_t(gridDim.x) * threads * depth) {
        double2 terms[depth];
#pragma unroll
        for (int k = 0; k < depth; k++)
            terms[k] = pair_at<op>(in, tile + k * threads + threadIdx.x);
#pragma unroll
        for (int k = 0; k < depth; k++)
            sum += terms[k].x + terms[k].y;
    }
    for (size_t i = 2 * tile + threadIdx.x; i < in.count; i += threads)
        sum += element_at<op>(in, i);

    __shared__ double warp_sums[threads / warp_lanes];
    sum = warp_sum(sum);
    if (own_lane() == 0)
        warp_sums[threadIdx.x / warp_lanes] = sum;
    __syncthreads();
    if (threadIdx.x < warp_lanes) {
        sum = warp_sum(threadIdx.x < threads / warp_lanes ? warp_sums[threadIdx.x] : 0);
        if (threadIdx.x == 0)
            in.out[blockIdx.x] = sum;
    }
}

size_t tiles_of(size_t count, size_t tile_pairs)
{
    return (count + 2 * tile_pairs - 1) / (2 * tile_pairs);
}

/*
 * One load a thread keeps the front narrowest, and is fastest if that many bytes in flight cover the latency
 * of memory. Where the SMs are few for the memory's speed, or hold fewer threads, each thread needs two.
 */
template <gb_bandwidth_op op>
int enqueue_map(const gb_job *job, operands in)
{
    constexpr double latency_s = 1e-6; /* under full load, from above */
    const gb_traits &traits = job->traits;
    const cudaStream_t stream = cudaStream_t(job->stream);
    const double in_flight_bytes = double(traits.sms) * traits.threads_per_sm * sizeof(double2);
    const size_t blocks = tiles_of(in.count, 1024);
    if (traits.threads_per_sm == 2048 && in_flight_bytes >= traits.memory_bytes_per_s * latency_s)
        map<op, 1024, 1><<<blocks, 1024, 0, stream>>>(in);
    else
        map<op, 512, 2><<<blocks, 512, 0, stream>>>(in);
    return cudaGetLastError();
}

template <gb_bandwidth_op op>
int enqueue_reduce(const gb_job *job, operands in, double *partials)
{
    const cudaStream_t stream = cudaStream_t(job->stream);
    const size_t blocks =
        min(tiles_of(in.count, reduce_threads * reduce_depth), size_t(GB_BANDWIDTH_PARTIALS));
    const operands last = {partials, nullptr, in.out, blocks, 0};
    if (blocks > 1)
        in.out = partials;
    reduce<op, reduce_threads, reduce_depth><<<blocks, reduce_threads, 0, stream>>>(in);
    if (blocks > 1)
        reduce<GB_OP_READ, reduce_threads, reduce_depth><<<1, reduce_threads, 0, stream>>>(last);
    return cudaGetLastError();
}

} // namespace

int gb_bandwidth_enqueue_loop(const gb_job *job, double *partials)
{
    const gb_bandwidth *state = static_cast<const gb_bandwidth *>(job->shared);
    const operands in = {state->inputs[0].data, state->inputs[1].data, state->outputs[0].data, state->count,
                         job->seed};
    switch (state->op) {
    case GB_OP_COPY:
        return enqueue_map<GB_OP_COPY>(job, in);
    case GB_OP_SCALE:
        return enqueue_map<GB_OP_SCALE>(job, in);
    case GB_OP_ADD:
        return enqueue_map<GB_OP_ADD>(job, in);
    case GB_OP_TRIAD:
        return enqueue_map<GB_OP_TRIAD>(job, in);
    case GB_OP_WRITE:
        return enqueue_map<GB_OP_WRITE>(job, in);
    case GB_OP_DOT:
        return enqueue_reduce<GB_OP_DOT>(job, in, partials);
    case GB_OP_READ:
        return enqueue_reduce<GB_OP_READ>(job, in, partials);
    default:
        return cudaErrorInvalidValue;
    }
}
