/* Many hosts: the spread of each model, the cards at fault, and pass or fail for each host. */
#include <math.h>

#include "common/text.h"
#include "results/stats.h"
#include "results/view/health.h"
#include "results/view/parts.h"
#include "results/view/spread.h"

enum {
    LISTED_LINES = 64
};

static void add_spread(const struct gb_view *view, struct gb_table *table, struct gb_rows rows)
{
    struct gb_spread spread = gb_spread_of(view, rows);
    if (spread.cards.count < 2)
        return;
    struct gb_scale scale = gb_scale_for(view, rows);
    gb_table_text(table, gb_case_name(view, rows.at[0]));
    gb_table_text(table, gb_trial_name(view, rows.at[0]));
    gb_table_cell(table, "%zu", spread.cards.count);
    gb_figure_cell(table, spread.sorted[0] / scale.factor);
    gb_figure_cell(table, spread.median / scale.factor);
    gb_figure_cell(table, spread.sorted[spread.cards.count - 1] / scale.factor);
    gb_table_text(table, scale.unit);
    gb_table_number(table, "%.1f%%", 100 * spread.deviation / spread.median);
}

void gb_write_spread(const struct gb_view *view)
{
    struct gb_groups models =
        gb_group(view->arena, gb_where(view->arena, view->rows, gb_names_card), GB_BY_MODEL);
    struct gb_groups cases = gb_spread_rows(view);
    for (size_t m = 0; m < models.count; m++) {
        const struct gb_record *model = models.at[m].at[0];
        struct gb_table table;
        gb_table_start(&table, "Case|Trial|>Cards|>Slowest|>Median|>Fastest|Unit|>Deviation");
        table.folds = true;
        for (size_t i = 0; i < cases.count; i++)
            if (gb_same(cases.at[i].at[0], model, GB_BY_MODEL))
                add_spread(view, &table, cases.at[i]);
        if (table.count > table.columns)
            gb_page_heading(view->page, "Spread of %s", gb_model_name(view, model));
        gb_page_table(view->page, &table);
    }
}

/* Each is a row of the card or host at fault, whose message says what was found. */
struct findings {
    struct gb_record *rows;
    size_t count, capacity;
};

static void add_finding(struct gb_arena *arena, struct findings *found, const struct gb_record *row,
                        const char *text)
{
    if (found->count == found->capacity) {
        struct gb_record *rows = gb_arena_take(arena, 2 * found->capacity + 16, sizeof *rows);
        if (!rows)
            return;
        for (size_t i = 0; i < found->count; i++)
            rows[i] = found->rows[i];
        *found = (struct findings){rows, found->count, 2 * found->capacity + 16};
    }
    found->rows[found->count] = *row;
    found->rows[found->count++].message = text;
}

static bool is_brief_fault(const struct gb_record *row)
{
    return gb_is_fault(row) && gb_is_tenant(row) && !(gb_is(row->experiment, "soak") && gb_names_card(row));
}

static void find_faults(const struct gb_view *view, struct findings *found)
{
    struct gb_groups cards =
        gb_group(view->arena, gb_where(view->arena, view->rows, is_brief_fault), GB_BY_CARD);
    for (size_t i = 0; i < cards.count; i++) {
        const struct gb_record *row = gb_worst(cards.at[i]);
        add_finding(view->arena, found, row, gb_describe_fault(view, row));
    }
    cards = gb_soaked_cards(view);
    for (size_t i = 0; i < cards.count; i++) {
        const char *problems = gb_judge_soak(view, cards.at[i]).problems;
        if (*problems)
            add_finding(view->arena, found, cards.at[i].at[0],
                        gb_arena_text(view->arena, "soak: %s", problems));
    }
}

static void find_slow_cards(const struct gb_view *view, struct findings *found)
{
    struct gb_groups cases = gb_spread_rows(view);
    for (size_t c = 0; c < cases.count; c++) {
        struct gb_spread spread = gb_spread_of(view, cases.at[c]);
        for (size_t i = 0; i < spread.cards.count; i++) {
            const struct gb_record *row = spread.cards.at[i].at[0];
            if (spread.speeds[i] < spread.slow_below)
                add_finding(view->arena, found, row,
                            gb_arena_text(view->arena, "%.0f%% below the median in %s",
                                          100 * (1 - spread.speeds[i] / spread.median),
                                          gb_case_name(view, row)));
        }
    }
}

