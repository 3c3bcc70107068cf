/* Turns a finished trial into records, as docs/records.md lays them out. */
#ifndef GB_BENCH_RUN_ROWS_H
#define GB_BENCH_RUN_ROWS_H

#include "bench/plan/plan.h"
#include "results/record.h"

/* What the harness does not know of a tenant. */
struct gb_standing {
    const char *status;
    double solo; /* the throughput of its case alone on its device, or NaN */
};

/*
 * Adds the trial's rows. `common` holds the cells that are the same in all of them, and a command's kernel,
 * params and units. `elapsed_s` is a soak's, else NaN.
 */
int gb_rows_add(struct gb_records *records, const struct gb_record *common, const struct gb_trial *trial,
                const struct gb_standing *standings, double elapsed_s, struct gb_error *err);

#endif
