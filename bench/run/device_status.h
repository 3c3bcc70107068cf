/* Which devices are still in play in a run, what their solo speeds are, and so who takes part in a step. */
#ifndef GB_BENCH_RUN_DEVICE_STATUS_H
#define GB_BENCH_RUN_DEVICE_STATUS_H

#include "bench/plan/plan.h"

struct gb_solo {
    double throughput;  /* or NaN */
    bool may_take_part; /* in strong scaling, though the whole did not fit */
};

/* Devices go by their position in the selection. */
struct gb_device_status {
    const struct gb_plan *plan;
    const struct gb_selection *selection;
    struct gb_solo *solos;        /* for each workload and device: its latest solo trial */
    struct gb_error *retirements; /* for each device: why it takes no more trials; no message while it does */
    double untimed_s[GB_MAX_DEVICES]; /* the length of a command's untimed first run, or 0 */
    bool dropped[GB_MAX_DEVICES];     /* from the step under way */
};

/* Close it whether or not it fails. */
int gb_device_status_open(struct gb_device_status *status, const struct gb_selection *selection,
                          struct gb_error *err);
void gb_device_status_close(struct gb_device_status *status);

/* Forgets the solo speeds. A device that was retired stays so. */
int gb_device_status_begin_plan(struct gb_device_status *status, const struct gb_plan *plan,
                                struct gb_error *err);

void gb_device_status_begin_step(struct gb_device_status *status);

/* Fills a trial, whose `tenants` has room, for the step's next attempt. False if none would be of use. */
bool gb_device_status_make_trial(const struct gb_device_status *status, const struct gb_step *step,
                                 struct gb_trial *trial);

/* Whether another attempt or a later step would leave a row. It overwrites `scratch`, which has room. */
bool gb_device_status_has_more_trials(const struct gb_device_status *status, const struct gb_step *step,
                                      bool is_tried_again, struct gb_trial *scratch);

/* Fails, with the reason, the tenants of each device that need not even be tried. True if there is none. */
bool gb_device_status_admit(const struct gb_device_status *status, const struct gb_step *step,
                            const struct gb_trial *trial);

/* Learns from the outcomes of a trial, and warns in those that are unlike the untimed first run's. */
void gb_device_status_note(struct gb_device_status *status, const struct gb_step *step,
                           const struct gb_trial *trial);

/* Takes one device's part of a trial. If it is at fault, notes that and drops it from the step. */
bool gb_device_status_drop(struct gb_device_status *status, const struct gb_step *step,
                           struct gb_trial *part);

#endif
