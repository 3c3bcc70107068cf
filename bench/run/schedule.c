#include "bench/run/schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/ranks/barriers.h"
#include "bench/run/device_status.h"
#include "bench/run/progress.h"
#include "bench/run/recorder.h"
#include "common/clock.h"
#include "common/file.h"
#include "common/text.h"
#include "harness/command/watch.h"
#include "harness/process/signals.h"
#include "harness/trial/runner.h"

static const double busy_pause_s = 0.25;
static const double longest_reaping_s = 10;

struct schedule {
    struct gb_run *run;
    const struct gb_config *config;
    const struct gb_plan *plan;
    struct gb_selection monitored;
    struct gb_runner runner;
    struct gb_recorder recorder;
    struct gb_device_status devices;
    struct gb_progress_line progress;
    char log_folder[GB_PATH_SIZE];
    struct gb_error *err;
    bool halted;     /* the run cannot go on, as on a full disk; `err` says why */
    bool is_saved;   /* by a solo trial, of which one is enough */
    int rounds_left; /* of all the plans, after the round under way */
    struct gb_trial scratch;

    /* Of the step under way. */
    const struct gb_step *step;
    bool passed_barrier, runs_apart;
    double soak_left_s;
    struct gb_trial trial;    /* the latest attempt */
    struct gb_trial untraced; /* an attempt whose fault is yet to be traced to a device; else empty */
};

/* A soak's rows show by their length whether their round was finished. */
static bool do_trials_follow(struct schedule *schedule, bool is_tried_again)
{
    return schedule->run->plans_follow || schedule->rounds_left > 0 ||
           (schedule->step->experiment != GB_SOAK &&
            gb_device_status_has_more_trials(&schedule->devices, schedule->step, is_tried_again,
                                             &schedule->scratch));
}

/* `is_tried_again` if the step will go on without these tenants. */
static void record(struct schedule *schedule, const struct gb_trial *trial, bool is_tried_again)
{
    gb_progress_erase(schedule->config);
    /* Taken here, so that what befell a card in a warm-up or an abandoned attempt reaches a row too. */
    for (struct gb_trial part = {0}; gb_trial_next_device(trial, &part);)
        gb_monitor_take_health(schedule->runner.monitor, part.tenants->device, part.tenants->outcome.health);
    bool trials_follow = do_trials_follow(schedule, is_tried_again);
    if (!schedule->halted)
        schedule->halted =
            gb_recorder_add(&schedule->recorder, schedule->step, trial, trials_follow, schedule->err) < 0;
}

/* Records a window that counts towards the step. A warm-up leaves no row. */
static void accept_window(void *observer, const struct gb_trial *trial)
{
    struct schedule *schedule = observer;
    double window_s = trial->tenants[0].outcome.window_s;
    if (schedule->step->experiment == GB_SOAK && !isnan(window_s)) {
        schedule->recorder.soaked_s += window_s;
        schedule->soak_left_s -= window_s;
    }
    if (!schedule->step->is_warmup)
        record(schedule, trial, false);
}

static bool show_progress(void *observer)
{
    struct schedule *schedule = observer;
    gb_progress_tick(&schedule->progress);
    return !schedule->halted;
}

/* A second attempt does not wait: the other ranks are still in the step, which may be an hour's soak. */
static void await_ranks(void *observer)
{
    struct schedule *schedule = observer;
    if (schedule->run->ranks.await_barrier && !schedule->passed_barrier)
        schedule->run->ranks.await_barrier(schedule->run->barrier);
    schedule->passed_barrier = true;
}

static struct gb_party meet_ranks(void *observer, int members)
{
    struct schedule *schedule = observer;
    schedule->passed_barrier = true;
    return schedule->run->ranks.meet(schedule->run->barrier, members);
}

static void run_trial(struct schedule *schedule, const char *save_path)
{
    const struct gb_config *config = schedule->config;
    struct gb_rules rules = {.seed = (uint64_t)config->seed,
                             .window = {schedule->step->duration_s, config->iterations},
                             .warmup_s = schedule->step->warmup_s,
                             .timeout_s = config->timeout_s,
                             .soak_s = schedule->soak_left_s,
                             .save_path = save_path,
                             .log_folder = schedule->log_folder,
                             .observer = schedule,
                             .on_tick = show_progress,
                             .on_ready = await_ranks,
                             .meet = schedule->step->spans_hosts ? meet_ranks : NULL,
                             .on_interval = accept_window};
    gb_run_trial(&schedule->runner, &schedule->trial, &rules);
}

static bool came_through(const struct gb_trial *trial)
{
    return !gb_trial_culprit(trial) && !trial->tenants->outcome.failed;
}

/* The parts save to a file of their own: beside the draft, or in the usual folder if the answer goes to a
 * pipe. */
