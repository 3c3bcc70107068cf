/* Runs a kernel's CPU table as if on a GPU, for the cases that a CPU device refuses. All memory is the
 * host's. */
#ifndef GB_TESTS_HOST_CARD_H
#define GB_TESTS_HOST_CARD_H

#include "tests/support/rig.h"

struct host_card {
    struct gb_job job; /* first, so that the runtime finds the card */
    struct gb_case spec;
    const void *faulty;   /* every copy to this address gets one bit wrong, */
    size_t faulty_offset; /* in this byte */
    int most_at_once;     /* copies enqueued together */
};

/* Loads and sets up. Close the card afterwards, whatever it returns. */
int host_card_open(struct host_card *card, const char *kernel, const char *params, struct gb_traits traits,
                   struct gb_error *err);

/* Launches, fetches and checks. */
int host_card_check(struct host_card *card, struct gb_error *err);

void host_card_close(struct host_card *card);

#endif
