#include "results/compare/print.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "results/compare/differences.h"
#include "results/compare/words.h"
#include "results/escape.h"

enum {
    MAX_LISTED = 20, /* cases spelled out under the table; a table of no more is read at a glance */
};

static void add_throughput(struct gb_table *table, double throughput)
{
    gb_table_text(table, isnan(throughput) ? "" : gb_show_throughput(throughput).text);
}

static void tabulate_pairs(const struct gb_comparison *comparison, bool repeats_names, struct gb_table *table)
{
    bool with_host = gb_spans_hosts(comparison), all_solo = true;
    for (size_t i = 0; i < comparison->count; i++)
        all_solo &= strcmp(comparison->pairs[i].trial, "solo") == 0;
    gb_table_start(table, "Case|Trial|Device|>Base|>New|Unit|>Change|>95% interval|>Rounds|Verdict");
    for (size_t i = 0; i < comparison->count; i++) {
        const struct gb_pair *pair = &comparison->pairs[i];
        struct gb_pair_figures figures = gb_pair_figures(pair);
        char device[GB_LINE_SIZE];
        bool is_named = repeats_names || i == 0 || strcmp(pair->name, pair[-1].name) != 0;
        gb_table_text(table, is_named ? pair->name : "");
        gb_table_text(table, all_solo ? "" : pair->trial);
        gb_table_text(table, gb_pair_device(pair, with_host, device));
        add_throughput(table, figures.base);
        add_throughput(table, figures.now);
        gb_table_text(table, (pair->base.rounds ? pair->base.row : pair->now.row)->unit);
        gb_table_number(table, "%+.1f%%", gb_shown_percent(figures.change));
        if (isnan(figures.change))
            gb_table_text(table, "");
        else
            gb_table_cell(table, "%+.1f to %+.1f", gb_shown_percent(figures.low),
                          gb_shown_percent(figures.high));
        gb_table_cell(table, "%d:%d", pair->base.rounds, pair->now.rounds);
        gb_table_text(table, gb_pair_verdict(pair));
        gb_table_tone(table, gb_verdicts[pair->judged.verdict].tone);
    }
}

/* How a terminal and Markdown each show the parts of a comparison. */
struct style {
    void (*line)(FILE *out, enum gb_tone tone, const char *text);
    int (*table)(const struct gb_table *table, FILE *out, struct gb_error *err);
    bool repeats_names;
};

static void print_side(const struct style *style, FILE *out, const char *title, const struct gb_side *side,
                       size_t older_rows)
{
    char text[GB_LINE_SIZE];
    snprintf(text, sizeof text, "%s: %s", title, side->name);
    if (older_rows)
        gb_append(text, sizeof text, " ", "(without %zu older rows of another driver, version or label)",
                  older_rows);
    style->line(out, GB_TONE_PLAIN, text);
}

static void print_heading(const struct gb_comparison *comparison, const struct style *style, FILE *out)
{
    static const char *const ways[] = {
        [GB_MATCH_UUID] = "by UUID", [GB_MATCH_MODEL] = "by model", [GB_MATCH_ACROSS] = "across models"};
    print_side(style, out, "Base", &comparison->gate.base, comparison->older_base_rows);
    print_side(style, out, "New", &comparison->gate.now, comparison->older_new_rows);
    size_t matched[GB_MATCH_NONE + 1] = {0};
    for (size_t i = 0; i < comparison->count; i++)
        matched[comparison->pairs[i].match] += !gb_is_total(comparison->pairs[i].card);
    char how[128] = "", text[GB_LINE_SIZE];
    bool mixed = !!matched[GB_MATCH_UUID] + !!matched[GB_MATCH_MODEL] + !!matched[GB_MATCH_ACROSS] > 1;
    for (size_t way = 0; way < GB_COUNT_OF(ways); way++)
        if (matched[way])
            gb_append(how, sizeof how, ", ", mixed ? "%s (%zu cases)" : "%s", ways[way], matched[way]);
    snprintf(text, sizeof text, "Devices matched %s; threshold %g%%", *how ? how : ways[GB_MATCH_MODEL],
             comparison->gate.threshold_pct);
    if (comparison->retested)
        gb_append(text, sizeof text, "; ", "for %zu case%s, New is the figure when measured again",
                  comparison->retested, comparison->retested == 1 ? "" : "s");
    style->line(out, GB_TONE_PLAIN, text);
}

static bool is_alike(const struct gb_pair *a, const struct gb_pair *b)
{
    return a->judged.verdict == b->judged.verdict && strcmp(gb_pair_cause(a), gb_pair_cause(b)) == 0;
}

static size_t count_alike(const struct gb_pair *pair, const struct gb_pair *first, const struct gb_pair *end)
{
    size_t count = 0;
    for (; first < end; first++)
        count += is_alike(pair, first);
    return count;
}

/*
 * Gives the causes that the table lacks, each once, for the pairs that fail or for the others. With
 * `lists_all`, every failure has a line, for a reader who has no table or a long one.
 */
