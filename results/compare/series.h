/* One side of a comparison, sorted into series: the rows of one case on one card, or on one model. */
#ifndef GB_RESULTS_COMPARE_SERIES_H
#define GB_RESULTS_COMPARE_SERIES_H

#include "results/compare/compare.h"

/* A row that takes part. Its texts are kept in a list common to both sides, so addresses compare them. */
struct gb_entry {
    const struct gb_record *row;
    const char *name, *trial, *affinity; /* the case */
    const char *card, *model;            /* a total row's card is its host's devices together */
    const char *owner;                   /* one of those two */
    const char *driver;                  /* its run's, if the row has none */
    const char *run_id;                  /* these two are the row's, copied so that sorting fetches no row */
    double round;
};

struct gb_series {
    const struct gb_entry *entries; /* by run, then by round */
    size_t count;
    const struct gb_record *first;   /* the newest run's first row */
    const struct gb_record *typical; /* its slowest ok row, else an older run's, else NULL */
    const struct gb_record *fault;   /* its worst row, or NULL if it went well */
    struct gb_rounds rounds;
    const struct gb_owner *paired_with; /* these two are for the caller */
    bool reported;
};

/* A card or a model, with only the runs that have its newest driver, version and label. */
struct gb_owner {
    const struct gb_entry *newest;
    struct gb_series *series;
    size_t count;
    bool matched; /* for the caller */
};

/* Starts as {0}. */
struct gb_catalog {
    struct gb_entry *entries;
    struct gb_series *series;
    struct gb_owner *owners;
    size_t entry_count, series_count, owner_count;
    size_t older_rows; /* left out for another driver, version or label */
};

/* Sorts the entries that gb_name_rows made, by card. */
int gb_catalog_by_card(struct gb_catalog *catalog, struct gb_error *err);

int gb_catalog_by_model(struct gb_catalog *models, const struct gb_catalog *cards, struct gb_error *err);

void gb_catalog_free(struct gb_catalog *catalog);

/* NULL if there is none. */
struct gb_owner *gb_catalog_find(const struct gb_catalog *catalog, const char *owner);

/* The owner's series of this case, one for each affinity, and how many they are. `owner` may be NULL. */
struct gb_series *gb_owner_find(const struct gb_owner *owner, const struct gb_entry *like, size_t *count);

/* Of the rows from `from` up to `to`, in the run `run_id`. Each may be NULL, for no limit. */
struct gb_rounds gb_series_rounds(const struct gb_series *series, const struct gb_record *from,
                                  const struct gb_record *to, const char *run_id);

bool gb_same_setup(const struct gb_entry *a, const struct gb_entry *b);

#endif
