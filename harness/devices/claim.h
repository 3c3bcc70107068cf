/*
 * Keeps gpubench runs on one host off each other's free cards, by a lock file for each card in
 * $GPUBENCH_LOCK_DIR, or /tmp. A lock ends with its process, however that ends.
 */
#ifndef GB_HARNESS_DEVICES_CLAIM_H
#define GB_HARNESS_DEVICES_CLAIM_H

#include <stdbool.h>

/* False if another run holds `name`. Where no lock can be made, it says so once and `*claim` is -1. */
bool gb_claim(const char *name, int *claim);

/* -1 is allowed. */
void gb_claim_release(int claim);

#endif
