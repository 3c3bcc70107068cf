/* What all parts of a run share: its devices, the records so far, and the exit status so far. */
#ifndef GB_BENCH_RUN_STATE_H
#define GB_BENCH_RUN_STATE_H

#include "bench/run/output_files.h"

struct gb_run {
    bool is_check; /* doctor or a soak, if it ends by printing its problems where standard error goes */
    struct gb_machine machine;
    struct gb_selection selection;
    struct gb_records records;
    int status;

    struct gb_ranks ranks;
    int64_t barrier; /* of the step under way */
    struct gb_output_files files;
    bool plans_follow;   /* the caller will measure more, after the plans under way */
    int rounds, trials;  /* so far */
    double busy_until_s; /* when --wait runs out */
};

/* The highest status wins. */
static inline void gb_run_raise(struct gb_run *run, enum gb_exit status)
{
    run->status = (int)status > run->status ? (int)status : run->status;
}

#endif
