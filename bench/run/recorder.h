/* Judges each finished trial, raises the run's exit status, and puts the trial's rows on disk. */
#ifndef GB_BENCH_RUN_RECORDER_H
#define GB_BENCH_RUN_RECORDER_H

#include "bench/plan/plan.h"
#include "bench/run/state.h"
#include "common/digest.h"

/* Starts as {0}, with `run` set and its files open. */
struct gb_recorder {
    struct gb_run *run;
    const struct gb_config *config;
    const struct gb_plan *plan;
    char input_hash[GB_DIGEST_TEXT_SIZE];
    double soaked_s; /* so far; the caller adds each window of a soak */
};

int gb_recorder_begin_plan(struct gb_recorder *recorder, const struct gb_plan *plan, struct gb_error *err);

int gb_recorder_add(struct gb_recorder *recorder, const struct gb_step *step, const struct gb_trial *trial,
                    bool trials_follow, struct gb_error *err);

#endif
