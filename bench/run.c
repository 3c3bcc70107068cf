#include "bench/run.h"

#include <string.h>

#include "bench/execute.h"
#include "common/clock.h"
#include "harness/signals.h"
#include "results/json.h"
#include "results/show.h"

static int expect_devices(const struct gb_run *run, int expected, struct gb_error *err)
{
    int usable = run->selection.devices[0]->is_cpu ? run->machine.cpu_count : 0;
    for (int i = 0; i < run->machine.gpu_count && !run->selection.devices[0]->is_cpu; i++)
        usable += run->machine.gpus[i].usable;
    if (usable < expected)
        return gb_fail(err, GB_CAUSE_UNAVAILABLE,
                       "%s has %d usable device%s, and %d were expected; see gpubench doctor",
                       run->journal.host, usable, usable == 1 ? "" : "s", expected);
    return 0;
}

int gb_run_open(struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    *run = (struct gb_run){.busy_until_s = gb_now_s() + config->wait_s};
    gb_journal_init(&run->journal, -1);
    gb_catch_signals();
    bool wants_gpus;
    if (gb_select_parse(config->devices, &wants_gpus, err) < 0 ||
        gb_machine_survey(&run->machine, wants_gpus, config->timeout_s, err) < 0 ||
        gb_select(&run->machine, config->devices, config->wait_s, &run->selection, err) < 0)
        return -1;
    return expect_devices(run, config->expect_devices, err);
}

int gb_run_measure(struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    struct gb_plan plan;
    int status = gb_plan_make(&plan, config, &run->selection, err);
    if (status == 0)
        status = gb_execute(run, config, &plan, err);
    gb_plan_free(&plan);
    return status;
}

static bool has_measured(const struct gb_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        if (strcmp(records->rows[i].status, "ok") == 0)
            return true;
    return false;
}

int gb_run_finish(struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    fflush(stdout);
    if (run->journal.writer && !config->csv)
        gb_notice("records are in %s", run->journal.csv_path);
    int status = run->status;
    if (config->json) {
        char path[GB_PATH_SIZE];
        gb_journal_expand(&run->journal, config->json, path);
        if (gb_json_write(path, &run->records, err) < 0) {
            gb_notice("%s", err->message);
            status = status > GB_EXIT_USAGE ? status : GB_EXIT_USAGE;
        }
    }
    if (gb_stop_signal())
        return GB_EXIT_SIGNAL + gb_stop_signal();
    if (status == GB_EXIT_OK && !has_measured(&run->records)) {
        gb_notice("nothing could be measured");
        return GB_EXIT_DEVICE;
    }
    return status == GB_EXIT_OK && gb_soak_problems(&run->records) > 0 ? GB_EXIT_PROBLEM : status;
}

void gb_run_close(struct gb_run *run)
{
    gb_journal_close(&run->journal);
    gb_records_free(&run->records);
    gb_select_release(&run->selection);
    gb_machine_free(&run->machine);
}
