/* Which parts are written for which rows. Runs are never pooled, but the ranks of one launch are one run. */
#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "results/findings/run_kind.h"
#include "results/view/batch.h"
#include "results/view/history.h"
#include "results/view/parts.h"

enum {
    /* Several hosts with more cards than this get a summary in place of a line for each card. */
    DETAILED_CARDS = 16,
    LISTED_BATCHES = 64, /* the last in the records; each rank's counts as one */
};

static const char *host_name(const struct gb_view *view, const struct gb_record *row)
{
    (void)view;
    return row->host;
}

static void write_title(const struct gb_view *view)
{
    const struct gb_record *first = view->rows.at[0];
    struct gb_groups hosts = gb_group(view->arena, view->rows, GB_BY_HOST);
    char title[4 * GB_PAGE_WIDTH] = "gpubench";
    if (*first->version)
        gb_append(title, sizeof title, " ", "%s", first->version);
    if (*first->host)
        gb_append(title, sizeof title, " on ", "%s", gb_list_names(view, hosts, host_name));
    if (*first->time_utc)
        gb_append(title, sizeof title, ", ", "%s", first->time_utc);
    if (*first->label)
        gb_append(title, sizeof title, ", ", "\"%s\"", first->label);
    gb_page_title(view->page, title);
}

/* The answers to what the run was asked to find out. Each has its own heading and table. */
static void write_answers(const struct gb_view *view)
{
    gb_write_sharing(view);
    gb_write_beside(view);
    gb_write_interference(view);
    gb_write_scaling(view);
}

/* How far the figures can be trusted. */
static void write_caveats(const struct gb_view *view)
{
    gb_write_cpu_caveat(view);
    gb_write_warnings(view);
    gb_write_shared_cards(view);
}

/* What the runs of a page have to do with each other. */
struct context {
    unsigned parts;
    const struct gb_current *current; /* NULL if no verdict is written, or there is one run */
    const struct gb_findings *told;   /* the problems that a summary above has given in full, or NULL */
};

static void tell_every_problem(const struct gb_findings *findings)
{
    for (size_t i = 0; i < findings->host_count; i++)
        for (struct gb_finding *finding = findings->hosts[i].findings; finding; finding = finding->next)
            finding->repeats_status &= finding->severity != GB_PROBLEM;
}

static bool has_superseded(const struct gb_findings *findings, const struct gb_current *current)
{
    for (size_t i = 0; current && i < findings->problems; i++)
        if (gb_is_superseded(current, findings->at[i]))
            return true;
    return false;
}

static bool is_doctors(enum gb_run_kind kind)
{
    return kind == GB_RUN_DOCTOR || kind == GB_RUN_PASSIVE;
}

/* Several hosts have had their answer in the summary. Before it had memtest, doctor recorded no findings. */
static void write_saved_answer(const struct gb_view *view, const struct gb_findings *findings,
                               enum gb_run_kind kind, bool is_told)
{
    if (view->many_hosts || view->many_ranks)
        return;
    if (findings->problems != 1 || is_told)
        gb_write_doctors_answer(view, findings, true);
    if (kind == GB_RUN_DOCTOR && gb_is(view->rows.at[0]->version, "0.1.0") &&
        gb_having(view->arena, view->rows, GB_COLUMN_kernel, "memtest").count == 0)
        gb_page_say(
            view->page, GB_TONE_PLAIN, "",
            "This older doctor saved its measurements, but not what it found in the cards' settings.");
}

/* A soak's verdicts go first if they sum up what went wrong. */
static void write_health(const struct gb_view *view, const struct gb_findings *findings,
                         enum gb_run_kind kind, const struct gb_findings *told)
{
    bool has_soak = !is_doctors(kind);
    bool opens_with_soak = has_soak && gb_soak_tells_all(view, findings);
    if (!has_soak)
        write_saved_answer(view, findings, kind, told);
    if (opens_with_soak)
        gb_write_soak(view, findings);
    gb_write_failures(view, findings, told);
    gb_write_problems(view, findings, told);
    if (has_soak && !opens_with_soak)
        gb_write_soak(view, findings);
}

