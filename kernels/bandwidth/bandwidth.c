/*
 * Bandwidth: the STREAM loops on doubles, and the driver's copies between host, device and peer.
 *
 * Cost:     every array's bytes once: reads plus writes within a device, and over a link those that cross.
 * Sizing:   arrays must far exceed L2, or this measures cache, and the details say so.
 * Check:    every element must equal its formula exactly; a sum must match one made in integers.
 */
#include "kernels/bandwidth/bandwidth.h"

#include "common/text.h"

enum {
    PARAM_OP,
    PARAM_MEMORY,
    PARAM_BYTES
};

static const char *const op_names[] = {"copy", "scale", "add",   "triad", "dot", "read",      "write",
                                       "h2d",  "d2h",   "bidir", "d2d",   "p2p", "p2p_bidir", NULL};
static const char *const memory_names[] = {"pinned", "pageable", NULL};

static const struct gb_param params[] = {
    [PARAM_OP] = {.name = "op",
                  .type = GB_PARAM_CHOICE,
                  .fallback = "copy",
                  .choices = op_names,
                  .help = "a loop over device arrays, or a transfer between host, device and peer"},
    [PARAM_MEMORY] = {.name = "memory",
                      .type = GB_PARAM_CHOICE,
                      .fallback = "pinned",
                      .choices = memory_names,
                      .help = "the host's side of h2d, d2h and bidir"},
    [PARAM_BYTES] = {.name = "bytes",
                     .type = GB_PARAM_BYTES,
                     .fallback = "1GiB",
                     .cpu_fallback = "64MiB",
                     .min = sizeof(double),
                     .max = 0x1p40,
                     .help = "the size of one array"},
};

/* Where an op's arrays are: a letter for each, from device, host and peer. The inputs hold x, then y. */
static const struct layout {
    const char *inputs, *outputs;
    enum gb_formula result; /* of the first output; a second receives y */
    bool reduces;
    int flops; /* for each element */
} layouts[] = {
    [GB_OP_COPY] = {"d", "d", GB_FORMULA_X, false, 0},
    [GB_OP_SCALE] = {"d", "d", GB_FORMULA_SCALED, false, 1},
    [GB_OP_ADD] = {"dd", "d", GB_FORMULA_SUM, false, 1},
    [GB_OP_TRIAD] = {"dd", "d", GB_FORMULA_TRIAD, false, 2},
    [GB_OP_DOT] = {"dd", "d", GB_FORMULA_PRODUCT, true, 2},
    [GB_OP_READ] = {"d", "d", GB_FORMULA_X, true, 0},
    [GB_OP_WRITE] = {"", "d", GB_FORMULA_RAMP, false, 0},
    [GB_OP_H2D] = {"h", "d", GB_FORMULA_X, false, 0},
    [GB_OP_D2H] = {"d", "h", GB_FORMULA_X, false, 0},
    [GB_OP_BIDIR] = {"hd", "dh", GB_FORMULA_X, false, 0},
    [GB_OP_D2D] = {"d", "d", GB_FORMULA_X, false, 0},
    [GB_OP_P2P] = {"d", "p", GB_FORMULA_X, false, 0},
    [GB_OP_P2P_BIDIR] = {"dp", "pd", GB_FORMULA_X, false, 0},
};

static const struct layout *layout_of(const struct gb_case *spec)
{
    return &layouts[(int)spec->values[PARAM_OP].number];
}

/* The bytes of all the whole arrays in one place. */
static double bytes_in(const struct gb_case *spec, char place)
{
    const struct layout *layout = layout_of(spec);
    int arrays = 0;
    for (const char *at = layout->inputs; *at; at++)
        arrays += *at == place;
    for (const char *at = layout->outputs; *at && !layout->reduces; at++)
        arrays += *at == place;
    return arrays * spec->values[PARAM_BYTES].number;
}

static double link_bytes(const struct gb_case *spec)
{
    return bytes_in(spec, 'h') + bytes_in(spec, 'p');
}

static bool needs_peer(const struct gb_case *spec)
{
    return bytes_in(spec, 'p') > 0;
}

/* A link is judged one way and both ways. */
static bool companion(struct gb_case *spec)
{
    struct gb_error ignored;
    return (int)spec->values[PARAM_OP].number == GB_OP_P2P &&
           gb_case_put(spec, PARAM_OP, &ignored, "%s", op_names[GB_OP_P2P_BIDIR]) == 0;
}

static bool fits_l2(const struct gb_job *job)
{
    return link_bytes(job->spec) == 0 && bytes_in(job->spec, 'd') <= (double)job->traits.l2_bytes;
}

/* Cases that do the same work get the same params. */
static int resolve(struct gb_case *spec, struct gb_error *err)
{
    if (bytes_in(spec, 'h') == 0 && gb_case_put(spec, PARAM_MEMORY, err, "%s", memory_names[0]) < 0)
        return -1;
    size_t count = (size_t)spec->values[PARAM_BYTES].number / sizeof(double);
    return gb_case_put(spec, PARAM_BYTES, err, "%zu", count * sizeof(double));
}

static struct gb_footprint footprint(const struct gb_case *spec)
{
    const double small_bytes = 256 << 10; /* partial sums, tallies and the job's own state */
    double stage_bytes = needs_peer(spec) ? GB_BANDWIDTH_STAGE_BYTES : 0;
    return (struct gb_footprint){bytes_in(spec, 'd') + small_bytes,
                                 bytes_in(spec, 'h') + stage_bytes + small_bytes};
}

