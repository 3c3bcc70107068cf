#include "bench/run/device_status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/plan/fit.h"
#include "bench/plan/parts.h"
#include "common/text.h"
#include "common/units.h"
#include "harness/trial/group.h"

int gb_device_status_open(struct gb_device_status *status, const struct gb_selection *selection,
                          struct gb_error *err)
{
    *status = (struct gb_device_status){.selection = selection,
                                        .retirements = calloc((size_t)selection->count, sizeof *err)};
    if (!status->retirements)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    for (int i = 0; i < selection->count; i++)
        if (!selection->devices[i]->usable)
            status->retirements[i] = selection->devices[i]->refusal;
    return 0;
}

int gb_device_status_begin_plan(struct gb_device_status *status, const struct gb_plan *plan,
                                struct gb_error *err)
{
    size_t cells = (size_t)plan->workload_count * (size_t)status->selection->count;
    free(status->solos);
    status->plan = plan;
    status->solos = calloc(cells, sizeof *status->solos);
    if (!status->solos)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    for (size_t i = 0; i < cells; i++)
        status->solos[i].throughput = NAN;
    return 0;
}

void gb_device_status_close(struct gb_device_status *status)
{
    free(status->solos);
    free(status->retirements);
}

void gb_device_status_begin_step(struct gb_device_status *status)
{
    memset(status->dropped, 0, sizeof status->dropped);
}

static struct gb_solo *solo_of(const struct gb_device_status *status, const struct gb_workload *workload,
                               int device)
{
    return &status->solos[(workload - status->plan->workloads) * status->selection->count + device];
}

static bool is_retired(const struct gb_device_status *status, int device)
{
    return *status->retirements[device].message;
}

static bool sets_reference(const struct gb_step *step)
{
    return step->experiment == GB_BESIDE ? step->tenants == 1
                                         : step->experiment == GB_SOLO && !step->is_closing;
}

/* A device that has failed says so once for each case, in the trial that comes first. */
static bool takes_part(const struct gb_device_status *status, const struct gb_step *step, int device)
{
    if (status->dropped[device] || (step->device >= 0 && device != step->device))
        return false;
    if (step->pairing > 0 && gb_step_peer(step, device, status->selection->count) < 0)
        return false;
    if (step->is_warmup)
        return !is_retired(status, device);
    if (sets_reference(step) || step->needs_no_solo)
        return true;
    for (int i = 0; i < step->workload_count; i++) {
        const struct gb_solo *solo = solo_of(status, step->workloads[i], device);
        if (isnan(solo->throughput) && !(step->experiment == GB_STRONG && solo->may_take_part))
            return false;
    }
    return !is_retired(status, device);
}

static void add_tenants(const struct gb_device_status *status, const struct gb_step *step, int device,
                        struct gb_trial *trial)
{
    int peer = gb_step_peer(step, device, status->selection->count);
    for (int number = 0; number < step->tenants; number++) {
        const struct gb_workload *workload = step->workloads[number % step->workload_count];
        bool is_neighbour = step->experiment == GB_BESIDE && number == step->tenants - 1;
        trial->tenants[trial->count++] =
            (struct gb_tenant){.device = status->selection->devices[device],
                               .peer = peer >= 0 && peer != device ? status->selection->devices[peer] : NULL,
                               .workload = workload,
                               .number = number,
                               .device_tenants = step->tenants,
                               .part_end = 1,
                               .is_neighbour = is_neighbour,
                               .mps_setting = is_neighbour && *step->mps_setting ? step->mps_setting : NULL,
                               .device_position = device,
                               .solo_throughput = step->experiment == GB_SOLO || sets_reference(step)
                                                      ? NAN
                                                      : solo_of(status, workload, device)->throughput,
                               .outcome = gb_outcome_blank()};
    }
    trial->device_count++;
}

static bool all_ran_alone(const struct gb_trial *trial)
{
    for (int i = 0; i < trial->count; i++)
        if (isnan(trial->tenants[i].solo_throughput))
            return false;
    return true;
}

bool gb_device_status_make_trial(const struct gb_device_status *status, const struct gb_step *step,
                                 struct gb_trial *trial)
{
    *trial =
        (struct gb_trial){.sharing = step->sharing, .affinity = step->affinity, .tenants = trial->tenants};
    int available = 0;
    for (int device = 0; device < status->selection->count; device++)
        if (takes_part(status, step, device) && (++available <= step->width || step->width == 0))
            add_tenants(status, step, device, trial);
    /* The solo trials have said that it is too large for so few. On all devices it is tried, and refused. */
    if (step->experiment == GB_STRONG && !gb_divide_problem(trial) && step->width > 0 &&
        !all_ran_alone(trial))
        return false;
    /* A step whose width is all that is left would repeat the step that takes all. */
    return available > (step->experiment == GB_TOGETHER && !step->needs_no_solo ? 1 : step->width);
}

bool gb_device_status_has_more_trials(const struct gb_device_status *status, const struct gb_step *step,
                                      bool is_tried_again, struct gb_trial *scratch)
{
    if (is_tried_again && !step->is_warmup && gb_device_status_make_trial(status, step, scratch))
        return true;
    struct gb_device_status later = *status;
    gb_device_status_begin_step(&later);
    for (step++; step < status->plan->steps + status->plan->count; step++)
        if (!step->is_warmup && gb_device_status_make_trial(&later, step, scratch))
            return true;
    return false;
}

