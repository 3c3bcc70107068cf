#include "bench/run/execute.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/run/progress.h"
#include "bench/run/recorder.h"
#include "bench/run/roster.h"
#include "bench/team/team_turns.h"
#include "common/clock.h"
#include "common/file.h"
#include "common/text.h"
#include "harness/signals.h"
#include "harness/trial/runner.h"

struct executor {
    struct gb_run *run;
    const struct gb_config *config;
    const struct gb_plan *plan;
    struct gb_runner runner;
    struct gb_roster roster;
    struct gb_recorder recorder;
    struct gb_progress_line progress;
    struct gb_command command;
    char command_folder[GB_PATH_SIZE], save_path[GB_PATH_SIZE];
    struct gb_error *err;
    bool halted;   /* `err` says why */
    bool is_saved; /* by a solo trial, of which one is enough */
    double soaked_s;

    /* The step under way. */
    const struct gb_step *step;
    bool has_had_turn;
    double soak_left_s;
    bool dropped[GB_MAX_DEVICES];
    int devices[GB_MAX_DEVICES];
    struct gb_trial trial;
    double *solos;
    bool runs_apart;
    struct gb_trial untraced; /* an attempt whose fault is yet to be traced to a device; else empty */
};

static void record(struct executor *executor, const struct gb_trial *trial, const double *solos)
{
    if (executor->halted)
        return;
    gb_progress_clear(&executor->progress);
    double elapsed_s = executor->step->experiment == GB_SOAK ? executor->soaked_s : NAN;
    executor->halted =
        gb_recorder_add(&executor->recorder, executor->step, trial, solos, elapsed_s, executor->err) < 0;
}

static bool on_tick(void *observer)
{
    struct executor *executor = observer;
    gb_progress_tick(&executor->progress);
    return !executor->halted;
}

/* A second attempt does not wait: the other ranks are still in the step, which may be an hour's soak. */
static void on_ready(void *observer)
{
    struct executor *executor = observer;
    if (executor->run->team.await_turn && !executor->has_had_turn)
        executor->run->team.await_turn(executor->run->turn);
    executor->has_had_turn = true;
}

static void count_soaked(struct executor *executor, const struct gb_trial *trial)
{
    double window_s = trial->tenants[0].outcome.window_s;
    executor->soaked_s += isnan(window_s) ? 0 : window_s;
    executor->soak_left_s -= isnan(window_s) ? 0 : window_s;
}

static void on_interval(void *observer, const struct gb_trial *trial)
{
    struct executor *executor = observer;
    count_soaked(executor, trial);
    record(executor, trial, executor->solos);
}

/* The tenants on the trial's `at`th device, as a trial of their own. */
static struct gb_trial device_part(const struct gb_trial *trial, int at)
{
    struct gb_trial part = *trial;
    part.tenants += at * trial->tenants_a_device;
    part.count = trial->tenants_a_device;
    part.other_devices = trial->count / trial->tenants_a_device - 1;
    return part;
}

/* The first failure that is a tenant's own, or NULL. */
static const struct gb_error *fault_in(const struct gb_trial *trial)
{
    for (const struct gb_tenant *tenant = trial->tenants; tenant < trial->tenants + trial->count; tenant++)
        if (tenant->outcome.failed && tenant->outcome.error.cause != GB_CAUSE_INTERRUPTED)
            return &tenant->outcome.error;
    return NULL;
}

static void fail_all(struct gb_trial *trial, struct gb_error error)
{
    for (int i = 0; i < trial->count; i++) {
        trial->tenants[i].outcome.failed = true;
        trial->tenants[i].outcome.error = error;
    }
}

/* Records a device's tenants by themselves, so that the step can go on without it. */
static void drop_device(struct executor *executor, int at)
{
    struct gb_trial part = device_part(&executor->trial, at);
    const struct gb_error *fault = fault_in(&part);
    /* What one tenant lacks, they all lack. */
    if (fault && (fault->cause == GB_CAUSE_UNSUPPORTED || fault->cause == GB_CAUSE_MEMORY))
        fail_all(&part, *fault);
    for (int i = 0; i < part.count; i++)
        gb_roster_note(&executor->roster, executor->step, executor->devices[at], &part.tenants[i]);
    executor->dropped[executor->devices[at]] = true;
    record(executor, &part, executor->solos + at * part.count);
}

