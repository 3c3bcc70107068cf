/* What the driver said was holding a card's clock down while it worked, or during a passive check. */
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "results/findings/rules.h"

/* hw_slowdown also shows for an instant when clocks change; a real one halves the clock or worse. */
static const double slowed_clock_share = 0.6;
/* At the cap, sound large cards keep half their highest clock or more, and sound 70 W cards about a third. */
static const double capped_clock_share = 0.35, capped_small_clock_share = 0.2, small_card_w = 100;
/* An idle card runs at under a fifth of its highest clock. */
static const double idle_clock_share = 0.2;
/* Of the clock that a card reached under another load. Boost alone moves it by less than a quarter. */
static const double dropped_clock_share = 0.5;
/* On an idle card that is cooler than this, the driver's own thermal flag is too little to drain a node. */
static const double hot_idle_c = 80;
/* A card that is this hot is not being held at the temperature that its maker set. */
static const double above_any_target_c = 95;

/* Of the rows that give this reason, the one with the lowest clock; NULL if there is none. */
static const struct gb_record *slowest_in(struct gb_rows rows, const char *reason)
{
    const struct gb_record *slowest = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        const struct gb_record *row = rows.at[i];
        if (strcasestr(row->throttle, reason) &&
            (!slowest || isnan(slowest->sm_clock_mhz) || row->sm_clock_mhz < slowest->sm_clock_mhz))
            slowest = row;
    }
    return slowest;
}

static const struct gb_record *slowest_with(const struct gb_exam *exam, const char *reason)
{
    return slowest_in(exam->card->rows, reason);
}

/* Without facts, the highest that it was seen to reach. */
static double highest_clock_mhz(const struct gb_exam *exam)
{
    return fmax(exam->device->nvml.max_sm_clock_mhz, gb_tally(exam->card->rows, GB_COLUMN_sm_clock_mhz).max);
}

/* A card that is slow throughout never shows its highest clock, but its records state it. */
static double stated_clock_mhz(const struct gb_exam *exam)
{
    double clock_mhz = highest_clock_mhz(exam);
    for (size_t i = 0; i < exam->card->rows.count; i++)
        clock_mhz = fmax(clock_mhz, gb_pair_number(exam->card->rows.at[i]->health, "max_sm_clock_mhz"));
    return clock_mhz;
}

static void find_throttle(const struct gb_exam *exam, const struct gb_record *row, enum gb_severity severity,
                          const char *what, const char *remedy)
{
    if (!row)
        return;
    char conditions[128] = "";
    if (!isnan(row->sm_clock_mhz))
        gb_append(conditions, sizeof conditions, "", ", %.0f MHz", row->sm_clock_mhz);
    double stated_mhz = stated_clock_mhz(exam);
    if (row->sm_clock_mhz < stated_mhz)
        gb_append(conditions, sizeof conditions, "", " of %.0f", stated_mhz);
    if (!isnan(row->temperature_c))
        gb_append(conditions, sizeof conditions, "", ", %.0f C", row->temperature_c);
    if (!isnan(row->power_w))
        gb_append(conditions, sizeof conditions, "", ", %.0f W", row->power_w);
    struct gb_finding *finding = gb_find(exam, severity, "throttles: it %s", what);
    gb_evidence(finding, "%s: %s%s", gb_case_name(exam->view, row),
                *row->throttle ? row->throttle : "no reason given", conditions);
    gb_remedy(finding, "%s", remedy);
}

/* A passive check has no rows, and goes by the flags of the survey. */
static void find_flag(const struct gb_exam *exam, unsigned flag, const char *name, enum gb_severity severity,
                      const char *what, const char *remedy)
{
    const struct gb_nvml_facts *nvml = &exam->device->nvml;
    if (exam->host->rows.count > 0 || !(nvml->throttle & flag))
        return;
    struct gb_finding *finding = gb_find(exam, severity, "throttles: it %s", what);
    gb_evidence(finding, "the driver reports %s now%s%s", name,
                isnan(nvml->temperature_c)
                    ? ""
                    : gb_arena_text(exam->view->arena, ", at %.0f C", nvml->temperature_c),
                nvml->throttle & GB_CLOCKS_IDLE ? ", while the card is idle" : "");
    gb_remedy(finding, "%s", remedy);
}

/*
 * A GeForce card or a laptop's boosts until it reaches its maker's temperature, and the driver then holds it
 * there with sw_thermal. This is the share of its highest clock that such a card keeps if it is sound; NaN
 * for any other card, which should never be so hot.
 */
static double held_clock_share(const struct gb_exam *exam, double temperature_c)
{
    if (temperature_c >= above_any_target_c)
        return NAN;
    const char *model = exam->card->first ? exam->card->first->device_name : exam->device->name;
    if (strcasestr(model, "Laptop") || strcasestr(model, "Max-Q Design"))
        return capped_clock_share;
    return gb_is_geforce(model) ? slowed_clock_share : NAN;
}

