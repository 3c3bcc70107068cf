#include "bench/doctor/findings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/escape.h"
#include "results/table.h"

static struct gb_finding *make_room(struct gb_findings *findings)
{
    if (findings->count == findings->capacity) {
        int capacity = 2 * findings->capacity + 16;
        struct gb_finding *items = reallocarray(findings->items, (size_t)capacity, sizeof *items);
        if (!items) {
            findings->out_of_memory = true;
            return &findings->overflow;
        }
        findings->items = items;
        findings->capacity = capacity;
    }
    return &findings->items[findings->count++];
}

struct gb_finding *gb_find(struct gb_findings *findings, enum gb_severity severity, const char *format, ...)
{
    struct gb_finding fresh = {.severity = severity};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.title, sizeof fresh.title, format, arguments);
    va_end(arguments);
    for (int i = 0; i < findings->count; i++) {
        struct gb_finding *earlier = &findings->items[i];
        if (strcmp(earlier->title, fresh.title) != 0)
            continue;
        if (severity > earlier->severity)
            earlier->severity = severity;
        return earlier;
    }
    struct gb_finding *finding = make_room(findings);
    *finding = fresh;
    return finding;
}

void gb_evidence(struct gb_finding *finding, const char *format, ...)
{
    char line[sizeof finding->evidence], known[sizeof finding->evidence];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (const char *cursor = finding->evidence; gb_next_item(&cursor, '\n', known, sizeof known);)
        if (strcmp(known, line) == 0)
            return;
    gb_append(finding->evidence, sizeof finding->evidence, "\n", "%s", line);
}

void gb_remedy(struct gb_finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->remedy, sizeof finding->remedy, format, arguments);
    va_end(arguments);
}

bool gb_row_is_of(const struct gb_record *row, const struct gb_device *card)
{
    return strcmp(row->scope, "tenant") == 0 && strcmp(row->device, card->label) == 0;
}

const char *gb_row_case(const struct gb_record *row, char *text, size_t size)
{
    char value[16];
    gb_copy_text(text, size, row->kernel);
    if (gb_pair_text(row->params, "op", value, sizeof value))
        gb_append(text, size, " ", "op=%s", value);
    else if (gb_pair_text(row->params, "type", value, sizeof value))
        gb_append(text, size, " ", "type=%s", value);
    return text;
}

int gb_findings_count(const struct gb_findings *findings, enum gb_severity severity)
{
    int count = 0;
    for (int i = 0; i < findings->count; i++)
        count += findings->items[i].severity == severity;
    return count;
}

static void print_lines(const char *heading, const char *lines, FILE *out)
{
    char line[2 * GB_MESSAGE_SIZE];
    for (const char *cursor = *lines ? lines : NULL; gb_next_item(&cursor, '\n', line, sizeof line);
         heading = "") {
        fprintf(out, "    %-10s", heading);
        gb_put_terminal(out, line);
        fputc('\n', out);
    }
}

static void print_all(const struct gb_findings *findings, enum gb_severity severity, FILE *out)
{
    for (int i = 0; i < findings->count; i++) {
        const struct gb_finding *finding = &findings->items[i];
        if (finding->severity != severity)
            continue;
        fputc('\n', out);
        gb_print_toned(out, severity == GB_PROBLEM ? GB_TONE_BAD : GB_TONE_WARNING,
                       severity == GB_PROBLEM ? "Problem: " : "Note: ");
        gb_print_toned(out, GB_TONE_STRONG, finding->title);
        fputc('\n', out);
        print_lines("Evidence:", finding->evidence, out);
        print_lines("Remedy:", finding->remedy, out);
    }
}

int gb_findings_print(const struct gb_findings *findings, bool problems_only, FILE *out, struct gb_error *err)
{
    print_all(findings, GB_PROBLEM, out);
    if (!problems_only)
        print_all(findings, GB_NOTE, out);
    return findings->out_of_memory ? gb_fail(err, GB_CAUSE_MEMORY, "out of host memory for the findings") : 0;
}

void gb_findings_free(struct gb_findings *findings)
{
    free(findings->items);
    *findings = (struct gb_findings){0};
}