static void write_cards_at_fault(const struct gb_view *view, struct gb_rows findings)
{
    struct gb_groups cards =
        gb_group(view->arena, gb_where(view->arena, findings, gb_names_card), GB_BY_CARD);
    if (cards.count > 0)
        gb_page_heading(view->page, "Outliers and faults: %s", gb_counted(view, cards.count, "card"));
    for (size_t i = 0; i < cards.count && i < LISTED_LINES; i++) {
        const struct gb_record *row = cards.at[i].at[0];
        size_t others = cards.at[i].count - 1;
        gb_page_say(view->page, GB_TONE_BAD,
                    gb_arena_text(view->arena, "%s %s%s%s:", row->host, row->device,
                                  *row->device_uuid ? " " : "", row->device_uuid),
                    "%s%s", row->message,
                    others ? gb_arena_text(view->arena, ", and %s", gb_counted(view, others, "more finding"))
                           : "");
    }
    if (cards.count > LISTED_LINES)
        gb_page_say(view->page, GB_TONE_PLAIN, "", "And %zu more.", cards.count - LISTED_LINES);
}

static const char *culprit_name(const struct gb_view *view, const struct gb_record *row)
{
    if (isnan(row->rank) || (*row->device && !view->many_ranks))
        return *row->device ? row->device : "the host";
    return gb_arena_text(view->arena, "rank %.0f%s%s", row->rank, *row->device ? " " : "", row->device);
}

/* Why a host fails, or "". */
static const char *host_failure(const struct gb_view *view, struct gb_rows host, struct gb_rows findings)
{
    if (findings.count > 0)
        return gb_arena_text(view->arena, "see %s",
                             gb_list_names(view, gb_group(view->arena, findings, GB_BY_UUID), culprit_name));
    if (gb_where(view->arena, host, gb_is_ok).count == 0)
        return "nothing was measured";
    return gb_is(gb_worst(host)->status, "interrupted") ? "it was interrupted" : "";
}

static size_t measured_cards(const struct gb_view *view, struct gb_rows host)
{
    return gb_group(view->arena, gb_where(view->arena, gb_where(view->arena, host, gb_names_card), gb_is_ok),
                    GB_BY_UUID)
        .count;
}

static double usual_cards(const struct gb_view *view, struct gb_groups hosts)
{
    double *counts = gb_arena_take(view->arena, hosts.count, sizeof *counts);
    for (size_t i = 0; counts && i < hosts.count; i++)
        counts[i] = (double)measured_cards(view, hosts.at[i]);
    return counts ? floor(gb_median(counts, hosts.count)) : 0;
}

/* In a large fleet, only the hosts with something to say have a line. */
static void write_host_table(const struct gb_view *view, struct gb_rows findings)
{
    struct gb_groups hosts = gb_group(view->arena, view->rows, GB_BY_HOST);
    struct gb_index by_host = gb_index(view->arena, findings, GB_BY_HOST);
    double usual = usual_cards(view, hosts);
    size_t failed = 0, failures_listed = 0, passes_listed = 0;
    struct gb_table table;
    gb_table_start(&table, "Host|>Cards|Result|Remark");
    for (size_t i = 0; i < hosts.count; i++) {
        const char *failure = host_failure(view, hosts.at[i], gb_lookup(&by_host, hosts.at[i].at[0]));
        size_t cards = measured_cards(view, hosts.at[i]);
        size_t *listed = *failure ? &failures_listed : &passes_listed;
        failed += *failure != '\0';
        if (*listed == LISTED_LINES || (hosts.count > LISTED_LINES && !*failure && (double)cards >= usual))
            continue;
        ++*listed;
        gb_table_text(&table, hosts.at[i].at[0]->host);
        gb_table_cell(&table, "%zu", cards);
        gb_table_cell(&table, *failure ? "FAIL" : "PASS");
        gb_table_tone(&table, *failure ? GB_TONE_BAD : GB_TONE_GOOD);
        if (!*failure && (double)cards < usual)
            gb_table_cell(&table, "most hosts have %.0f cards", usual);
        else
            gb_table_text(&table, failure);
    }
    gb_page_heading(view->page, "Hosts: %zu pass, %zu fail", hosts.count - failed, failed);
    gb_page_table(view->page, &table);
    if (failed > failures_listed)
        gb_page_say(view->page, GB_TONE_PLAIN, "", "%zu more fail.", failed - failures_listed);
    else if (failures_listed + passes_listed < hosts.count)
        gb_page_say(view->page, GB_TONE_PLAIN, "", "Every host that is not listed passes.");
}

void gb_write_hosts(const struct gb_view *view)
{
    struct findings found = {0};
    find_faults(view, &found);
    find_slow_cards(view, &found);
    struct gb_rows findings = gb_all_rows(view->arena, found.rows, found.count);
    write_cards_at_fault(view, findings);
    write_host_table(view, findings);
}
