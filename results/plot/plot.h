/* Pictures of records: a folder of figures, or one page of HTML. */
#ifndef GB_RESULTS_PLOT_PLOT_H
#define GB_RESULTS_PLOT_PLOT_H

#include <stdio.h>

#include "results/record.h"

/*
 * Draws what the records allow into `folder`, which is made if need be, as "svg" or "png". Each figure's data
 * goes beside it, and its path to `list`. Having nothing to draw is a failure.
 */
int gb_plot(const struct gb_records *records, const char *folder, const char *format, FILE *list,
            struct gb_error *err);

/* Replaces the file whole or not at all. Where gnuplot is missing, it says so and leaves the figures out. */
int gb_report(const struct gb_records *records, const char *path, struct gb_error *err);

#endif
