/* `gpubench --baseline FILE`: runs again what FILE records, measures suspects once more, and gates. */
#ifndef GB_BENCH_BASELINE_BASELINE_H
#define GB_BENCH_BASELINE_BASELINE_H

#include "bench/config.h"

/* Returns an exit status, or -1. */
int gb_baseline_command(const struct gb_config *config, struct gb_error *err);

#endif
