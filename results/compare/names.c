#include "results/compare/names.h"

#include <ctype.h>
#include <float.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

enum {
    NAME_SIZE = 2048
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

/* A stretch of text, such as one key=value of a list. */
struct span {
    const char *start;
    size_t length;
};

static struct span take_pair(const char **pairs)
{
    struct span pair = {*pairs, (size_t)(strchrnul(*pairs, ' ') - *pairs)};
    *pairs += pair.length + (pair.start[pair.length] == ' ');
    return pair;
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

/* Whether the pair has the other's key, and a whole number in plain digits that a double holds exactly. */
static bool is_count_of(struct span pair, struct span other)
{
    size_t digits = 0;
    while (digits < pair.length && isdigit((unsigned char)pair.start[pair.length - 1 - digits]))
        digits++;
    size_t key = pair.length - digits;
    return digits >= 1 && digits <= DBL_DIG && (digits == 1 || pair.start[key] != '0') && key >= 1 &&
           pair.start[key - 1] == '=' && key < other.length && memcmp(pair.start, other.start, key) == 0;
}

/*
 * Respelling is slow, and a sweep's cases mostly differ in whole numbers, which it leaves alone. So it is
 * asked about the params with those numbers at their defaults: if it changes nothing there, it would not
 * here.
 */
static bool is_canonical(struct gb_namer *namer, const char *kernel, const char *params, const char *defaults)
{
    struct name pattern;
    pattern.length = 0;
    do {
        struct span pair = take_pair(&params), usual = take_pair(&defaults);
        struct span chosen = is_count_of(pair, usual) ? usual : pair;
        extend(&pattern, chosen.start, chosen.length);
        extend(&pattern, " ", pair.start[pair.length] == ' ');
    } while (*params);
    const char *kept = keep(namer, pattern.text);
    return respell(namer, kernel, kept) == kept;
}

/* The kernel, its first parameter, the others that are not at their defaults, and the input if there is one.
 */
static const char *name_case(struct gb_namer *namer, const char *kernel, const char *params,
                             const char *input_hash)
{
    kernel = keep(namer, kernel);
    const char *defaults = respell(namer, kernel, "");
    if (!is_canonical(namer, kernel, params, defaults))
        params = respell(namer, kernel, keep(namer, params));
    struct name name;
    name.length = 0;
    extend(&name, kernel, strlen(kernel));
    for (const char *rest = params; *rest; rest += strspn(rest, " ")) {
        struct span pair = take_pair(&rest), usual = take_pair(&defaults);
        bool is_usual = pair.length == usual.length && memcmp(pair.start, usual.start, pair.length) == 0;
        if (pair.length && (pair.start == params || !is_usual)) {
            extend(&name, " ", 1);
            extend(&name, pair.start, pair.length);
        }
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
