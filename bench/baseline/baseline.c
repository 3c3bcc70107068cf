#include "bench/baseline/baseline.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "bench/baseline/baseline_gate.h"
#include "bench/options/outputs.h"
#include "bench/plan/plan.h"
#include "bench/run/dry_run.h"
#include "bench/run/run.h"
#include "common/file.h"
#include "common/text.h"
#include "harness/command/driver.h"
#include "harness/process/signals.h"
#include "results/findings/findings.h"
#include "results/view/parts.h"

enum {
    MAX_PLANS = 256,
    RETEST_ROUNDS = 3,
};

/* Its texts are the baseline's own, so addresses compare them. */
struct plan {
    const char *options, *input;
    bool runs_command, runs_beside;
    const struct gb_record *with_metric; /* one of its rows, or NULL */
    size_t end_row;                      /* its first rounds end here in the new records */
    bool has_suspect;
};

/* What a config that is made from a plan points into. */
struct plan_texts {
    char words[GB_PLAN_SIZE];
    struct gb_metric_texts metric;
};

struct rerun {
    const struct gb_config *config;
    struct gb_gate gate;
    struct gb_run run;
    bool any_model; /* the plans of other models than those selected count too */
    struct plan plans[MAX_PLANS];
    int plan_count;
    const struct gb_record *other_command; /* a row of one that was not given, or NULL */
    bool has_concluded;                    /* the reports are seen to */
};

/* The baseline says what is measured. The user may still say for how long. */
static int refuse_other_cases(const struct gb_config *config, struct gb_error *err)
{
    struct gb_config rest = *config;
    rest.duration_s = 0;
    rest.iterations = 0;
    rest.warmup_s = -1;
    rest.repeat = 1;
    char given[GB_PLAN_SIZE];
    gb_options_to_plan(&rest, given);
    if (*given)
        return gb_fail(err, GB_CAUSE_USAGE,
                       "--baseline runs what its file records, so leave out %.200s, or use gpubench compare",
                       given);
    return 0;
}

/* No output may change the baseline, under the name that this run gives it. */
static int protect_baseline(const struct gb_config *config, const struct gb_output_files *files,
                            struct gb_error *err)
{
    const char *const outputs[][2] = {{config->csv ? "--csv" : "the default --csv",
                                       config->csv ? config->csv : GB_RESULTS_FOLDER "/RUN.csv"},
                                      {"--json", config->json},
                                      {"--save", config->save},
                                      {"--markdown", config->markdown},
                                      {"--junit", config->junit}};
    for (size_t i = 0; i < GB_COUNT_OF(outputs); i++) {
        char path[GB_PATH_SIZE];
        if (gb_gate_protect(config->baseline, outputs[i][0],
                            gb_output_files_expand(files, outputs[i][1], path), err) < 0)
            return -1;
    }
    return 0;
}

static int probe_report(const struct gb_output_files *files, const char *pattern, struct gb_error *err)
{
    char path[GB_PATH_SIZE];
    return pattern ? gb_draft_probe(gb_output_files_expand(files, pattern, path), err) : 0;
}

int gb_baseline_validate(const struct gb_config *config, struct gb_error *err)
{
    struct gb_ranks ranks;
    if (refuse_other_cases(config, err) < 0 || gb_ranks_find(&ranks, err) < 0)
        return -1;
    /* A rank writes under names of its own, and gpubench-mpi also under those of a lone run. */
    struct gb_output_files joint, own;
    gb_output_files_init(&joint, &gb_alone);
    gb_output_files_init(&own, &ranks);
    if (protect_baseline(config, &joint, err) < 0 || protect_baseline(config, &own, err) < 0)
        return -1;
    return probe_report(&own, config->markdown, err) < 0 ? -1 : probe_report(&own, config->junit, err);
}

/* What the user gives comes before what was recorded. */
static void recall_metric(struct gb_config *planned, const struct gb_record *row,
                          struct gb_metric_texts *texts)
{
    gb_command_recall_metric(&planned->command, row->details, texts);
    if (!planned->command.metric)
        return;
    planned->command.lower_is_better |= gb_lower_is_better(row);
    if (!planned->metric_unit && *row->metric_unit)
        planned->metric_unit = row->metric_unit;
}

