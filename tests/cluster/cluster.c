#include "tests/cluster/cluster.h"

#include <stdlib.h>

#include "common/text.h"

struct shell_result srun(int ranks, const char *command)
{
    return shell("\"$ROOT/tests/cluster/srun\" %d 'RANK=$SLURM_PROCID; %s'", ranks, command);
}

/* Shared memory and loopback only. Open MPI itself leaks, and a hang must end as a failure. */
struct shell_result mpirun(int ranks, const char *command)
{
    return shell("ASAN_OPTIONS=\"$ASAN_OPTIONS detect_leaks=0\" timeout 300 mpirun --oversubscribe "
                 "--allow-run-as-root --bind-to none "
                 "--mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none "
                 "--mca oob_tcp_if_include lo --mca plm isolated --mca ras ^slurm "
                 "-n %d bash -c 'RANK=$OMPI_COMM_WORLD_RANK; %s'",
                 ranks, command);
}

void record_baseline(void)
{
    assert_exit(shell("gpubench --devices cpu:1 " QUICK " --csv base.csv"), 0);
}

bool has_open_mpi(void)
{
    return strstr(shell("mpirun --version").out, "Open MPI") != NULL;
}

void play_machine(const char *description)
{
    setenv("GB_STANDIN_MACHINE", scratch_write("machine", description), 1);
    setenv("GPUBENCH_LOCK_DIR", scratch_path(""), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
}

int count_rows(const struct gb_records *records, int rank, const char *status)
{
    int count = 0;
    for (size_t i = 0; i < records->count; i++)
        count += records->rows[i].rank == rank && strcmp(records->rows[i].status, status) == 0;
    return count;
}

const char *cards_of(const struct gb_records *records, int rank)
{
    static char cards[64];
    cards[0] = '\0';
    for (const struct gb_record *row = records->rows; row < records->rows + records->count; row++)
        if (row->rank == rank && strcmp(row->experiment, "solo") == 0 && strcmp(row->status, "ok") == 0)
            gb_append(cards, sizeof cards, " ", "%c", row->device_uuid[strlen("GPU-a00")]);
    return cards;
}

int start_afresh(void **state)
{
    (void)state;
    return shell("rm -rf ./*").status;
}
