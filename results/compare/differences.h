/* What changed between the runs besides their speed: the likely causes of a regression. */
#ifndef GB_RESULTS_COMPARE_DIFFERENCES_H
#define GB_RESULTS_COMPARE_DIFFERENCES_H

#include "results/compare/compare.h"
#include "results/table.h"

/* Starts the table, and adds a row for each condition that differs. */
void gb_tabulate_differences(const struct gb_comparison *comparison, struct gb_table *table);

#endif