static void print_reasons(const struct gb_comparison *comparison, const struct style *style, bool failing,
                          bool lists_all, FILE *out)
{
    bool with_host = gb_spans_hosts(comparison), merges = !(failing && lists_all);
    const struct gb_pair *told[MAX_LISTED], *end = comparison->pairs + comparison->count;
    size_t listed = 0;
    for (const struct gb_pair *pair = comparison->pairs; pair < end && listed < MAX_LISTED; pair++) {
        bool is_skipped = gb_pair_is_faulty(pair) && strcmp(pair->now.row->status, "skipped") == 0;
        bool is_news = *gb_pair_cause(pair) && (failing || !is_skipped);
        for (size_t i = 0; is_news && i < listed; i++)
            is_news = !is_alike(told[i], pair);
        if (gb_pair_fails(pair, comparison->gate.strict) != failing || (merges && !is_news))
            continue;
        char text[3 * GB_LINE_SIZE], device[GB_LINE_SIZE], why[GB_LINE_SIZE];
        snprintf(text, sizeof text, "%s, %s, %s: %s", pair->name, pair->trial,
                 gb_pair_device(pair, with_host, device), gb_pair_explain(pair, gb_show_throughput, why));
        size_t others = merges ? count_alike(pair, pair + 1, end) : 0;
        if (others > 0)
            gb_append(text, sizeof text, "; ", "the same for %zu more", others);
        style->line(out, failing ? GB_TONE_BAD : GB_TONE_PLAIN, text);
        told[listed++] = pair;
    }
}

static void print_note(const struct style *style, FILE *out, size_t cases, const char *note)
{
    char text[GB_LINE_SIZE];
    snprintf(text, sizeof text, "Note: in %zu case%s, %s", cases, cases == 1 ? "" : "s", note);
    if (cases)
        style->line(out, GB_TONE_WARNING, text);
}

static void print_doubts(const struct gb_comparison *comparison, const struct style *style, FILE *out)
{
    bool looks_slower = false;
    for (const struct gb_pair *pair = comparison->pairs; pair < comparison->pairs + comparison->count; pair++)
        looks_slower |= pair->judged.verdict == GB_VERDICT_INCONCLUSIVE &&
                        100 * pair->judged.high < -comparison->gate.threshold_pct;
    if (comparison->found[GB_VERDICT_INCONCLUSIVE])
        style->line(out, GB_TONE_WARNING,
                    "Warning: some cases are too noisy to judge; measure more with --repeat or --duration");
    if (looks_slower)
        style->line(
            out, GB_TONE_WARNING,
            "Note: a case looks slower, but a failure takes more certainty than the 95% interval shown");
    print_note(style, out, comparison->base_steps,
               "the baseline's speed changed between its runs, so only the runs since then count");
    print_note(style, out, comparison->base_slow_cards,
               "a card of the baseline is slower than its twins, so other cards are not compared with it");
    print_note(style, out, comparison->newest_alone,
               "the loss is in the newest run, so the earlier runs are not averaged in");
    char text[GB_LINE_SIZE];
    snprintf(text, sizeof text,
             "Note: %zu of the cases come from an earlier run, since the newest did not measure them",
             comparison->earlier_cases);
    if (comparison->earlier_cases)
        style->line(out, GB_TONE_WARNING, text);
}

static const struct gb_pair *largest_loss(const struct gb_comparison *comparison)
{
    const struct gb_pair *worst = NULL;
    for (const struct gb_pair *pair = comparison->pairs; pair < comparison->pairs + comparison->count; pair++)
        if (pair->judged.verdict == GB_VERDICT_SLOWER &&
            (!worst || pair->judged.change < worst->judged.change))
            worst = pair;
    return worst;
}

static void print_answer(const struct gb_comparison *comparison, const struct style *style, FILE *out)
{
    char text[3 * GB_LINE_SIZE], device[GB_LINE_SIZE];
    size_t failures = gb_comparison_failures(comparison);
    const struct gb_pair *worst = largest_loss(comparison);
    if (failures == 0)
        snprintf(text, sizeof text, "No case was shown to be more than %g%% slower.",
                 comparison->gate.threshold_pct);
    else
        snprintf(text, sizeof text, "%zu of %zu case%s fail%s.", failures, comparison->count,
                 comparison->count == 1 ? "" : "s", failures == 1 ? "s" : "");
    /* As in the table, where a figure that is better when lower has risen. */
    double change_pct = worst ? gb_shown_percent(gb_pair_figures(worst).change) : 0;
    if (worst)
        gb_append(text, sizeof text, " ", "The largest loss %s %.1f%%, in %s on %s.",
                  change_pct > 0 ? "is a rise of" : "of speed is", fabs(change_pct), worst->name,
                  gb_pair_device(worst, gb_spans_hosts(comparison), device));
    bool has_fault = failures == 0 && comparison->gate.run_fault;
    style->line(out, failures ? GB_TONE_BAD : has_fault ? GB_TONE_PLAIN : GB_TONE_GOOD, text);
}

