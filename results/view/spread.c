#include "results/view/spread.h"

#include <math.h>

#include "common/text.h"
#include "results/stats.h"

/* Normal noise passes five deviations once in three million cards. Under 5%, nobody would replace one. */
static const double slow_deviations = 5;
static const double slow_share = 0.05;

/* For normal noise, the standard deviation over the median absolute deviation. */
static const double deviation_per_mad = 1.4826;

enum {
    LEAST_CARDS = 3
};

static bool is_comparable(const struct gb_record *row)
{
    static const char *const experiments[] = {"solo", "together", "soak", NULL};
    return gb_names_card(row) && gb_is_measured(row) && gb_find_word(experiments, row->experiment) >= 0;
}

struct gb_groups gb_spread_rows(const struct gb_view *view)
{
    return gb_group(view->arena, gb_where(view->arena, view->rows, is_comparable),
                    GB_BY_MODEL | GB_BY_CASE | GB_BY_EXPERIMENT | GB_BY_AFFINITY);
}

struct gb_spread gb_spread_of(const struct gb_view *view, struct gb_rows rows)
{
    struct gb_spread spread = {.cards = gb_group(view->arena, rows, GB_BY_CARD)};
    size_t count = spread.cards.count;
    spread.speeds = gb_arena_take(view->arena, 3 * count, sizeof(double));
    if (!spread.speeds)
        return (struct gb_spread){0};
    spread.sorted = spread.speeds + count;
    for (size_t i = 0; i < count; i++)
        spread.speeds[i] = spread.sorted[i] = gb_tally(spread.cards.at[i], GB_COLUMN_throughput).mean;
    spread.median = gb_median(spread.sorted, count);
    double *distances = spread.sorted + count;
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(spread.speeds[i] - spread.median);
    spread.deviation = deviation_per_mad * gb_median(distances, count);
    if (count >= LEAST_CARDS)
        spread.slow_below =
            spread.median - fmax(slow_deviations * spread.deviation, slow_share * spread.median);
    return spread;
}