/* What went wrong comes before any good news. */
static void write_verdicts(const struct gb_view *view, const struct gb_findings *findings,
                           enum gb_run_kind kind, struct context context)
{
    if (is_doctors(kind) || (context.parts & GB_PART_EVERY_PROBLEM))
        tell_every_problem(findings);
    if (has_superseded(findings, context.current)) {
        gb_write_old_problems(view, findings, context.current);
        if (!is_doctors(kind))
            gb_write_soak_table(view, "Soak");
    } else {
        write_health(view, findings, kind, context.told);
    }
    write_answers(view);
    gb_write_placement(view);
    gb_write_profiles(view);
    gb_page_break(view->page);
    gb_write_checked(view);
    gb_write_together(view);
    write_caveats(view);
}

static void write_run(const struct gb_view *view, struct context context)
{
    unsigned parts = context.parts;
    struct gb_findings findings = parts & GB_PART_VERDICTS ? gb_examine(view, NULL) : (struct gb_findings){0};
    enum gb_run_kind kind = gb_run_kind_of(view->rows);
    write_title(view);
    if (parts & GB_PART_VERDICTS)
        write_verdicts(view, &findings, kind, context);
    if (parts & GB_PART_TABLES) {
        gb_write_measurements(view);
        if (kind == GB_RUN_DOCTOR)
            gb_write_soak_table(view, "Under continuous load");
        gb_write_peers(view);
        gb_write_collectives(view, true);
        gb_page_break(view->page);
    }
    gb_write_notes(view, &findings, false);
    if (parts & GB_PART_CARDS)
        gb_write_cards(view);
    if (parts & GB_PART_SETTINGS)
        gb_write_settings(view);
}

static bool is_ranked(const struct gb_record *row)
{
    return !isnan(row->rank);
}

static bool is_unranked(const struct gb_record *row)
{
    return isnan(row->rank);
}

static bool is_uneventful(const struct gb_record *row)
{
    return gb_is(row->experiment, "solo") && gb_is_ok(row) && !*row->warnings;
}

static bool has_verdict(const struct gb_view *run)
{
    return run->many_ranks || run->many_affinities || gb_examine(run, NULL).problems > 0 ||
           gb_where(run->arena, run->rows, is_uneventful).count < run->rows.count;
}

static struct gb_groups joined(struct gb_arena *arena, struct gb_groups first, struct gb_groups second)
{
    struct gb_groups both = {gb_arena_take(arena, first.count + second.count, sizeof *both.at), 0};
    for (; both.at && both.count < first.count + second.count; both.count++)
        both.at[both.count] =
            both.count < first.count ? first.at[both.count] : second.at[both.count - first.count];
    return both;
}

/* Doctor's loads have a plan each, and are one launch all the same. */
static struct gb_groups launches_of(struct gb_arena *arena, struct gb_rows ranked)
{
    struct gb_index runs = gb_index(arena, ranked, GB_BY_RUN | GB_BY_HOST);
    bool *is_doctor = gb_arena_take(arena, runs.groups.count, sizeof *is_doctor);
    struct gb_rows doctors = gb_room_for(arena, ranked.count), others = gb_room_for(arena, ranked.count);
    if (!is_doctor || !runs.heads || !doctors.at || !others.at)
        return (struct gb_groups){0};
    for (size_t i = 0; i < runs.groups.count; i++)
        is_doctor[i] = gb_run_kind_of(runs.groups.at[i]) == GB_RUN_DOCTOR;
    for (size_t i = 0; i < ranked.count; i++) {
        struct gb_rows *list = is_doctor[gb_find_group(&runs, ranked.at[i])] ? &doctors : &others;
        list->at[list->count++] = ranked.at[i];
    }
    doctors = gb_newest(arena, doctors, GB_BY_HOST | GB_BY_RANK);
    others = gb_newest(arena, others, GB_BY_PLAN | GB_BY_HOST | GB_BY_RANK);
    return joined(arena, (struct gb_groups){&doctors, doctors.count > 0},
                  gb_group(arena, others, GB_BY_PLAN));
}

