/* What show, plot and report have in common. */
#ifndef GB_BENCH_SHOW_COMMAND_H
#define GB_BENCH_SHOW_COMMAND_H

#include "bench/config.h"
#include "results/record.h"

/*
 * Reads the files and folders that are the operands, and hands their rows to `use`. `output` is the file that
 * `use` will replace, or NULL; it may not be a file of records. Returns an exit status, or -1.
 */
int gb_with_records(const struct gb_config *config, const char *output,
                    int (*use)(const struct gb_config *, const struct gb_records *, struct gb_error *),
                    struct gb_error *err);

#endif