/* The programs always come from the user, never from the file. */
static int configure(const struct gb_config *config, const struct plan *plan, struct plan_texts *texts,
                     struct gb_config *planned, struct gb_error *err)
{
    *planned = *config;
    if (strlen(plan->options) >= GB_PLAN_SIZE)
        return gb_fail(err, GB_CAUSE_USAGE, "%s: the recorded plan is longer than %d bytes", config->baseline,
                       GB_PLAN_SIZE - 1);
    gb_copy_text(texts->words, GB_PLAN_SIZE, plan->options);
    if (gb_options_from_plan(texts->words, planned, err) < 0)
        return gb_fail(err, GB_CAUSE_USAGE, "%s: %s", config->baseline, err->message);
    if (plan->runs_command && !config->command.arguments)
        return gb_fail(err, GB_CAUSE_USAGE,
                       "%s records a command, and a file never starts one; give it again after --",
                       config->baseline);
    if (plan->runs_beside && !config->beside)
        return gb_fail(
            err, GB_CAUSE_USAGE,
            "%s records a neighbour's command, and a file never starts one; give it again with --beside",
            config->baseline);
    if (!plan->runs_beside)
        planned->beside = planned->beside_metric = NULL;
    if (!plan->runs_command && config->command.arguments) {
        planned->command = (struct gb_command){0};
        planned->metric_unit = NULL;
    }
    if (plan->with_metric)
        recall_metric(planned, plan->with_metric, &texts->metric);
    planned->input = !*plan->input ? NULL : config->input ? config->input : plan->input;
    if (config->duration_s > 0 || config->iterations > 0) {
        planned->duration_s = config->duration_s;
        planned->iterations = config->iterations;
    }
    if (config->warmup_s >= 0)
        planned->warmup_s = config->warmup_s;
    if (gb_option_given(config, "repeat"))
        planned->repeat = config->repeat;
    return 0;
}

static bool is_selected_model(const struct gb_selection *selection, const char *model)
{
    for (int i = 0; i < selection->count; i++)
        if (strcmp(selection->devices[i]->name, model) == 0)
            return true;
    return false;
}

/* Without a hash on either side, the program or the --name decides, as it does in the comparison. */
static bool is_other_command(const struct gb_command *command, const struct gb_record *row)
{
    if (!gb_is_command(row) || !command->arguments || !*command->arguments)
        return false;
    struct gb_workload given = gb_command_workload(command);
    return strcmp(row->params, given.params) != 0 ||
           (*row->input_hash && *given.arguments_hash && strcmp(row->input_hash, given.arguments_hash) != 0);
}

static int add_plan(const struct gb_record *first, void *context, struct gb_error *err)
{
    struct rerun *rerun = context;
    if (!rerun->any_model && !is_selected_model(&rerun->run.selection, first->device_name))
        return 0;
    if (is_other_command(&rerun->config->command, first)) {
        rerun->other_command = first;
        return 0;
    }
    struct plan found = {first->plan, first->input, .runs_command = gb_is_command(first),
                         .runs_beside = strncmp(first->against, "command ", strlen("command ")) == 0,
                         .with_metric = isnan(first->metric) ? NULL : first};
    for (struct plan *plan = rerun->plans; plan < rerun->plans + rerun->plan_count; plan++) {
        /* The rows of a neighbour have neither the input nor the command of the plan that ran them. */
        bool is_same = plan->input == found.input && plan->runs_command == found.runs_command;
        if (plan->options != found.options || !(is_same || strstr(found.options, "--against")))
            continue;
        plan->input = *found.input ? found.input : plan->input;
        plan->runs_command |= found.runs_command;
        plan->runs_beside |= found.runs_beside;
        plan->with_metric = plan->with_metric ? plan->with_metric : found.with_metric;
        return 0;
    }
    if (rerun->plan_count == MAX_PLANS)
        return gb_fail(err, GB_CAUSE_USAGE,
                       "%s records more than %d different plans; pick some with FILE@LABEL",
                       rerun->config->baseline, MAX_PLANS);
    rerun->plans[rerun->plan_count++] = found;
    return 0;
}

static int refuse_command(const char *baseline, const struct gb_record *recorded, struct gb_error *err)
{
    char name[GB_PARAMS_SIZE] = "";
    gb_pair_text(recorded->params, "program", name, sizeof name);
    return gb_fail(
        err, GB_CAUSE_USAGE,
        "%s records no run of this command with these arguments; to hold it against the recorded '%s', "
        "add --name %s",
        baseline, name, name);
}

