/* Carries a plan out. */
#ifndef GB_BENCH_RUN_EXECUTE_H
#define GB_BENCH_RUN_EXECUTE_H

#include "bench/plan/plan.h"
#include "bench/run/run.h"

/* Runs every round, or until a stop signal. Fails only if the run itself cannot go on, as on a full disk. */
int gb_execute(struct gb_run *run, const struct gb_config *config, const struct gb_plan *plan,
               struct gb_error *err);

#endif
