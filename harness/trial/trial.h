/* A trial: tenants that start together and are measured over one common window. */
#ifndef GB_HARNESS_TRIAL_TRIAL_H
#define GB_HARNESS_TRIAL_TRIAL_H

#include "harness/devices/monitor.h"
#include "harness/devices/placement.h"
#include "kernels/kernel.h"

enum {
    GB_MAX_TENANTS_A_DEVICE = 32
};

enum gb_sharing {
    GB_SHARING_THREADS,
    GB_SHARING_PROCESSES,
    GB_SHARING_MPS,
    GB_SHARING_GREEN,
    GB_SHARING_NONE,
};

/* What became of one tenant. An unknown figure is NaN. */
struct gb_outcome {
    bool failed;
    struct gb_error error; /* GB_CAUSE_INTERRUPTED if it was stopped through no fault of its own */
    double throughput, ci_low, ci_high; /* in the kernel's unit; runs a second for a command */
    double iterations, window_s, time_median_s, time_p99_s;
    double limit, max_error, metric, sms;
    struct gb_place place;
    struct gb_conditions conditions;
    char details[GB_DETAILS_SIZE];
    char warnings[GB_MESSAGE_SIZE]; /* separated by "; " */
};

struct gb_tenant {
    const struct gb_device *device;
    const struct gb_device *peer; /* or NULL */
    const struct gb_case *spec;   /* NULL for the user's command */
    int number;                   /* on its device, from 0 */
    double part_begin, part_end;
    struct gb_outcome outcome;
};

/* The tenants of one device are next to each other. */
struct gb_trial {
    enum gb_sharing sharing;
    enum gb_affinity affinity;
    bool is_apart; /* no two devices share a worker, so that a fault or a crash is one device's alone */
    int tenants_a_device;
    int count;
    int other_devices; /* where this is a part of a trial, those in the rest of it */
    struct gb_tenant *tenants;
};

/* No failure, and nothing known. */
struct gb_outcome gb_outcome_blank(void);

/* Adds to the warnings. "" adds nothing. */
void gb_outcome_warn(struct gb_outcome *outcome, const char *warning);

#endif