static int run_and_join(struct schedule *schedule, const struct gb_draft *draft)
{
    char path[PATH_MAX + 32];
    const char *folder = getenv("TMPDIR");
    if (*draft->temporary)
        snprintf(path, sizeof path, "%s.XXXXXX", draft->temporary);
    else
        snprintf(path, sizeof path, "%s/gpubench-parts.XXXXXX", folder && *folder ? folder : P_tmpdir);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return gb_fail(schedule->err, GB_CAUSE_USAGE, "cannot write %s: %s", path, strerror(errno));
    close(fd);
    run_trial(schedule, path);
    FILE *parts = fopen(path, "re");
    int status =
        parts ? 0 : gb_fail(schedule->err, GB_CAUSE_USAGE, "cannot read %s: %s", path, strerror(errno));
    unlink(path);
    if (parts && came_through(&schedule->trial))
        status = schedule->trial.tenants->workload->join(parts, draft->stream, schedule->err);
    if (parts)
        fclose(parts);
    return status;
}

/* An earlier --save file is replaced only by an answer that came through its whole trial. */
static int run_and_save(struct schedule *schedule)
{
    char path[GB_PATH_SIZE];
    struct gb_draft draft;
    gb_output_files_expand(&schedule->run->files, schedule->config->save, path);
    if (gb_draft_open(&draft, path, schedule->err) < 0)
        return -1;
    int status = 0;
    if (schedule->trial.count > 1 && schedule->trial.tenants->workload->join)
        status = run_and_join(schedule, &draft);
    else
        run_trial(schedule, *draft.temporary ? draft.temporary : path);
    if (status < 0 || !came_through(&schedule->trial)) {
        gb_draft_discard(&draft);
        return status;
    }
    schedule->is_saved = true;
    return gb_draft_commit(&draft, schedule->err);
}

/* Records by themselves the tenants of each device at fault, so that the step can go on without it. */
static void drop_culprits(struct schedule *schedule)
{
    for (struct gb_trial part = {0}; gb_trial_next_device(&schedule->trial, &part);)
        if (gb_device_status_drop(&schedule->devices, schedule->step, &part))
            record(schedule, &part, true);
}

/*
 * A fault or a crash takes its whole worker, so the device that reports it may not be the one to blame.
 * Returns whether to try again with the devices apart. If nothing fails then, the first attempt is all the
 * evidence. A copy to a peer needs both cards in one worker.
 */
static bool must_trace(struct schedule *schedule, const struct gb_tenant *culprit)
{
    struct gb_trial *trial = &schedule->trial, *untraced = &schedule->untraced;
    if (!culprit && untraced->count > 0)
        record(schedule, untraced, false);
    untraced->count = 0;
    if (!culprit || culprit->outcome.error.cause != GB_CAUSE_FAULT || trial->device_count == 1 ||
        !gb_serves_all_devices(trial, culprit) || culprit->peer)
        return false;
    struct gb_tenant *spare = untraced->tenants;
    *untraced = *trial;
    trial->tenants = spare;
    schedule->runs_apart = true;
    return true;
}

/* Whether a device with no fault of its own was cut short. */
static bool has_bystanders(const struct gb_trial *trial)
{
    for (struct gb_trial part = {0}; gb_trial_next_device(trial, &part);)
        if (!gb_trial_culprit(&part) && part.tenants->outcome.failed)
            return true;
    return false;
}

/*
 * Returns whether the step needs another attempt: a card was busy, or failed and took the others with it. A
 * group that has formed fails together, and its hosts have gone on to their next steps.
 */
static bool settle(struct schedule *schedule)
{
    struct gb_trial *trial = &schedule->trial;
    const struct gb_tenant *culprit = trial->group.size > 0 ? NULL : gb_trial_culprit(trial);
    if (culprit && culprit->outcome.error.cause == GB_CAUSE_UNAVAILABLE &&
        gb_now_s() < schedule->run->busy_until_s) {
        gb_sleep_s(busy_pause_s);
        return true;
    }
    if (must_trace(schedule, culprit))
        return true;
    if (culprit && (trial->device_count == 1 || has_bystanders(trial))) {
        drop_culprits(schedule);
        return true;
    }
    gb_device_status_note(&schedule->devices, schedule->step, trial);
    accept_window(schedule, trial);
    return false;
}

static bool may_go_on(const struct schedule *schedule)
{
    return !schedule->halted && !gb_stop_signal();
}

static void attempt_step(struct schedule *schedule)
{
    const struct gb_step *step = schedule->step;
    struct gb_trial *trial = &schedule->trial;
    while (may_go_on(schedule) && gb_device_status_make_trial(&schedule->devices, step, trial)) {
        trial->is_apart = schedule->runs_apart && trial->device_count > 1;
        if (!gb_device_status_admit(&schedule->devices, step, trial)) {
            drop_culprits(schedule);
            continue;
        }
        if (step->saves && (step->experiment == GB_STRONG || !schedule->is_saved))
            schedule->halted = run_and_save(schedule) < 0;
        else
            run_trial(schedule, NULL);
        if (schedule->halted || !settle(schedule))
            return;
    }
}

