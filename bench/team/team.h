/*
 * The copies of the program that a launcher started together, as one of them knows them. This is all that a
 * run knows of a cluster. A program that was started alone is a team of one, with no rank.
 */
#ifndef GB_BENCH_TEAM_TEAM_H
#define GB_BENCH_TEAM_TEAM_H

#include <stdint.h>

#include "harness/devices/select.h"
#include "results/record.h"

struct gb_team {
    int rank;                   /* -1 outside a launcher */
    int size;                   /* 0 if the launcher does not say */
    int local_rank, local_size; /* the same, among the ranks on this host */
    char launch[64];            /* tells this launch from others on the host */

    /* Only ranks that can talk to each other have these; otherwise they are NULL. */
    const char *run_id;
    /* Returns when no rank has an earlier turn to take. Ranks with the same turn return together. */
    void (*await_turn)(int64_t turn);
    /* Takes over the records of a run that has ended, and leaves the list empty. */
    void (*collect)(struct gb_records *records);
};

extern const struct gb_team gb_alone;

/* The team that was joined, or else the one that the variables of Open MPI, Hydra or srun describe. */
int gb_team_find(struct gb_team *team, struct gb_error *err);

/* Makes this the team of every later run. It must outlive them. */
void gb_team_join(const struct gb_team *team);

/*
 * Narrows a selection of GPUs to this rank's share: the ranks of one host that selected the same cards divide
 * them, or double up if there are too few. Each waits up to `patience_s` to hear from the others, so a rank
 * that could select nothing calls it too.
 */
void gb_team_divide(const struct gb_team *team, struct gb_selection *selection, double patience_s);

#endif
