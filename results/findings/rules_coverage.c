/* What was not examined. It is always said, and is never counted as sound. */
#include <math.h>

#include "common/text.h"
#include "results/findings/rules.h"
#include "results/findings/run_kind.h"

static bool was_passive(const struct gb_exam *exam)
{
    return gb_where(exam->view->arena, exam->host->rows, gb_is_finding).count == exam->host->rows.count;
}

/* Whether all that interrupted the host was a collective, whose fault another host's rows have. */
static bool is_bystander(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    struct gb_rows stopped = gb_having(arena, exam->host->rows, GB_COLUMN_status, "interrupted");
    if (stopped.count == 0 || gb_where(arena, stopped, gb_is_cut_short).count < stopped.count)
        return false;
    for (size_t i = 0; i < exam->view->rows.count; i++) {
        const struct gb_record *row = exam->view->rows.at[i];
        if (gb_same(row, stopped.at[0], GB_BY_RUN) && gb_is_fault(row) && gb_is_across_hosts(row))
            return true;
    }
    return false;
}

/* A live run says this itself, by its exit status. A fault says more. */
static bool may_be_incomplete(const struct gb_exam *exam)
{
    return !exam->facts && !was_passive(exam) && !gb_is_fault(gb_worst(exam->host->rows));
}

static bool has_measured(const struct gb_exam *exam)
{
    return gb_where(exam->view->arena, exam->host->rows, gb_is_ok).count > 0;
}

static void ask_for_another_run(struct gb_finding *finding, const struct gb_record *cause)
{
    gb_evidence(finding, "%s", *cause->message ? cause->message : cause->status);
    gb_remedy(finding, "run it again");
}

void gb_rule_nothing_measured(const struct gb_exam *exam)
{
    if (may_be_incomplete(exam) && !has_measured(exam))
        ask_for_another_run(gb_find(exam, is_bystander(exam) ? GB_NOTE : GB_PROBLEM, "nothing was measured"),
                            gb_worst(exam->host->rows));
}

/* With those of its rows that later runs have replaced. */
static struct gb_rows whole_run(const struct gb_exam *exam, struct gb_rows part)
{
    struct gb_rows whole = gb_lookup(&exam->view->whole_runs, part.at[0]);
    return whole.count > 0 ? whole : part;
}

/* A doctor that is killed leaves only good rows. Each slot is judged by its newest doctor. */
static bool has_unfinished_doctor(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    struct gb_rows doctors = gb_room_for(arena, exam->host->rows.count);
    struct gb_groups runs = gb_group(arena, exam->host->rows, GB_BY_RUN);
    for (size_t i = 0; doctors.at && i < runs.count; i++)
        if (gb_run_kind_of(whole_run(exam, runs.at[i])) == GB_RUN_DOCTOR)
            for (size_t k = 0; k < runs.at[i].count; k++)
                doctors.at[doctors.count++] = runs.at[i].at[k];
    runs = gb_group(arena, gb_newest(arena, gb_where(arena, doctors, gb_names_card), GB_BY_SLOT), GB_BY_RUN);
    for (size_t i = 0; i < runs.count; i++)
        if (gb_doctor_ends_early(arena,
                                 whole_run(exam, gb_alike(arena, doctors, runs.at[i].at[0], GB_BY_RUN))))
            return true;
    return false;
}

/* The last row of a run other than doctor that was to go on, unless it has been replaced since. Else NULL. */
static const struct gb_record *find_early_end(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    struct gb_groups runs = gb_group(arena, exam->host->rows, GB_BY_RUN | GB_BY_RANK);
    for (size_t i = 0; i < runs.count; i++) {
        struct gb_rows current = runs.at[i];
        struct gb_rows whole = gb_alike(arena, whole_run(exam, current), current.at[0], GB_BY_RANK);
        double last_trial = gb_tally(whole, GB_COLUMN_trial).max;
        for (size_t k = 0; k < current.count; k++)
            if (current.at[k]->trial == last_trial && current.at[k]->trials_follow > 0 &&
                !gb_is_doctors_load(current.at[k]))
                return current.at[k];
    }
    return NULL;
}

static struct gb_finding *find_unfinished(const struct gb_exam *exam, const char *what)
{
    struct gb_finding *finding = gb_find(exam, GB_PROBLEM, "%s has not finished", what);
    finding->repeats_status = false;
    gb_remedy(finding, "unless it is still running, run it again");
    return finding;
}

