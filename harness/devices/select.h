/* The --devices language. */
#ifndef GB_HARNESS_DEVICES_SELECT_H
#define GB_HARNESS_DEVICES_SELECT_H

#include "harness/devices/machine.h"

/* All GPUs or all CPU cores, never a mixture. Unusable cards are in it too, so that they get their rows. */
struct gb_selection {
    const struct gb_device *devices[GB_MAX_DEVICES];
    int count;
    bool named; /* the user named each device, so that one that is unavailable fails the run */
    int claims[GB_MAX_DEVICES]; /* the locks of free:N */
    int claim_count;
};

/* Checks the syntax alone, with GB_CAUSE_USAGE, and says whether GPUs must be surveyed for it. */
int gb_select_parse(const char *text, bool *wants_gpus, struct gb_error *err);

/*
 * Fails with GB_CAUSE_UNAVAILABLE when a named device is absent, or nothing matches. `free:N` surveys again
 * until `wait_s` has passed, and keeps other gpubench runs off its cards until gb_select_release.
 */
int gb_select(struct gb_machine *machine, const char *text, double wait_s, struct gb_selection *selection,
              struct gb_error *err);

void gb_select_release(struct gb_selection *selection);

#endif
