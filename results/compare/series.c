#include "results/compare/series.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

/* A window's 95% interval comes from ten or more batch means, so it is about this many errors wide. */
static const double INTERVAL_ERRORS = 4.4;

bool gb_same_setup(const struct gb_entry *a, const struct gb_entry *b)
{
    return a->driver == b->driver && a->row->version == b->row->version && a->row->label == b->row->label;
}

static int order_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int order_cases(const struct gb_entry *a, const struct gb_entry *b)
{
    return a->name != b->name ? order_addresses(a->name, b->name) : order_addresses(a->trial, b->trial);
}

static int order_rounds(const struct gb_entry *a, const struct gb_entry *b)
{
    if (a->run_id != b->run_id)
        return strcmp(a->run_id, b->run_id);
    if (a->card != b->card)
        return strcmp(a->card, b->card);
    double x = a->round > 0 ? a->round : 0, y = b->round > 0 ? b->round : 0;
    return (x > y) - (x < y);
}

static int order_entries(const void *left, const void *right)
{
    const struct gb_entry *a = left, *b = right;
    int order = a->owner != b->owner ? order_addresses(a->owner, b->owner) : order_cases(a, b);
    if (!order)
        order = a->affinity != b->affinity ? order_addresses(a->affinity, b->affinity) : order_rounds(a, b);
    return order ? order : order_addresses(a->row, b->row);
}

struct gb_rounds gb_series_rounds(const struct gb_series *series, const struct gb_record *from,
                                  const struct gb_record *to, const char *run_id)
{
    struct gb_rounds rounds = {0};
    const char *last_run = NULL;
    const struct gb_entry *entry = series->entries, *end = entry + series->count;
    while (entry < end) {
        const struct gb_entry *start = entry;
        double mean = 0, errors = 0;
        int count = 0;
        /* Rows that name no round are a round each. */
        do {
            const struct gb_record *row = entry->row;
            if (gb_is_measured(row) && (!from || row >= from) && (!to || row < to) &&
                (!run_id || row->run_id == run_id)) {
                mean += (row->throughput - mean) / ++count;
                errors += fmin(fmax((row->ci_high - row->ci_low) / row->throughput, 0), 10) / INTERVAL_ERRORS;
            }
        } while (++entry < end && !isnan(start->round) && order_rounds(start, entry) == 0);
        if (count) {
            gb_rounds_add(&rounds, mean, errors / count);
            rounds.runs += start->run_id != last_run;
            last_run = start->run_id;
        }
    }
    return rounds;
}

/* An interruption is no fault of the case's own, so it is outranked even by a round that went well. */
static int severity(const struct gb_record *row)
{
    static const char *const ranks[] = {"interrupted", "ok", "skipped", "timeout", "failed", "wrong", NULL};
    if (gb_is_measured(row))
        return 2;
    int rank = gb_find_word(ranks, row->status);
    return 2 * (rank < 0 || rank == 1 ? 2 : rank) + (*row->message != '\0');
}

static void summarise(struct gb_series *series)
{
    const struct gb_record *newest = series->entries->row;
    for (size_t i = 1; i < series->count; i++)
        if (gb_is_newer(series->entries[i].row, newest))
            newest = series->entries[i].row;
    const struct gb_record *first = newest, *worst = newest, *slowest = NULL, *older = NULL;
    for (size_t i = 0; i < series->count; i++) {
        const struct gb_record *row = series->entries[i].row;
        if (row->run_id != newest->run_id) {
            older = gb_is_measured(row) ? row : older;
            continue;
        }
        first = row < first ? row : first;
        worst = severity(row) > severity(worst) ? row : worst;
        if (gb_is_measured(row) && (!slowest || row->throughput < slowest->throughput))
            slowest = row;
    }
    series->first = first;
    series->typical = slowest ? slowest : older;
    series->fault = gb_is_measured(worst) ? NULL : worst;
    series->rounds = gb_series_rounds(series, NULL, NULL, NULL);
}

