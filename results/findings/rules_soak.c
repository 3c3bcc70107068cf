/* A card against itself, earlier and later in a soak. Only intervals of one case are compared. */
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "results/findings/rules.h"
#include "results/stats.h"

/* A card at its power cap loses a few per cent as it warms up. */
static const double tolerated_loss = 0.10;
/* In a shorter soak, the first quarter may be the burst before the power cap takes hold. */
static const double least_trend_s = 3;
/* An interval has collapsed under this share of the best. One stall of the host can halve a brief one. */
static const double collapsed_share = 0.6, collapsed_unsteady_share = 0.2, steady_window_s = 0.5;
/* A busy host may stall for nearly this long, which empties an interval of a very short soak. */
static const double least_collapse_s = 0.2;
/* Of the length that a soak was given. A whole one has it all, but for rounding. */
static const double finished_share = 0.99;

enum {
    LEAST_INTERVALS = 4
};

static double median_throughput(const struct gb_view *view, struct gb_rows rows)
{
    double *values = gb_arena_take(view->arena, rows.count, sizeof *values);
    for (size_t i = 0; values && i < rows.count; i++)
        values[i] = rows.at[i]->throughput;
    return values ? gb_median(values, rows.count) : NAN;
}

struct gb_trend gb_soak_trend(const struct gb_view *view, struct gb_rows intervals)
{
    if (intervals.count == 0)
        return (struct gb_trend){NAN, NAN, true};
    size_t quarter = (intervals.count + 3) / 4;
    struct gb_rows first = {intervals.at, quarter},
                   last = {intervals.at + intervals.count - quarter, quarter};
    return (struct gb_trend){median_throughput(view, first), median_throughput(view, last),
                             gb_tally(last, GB_COLUMN_ci_high).mean >=
                                 gb_tally(first, GB_COLUMN_ci_low).mean};
}

static bool is_interval(const struct gb_record *row)
{
    return gb_is_soak(row) && gb_is_ok(row) && row->throughput >= 0;
}

struct gb_groups gb_soaked_cases(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    return gb_group(arena, gb_where(arena, exam->card->rows, is_interval),
                    GB_BY_RUN | GB_BY_CASE | GB_BY_AFFINITY);
}

static bool shows_trend(struct gb_rows intervals)
{
    return intervals.count >= LEAST_INTERVALS && !gb_is_test(intervals.at[0]) &&
           !(gb_tally(intervals, GB_COLUMN_window_s).sum < least_trend_s);
}

bool gb_has_trend(const struct gb_exam *exam)
{
    struct gb_groups cases = gb_soaked_cases(exam);
    for (size_t i = 0; i < cases.count; i++)
        if (shows_trend(cases.at[i]))
            return true;
    return false;
}

/* A core shares its time with whatever else the host runs, so its loss of speed is no fault. */
static struct gb_finding *find_loss(const struct gb_exam *exam, const struct gb_record *row, const char *what)
{
    bool is_excused = gb_is_cpu(row) || gb_is_disturbed(exam->card, row);
    struct gb_finding *finding = gb_find(exam, is_excused ? GB_NOTE : GB_PROBLEM, "%s", what);
    gb_remedy(finding, is_excused ? "none; other programs were using the device, which may explain it"
                                  : "check its cooling and its power, and look for Xid lines in dmesg");
    return finding;
}

void gb_rule_speed_lost(const struct gb_exam *exam)
{
    struct gb_groups cases = gb_soaked_cases(exam);
    for (size_t i = 0; i < cases.count; i++) {
        const struct gb_record *last = cases.at[i].at[cases.at[i].count - 1];
        struct gb_trend trend = gb_soak_trend(exam->view, cases.at[i]);
        if (shows_trend(cases.at[i]) && !trend.within_noise &&
            trend.last < (1 - tolerated_loss) * trend.first)
            gb_evidence(find_loss(exam, last, "loses speed under load"), "%s lost %.0f%% of its speed",
                        gb_case_name(exam->view, last), 100 * (1 - trend.last / trend.first));
    }
}

static bool has_collapsed(const struct gb_record *row, double best)
{
    bool is_steady = !(row->window_s < steady_window_s) && !gb_is_test(row) && !gb_is_host_copy(row);
    return row->throughput < (is_steady ? collapsed_share : collapsed_unsteady_share) * best;
}

void gb_rule_speed_collapsed(const struct gb_exam *exam)
{
    struct gb_groups cases = gb_soaked_cases(exam);
    for (const struct gb_rows *rows = cases.at; rows && rows < cases.at + cases.count; rows++) {
        double best = gb_tally(*rows, GB_COLUMN_throughput).max;
        const struct gb_record *worst = NULL;
        size_t count = 0;
        double lost_s = 0;
        for (size_t i = 0; i < rows->count; i++) {
            const struct gb_record *row = rows->at[i];
            if (!has_collapsed(row, best))
                continue;
            count++;
            lost_s += row->window_s * (1 - row->throughput / best);
            /* An interval that a neighbour explains must not hide one that nothing does. */
            int excuse = worst ? gb_is_disturbed(exam->card, row) - gb_is_disturbed(exam->card, worst) : -1;
            if (excuse < 0 || (excuse == 0 && row->throughput < worst->throughput))
                worst = row;
        }
        if (worst && !(lost_s < least_collapse_s))
            gb_evidence(find_loss(exam, worst, "collapses under load"),
                        "%s fell to %.0f%% of its best speed, in %zu of %zu intervals",
                        gb_case_name(exam->view, worst), 100 * worst->throughput / best, count, rows->count);
    }
}

/* NaN if the plan has no --soak. */
static double planned_soak_s(const char *plan)
{
    const char *option = strstr(plan, "--soak "), *cursor = option ? option + strlen("--soak ") : NULL;
    char text[32];
    double length_s;
    return gb_next_item(&cursor, ' ', text, sizeof text) && gb_parse_duration(text, &length_s) ? length_s
                                                                                               : NAN;
}

/*
 * A host that goes down in a soak leaves only good rows. Of older soaks some cases may have been superseded,
 * so the newest in each slot is judged. A live check knows how it ended.
 */
void gb_rule_soak_unfinished(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    if (exam->facts)
        return;
    struct gb_rows soaks = gb_having(arena, exam->host->rows, GB_COLUMN_experiment, "soak");
    struct gb_rows of_slot =
        gb_alike(arena, gb_where(arena, soaks, gb_names_card), exam->card->first, GB_BY_SLOT);
    struct gb_rows rows =
        gb_alike(arena, gb_newest(arena, of_slot, GB_BY_HOST), exam->card->first, GB_BY_UUID);
    if (rows.count == 0 || !gb_is_ok(gb_worst(rows)))
        return;
    const struct gb_record *last = rows.at[rows.count - 1];
    double planned_s = planned_soak_s(last->plan),
           soaked_s = gb_tally(gb_alike(arena, rows, last, GB_BY_PLAN | GB_BY_ROUND), GB_COLUMN_window_s).sum;
    if (!(soaked_s < finished_share * planned_s))
        return;
    struct gb_exam of_host = *exam;
    of_host.card = NULL;
    struct gb_finding *finding = gb_find(&of_host, GB_PROBLEM, "the soak has not finished");
    gb_involve(finding, exam->card);
    gb_evidence(finding, "its records end after %s of %s, with no cause", gb_show_duration(soaked_s).text,
                gb_show_duration(planned_s).text);
    gb_remedy(
        finding,
        "unless it is still running, find out whether it was killed or the host went down, and run it again");
}
