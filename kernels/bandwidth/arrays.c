/* Makes, copies and audits the arrays, wherever they are. Both backends run this code. */
#include "kernels/bandwidth/bandwidth.h"

#include "common/parallel.h"

enum {
    STAGE_COUNT = GB_BANDWIDTH_STAGE_BYTES / sizeof(double),
    SAMPLE_COUNT = 4096,
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Here and in audit_range, data[0] is element `first`. */
static void fill_range(double *data, struct gb_sequence sequence, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++)
        data[i] = gb_sequence_at(sequence, first + i);
}

static void audit_range(const double *data, struct gb_sequence sequence, size_t first, size_t count,
                        struct gb_audit *tally)
{
    struct gb_audit running = *tally;
    for (size_t i = 0; i < count; i++)
        gb_audit_element(&running, sequence, first + i, data ? data + i : NULL);
    *tally = running;
}

struct filling {
    double *data;
    struct gb_sequence sequence;
};

static void fill_piece(void *context, struct gb_piece piece)
{
    const struct filling *array = context;
    size_t first = piece.begin / sizeof(double);
    fill_range(array->data + first, array->sequence, first, piece.end / sizeof(double) - first);
}

struct auditing {
    const double *data;
    struct gb_sequence sequence;
    struct gb_audit tallies[GB_MOST_PIECES];
};

static void audit_piece(void *context, struct gb_piece piece)
{
    struct auditing *array = context;
    size_t first = piece.begin / sizeof(double);
    audit_range(array->data ? array->data + first : NULL, array->sequence, first,
                piece.end / sizeof(double) - first, &array->tallies[piece.number]);
}

static int fill_on_host(struct gb_job *job, double *data, struct gb_sequence sequence, struct gb_error *err)
{
    (void)err;
    const struct gb_bandwidth *state = job->shared;
    gb_for_pieces(state->count * sizeof *data, fill_piece, &(struct filling){data, sequence});
    return 0;
}

static int audit_on_host(struct gb_job *job, const double *data, struct gb_sequence sequence,
                         struct gb_audit *tally, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    if (gb_job_wait(job, err) < 0)
        return -1;
    struct auditing array = {.data = data, .sequence = sequence};
    gb_for_pieces(state->count * sizeof *data, audit_piece, &array);
    for (const struct gb_audit *part = array.tallies; part < array.tallies + GB_MOST_PIECES; part++) {
        tally->wrong += part->wrong;
        tally->sum += part->sum;
        if (part->wrong > 0)
            tally->last_wrong = part->last_wrong;
    }
    return 0;
}

const struct gb_array_loops gb_bandwidth_host_loops = {fill_on_host, audit_on_host};

/* A peer is filled and audited by way of the host, so that a fault of the peer link cannot undo itself. */
static int fill_on_peer(struct gb_job *job, double *data, struct gb_sequence sequence, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    for (size_t first = 0; first < state->count; first += STAGE_COUNT) {
        size_t count = smaller(STAGE_COUNT, state->count - first);
        fill_range(state->stage, sequence, first, count);
        if (gb_job_copy(job, data + first, state->stage, count * sizeof *data, err) < 0)
            return -1;
    }
    return 0;
}

static int audit_by_stage(struct gb_job *job, const double *data, struct gb_sequence sequence, size_t first,
                          size_t count, struct gb_audit *tally, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    if (gb_job_copy(job, state->stage, data + first, count * sizeof *data, err) < 0)
        return -1;
    audit_range(state->stage, sequence, first, count, tally);
    return 0;
}

static int audit_on_peer(struct gb_job *job, const double *data, struct gb_sequence sequence,
                         struct gb_audit *tally, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    for (size_t first = 0; first < state->count; first += STAGE_COUNT) {
        size_t count = smaller(STAGE_COUNT, state->count - first);
        if (audit_by_stage(job, data, sequence, first, count, tally, err) < 0)
            return -1;
    }
    return 0;
}

static const struct gb_array_loops *loops_for(enum gb_memory memory, const struct gb_array_loops *on_device)
{
    static const struct gb_array_loops on_peer = {fill_on_peer, audit_on_peer};
    if (memory == GB_MEMORY_DEVICE)
        return on_device;
    return memory == GB_MEMORY_PEER ? &on_peer : &gb_bandwidth_host_loops;
}

int gb_bandwidth_setup(struct gb_job *job, const struct gb_array_loops *loops, struct gb_error *err)
{
    struct gb_bandwidth *state = job->shared;
    size_t stage_count = state->outputs[0].memory == GB_MEMORY_PEER ? STAGE_COUNT : SAMPLE_COUNT;
    state->stage =
        gb_job_alloc(job, GB_MEMORY_HOST, smaller(stage_count, state->count) * sizeof(double), err);
    if (!state->stage)
        return -1;
    for (int i = 0; i < state->input_count; i++) {
        struct gb_array *input = &state->inputs[i];
        struct gb_sequence sequence = {input->formula, job->seed};
        input->data = gb_job_alloc(job, input->memory, state->count * sizeof(double), err);
        if (!input->data || loops_for(input->memory, loops)->fill(job, input->data, sequence, err) < 0)
            return -1;
    }
    for (int i = 0; i < state->output_count; i++) {
        struct gb_array *output = &state->outputs[i];
        size_t bytes = (state->reduces ? 1 : state->count) * sizeof(double);
        output->data = gb_job_alloc(job, output->memory, bytes, err);
        if (!output->data)
            return -1;
        gb_job_add_output(job, output->memory, output->data, bytes);
    }
    return gb_job_wait(job, err);
}

int gb_bandwidth_transfer(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bandwidth *state = job->shared;
    const size_t bytes = state->count * sizeof(double);
    const struct gb_copy copies[] = {{state->outputs[0].data, state->inputs[0].data, bytes},
                                     {state->outputs[1].data, state->inputs[1].data, bytes}};
    return gb_job_enqueue_copies(job, copies, state->output_count, err);
}

/*
 * Reads both ends of a device array and a seeded stretch between them, so that no device vouches for itself.
 */
static int audit_samples(struct gb_job *job, const double *data, struct gb_sequence sequence,
                         struct gb_error *err)
{
    struct gb_bandwidth *state = job->shared;
    const size_t count = smaller(SAMPLE_COUNT, state->count);
    const size_t last = state->count - count;
    const size_t firsts[] = {0, gb_mix(job->seed) % (last + 1), last};
    for (int i = 0; i < 3; i++)
        if (audit_by_stage(job, data, sequence, firsts[i], count, &state->sampled, err) < 0)
            return -1;
    return 0;
}

int gb_bandwidth_fetch(struct gb_job *job, const struct gb_array_loops *loops, struct gb_error *err)
{
    struct gb_bandwidth *state = job->shared;
    state->sampled = state->tallies[0] = state->tallies[1] = (struct gb_audit){0};
    if (state->reduces) {
        struct gb_sequence terms = {state->outputs[0].formula, job->seed};
        if (gb_job_copy(job, &state->total, state->outputs[0].data, sizeof state->total, err) < 0)
            return -1;
        return loops->audit(job, NULL, terms, &state->tallies[0], err);
    }
    for (int i = 0; i < state->output_count; i++) {
        const struct gb_array *output = &state->outputs[i];
        struct gb_sequence sequence = {output->formula, job->seed};
        if (loops_for(output->memory, loops)->audit(job, output->data, sequence, &state->tallies[i], err) < 0)
            return -1;
        if (output->memory == GB_MEMORY_DEVICE && audit_samples(job, output->data, sequence, err) < 0)
            return -1;
    }
    return 0;
}