void gb_rule_overheating(const struct gb_exam *exam)
{
    static const char remedy[] = "check its fan, its heat sink and the air that reaches it";
    const struct gb_record *row = slowest_with(exam, "w_thermal"); /* sw_ or hw_ */
    double hottest_c = gb_tally(exam->card->rows, GB_COLUMN_temperature_c).max;
    if (row && !slowest_with(exam, "hw_thermal") &&
        row->sm_clock_mhz >= held_clock_share(exam, hottest_c) * stated_clock_mhz(exam))
        find_throttle(exam, row, GB_NOTE, "reaches its temperature limit, as such cards may under load",
                      "none; more air would make it faster");
    else
        find_throttle(exam, row, GB_PROBLEM, "overheats", remedy);
    const struct gb_nvml_facts *nvml = &exam->device->nvml;
    bool is_doubtful = nvml->throttle & GB_CLOCKS_IDLE ? !(nvml->temperature_c >= hot_idle_c)
                                                       : !isnan(held_clock_share(exam, nvml->temperature_c));
    find_flag(exam, GB_SW_THERMAL, "sw_thermal", is_doubtful ? GB_NOTE : GB_PROBLEM,
              is_doubtful ? "may be too hot" : "overheats", remedy);
    find_flag(exam, GB_HW_THERMAL, "hw_thermal", GB_PROBLEM, "overheats", remedy);
}

void gb_rule_power_brake(const struct gb_exam *exam)
{
    static const char what[] = "is told to slow down by the host's power supply",
                      remedy[] = "check the host's power supplies and cables";
    find_throttle(exam, slowest_with(exam, "power_brake"), GB_PROBLEM, what, remedy);
    find_flag(exam, GB_POWER_BRAKE, "power_brake", GB_PROBLEM, what, remedy);
}

/* Without a load of our own, a low clock proves nothing. Heat and the brake raise this flag too. */
void gb_rule_hardware_slowdown(const struct gb_exam *exam)
{
    static const char what[] = "slows itself in hardware";
    const struct gb_record *row = slowest_with(exam, "hw_slowdown");
    bool slowed = row && row->sm_clock_mhz < slowed_clock_share * highest_clock_mhz(exam);
    find_throttle(exam, row, slowed ? GB_PROBLEM : GB_NOTE, what, "check its cooling and its power cables");
    if (!(exam->device->nvml.throttle & (GB_HW_THERMAL | GB_POWER_BRAKE)))
        find_flag(exam, GB_HW_SLOWDOWN, "hw_slowdown", GB_NOTE, what,
                  "run `gpubench doctor` when the card is idle, to see whether it is slow");
}

/* A card may idle through copies, a latency and a command, and some say that they are capped while they idle.
 */
static bool works_sms(const struct gb_record *row)
{
    return gb_is_ok(row) && !gb_is_host_copy(row) && !*row->peer && !gb_is_latency(row) &&
           !gb_is_command(row);
}

void gb_rule_power_cap(const struct gb_exam *exam)
{
    const struct gb_record *row =
        slowest_in(gb_where(exam->view->arena, exam->card->rows, works_sms), "power_cap");
    double share = row && row->power_limit_w < small_card_w ? capped_small_clock_share : capped_clock_share;
    if (row && row->sm_clock_mhz < share * highest_clock_mhz(exam))
        find_throttle(
            exam, row, GB_PROBLEM, "runs far below its usual clock because of the power cap",
            "check its power limit and its power cables; a stuck power sensor needs a cold restart");
    else
        find_throttle(exam, row, GB_NOTE, "reaches its power limit, which is normal under load", "none");
}

/* A soak's products leave a card no reason to idle. */
static bool is_unexplained_load(const struct gb_record *row)
{
    return gb_is_ok(row) && gb_is_soak(row) && gb_is(row->kernel, "gemm") && !*row->throttle;
}

static bool gives_reason(const struct gb_record *row)
{
    return *row->throttle;
}

/*
 * A collapse that lasts for all of a case leaves it no good interval to be held to, but the clock compares
 * across cases. The flag of a power cap comes and goes, so no interval may have had a reason.
 */
static const struct gb_record *dropped_case(const struct gb_exam *exam)
{
    struct gb_arena *arena = exam->view->arena;
    struct gb_groups cases = gb_soaked_cases(exam);
    for (const struct gb_rows *rows = cases.at; rows && rows < cases.at + cases.count; rows++) {
        struct gb_rows run = gb_alike(arena, exam->card->rows, rows->at[0], GB_BY_RUN);
        if (works_sms(rows->at[0]) && gb_where(arena, *rows, gives_reason).count == 0 &&
            gb_tally(*rows, GB_COLUMN_sm_clock_mhz).max <
                dropped_clock_share * gb_tally(run, GB_COLUMN_sm_clock_mhz).max)
            return slowest_in(*rows, "");
    }
    return NULL;
}

void gb_rule_clocks_held(const struct gb_exam *exam)
{
    static const char remedy[] =
        "an administrator runs `nvidia-smi -rgc`; if that does not help, reset the card";
    const struct gb_record *row =
        slowest_in(gb_where(exam->view->arena, exam->card->rows, is_unexplained_load), "");
    if (row && row->sm_clock_mhz < idle_clock_share * highest_clock_mhz(exam))
        find_throttle(exam, row, GB_PROBLEM, "stays near its idle clock under load", remedy);
    else
        find_throttle(exam, dropped_case(exam), GB_PROBLEM, "loses half its clock under one load", remedy);
    find_throttle(exam, slowest_with(exam, "app_clocks"), GB_NOTE, "has its clocks set low",
                  "none if intended; else an administrator runs `nvidia-smi -rgc` and `nvidia-smi -rac`");
    find_throttle(exam, slowest_with(exam, "sync_boost"), GB_NOTE, "is held to the clocks of other cards",
                  "none if its sync boost group is intended");
    find_throttle(exam, slowest_with(exam, "display_clocks"), GB_NOTE,
                  "has its clocks limited by its display", "move the display to another card");
}
