/* Which devices are still in play in a run, what their solo speeds are, and so who takes part in a step. */
#ifndef GB_BENCH_RUN_ROSTER_H
#define GB_BENCH_RUN_ROSTER_H

#include "bench/plan/plan.h"

/* Devices go by their position in the selection. */
struct gb_roster {
    const struct gb_plan *plan;
    const struct gb_selection *selection;
    double *solos;                /* for each case and device: its latest solo throughput, or NaN */
    struct gb_error *retirements; /* for each device: why it takes no more trials; no message while it does */
};

/* Close it whether or not it fails. */
int gb_roster_open(struct gb_roster *roster, const struct gb_plan *plan, const struct gb_selection *selection,
                   struct gb_error *err);
void gb_roster_close(struct gb_roster *roster);

/* The devices for a step, leaving out those marked in `dropped`. Returns how many; 0 if the step is
 * pointless. */
int gb_roster_pick(const struct gb_roster *roster, const struct gb_step *step, const bool *dropped,
                   int *devices);

/* Fills a trial, whose `tenants` has room, and each tenant's reference throughput. */
void gb_roster_seat(const struct gb_roster *roster, const struct gb_step *step, const int *devices, int count,
                    struct gb_trial *trial, double *solos);

/* Fails, with the reason, if one device's tenants, in a trial on `device_count`, need not even be tried. */
int gb_roster_admit(const struct gb_roster *roster, const struct gb_step *step, int device,
                    const struct gb_tenant *tenants, int device_count, struct gb_error *err);

/* Learns from the outcome of one tenant on a device. */
void gb_roster_note(struct gb_roster *roster, const struct gb_step *step, int device,
                    const struct gb_tenant *tenant);

#endif
