#include "results/view/replaced.h"

#include <math.h>

#include "common/text.h"
#include "results/findings/findings.h"
#include "results/findings/run_kind.h"

static const unsigned by_origin = GB_BY_HOST | GB_BY_RANK, by_card = by_origin | GB_BY_SLOT;

/* What one run left unexamined on one card. */
enum {
    UNTESTED = 1 << 0,  /* a load that any card can run did not */
    DISTURBED = 1 << 1, /* others were using the card, so no speed was judged */
    UNWATCHED = 1 << 2, /* the driver's readings are missing */
    EVERY_GAP = UNTESTED | DISTURBED | UNWATCHED,
};

struct gb_index gb_newest_runs(struct gb_arena *arena, struct gb_rows rows, unsigned key)
{
    return gb_index(arena, gb_newest(arena, rows, key), key | GB_BY_RUN);
}

static bool has_row(const struct gb_index *newest, const struct gb_record *row)
{
    return gb_find_group(newest, row) >= 0;
}

static bool was_tested(const struct gb_record *row)
{
    return gb_is_ok(row) || gb_is_fault(row);
}

/* A sound card may lack a peer, NCCL, or one of the number formats that doctor tries. */
static bool is_optional(const struct gb_record *row)
{
    return gb_is_peer_copy(row) || gb_is_collective(row) || (gb_is(row->kernel, "gemm") && !gb_is_soak(row));
}

/* A card that fails has been tested, even though it is then left out. */
static unsigned gaps_in(struct gb_rows rows)
{
    size_t trials = 0, untested = 0, faults = 0, disturbed = 0, watched = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct gb_record *row = rows.at[i];
        if (gb_is_finding(row) && gb_pair_number(row->details, "driver_readings") == 0)
            return UNWATCHED;
        if (!*row->kernel || !gb_names_card(row))
            continue;
        trials++;
        untested += !was_tested(row) && !is_optional(row);
        faults += gb_is_fault(row);
        disturbed += gb_was_shared_with_others(row);
        watched += !isnan(row->sm_clock_mhz);
    }
    return (untested > 0 && faults == 0 ? UNTESTED : 0) | (2 * disturbed > trials ? DISTURBED : 0) |
           (trials > 0 && watched == 0 ? UNWATCHED : 0);
}

/* The runs that may clear a recorded problem. Each index is made when it is first needed. */
struct checks {
    struct gb_arena *arena;
    struct gb_rows rows;
    struct gb_index visits; /* by run and card */
    unsigned *gaps;         /* of each visit */
    struct gb_index newest[2][2][EVERY_GAP + 1];
};

static unsigned gaps_of(const struct checks *checks, const struct gb_record *row)
{
    ptrdiff_t visit = gb_find_group(&checks->visits, row);
    return checks->gaps && visit >= 0 ? checks->gaps[visit] : 0;
}

static void find_gaps(struct checks *checks)
{
    checks->visits = gb_index(checks->arena, checks->rows, GB_BY_RUN | by_card);
    checks->gaps = gb_arena_take(checks->arena, checks->visits.groups.count, sizeof *checks->gaps);
    for (size_t i = 0; checks->gaps && i < checks->visits.groups.count; i++)
        checks->gaps[i] = gaps_in(checks->visits.groups.at[i]);
}

/* Every depth of doctor leaves such a row, and so does a soak. A plain run looks at no setting. */
static bool is_of_check(const struct gb_record *row)
{
    return gb_is_finding(row) || gb_is_soak(row);
}

static struct gb_rows rows_within(const struct checks *checks, unsigned allowed_gaps, bool is_passive)
{
    struct gb_rows kept = gb_room_for(checks->arena, checks->rows.count);
    for (size_t i = 0; kept.at && i < checks->rows.count; i++) {
        const struct gb_record *row = checks->rows.at[i];
        if ((!is_passive || is_of_check(row)) && !(gaps_of(checks, row) & ~allowed_gaps))
            kept.at[kept.count++] = row;
    }
    return kept;
}

/* Only a check that examined as much as the one that found the problem can show that it is gone. */
static bool finding_stands(struct checks *checks, const struct gb_record *row)
{
    if (!checks->visits.key)
        find_gaps(checks);
    bool is_passive = !*row->plan, of_card = gb_names_card(row);
    unsigned allowed = !of_card ? EVERY_GAP : gaps_of(checks, row) | (is_passive ? UNTESTED | DISTURBED : 0);
    struct gb_index *newest = &checks->newest[is_passive][of_card][allowed];
    if (!newest->key)
        *newest = gb_newest_runs(checks->arena, rows_within(checks, allowed, is_passive),
                                 (of_card ? by_card : by_origin) | (is_passive ? 0 : GB_BY_ROUGH_PLAN));
    return has_row(newest, row);
}

/* The newest run of each measurement, in the ways that rows are replaced. */
struct measurements {
    struct gb_index trials, soaks, doctors_options;
};

static bool is_doctors_option(const struct gb_record *row)
{
    return is_optional(row) && gb_is_doctors_load(row);
}

/*
 * A soak's sizes follow the free memory. Doctor's optional loads vary too: it tries the formats that the
 * cards have, and times a pair alone only while it suspects that pair.
 */
static struct measurements measurements_of(struct gb_arena *arena, struct gb_rows rows, unsigned also)
{
    return (struct measurements){
        gb_newest_runs(arena, rows, by_card | also | GB_BY_CASE | GB_BY_EXPERIMENT),
        gb_newest_runs(arena, gb_where(arena, rows, gb_is_soak), by_card | also | GB_BY_ROUGH_CASE),
        gb_newest_runs(arena, gb_where(arena, rows, is_doctors_option), by_card | also | GB_BY_KERNEL)};
}

static bool is_newest(const struct measurements *newest, const struct gb_record *row)
{
    return gb_is_soak(row) ? has_row(&newest->soaks, row)
                           : has_row(&newest->trials, row) &&
                                 (!is_doctors_option(row) || has_row(&newest->doctors_options, row));
}

/* No later doctor may be able to run an optional load, so the problem that doctor recorded stands for its
 * row. */
static bool awaits_test(const struct gb_record *row)
{
    return *row->kernel && (gb_is_fault(row) || (gb_is_ok(row) && gb_hardware_xid(row))) &&
           !is_doctors_option(row);
}

/* `kept` has room for all rows. */
static struct gb_rows current_trials(struct gb_arena *arena, struct gb_rows rows, struct gb_rows kept)
{
    struct checks checks = {.arena = arena, .rows = rows};
    struct gb_index runs = gb_newest_runs(arena, rows, by_origin);
    struct measurements all = measurements_of(arena, rows, 0), tested = {0};
    for (size_t i = 0; kept.at && i < rows.count; i++) {
        const struct gb_record *row = rows.at[i];
        bool stands = gb_is_finding(row) ? finding_stands(&checks, row)
                      : *row->kernel     ? is_newest(&all, row)
                                         : has_row(&runs, row);
        if (!stands && awaits_test(row)) {
            if (!tested.trials.key)
                tested = measurements_of(arena, gb_where(arena, rows, was_tested), GB_BY_PEER);
            stands = is_newest(&tested, row);
        }
        if (stands)
            kept.at[kept.count++] = row;
    }
    return kept;
}

struct gb_rows gb_current_rows(const struct gb_view *all)
{
    struct gb_arena indexes = {0};
    struct gb_rows trials = current_trials(&indexes, all->rows, gb_room_for(all->arena, all->rows.count));
    gb_arena_free(&indexes);
    all->arena->failed |= indexes.failed;
    return gb_joined(all->arena, trials, all->network);
}
