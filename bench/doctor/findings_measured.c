/* What a card's own rows show. A comparison with NaN is false, so an unknown reading finds nothing. */
#include "bench/doctor/findings.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

/* Healthy cards reach 80 to 95% of their pins, and old ones with ECC in band about 65%. */
static const double least_pct_of_limit = 50;
/* Of the link's raw rate. Healthy hosts give 40 to 90%. */
static const double least_share_of_link = 0.25;
/* hw_slowdown also shows for an instant when clocks change; a real one halves the clock or worse. */
static const double slowed_clock_share = 0.6;

static const struct throttle {
    const char *name, *title;
    enum gb_severity severity;
    const char *remedy;
} throttles[] = {
    {"hw_thermal", "overheats", GB_PROBLEM, "check its fan, its heat sink and the air that reaches it"},
    {"sw_thermal", "overheats", GB_PROBLEM, "check its fan, its heat sink and the air that reaches it"},
    {"power_brake", "is braked by its power supply", GB_PROBLEM,
     "check the host's power supplies and cables"},
    {"hw_slowdown", "slows itself in hardware", GB_NOTE, "check its cooling and its power cables"},
    {"power_cap", "reaches its power limit", GB_NOTE, "none: this is normal under a heavy load"},
    {"app_clocks", "has its clocks set low", GB_NOTE,
     "none if intended; else an administrator runs `nvidia-smi -rgc` and `nvidia-smi -rac`"},
    {"sync_boost", "is held to the clocks of other cards", GB_NOTE,
     "none if its sync boost group is intended"},
    {"display_clocks", "is held back by its display", GB_NOTE, "move the display to another card"},
};

/* `speed_severity` is a note on a card that others were using. */
struct visit {
    struct gb_findings *findings;
    const struct gb_device *card;
    enum gb_severity speed_severity;
};

static void examine_status(const struct visit *visit, const struct gb_record *row)
{
    const char *label = visit->card->label;
    char name[64];
    struct gb_finding *finding;
    if (strcmp(row->status, "wrong") == 0) {
        finding = gb_find(visit->findings, GB_PROBLEM, "%s gives wrong results", label);
        gb_remedy(finding, "take it out of service, and distrust what it has computed lately");
    } else if (strcmp(row->status, "failed") == 0 || strcmp(row->status, "timeout") == 0) {
        finding = gb_find(visit->findings, GB_PROBLEM, "%s %s under load", label,
                          strcmp(row->status, "failed") == 0 ? "fails" : "hangs");
        gb_remedy(finding,
                  "unless the message names another cause, look for Xid lines in dmesg and reset it");
    } else if (strcmp(row->status, "skipped") == 0) {
        finding = gb_find(visit->findings, GB_NOTE, "%s was not fully measured", label);
    } else
        return;
    gb_evidence(finding, "%s: %s", gb_row_case(row, name, sizeof name), row->message);
}

static void examine_throttling(const struct visit *visit, const struct gb_record *row)
{
    const struct gb_device *card = visit->card;
    char conditions[128] = "", name[64];
    if (!isnan(row->sm_clock_mhz))
        gb_append(conditions, sizeof conditions, "", ", %.0f MHz", row->sm_clock_mhz);
    if (!isnan(row->sm_clock_mhz) && !isnan(card->nvml.max_sm_clock_mhz))
        gb_append(conditions, sizeof conditions, "", " of %.0f", card->nvml.max_sm_clock_mhz);
    if (!isnan(row->temperature_c))
        gb_append(conditions, sizeof conditions, "", ", %.0f C", row->temperature_c);
    if (!isnan(row->power_w))
        gb_append(conditions, sizeof conditions, "", ", %.0f W", row->power_w);
    bool slowed = row->sm_clock_mhz < slowed_clock_share * card->nvml.max_sm_clock_mhz;
    for (const struct throttle *reason = throttles; reason < throttles + GB_COUNT_OF(throttles); reason++) {
        if (!strstr(row->throttle, reason->name))
            continue;
        bool serious = slowed && strcmp(reason->name, "hw_slowdown") == 0;
        struct gb_finding *finding = gb_find(visit->findings, serious ? GB_PROBLEM : reason->severity,
                                             "%s throttles: it %s", card->label, reason->title);
        /* One of a load's many intervals is evidence enough. */
        if (!strstr(finding->evidence, gb_row_case(row, name, sizeof name)) || serious)
            gb_evidence(finding, "%s: %s%s", name, row->throttle, conditions);
        gb_remedy(finding, "%s", reason->remedy);
    }
}

