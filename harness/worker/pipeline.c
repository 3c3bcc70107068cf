#include "harness/worker/pipeline.h"

#include <math.h>

#include "common/clock.h"

/* Longer than a GPU time slice, so that a tenant never runs dry inside its own. */
static const double batch_s = 5e-3;

/*
 * A mark between two iterations costs a GPU about 2 us. So iterations are timed singly only in one batch of
 * every few, which holds the cost to about 0.25% of throughput, and never when it would be much of their
 * time.
 */
static const double mark_spacing_s = 800e-6;
static const double shortest_timed_s = 40e-6;

static int first_mark(long batch)
{
    return (int)((batch + GB_BATCH_GROUPS) % GB_BATCH_GROUPS) * GB_BATCH_MAX;
}

static int last_mark(long batch)
{
    return first_mark(batch) + GB_BATCH_MAX - 1;
}

/* The mark that follows an iteration. */
static int mark_after(long batch, int iteration, int iterations)
{
    return iteration == iterations - 1 ? last_mark(batch) : first_mark(batch) + iteration;
}

static int enqueue_batch(struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_instance *instance = pipeline->instance;
    long batch = pipeline->enqueued++;
    double each_s = pipeline->fastest_s > 0 ? pipeline->fastest_s : batch_s;
    int iterations = (int)fmin(ceil(batch_s / each_s), GB_BATCH_MAX);
    bool timed_singly = each_s >= shortest_timed_s && batch % (long)ceil(mark_spacing_s / each_s) == 0;
    pipeline->batches[batch % GB_BATCH_GROUPS].iterations = iterations;
    pipeline->batches[batch % GB_BATCH_GROUPS].timed_singly = timed_singly;

    for (int i = 0; i < iterations; i++) {
        if ((pipeline->digests_all ? gb_instance_iterate_digested(instance, first_mark(batch) + i, err)
                                   : gb_instance_iterate(instance, err)) < 0)
            return -1;
        if ((timed_singly || i == iterations - 1) &&
            instance->job.runtime->mark(&instance->job, mark_after(batch, i, iterations), err) < 0)
            return -1;
    }
    return 0;
}

int gb_pipeline_fill(struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_job *job = &pipeline->instance->job;
    if (pipeline->enqueued == 0 && job->runtime->mark(job, last_mark(-1), err) < 0)
        return -1;
    while (pipeline->enqueued - pipeline->completed < job->runtime->batches_in_flight)
        if (enqueue_batch(pipeline, err) < 0)
            return -1;
    return 0;
}

/* Times run from completion to completion, so they include any wait for a time slice. */
static int read_times(struct gb_pipeline *pipeline, long batch, struct gb_progress *progress,
                      struct gb_error *err)
{
    struct gb_job *job = &pipeline->instance->job;
    bool singly = pipeline->batches[batch % GB_BATCH_GROUPS].timed_singly;
    int spans = singly ? (int)progress->iterations : 1;
    int from = last_mark(batch - 1);
    for (int i = 0; i < spans; i++) {
        int to = mark_after(batch, i, spans);
        double each_s;
        if (job->runtime->between_marks(job, from, to, &each_s, err) < 0)
            return -1;
        each_s = fmax(singly ? each_s : each_s / progress->iterations, 1e-9);
        progress->times_s[i] = (float)each_s;
        pipeline->fastest_s = pipeline->fastest_s > 0 ? fmin(pipeline->fastest_s, each_s) : each_s;
        from = to;
    }
    progress->is_mean = !singly;
    progress->time_count = singly || pipeline->fastest_s < shortest_timed_s ? spans : 0;
    return 0;
}

int gb_pipeline_complete(struct gb_pipeline *pipeline, struct gb_progress *progress, struct gb_error *err)
{
    struct gb_job *job = &pipeline->instance->job;
    long batch = pipeline->completed++;
    if (job->runtime->wait_for_mark(job, last_mark(batch), err) < 0)
        return -1;
    progress->time_s = gb_now_s();
    progress->iterations = pipeline->batches[batch % GB_BATCH_GROUPS].iterations;
    for (int i = 0; pipeline->digests_all && i < progress->iterations; i++)
        if (gb_instance_match_digest(pipeline->instance, first_mark(batch) + i, err) < 0)
            return -1;
    return read_times(pipeline, batch, progress, err);
}
