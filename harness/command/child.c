#include "harness/command/child.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "harness/command/folder.h"
#include "harness/command/metric.h"
#include "harness/process/guardian.h"
#include "harness/process/tree.h"
#include "results/escape.h"

enum {
    PLACEHOLDERS = 4,
    LOG_TAIL_BYTES = 320,
};

static const struct {
    const char *text, *variable;
} placeholders[PLACEHOLDERS] = {
    {"{tenant}", "GPUBENCH_TENANT"},
    {"{device}", "GPUBENCH_DEVICE"},
    {"{cores}", "GPUBENCH_CORES"},
    {"{job}", "GPUBENCH_JOB"},
};

/* In the order of the placeholders. */
struct values {
    char text[PLACEHOLDERS][32];
};

static int cores_of(const struct gb_child_command *child)
{
    return child->order.place.cores > 0 ? child->order.place.cores : 1;
}

static struct values values_of(const struct gb_child_command *child)
{
    struct values values;
    snprintf(values.text[0], sizeof values.text[0], "%d", child->tenant->number);
    snprintf(values.text[1], sizeof values.text[1], "%s", child->tenant->device->label);
    snprintf(values.text[2], sizeof values.text[2], "%d", cores_of(child));
    snprintf(values.text[3], sizeof values.text[3], "%d", child->job);
    return values;
}

/* Any other text in braces stays as it is. */
void gb_child_command_expand(FILE *out, const char *text, const struct gb_child_command *child)
{
    struct values values = values_of(child);
    while (*text) {
        int i = 0;
        while (i < PLACEHOLDERS && strncmp(text, placeholders[i].text, strlen(placeholders[i].text)) != 0)
            i++;
        if (i < PLACEHOLDERS) {
            fputs(values.text[i], out);
            text += strlen(placeholders[i].text);
        } else {
            if (child->is_shell_line && text[0] == '$' && text[1] == '{')
                fputc(*text++, out);
            fputc(*text++, out);
        }
    }
    fputc('\0', out);
}

/* Expands a path into PATH_MAX bytes. A relative one is taken from `directory`, unless that is "". */
static int locate(char *path, const char *directory, const char *text, const struct gb_child_command *child,
                  struct gb_error *err)
{
    FILE *out = fmemopen(path, PATH_MAX, "w");
    if (!out)
        return gb_fail(err, GB_CAUSE_FAULT, "out of memory");
    if (*directory && *text != '/')
        fprintf(out, "%s/", directory);
    gb_child_command_expand(out, text, child);
    return fclose(out) == 0 ? 0 : gb_fail(err, GB_CAUSE_USAGE, "the path %.80s... is too long", text);
}

/* A program such as ./md is the working copy's own if it has one, else the one where the user stands. */
static int locate_program(char *path, const char *program, const struct gb_child_command *child,
                          struct gb_error *err)
{
    if (!*child->order.directory || !strchr(program, '/'))
        return locate(path, "", program, child, err);
    if (locate(path, child->order.directory, program, child, err) < 0)
        return -1;
    char here[PATH_MAX];
    return gb_can_run(path) || !getcwd(here, sizeof here) ? 0 : locate(path, here, program, child, err);
}

static int send_order(struct gb_child_command *child, char *const *arguments, struct gb_error *err)
{
    char program[PATH_MAX], *text = NULL;
    if (locate_program(program, arguments[0], child, err) < 0)
        return -1;
    FILE *out = open_memstream(&text, &child->order.argument_bytes);
    if (!out)
        return gb_fail(err, GB_CAUSE_FAULT, "out of memory");
    fprintf(out, "%s%c", program, '\0');
    while (*++arguments)
        gb_child_command_expand(out, *arguments, child);
    int status = 0, socket = child->guardian.socket;
    if (fclose(out) != 0 || child->order.argument_bytes > GB_CHILD_ARGUMENT_BYTES)
        status = gb_fail(err, GB_CAUSE_USAGE, "the command is longer than %d KiB; put it in a script",
                         GB_CHILD_ARGUMENT_BYTES / 1024);
    else if (!gb_send(socket, &child->order, sizeof child->order) ||
             !gb_send(socket, text, child->order.argument_bytes))
        status = gb_fail(err, GB_CAUSE_FAULT, "its guardian process died as it started");
    free(text);
    return status;
}

