#include "results/compare/names.h"

#include <float.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

enum {
    NAME_SIZE = 2048,
    MOST_PAIRS = 32,
};

/* A name, and what it was made from. Equal texts of one list have equal addresses, so none is read. */
struct memo {
    const char *texts[6];
    double numbers[3];
    const char *name;
};

static int order_memos(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct memo, name));
}

/* Where the name for these keys is remembered. It holds NULL if there is none yet. */
static const char **recall(struct gb_namer *namer, enum gb_memo_kind kind, struct memo keys)
{
    struct memo **found = tfind(&keys, &namer->memos[kind], order_memos);
    if (found)
        return &(*found)->name;
    struct memo *memo = malloc(sizeof *memo);
    if (memo && tsearch(memcpy(memo, &keys, sizeof keys), &namer->memos[kind], order_memos))
        return &memo->name;
    free(memo);
    namer->failed = true;
    namer->spare = NULL;
    return &namer->spare;
}

/* The copy that both sides share; "" once the namer has failed. */
static const char *keep(struct gb_namer *namer, const char *text)
{
    const char *kept = gb_records_keep(namer->texts, text);
    namer->failed = namer->failed || !kept;
    return kept ? kept : "";
}

/* Copies that share a card are judged by their sum, and unlike neighbours each by itself. */
static bool takes_part(const struct gb_record *row)
{
    if (strcmp(row->experiment, "interfere") == 0)
        return gb_is_tenant(row);
    bool is_copy = strcmp(row->experiment, "share") == 0 && row->tenants > 1 && gb_is_tenant(row);
    return !is_copy || !gb_is_ok(row);
}

/* The texts are kept ones or literals, so that the second side finds what the first has spelled. */
static const char *respell(struct gb_namer *namer, const char *kernel, const char *params)
{
    const char **known = recall(namer, GB_MEMO_PARAMS, (struct memo){.texts = {kernel, params}});
    if (!*known) {
        char spelled[NAME_SIZE];
        namer->canonical(kernel, params, spelled, sizeof spelled);
        *known = keep(namer, spelled);
    }
    return *known;
}

/* One key=value of a list. */
struct pair {
    const char *start;
    size_t length, key_length; /* the key with its =, or 0 */
};

/* Those past the most are left joined to the last. */
struct pairs {
    int count;
    struct pair at[MOST_PAIRS];
};

static void split_pairs(const char *text, struct pairs *pairs)
{
    for (pairs->count = 0; *text; pairs->count++) {
        const char *end = strchrnul(text, pairs->count + 1 < MOST_PAIRS ? ' ' : '\0');
        const char *equals = memchr(text, '=', (size_t)(end - text));
        pairs->at[pairs->count] =
            (struct pair){text, (size_t)(end - text), equals ? (size_t)(equals + 1 - text) : 0};
        for (text = end; *text == ' ';)
            text++;
    }
}

/* The last with the same key, as that is the one that counts; or NULL. */
static const struct pair *find_key(const struct pairs *pairs, const struct pair *like)
{
    size_t length = like->key_length;
    for (int i = pairs->count - 1; i >= 0 && length > 0; i--)
        if (pairs->at[i].key_length == length && strncasecmp(pairs->at[i].start, like->start, length) == 0)
            return &pairs->at[i];
    return NULL;
}

/* Built without printf, which would take most of a large comparison's time. Starts with a length of 0. */
struct name {
    size_t length;
    char text[NAME_SIZE];
};

/* Adds as much as fits. */
static void extend(struct name *name, const char *text, size_t length)
{
    length = length < NAME_SIZE - name->length ? length : NAME_SIZE - 1 - name->length;
    memcpy(name->text + name->length, text, length);
    name->text[name->length += length] = '\0';
}

/* Whether the value is a whole number in plain digits that a double holds exactly. */
static bool holds_count(const struct pair *pair)
{
    const char *value = pair->start + pair->key_length;
    size_t length = pair->length - pair->key_length;
    return length >= 1 && length <= DBL_DIG && strspn(value, "0123456789") == length &&
           (length == 1 || *value != '0');
}

/*
 * Respelling is slow, and a sweep's cases mostly differ in whole numbers, which it leaves alone. So it is
 * asked about the params with those numbers at their defaults, and the caller puts them back.
 */
static const char *respell_but_counts(struct gb_namer *namer, const char *kernel, const struct pairs *given,
                                      const struct pairs *defaults)
{
    struct name pattern;
    pattern.length = 0;
    extend(&pattern, "", 0);
    for (const struct pair *pair = given->at; pair < given->at + given->count; pair++) {
        const struct pair *usual = holds_count(pair) ? find_key(defaults, pair) : NULL;
        extend(&pattern, " ", pair > given->at);
        extend(&pattern, usual ? usual->start : pair->start, usual ? usual->length : pair->length);
    }
    return respell(namer, kernel, keep(namer, pattern.text));
}

static bool same_value(const struct pair *a, const struct pair *b)
{
    return a->length == b->length && a->key_length == b->key_length &&
           memcmp(a->start + a->key_length, b->start + b->key_length, a->length - a->key_length) == 0;
}

