/* Who gets standard output. */
#ifndef GB_BENCH_STREAMS_H
#define GB_BENCH_STREAMS_H

#include <stdio.h>
#include <string.h>

#include "bench/config.h"

/* NULL is allowed. */
static inline bool gb_is_stdout(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* Where tables go: standard error, if --csv or --json has taken standard output. */
static inline FILE *gb_page_stream(const struct gb_config *config)
{
    return gb_is_stdout(config->csv) || gb_is_stdout(config->json) ? stderr : stdout;
}

#endif
