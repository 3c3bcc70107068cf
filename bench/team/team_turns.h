/*
 * Numbers the steps of a plan so that ranks with different numbers of devices agree on which belong together.
 * A stage is a stretch of steps whose length alone depends on the devices: a case's solo trials and the one
 * on all its devices, or one kind of scaling. The first solo trials of all ranks share a turn, then the
 * second ones, and last those that take every device.
 */
#ifndef GB_BENCH_TEAM_TEAM_TURNS_H
#define GB_BENCH_TEAM_TEAM_TURNS_H

#include <stdint.h>

#include "bench/plan/plan.h"

/* The turn of a plan's step, given that of the step that ran before it, or 0. Turns only rise. */
int64_t gb_next_turn(const struct gb_plan *plan, int index, int64_t turn);

#endif