static int admit_device(const struct gb_device_status *status, const struct gb_step *step,
                        const struct gb_trial *part, struct gb_error *err)
{
    const struct gb_tenant *first = part->tenants;
    const struct gb_device *card = first->device;
    if (is_retired(status, first->device_position)) {
        *err = status->retirements[first->device_position];
        return -1;
    }
    int peer = gb_step_peer(step, first->device_position, status->selection->count);
    if (peer >= 0 && (!first->peer || card->is_cpu))
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "a peer copy needs two GPUs");
    if (peer >= 0 && is_retired(status, peer))
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "its peer %s cannot be used", first->peer->label);
    if (first->workload->is_in_step && (card->is_cpu || strncmp(card->uuid, "MIG-", strlen("MIG-")) == 0))
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "%s runs only on whole GPUs", first->workload->name);
    if (first->workload->is_in_step && !step->spans_hosts &&
        gb_group_require(first->workload, part->device_count, err) < 0)
        return -1;
    if (step->experiment == GB_STRONG && !first->workload->splits)
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "%s scales weakly only; choose --scale weak",
                       first->workload->name);
    if (card->is_cpu && (step->sharing == GB_SHARING_MPS || step->sharing == GB_SHARING_GREEN))
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "only a GPU can be shared by %s",
                       gb_sharing_names[step->sharing]);
    if (step->sharing == GB_SHARING_PROCESSES && part->count > 1 &&
        strcmp(card->compute_mode, "exclusive") == 0)
        return gb_fail(
            err, GB_CAUSE_UNAVAILABLE,
            "a card in exclusive mode refuses a second process; mps, threads and green work there");
    return gb_fit_check(first, part->count, step->experiment == GB_STRONG ? 1 : part->device_count,
                        step->sharing, err);
}

bool gb_device_status_admit(const struct gb_device_status *status, const struct gb_step *step,
                            const struct gb_trial *trial)
{
    struct gb_error refusal;
    for (struct gb_trial part = {0}; gb_trial_next_device(trial, &part);)
        if (admit_device(status, step, &part, &refusal) < 0)
            gb_trial_fail(&part, refusal);
    for (int i = 0; i < trial->count; i++)
        if (trial->tenants[i].outcome.failed)
            return false;
    return true;
}

/* A hung card would cost another --timeout in every trial, and a held one another --wait. */
static void retire_if_lost(struct gb_device_status *status, const struct gb_step *step,
                           const struct gb_tenant *tenant)
{
    const struct gb_error *error = &tenant->outcome.error;
    struct gb_error *retirement = &status->retirements[tenant->device_position];
    if (is_retired(status, tenant->device_position) || tenant->workload->needs_peer)
        return;
    if (step->is_warmup && error->cause != GB_CAUSE_INTERRUPTED)
        gb_describe(retirement, GB_CAUSE_INTERRUPTED, "not run, since the warm-up run failed");
    else if (error->cause == GB_CAUSE_TIMEOUT && !tenant->workload->runs_to_end && !tenant->device->is_cpu &&
             step->sharing == GB_SHARING_NONE)
        gb_describe(retirement, GB_CAUSE_UNAVAILABLE, "not run, since %s hung earlier",
                    tenant->workload->is_in_step ? "a collective on the card" : "the card");
    else if (error->cause == GB_CAUSE_UNAVAILABLE && step->sharing == GB_SHARING_NONE)
        *retirement = *error;
}

/* Cold caches make a first run slower, but seldom by this much. */
static void check_against_untimed(double untimed_s, struct gb_outcome *outcome)
{
    static const double unlike_ratio = 4, least_gap_s = 0.5;
    double longer_s = fmax(untimed_s, outcome->time_median_s),
           shorter_s = fmin(untimed_s, outcome->time_median_s);
    if (shorter_s > 0 && longer_s > unlike_ratio * shorter_s && longer_s - shorter_s > least_gap_s)
        gb_append(
            outcome->warnings, sizeof outcome->warnings, "; ",
            "the command took far %s than the %s of its untimed first run, so the two may not do the same "
            "work: if it resumes from its own output, use --workdir",
            longer_s == untimed_s ? "less" : "more", gb_show_duration(untimed_s).text);
}

void gb_device_status_note(struct gb_device_status *status, const struct gb_step *step,
                           const struct gb_trial *trial)
{
    for (struct gb_tenant *tenant = trial->tenants; tenant < trial->tenants + trial->count; tenant++) {
        double *untimed_s = &status->untimed_s[tenant->device_position];
        if (step->is_warmup && !tenant->outcome.failed)
            *untimed_s = tenant->outcome.time_median_s;
        else if (step->experiment == GB_SOLO && tenant->workload->runs_to_end && !tenant->outcome.failed)
            check_against_untimed(*untimed_s, &tenant->outcome);
        if (sets_reference(step))
            *solo_of(status, tenant->workload, tenant->device_position) = (struct gb_solo){
                tenant->outcome.failed ? NAN : tenant->outcome.throughput, gb_may_fit_a_part(tenant)};
        if (tenant->outcome.failed)
            retire_if_lost(status, step, tenant);
    }
}

bool gb_device_status_drop(struct gb_device_status *status, const struct gb_step *step, struct gb_trial *part)
{
    const struct gb_tenant *culprit = gb_trial_culprit(part);
    int device = part->tenants->device_position;
    if (!culprit && !is_retired(status, device))
        return false;
    /* What one tenant lacks, they all lack. */
    enum gb_cause cause = culprit ? culprit->outcome.error.cause : GB_CAUSE_INTERRUPTED;
    if (cause == GB_CAUSE_UNSUPPORTED || cause == GB_CAUSE_MEMORY)
        gb_trial_fail(part, culprit->outcome.error);
    gb_device_status_note(status, step, part);
    status->dropped[device] = true;
    return true;
}
