#include "results/view/rows.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* An empty list with room for `count` rows; its `at` is NULL without memory. */
static struct gb_rows room_for(struct gb_pool *pool, size_t count)
{
    return (struct gb_rows){gb_pool_take(pool, count, sizeof(const struct gb_record *)), 0};
}

struct gb_rows gb_all_rows(struct gb_pool *pool, const struct gb_record *rows, size_t count)
{
    struct gb_rows all = room_for(pool, count);
    for (size_t i = 0; all.at && i < count; i++)
        all.at[all.count++] = &rows[i];
    return all;
}

struct gb_rows gb_where(struct gb_pool *pool, struct gb_rows rows, bool (*keep)(const struct gb_record *))
{
    struct gb_rows kept = room_for(pool, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (keep(rows.at[i]))
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

static const char *text_at(const struct gb_record *row, size_t column)
{
    return *(const char *const *)((const char *)row + column);
}

static double number_at(const struct gb_record *row, size_t column)
{
    return *(const double *)((const char *)row + column);
}

struct gb_rows gb_having(struct gb_pool *pool, struct gb_rows rows, size_t column, const char *text)
{
    struct gb_rows kept = room_for(pool, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (gb_is(text_at(rows.at[i], column), text))
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

/* Equal texts of one gb_records have equal addresses, so no text is read here. */
static int order_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int order_numbers(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

static const char *identity(const struct gb_record *row)
{
    return *row->device_uuid ? row->device_uuid : row->device;
}

static int order_keys(const struct gb_record *a, const struct gb_record *b, unsigned key)
{
#define TEXT(key, name)                                                                                      \
    {                                                                                                        \
        key, true, GB_COLUMN(name)                                                                           \
    }
#define NUMBER(key, name)                                                                                    \
    {                                                                                                        \
        key, false, GB_COLUMN(name)                                                                          \
    }
    static const struct {
        enum gb_key key;
        bool is_text;
        size_t column;
    } parts[] = {
        TEXT(GB_BY_RUN, run_id),        NUMBER(GB_BY_ROUND, round),
        TEXT(GB_BY_PLAN, plan),         TEXT(GB_BY_PLAN, label),
        TEXT(GB_BY_HOST, host),         NUMBER(GB_BY_RANK, rank),
        TEXT(GB_BY_MODEL, device_name), TEXT(GB_BY_PEER, peer),
        TEXT(GB_BY_KERNEL, kernel),     TEXT(GB_BY_PARAMS, params),
        TEXT(GB_BY_PARAMS, input),      TEXT(GB_BY_PARAMS, input_hash),
        TEXT(GB_BY_AGAINST, against),   TEXT(GB_BY_EXPERIMENT, experiment),
        TEXT(GB_BY_SHARING, sharing),   NUMBER(GB_BY_SHARING, mps_percent),
        NUMBER(GB_BY_TENANTS, tenants), NUMBER(GB_BY_DEVICES, devices),
        TEXT(GB_BY_AFFINITY, affinity), TEXT(GB_BY_MESSAGE, message),
        TEXT(GB_BY_MESSAGE, status),    TEXT(GB_BY_DRIVER, driver),
        TEXT(GB_BY_DRIVER, cuda),
    };
    int order = key & GB_BY_UUID ? order_addresses(identity(a), identity(b)) : 0;
    for (size_t i = 0; order == 0 && i < GB_COUNT_OF(parts); i++) {
        size_t column = parts[i].column;
        if (key & parts[i].key)
            order = parts[i].is_text ? order_addresses(text_at(a, column), text_at(b, column))
                                     : order_numbers(number_at(a, column), number_at(b, column));
    }
    return order;
}

bool gb_same(const struct gb_record *a, const struct gb_record *b, unsigned key)
{
    return order_keys(a, b, key) == 0;
}

static struct gb_rows keep_if_same(struct gb_pool *pool, struct gb_rows rows, const struct gb_record *like,
                                   unsigned key, bool same)
{
    struct gb_rows kept = room_for(pool, rows.count);
    for (size_t i = 0; kept.at && i < rows.count; i++)
        if (gb_same(rows.at[i], like, key) == same)
            kept.at[kept.count++] = rows.at[i];
    return kept;
}

struct gb_rows gb_alike(struct gb_pool *pool, struct gb_rows rows, const struct gb_record *like, unsigned key)
{
    return keep_if_same(pool, rows, like, key, true);
}

struct gb_rows gb_unlike(struct gb_pool *pool, struct gb_rows rows, const struct gb_record *like,
                         unsigned key)
{
    return keep_if_same(pool, rows, like, key, false);
}

/* Rows of one key stay in the order of the file, which is that of their addresses. */
static int order_rows(const void *left, const void *right, void *key)
{
    const struct gb_record *const *a = left, *const *b = right;
    int order = order_keys(*a, *b, *(unsigned *)key);
    return order ? order : order_addresses(*a, *b);
}

static void sort_rows(struct gb_rows rows, unsigned key)
{
    if (rows.count > 1)
        qsort_r(rows.at, rows.count, sizeof(const struct gb_record *), order_rows, &key);
}

struct gb_index gb_index(struct gb_pool *pool, struct gb_rows rows, unsigned key)
{
    struct gb_rows sorted = room_for(pool, rows.count);
    for (size_t i = 0; sorted.at && i < rows.count; i++)
        sorted.at[sorted.count++] = rows.at[i];
    sort_rows(sorted, key);
    return (struct gb_index){sorted, key};
}

struct gb_rows gb_lookup(const struct gb_index *index, const struct gb_record *like)
{
    struct gb_rows sorted = index->sorted;
    size_t first = 0, end = sorted.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (order_keys(sorted.at[middle], like, index->key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < sorted.count && gb_same(sorted.at[end], like, index->key))
        end++;
    return (struct gb_rows){end > first ? sorted.at + first : NULL, end - first};
}

static int order_groups(const void *left, const void *right)
{
    const struct gb_rows *a = left, *b = right;
    return order_addresses(a->at[0], b->at[0]);
}

struct gb_groups gb_group(struct gb_pool *pool, struct gb_rows rows, unsigned key)
{
    struct gb_rows sorted = gb_index(pool, rows, key).sorted;
    struct gb_groups groups = {gb_pool_take(pool, sorted.count, sizeof(struct gb_rows)), 0};
    if (!groups.at)
        return groups;
    for (size_t i = 0; i < sorted.count; i++) {
        if (i == 0 || !gb_same(sorted.at[i - 1], sorted.at[i], key))
            groups.at[groups.count++].at = sorted.at + i;
        groups.at[groups.count - 1].count++;
    }
    qsort(groups.at, groups.count, sizeof *groups.at, order_groups);
    return groups;
}

struct gb_rows gb_newest(struct gb_pool *pool, struct gb_rows rows, unsigned key)
{
    struct gb_groups groups = gb_group(pool, rows, key);
    struct gb_rows kept = room_for(pool, rows.count);
    for (size_t g = 0; kept.at && g < groups.count; g++) {
        struct gb_rows group = groups.at[g];
        const struct gb_record *newest = group.at[0];
        for (size_t i = 1; i < group.count; i++)
            if (strcmp(group.at[i]->time_utc, newest->time_utc) >= 0)
                newest = group.at[i];
        for (size_t i = 0; i < group.count; i++)
            if (gb_same(group.at[i], newest, GB_BY_RUN))
                kept.at[kept.count++] = group.at[i];
    }
    sort_rows(kept, 0);
    return kept;
}

struct gb_tally gb_tally(struct gb_rows rows, size_t column)
{
    struct gb_tally tally = {NAN, NAN, NAN, NAN};
    size_t known = 0;
    for (size_t i = 0; i < rows.count; i++) {
        double value = number_at(rows.at[i], column);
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

bool gb_is_ok(const struct gb_record *row)
{
    return gravity(row) == OK;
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

bool gb_is_tenant(const struct gb_record *row)
{
    return !gb_is(row->scope, "device") && !gb_is_total_row(row);
}

bool gb_is_total_row(const struct gb_record *row)
{
    return gb_is(row->scope, "total");
}

bool gb_is_cpu(const struct gb_record *row)
{
    return strncasecmp(row->device, "cpu", 3) == 0;
}

bool gb_is_scaled(const struct gb_record *row)
{
    return gb_is(row->experiment, "weak") || gb_is(row->experiment, "strong");
}

bool gb_is_measured(const struct gb_record *row)
{
    return gb_is_ok(row) && row->throughput > 0;
}

bool gb_names_card(const struct gb_record *row)
{
    return gb_is_tenant(row) && *identity(row);
}
