/* Tries each step until it has been measured on every device that can take it, and finds which cannot. */
#ifndef GB_BENCH_RUN_ATTEMPTS_H
#define GB_BENCH_RUN_ATTEMPTS_H

#include "bench/run/executor.h"

/* Every step of every round, or until a stop signal. Fails only if the run itself cannot go on. */
int gb_attempt_plan(struct gb_executor *executor, struct gb_error *err);

#endif
