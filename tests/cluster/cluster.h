/* Starting ranks on this host, and reading back what they recorded. */
#ifndef GB_TESTS_CLUSTER_H
#define GB_TESTS_CLUSTER_H

#include <string.h>

#include "tests/support/program.h"

#define QUICK "--kernel bisect --set n=64 --warmup 0 --iterations 12"

/* Each runs a shell command, which holds no single quote, as several ranks. $RANK is the rank. */
struct shell_result srun(int ranks, const char *command);
struct shell_result mpirun(int ranks, const char *command);

/* Records QUICK on cpu0 as base.csv. No speed fails against it under GATE. */
void record_baseline(void);
#define GATE "--devices cpu:1 --baseline base.csv --threshold 100"

/* The tests pass Open MPI's options. */
bool has_open_mpi(void);

/* Makes the stand-in driver play this machine. */
void play_machine(const char *description);

int count_rows(const struct gb_records *records, int rank, const char *status);

/* The stand-in's cards that a rank has measured alone, by their place in the description: "2 3". */
const char *cards_of(const struct gb_records *records, int rank);

/* A cmocka set-up that empties the scratch folder. */
int start_afresh(void **state);

#endif
