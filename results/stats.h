/* The statistics that trials, verdicts and comparisons share. */
#ifndef GB_RESULTS_STATS_H
#define GB_RESULTS_STATS_H

#include <stddef.h>

double gb_mean(const double *values, size_t count);

/* With count - 1 below the line; NaN from fewer than two. */
double gb_variance(const double *values, size_t count);

/* Sorts `values`. NaN from none. */
double gb_median(double *values, size_t count);

/* P(T <= t) for Student's t, and its inverse. The degrees of freedom may be fractional or infinite. */
double gb_t_probability(double t, double freedom);
double gb_t_quantile(double probability, double freedom);

/* Half the width of the 95% interval of the mean; NaN from fewer than two. */
double gb_margin_95(const double *values, size_t count);

/* Jain's index: 1 when all are equal, 1/count when one has everything. */
double gb_fairness(const double *values, size_t count);

#endif
