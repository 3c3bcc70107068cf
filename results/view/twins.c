/* Cards of one model in one host, of which one is clearly slower than another. */
#include "results/view/estimate.h"
#include "results/view/parts.h"

/* A command's time is also the host's, and one run of it has no interval. */
static bool is_comparable(const struct gb_record *row)
{
    return gb_names_card(row) && !gb_is_cpu(row) && !gb_is_command(row) && !*row->peer;
}

/* Adds a finding for each of these cards that the fastest beats by the tolerance and the noise together. */
static void find_in_case(const struct gb_view *view, struct gb_groups cards, struct gb_rows *found)
{
    const struct gb_record *fastest = NULL;
    struct gb_estimate best = {0};
    for (size_t i = 0; i < cards.count; i++) {
        struct gb_estimate speed = gb_throughput(view, cards.at[i]);
        if (speed.value > best.value) {
            best = speed;
            fastest = cards.at[i].at[0];
        }
    }
    for (size_t i = 0; fastest && i < cards.count; i++) {
        struct gb_estimate least = {best.value * (1 - gb_twin_tolerance(fastest)), best.margin};
        struct gb_estimate speed = gb_throughput(view, cards.at[i]);
        struct gb_record *row = gb_exceeds(least, speed) ? gb_arena_take(view->arena, 1, sizeof *row) : NULL;
        if (!row)
            continue;
        *row = *cards.at[i].at[0];
        row->message =
            gb_arena_text(view->arena, "%.0f%% slower than %s in %s", 100 * (1 - speed.value / best.value),
                          gb_device_name(view, fastest), gb_case_name(view, row));
        found->at[found->count++] = row;
    }
}

struct gb_rows gb_slow_twins(const struct gb_view *view)
{
    struct gb_rows rows = gb_where(view->arena, view->solos, is_comparable);
    /* Some names cover two sizes of chip. */
    struct gb_groups cases =
        gb_group(view->arena, rows, GB_BY_HOST | GB_BY_MODEL | GB_BY_SMS | GB_BY_CASE | GB_BY_AFFINITY);
    struct gb_rows found = gb_room_for(view->arena, rows.count);
    for (size_t i = 0; found.at && i < cases.count; i++) {
        struct gb_groups cards = gb_group(view->arena, cases.at[i], GB_BY_CARD);
        if (cards.count > 1)
            find_in_case(view, cards, &found);
    }
    return found;
}

void gb_write_twins(const struct gb_view *view)
{
    struct gb_groups cards = gb_group(view->arena, gb_slow_twins(view), GB_BY_CARD);
    if (cards.count == 0)
        return;
    gb_page_heading(view->page, "Cards of one model differ");
    for (size_t i = 0; i < cards.count; i++) {
        const struct gb_record *row = cards.at[i].at[0];
        size_t others = gb_group(view->arena, cards.at[i], GB_BY_CASE).count - 1;
        gb_page_say(view->page, GB_TONE_WARNING, gb_arena_text(view->arena, "%s:", gb_device_name(view, row)),
                    "%s%s%s.", row->message, others ? ", and slower in " : "",
                    others ? gb_counted(view, others, "more case") : "");
    }
    gb_page_say(view->page, GB_TONE_PLAIN, "", "Run `gpubench doctor` to look for the cause.");
}