/* Finds the plans behind the baseline's cases, and checks them all before any runs. */
static int find_plans(struct rerun *rerun, bool any_model, struct gb_error *err)
{
    const struct gb_config *config = rerun->config;
    rerun->any_model = any_model;
    rerun->plan_count = 0;
    rerun->other_command = NULL;
    if (gb_side_visit(&rerun->gate.base, rerun->gate.canonical, add_plan, rerun, err) < 0)
        return -1;
    if (rerun->plan_count == 0 && any_model && !rerun->other_command)
        return gb_fail(err, GB_CAUSE_USAGE, "%s has no case that is ok", config->baseline);
    bool uses_command = false, uses_input = false, uses_beside = false;
    for (int i = 0; i < rerun->plan_count; i++) {
        struct plan_texts texts;
        struct gb_config planned;
        if (configure(config, &rerun->plans[i], &texts, &planned, err) < 0)
            return -1;
        /* Only the plans that will run need their input here. */
        if ((!any_model || config->across_models) &&
            (gb_plan_validate(&planned, err) < 0 || gb_outputs_validate(&planned, err) < 0))
            return gb_fail(err, err->cause, "cannot rerun %s: %s", config->baseline, err->message);
        uses_command |= rerun->plans[i].runs_command;
        uses_beside |= rerun->plans[i].runs_beside;
        uses_input |= planned.input != NULL;
    }
    if (rerun->other_command && !uses_command)
        return refuse_command(config->baseline, rerun->other_command, err);
    if (rerun->plan_count && config->beside && !uses_beside)
        return gb_fail(err, GB_CAUSE_USAGE, "%s records no run with --beside", config->baseline);
    if (rerun->plan_count && ((config->command.arguments && !uses_command) || (config->input && !uses_input)))
        return gb_fail(err, GB_CAUSE_USAGE, "%s records no run with %s", config->baseline,
                       config->input && !uses_input ? "an --input" : "a command");
    return 0;
}

/* `rounds` is 0 for as many as the plan has. A soak is its own repetition, so it gets no more. */
static int measure(struct rerun *rerun, const struct plan *plan, int rounds, struct gb_error *err)
{
    struct plan_texts texts;
    struct gb_config planned;
    if (configure(rerun->config, plan, &texts, &planned, err) < 0)
        return -1;
    if (gb_stop_signal() || (rounds && planned.soak_s > 0))
        return 0;
    planned.repeat = rounds ? rounds : planned.repeat;
    if (planned.dry_run)
        return gb_list_trials(&planned, &rerun->run.selection, err);
    return gb_run_measure(&rerun->run, &planned, 1, err);
}

/* Marks the plans that have suspects, and counts the suspects. Any failure is left for the gate to report. */
static size_t find_suspects(struct rerun *rerun)
{
    struct gb_comparison comparison;
    struct gb_error ignored;
    size_t suspects = 0, count = gb_compare(&rerun->gate, &comparison, &ignored) < 0 ? 0 : comparison.count;
    for (size_t i = 0; i < count; i++) {
        if (!gb_pair_is_suspect(&comparison.pairs[i]))
            continue;
        size_t row = comparison.pairs[i].now.first_row;
        struct plan *plan = rerun->plans;
        while (row >= plan->end_row)
            plan++;
        plan->has_suspect = true;
        suspects++;
    }
    gb_comparison_free(&comparison);
    return suspects;
}

/* A plan of copies between pairs has none on one card. */
static bool has_trials(const struct rerun *rerun, const struct plan *plan)
{
    struct plan_texts texts;
    struct gb_config planned;
    struct gb_error ignored;
    if (configure(rerun->config, plan, &texts, &planned, &ignored) < 0)
        return false;
    struct gb_plan made;
    bool has_any = gb_plan_make(&made, &planned, &rerun->run.selection, &ignored) == 0 && made.count > 0;
    gb_plan_free(&made);
    return has_any;
}

/* A suspect's whole plan runs again, so that it meets the same heat and neighbours as in the baseline. */
static int measure_all(struct rerun *rerun, struct gb_error *err)
{
    int last = rerun->plan_count - 1;
    while (last > 0 && !has_trials(rerun, &rerun->plans[last]))
        last--;
    for (int i = 0; i < rerun->plan_count; i++) {
        rerun->run.plans_follow = i < last;
        if (measure(rerun, &rerun->plans[i], 0, err) < 0)
            return -1;
        rerun->plans[i].end_row = rerun->run.records.count;
    }
    size_t suspects = gb_stop_signal() ? 0 : find_suspects(rerun);
    if (suspects == 0)
        return 0;
    if (!rerun->config->quiet)
        gb_notice("%zu %s slower or too noisy to tell; measuring again", suspects,
                  suspects == 1 ? "case is" : "cases are");
    rerun->gate.retest_row = rerun->run.records.count;
    for (int i = 0; i < rerun->plan_count; i++)
        if (rerun->plans[i].has_suspect && measure(rerun, &rerun->plans[i], RETEST_ROUNDS, err) < 0)
            return -1;
    return 0;
}

