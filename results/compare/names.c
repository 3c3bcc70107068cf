/* Which rows take part in a comparison, and the names by which their cases and cards are matched. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/digest.h"
#include "common/text.h"
#include "results/compare/series.h"

enum {
    NAME_SIZE = 2048,
    KEYS = 5,
    PROBES = 4,
};

/* A name, and the addresses of the texts that it was made from. */
struct gb_memo {
    const void *keys[KEYS];
    const char *name;
};

/* Where the name for these keys is remembered. It holds NULL if the name is unknown or was displaced. */
static const char **recall(struct gb_namer *namer, struct gb_memo wanted)
{
    size_t home = gb_digest(wanted.keys, sizeof wanted.keys, 0) % (namer->memo_count - PROBES);
    struct gb_memo *memo = &namer->memos[home];
    for (int probe = 1; memcmp(memo->keys, wanted.keys, sizeof wanted.keys) != 0; probe++) {
        if (memo->keys[0] && probe < PROBES)
            memo++;
        else
            *memo = wanted;
    }
    return &memo->name;
}

/* Copies that share a card are judged by their sum, and unlike neighbours each by itself. */
static bool takes_part(const struct gb_record *row)
{
    if (strcmp(row->experiment, "interfere") == 0)
        return gb_is_tenant(row);
    bool is_copy = strcmp(row->experiment, "share") == 0 && row->tenants > 1 && gb_is_tenant(row);
    return !is_copy || !gb_is_ok(row);
}

static const char *defaults_of(struct gb_namer *namer, const char *kernel)
{
    const char **known = recall(namer, (struct gb_memo){.keys = {"defaults", kernel}});
    if (!*known) {
        char defaults[NAME_SIZE];
        namer->canonical(kernel, "", defaults, sizeof defaults);
        *known = gb_records_keep(namer->texts, defaults);
    }
    return *known;
}

/* The kernel, its first parameter, and the others that are not at their defaults. */
static const char *name_case(struct gb_namer *namer, const char *kernel, const char *params)
{
    /* The common copies, so that the second side finds the names of the first. */
    if (!(kernel = gb_records_keep(namer->texts, kernel)) ||
        !(params = gb_records_keep(namer->texts, params)))
        return NULL;
    const char *usual = defaults_of(namer, kernel);
    const char **known = recall(namer, (struct gb_memo){.keys = {"case", kernel, params}});
    if (*known || !usual)
        return *known;
    char spelled[NAME_SIZE], name[NAME_SIZE];
    namer->canonical(kernel, params, spelled, sizeof spelled);
    gb_copy_text(name, sizeof name, kernel);
    for (const char *pair = spelled; *pair; pair += strspn(pair, " ")) {
        size_t length = strcspn(pair, " "), usual_length = strcspn(usual, " ");
        if (length && (pair == spelled || length != usual_length || strncmp(pair, usual, length) != 0))
            gb_append(name, sizeof name, "", " %.*s", (int)length, pair);
        pair += length;
        usual += usual_length + (usual[usual_length] == ' ');
    }
    return *known = gb_records_keep(namer->texts, name);
}

static const char *name_work(struct gb_namer *namer, const struct gb_record *row)
{
    const char *plain = name_case(namer, row->kernel, row->params);
    if (!plain || !*row->input_hash)
        return plain;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s input=%s", plain, row->input_hash);
    return gb_records_keep(namer->texts, name);
}

static const char *name_neighbour(struct gb_namer *namer, const char *against)
{
    char word[64];
    const char *params = against;
    gb_next_item(&params, ' ', word, sizeof word);
    return name_case(namer, word, params ? params : "");
}

static const char *name_trial(struct gb_namer *namer, const struct gb_record *row)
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
        const char *neighbour = name_neighbour(namer, row->against);
        if (!neighbour)
            return NULL;
        gb_append(trial, sizeof trial, " ", "with %s", neighbour);
    }
    return gb_records_keep(namer->texts, trial);
}

static const char *name_model(struct gb_namer *namer, const struct gb_record *row)
{
    const char **known = recall(namer, (struct gb_memo){.keys = {"model", row->scope, row->device_name}});
    if (!*known) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s\n%s", gb_is_total(row) ? "total" : "card", row->device_name);
        *known = gb_records_keep(namer->texts, name);
    }
    return *known;
}

static const char *name_card(struct gb_namer *namer, const struct gb_record *row, const char *model)
{
    const char **known =
        recall(namer, (struct gb_memo){.keys = {"card", model, row->device_uuid, row->host, row->device}});
    if (*known || !model)
        return *known;
    char name[NAME_SIZE];
    if (*row->device_uuid && !gb_is_total(row))
        snprintf(name, sizeof name, "%s\n%s", model, row->device_uuid);
    else
        snprintf(name, sizeof name, "%s\n%s\n%s", model, row->host, gb_is_total(row) ? "" : row->device);
    return *known = gb_records_keep(namer->texts, name);
}

/* Sum rows and failed rows may have no driver. Another row of their run, before or after them, has. */
static void spread_driver(struct gb_namer *namer, const struct gb_side *side, struct gb_entry *entry)
{
    const char **known =
        recall(namer, (struct gb_memo){.keys = {"driver", side, entry->row->run_id, entry->row->host}});
    if (*entry->driver)
        *known = entry->driver;
    else if (*known)
        entry->driver = *known;
}

struct gb_namer gb_namer_for(size_t rows, gb_canonical *canonical, struct gb_records *texts)
{
    struct gb_namer namer = {.canonical = canonical, .texts = texts, .memo_count = 2 * rows + 256};
    namer.memos = calloc(namer.memo_count, sizeof *namer.memos);
    return namer;
}

void gb_namer_free(struct gb_namer *namer)
{
    free(namer->memos);
}

int gb_index_name(struct gb_index *index, const struct gb_side *side, struct gb_namer *namer,
                  struct gb_error *err)
{
    index->entries = calloc(side->records->count + 1, sizeof *index->entries);
    index->entry_count = 0;
    bool kept = namer->memos && index->entries;
    for (size_t i = 0; kept && i < side->records->count; i++) {
        const struct gb_record *row = &side->records->rows[i];
        if (!takes_part(row) || (side->label && strcmp(row->label, side->label) != 0))
            continue;
        struct gb_entry *entry = &index->entries[index->entry_count++];
        *entry =
            (struct gb_entry){.row = row, .driver = row->driver, .run_id = row->run_id, .round = row->round};
        entry->name = name_work(namer, row);
        entry->trial = name_trial(namer, row);
        entry->affinity = gb_records_keep(namer->texts, row->affinity);
        entry->model = name_model(namer, row);
        entry->card = name_card(namer, row, entry->model);
        spread_driver(namer, side, entry);
        kept = entry->name && entry->trial && entry->affinity && entry->card;
    }
    for (size_t i = index->entry_count; kept && i-- > 0;)
        spread_driver(namer, side, &index->entries[i]);
    return kept ? 0 : gb_fail(err, GB_CAUSE_USAGE, "out of host memory for %s", side->name);
}