/* On a terminal this is the last line, where scripts look for it. */
static void print_verdict(const struct gb_comparison *comparison, const struct style *style, FILE *out)
{
    char counts[256] = "", text[GB_LINE_SIZE];
    for (int verdict = 0; verdict < GB_VERDICT_COUNT; verdict++)
        if (comparison->found[verdict])
            gb_append(counts, sizeof counts, ", ", "%zu %s", comparison->found[verdict],
                      verdict == GB_VERDICT_NEW ? "without a baseline" : gb_verdicts[verdict].word);
    bool failed = gb_comparison_failures(comparison) > 0;
    if (!failed && comparison->gate.run_fault) {
        gb_append(counts, sizeof counts, ", but ", "%s", comparison->gate.run_fault);
        failed = true;
    }
    snprintf(text, sizeof text, "%s: %s", failed ? "FAIL" : "PASS", counts);
    style->line(out, failed ? GB_TONE_BAD : GB_TONE_GOOD, text);
}

static int print_tables(const struct gb_comparison *comparison, const struct style *style, FILE *out,
                        struct gb_error *err)
{
    struct gb_table differences, pairs;
    gb_tabulate_differences(comparison, &differences);
    tabulate_pairs(comparison, style->repeats_names, &pairs);
    pairs.folds = true;
    int status = 0;
    if (differences.count == differences.columns) {
        style->line(out, GB_TONE_PLAIN, "No recorded condition differs");
    } else {
        fputc('\n', out);
        status = style->table(&differences, out, err);
    }
    fputc('\n', out);
    if (status == 0)
        status = style->table(&pairs, out, err);
    gb_table_free(&differences);
    gb_table_free(&pairs);
    return status;
}

static void terminal_line(FILE *out, enum gb_tone tone, const char *text)
{
    gb_print_toned(out, tone, text);
    fputc('\n', out);
}

static const struct style terminal = {terminal_line, gb_table_print, .repeats_names = false};

int gb_comparison_print(const struct gb_comparison *comparison, FILE *out, struct gb_error *err)
{
    bool is_long = comparison->count > MAX_LISTED;
    print_answer(comparison, &terminal, out);
    print_reasons(comparison, &terminal, true, is_long, out);
    print_doubts(comparison, &terminal, out);
    fputc('\n', out);
    print_heading(comparison, &terminal, out);
    if (print_tables(comparison, &terminal, out, err) < 0)
        return -1;
    fputc('\n', out);
    print_reasons(comparison, &terminal, false, is_long, out);
    print_verdict(comparison, &terminal, out);
    return 0;
}

void gb_comparison_print_problems(const struct gb_comparison *comparison, FILE *out)
{
    if (!gb_comparison_failures(comparison) && !comparison->found[GB_VERDICT_INCONCLUSIVE] &&
        !comparison->found[GB_VERDICT_LEFT_OUT] && !comparison->base_steps && !comparison->base_slow_cards &&
        !comparison->gate.run_fault)
        return;
    print_reasons(comparison, &terminal, true, true, out);
    print_reasons(comparison, &terminal, false, true, out);
    print_doubts(comparison, &terminal, out);
    print_verdict(comparison, &terminal, out);
}

static void put_emphasised(FILE *out, enum gb_tone tone, const char *text)
{
    const char *mark = *text && (tone == GB_TONE_BAD || tone == GB_TONE_GOOD) ? "**" : "";
    fputs(mark, out);
    gb_put_markdown(out, text);
    fputs(mark, out);
}

static void markdown_line(FILE *out, enum gb_tone tone, const char *text)
{
    fputs("- ", out);
    put_emphasised(out, tone, text);
    fputc('\n', out);
}

static int markdown_table(const struct gb_table *table, FILE *out, struct gb_error *err)
{
    if (table->failed)
        return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for a table");
    for (size_t first = 0; first < table->count; first += table->columns) {
        for (size_t column = 0; column < table->columns; column++) {
            if (!table->layout[column].width)
                continue;
            fputs("| ", out);
            put_emphasised(out, table->cells[first + column].tone, table->cells[first + column].text);
            fputc(' ', out);
        }
        fputs("|\n", out);
        for (size_t column = 0; first == 0 && column < table->columns; column++)
            fputs(!table->layout[column].width ? "" : table->layout[column].right ? "|--:" : "|---", out);
        fputs(first == 0 ? "|\n" : "", out);
    }
    return 0;
}

static const char markdown_title[] = "## gpubench comparison\n\n";

void gb_failure_markdown(const char *cause, FILE *out)
{
    char text[GB_LINE_SIZE];
    snprintf(text, sizeof text, "FAIL: nothing was compared: %s", cause);
    fputs(markdown_title, out);
    markdown_line(out, GB_TONE_BAD, text);
}

int gb_comparison_markdown(const struct gb_comparison *comparison, FILE *out, struct gb_error *err)
{
    static const struct style markdown = {markdown_line, markdown_table, .repeats_names = true};
    fputs(markdown_title, out);
    print_verdict(comparison, &markdown, out);
    print_answer(comparison, &markdown, out);
    print_reasons(comparison, &markdown, true, comparison->count > MAX_LISTED, out);
    print_reasons(comparison, &markdown, false, false, out);
    print_doubts(comparison, &markdown, out);
    print_heading(comparison, &markdown, out);
    return print_tables(comparison, &markdown, out, err);
}