static void write_settings(FILE *out, const struct gb_child_command *child, const struct gb_mps *mps)
{
    fprintf(out, "CUDA_VISIBLE_DEVICES=%s%c", child->tenant->device->uuid, '\0');
    fprintf(out, "OMP_NUM_THREADS=%d%c", cores_of(child), '\0');
    struct values values = values_of(child);
    for (int i = 0; i < PLACEHOLDERS; i++)
        fprintf(out, "%s=%s%c", placeholders[i].variable, values.text[i], '\0');
    if (*child->order.directory)
        fprintf(out, "PWD=%s%c", child->order.directory, '\0');
    for (const char *const *setting = gb_mps_settings(mps); *setting; setting++)
        fprintf(out, "%s%c", *setting, '\0');
    if (child->tenant->mps_setting)
        fprintf(out, "%s%c", child->tenant->mps_setting, '\0');
    /* Its figures are needed as it prints them, and Python holds back what it writes to a file. */
    if (child->tenant->is_neighbour)
        fprintf(out, "PYTHONUNBUFFERED=1%c", '\0');
}

int gb_child_command_order(struct gb_child_command *child, char *const *arguments, const struct gb_mps *mps,
                           struct gb_error *err)
{
    struct gb_child_order *order = &child->order;
    FILE *out = fmemopen(order->settings, sizeof order->settings, "w");
    if (!out)
        return gb_fail(err, GB_CAUSE_FAULT, "out of memory");
    write_settings(out, child, mps);
    order->setting_bytes = (size_t)ftell(out);
    fclose(out);
    gb_copy_text(order->mps_folder, sizeof order->mps_folder, mps ? gb_mps_folder(mps) : "");
    order->is_neighbour = child->tenant->is_neighbour;
    char unasked;
    if (child->guardian.pid && gb_receive(child->guardian.socket, &unasked, 1, 0) == 0)
        gb_guardian_reap(&child->guardian); /* someone killed it while it was idle */
    if (!child->guardian.pid && gb_child_spawn(&child->guardian, "command-guardian", NULL, err) < 0)
        return -1;
    return send_order(child, arguments, err);
}

/* The job's number is that of the first log that is not there yet, so no log is ever overwritten. */
static int claim_job(struct gb_child_command *child, const char *folder, struct gb_error *err)
{
    char *log = child->order.log;
    for (child->job = 0;; child->job++) {
        snprintf(log, sizeof child->order.log, "%s/job-%d.log", folder, child->job);
        int file = open(log, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0)
            return close(file);
        if (errno != EEXIST)
            return gb_fail(err, GB_CAUSE_USAGE, "cannot write %s: %s", log, strerror(errno));
    }
}

static int make_directory(struct gb_child_command *child, const char *workdir, const char *log_folder,
                          struct gb_error *err)
{
    char folder[PATH_MAX];
    if (!realpath(log_folder, folder))
        return gb_fail(err, GB_CAUSE_USAGE, "cannot use %s: %s", log_folder, strerror(errno));
    snprintf(child->order.directory, sizeof child->order.directory, "%s/job-%d", folder, child->job);
    return gb_copy_folder(workdir, child->order.directory, folder, err);
}

static struct timespec last_change(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_ctim : (struct timespec){0};
}

