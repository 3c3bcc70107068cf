#include "results/view/groups.h"

#include <math.h>
#include <string.h>

#include "common/random.h"

enum {
    MOST_CELLS = 32
};

/* The cells of a row that a key covers. Equal texts of one list have equal addresses, so none is read. */
struct cells {
    size_t count;
    uint64_t words[MOST_CELLS];
};

static uint64_t number_word(double number)
{
    double canonical = isnan(number) ? NAN : number + 0.0;
    uint64_t word;
    memcpy(&word, &canonical, sizeof word);
    return word;
}

/* A macro, so that a cell outside the key is never fetched: a row spans ten cache lines. */
#define COVER(part, word) ((key & (part)) ? (void)(cells->words[cells->count++] = (word)) : (void)0)

static void read_cells(const struct gb_record *row, unsigned key, struct cells *cells)
{
    cells->count = 0;
    COVER(GB_BY_RUN, (uintptr_t)row->run_id);
    COVER(GB_BY_ROUND, number_word(row->round));
    COVER(GB_BY_PLAN, (uintptr_t)row->plan);
    COVER(GB_BY_PLAN, (uintptr_t)row->label);
    COVER(GB_BY_HOST, (uintptr_t)row->host);
    COVER(GB_BY_RANK, number_word(row->rank));
    COVER(GB_BY_UUID, (uintptr_t)(*row->device_uuid ? row->device_uuid : row->device));
    COVER(GB_BY_MODEL, (uintptr_t)row->device_name);
    COVER(GB_BY_PEER, (uintptr_t)row->peer);
    COVER(GB_BY_KERNEL, (uintptr_t)row->kernel);
    COVER(GB_BY_PARAMS, (uintptr_t)row->params);
    COVER(GB_BY_PARAMS, (uintptr_t)row->input);
    COVER(GB_BY_PARAMS, (uintptr_t)row->input_hash);
    COVER(GB_BY_EXPERIMENT, (uintptr_t)row->experiment);
    COVER(GB_BY_SHARING, (uintptr_t)row->sharing);
    COVER(GB_BY_SHARING, number_word(row->mps_percent));
    COVER(GB_BY_TENANTS, number_word(row->tenants));
    COVER(GB_BY_DEVICES, number_word(row->devices));
    COVER(GB_BY_AFFINITY, (uintptr_t)row->affinity);
    COVER(GB_BY_MESSAGE, (uintptr_t)row->message);
    COVER(GB_BY_MESSAGE, (uintptr_t)row->status);
    COVER(GB_BY_DRIVER, (uintptr_t)row->driver);
    COVER(GB_BY_DRIVER, (uintptr_t)row->cuda);
    COVER(GB_BY_SMS, number_word(row->sms));
}

static bool has_cells(const struct gb_record *row, unsigned key, const struct cells *wanted)
{
    struct cells own;
    read_cells(row, key, &own);
    return memcmp(own.words, wanted->words, own.count * sizeof *own.words) == 0;
}

bool gb_same(const struct gb_record *a, const struct gb_record *b, unsigned key)
{
    struct cells cells;
    read_cells(a, key, &cells);
    return has_cells(b, key, &cells);
}

