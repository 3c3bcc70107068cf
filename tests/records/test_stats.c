#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "results/stats.h"
#include "tests/support/rig.h"

static void assert_near(double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%.12g is not within %g of %.12g", got, tolerance, want);
}

static void summaries_have_known_values(void **state)
{
    (void)state;
    double values[] = {9, 2, 4, 4, 5, 7, 4, 5};
    assert_near(gb_mean(values, 8), 5, 0);
    assert_near(gb_variance(values, 8), 32.0 / 7, 1e-14);
    assert_near(gb_margin_95(values, 8), 2.364624 * sqrt(4.0 / 7), 1e-6);
    assert_near(gb_median(values, 3), 4, 0);
    assert_near(gb_median(values, 8), 4.5, 0);
    assert_near(gb_fairness((double[]){3, 3, 3}, 3), 1, 1e-15);
    assert_near(gb_fairness((double[]){0, 7, 0, 0}, 4), 0.25, 1e-15);
    assert_near(gb_variance((double[]){1e9 + 1, 1e9 + 2, 1e9 + 3}, 3), 1, 1e-12);
}

static void too_few_values_give_nan(void **state)
{
    (void)state;
    double one = 1;
    assert_true(isnan(gb_mean(&one, 0)) && isnan(gb_median(&one, 0)) && isnan(gb_fairness(&one, 0)));
    assert_true(isnan(gb_variance(&one, 1)) && isnan(gb_margin_95(&one, 1)));
    assert_true(isnan(gb_t_quantile(1, 5)) && isnan(gb_t_probability(1, 0)) &&
                isnan(gb_t_probability(NAN, 5)));
}

static void quantiles_match_the_tables(void **state)
{
    (void)state;
    static const double known[][3] = {
        {0.975, 1, 12.7062},       {0.975, 4, 2.7764},  {0.975, 9, 2.2622},    {0.95, 10, 1.8125},
        {0.995, 30, 2.7500},       {0.9995, 8, 5.0413}, {0.025, 120, -1.9799}, {0.975, 1e6, 1.9600},
        {0.999, INFINITY, 3.0902}, {0.5, 3, 0}};
    for (size_t i = 0; i < GB_COUNT_OF(known); i++)
        assert_near(gb_t_quantile(known[i][0], known[i][1]), known[i][2], 1e-4);
}

static void probabilities_match_the_closed_forms(void **state)
{
    (void)state;
    for (int i = -200; i <= 200; i++) {
        double t = i * abs(i) / 400.0;
        assert_near(gb_t_probability(t, 1), 0.5 + atan(t) / M_PI, 1e-12);
        assert_near(gb_t_probability(t, 2), 0.5 + t / (2 * sqrt(2 + t * t)), 1e-12);
    }
    assert_near(gb_t_probability(-INFINITY, 3), 0, 0);
}

static void quantile_inverts_probability_far_into_the_tail(void **state)
{
    (void)state;
    for (int i = 0; i < 30; i++) {
        for (int digits = 1; digits <= 9; digits++) {
            double freedom = pow(1.7, i), tail = pow(10, -digits);
            assert_near(gb_t_probability(gb_t_quantile(tail, freedom), freedom) / tail, 1, 1e-6);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_have_known_values),
        cmocka_unit_test(too_few_values_give_nan),
        cmocka_unit_test(quantiles_match_the_tables),
        cmocka_unit_test(probabilities_match_the_closed_forms),
        cmocka_unit_test(quantile_inverts_probability_far_into_the_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
