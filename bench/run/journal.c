#include "bench/run/journal.h"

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

void gb_journal_init(struct gb_journal *journal, const struct gb_team *team)
{
    *journal = (struct gb_journal){.rank = team->rank, .has_peers = team->rank >= 0 && team->size != 1};
    gethostname(journal->host, sizeof journal->host - 1);
    spell_now("%Y%m%dT%H%M%SZ", journal->run_id);
    unsigned salt = 0;
    if (getrandom(&salt, sizeof salt, 0) < 0)
        salt = (unsigned)getpid();
    gb_append(journal->run_id, sizeof journal->run_id, "-", "%08x", salt);
    if (team->run_id)
        gb_copy_text(journal->run_id, sizeof journal->run_id, team->run_id);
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

const char *gb_journal_expand(const struct gb_journal *journal, const char *pattern, char path[GB_PATH_SIZE])
{
    if (!pattern)
        return NULL;
    bool needs_rank = journal->has_peers && !strstr(pattern, "{rank}");
    const size_t marker = strlen("{host}");
    path[0] = '\0';
    while (*pattern) {
        if (strncmp(pattern, "{host}", marker) == 0) {
            gb_append(path, GB_PATH_SIZE, "", "%s", journal->host);
        } else if (strncmp(pattern, "{rank}", marker) == 0) {
            gb_append(path, GB_PATH_SIZE, "", "%d", journal->rank < 0 ? 0 : journal->rank);
        } else {
            gb_append(path, GB_PATH_SIZE, "", "%c", *pattern++);
            continue;
        }
        pattern += marker;
    }
    char tag[32];
    snprintf(tag, sizeof tag, "rank%d", journal->rank);
    if (needs_rank)
        gb_tag_path(path, tag);
    return path;
}

int gb_journal_open(struct gb_journal *journal, const struct gb_config *config, struct gb_error *err)
{
    if (journal->is_open)
        return 0;
    char json[GB_PATH_SIZE];
    if (config->json && gb_draft_probe(gb_journal_expand(journal, config->json, json), err) < 0)
        return -1;
    int folder_errno = 0;
    if (config->csv) {
        gb_journal_expand(journal, config->csv, journal->csv_path);
    } else {
        folder_errno = mkdir(GB_RESULTS_FOLDER, 0777) < 0 && errno != EEXIST ? errno : 0;
        snprintf(journal->csv_path, sizeof journal->csv_path, "%s/%s-%s", GB_RESULTS_FOLDER, journal->run_id,
                 journal->host);
        if (journal->rank >= 0)
            gb_append(journal->csv_path, sizeof journal->csv_path, "-", "rank%d", journal->rank);
        gb_append(journal->csv_path, sizeof journal->csv_path, ".", "csv");
    }
    journal->writer = gb_csv_open(journal->csv_path, err);
    if (!journal->writer && config->csv)
        return -1;
    if (!journal->writer && folder_errno)
        gb_describe(err, GB_CAUSE_USAGE, "cannot make the folder %s: %s", GB_RESULTS_FOLDER,
                    strerror(folder_errno));
    if (!journal->writer)
        gb_notice("%s; this run is not recorded, unless you name a file with --csv", err->message);
    journal->is_open = true;
    return 0;
}

int gb_journal_write(struct gb_journal *journal, const struct gb_record *rows, size_t count,
                     struct gb_error *err)
{
    return journal->writer && count > 0 ? gb_csv_write(journal->writer, rows, count, err) : 0;
}

struct gb_record gb_journal_row(const struct gb_journal *journal, const struct gb_config *config,
                                char time_utc[GB_TIME_SIZE])
{
    spell_now("%Y-%m-%dT%H:%M:%SZ", time_utc);
    struct gb_record row = gb_record_blank();
    row.run_id = journal->run_id;
    row.time_utc = time_utc;
    row.host = journal->host;
    row.rank = journal->rank < 0 ? NAN : (double)journal->rank;
    row.label = config->label ? config->label : "";
    row.version = GB_VERSION;
    return row;
}

struct gb_record gb_journal_failure(const struct gb_journal *journal, const struct gb_config *config,
                                    const char *message, struct gb_failure_texts *texts)
{
    struct gb_record row = gb_journal_row(journal, config, texts->time_utc);
    gb_options_to_plan(config, texts->plan);
    row.plan = texts->plan;
    row.scope = "tenant";
    row.status = "failed";
    row.message = message;
    return row;
}

void gb_journal_close(struct gb_journal *journal)
{
    gb_csv_close(journal->writer);
    journal->writer = NULL;
}