void gb_rule_interrupted(const struct gb_exam *exam)
{
    if (!may_be_incomplete(exam) || !has_measured(exam) || is_bystander(exam))
        return;
    const struct gb_record *worst = gb_worst(exam->host->rows), *early_end = find_early_end(exam);
    if (gb_is(worst->status, "interrupted"))
        ask_for_another_run(gb_find(exam, GB_PROBLEM, "the run was interrupted"), worst);
    else if (has_unfinished_doctor(exam))
        gb_evidence(find_unfinished(exam, "doctor"),
                    "its records end before its last load, and give no cause");
    else if (early_end)
        gb_evidence(find_unfinished(exam, "the run"),
                    "its records end with trial %.0f, of %s, although more were to follow, and give no cause",
                    early_end->trial, early_end->kernel);
}

/* A card may lack a peer, NCCL, or one number format among several. */
static bool is_optional(const struct gb_exam *exam)
{
    const struct gb_record *row = exam->row;
    if (gb_is_peer_copy(row) || gb_is_collective(row))
        return true;
    for (size_t i = 0; gb_is(row->kernel, "gemm") && i < exam->card->rows.count; i++) {
        const struct gb_record *other = exam->card->rows.at[i];
        if (gb_is_ok(other) && gb_same(other, row, GB_BY_KERNEL | GB_BY_EXPERIMENT))
            return true;
    }
    return false;
}

/* Memory that nobody is listed for does not explain a skip: it may be what a dead job has left behind. */
void gb_rule_trial_skipped(const struct gb_exam *exam)
{
    if (!gb_is(exam->row->status, "skipped") || gb_is_unusable(exam))
        return;
    bool is_due = exam->facts && !(exam->device->nvml.compute_processes > 0) && !is_optional(exam);
    struct gb_finding *finding = is_due ? gb_find(exam, GB_PROBLEM, "could not be tested")
                                        : gb_find(exam, GB_NOTE, "was not fully measured");
    gb_quote_row(exam, finding);
    if (is_due)
        gb_remedy(finding, "fix the cause above and check again; if memory is in use but no process holds "
                           "it, reset the card");
}

void gb_rule_no_load(const struct gb_exam *exam)
{
    if (!was_passive(exam))
        return;
    struct gb_finding *finding = gb_find(exam, GB_NOTE, "no load was run");
    for (size_t i = 0; i < exam->card_count; i++)
        gb_involve(finding, &exam->cards[i]);
    gb_evidence(finding, "speed, memory, arithmetic and heat under load were not examined");
    gb_remedy(finding, "run `gpubench doctor` when the cards are idle");
}

/* Beside its brief soak, doctor runs loads that a soak never has. */
static bool is_doctors(const struct gb_record *row)
{
    return gb_is_test(row) && !gb_is_soak(row);
}

/* For checks, which are soaks and what has facts. Where NVML is missing, no-nvml has said it for all cards.
 */
void gb_rule_not_examined(const struct gb_exam *exam)
{
    struct gb_rows ok = gb_where(exam->view->arena, exam->card->rows, gb_is_ok);
    bool is_check = exam->facts ? !exam->device->is_cpu && !*exam->facts->machine->no_nvml.message
                                : gb_soaked_cases(exam).count > 0 && !gb_is_cpu(exam->card->first);
    if (!is_check)
        return;
    const struct gb_nvml_facts *nvml = &exam->device->nvml;
    char gaps[GB_MESSAGE_SIZE] = "";
    if (isnan(nvml->ecc_uncorrected) && isnan(gb_tally(ok, GB_COLUMN_ecc_errors).sum))
        gb_append(gaps, sizeof gaps, "; ", "ECC errors could not be read");
    if (ok.count > 0 && isnan(gb_tally(ok, GB_COLUMN_sm_clock_mhz).sum))
        gb_append(gaps, sizeof gaps, "; ", "clocks and throttling could not be read");
    if (exam->facts && was_passive(exam) && !nvml->knows_throttle)
        gb_append(gaps, sizeof gaps, "; ", "throttling could not be read");
    if (exam->facts && isnan(nvml->pcie_max_width) && exam->device->cuda.integrated != 1)
        gb_append(gaps, sizeof gaps, "; ", "the PCIe link could not be read");
    if (!exam->facts && !gb_has_trend(exam) && gb_where(exam->view->arena, ok, is_doctors).count == 0)
        gb_append(gaps, sizeof gaps, "; ", "the soak was too short to show a gradual loss of speed");
    if (!*gaps)
        return;
    struct gb_finding *finding = gb_find(exam, GB_NOTE, "was not examined in full");
    gb_evidence(finding, "%s", gaps);
    gb_remedy(finding, "none; but a fault in what could not be examined would have gone unnoticed");
}
