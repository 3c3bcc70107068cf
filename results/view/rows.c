#include "results/view/rows.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "common/text.h"

struct gb_pool_block {
    struct gb_pool_block *next;
    max_align_t data[];
};

void *gb_pool_take(struct gb_pool *pool, size_t count, size_t size)
{
    struct gb_pool_block *block = calloc(1, sizeof *block + count * size);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

const char *gb_pool_text(struct gb_pool *pool, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = gb_pool_take(pool, size, 1);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text ? text : "";
}

void gb_pool_free(struct gb_pool *pool)
{
    while (pool->blocks) {
        struct gb_pool_block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
}

struct gb_rows gb_room_for(struct gb_pool *pool, size_t count)
{
    return (struct gb_rows){gb_pool_take(pool, count, sizeof(const struct gb_record *)), 0};
}

struct gb_rows gb_all_rows(struct gb_pool *pool, const struct gb_record *rows, size_t count)
{
    struct gb_rows all = gb_room_for(pool, count);
    for (size_t i = 0; all.at && i < count; i++)
        all.at[all.count++] = &rows[i];
    return all;
}

struct gb_rows gb_where(struct gb_pool *pool, struct gb_rows rows, bool (*keep)(const struct gb_record *))
{
    struct gb_rows kept = gb_room_for(pool, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (keep(rows.at[i]))
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

struct gb_rows gb_having(struct gb_pool *pool, struct gb_rows rows, size_t column, const char *text)
{
    struct gb_rows kept = gb_room_for(pool, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (gb_is(gb_text_at(rows.at[i], column), text))
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

struct gb_tally gb_tally(struct gb_rows rows, size_t column)
{
    struct gb_tally tally = {NAN, NAN, NAN, NAN};
    size_t known = 0;
    for (size_t i = 0; i < rows.count; i++) {
        double value = gb_number_at(rows.at[i], column);
        if (isnan(value))
            continue;
        tally.sum = known++ ? tally.sum + value : value;
        tally.mean = tally.sum / (double)known;
        tally.min = fmin(tally.min, value);
        tally.max = fmax(tally.max, value);
    }
    return tally;
}

bool gb_is(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

/* Ascending gravity. A status that a later release adds counts as a failure. */
enum gravity {
    OK,
    SKIPPED,
    INTERRUPTED,
    FAILED,
};

static int gravity(const struct gb_record *row)
{
    static const char *const statuses[] = {"ok",      "skipped", "interrupted", "failed",
                                           "timeout", "wrong",   NULL};
    int position = gb_find_word(statuses, row->status);
    return position < 0 ? FAILED : position;
}

bool gb_is_fault(const struct gb_record *row)
{
    return gravity(row) >= FAILED;
}

const struct gb_record *gb_worst(struct gb_rows rows)
{
    const struct gb_record *worst = rows.at[0];
    for (size_t i = 1; i < rows.count; i++)
        if (gravity(rows.at[i]) > gravity(worst))
            worst = rows.at[i];
    return worst;
}

bool gb_names_card(const struct gb_record *row)
{
    return gb_is_tenant(row) && (*row->device_uuid || *row->device);
}
