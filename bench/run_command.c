/* gpubench [run]: measure, then show what was found. */
#include "bench/baseline/baseline.h"
#include "bench/commands.h"
#include "bench/outputs.h"
#include "bench/run/progress.h"
#include "bench/run/run.h"
#include "common/units.h"
#include "results/show.h"

static void list_steps(const struct gb_plan *plan, const struct gb_config *config,
                       const struct gb_selection *selection)
{
    for (int i = 0; i < selection->count; i++)
        printf("%s  %s  %s  %s\n", selection->devices[i]->label, selection->devices[i]->name,
               selection->devices[i]->uuid, selection->devices[i]->pci);
    double expected_s = 0;
    for (const struct gb_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const struct gb_case *spec = gb_plan_case(plan, step->subject);
        char doing[160];
        char params[GB_PARAMS_SIZE] = "";
        gb_step_describe(plan, step, selection, doing, sizeof doing);
        if (spec)
            gb_case_params(spec, params);
        printf("%4d  %-48s %s\n", (int)(step - plan->steps) + 1, doing, params);
        expected_s += config->repeat * gb_step_expected_s(plan, step, config);
    }
    printf("Trials: %d. Rounds: %d.", plan->count, config->repeat);
    printf(config->command.arguments ? "\n" : " Time: roughly %s.\n", gb_show_duration(expected_s).text);
}

static int dry_run(const struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    struct gb_plan plan;
    int status = gb_plan_make(&plan, config, &run->selection, err);
    if (status == 0)
        list_steps(&plan, config, &run->selection);
    gb_plan_free(&plan);
    return status;
}

static int measure_and_show(struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    if (gb_run_measure(run, config, err) < 0 && gb_run_survive(run, err) < 0)
        return -1;
    if (!config->quiet && run->records.count > 0 && gb_show(&run->records, gb_page_stream(config), err) < 0)
        gb_run_survive(run, err);
    return gb_run_finish(run, config);
}

int gb_run_validate(const struct gb_config *config, struct gb_error *err)
{
    return config->baseline ? gb_baseline_validate(config, err) : gb_plan_validate(config, err);
}

int gb_run_command(const struct gb_config *config, struct gb_error *err)
{
    if (config->baseline)
        return gb_baseline_command(config, err);
    struct gb_run run;
    int status = gb_run_open(&run, config, err);
    if (status == 0)
        status = config->dry_run ? dry_run(&run, config, err) : measure_and_show(&run, config, err);
    gb_run_close(&run);
    return status;
}
