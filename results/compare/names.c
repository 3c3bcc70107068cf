/* Which rows take part in a comparison, and the names by which their cases and cards are matched. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "common/text.h"
#include "results/compare/series.h"

enum {
    NAME_SIZE = 2048,
    REMEMBERED = 1024,
};

struct namer {
    gb_canonical *canonical;
    struct gb_records *texts;
    /* Respelling is slow, and a file has few cases. */
    struct {
        const char *kernel, *params, *name;
    } remembered[REMEMBERED];
};

bool gb_is_total(const struct gb_record *row)
{
    return strcmp(row->scope, "total") == 0;
}

bool gb_is_scaling(const struct gb_record *row)
{
    return strcmp(row->experiment, "weak") == 0 || strcmp(row->experiment, "strong") == 0;
}

/* Copies that share a card are judged by their sum, and unlike neighbours each by itself. */
static bool takes_part(const struct gb_record *row)
{
    bool is_sum = strcmp(row->scope, "device") == 0 || gb_is_total(row);
    if (strcmp(row->experiment, "interfere") == 0)
        return !is_sum;
    bool is_copy = strcmp(row->experiment, "share") == 0 && row->tenants > 1 && !is_sum;
    return !is_copy || strcmp(row->status, "ok") != 0;
}

/* The kernel, its first parameter, and the others that are not at their defaults. */
static void spell_case(gb_canonical *canonical, const char *kernel, const char *params, char name[NAME_SIZE])
{
    char spelled[NAME_SIZE], defaults[NAME_SIZE], pair[NAME_SIZE], usual[NAME_SIZE];
    canonical(kernel, params, spelled, sizeof spelled);
    canonical(kernel, "", defaults, sizeof defaults);
    gb_copy_text(name, NAME_SIZE, kernel);
    const char *pairs = spelled, *usuals = defaults;
    for (int i = 0; gb_next_item(&pairs, ' ', pair, sizeof pair); i++) {
        bool is_default = gb_next_item(&usuals, ' ', usual, sizeof usual) && strcmp(pair, usual) == 0;
        if (*pair && (i == 0 || !is_default))
            gb_append(name, NAME_SIZE, " ", "%s", pair);
    }
}

static const char *name_case(struct namer *namer, const struct gb_record *row)
{
    size_t slot = gb_mix((uintptr_t)row->kernel + gb_mix((uintptr_t)row->params)) % REMEMBERED;
    char name[NAME_SIZE];
    if (namer->remembered[slot].kernel != row->kernel || namer->remembered[slot].params != row->params) {
        spell_case(namer->canonical, row->kernel, row->params, name);
        namer->remembered[slot].kernel = row->kernel;
        namer->remembered[slot].params = row->params;
        namer->remembered[slot].name = gb_records_keep(namer->texts, name);
    }
    const char *known = namer->remembered[slot].name;
    if (!known || !*row->input_hash)
        return known;
    snprintf(name, sizeof name, "%s input=%s", known, row->input_hash);
    return gb_records_keep(namer->texts, name);
}

static const char *name_trial(struct namer *namer, const struct gb_record *row)
{
    char trial[NAME_SIZE];
    gb_copy_text(trial, sizeof trial, *row->experiment ? row->experiment : "solo");
    if (row->tenants > 1 && !*row->against)
        gb_append(trial, sizeof trial, " ", "x%.0f", row->tenants);
    if (*row->sharing && strcmp(row->sharing, "none") != 0)
        gb_append(trial, sizeof trial, " ", "%s", row->sharing);
    if (row->mps_percent > 0)
        gb_append(trial, sizeof trial, " ", "%.0f%%", row->mps_percent);
    if (row->devices > 0 && (gb_is_total(row) || gb_is_scaling(row)))
        gb_append(trial, sizeof trial, " ", "on %.0f", row->devices);
    if (*row->peer)
        gb_append(trial, sizeof trial, " ", "%s to %s", row->device, row->peer);
    if (*row->against) {
        char kernel[64], neighbour[NAME_SIZE];
        const char *params = row->against;
        gb_next_item(&params, ' ', kernel, sizeof kernel);
        spell_case(namer->canonical, kernel, params ? params : "", neighbour);
        gb_append(trial, sizeof trial, " ", "with %s", neighbour);
    }
    return gb_records_keep(namer->texts, trial);
}

static bool name_card(struct namer *namer, struct gb_entry *entry)
{
    const struct gb_record *row = entry->row;
    char name[NAME_SIZE];
    bool total = gb_is_total(row);
    snprintf(name, sizeof name, "%s\n%s", total ? "total" : "card", row->device_name);
    entry->model = gb_records_keep(namer->texts, name);
    if (*row->device_uuid && !total)
        gb_append(name, sizeof name, "\n", "%s", row->device_uuid);
    else
        gb_append(name, sizeof name, "\n", "%s\n%s", row->host, total ? "" : row->device);
    entry->card = gb_records_keep(namer->texts, name);
    return entry->model && entry->card;
}

/* Sum rows and failed rows may have no driver. Another row of their run, before or after them, has. */
static void spread_drivers(struct gb_entry *entries, size_t count)
{
    struct {
        const char *run_id, *host, *driver;
    } seen[REMEMBERED] = {0};
    for (size_t step = 0; step < 2 * count; step++) {
        struct gb_entry *entry = &entries[step < count ? step : 2 * count - 1 - step];
        const struct gb_record *row = entry->row;
        size_t slot = gb_mix((uintptr_t)row->run_id + gb_mix((uintptr_t)row->host)) % REMEMBERED;
        if (*entry->driver) {
            seen[slot].run_id = row->run_id;
            seen[slot].host = row->host;
            seen[slot].driver = entry->driver;
        } else if (seen[slot].driver && seen[slot].run_id == row->run_id && seen[slot].host == row->host) {
            entry->driver = seen[slot].driver;
        }
    }
}

int gb_index_name(struct gb_index *index, const struct gb_side *side, gb_canonical *canonical,
                  struct gb_records *texts, struct gb_error *err)
{
    struct namer namer = {.canonical = canonical, .texts = texts};
    index->entries = calloc(side->records->count + 1, sizeof *index->entries);
    bool kept = index->entries != NULL;
    for (size_t i = 0; kept && i < side->records->count; i++) {
        const struct gb_record *row = &side->records->rows[i];
        if (!takes_part(row) || (side->label && strcmp(row->label, side->label) != 0))
            continue;
        struct gb_entry *entry = &index->entries[index->entry_count++];
        *entry = (struct gb_entry){.row = row,
                                   .name = name_case(&namer, row),
                                   .trial = name_trial(&namer, row),
                                   .affinity = gb_records_keep(texts, row->affinity),
                                   .driver = row->driver};
        kept = name_card(&namer, entry) && entry->name && entry->trial && entry->affinity;
    }
    if (!kept)
        return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for %s", side->name);
    spread_drivers(index->entries, index->entry_count);
    return 0;
}
