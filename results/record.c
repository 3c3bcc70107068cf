#include "results/record.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct gb_record gb_record_blank(void)
{
#define EMPTY(name) .name = "",
#define UNKNOWN(name) .name = NAN,
    struct gb_record row = {GB_COLUMNS(EMPTY, UNKNOWN, UNKNOWN)};
    row.format = GB_RECORD_FORMAT;
    return row;
}

static int order_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *gb_records_keep(struct gb_records *records, const char *text)
{
    char **kept = tfind(text, &records->texts, order_texts);
    if (kept)
        return *kept;
    char *copy = strdup(text);
    if (copy && tsearch(copy, &records->texts, order_texts))
        return copy;
    free(copy);
    return NULL;
}

int gb_records_add(struct gb_records *records, const struct gb_record *row, struct gb_error *err)
{
    struct gb_record copy = *row;
#define KEEP(name) &&(copy.name = gb_records_keep(records, copy.name))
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
    tdestroy(records->texts, free);
    free(records->rows);
    *records = (struct gb_records){0};
}