static void begin_step(struct schedule *schedule, int index)
{
    struct gb_run *run = schedule->run;
    const struct gb_step *step = schedule->step = &schedule->plan->steps[index];
    run->barrier = gb_next_barrier(schedule->plan, index, run->barrier);
    schedule->passed_barrier = false;
    schedule->soak_left_s = step->experiment == GB_SOAK ? step->duration_s : 0;
    /* A soak is there to find the card that fails once an hour, which a second attempt would miss. */
    schedule->runs_apart = step->experiment == GB_SOAK && !run->selection.devices[0]->is_cpu;
    gb_device_status_begin_step(&schedule->devices);
    gb_progress_step(&schedule->progress, step, &run->selection);
}

static void end_workers(struct schedule *schedule)
{
    gb_pool_clear(&schedule->runner.pool, fmin(schedule->config->timeout_s, longest_reaping_s));
}

/*
 * A neighbour is stopped in the middle of its work, so its MPS server is not used again. And a command alone
 * must not find the context of an idle worker on its card.
 */
static bool needs_clear_card(const struct gb_step *step)
{
    return step->experiment == GB_BESIDE ||
           (step->experiment == GB_SOLO && step->workloads[0]->has_own_process);
}

static int run_plan(struct schedule *schedule, const struct gb_plan *plan)
{
    schedule->plan = plan;
    schedule->config = plan->config;
    if (gb_recorder_begin_plan(&schedule->recorder, plan, schedule->err) < 0 ||
        gb_device_status_begin_plan(&schedule->devices, plan, schedule->err) < 0)
        return -1;
    for (int round = 0; round < plan->config->repeat && may_go_on(schedule); round++) {
        /* Rounds are independent, so none inherits another's processes and allocations. */
        if (round > 0)
            end_workers(schedule);
        schedule->run->rounds++;
        schedule->rounds_left--;
        for (int i = 0; i < plan->count && may_go_on(schedule); i++) {
            if (needs_clear_card(&plan->steps[i]))
                end_workers(schedule);
            begin_step(schedule, i);
            attempt_step(schedule);
        }
    }
    return schedule->halted ? -1 : 0;
}

static int open_schedule(struct schedule *schedule, struct gb_error *err)
{
    struct gb_run *run = schedule->run;
    size_t most_tenants = (size_t)run->selection.count * GB_MAX_TENANTS_A_DEVICE;
    schedule->trial.tenants = calloc(most_tenants, sizeof(struct gb_tenant));
    schedule->untraced.tenants = calloc(most_tenants, sizeof(struct gb_tenant));
    schedule->scratch.tenants = calloc(most_tenants, sizeof(struct gb_tenant));
    if (!schedule->trial.tenants || !schedule->untraced.tenants || !schedule->scratch.tenants)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    if (gb_output_files_open(&run->files, schedule->config, err) < 0 ||
        gb_device_status_open(&schedule->devices, &run->selection, err) < 0)
        return -1;
    gb_output_files_log_folder(&run->files, schedule->log_folder);
    schedule->monitored =
        schedule->config->command.arguments ? gb_watch_cards(&run->machine, &run->selection) : run->selection;
    schedule->runner = (struct gb_runner){
        .pool = {.selection = &run->selection, .mps_percent = schedule->config->mps_percent},
        .monitored = &schedule->monitored,
        .monitor = schedule->config->no_telemetry ? NULL : gb_monitor_start(&schedule->monitored),
        .topology = gb_topology_open(err)};
    return schedule->runner.topology ? 0 : -1;
}

int gb_schedule_plans(struct gb_run *run, const struct gb_plan *plans, int count, struct gb_error *err)
{
    struct schedule schedule = {.run = run, .config = plans->config, .recorder = {.run = run}, .err = err};
    for (int i = 0; i < count; i++)
        schedule.rounds_left += plans[i].config->repeat;
    int status = open_schedule(&schedule, err);
    gb_progress_start(&schedule.progress, plans, count);
    for (int i = 0; i < count && status == 0; i++)
        status = run_plan(&schedule, &plans[i]);
    end_workers(&schedule);
    gb_progress_erase(schedule.config);
    gb_monitor_stop(schedule.runner.monitor);
    gb_topology_close(schedule.runner.topology);
    gb_device_status_close(&schedule.devices);
    free(schedule.scratch.tenants);
    free(schedule.untraced.tenants);
    free(schedule.trial.tenants);
    return status;
}
