/* Cards of one model should be alike. */
#include "bench/doctor/findings.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

#define FIELD(path) offsetof(struct gb_device, path)

static const char clock_remedy[] =
    "compare `nvidia-smi -q -d CLOCK` and the cards' firmware; `nvidia-smi -rac` resets application clocks";

static const struct setting {
    const char *topic, *name, *unit;
    size_t offset;
    double scale;
    const char *remedy;
} settings[] = {
    {"power limit", "power limit", "W", FIELD(power_limit_w), 1,
     "an administrator sets one limit on each: `nvidia-smi -i N -pl WATTS`"},
    {"clocks", "highest SM clock", "MHz", FIELD(nvml.max_sm_clock_mhz), 1, clock_remedy},
    {"clocks", "highest memory clock", "MHz", FIELD(nvml.max_memory_clock_mhz), 1, clock_remedy},
    {"clocks", "application SM clock", "MHz", FIELD(nvml.application_sm_clock_mhz), 1, clock_remedy},
    {"clocks", "application memory clock", "MHz", FIELD(nvml.application_memory_clock_mhz), 1, clock_remedy},
    {"clocks", "CUDA's SM clock", "MHz", FIELD(cuda.sm_clock_khz), 1e-3, clock_remedy},
    {"clocks", "CUDA's memory clock", "MHz", FIELD(cuda.memory_clock_khz), 1e-3, clock_remedy},
};

/* The selected cards of one model. */
struct family {
    const struct gb_device *cards[GB_MAX_DEVICES];
    int count;
};

/* A reading of one card in words, or "" if there is none. */
struct reading {
    char text[64];
};

/*
 * If the known readings differ, adds a line of evidence for each value, with the cards that have it. Returns
 * the finding, or NULL if they are alike.
 */
static struct gb_finding *contrast(struct gb_findings *findings, const struct family *family,
                                   const char *topic, const struct reading *readings)
{
    const char *known = "";
    bool differ = false;
    for (int i = 0; i < family->count; i++) {
        differ |= *known && *readings[i].text && strcmp(known, readings[i].text) != 0;
        known = *known ? known : readings[i].text;
    }
    if (!differ)
        return NULL;
    struct gb_finding *finding =
        gb_find(findings, GB_PROBLEM, "identical cards (%s) differ in %s", family->cards[0]->name, topic);
    for (int i = 0; i < family->count; i++) {
        char labels[256] = "";
        for (int j = 0; j < family->count; j++)
            if (strcmp(readings[i].text, readings[j].text) == 0)
                gb_append(labels, sizeof labels, " ", "%s", family->cards[j]->label);
        if (*readings[i].text)
            gb_evidence(finding, "%s: %s", labels, readings[i].text);
    }
    return finding;
}

static void contrast_setting(struct gb_findings *findings, const struct family *family,
                             const struct setting *setting)
{
    struct reading readings[GB_MAX_DEVICES] = {0};
    for (int i = 0; i < family->count; i++) {
        double value = *(const double *)((const char *)family->cards[i] + setting->offset) * setting->scale;
        if (!isnan(value))
            snprintf(readings[i].text, sizeof readings[i].text, "%s %.0f %s", setting->name, value,
                     setting->unit);
    }
    struct gb_finding *finding = contrast(findings, family, setting->topic, readings);
    if (finding)
        gb_remedy(finding, "%s", setting->remedy);
}

static const char *ecc_in_words(double ecc)
{
    if (isnan(ecc))
        return "nothing";
    return ecc ? "on" : "off";
}

