#include "bench/run/recorder.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "bench/plan/fit.h"
#include "bench/run/rows.h"
#include "common/digest.h"
#include "common/text.h"
#include "kernels/registry.h"
#include "results/record_kind.h"

enum {
    DETAILS_SIZE = 64
};

/* Mixes a file's bytes into `hash`. */
static int hash_file(const char *path, uint64_t *hash, struct gb_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 16];
    uint64_t sum = *hash;
    uint64_t total_bytes = 0;
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, file)) > 0; total_bytes += bytes)
        sum += gb_digest(block, bytes, total_bytes / 8);
    int status = ferror(file) ? gb_fail(err, GB_CAUSE_USAGE, "cannot read %s: %s", path, strerror(errno)) : 0;
    fclose(file);
    *hash = gb_mix(sum + total_bytes);
    return status;
}

static int hash_input(const char *input, char text[GB_DIGEST_TEXT_SIZE], struct gb_error *err)
{
    uint64_t hash = 0;
    char data[GB_PATH_SIZE];
    if (hash_file(input, &hash, err) < 0 ||
        (gb_input_data_file(input, data) && hash_file(data, &hash, err) < 0))
        return -1;
    gb_digest_text(hash, text);
    return 0;
}

int gb_recorder_begin_plan(struct gb_recorder *recorder, const struct gb_plan *plan, struct gb_error *err)
{
    const char *input = plan->config->input;
    recorder->plan = plan;
    recorder->config = plan->config;
    *recorder->input_hash = '\0';
    return input ? hash_input(input, recorder->input_hash, err) : 0;
}

/* Strong scaling is there for a problem that is too large for one card. */
static bool is_split_later(const struct gb_recorder *recorder, const struct gb_step *step,
                           const struct gb_tenant *tenant)
{
    return step->experiment == GB_SOLO && gb_may_fit_a_part(tenant) &&
           gb_numbers_have(&recorder->config->scale, GB_SCALE_STRONG);
}

/* What the user did not name may be missing without failing the run. */
static bool is_skip(const struct gb_recorder *recorder, const struct gb_step *step,
                    const struct gb_tenant *tenant)
{
    bool is_shared = step->sharing != GB_SHARING_NONE;
    bool is_named = recorder->run->selection.named;
    switch (tenant->outcome.error.cause) {
    case GB_CAUSE_UNSUPPORTED:
        return !(is_shared && recorder->config->sharing.named);
    case GB_CAUSE_MEMORY:
        return is_shared || !is_named || is_split_later(recorder, step, tenant);
    case GB_CAUSE_UNAVAILABLE:
        return !is_named || (step->sharing == GB_SHARING_PROCESSES &&
                             strcmp(tenant->device->compute_mode, "exclusive") == 0);
    default:
        return false;
    }
}

static const char *judge(struct gb_recorder *recorder, const struct gb_step *step,
                         const struct gb_tenant *tenant)
{
    const struct gb_error *error = &tenant->outcome.error;
    if (!tenant->outcome.failed)
        return "ok";
    if (error->cause == GB_CAUSE_INTERRUPTED)
        return "interrupted";
    bool skipped = is_skip(recorder, step, tenant);
    bool command_overran = tenant->workload->runs_to_end && error->cause == GB_CAUSE_TIMEOUT;
    if (!skipped || recorder->config->strict)
        gb_run_raise(recorder->run, command_overran ? GB_EXIT_COMMAND : gb_exit_for(error->cause));
    if (skipped)
        return "skipped";
    return error->cause == GB_CAUSE_WRONG ? "wrong" : error->cause == GB_CAUSE_TIMEOUT ? "timeout" : "failed";
}

/* A rank may be shown only its own cards, and only NVML tells of hidden ones. */
static bool has_every_card(const struct gb_run *run)
{
    return run->ranks.rank < 0 && !run->selection.devices[0]->is_cpu && !*run->machine.no_nvml.message &&
           run->machine.hidden_count == 0 && run->selection.count == run->machine.gpu_count;
}

static struct gb_record common_cells(const struct gb_recorder *recorder, const struct gb_step *step,
                                     char time_utc[GB_TIME_SIZE], char details[DETAILS_SIZE])
{
    const struct gb_run *run = recorder->run;
    const struct gb_config *config = recorder->config;
    struct gb_record row = gb_output_files_row(&run->files, config, time_utc);
    row.round = run->rounds;
    row.trial = run->trials;
    row.plan = recorder->plan->text;
    row.seed = config->seed;
    row.input = config->input ? config->input : "";
    row.input_hash = recorder->input_hash;
    row.experiment = gb_experiment_names[step->experiment];
    if (config->profile_details) {
        row.experiment = "profile";
        row.details = config->profile_details;
    }
    if (config->doctor_load > 0) {
        snprintf(details, DETAILS_SIZE, "doctor_load=%d doctor_loads=%d", config->doctor_load,
                 config->doctor_loads);
        if (has_every_card(run))
            gb_append(details, DETAILS_SIZE, " ", "doctor_cards=%d", run->selection.count);
        row.details = details;
    }
    if (step->sharing == GB_SHARING_MPS && config->mps_percent)
        row.mps_percent = config->mps_percent;
    if (step->neighbour_percent)
        row.mps_percent = step->neighbour_percent;
    if (step->is_neighbour_low)
        row.sharing = GB_LOW_PRIORITY_SHARING;
    if (step->experiment == GB_BESIDE && config->limit >= 0) {
        snprintf(details, DETAILS_SIZE, "limit=%.*g", GB_RECORD_DIGITS, config->limit);
        row.details = details;
    }
    if (!run->selection.devices[0]->is_cpu) {
        row.driver = run->machine.driver;
        row.cuda = run->machine.cuda;
    }
    row.metric_unit = config->metric_unit ? config->metric_unit : "";
    return row;
}

/* Without the table, nothing else would name the cause. But a check ends with its faults, as problems. */
static void report_failures(const struct gb_record *rows, size_t count, bool is_check)
{
    for (const struct gb_record *row = rows; row < rows + count; row++)
        if (*row->message && strcmp(row->status, "interrupted") != 0 &&
            !(is_check && gb_status_severity(row->status) >= GB_STATUS_FAILED) &&
            (row == rows || row->message != row[-1].message))
            gb_notice("%s %s on %s: %s: %s", row->experiment, row->kernel, row->device, row->status,
                      row->message);
}

int gb_recorder_add(struct gb_recorder *recorder, const struct gb_step *step, const struct gb_trial *trial,
                    bool trials_follow, struct gb_error *err)
{
    static const char *statuses[GB_MAX_DEVICES * GB_MAX_TENANTS_A_DEVICE];
    struct gb_run *run = recorder->run;
    for (int i = 0; i < trial->count; i++)
        statuses[i] = judge(recorder, step, &trial->tenants[i]);

    char time_utc[GB_TIME_SIZE], details[DETAILS_SIZE];
    run->trials++;
    struct gb_record common = common_cells(recorder, step, time_utc, details);
    common.trials_follow = trials_follow;
    double elapsed_s = step->experiment == GB_SOAK ? recorder->soaked_s : NAN;
    size_t first = run->records.count;
    if (gb_rows_add(&run->records, &common, trial, statuses, elapsed_s, err) < 0)
        return -1;
    if (recorder->config->quiet)
        report_failures(run->records.rows + first, run->records.count - first, run->is_check);
    return gb_output_files_write(&run->files, run->records.rows + first, run->records.count - first, err);
}
