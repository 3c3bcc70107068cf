/* One CSV row, and a list of them. docs/records.md says what each column means. */
#ifndef GB_RESULTS_RECORD_H
#define GB_RESULTS_RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"

enum {
    GB_RECORD_FORMAT = 1,
    GB_RECORD_DIGITS = 10, /* the significant digits that files keep of a REAL */
};

/*
 * The columns, in the order of a new file. Each row serves the struct, the writer, the reader and JSON.
 * TEXT is never NULL, and "" when unknown. WHOLE and REAL are doubles, and NaN when unknown.
 */
#define GB_COLUMNS(TEXT, WHOLE, REAL)                                                                        \
    WHOLE(format)                                                                                            \
    TEXT(run_id)                                                                                             \
    TEXT(time_utc)                                                                                           \
    TEXT(host)                                                                                               \
    WHOLE(rank)                                                                                              \
    TEXT(label)                                                                                              \
    TEXT(version)                                                                                            \
    WHOLE(round)                                                                                             \
    WHOLE(trial)                                                                                             \
    TEXT(plan)                                                                                               \
    WHOLE(seed)                                                                                              \
    TEXT(affinity)                                                                                           \
    TEXT(input)                                                                                              \
    TEXT(input_hash)                                                                                         \
    TEXT(experiment)                                                                                         \
    TEXT(scope)                                                                                              \
    TEXT(sharing)                                                                                            \
    WHOLE(tenants)                                                                                           \
    WHOLE(tenant)                                                                                            \
    WHOLE(devices)                                                                                           \
    WHOLE(sms)                                                                                               \
    WHOLE(mps_percent)                                                                                       \
    TEXT(device)                                                                                             \
    TEXT(device_name)                                                                                        \
    TEXT(device_uuid)                                                                                        \
    TEXT(pci)                                                                                                \
    TEXT(peer)                                                                                               \
    TEXT(kernel)                                                                                             \
    TEXT(params)                                                                                             \
    TEXT(against)                                                                                            \
    WHOLE(kernel_revision)                                                                                   \
    TEXT(status)                                                                                             \
    TEXT(message)                                                                                            \
    REAL(throughput)                                                                                         \
    TEXT(unit)                                                                                               \
    REAL(ci_low)                                                                                             \
    REAL(ci_high)                                                                                            \
    REAL(iterations)                                                                                         \
    REAL(window_s)                                                                                           \
    REAL(time_median_s)                                                                                      \
    REAL(time_p99_s)                                                                                         \
    REAL(vs_solo)                                                                                            \
    REAL(fairness)                                                                                           \
    REAL(pct_of_limit)                                                                                       \
    REAL(max_error)                                                                                          \
    REAL(metric)                                                                                             \
    TEXT(metric_unit)                                                                                        \
    TEXT(details)                                                                                            \
    TEXT(driver)                                                                                             \
    TEXT(cuda)                                                                                               \
    TEXT(ecc)                                                                                                \
    WHOLE(ecc_errors)                                                                                        \
    TEXT(compute_mode)                                                                                       \
    WHOLE(numa_node)                                                                                         \
    TEXT(cpus)                                                                                               \
    REAL(sm_clock_mhz)                                                                                       \
    REAL(memory_clock_mhz)                                                                                   \
    REAL(power_w)                                                                                            \
    REAL(power_limit_w)                                                                                      \
    REAL(energy_j)                                                                                           \
    REAL(temperature_c)                                                                                      \
    TEXT(throttle)                                                                                           \
    WHOLE(pcie_gen)                                                                                          \
    WHOLE(pcie_width)                                                                                        \
    TEXT(warnings)                                                                                           \
    TEXT(health)                                                                                             \
    TEXT(finding)                                                                                            \
    WHOLE(trials_follow)

struct gb_record {
#define GB_TEXT_FIELD(name) const char *name;
#define GB_NUMBER_FIELD(name) double name;
    GB_COLUMNS(GB_TEXT_FIELD, GB_NUMBER_FIELD, GB_NUMBER_FIELD)
#undef GB_TEXT_FIELD
#undef GB_NUMBER_FIELD
};

/* A column's position in gb_columns: GB_COLUMN_format, GB_COLUMN_run_id, ... */
enum {
#define GB_POSITION(name) GB_COLUMN_##name,
    GB_COLUMNS(GB_POSITION, GB_POSITION, GB_POSITION) GB_COLUMN_COUNT
#undef GB_POSITION
};

enum gb_column_type {
    GB_COLUMN_TEXT,
    GB_COLUMN_WHOLE,
    GB_COLUMN_REAL,
};

struct gb_column {
    const char *name;
    enum gb_column_type type;
    size_t offset;
};

extern const struct gb_column gb_columns[GB_COLUMN_COUNT];

/* A cell by its column's position. The caller knows the column's type. */
const char *gb_record_text(const struct gb_record *row, int column);
double gb_record_number(const struct gb_record *row, int column);

/* Every cell unknown but `format`. */
struct gb_record gb_record_blank(void);

/*
 * Starts as {0}. Owns the text of its rows. Equal texts of one list have equal addresses, except in `details`
 * and `health`, by which no rows are grouped.
 */
struct gb_records {
    struct gb_record *rows;
    size_t count, capacity;
    void *texts;                     /* the root of a tree for tsearch */
    struct gb_lone_text *lone_texts; /* of those two columns */
};

/* Copies the row and its text. Rows may move. */
int gb_records_add(struct gb_records *records, const struct gb_record *row, struct gb_error *err);

/* The list's own copy of a text, or NULL when memory has run out. */
const char *gb_records_keep(struct gb_records *records, const char *text);

void gb_records_free(struct gb_records *records);

#endif
