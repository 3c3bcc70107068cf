/* One subcommand that measures, carried out by all ranks as one run. */
#ifndef GB_BENCH_MPI_LAUNCH_H
#define GB_BENCH_MPI_LAUNCH_H

#include "bench/commands.h"
#include "bench/team/team.h"

/* Every rank calls it, with the team that it has joined. Returns this rank's own exit status. */
int gb_launch(struct gb_team *team, const struct gb_subcommand *command, const struct gb_config *config);

#endif
