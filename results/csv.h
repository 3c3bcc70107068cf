/* Records as CSV files. Failures have GB_CAUSE_USAGE. */
#ifndef GB_RESULTS_CSV_H
#define GB_RESULTS_CSV_H

#include "results/record.h"

/* Adds the rows of a file, or of every .csv file in a folder. */
int gb_csv_read(const char *path, struct gb_records *records, struct gb_error *err);

struct gb_csv_writer;

/* Creates a file, or appends to one of ours in its own column order. "-" is standard output. */
struct gb_csv_writer *gb_csv_open(const char *path, struct gb_error *err);

/* The rows are on disk, whole and together, when it returns 0. */
int gb_csv_write(struct gb_csv_writer *writer, const struct gb_record *rows, size_t count,
                 struct gb_error *err);

/* NULL is allowed. */
void gb_csv_close(struct gb_csv_writer *writer);

#endif
