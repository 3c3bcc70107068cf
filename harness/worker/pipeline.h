/* Keeps a device busy with batches of one job's iterations, and times them. */
#ifndef GB_HARNESS_WORKER_PIPELINE_H
#define GB_HARNESS_WORKER_PIPELINE_H

#include "harness/worker/protocol.h"

enum {
    GB_BATCH_GROUPS = GB_EVENTS / GB_BATCH_MAX
};

/* Set the first four; the rest starts as zero. */
struct gb_pipeline {
    struct gb_instance *instance;
    bool digests_all; /* every iteration writes into poisoned output, and must give the checked digest */
    bool checks_all;  /* every iteration is checked before the next begins */
    /* A copy engine stays with one stream until that runs dry. This lets it run dry after every batch. */
    bool takes_turns;

    bool has_laps;
    long lap_left; /* the iterations that may still be enqueued, if it has laps */

    long enqueued, completed;
    double fastest_s; /* the shortest iteration so far, which sizes the batches */
    struct {
        int iterations;
        bool timed_singly;
    } batches[GB_BATCH_GROUPS];
};

/* Allows just so many more iterations. None may be in flight, and the time since the last is not counted. */
int gb_pipeline_begin_lap(struct gb_pipeline *pipeline, long iterations, struct gb_error *err);

/* Enqueues batches until the runtime has as many in flight as it takes, or the lap has no more. */
int gb_pipeline_fill(struct gb_pipeline *pipeline, struct gb_error *err);

/* Waits for the oldest batch in flight, of which there must be one. */
int gb_pipeline_complete(struct gb_pipeline *pipeline, struct gb_progress *progress, struct gb_error *err);

#endif