static void contrast_ecc(struct gb_findings *findings, const struct family *family)
{
    /* NVML's silence about one card is no difference, so its word counts only if it has one for each. */
    bool nvml_speaks = true;
    for (int i = 0; i < family->count; i++)
        nvml_speaks &= family->cards[i]->nvml.ecc_unsupported || !isnan(family->cards[i]->nvml.ecc);
    struct reading readings[GB_MAX_DEVICES] = {0};
    for (int i = 0; i < family->count; i++) {
        const struct gb_device *card = family->cards[i];
        char *text = readings[i].text;
        if (!isnan(card->cuda.ecc))
            gb_append(text, sizeof readings[i].text, "", "CUDA says %s", ecc_in_words(card->cuda.ecc));
        if (nvml_speaks)
            gb_append(text, sizeof readings[i].text, "; ", "NVML says %s",
                      card->nvml.ecc_unsupported ? "not supported" : ecc_in_words(card->nvml.ecc));
    }
    struct gb_finding *finding = contrast(findings, family, "ECC", readings);
    if (finding)
        gb_remedy(finding, "an administrator runs `nvidia-smi -i N -e 1` on the odd one and reboots; if NVML "
                           "says not supported, compare the cards' firmware in `nvidia-smi -q`");
}

/* This card's row for the same case and experiment as `like`, if it was measured while the card was ours. */
static const struct gb_record *counterpart(const struct gb_records *records, const struct gb_record *like,
                                           const struct gb_device *card)
{
    const struct gb_record *best = NULL;
    char why[sizeof card->users + 32];
    if (gb_device_busy(card, why, sizeof why))
        return NULL;
    for (const struct gb_record *row = records->rows; row < records->rows + records->count; row++)
        if (gb_row_is_of(row, card) && row->throughput > (best ? best->throughput : 0) &&
            strcmp(row->experiment, like->experiment) == 0 && strcmp(row->kernel, like->kernel) == 0 &&
            strcmp(row->params, like->params) == 0)
            best = row;
    return best;
}

/* The loss must lie beyond both intervals, so that noise finds nothing. */
static void contrast_speed(struct gb_findings *findings, const struct family *family,
                           const struct gb_records *records, const struct gb_record *own)
{
    const struct gb_record *best = own;
    for (int i = 0; i < family->count; i++) {
        const struct gb_record *other = counterpart(records, own, family->cards[i]);
        if (other && other->throughput > best->throughput)
            best = other;
    }
    if (!(own->ci_high < (1 - gb_twin_tolerance(own)) * best->ci_low))
        return;
    char name[64];
    struct gb_finding *finding =
        gb_find(findings, GB_PROBLEM, "%s is slower than an identical card", own->device);
    gb_evidence(finding, "%s (%s): %s %s, %.0f%% below the %s of %s", gb_row_case(own, name, sizeof name),
                own->experiment, gb_show_number(own->throughput).text, own->unit,
                100 * (1 - own->throughput / best->throughput), gb_show_number(best->throughput).text,
                best->device);
    gb_remedy(finding, "see to its other findings first; then swap the two cards, to tell card from slot");
}

static void examine_family(struct gb_findings *findings, const struct family *family,
                           const struct gb_records *records)
{
    contrast_ecc(findings, family);
    for (size_t i = 0; i < GB_COUNT_OF(settings); i++)
        contrast_setting(findings, family, &settings[i]);
    for (size_t r = 0; r < records->count; r++) {
        const struct gb_record *row = &records->rows[r];
        /* Cards that copy at once contend for the host, and unevenly. */
        if (gb_is_host_copy(row) && strcmp(row->experiment, "solo") != 0)
            continue;
        for (int i = 0; i < family->count; i++)
            if (gb_row_is_of(row, family->cards[i]) && counterpart(records, row, family->cards[i]) == row)
                contrast_speed(findings, family, records, row);
    }
}

void gb_examine_twins(struct gb_findings *findings, const struct gb_selection *selection,
                      const struct gb_records *records)
{
    for (int i = 0; i < selection->count; i++) {
        const struct gb_device *card = selection->devices[i];
        struct family family = {0};
        for (int j = 0; j < selection->count; j++) {
            const struct gb_device *other = selection->devices[j];
            /* Some names cover two sizes of chip. */
            if (strcmp(other->name, card->name) == 0 && other->cuda.sms == card->cuda.sms)
                family.cards[family.count++] = other;
        }
        if (family.count > 1 && family.cards[0] == card)
            examine_family(findings, &family, records);
    }
}
