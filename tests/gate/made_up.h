/* Made-up records for the gate's tests. */
#ifndef GB_TESTS_GATE_MADE_UP_H
#define GB_TESTS_GATE_MADE_UP_H

#include "results/record.h"

/* An ok solo row of bisect on one card, at 1000 with a tight window. */
struct gb_record made_up_row(void);

/* A seeded draw from the standard normal distribution. */
double next_normal(void);

/* Adds rounds whose throughput strays from the row's by the relative standard deviation `noise`. */
void add_rounds(struct gb_records *records, struct gb_record row, int rounds, double noise);

#endif