static struct gb_rows keep_if_same(struct gb_arena *arena, struct gb_rows rows, const struct gb_record *like,
                                   unsigned key, bool same)
{
    struct gb_rows kept = gb_room_for(arena, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (gb_same(rows.at[i], like, key) == same)
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

struct gb_rows gb_alike(struct gb_arena *arena, struct gb_rows rows, const struct gb_record *like,
                        unsigned key)
{
    return keep_if_same(arena, rows, like, key, true);
}

struct gb_rows gb_unlike(struct gb_arena *arena, struct gb_rows rows, const struct gb_record *like,
                         unsigned key)
{
    return keep_if_same(arena, rows, like, key, false);
}

struct gb_slot {
    const struct gb_record *first; /* NULL while the slot is free */
    size_t group;
};

/* The slot of the row's group, or the free one that it would take. */
static struct gb_slot *find_slot(const struct gb_index *index, const struct gb_record *row)
{
    struct cells cells;
    read_cells(row, index->key, &cells);
    uint64_t hash = 0;
    for (size_t i = 0; i < cells.count; i++)
        hash = gb_mix(hash + cells.words[i]);
    size_t at = hash % index->slot_count;
    while (index->slots[at].first && !has_cells(index->slots[at].first, index->key, &cells))
        at = (at + 1) % index->slot_count;
    return &index->slots[at];
}

struct gb_index gb_index(struct gb_arena *arena, struct gb_rows rows, unsigned key)
{
    struct gb_index index = {.key = key, .slot_count = rows.count + rows.count / 2 + 1};
    index.slots = gb_arena_take(arena, index.slot_count, sizeof *index.slots);
    struct gb_rows *groups = index.groups.at = gb_arena_take(arena, rows.count, sizeof *groups);
    size_t *group_of = gb_arena_take(arena, rows.count, sizeof *group_of);
    const struct gb_record **room = gb_room_for(arena, rows.count).at;
    if (!index.slots || !groups || !group_of || !room)
        return (struct gb_index){0};
    for (size_t i = 0; i < rows.count; i++) {
        struct gb_slot *slot = find_slot(&index, rows.at[i]);
        if (!slot->first)
            *slot = (struct gb_slot){rows.at[i], index.groups.count++};
        group_of[i] = slot->group;
        groups[slot->group].count++;
    }
    /* Each group's stretch of the room is filled from its end. */
    for (size_t g = 0; g < index.groups.count; g++)
        groups[g].at = room += groups[g].count;
    for (size_t i = rows.count; i-- > 0;)
        *--groups[group_of[i]].at = rows.at[i];
    return index;
}

struct gb_rows gb_lookup(const struct gb_index *index, const struct gb_record *like)
{
    const struct gb_slot *slot = index->slots ? find_slot(index, like) : NULL;
    return slot && slot->first ? index->groups.at[slot->group] : (struct gb_rows){0};
}

struct gb_groups gb_group(struct gb_arena *arena, struct gb_rows rows, unsigned key)
{
    return gb_index(arena, rows, key).groups;
}

struct gb_groups gb_group_by_hardware(struct gb_arena *arena, struct gb_rows rows)
{
    struct gb_groups hosts = gb_group(arena, rows, GB_BY_HOST | GB_BY_RANK);
    struct gb_rows uniform = gb_room_for(arena, rows.count);
    size_t kept = 0;
    for (size_t h = 0; uniform.at && h < hosts.count; h++) {
        struct gb_rows host = hosts.at[h];
        if (gb_unlike(arena, host, host.at[0], GB_BY_MODEL).count > 0)
            hosts.at[kept++] = host;
        else
            for (size_t i = 0; i < host.count; i++)
                uniform.at[uniform.count++] = host.at[i];
    }
    /* Each model takes the place of one host or more. */
    struct gb_groups models = gb_group(arena, uniform, GB_BY_MODEL);
    for (size_t i = 0; i < models.count; i++)
        hosts.at[kept++] = models.at[i];
    return (struct gb_groups){hosts.at, kept};
}

struct gb_rows gb_newest(struct gb_arena *arena, struct gb_rows rows, unsigned key)
{
    struct gb_index index = gb_index(arena, rows, key);
    struct gb_rows kept = gb_room_for(arena, rows.count);
    /* The first place of each group is given to its newest row. */
    for (const struct gb_rows *group = index.groups.at; group < index.groups.at + index.groups.count; group++)
        for (size_t i = 1; i < group->count; i++)
            if (gb_is_newer(group->at[i], group->at[0]))
                group->at[0] = group->at[i];
    for (size_t i = 0; kept.at && i < rows.count; i++) {
        struct gb_rows group = gb_lookup(&index, rows.at[i]);
        if (group.count > 0 && gb_same(rows.at[i], group.at[0], GB_BY_RUN))
            kept.at[kept.count++] = rows.at[i];
    }
    return kept;
}
