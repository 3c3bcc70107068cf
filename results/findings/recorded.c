#include "results/findings/recorded.h"

#include <math.h>
#include <string.h>

#include "common/text.h"

static const char evidence_mark[] = ". Evidence: ", remedy_mark[] = ". Remedy: ", line_mark[] = " | ";

/* A check with no load has no other row from which to tell that the driver said nothing of a card. */
static const char *details_of(const struct gb_finding *finding, const struct gb_device *device)
{
    bool has_readings = device->is_cpu || device->nvml.knows_throttle || !isnan(device->nvml.ecc_uncorrected);
    return has_readings || !gb_is(finding->id, "no-load") ? "" : "driver_readings=0";
}

int gb_record_finding(struct gb_records *records, struct gb_record origin, const struct gb_finding *finding,
                      struct gb_error *err)
{
    char message[2 * sizeof *finding], line[sizeof finding->evidence];
    gb_copy_text(message, sizeof message, finding->summary);
    const char *mark = evidence_mark;
    for (const char *at = finding->evidence; gb_next_item(&at, '\n', line, sizeof line); mark = line_mark)
        gb_append(message, sizeof message, mark, "%s", line);
    if (*finding->remedy)
        gb_append(message, sizeof message, remedy_mark, "%s", finding->remedy);
    origin.finding = finding->id;
    origin.message = message;
    origin.status = finding->severity == GB_PROBLEM ? origin.status : "skipped";
    for (size_t i = 0; i < finding->card_count; i++) {
        const struct gb_device *device = finding->cards[i]->device;
        origin.device = device->label;
        origin.device_name = device->name;
        origin.device_uuid = device->uuid;
        origin.pci = device->pci;
        origin.details = details_of(finding, device);
        if (gb_records_add(records, &origin, err) < 0)
            return -1;
    }
    return finding->card_count > 0 ? 0 : gb_records_add(records, &origin, err);
}

/* Ends `text` at the mark, and returns what follows it: "" if there is no mark. */
static char *split_at(char *text, const char *mark)
{
    char *found = strstr(text, mark);
    if (!found)
        return text + strlen(text);
    *found = '\0';
    return found + strlen(mark);
}

static void restore(struct gb_exam exam, const struct gb_record *row)
{
    char message[2 * sizeof(struct gb_finding)];
    gb_copy_text(message, sizeof message, *row->message ? row->message : row->finding);
    char *remedy = split_at(message, remedy_mark), *evidence = split_at(message, evidence_mark);
    exam.rule = &(struct gb_rule){.id = row->finding};
    struct gb_finding *finding = gb_find(&exam, GB_PROBLEM, "%s", message);
    for (char *rest; *evidence; evidence = rest) {
        rest = split_at(evidence, line_mark);
        gb_evidence(finding, "%s", evidence);
    }
    gb_remedy(finding, "%s", remedy);
    for (size_t i = 0; gb_names_card(row) && i < exam.host->card_count; i++)
        if (gb_same(exam.host->cards[i].first, row, GB_BY_UUID))
            gb_involve(finding, &exam.host->cards[i]);
}

void gb_restore_findings(const struct gb_exam *exam)
{
    for (size_t i = 0; i < exam->host->rows.count; i++)
        if (gb_is_finding(exam->host->rows.at[i]) && gb_is_fault(exam->host->rows.at[i]))
            restore(*exam, exam->host->rows.at[i]);
    for (struct gb_finding *finding = exam->host->findings; finding; finding = finding->next)
        finding->is_restored = true;
}
