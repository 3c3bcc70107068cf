#include "bench/run/output_files.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

static void spell_now(const char *format, char text[GB_TIME_SIZE])
{
    time_t now = time(NULL);
    struct tm utc;
    strftime(text, GB_TIME_SIZE, format, gmtime_r(&now, &utc));
}

void gb_output_files_init(struct gb_output_files *files, const struct gb_ranks *ranks)
{
    *files = (struct gb_output_files){.rank = ranks->rank, .has_peers = ranks->rank >= 0 && ranks->size != 1};
    gethostname(files->host, sizeof files->host - 1);
    spell_now("%Y%m%dT%H%M%SZ", files->run_id);
    unsigned salt = 0;
    if (getrandom(&salt, sizeof salt, 0) < 0)
        salt = (unsigned)getpid();
    gb_append(files->run_id, sizeof files->run_id, "-", "%08x", salt);
    if (ranks->run_id)
        gb_copy_text(files->run_id, sizeof files->run_id, ranks->run_id);
}

bool gb_tag_path(char path[GB_PATH_SIZE], const char *tag)
{
    struct stat status;
    if (gb_is_stdout(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return false;
    char plain[GB_PATH_SIZE];
    gb_copy_text(plain, sizeof plain, path);
    const char *name = basename(plain), *dot = strrchr(name, '.');
    int stem = (int)(dot && dot > name ? (size_t)(dot - plain) : strlen(plain));
    snprintf(path, GB_PATH_SIZE, "%.*s-%s%s", stem, plain, tag, plain + stem);
    return true;
}

const char *gb_output_files_expand(const struct gb_output_files *files, const char *pattern,
                                   char path[GB_PATH_SIZE])
{
    if (!pattern)
        return NULL;
    bool needs_rank = files->has_peers && !strstr(pattern, "{rank}");
    const size_t marker = strlen("{host}");
    path[0] = '\0';
    while (*pattern) {
        if (strncmp(pattern, "{host}", marker) == 0) {
            gb_append(path, GB_PATH_SIZE, "", "%s", files->host);
        } else if (strncmp(pattern, "{rank}", marker) == 0) {
            gb_append(path, GB_PATH_SIZE, "", "%d", files->rank < 0 ? 0 : files->rank);
        } else {
            gb_append(path, GB_PATH_SIZE, "", "%c", *pattern++);
            continue;
        }
        pattern += marker;
    }
    char tag[32];
    snprintf(tag, sizeof tag, "rank%d", files->rank);
    if (needs_rank)
        gb_tag_path(path, tag);
    return path;
}

void gb_output_files_log_folder(const struct gb_output_files *files, char path[GB_PATH_SIZE])
{
    snprintf(path, GB_PATH_SIZE, "%s/%s", GB_RESULTS_FOLDER, files->run_id);
    if (files->has_peers)
        gb_append(path, GB_PATH_SIZE, "-", "rank%d", files->rank);
}

bool gb_output_files_know_host(const struct gb_output_files *files, const struct gb_config *config)
{
    char csv[GB_PATH_SIZE];
    const char *path = config->csv ? gb_output_files_expand(files, config->csv, csv) : GB_RESULTS_FOLDER;
    struct stat status;
    if (gb_is_stdout(path) || stat(path, &status) < 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    struct gb_records records = {0};
    struct gb_error ignored;
    gb_csv_read(path, &records, &ignored);
    bool is_known = false;
    for (size_t i = 0; i < records.count; i++)
        is_known |= strcmp(records.rows[i].host, files->host) == 0;
    gb_records_free(&records);
    return is_known;
}

int gb_output_files_open(struct gb_output_files *files, const struct gb_config *config, struct gb_error *err)
{
    if (files->is_open)
        return 0;
    char json[GB_PATH_SIZE];
    if (config->json && gb_draft_probe(gb_output_files_expand(files, config->json, json), err) < 0)
        return -1;
    int folder_errno = 0;
    if (config->csv) {
        gb_output_files_expand(files, config->csv, files->csv_path);
    } else {
        folder_errno = mkdir(GB_RESULTS_FOLDER, 0777) < 0 && errno != EEXIST ? errno : 0;
        snprintf(files->csv_path, sizeof files->csv_path, "%s/%s-%s", GB_RESULTS_FOLDER, files->run_id,
                 files->host);
        if (files->rank >= 0)
            gb_append(files->csv_path, sizeof files->csv_path, "-", "rank%d", files->rank);
        gb_append(files->csv_path, sizeof files->csv_path, ".", "csv");
    }
    files->writer = gb_csv_open(files->csv_path, err);
    if (!files->writer && config->csv)
        return -1;
    if (!files->writer && folder_errno)
        gb_describe(err, GB_CAUSE_USAGE, "cannot make the folder %s: %s", GB_RESULTS_FOLDER,
                    strerror(folder_errno));
    if (!files->writer)
        gb_notice("%s; this run is not recorded, unless you name a file with --csv", err->message);
    files->is_open = true;
    return 0;
}

int gb_output_files_write(struct gb_output_files *files, const struct gb_record *rows, size_t count,
                          struct gb_error *err)
{
    return files->writer && count > 0 ? gb_csv_write(files->writer, rows, count, err) : 0;
}

struct gb_record gb_output_files_row(const struct gb_output_files *files, const struct gb_config *config,
                                     char time_utc[GB_TIME_SIZE])
{
    spell_now("%Y-%m-%dT%H:%M:%SZ", time_utc);
    struct gb_record row = gb_record_blank();
    row.run_id = files->run_id;
    row.time_utc = time_utc;
    row.host = files->host;
    row.rank = files->rank < 0 ? NAN : (double)files->rank;
    row.label = config->label ? config->label : "";
    row.version = GB_VERSION;
    row.trials_follow = 0;
    return row;
}

struct gb_record gb_output_files_failure(const struct gb_output_files *files, const struct gb_config *config,
                                         const char *message, struct gb_failure_texts *texts)
{
    struct gb_record row = gb_output_files_row(files, config, texts->time_utc);
    gb_options_to_plan(config, texts->plan);
    row.plan = texts->plan;
    row.scope = "tenant";
    row.status = "failed";
    row.message = message;
    return row;
}

void gb_output_files_close(struct gb_output_files *files)
{
    gb_csv_close(files->writer);
    files->writer = NULL;
}