static void examine_memory(const struct visit *visit, const struct gb_record *row)
{
    const char *label = visit->card->label;
    char name[64];
    if (row->ecc_errors > 0) {
        struct gb_finding *finding =
            gb_find(visit->findings, GB_PROBLEM, "%s makes ECC errors under load", label);
        gb_evidence(finding, "%s: %.0f new in %s", gb_row_case(row, name, sizeof name), row->ecc_errors,
                    gb_show_duration(row->window_s).text);
        gb_remedy(finding, "confirm with `gpubench --devices %s --soak 1h`, and have the card replaced",
                  label);
    }
    if (strcmp(row->kernel, "bandwidth") == 0 && strcmp(row->experiment, "solo") == 0 &&
        row->pct_of_limit < least_pct_of_limit) {
        struct gb_finding *finding = gb_find(visit->findings, visit->speed_severity,
                                             "%s has memory bandwidth far below its own limit", label);
        gb_evidence(finding, "%s: %s %s, %.0f%% of the %s that its memory clock and bus allow",
                    gb_row_case(row, name, sizeof name), gb_show_number(row->throughput).text, row->unit,
                    row->pct_of_limit, gb_show_number(100 * row->throughput / row->pct_of_limit).text);
        gb_remedy(finding, "look for throttling, lowered clocks (`nvidia-smi -q -d CLOCK`) and other users");
    }
}

/*
 * One way, in GB/s: a lane carries a quarter in the first generation, and about twice as much in each next.
 */
static double link_rate(double gen, double width)
{
    return width * 0.25 * pow(2, gen - 1);
}

/* The link is judged while it copies, since an idle card lowers it to save power. */
static void examine_link(const struct visit *visit, const struct gb_record *row)
{
    const struct gb_nvml_facts *nvml = &visit->card->nvml;
    const char *label = visit->card->label;
    char name[64];
    if (row->pcie_width < nvml->pcie_max_width) {
        struct gb_finding *finding = gb_find(visit->findings, GB_PROBLEM, "%s has a narrow PCIe link", label);
        gb_evidence(finding, "x%.0f while copying, and it can have x%.0f", row->pcie_width,
                    nvml->pcie_max_width);
        gb_remedy(finding, "reseat the card and its riser, and check how many lanes the slot is wired for");
    }
    if (row->pcie_gen < nvml->pcie_max_gen) {
        struct gb_finding *finding = gb_find(visit->findings, GB_PROBLEM, "%s has a slow PCIe link", label);
        gb_evidence(finding, "gen%.0f while copying, and card and host can have gen%.0f", row->pcie_gen,
                    nvml->pcie_max_gen);
        gb_remedy(finding, "reseat the card and its riser, and check the slot's speed in the firmware");
    }
    double rate = link_rate(row->pcie_gen, row->pcie_width);
    if (strcmp(row->experiment, "solo") == 0 && row->throughput < least_share_of_link * rate) {
        struct gb_finding *finding =
            gb_find(visit->findings, GB_NOTE, "%s copies far more slowly than its link allows", label);
        gb_evidence(finding, "%s: %s %s over gen%.0f x%.0f, which carries about %.0f",
                    gb_row_case(row, name, sizeof name), gb_show_number(row->throughput).text, row->unit,
                    row->pcie_gen, row->pcie_width, rate);
        gb_remedy(finding,
                  "look for a narrow link further up (`lspci -vv`), or a CPU mask far from the card");
    }
}

void gb_examine_measurements(struct gb_findings *findings, const struct gb_selection *selection,
                             const struct gb_records *records)
{
    for (int i = 0; i < selection->count; i++) {
        const struct gb_device *card = selection->devices[i];
        char why[sizeof card->users + 32];
        struct visit visit = {findings, card, gb_device_busy(card, why, sizeof why) ? GB_NOTE : GB_PROBLEM};
        for (size_t r = 0; card->usable && r < records->count; r++) {
            const struct gb_record *row = &records->rows[r];
            if (!gb_row_is_of(row, card))
                continue;
            examine_status(&visit, row);
            examine_throttling(&visit, row);
            examine_memory(&visit, row);
            if (gb_is_host_copy(row) && !isnan(row->throughput))
                examine_link(&visit, row);
        }
    }
}
