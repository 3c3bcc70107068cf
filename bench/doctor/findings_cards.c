/* What the inventory alone shows. A comparison with NaN is false, so an unknown reading finds nothing. */
#include "bench/doctor/findings.h"

#include <math.h>
#include <string.h>

/* `id` is the card as `nvidia-smi -i` takes it. */
struct patient {
    struct gb_findings *findings;
    const struct gb_device *card;
    const struct gb_nvml_facts *nvml;
    const char *label;
    char id[24];
};

/* A refusal reads "what is the case; what to do about it". */
static void quote_refusal(struct gb_finding *finding, const struct gb_error *refusal)
{
    const char *remedy = strstr(refusal->message, "; ");
    gb_evidence(finding, "%.*s", remedy ? (int)(remedy - refusal->message) : GB_MESSAGE_SIZE,
                refusal->message);
    if (remedy)
        gb_remedy(finding, "%s", remedy + strlen("; "));
}

static void examine_access(const struct patient *p)
{
    const struct gb_device *card = p->card;
    bool prohibited = strcmp(card->compute_mode, "prohibited") == 0;
    bool shows_desktop = p->nvml->display == 1 || card->cuda.watchdog == 1;
    /* Sites prohibit a display card on purpose, to keep jobs off it. */
    if (prohibited)
        quote_refusal(gb_find(p->findings, shows_desktop ? GB_NOTE : GB_PROBLEM,
                              "%s is prohibited from computing", p->label),
                      &card->refusal);
    else if (!card->usable)
        quote_refusal(gb_find(p->findings, GB_PROBLEM,
                              card->refusal.cause == GB_CAUSE_FAULT ? "%s does not answer"
                                                                    : "%s has no machine code in this build",
                              p->label),
                      &card->refusal);
    if (strcmp(card->compute_mode, "exclusive") == 0) {
        struct gb_finding *finding = gb_find(p->findings, GB_NOTE, "%s is in exclusive mode", p->label);
        gb_evidence(finding, "CUDA allows one process on it at a time; threads and MPS can still share it");
        gb_remedy(finding, "none if intended; else an administrator runs `nvidia-smi -i %s -c DEFAULT`",
                  p->id);
    }
    char why[sizeof card->users + 32];
    if (gb_device_busy(card, why, sizeof why)) {
        struct gb_finding *finding = gb_find(p->findings, GB_NOTE, "%s is not idle", p->label);
        gb_evidence(finding, "it is %s, so its speeds are not held against it", why);
        gb_remedy(finding, "run doctor again when it is idle");
    }
    if (card->cuda.watchdog == 1) {
        struct gb_finding *finding = gb_find(p->findings, GB_NOTE, "%s has a display watchdog", p->label);
        gb_evidence(finding, "CUDA says that the driver ends any launch that lasts a few seconds");
        gb_remedy(finding, "keep launches short, as gpubench does, or move the display to another card");
    }
}

static void examine_pending(const struct patient *p, const char *setting, const char *flag, double now,
                            double pending)
{
    if (isnan(now) || isnan(pending) || now == pending)
        return;
    struct gb_finding *finding =
        gb_find(p->findings, GB_PROBLEM, "%s has a pending %s change", p->label, setting);
    gb_evidence(finding, "NVML says %s is %s now, and %s after the next reboot", setting, now ? "on" : "off",
                pending ? "on" : "off");
    gb_remedy(finding, "reboot to apply it, or an administrator cancels it with `nvidia-smi -i %s %s %.0f`",
              p->id, flag, now);
}

static void examine_ecc_sources(const struct patient *p)
{
    double cuda = p->card->cuda.ecc, nvml = p->nvml->ecc;
    bool contradict = !isnan(cuda) && !isnan(nvml) && cuda != nvml;
    if (!contradict && !(cuda == 1 && p->nvml->ecc_unsupported))
        return;
    struct gb_finding *finding = gb_find(p->findings, contradict ? GB_PROBLEM : GB_NOTE,
                                         "CUDA and NVML disagree about ECC on %s", p->label);
    gb_evidence(finding, "CUDA says %s; NVML says %s", cuda ? "on" : "off",
                p->nvml->ecc_unsupported ? "not supported" : p->card->ecc);
    gb_remedy(finding,
              "do not rely on ECC there until they agree: check `nvidia-smi -i %s -q -d ECC`, reboot, then "
              "reinstall the driver. A virtual GPU may just lack the reading",
              p->id);
}

static void examine_ecc_counts(const struct patient *p)
{
    const struct gb_nvml_facts *nvml = p->nvml;
    if (!(nvml->ecc_uncorrected > 0 || nvml->ecc_corrected > 0 || nvml->ecc_lifetime_uncorrected > 0))
        return;
    bool serious = nvml->ecc_uncorrected > 0;
    struct gb_finding *finding =
        gb_find(p->findings, serious ? GB_PROBLEM : GB_NOTE, "%s has had ECC errors", p->label);
    if (serious)
        gb_evidence(finding, "%.0f uncorrected since the driver was loaded", nvml->ecc_uncorrected);
    if (nvml->ecc_corrected > 0)
        gb_evidence(finding, "%.0f corrected since the driver was loaded", nvml->ecc_corrected);
    if (nvml->ecc_lifetime_uncorrected > 0)
        gb_evidence(finding, "%.0f uncorrected in the card's life", nvml->ecc_lifetime_uncorrected);
    if (serious)
        gb_remedy(finding, "drain the card and reset it (`nvidia-smi -i %s -r`); replace it if they return",
                  p->id);
    else
        gb_remedy(finding, "see whether the count grows: `gpubench --devices %s --soak 1h`", p->label);
}