/* Adds the owner of the sorted entries from `start` to `end`, moving those that count down to `to`. */
static struct gb_entry *add_owner(struct gb_catalog *catalog, const struct gb_entry *start,
                                  const struct gb_entry *end, struct gb_entry *to)
{
    struct gb_entry newest = *start;
    for (const struct gb_entry *entry = start; entry < end; entry++)
        if (gb_is_newer(entry->row, newest.row))
            newest = *entry;
    struct gb_owner *owner = &catalog->owners[catalog->owner_count++];
    *owner = (struct gb_owner){.series = &catalog->series[catalog->series_count]};
    for (const struct gb_entry *entry = start; entry < end; entry++) {
        if (!gb_same_setup(entry, &newest)) {
            catalog->older_rows++;
            continue;
        }
        *to = *entry;
        if (to->row == newest.row)
            owner->newest = to;
        if (!owner->count || order_cases(to, to - 1) != 0 || to->affinity != to[-1].affinity)
            owner->series[owner->count++] = (struct gb_series){.entries = to};
        owner->series[owner->count - 1].count++;
        to++;
    }
    for (size_t i = 0; i < owner->count; i++)
        summarise(&owner->series[i]);
    catalog->series_count += owner->count;
    return to;
}

/* Often so, since names get their addresses in the order of the rows. */
static bool is_sorted(const struct gb_entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (order_entries(&entries[i - 1], &entries[i]) > 0)
            return false;
    return true;
}

static int sort_into_series(struct gb_catalog *catalog, struct gb_error *err)
{
    size_t count = catalog->entry_count;
    catalog->series = calloc(count + 1, sizeof *catalog->series);
    catalog->owners = calloc(count + 1, sizeof *catalog->owners);
    if (!catalog->entries || !catalog->series || !catalog->owners)
        return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for a comparison");
    if (!is_sorted(catalog->entries, count))
        qsort(catalog->entries, count, sizeof *catalog->entries, order_entries);
    struct gb_entry *kept = catalog->entries;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && catalog->entries[end].owner == catalog->entries[start].owner)
            end++;
        kept = add_owner(catalog, &catalog->entries[start], &catalog->entries[end], kept);
    }
    catalog->entry_count = kept - catalog->entries;
    return 0;
}

int gb_catalog_by_card(struct gb_catalog *catalog, struct gb_error *err)
{
    for (size_t i = 0; i < catalog->entry_count; i++)
        catalog->entries[i].owner = catalog->entries[i].card;
    return sort_into_series(catalog, err);
}

int gb_catalog_by_model(struct gb_catalog *models, const struct gb_catalog *cards, struct gb_error *err)
{
    models->entries = calloc(cards->entry_count + 1, sizeof *models->entries);
    models->entry_count = cards->entry_count;
    for (size_t i = 0; models->entries && i < cards->entry_count; i++) {
        models->entries[i] = cards->entries[i];
        models->entries[i].owner = cards->entries[i].model;
    }
    return sort_into_series(models, err);
}

void gb_catalog_free(struct gb_catalog *catalog)
{
    free(catalog->entries);
    free(catalog->series);
    free(catalog->owners);
    *catalog = (struct gb_catalog){0};
}

static int order_owner(const void *name, const void *owner)
{
    return order_addresses(name, ((const struct gb_owner *)owner)->newest->owner);
}

struct gb_owner *gb_catalog_find(const struct gb_catalog *catalog, const char *owner)
{
    return bsearch(owner, catalog->owners, catalog->owner_count, sizeof *catalog->owners, order_owner);
}

static int order_series(const void *like, const void *series)
{
    return order_cases(like, ((const struct gb_series *)series)->entries);
}

struct gb_series *gb_owner_find(const struct gb_owner *owner, const struct gb_entry *like, size_t *count)
{
    *count = 0;
    struct gb_series *first =
        owner ? bsearch(like, owner->series, owner->count, sizeof *first, order_series) : NULL;
    if (!first)
        return NULL;
    while (first > owner->series && order_series(like, first - 1) == 0)
        first--;
    while (first + *count < owner->series + owner->count && order_series(like, first + *count) == 0)
        ++*count;
    return first;
}
