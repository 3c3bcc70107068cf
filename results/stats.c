#include "results/stats.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this Student's t equals the normal distribution to six digits. */
static const double NORMAL_FREEDOM = 1e7;

double gb_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / count : NAN;
}

double gb_variance(const double *values, size_t count)
{
    if (count < 2)
        return NAN;
    double mean = gb_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return squares / (count - 1);
}

static int order_values(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double gb_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, order_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* lgamma itself writes a global, and tenants' threads call this. */
static double log_beta(double a, double b)
{
    int sign;
    return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

/* I_x(a, b) by its continued fraction, which converges quickly for x < (a + 1) / (a + b + 2). */
static double incomplete_beta(double a, double b, double x, double one_minus_x)
{
    double fraction = 1, upper = 1, lower = 0;
    for (int k = 1; k < 20000; k++) {
        double m = floor(k / 2.0);
        double term = x * (k % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + k - 1) * (a + k));
        lower = 1 / (1 + term * lower);
        upper = 1 + term / upper;
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-14)
            break;
    }
    return exp(a * log(x) + b * log(one_minus_x) - log_beta(a, b)) / (a * fraction);
}

/* P(T > t) for t >= 0. */
static double upper_tail(double t, double freedom)
{
    if (freedom > NORMAL_FREEDOM || isinf(t))
        return erfc(t / M_SQRT2) / 2;
    double a = freedom / 2, x = freedom / (freedom + t * t), rest = t * t / (freedom + t * t);
    if (x < (a + 1) / (a + 2.5))
        return incomplete_beta(a, 0.5, x, rest) / 2;
    return (1 - incomplete_beta(0.5, a, rest, x)) / 2;
}

static double density(double t, double freedom)
{
    if (freedom > NORMAL_FREEDOM)
        return exp(-t * t / 2) / sqrt(2 * M_PI);
    return exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5)) / sqrt(freedom);
}

double gb_t_probability(double t, double freedom)
{
    if (isnan(t) || !(freedom > 0))
        return NAN;
    return t < 0 ? upper_tail(-t, freedom) : 1 - upper_tail(t, freedom);
}

double gb_t_quantile(double probability, double freedom)
{
    if (!(probability > 0 && probability < 1 && freedom > 0))
        return NAN;
    /* The tail is convex, so Newton's method climbs from 0 to the root and never passes it. */
    double tail = fmin(probability, 1 - probability), t = 0;
    for (int i = 0; i < 1000; i++) {
        double step = (upper_tail(t, freedom) - tail) / density(t, freedom);
        t += step;
        if (step <= 1e-8 * t)
            break;
    }
    return probability < 0.5 ? -t : t;
}

double gb_margin_95(const double *values, size_t count)
{
    if (count < 2)
        return NAN;
    return gb_t_quantile(0.975, count - 1) * sqrt(gb_variance(values, count) / count);
}

double gb_fairness(const double *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        squares += values[i] * values[i];
    }
    return squares > 0 ? sum * sum / (count * squares) : NAN;
}