/* Drops the devices that need not be tried, and returns whether all were admitted. */
static bool admit_all(struct executor *executor, int count)
{
    bool admitted = true;
    for (int at = 0; at < count; at++) {
        struct gb_trial part = device_part(&executor->trial, at);
        struct gb_error refusal;
        if (gb_roster_admit(&executor->roster, executor->step, executor->devices[at], part.tenants,
                            &refusal) < 0) {
            fail_all(&part, refusal);
            drop_device(executor, at);
            admitted = false;
        }
    }
    return admitted;
}

static void run_seated(struct executor *executor, const char *save_path)
{
    const struct gb_config *config = executor->config;
    struct gb_rules rules = {.seed = (uint64_t)config->seed,
                             .window = {config->duration_s, config->iterations},
                             .warmup_s = config->warmup_s,
                             .timeout_s = config->timeout_s,
                             .soak_s = executor->step->experiment == GB_SOAK ? executor->soak_left_s : 0,
                             .save_path = save_path,
                             .command = &executor->command,
                             .observer = executor,
                             .on_tick = on_tick,
                             .on_ready = on_ready,
                             .on_interval = on_interval};
    gb_run_trial(&executor->runner, &executor->trial, &rules);
}

/* An earlier --save file is replaced only by an answer that came through its whole trial. */
static void run_and_save(struct executor *executor)
{
    bool saves = executor->step->saves && (executor->step->experiment == GB_STRONG || !executor->is_saved);
    struct gb_draft draft = {0};
    executor->halted = saves && gb_draft_open(&draft, executor->save_path, executor->err) < 0;
    if (executor->halted)
        return;
    run_seated(executor, !saves ? NULL : *draft.temporary ? draft.temporary : executor->save_path);
    if (saves && !fault_in(&executor->trial) && !executor->trial.tenants[0].outcome.failed) {
        executor->halted = gb_draft_commit(&draft, executor->err) < 0;
        executor->is_saved = true;
    }
    gb_draft_discard(&draft);
}

/*
 * A fault or a crash takes its whole worker, so the device that reports it may not be the one to blame.
 * Returns whether to try again with the devices apart. If nothing fails then, the first attempt is all the
 * evidence.
 */
static bool must_trace(struct executor *executor, const struct gb_error *fault, int count)
{
    struct gb_trial *trial = &executor->trial, *untraced = &executor->untraced;
    if (!fault && untraced->count > 0)
        record(executor, untraced, executor->solos);
    untraced->count = 0;
    if (!fault || fault->cause != GB_CAUSE_FAULT || count == 1 || !trial->tenants->spec || trial->is_apart ||
        trial->sharing == GB_SHARING_PROCESSES || trial->sharing == GB_SHARING_MPS)
        return false;
    struct gb_tenant *spare = untraced->tenants;
    *untraced = *trial;
    trial->tenants = spare;
    executor->runs_apart = true;
    return true;
}

/* Returns whether the step needs another attempt: a card was busy, or failed and took the others with it. */
static bool settle(struct executor *executor, int count)
{
    struct gb_trial *trial = &executor->trial;
    const struct gb_error *fault = fault_in(trial);
    if (fault && fault->cause == GB_CAUSE_UNAVAILABLE && gb_now_s() < executor->run->busy_until_s) {
        gb_sleep_s(0.25);
        return true;
    }
    if (must_trace(executor, fault, count))
        return true;
    bool others_were_cut_short = false;
    for (int at = 0; at < count && fault; at++) {
        struct gb_trial part = device_part(trial, at);
        others_were_cut_short |= !fault_in(&part) && part.tenants->outcome.failed;
    }
    for (int at = 0; at < count && fault && (others_were_cut_short || count == 1); at++) {
        struct gb_trial part = device_part(trial, at);
        if (fault_in(&part))
            drop_device(executor, at);
    }
    if (fault && (others_were_cut_short || count == 1))
        return true;

    for (int i = 0; i < trial->count; i++)
        gb_roster_note(&executor->roster, executor->step, executor->devices[i / trial->tenants_a_device],
                       &trial->tenants[i]);
    count_soaked(executor, trial);
    if (!executor->step->is_warmup)
        record(executor, trial, executor->solos);
    return false;
}

