#include "harness/worker/pipeline.h"

#include <math.h>

#include "common/clock.h"

/* Longer than a GPU time slice, so that a tenant never runs dry inside its own. */
static const double batch_s = 5e-3;

/*
 * An event between two iterations costs a GPU about 2 us. So iterations are timed singly only in one batch of
 * every few, which holds the cost to about 0.25% of throughput, and never when it would be much of their
 * time.
 */
static const double event_spacing_s = 800e-6;
static const double shortest_timed_s = 40e-6;

/* A batch of copies that take turns. Their times include each other's turns, so would size them unequally. */
static const double turn_bytes = 256 << 20;
static const double longest_turn_s = 0.05; /* for very slow links */

static int first_event(long batch)
{
    return (int)((batch + GB_BATCH_GROUPS) % GB_BATCH_GROUPS) * GB_BATCH_MAX;
}

static int last_event(long batch)
{
    return first_event(batch) + GB_BATCH_MAX - 1;
}

/* The event that follows an iteration. */
static int event_after(long batch, int iteration, int iterations)
{
    return iteration == iterations - 1 ? last_event(batch) : first_event(batch) + iteration;
}

static int enqueue_iteration(struct gb_pipeline *pipeline, int slot, struct gb_error *err)
{
    pipeline->lap_left -= pipeline->has_laps;
    if (pipeline->checks_all)
        return gb_instance_check(pipeline->instance, err);
    return pipeline->digests_all ? gb_instance_iterate_digested(pipeline->instance, slot, err)
                                 : gb_instance_iterate(pipeline->instance, err);
}

static int enqueue_batch(struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_instance *instance = pipeline->instance;
    long batch = pipeline->enqueued++;
    double each_s = pipeline->fastest_s > 0 ? pipeline->fastest_s : batch_s;
    double wanted = pipeline->takes_turns
                        ? fmin(turn_bytes / instance->job.link_bytes, longest_turn_s / each_s)
                        : batch_s / each_s;
    int iterations = (int)fmin(ceil(wanted), GB_BATCH_MAX);
    if (pipeline->has_laps && iterations > pipeline->lap_left)
        iterations = (int)pipeline->lap_left;
    long spacing = instance->spec.on_cpu ? 1 : (long)ceil(event_spacing_s / each_s);
    bool timed_singly = each_s >= shortest_timed_s && batch % spacing == 0;
    pipeline->batches[batch % GB_BATCH_GROUPS].iterations = iterations;
    pipeline->batches[batch % GB_BATCH_GROUPS].timed_singly = timed_singly;

    for (int i = 0; i < iterations; i++) {
        if (enqueue_iteration(pipeline, first_event(batch) + i, err) < 0)
            return -1;
        if ((timed_singly || i == iterations - 1) &&
            instance->job.runtime->record_event(&instance->job, event_after(batch, i, iterations), err) < 0)
            return -1;
    }
    return 0;
}

int gb_pipeline_begin_lap(struct gb_pipeline *pipeline, long iterations, struct gb_error *err)
{
    struct gb_job *job = &pipeline->instance->job;
    pipeline->has_laps = true;
    pipeline->lap_left = iterations;
    return job->runtime->record_event(job, last_event(pipeline->enqueued - 1), err);
}

int gb_pipeline_fill(struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_job *job = &pipeline->instance->job;
    if (pipeline->enqueued == 0 && job->runtime->record_event(job, last_event(-1), err) < 0)
        return -1;
    int most_in_flight = pipeline->takes_turns ? 1 : job->runtime->batches_in_flight;
    while (pipeline->enqueued - pipeline->completed < most_in_flight &&
           (!pipeline->has_laps || pipeline->lap_left > 0))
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
    int from = last_event(batch - 1);
    for (int i = 0; i < spans; i++) {
        int to = event_after(batch, i, spans);
        double each_s;
        if (job->runtime->between_events(job, from, to, &each_s, err) < 0)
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
    if (job->runtime->wait_for_event(job, last_event(batch), err) < 0)
        return -1;
    progress->time_s = gb_now_s();
    progress->iterations = pipeline->batches[batch % GB_BATCH_GROUPS].iterations;
    for (int i = 0; pipeline->digests_all && i < progress->iterations; i++)
        if (gb_instance_match_digest(pipeline->instance, first_event(batch) + i, err) < 0)
            return -1;
    return read_times(pipeline, batch, progress, err);
}
