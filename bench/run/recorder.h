/* Judges each finished trial, raises the run's exit status, and puts the trial's rows on disk. */
#ifndef GB_BENCH_RUN_RECORDER_H
#define GB_BENCH_RUN_RECORDER_H

#include "bench/plan/plan.h"
#include "bench/run/run.h"

struct gb_recorder {
    struct gb_run *run;
    const struct gb_config *config;
    const struct gb_plan *plan;
    char input_hash[24], command_params[GB_PARAMS_SIZE];
};

int gb_recorder_open(struct gb_recorder *recorder, struct gb_run *run, const struct gb_config *config,
                     const struct gb_plan *plan, struct gb_error *err);

/* `solos` has each tenant's reference throughput, or NaN. `elapsed_s` is a soak's, else NaN. */
int gb_recorder_add(struct gb_recorder *recorder, const struct gb_step *step, const struct gb_trial *trial,
                    const double *solos, double elapsed_s, struct gb_error *err);

#endif
