/* Poisoning and digesting a GPU job's outputs, wherever each lives. */
#include <string.h>

#include "common/digest.h"
#include "common/parallel.h"
#include "harness/cuda/context.h"
#include "kernels/digest_cuda.h"

enum {
    STAGING_BYTES = 16 << 20
};

/* Goes through the host, since the peer path is what is on trial. Digests into `sum`, or poisons if NULL. */
static int visit_peer(struct gb_job *job, int index, uint64_t *sum, struct gb_error *err)
{
    const struct gb_buffer *output = &job->outputs[index];
    struct gb_context *context = job->context;
    if (!context->staging)
        context->staging = gb_job_alloc(job, GB_MEMORY_HOST, STAGING_BYTES, err);
    if (!context->staging)
        return -1;
    memset(context->staging, GB_POISON_BYTE, STAGING_BYTES);
    for (size_t done = 0; done < output->bytes; done += STAGING_BYTES) {
        char *remote = (char *)output->data + done;
        size_t bytes = output->bytes - done < STAGING_BYTES ? output->bytes - done : STAGING_BYTES;
        if (gb_job_copy(job, sum ? context->staging : remote, sum ? remote : context->staging, bytes, err) <
            0)
            return -1;
        if (sum)
            *sum += gb_digest(context->staging, bytes, gb_first_word(index) + done / 8);
    }
    return 0;
}

static int poison_output(struct gb_job *job, int index, struct gb_error *err)
{
    const struct gb_buffer *output = &job->outputs[index];
    if (output->memory == GB_MEMORY_DEVICE)
        return gb_cuda_check(cudaMemsetAsync(output->data, GB_POISON_BYTE, output->bytes, job->stream),
                             "poisoning the output", err);
    if (output->memory == GB_MEMORY_PEER)
        return visit_peer(job, index, NULL, err);
    if (gb_job_wait(job, err) < 0)
        return -1;
    gb_set_bytes(output->data, GB_POISON_BYTE, output->bytes);
    return 0;
}

int gb_cuda_poison(struct gb_job *job, struct gb_error *err)
{
    for (int i = 0; i < job->output_count; i++)
        if (poison_output(job, i, err) < 0)
            return -1;
    return 0;
}

static int digest_output(struct gb_job *job, int index, int slot, struct gb_error *err)
{
    const struct gb_buffer *output = &job->outputs[index];
    struct gb_context *context = job->context;
    if (output->memory == GB_MEMORY_DEVICE)
        return gb_cuda_check(gb_digest_enqueue(job, output->data, output->bytes, gb_first_word(index),
                                               &context->device_digests[slot]),
                             "digesting the output", err);
    if (output->memory == GB_MEMORY_PEER)
        return visit_peer(job, index, &context->host_digests[slot], err);
    if (gb_job_wait(job, err) < 0)
        return -1;
    context->host_digests[slot] += gb_digest(output->data, output->bytes, gb_first_word(index));
    return 0;
}

int gb_cuda_digest(struct gb_job *job, int slot, struct gb_error *err)
{
    struct gb_context *context = job->context;
    struct gb_copy result = {&context->pinned_digests[slot], &context->device_digests[slot],
                             sizeof(uint64_t)};
    context->host_digests[slot] = 0;
    if (gb_cuda_check(cudaMemsetAsync(&context->device_digests[slot], 0, result.bytes, job->stream),
                      "digesting the output", err) < 0)
        return -1;
    for (int i = 0; i < job->output_count; i++)
        if (digest_output(job, i, slot, err) < 0)
            return -1;
    return gb_job_enqueue_copies(job, &result, 1, err);
}
