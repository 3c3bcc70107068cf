/* The services that kernel.h offers to a kernel. */
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/parallel.h"
#include "common/text.h"
#include "common/units.h"
#include "kernels/runtime.h"

struct gb_allocation {
    struct gb_buffer buffer;
    struct gb_allocation *next;
};

int gb_host_alloc(struct gb_buffer *buffer, struct gb_error *err)
{
    /* Huge pages spare a copy engine behind an IOMMU, and a CPU kernel, most of their TLB misses. */
    const size_t huge_page_bytes = 2 << 20;
    bool huge = buffer->bytes >= huge_page_bytes;
    int status = posix_memalign(&buffer->data, huge ? huge_page_bytes : 4096, buffer->bytes);
    if (status != 0)
        return gb_fail(err, GB_CAUSE_MEMORY, "cannot allocate %s of host memory: %s",
                       gb_show_bytes((double)buffer->bytes).text, strerror(status));
    if (huge)
        madvise(buffer->data, buffer->bytes, MADV_HUGEPAGE);
    gb_set_bytes(buffer->data, 0, buffer->bytes);
    return 0;
}

void gb_host_release(const struct gb_buffer *buffer)
{
    free(buffer->data);
}

void *gb_job_alloc(struct gb_job *job, enum gb_memory memory, size_t bytes, struct gb_error *err)
{
    struct gb_allocation *made = malloc(sizeof *made);
    if (!made) {
        gb_describe(err, GB_CAUSE_MEMORY, "out of host memory");
        return NULL;
    }
    *made = (struct gb_allocation){{NULL, bytes ? bytes : 1, memory}, job->allocations};
    if ((memory == GB_MEMORY_HOST ? gb_host_alloc(&made->buffer, err)
                                  : job->runtime->alloc(job, &made->buffer, err)) < 0) {
        free(made);
        return NULL;
    }
    job->allocations = made;
    return made->buffer.data;
}

static void release(struct gb_job *job, struct gb_allocation **link)
{
    struct gb_allocation *held = *link;
    if (held->buffer.memory == GB_MEMORY_HOST)
        gb_host_release(&held->buffer);
    else
        job->runtime->release(job, &held->buffer);
    *link = held->next;
    free(held);
}

void gb_job_free(struct gb_job *job, void *data)
{
    struct gb_allocation **link = &job->allocations;
    while (*link && (*link)->buffer.data != data)
        link = &(*link)->next;
    if (*link)
        release(job, link);
}

void gb_job_free_all(struct gb_job *job)
{
    while (job->allocations)
        release(job, &job->allocations);
}

size_t gb_job_held_bytes(const struct gb_job *job, enum gb_memory memory)
{
    size_t bytes = 0;
    for (const struct gb_allocation *held = job->allocations; held; held = held->next)
        if (held->buffer.memory == memory)
            bytes += held->buffer.bytes;
    return bytes;
}

const struct gb_buffer *gb_job_largest_held(const struct gb_job *job, enum gb_memory memory)
{
    const struct gb_buffer *largest = NULL;
    for (const struct gb_allocation *held = job->allocations; held; held = held->next)
        if (held->buffer.memory == memory && (!largest || held->buffer.bytes > largest->bytes))
            largest = &held->buffer;
    return largest;
}

void gb_job_add_output(struct gb_job *job, enum gb_memory memory, void *data, size_t bytes)
{
    assert(job->output_count < GB_MAX_OUTPUTS && (uintptr_t)data % 8 == 0);
    job->outputs[job->output_count++] = (struct gb_buffer){data, bytes, memory};
}

int gb_job_enqueue_copies(struct gb_job *job, const struct gb_copy *copies, int count, struct gb_error *err)
{
    return job->runtime->copy(job, copies, count, err);
}

int gb_job_wait(struct gb_job *job, struct gb_error *err)
{
    return job->runtime->wait(job, err);
}

int gb_job_copy(struct gb_job *job, void *to, const void *from, size_t bytes, struct gb_error *err)
{
    if (bytes > 0 && gb_job_enqueue_copies(job, &(struct gb_copy){to, from, bytes}, 1, err) < 0)
        return -1;
    return gb_job_wait(job, err);
}

void gb_job_detail(struct gb_job *job, const char *format, ...)
{
    char pair[GB_DETAILS_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pair, sizeof pair, format, arguments);
    va_end(arguments);
    gb_append(job->details, sizeof job->details, " ", "%s", pair);
}

void gb_job_state_work(struct gb_job *job, double flops, double moved_bytes)
{
    gb_job_detail(job, "flops=%.6g", flops);
    gb_job_detail(job, "moved_bytes=%.6g", moved_bytes);
}

static size_t cut_at(double fraction, size_t total, size_t step)
{
    size_t cut = (size_t)llround(fraction * (double)total / (double)step) * step;
    return fraction >= 1 || cut > total ? total : cut;
}

void gb_job_part(const struct gb_job *job, size_t total, size_t step, size_t *begin, size_t *end)
{
    *begin = cut_at(job->part_begin, total, step);
    *end = cut_at(job->part_end, total, step);
}
