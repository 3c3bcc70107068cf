/* Which rows take part in a comparison, and the names by which their cases and cards are matched. */
#ifndef GB_RESULTS_COMPARE_NAMES_H
#define GB_RESULTS_COMPARE_NAMES_H

#include "results/compare/series.h"

enum gb_memo_kind {
    GB_MEMO_PARAMS,
    GB_MEMO_TRIAL,
    GB_MEMO_MODEL,
    GB_MEMO_CARD,
    GB_MEMO_DRIVER,
    GB_MEMO_KINDS,
};

/* Starts with its first two fields. It remembers names, since most rows repeat those of an earlier one. */
struct gb_namer {
    gb_canonical *canonical;
    struct gb_records *texts;   /* keeps the names */
    void *memos[GB_MEMO_KINDS]; /* trees of tsearch */
    const char *spare;          /* stands in for a memo when memory has run out */
    bool failed;
};

/* Fills the catalog's `entries` and `entry_count`. */
int gb_name_rows(struct gb_namer *namer, const struct gb_side *side, struct gb_catalog *catalog,
                 struct gb_error *err);

void gb_namer_free(struct gb_namer *namer);

#endif