static void examine_repairs(const struct patient *p)
{
    const struct gb_nvml_facts *nvml = p->nvml;
    if (nvml->remap_failed == 1) {
        struct gb_finding *finding =
            gb_find(p->findings, GB_PROBLEM, "%s has bad memory rows that cannot be remapped", p->label);
        gb_evidence(finding, "NVML reports a remapping failure, after %.0f remapped rows",
                    nvml->rows_remapped);
        gb_remedy(finding, "take the card out of service and have it replaced");
    } else if (nvml->remap_pending == 1 || nvml->retirement_pending == 1) {
        struct gb_finding *finding =
            gb_find(p->findings, GB_PROBLEM, "%s is still using bad memory", p->label);
        gb_evidence(finding, "NVML says that %s at the next reset",
                    nvml->remap_pending == 1 ? "rows will be remapped" : "pages will be retired");
        gb_remedy(finding, "drain the card, then an administrator runs `nvidia-smi -i %s -r` or reboots",
                  p->id);
    } else if (nvml->rows_remapped > 0) {
        struct gb_finding *finding = gb_find(p->findings, GB_NOTE, "%s has remapped rows", p->label);
        gb_evidence(finding, "%.0f bad memory rows have been replaced by spares", nvml->rows_remapped);
        gb_remedy(finding, "none, unless `nvidia-smi -i %s -q -d ROW_REMAPPER` shows the count growing",
                  p->id);
    }
}

static void examine_limits(const struct patient *p)
{
    const struct gb_nvml_facts *nvml = p->nvml;
    if (nvml->power_limit_w < nvml->default_power_limit_w) {
        struct gb_finding *finding = gb_find(p->findings, GB_NOTE, "%s has a lowered power limit", p->label);
        gb_evidence(finding, "%.0f W, and its default is %.0f W", nvml->power_limit_w,
                    nvml->default_power_limit_w);
        gb_remedy(finding, "none if intended; else an administrator runs `nvidia-smi -i %s -pl %.0f`", p->id,
                  nvml->default_power_limit_w);
    }
    if (nvml->pcie_max_gen < nvml->pcie_card_max_gen) {
        struct gb_finding *finding =
            gb_find(p->findings, GB_NOTE, "%s is in a slower slot than it could use", p->label);
        gb_evidence(finding, "the card supports PCIe gen%.0f, and this host gives it gen%.0f at most",
                    nvml->pcie_card_max_gen, nvml->pcie_max_gen);
        gb_remedy(finding,
                  "if host transfers matter, use a newer slot, or raise its generation in the firmware");
    }
}

static void examine_host(struct gb_findings *findings, const struct gb_machine *machine)
{
    if (machine->gpu_count > 0 && *machine->no_nvml.message) {
        bool hung = machine->no_nvml.cause != GB_CAUSE_UNSUPPORTED;
        struct gb_finding *finding =
            gb_find(findings, hung ? GB_PROBLEM : GB_NOTE,
                    "without NVML, ECC errors, links and throttling were not examined");
        gb_remedy(finding,
                  "make nvidia-smi work here; in a container, grant the driver's `utility` capability");
        quote_refusal(finding, &machine->no_nvml);
    }
    for (int i = 0; i < machine->hidden_count; i++) {
        const struct gb_device *card = &machine->hidden[i];
        struct gb_finding *finding =
            gb_find(findings, card->refusal.cause == GB_CAUSE_FAULT ? GB_PROBLEM : GB_NOTE,
                    "CUDA does not see nvidia-smi's card %.0f", card->nvml.index);
        if (*card->uuid)
            gb_evidence(finding, "%s, %s, at %s", card->name, card->uuid, card->pci);
        gb_remedy(finding, "none if intended");
        quote_refusal(finding, &card->refusal);
    }
}

void gb_examine_cards(struct gb_findings *findings, const struct gb_machine *machine,
                      const struct gb_selection *selection)
{
    examine_host(findings, machine);
    for (int i = 0; i < selection->count; i++) {
        const struct gb_device *card = selection->devices[i];
        struct patient patient = {findings, card, &card->nvml, card->label, ""};
        gb_device_smi_id(card, patient.id, sizeof patient.id);
        examine_access(&patient);
        examine_ecc_sources(&patient);
        examine_pending(&patient, "ECC", "-e", card->nvml.ecc, card->nvml.ecc_pending);
        examine_pending(&patient, "MIG", "-mig", card->nvml.mig, card->nvml.mig_pending);
        examine_ecc_counts(&patient);
        examine_repairs(&patient);
        examine_limits(&patient);
    }
}
