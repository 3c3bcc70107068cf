/* gpubench-mpi: `run` and `doctor` on all ranks as one. Anything else is left to one rank. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/mpi/launch.h"
#include "bench/mpi/world.h"
#include "bench/plan/plan.h"
#include "harness/child.h"

/* The subcommand, if the words ask for a measurement and are fit to run; else NULL. They are rearranged. */
static const struct gb_subcommand *find_measurement(int count, char **words, struct gb_config *config)
{
    bool is_named = count > 1 && words[1][0] != '-';
    const struct gb_subcommand *command = gb_subcommands;
    while (is_named && command->name && strcmp(command->name, words[1]) != 0)
        command++;
    struct gb_error err;
    bool measures = (command->use & (GB_FOR_RUN | GB_FOR_DOCTOR)) &&
                    gb_options_parse(count - is_named, words + is_named, command->use, config, &err) == 0 &&
                    !config->help && !config->version && config->file_count == 0;
    if (!measures || (command->use == GB_FOR_RUN && !config->baseline && gb_plan_validate(config, &err) < 0))
        return NULL;
    return command;
}

/* Returns this rank's own exit status. */
static int play_rank(struct gb_team *team, int argc, char **argv)
{
    char **words = calloc((size_t)argc + 1, sizeof *words);
    struct gb_config config;
    const struct gb_subcommand *command =
        words ? find_measurement(argc, memcpy(words, argv, (size_t)argc * sizeof *words), &config) : NULL;
    /* So that help, or a mistake in the options, is printed once. */
    int64_t speaker = gb_world_least(command ? team->size : team->rank);
    int status = GB_EXIT_OK;
    if (speaker == team->rank)
        status = gb_dispatch(argc, argv);
    else if (command && speaker == team->size)
        status = gb_launch(team, command, &config);
    free(words);
    if (fflush(stdout) == 0 || status >= GB_EXIT_USAGE)
        return status;
    gb_notice("cannot write standard output: %s", strerror(errno));
    return GB_EXIT_USAGE;
}

/* Under the launcher of another MPI every process believes that it is alone. */
static bool is_stranded(const struct gb_team *team)
{
    struct gb_team launched;
    struct gb_error err;
    if (team->size > 1 || gb_team_find(&launched, &err) < 0 || launched.size <= 1)
        return false;
    gb_notice(
        "the launcher started %d ranks, but MPI finds only this one; use the mpirun of the MPI that built "
        "gpubench-mpi, or srun --mpi=pmix, or plain gpubench",
        launched.size);
    return true;
}

int main(int argc, char **argv)
{
    /* Workers and other children are this program too, and never call MPI. */
    if (argc > 1 && strcmp(argv[1], GB_ROLE_FLAG) == 0)
        return gb_dispatch(argc, argv);
    static struct gb_team team;
    gb_world_open(&team);
    int status = is_stranded(&team) ? GB_EXIT_USAGE : play_rank(&team, argc, argv);
    int worst = (int)-gb_world_least(-status);
    gb_world_close();
    return worst;
}
