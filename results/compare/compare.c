/* Has each matched case judged. */
#include "results/compare/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "results/compare/match.h"

static struct gb_standing standing_of(const struct gb_series *series)
{
    if (!series)
        return (struct gb_standing){.throughput = NAN};
    return (struct gb_standing){.row = series->typical ? series->typical : series->fault,
                                .first = series->first,
                                .throughput = series->typical ? exp(series->rounds.mean) : NAN,
                                .rounds = series->rounds.count};
}

static void judge_by(struct gb_pair *pair, const struct gb_link *link, struct gb_rounds rounds,
                     const struct gb_gate *gate, size_t tests)
{
    pair->judged =
        gb_judge(&link->base->rounds, &rounds, gb_noise_of(pair->now.row), gate->threshold_pct / 100, tests);
    pair->now.throughput = exp(rounds.mean);
    pair->now.rounds = rounds.count;
}

static void judge_pair(struct gb_pair *pair, const struct gb_link *link, const struct gb_gate *gate,
                       size_t tests)
{
    const struct gb_record *retest = gate->retest_row ? gate->now.records->rows + gate->retest_row : NULL;
    struct gb_rounds rounds = gb_series_rounds(link->now, NULL, retest, NULL);
    judge_by(pair, link, rounds.count ? rounds : link->now->rounds, gate, tests);
    if (retest && gb_pair_is_suspect(pair)) {
        rounds = gb_series_rounds(link->now, retest, NULL, NULL);
        pair->retested = rounds.count > 0;
        if (pair->retested)
            judge_by(pair, link, rounds, gate, tests);
    } else if (rounds.runs > 1 && pair->judged.finding != GB_FINDING_SLOWER) {
        struct gb_pair alone = *pair;
        judge_by(&alone, link, gb_series_rounds(link->now, NULL, NULL, link->now->first->run_id), gate,
                 tests);
        alone.newest_alone = true;
        if (alone.judged.finding == GB_FINDING_SLOWER)
            *pair = alone;
    }
}

static bool is_judged(const struct gb_link *link)
{
    return link->base && link->base->typical && link->now && link->now->typical && !link->now->fault;
}

static int make_pair(struct gb_comparison *comparison, const struct gb_matcher *matcher,
                     const struct gb_link *link, size_t tests, struct gb_error *err)
{
    const struct gb_entry *entry = (link->now ? link->now : link->base)->entries;
    struct gb_pair pair = {.name = entry->name,
                           .trial = entry->trial,
                           .card = link->now ? link->now->first : link->card,
                           .match = link->match,
                           .base = standing_of(link->base),
                           .now = standing_of(link->now),
                           .judged = {GB_FINDING_NEW, NAN, NAN, NAN}};
    if (link->by_affinity) {
        char trial[512];
        snprintf(trial, sizeof trial, "%s, %s", entry->trial, entry->affinity);
        if (!(pair.trial = gb_records_keep(&comparison->texts, trial)))
            return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for a comparison");
    }
    if (link->now && link->now->fault)
        pair.now =
            (struct gb_standing){.row = link->now->fault, .first = link->now->first, .throughput = NAN};
    if (is_judged(link)) {
        const char *base_unit = link->base->typical->unit, *unit = link->now->typical->unit;
        if (*base_unit && *unit && strcasecmp(base_unit, unit) != 0)
            return gb_fail(err, GB_CAUSE_USAGE, "%s is in %s in %s, and in %s in %s", pair.name, base_unit,
                           matcher->gate->base.name, unit, matcher->gate->now.name);
        judge_pair(&pair, link, matcher->gate, tests);
    } else if (pair.base.rounds) {
        pair.judged.finding = link->now ? GB_FINDING_BROKEN : GB_FINDING_MISSING;
    }
    comparison->pairs[comparison->count++] = pair;
    comparison->found[pair.judged.finding]++;
    return 0;
}

static int make_pairs(struct gb_comparison *comparison, const struct gb_matcher *matcher,
                      struct gb_error *err)
{
    comparison->pairs = calloc(matcher->count + 1, sizeof *comparison->pairs);
    if (!comparison->pairs)
        return gb_fail(err, GB_CAUSE_USAGE, "out of host memory for a comparison");
    size_t tests = 0;
    for (size_t i = 0; i < matcher->count; i++)
        if (is_judged(&matcher->links[i]))
            tests += 1 + (matcher->links[i].now->rounds.runs > 1);
    for (size_t i = 0; i < matcher->count; i++)
        if (make_pair(comparison, matcher, &matcher->links[i], tests, err) < 0)
            return -1;
    if (tests + comparison->found[GB_FINDING_BROKEN] == 0)
        return gb_fail(
            err, GB_CAUSE_USAGE,
            "no case in common: nothing that is ok in %s was run in %s; see both with gpubench show",
            matcher->gate->base.name, matcher->gate->now.name);
    return 0;
}

int gb_compare(const struct gb_gate *gate, struct gb_comparison *comparison, struct gb_error *err)
{
    *comparison = (struct gb_comparison){.gate = *gate};
    struct gb_matcher matcher;
    int status = gb_matcher_link(&matcher, gate, &comparison->texts, err);
    if (status == 0)
        status = make_pairs(comparison, &matcher, err);
    comparison->older_base_rows = matcher.base_cards.older_rows;
    comparison->older_new_rows = matcher.new_cards.older_rows;
    gb_matcher_free(&matcher);
    return status;
}

void gb_comparison_free(struct gb_comparison *comparison)
{
    free(comparison->pairs);
    gb_records_free(&comparison->texts);
    *comparison = (struct gb_comparison){0};
}

bool gb_pair_fails(const struct gb_pair *pair, bool strict)
{
    enum gb_finding finding = pair->judged.finding;
    return finding == GB_FINDING_SLOWER || finding == GB_FINDING_MISSING || finding == GB_FINDING_BROKEN ||
           (strict && finding == GB_FINDING_INCONCLUSIVE);
}

bool gb_pair_is_suspect(const struct gb_pair *pair)
{
    return pair->judged.finding == GB_FINDING_SLOWER || pair->judged.finding == GB_FINDING_INCONCLUSIVE;
}

size_t gb_comparison_failures(const struct gb_comparison *comparison)
{
    size_t failures = 0;
    for (size_t i = 0; i < comparison->count; i++)
        failures += gb_pair_fails(&comparison->pairs[i], comparison->gate.strict);
    return failures;
}
