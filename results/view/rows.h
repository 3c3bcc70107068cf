/* Selecting, grouping and summing rows of one gb_records, which stay where they are. */
#ifndef GB_RESULTS_VIEW_ROWS_H
#define GB_RESULTS_VIEW_ROWS_H

#include <stdbool.h>

#include "results/record.h"

/* Starts as {0}, and owns every list and text made from it. Without memory they are empty, and it has failed.
 */
struct gb_pool {
    struct gb_pool_block *blocks;
    bool failed;
};

/* Zeroed, or NULL. */
void *gb_pool_take(struct gb_pool *pool, size_t count, size_t size);
const char *gb_pool_text(struct gb_pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gb_pool_free(struct gb_pool *pool);

/* In the order of the file. */
struct gb_rows {
    const struct gb_record **at;
    size_t count;
};

/* In the order of their first rows. No group is empty. */
struct gb_groups {
    struct gb_rows *at;
    size_t count;
};

/* What the rows of a group have in common. */
enum gb_key {
    GB_BY_RUN = 1 << 0,
    GB_BY_ROUND = 1 << 1,
    GB_BY_PLAN = 1 << 2, /* and label */
    GB_BY_HOST = 1 << 3,
    GB_BY_RANK = 1 << 4,
    GB_BY_UUID = 1 << 5, /* or the device's index, where it has none */
    GB_BY_MODEL = 1 << 6,
    GB_BY_PEER = 1 << 7,
    GB_BY_KERNEL = 1 << 8,
    GB_BY_PARAMS = 1 << 9, /* and input */
    GB_BY_AGAINST = 1 << 10,
    GB_BY_EXPERIMENT = 1 << 11,
    GB_BY_SHARING = 1 << 12, /* and MPS percentage */
    GB_BY_TENANTS = 1 << 13,
    GB_BY_DEVICES = 1 << 14,
    GB_BY_AFFINITY = 1 << 15,
    GB_BY_MESSAGE = 1 << 16, /* and status */
    GB_BY_DRIVER = 1 << 17,  /* and CUDA */
    GB_BY_CARD = GB_BY_HOST | GB_BY_UUID,
    GB_BY_CASE = GB_BY_KERNEL | GB_BY_PARAMS,
    GB_BY_TRIAL = GB_BY_EXPERIMENT | GB_BY_SHARING | GB_BY_TENANTS | GB_BY_DEVICES | GB_BY_AFFINITY,
};

#define GB_COLUMN(name) offsetof(struct gb_record, name)

struct gb_rows gb_all_rows(struct gb_pool *pool, const struct gb_record *rows, size_t count);
struct gb_rows gb_where(struct gb_pool *pool, struct gb_rows rows, bool (*keep)(const struct gb_record *));

/* The rows with this text in this column. */
struct gb_rows gb_having(struct gb_pool *pool, struct gb_rows rows, size_t column, const char *text);

/* The rows whose key is that of `like`, and the others. */
struct gb_rows gb_alike(struct gb_pool *pool, struct gb_rows rows, const struct gb_record *like,
                        unsigned key);
struct gb_rows gb_unlike(struct gb_pool *pool, struct gb_rows rows, const struct gb_record *like,
                         unsigned key);

struct gb_groups gb_group(struct gb_pool *pool, struct gb_rows rows, unsigned key);
bool gb_same(const struct gb_record *a, const struct gb_record *b, unsigned key);

/* Of the rows that share a key, those of the newest run. */
struct gb_rows gb_newest(struct gb_pool *pool, struct gb_rows rows, unsigned key);

struct gb_index {
    struct gb_rows sorted;
    unsigned key;
};

struct gb_index gb_index(struct gb_pool *pool, struct gb_rows rows, unsigned key);

/* As gb_alike, for lists that are searched often. */
struct gb_rows gb_lookup(const struct gb_index *index, const struct gb_record *like);

/* Over the known cells of a column; all NaN if there is none. */
struct gb_tally {
    double sum, mean, min, max;
};

struct gb_tally gb_tally(struct gb_rows rows, size_t column);

bool gb_is(const char *text, const char *word);
bool gb_is_ok(const struct gb_record *row);
bool gb_is_fault(const struct gb_record *row); /* failed, wrong or timed out */
bool gb_is_tenant(const struct gb_record *row);
bool gb_is_total_row(const struct gb_record *row);
bool gb_is_cpu(const struct gb_record *row);
bool gb_is_scaled(const struct gb_record *row);   /* of weak or strong scaling */
bool gb_is_measured(const struct gb_record *row); /* ok, with a throughput */
bool gb_names_card(const struct gb_record *row);  /* a tenant, on a known device */

/* The row with the gravest status; of several, the first. `rows` is not empty. */
const struct gb_record *gb_worst(struct gb_rows rows);

#endif