/* The ranks of srun share a plan but not a run_id. Where a launch was repeated, each rank's newest counts. */
static struct gb_groups runs_of(const struct gb_view *all)
{
    struct gb_arena *arena = all->arena;
    return joined(arena, gb_group(arena, gb_where(arena, all->rows, is_unranked), GB_BY_RUN | GB_BY_HOST),
                  launches_of(arena, gb_where(arena, all->rows, is_ranked)));
}

static int order_newest_first(const void *left, const void *right)
{
    const struct gb_record *a = ((const struct gb_rows *)left)->at[0],
                           *b = ((const struct gb_rows *)right)->at[0];
    return gb_is_newer(b, a) - gb_is_newer(a, b);
}

/* Whether these findings were drawn from the run, rather than from a later one. */
static bool is_summed_up(const struct gb_record *run, const struct gb_findings *summary)
{
    for (size_t i = 0; i < summary->host_count; i++)
        for (size_t k = 0; k < summary->hosts[i].rows.count; k++)
            if (gb_same(run, summary->hosts[i].rows.at[k], GB_BY_RUN | GB_BY_HOST))
                return true;
    return false;
}

/* The cards are listed for the first run, and again when they change. */
static void write_each_run(const struct gb_view *all, bool of_history, struct context context)
{
    struct gb_groups runs = runs_of(all);
    if (of_history && runs.count > 1)
        qsort(runs.at, runs.count, sizeof *runs.at, order_newest_first);
    struct gb_index whole_runs = gb_index(all->arena, all->rows, GB_BY_RUN | GB_BY_HOST);
    size_t written = 0, uneventful = 0;
    for (size_t i = 0; i < runs.count; i++) {
        struct gb_view run = gb_view_of(all->arena, all->page, runs.at[i]);
        run.whole_runs = whole_runs;
        if (context.parts == GB_PART_VERDICTS && !of_history && !has_verdict(&run)) {
            uneventful++;
            continue;
        }
        struct context own = context;
        if (own.told && !run.many_hosts && !run.many_ranks && !is_summed_up(runs.at[i].at[0], own.told))
            own.told = NULL;
        if (i > 0 && gb_have_same_cards(&run, runs.at[i - 1]))
            own.parts &= ~GB_PART_CARDS;
        write_run(&run, own);
        written++;
    }
    if (uneventful > 0 && written > 0)
        gb_page_title(all->page, "Other runs");
    if (uneventful > 0)
        gb_page_say(all->page, GB_TONE_GOOD, "Checked:", "every answer is right, with no warning, in %s.",
                    gb_counted(all, uneventful, "run"));
}

/* If it stands `alone`, no run follows it, so it also tells what the runs would have. */
static void write_summary(const struct gb_current *current, unsigned parts, bool alone)
{
    const struct gb_view *fleet = &current->view;
    const struct gb_findings *findings = &current->findings;
    if (alone && fleet->rows.count > 0)
        write_title(fleet);
    if (parts & GB_PART_VERDICTS) {
        gb_write_hosts(current);
        gb_write_problems(fleet, findings, NULL);
        gb_write_notes(fleet, findings, true);
        gb_write_network(fleet);
    }
    if (alone && (parts & GB_PART_VERDICTS)) {
        gb_write_failures(fleet, findings, NULL);
        gb_write_checked(fleet);
        write_caveats(fleet);
        gb_write_notes(fleet, findings, false);
        write_answers(fleet);
    }
    if (alone && (parts & GB_PART_TABLES))
        gb_write_collectives(fleet, false);
    if (parts & GB_PART_TABLES)
        gb_write_spread(fleet);
    if (alone && (parts & GB_PART_CARDS))
        gb_write_models(fleet);
}

