/* Runs the trials of one plan by the rules that the options give, shows the progress, and records them. */
#ifndef GB_BENCH_RUN_EXECUTOR_H
#define GB_BENCH_RUN_EXECUTOR_H

#include "bench/run/progress.h"
#include "bench/run/recorder.h"
#include "harness/trial/runner.h"

struct gb_executor {
    struct gb_run *run;
    const struct gb_config *config;
    const struct gb_plan *plan;
    struct gb_runner runner;
    struct gb_recorder recorder;
    struct gb_progress_line progress;
    struct gb_command command;
    char command_folder[GB_PATH_SIZE], save_path[GB_PATH_SIZE];
    struct gb_error *err;
    bool halted;   /* the run cannot go on, as on a full disk; `err` says why */
    bool is_saved; /* by a solo trial, of which one is enough */
    double soaked_s;

    /* The step under way. */
    const struct gb_step *step;
    const double *solos; /* of the trial that is running */
    bool has_had_turn;
    double soak_left_s;
};

/* Keeps `err`, for when it halts. Close it whether or not it fails. */
int gb_executor_open(struct gb_executor *executor, struct gb_run *run, const struct gb_config *config,
                     const struct gb_plan *plan, struct gb_error *err);
void gb_executor_close(struct gb_executor *executor);

void gb_executor_begin_round(struct gb_executor *executor);

/* The trials that follow are attempts at this step of the plan. */
void gb_executor_begin_step(struct gb_executor *executor, int index);

/* Fills the tenants' outcomes, unless it halts. Of a soak, every interval but the last is recorded. */
void gb_executor_run(struct gb_executor *executor, struct gb_trial *trial, const double *solos);

/* Records an attempt that did not end its step, or a part of one. */
void gb_executor_record(struct gb_executor *executor, const struct gb_trial *trial, const double *solos);

/* Records a window that counts towards the step. A warm-up leaves no row. */
void gb_executor_accept(struct gb_executor *executor, const struct gb_trial *trial, const double *solos);

#endif
