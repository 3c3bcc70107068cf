#include "results/record.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/digest.h"

#define TEXT(name) {#name, GB_COLUMN_TEXT, offsetof(struct gb_record, name)},
#define WHOLE(name) {#name, GB_COLUMN_WHOLE, offsetof(struct gb_record, name)},
#define REAL(name) {#name, GB_COLUMN_REAL, offsetof(struct gb_record, name)},
const struct gb_column gb_columns[GB_COLUMN_COUNT] = {GB_COLUMNS(TEXT, WHOLE, REAL)};

const char *gb_record_text(const struct gb_record *row, int column)
{
    return *(const char *const *)((const char *)row + gb_columns[column].offset);
}

double gb_record_number(const struct gb_record *row, int column)
{
    return *(const double *)((const char *)row + gb_columns[column].offset);
}

struct gb_record gb_record_blank(void)
{
#define EMPTY(name) .name = "",
#define UNKNOWN(name) .name = NAN,
    struct gb_record row = {GB_COLUMNS(EMPTY, UNKNOWN, UNKNOWN)};
    row.format = GB_RECORD_FORMAT;
    return row;
}

/* A set with open addressing, never more than half full. Its capacity is a power of two. */
struct gb_text_set {
    size_t count, capacity;
    struct slot {
        uint64_t hash;
        const char *text;
    } slots[];
};

/* The text's slot, or the empty one where it belongs. */
static struct slot *find_slot(struct gb_text_set *set, uint64_t hash, const char *text)
{
    for (size_t i = hash;; i++) {
        struct slot *slot = &set->slots[i & (set->capacity - 1)];
        if (!slot->text || (slot->hash == hash && strcmp(slot->text, text) == 0))
            return slot;
    }
}

static bool make_room(struct gb_records *records)
{
    struct gb_text_set *old = records->texts;
    if (old && 2 * old->count < old->capacity)
        return true;
    size_t capacity = old ? 2 * old->capacity : 128;
    struct gb_text_set *set = calloc(1, sizeof *set + capacity * sizeof *set->slots);
    if (!set)
        return false;
    set->capacity = capacity;
    set->count = old ? old->count : 0;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->slots[i].text)
            *find_slot(set, old->slots[i].hash, old->slots[i].text) = old->slots[i];
    free(old);
    records->texts = set;
    return true;
}

const char *gb_records_keep(struct gb_records *records, const char *text)
{
    if (!make_room(records))
        return NULL;
    uint64_t hash = gb_digest(text, strlen(text), 0);
    struct slot *slot = find_slot(records->texts, hash, text);
    if (!slot->text) {
        const char *copy = gb_arena_copy(&records->arena, text);
        if (records->arena.failed)
            return NULL;
        *slot = (struct slot){hash, copy};
        records->texts->count++;
    }
    return slot->text;
}

/* Most cells repeat the one above, which saves the search. */
static const char *keep_below(struct gb_records *records, const char *text, const char *above)
{
    return above && strcmp(text, above) == 0 ? above : gb_records_keep(records, text);
}

int gb_records_add(struct gb_records *records, const struct gb_record *row, struct gb_error *err)
{
    static const struct gb_record none;
    const struct gb_record *last = records->count ? &records->rows[records->count - 1] : &none;
    struct gb_record copy = *row;
#define KEEP(name) &&(copy.name = keep_below(records, copy.name, last->name))
#define SKIP(name)
    if (!(1 GB_COLUMNS(KEEP, SKIP, SKIP)))
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory for records");
    if (records->count == records->capacity) {
        size_t capacity = 2 * records->capacity + 64;
        struct gb_record *rows = reallocarray(records->rows, capacity, sizeof *rows);
        if (!rows)
            return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory for records");
        records->rows = rows;
        records->capacity = capacity;
    }
    records->rows[records->count++] = copy;
    return 0;
}

void gb_records_free(struct gb_records *records)
{
    gb_arena_free(&records->arena);
    free(records->texts);
    free(records->rows);
    *records = (struct gb_records){0};
}