static void write_batches(const struct gb_view *all)
{
    struct gb_groups batches = gb_batches(all);
    size_t first = batches.count > LISTED_BATCHES ? batches.count - LISTED_BATCHES : 0;
    struct gb_index successes = gb_batch_successes(all);
    /* The last comes first, since a resumed batch says how the whole list stands. */
    for (size_t i = batches.count; i-- > first;) {
        struct gb_view batch = *all;
        batch.rows = batches.at[i];
        write_title(&batch);
        gb_write_batch(all, batch.rows, &successes);
    }
    if (first > 0)
        gb_page_say(all->page, GB_TONE_WARNING, "Left out:", "%zu earlier batches; name fewer files.", first);
}

static void write_standing(const struct gb_current *current)
{
    tell_every_problem(&current->findings);
    gb_write_hosts(current);
    gb_write_problems(&current->view, &current->findings, NULL);
}

void gb_write_current(const struct gb_view *all)
{
    struct gb_current current = gb_current_of(all);
    if (current.findings.host_count > 0)
        write_standing(&current);
    struct gb_findings xids = {0};
    gb_add_current_xids(all, &xids);
    gb_write_problems(all, &xids, NULL);
}

/* One host's runs need a summary if a check has recorded a problem, or if one is about to be counted. */
static bool needs_standing(const struct gb_view *all, const struct gb_current *current, unsigned parts)
{
    struct gb_rows recorded = gb_where(all->arena, all->rows, gb_is_finding);
    return gb_where(all->arena, recorded, gb_is_fault).count > 0 ||
           (current->findings.problems > 0 && (parts & GB_PART_EVERY_PROBLEM));
}

void gb_write_runs(const struct gb_view *view, unsigned parts)
{
    size_t cards = gb_group(view->arena, gb_where(view->arena, view->rows, gb_names_card), GB_BY_CARD).count;
    bool detailed = !view->many_hosts || cards <= DETAILED_CARDS;
    struct gb_groups history = gb_long_history(view);
    struct gb_view latest = *view;
    if (detailed && history.count > 0)
        latest.rows = gb_latest_runs(view);
    /* Profiles from several hosts are there to be compared, and are no fleet. */
    bool only_profiles = view->network.count == 0 &&
                         gb_where(view->arena, view->rows, gb_is_profile).count == view->rows.count;
    bool is_fleet = (view->many_hosts || view->many_ranks) && !(detailed && only_profiles);
    bool has_runs =
        view->rows.count > 0 && gb_unlike(view->arena, view->rows, view->rows.at[0], GB_BY_RUN).count > 0;
    struct context context = {.parts = parts};
    struct gb_current current = {0};
    if ((parts & GB_PART_VERDICTS) && (is_fleet || has_runs || history.count > 0)) {
        current = gb_current_of(view);
        context.current = &current;
    } else if (is_fleet) {
        current.view = gb_view_of(view->arena, view->page, gb_current_rows(view));
    }
    if (parts & GB_PART_EVERY_PROBLEM)
        tell_every_problem(&current.findings);
    if (is_fleet || (context.current && needs_standing(view, &current, parts)))
        context.told = &current.findings;
    if (context.told && !is_fleet)
        write_standing(&current);
    if (only_profiles && (parts & GB_PART_VERDICTS))
        gb_write_model_ratios(view);
    /* A page opens with the problems of all its runs. A terminal, which is left showing the end, closes with
     * them. */
    if (history.count > 0 && view->page->html)
        gb_write_history(view, history, context.current, parts);
    if (is_fleet)
        write_summary(&current, parts, !detailed);
    if (detailed)
        write_each_run(&latest, history.count > 0, context);
    if (history.count > 0 && !view->page->html)
        gb_write_history(view, history, context.current, parts);
    if (!only_profiles && (parts & GB_PART_VERDICTS))
        gb_write_model_ratios(view);
    if (parts & GB_PART_VERDICTS)
        write_batches(view);
}
