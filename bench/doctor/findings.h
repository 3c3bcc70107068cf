/* What `doctor` concludes from the inventory and from the records of its measurements. */
#ifndef GB_BENCH_DOCTOR_FINDINGS_H
#define GB_BENCH_DOCTOR_FINDINGS_H

#include <stdio.h>

#include "harness/devices/select.h"
#include "results/record_kind.h"

enum gb_severity {
    GB_NOTE,
    GB_PROBLEM,
};

struct gb_finding {
    enum gb_severity severity;
    char title[256];
    char evidence[2 * GB_MESSAGE_SIZE]; /* lines */
    char remedy[GB_MESSAGE_SIZE];       /* "" where the evidence holds it */
};

/* Starts as {0}. */
struct gb_findings {
    struct gb_finding *items;
    int count, capacity;
    bool out_of_memory;
    struct gb_finding overflow;
};

/*
 * Adds a finding, for the caller to complete; never NULL. A title that is there already gives that finding
 * again, so that evidence gathers under it. The result is valid until the next call.
 */
struct gb_finding *gb_find(struct gb_findings *findings, enum gb_severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds a line, unless it is there already. */
void gb_evidence(struct gb_finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

void gb_remedy(struct gb_finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* From the inventory: each selected card, the cards that CUDA does not see, and the host. */
void gb_examine_cards(struct gb_findings *findings, const struct gb_machine *machine,
                      const struct gb_selection *selection);

/* From each selected card's own rows. */
void gb_examine_measurements(struct gb_findings *findings, const struct gb_selection *selection,
                             const struct gb_records *records);

/* Between cards of one model: their settings, and their speeds. */
void gb_examine_twins(struct gb_findings *findings, const struct gb_selection *selection,
                      const struct gb_records *records);

/* Whether a row is this card's own. */
bool gb_row_is_of(const struct gb_record *row, const struct gb_device *card);

/* "bandwidth op=triad": the kernel, and the parameter that tells the doctor's cases apart. Returns `text`. */
const char *gb_row_case(const struct gb_record *row, char *text, size_t size);

int gb_findings_count(const struct gb_findings *findings, enum gb_severity severity);

/* The problems, then the notes unless `problems_only`. The caller checks the stream. */
int gb_findings_print(const struct gb_findings *findings, bool problems_only, FILE *out,
                      struct gb_error *err);

void gb_findings_free(struct gb_findings *findings);

#endif
