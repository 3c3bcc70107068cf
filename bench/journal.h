/* Who a run is, and the files that its records go to. */
#ifndef GB_BENCH_JOURNAL_H
#define GB_BENCH_JOURNAL_H

#include "bench/config.h"
#include "results/csv.h"

struct gb_journal {
    char run_id[32], host[256];
    int rank; /* -1 outside a launcher */
    bool is_open;
    char csv_path[GB_PATH_SIZE];
    struct gb_csv_writer *writer; /* NULL if the default folder cannot be written */
};

/* Names the run. */
void gb_journal_init(struct gb_journal *journal, int rank);

/* Replaces {host} and {rank}. */
void gb_journal_expand(const struct gb_journal *journal, const char *pattern, char path[GB_PATH_SIZE]);

/* Opens the CSV file, once, and makes sure that the JSON file can be written, before anything is measured. */
int gb_journal_open(struct gb_journal *journal, const struct gb_config *config, struct gb_error *err);

int gb_journal_write(struct gb_journal *journal, const struct gb_record *rows, size_t count,
                     struct gb_error *err);

void gb_journal_close(struct gb_journal *journal);

/* The folder of a run that names no --csv, and of a command's logs. */
#define GB_RESULTS_FOLDER "gpubench-results"

#endif