static enum gb_memory memory_of(const struct gb_case *spec, char place)
{
    if (place == 'h')
        return spec->values[PARAM_MEMORY].number == 0 ? GB_MEMORY_PINNED : GB_MEMORY_HOST;
    return place == 'p' ? GB_MEMORY_PEER : GB_MEMORY_DEVICE;
}

static int load(struct gb_job *job, struct gb_error *err)
{
    const struct gb_case *spec = job->spec;
    if (spec->on_cpu && link_bytes(spec) > 0)
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "op=%s measures a GPU's link, and a CPU device has none",
                       spec->values[PARAM_OP].text);
    struct gb_bandwidth *state = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *state, err);
    if (!state)
        return -1;
    const struct layout *layout = layout_of(spec);
    state->op = (enum gb_bandwidth_op)spec->values[PARAM_OP].number;
    state->count = (size_t)spec->values[PARAM_BYTES].number / sizeof(double);
    state->reduces = layout->reduces;
    state->input_count = (int)strlen(layout->inputs);
    state->output_count = (int)strlen(layout->outputs);
    for (int i = 0; i < state->input_count; i++)
        state->inputs[i] =
            (struct gb_array){memory_of(spec, layout->inputs[i]), i ? GB_FORMULA_Y : GB_FORMULA_X, NULL};
    for (int i = 0; i < state->output_count; i++)
        state->outputs[i] =
            (struct gb_array){memory_of(spec, layout->outputs[i]), i ? GB_FORMULA_Y : layout->result, NULL};
    job->shared = state;
    job->link_bytes = link_bytes(spec);
    return 0;
}

static double cost(const struct gb_job *job)
{
    double crossing_bytes = link_bytes(job->spec);
    return (crossing_bytes > 0 ? crossing_bytes : bytes_in(job->spec, 'd')) / 1e9;
}

static double limit(const struct gb_job *job)
{
    bool memory_bound = link_bytes(job->spec) == 0 && !fits_l2(job) && job->traits.memory_bytes_per_s > 0;
    return memory_bound ? job->traits.memory_bytes_per_s / 1e9 : NAN;
}

/* A launch takes a few microseconds, whatever it moves. */
static void annotate(const struct gb_case *spec, double throughput, char *details, size_t size)
{
    const double launch_bound_s = 15e-6;
    if (!spec->on_cpu && link_bytes(spec) == 0 && bytes_in(spec, 'd') / 1e9 / throughput < launch_bound_s)
        gb_append(details, size, " ", "launch_bound=yes");
}

static int check_total(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    double want = (double)(long long)state->tallies[0].sum * GB_BANDWIDTH_SUM_UNIT;
    /* Rounding every term to the unit gives the reference a standard deviation of 0.29 sqrt(count) units. */
    double tolerance = 4 * sqrt((double)state->count) * GB_BANDWIDTH_SUM_UNIT;
    job->max_error = fabs(state->total - want);
    if (!(job->max_error <= tolerance))
        return gb_fail(err, GB_CAUSE_WRONG, "op=%s gave the sum %.17g, and it should be %.17g within %.2g",
                       op_names[state->op], state->total, want, tolerance);
    return 0;
}

static int check_elements(struct gb_job *job, struct gb_error *err)
{
    static const char *const places[] = {[GB_MEMORY_HOST] = "host",
                                         [GB_MEMORY_PINNED] = "host",
                                         [GB_MEMORY_DEVICE] = "device",
                                         [GB_MEMORY_PEER] = "peer"};
    const struct gb_bandwidth *state = job->shared;
    const char *hint = job->peer_is_direct ? "; over PCIe, the usual cause is the IOMMU or ACS being on" : "";
    job->max_error = NAN;
    for (int i = 0; i < state->output_count; i++) {
        const struct gb_audit *tally = &state->tallies[i];
        if (tally->wrong > 0)
            return gb_fail(err, GB_CAUSE_WRONG,
                           "op=%s left %llu of %zu elements wrong in %s memory, the last at index %llu%s",
                           op_names[state->op], tally->wrong, state->count, places[state->outputs[i].memory],
                           tally->last_wrong, hint);
    }
    if (state->sampled.wrong > 0)
        return gb_fail(
            err, GB_CAUSE_WRONG,
            "op=%s: element %llu passed the device's own audit, and is wrong when read by the host",
            op_names[state->op], state->sampled.last_wrong);
    job->max_error = 0;
    return 0;
}

static int check(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    if (needs_peer(job->spec))
        gb_job_detail(job, "path=%s", job->peer_is_direct ? "direct" : "host");
    if (fits_l2(job))
        gb_job_detail(job, "fits_l2=yes");
    if (layout_of(job->spec)->flops > 0)
        gb_job_state_work(job, (double)state->count * layout_of(job->spec)->flops, bytes_in(job->spec, 'd'));
    return state->reduces ? check_total(job, err) : check_elements(job, err);
}

const struct gb_kernel gb_bandwidth_kernel = {
    .name = "bandwidth",
    .summary = "device memory, and transfers to the host and to peers",
    .unit = "GB/s",
    .revision = 1,
    .params = params,
    .param_count = GB_COUNT_OF(params),
    .size_param = PARAM_BYTES,
    .suite = "op=triad,d2d,h2d,d2h",
    .cpu_suite = "op=triad,d2d",
    .resolve = resolve,
    .footprint = footprint,
    .load = load,
    .cost = cost,
    .limit = limit,
    .check = check,
    .annotate = annotate,
    .needs_peer = needs_peer,
    .companion = companion,
    .cpu = &gb_bandwidth_cpu,
    .cuda = GB_IF_CUDA(&gb_bandwidth_cuda),
};