/* The kernel, its first parameter, the others that are not at their defaults, and any input. */
static const char *name_case(struct gb_namer *namer, const char *kernel, const char *params,
                             const char *input_hash)
{
    kernel = keep(namer, kernel);
    struct pairs given, defaults, spelled;
    split_pairs(params + strspn(params, " "), &given);
    split_pairs(respell(namer, kernel, ""), &defaults);
    split_pairs(respell_but_counts(namer, kernel, &given, &defaults), &spelled);
    struct name name;
    name.length = 0;
    extend(&name, kernel, strlen(kernel));
    for (const struct pair *pair = spelled.at; pair < spelled.at + spelled.count; pair++) {
        const struct pair *own = find_key(&given, pair), *usual = find_key(&defaults, pair);
        const struct pair *value = own && usual && holds_count(own) ? own : pair;
        if (pair > spelled.at && usual && same_value(value, usual))
            continue;
        extend(&name, " ", 1);
        extend(&name, pair->start, pair->key_length);
        extend(&name, value->start + value->key_length, value->length - value->key_length);
    }
    if (*input_hash) {
        extend(&name, " input=", strlen(" input="));
        extend(&name, input_hash, strlen(input_hash));
    }
    return keep(namer, name.text);
}

static const char *name_neighbour(struct gb_namer *namer, const char *against)
{
    char word[64];
    const char *params = against;
    gb_next_item(&params, ' ', word, sizeof word);
    return name_case(namer, word, params ? params : "", "");
}

static const char *name_trial(struct gb_namer *namer, const struct gb_record *row)
{
    struct memo keys = {.texts = {row->experiment, row->scope, row->sharing, row->against, row->peer,
                                  *row->peer ? row->device : NULL},
                        .numbers = {row->tenants, row->mps_percent, row->devices}};
    const char **known = recall(namer, GB_MEMO_TRIAL, keys);
    if (*known)
        return *known;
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
    if (*row->against)
        gb_append(trial, sizeof trial, " ", "with %s", name_neighbour(namer, row->against));
    return *known = keep(namer, trial);
}

static const char *name_model(struct gb_namer *namer, const struct gb_record *row)
{
    const char **known = recall(namer, GB_MEMO_MODEL, (struct memo){.texts = {row->scope, row->device_name}});
    if (!*known) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s\n%s", gb_is_total(row) ? "total" : "card", row->device_name);
        *known = keep(namer, name);
    }
    return *known;
}

static const char *name_card(struct gb_namer *namer, const struct gb_record *row, const char *model)
{
    const char **known = recall(namer, GB_MEMO_CARD,
                                (struct memo){.texts = {model, row->device_uuid, row->host, row->device}});
    if (*known)
        return *known;
    char name[NAME_SIZE];
    if (*row->device_uuid && !gb_is_total(row))
        snprintf(name, sizeof name, "%s\n%s", model, row->device_uuid);
    else
        snprintf(name, sizeof name, "%s\n%s\n%s", model, row->host, gb_is_total(row) ? "" : row->device);
    return *known = keep(namer, name);
}

/* Sum rows and failed rows may have no driver. Another row of their run, before or after them, has. */
static void spread_driver(struct gb_namer *namer, struct gb_entry *entry)
{
    const char **known =
        recall(namer, GB_MEMO_DRIVER, (struct memo){.texts = {entry->row->run_id, entry->row->host}});
    if (*entry->driver)
        *known = entry->driver;
    else if (*known)
        entry->driver = *known;
}

static struct gb_entry entry_of(struct gb_namer *namer, const struct gb_record *row)
{
    const char *model = name_model(namer, row);
    return (struct gb_entry){.row = row,
                             .name = name_case(namer, row->kernel, row->params, row->input_hash),
                             .trial = name_trial(namer, row),
                             .affinity = keep(namer, row->affinity),
                             .card = name_card(namer, row, model),
                             .model = model,
                             .driver = row->driver,
                             .run_id = row->run_id,
                             .round = row->round};
}

static void forget(struct gb_namer *namer, enum gb_memo_kind kind)
{
    tdestroy(namer->memos[kind], free);
    namer->memos[kind] = NULL;
}

int gb_name_rows(struct gb_namer *namer, const struct gb_side *side, struct gb_catalog *catalog,
                 struct gb_error *err)
{
    catalog->entries = calloc(side->records->count + 1, sizeof *catalog->entries);
    catalog->entry_count = 0;
    for (size_t i = 0; catalog->entries && !namer->failed && i < side->records->count; i++) {
        const struct gb_record *row = &side->records->rows[i];
        if (!takes_part(row) || (side->label && strcmp(row->label, side->label) != 0))
            continue;
        catalog->entries[catalog->entry_count] = entry_of(namer, row);
        spread_driver(namer, &catalog->entries[catalog->entry_count++]);
    }
    for (size_t i = catalog->entry_count; i-- > 0;)
        spread_driver(namer, &catalog->entries[i]);
    forget(namer, GB_MEMO_DRIVER);
    if (!catalog->entries || namer->failed)
        return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for %s", side->name);
    return 0;
}

void gb_namer_free(struct gb_namer *namer)
{
    for (int kind = 0; kind < GB_MEMO_KINDS; kind++)
        forget(namer, kind);
}