int gb_child_command_prepare(struct gb_child_command *child, const char *log_folder, const struct gb_mps *mps,
                             struct gb_error *err)
{
    const struct gb_command *command = child->tenant->workload->command;
    child->is_shell_line = command->is_neighbour;
    if (gb_make_folders(log_folder, err) < 0 || claim_job(child, log_folder, err) < 0)
        return -1;
    if (command->workdir && make_directory(child, command->workdir, log_folder, err) < 0)
        return -1;
    gb_copy_text(child->metric_path, sizeof child->metric_path, child->order.log);
    if (command->metric_file) {
        if (locate(child->metric_path, child->order.directory, command->metric_file, child, err) < 0)
            return -1;
        child->metric_changed = last_change(child->metric_path);
    }
    return gb_child_command_order(child, command->arguments, mps, err);
}

int gb_child_command_read_metric(struct gb_child_command *child, struct gb_error *err)
{
    const struct gb_command *command = child->tenant->workload->command;
    if (child->is_metric_read)
        return 0;
    child->is_metric_read = true;
    child->metric = NAN;
    if (!command->metric)
        return 0;
    struct timespec before = child->metric_changed, after = last_change(child->metric_path);
    if (before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec)
        return gb_fail(err, GB_CAUSE_COMMAND, "did not write its --metric-file, %s", child->metric_path);
    return gb_read_metric(child->metric_path, command->metric, &child->metric, err);
}

/* The deadline goes by the guardian's clock readings, so that a run that ended just too late is late. */
int gb_child_command_poll(struct gb_child_command *child, double timeout_s, struct gb_error *err)
{
    struct gb_child_report *report = &child->report;
    ssize_t bytes = 1;
    while (report->stage < GB_CHILD_ENDED && bytes > 0)
        bytes = gb_receive(child->guardian.socket, report, sizeof *report, 0);
    if (bytes == 0 && report->stage == GB_CHILD_STARTED)
        kill(-report->pid, SIGKILL);
    if (bytes == 0)
        return gb_fail(err, GB_CAUSE_FAULT, "its guardian process died");
    if (report->stage == GB_CHILD_FAILED)
        return gb_fail(err, report->error.cause, "%s", report->error.message);
    char how[64];
    if (report->stage == GB_CHILD_ENDED && report->wait_status != 0)
        return gb_fail(err, GB_CAUSE_COMMAND, "%s", gb_describe_exit(report->wait_status, how, sizeof how));
    double end_s = report->stage == GB_CHILD_ENDED ? report->end_s : gb_now_s();
    if (timeout_s > 0 && report->stage >= GB_CHILD_STARTED && end_s - report->start_s > timeout_s)
        return gb_fail(err, GB_CAUSE_TIMEOUT, "ran past the --timeout of %s",
                       gb_show_duration(timeout_s).text);
    return 0;
}

/* Returns where the text starts in `tail`: at a whole line, if there is one. */
static char *read_tail(const char *path, char tail[LOG_TAIL_BYTES + 1])
{
    size_t size = 0;
    FILE *log = fopen(path, "re");
    bool cut = log && fseek(log, -(long)LOG_TAIL_BYTES, SEEK_END) == 0;
    if (log) {
        size = fread(tail, 1, LOG_TAIL_BYTES, log);
        fclose(log);
    }
    while (size > 0 && isspace((unsigned char)tail[size - 1]))
        size--;
    for (size_t i = 0; i < size; i++)
        if (tail[i] == '\0')
            tail[i] = ' ';
    tail[size] = '\0';
    return cut && strchr(tail, '\n') ? strchr(tail, '\n') : tail;
}

void gb_child_command_quote_log(const struct gb_child_command *child, struct gb_error *err)
{
    char tail[LOG_TAIL_BYTES + 1], lines[2 * LOG_TAIL_BYTES] = "";
    char *rest = read_tail(child->order.log, tail);
    /* A log may hold any bytes, and the message goes into CSV and JSON. */
    for (char *line; (line = strsep(&rest, "\r\n"));)
        if (*line)
            gb_append(lines, sizeof lines, " | ", "%s", gb_printable(line, strlen(line) + 1, line));
    const char *log = strstr(err->message, child->order.log) ? "that log" : child->order.log;
    gb_describe(err, err->cause, "%s; %s %s%s", err->message, log, *lines ? "ends: " : "is empty", lines);
}
