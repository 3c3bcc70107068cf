/* The bandwidth loops in plain C. */
#include "kernels/bandwidth/bandwidth.h"

/* Sums x, or x y, in several chains, since one would measure the latency of an addition. */
static inline double reduce(const double *x, const double *y, size_t count)
{
    enum {
        CHAINS = 8
    };
    double sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + CHAINS <= count; i += CHAINS)
        for (size_t chain = 0; chain < CHAINS; chain++)
            sums[chain] += y ? x[i + chain] * y[i + chain] : x[i + chain];
    double total = 0;
    for (; i < count; i++)
        total += y ? x[i] * y[i] : x[i];
    for (size_t chain = 0; chain < CHAINS; chain++)
        total += sums[chain];
    return total;
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    const size_t count = state->count;
    const uint64_t seed = job->seed;
    const double *x = state->inputs[0].data, *y = state->inputs[1].data;
    double *out = state->outputs[0].data;
    switch (state->op) {
    case GB_OP_COPY:
        for (size_t i = 0; i < count; i++)
            out[i] = x[i];
        return 0;
    case GB_OP_SCALE:
        for (size_t i = 0; i < count; i++)
            out[i] = GB_BANDWIDTH_SCALAR * x[i];
        return 0;
    case GB_OP_ADD:
        for (size_t i = 0; i < count; i++)
            out[i] = x[i] + y[i];
        return 0;
    case GB_OP_TRIAD:
        for (size_t i = 0; i < count; i++)
            out[i] = x[i] + GB_BANDWIDTH_SCALAR * y[i];
        return 0;
    case GB_OP_DOT:
    case GB_OP_READ:
        *out = y ? reduce(x, y, count) : reduce(x, NULL, count);
        return 0;
    case GB_OP_WRITE:
        for (size_t i = 0; i < count; i++)
            out[i] = gb_ramp_at(seed, i);
        return 0;
    default:
        return gb_bandwidth_transfer(job, err);
    }
}

static int setup(struct gb_job *job, struct gb_error *err)
{
    return gb_bandwidth_setup(job, &gb_bandwidth_host_loops, err);
}

static int fetch(struct gb_job *job, struct gb_error *err)
{
    return gb_bandwidth_fetch(job, &gb_bandwidth_host_loops, err);
}

const struct gb_backend gb_bandwidth_cpu = {.setup = setup, .launch = launch, .fetch = fetch};