static void run_step(struct executor *executor, const struct gb_step *step)
{
    char doing[sizeof executor->progress.doing];
    gb_step_describe(executor->plan, step, &executor->run->selection, doing, sizeof doing);
    gb_progress_step(&executor->progress, doing, gb_step_expected_s(executor->plan, step, executor->config));
    executor->step = step;
    executor->has_had_turn = false;
    executor->soak_left_s = executor->plan->soak_s;
    /* A soak is there to find the card that fails once an hour, which a second attempt would miss. */
    executor->runs_apart = step->experiment == GB_SOAK && !executor->run->selection.devices[0]->is_cpu;
    memset(executor->dropped, 0, sizeof executor->dropped);
    while (!executor->halted && !gb_stop_signal()) {
        int count = gb_roster_pick(&executor->roster, step, executor->dropped, executor->devices);
        if (count == 0)
            return;
        gb_roster_seat(&executor->roster, step, executor->devices, count, &executor->trial, executor->solos);
        executor->trial.is_apart = executor->runs_apart && count > 1;
        if (!admit_all(executor, count))
            continue;
        run_and_save(executor);
        if (executor->halted || !settle(executor, count))
            return;
    }
}

static int open_executor(struct executor *executor, struct gb_error *err)
{
    struct gb_run *run = executor->run;
    const struct gb_config *config = executor->config;
    size_t most_tenants = (size_t)run->selection.count * GB_MAX_TENANTS_A_DEVICE;
    executor->trial.tenants = calloc(most_tenants, sizeof *executor->trial.tenants);
    executor->untraced.tenants = calloc(most_tenants, sizeof *executor->untraced.tenants);
    executor->solos = calloc(most_tenants, sizeof *executor->solos);
    if (!executor->trial.tenants || !executor->untraced.tenants || !executor->solos)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    if (gb_roster_open(&executor->roster, executor->plan, &run->selection, err) < 0 ||
        gb_recorder_open(&executor->recorder, run, config, executor->plan, err) < 0)
        return -1;
    snprintf(executor->command_folder, sizeof executor->command_folder, "%s/%s", GB_RESULTS_FOLDER,
             run->journal.run_id);
    if (run->journal.has_peers)
        gb_append(executor->command_folder, sizeof executor->command_folder, "-", "rank%d", run->team.rank);
    if (config->save)
        gb_journal_expand(&run->journal, config->save, executor->save_path);
    executor->command = config->command;
    executor->command.folder = executor->command_folder;
    executor->runner =
        (struct gb_runner){.pool = {.selection = &run->selection, .mps_percent = config->mps_percent},
                           .monitor = config->no_telemetry ? NULL : gb_monitor_start(&run->selection),
                           .topology = gb_topology_open(err)};
    return executor->runner.topology ? 0 : -1;
}

static void close_executor(struct executor *executor)
{
    gb_progress_clear(&executor->progress);
    gb_pool_clear(&executor->runner.pool, fmin(executor->config->timeout_s, 10));
    gb_monitor_stop(executor->runner.monitor);
    if (executor->runner.topology)
        gb_topology_close(executor->runner.topology);
    gb_roster_close(&executor->roster);
    free(executor->trial.tenants);
    free(executor->untraced.tenants);
    free(executor->solos);
}

int gb_execute(struct gb_run *run, const struct gb_config *config, const struct gb_plan *plan,
               struct gb_error *err)
{
    struct executor executor = {.run = run, .config = config, .plan = plan, .err = err};
    executor.halted = open_executor(&executor, err) < 0;
    gb_progress_start(&executor.progress, plan, config);
    for (int round = 0; round < config->repeat && !executor.halted && !gb_stop_signal(); round++) {
        /* Rounds are independent, so none inherits another's processes and allocations. */
        gb_pool_clear(&executor.runner.pool, fmin(config->timeout_s, 10));
        run->rounds++;
        for (int i = 0; i < plan->count; i++) {
            run->turn = gb_next_turn(plan, i, run->turn);
            run_step(&executor, &plan->steps[i]);
        }
    }
    close_executor(&executor);
    return executor.halted ? -1 : 0;
}