/* Each rank gates its own cards, into reports of its own. The run need not have been opened. */
static struct gb_config with_own_reports(const struct gb_config *config, char markdown[GB_PATH_SIZE],
                                         char junit[GB_PATH_SIZE])
{
    struct gb_config own = *config;
    struct gb_ranks ranks;
    struct gb_error ignored; /* gb_baseline_validate has reported it */
    struct gb_output_files files;
    gb_output_files_init(&files, gb_ranks_find(&ranks, &ignored) < 0 ? &gb_alone : &ranks);
    own.markdown = gb_output_files_expand(&files, own.markdown, markdown);
    own.junit = gb_output_files_expand(&files, own.junit, junit);
    return own;
}

/* The problems that a plain run would print above its tables. */
static void print_problems(const struct gb_records *records)
{
    struct gb_arena arena = {0};
    struct gb_page page = {.out = stderr};
    struct gb_view view = gb_view_of(&arena, &page, gb_all_rows(&arena, records->rows, records->count));
    struct gb_findings findings = gb_examine(&view, NULL);
    gb_write_problems(&view, &findings, NULL);
    gb_arena_free(&arena);
}

static int conclude(struct rerun *rerun, int run_status, struct gb_error *err)
{
    char markdown[GB_PATH_SIZE], junit[GB_PATH_SIZE], fault[64];
    struct gb_config own = with_own_reports(rerun->config, markdown, junit);
    struct gb_gate gate = rerun->gate;
    snprintf(fault, sizeof fault, "the run itself failed, with exit status %d", run_status);
    gate.run_fault = run_status == GB_EXIT_OK ? NULL : fault;
    print_problems(&rerun->run.records);
    rerun->has_concluded = true;
    return gb_gate_conclude(&gate, &own, err);
}

/* The plans may not have been checked yet, and a report must never replace an input that they name. */
static void give_up(const struct gb_config *config, const struct gb_records *base, const char *cause)
{
    char markdown[GB_PATH_SIZE], junit[GB_PATH_SIZE];
    struct gb_config own = with_own_reports(config, markdown, junit);
    for (size_t i = 0; i < base->count; i++) {
        struct gb_error clash;
        if (!*base->rows[i].input || base->rows[i].input == own.input)
            continue;
        own.input = base->rows[i].input;
        if (gb_outputs_validate(&own, &clash) < 0)
            return;
    }
    gb_gate_give_up(&own, cause);
}

static int run_and_gate(struct rerun *rerun, struct gb_error *err)
{
    const struct gb_config *config = rerun->config;
    struct gb_run *run = &rerun->run;
    if (gb_run_open(run, config, err) < 0 || (!config->across_models && find_plans(rerun, false, err) < 0))
        return -1;
    if (rerun->plan_count == 0)
        return gb_fail(
            err, GB_CAUSE_USAGE,
            "different models: %s has nothing for '%s'; select other --devices, or add --across-models",
            config->baseline, run->selection.devices[0]->name);
    rerun->gate.now = (struct gb_side){.name = "this run", .records = &run->records};
    rerun->gate.rerun = true;
    if (strcasecmp(config->devices, "all") != 0 && strcasecmp(config->devices, "auto") != 0)
        rerun->gate.chosen_devices = run->selection.count;
    int status = measure_all(rerun, err);
    if (config->dry_run || (status < 0 && gb_run_survive(run, err) < 0))
        return status;
    status = gb_run_finish(run, config);
    if (status >= GB_EXIT_SIGNAL)
        return status;
    int verdict = conclude(rerun, status, err);
    if (verdict < 0 && status > GB_EXIT_USAGE) {
        gb_notice("%s", err->message);
        return status;
    }
    return verdict < 0 || verdict > status ? verdict : status;
}

int gb_baseline_command(const struct gb_config *config, struct gb_error *err)
{
    struct gb_records base = {0};
    struct rerun rerun = {.config = config, .gate = gb_gate_for(config)};
    int status = -1;
    if (gb_side_read(&rerun.gate.base, config->baseline, &base, err) == 0 &&
        find_plans(&rerun, true, err) == 0) {
        status = run_and_gate(&rerun, err);
        if (status < 0 && rerun.run.records.count == 0)
            gb_run_record_failure(&rerun.run, config, err, false);
        gb_run_close(&rerun.run);
    }
    if (!rerun.has_concluded && !config->dry_run)
        give_up(config, &base, status < 0 ? err->message : "interrupted by a signal");
    gb_records_free(&base);
    return status;
}
