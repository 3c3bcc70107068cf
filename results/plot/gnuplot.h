/* Runs gnuplot on the scripts that are built in. */
#ifndef GB_RESULTS_PLOT_GNUPLOT_H
#define GB_RESULTS_PLOT_GNUPLOT_H

#include <stddef.h>

#include "common/error.h"

struct gb_image {
    char *bytes; /* the caller frees them */
    size_t size;
};

/*
 * Draws `data` with scripts/gnuplot/SCRIPT.gp. `format` is "svg" or "png". Fails with GB_CAUSE_UNSUPPORTED
 * where gnuplot is not installed, and otherwise with GB_CAUSE_USAGE.
 */
int gb_gnuplot(const char *script, const char *data, const char *format, struct gb_image *image,
               struct gb_error *err);

#endif
