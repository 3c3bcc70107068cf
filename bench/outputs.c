#include "bench/outputs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/text.h"

struct output {
    const char *option, *path;
    bool may_be_csv;
};

/* `show --json a.csv b.csv` is an easy slip, and would replace a.csv. */
static bool holds_records(const struct gb_config *config, const char *path)
{
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
        return false;
    for (int i = 0; i < config->file_count; i++)
        if (gb_same_file(config->files[i], path))
            return true;
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".csv") == 0;
}

static int validate_one(const struct gb_config *config, const struct output *output, struct gb_error *err)
{
    if (!*output->path)
        return gb_fail(err, GB_CAUSE_USAGE, "%s needs a name, and was given an empty one", output->option);
    if (config->input && gb_same_file(config->input, output->path))
        return gb_fail(err, GB_CAUSE_USAGE, "%s would overwrite the --input file", output->option);
    if (!output->may_be_csv && holds_records(config, output->path))
        return gb_fail(err, GB_CAUSE_USAGE, "%s would replace the records in %s; name another file",
                       output->option, output->path);
    return 0;
}

int gb_outputs_validate(const struct gb_config *config, struct gb_error *err)
{
    const struct output outputs[] = {
        {"--csv", config->csv, true},      {"--json", config->json, false},
        {"--save", config->save, true},    {"--markdown", config->markdown, false},
        {"--junit", config->junit, false}, {"--output", config->output, false},
    };
    for (const struct output *output = outputs; output < outputs + GB_COUNT_OF(outputs); output++) {
        if (!output->path)
            continue;
        for (const struct output *earlier = outputs; earlier < output; earlier++)
            if (earlier->path && gb_same_file(earlier->path, output->path))
                return gb_fail(err, GB_CAUSE_USAGE, "%s and %s need different files", earlier->option,
                               output->option);
        if (validate_one(config, output, err) < 0)
            return -1;
    }
    return 0;
}

FILE *gb_page_stream(const struct gb_config *config)
{
    return gb_is_stdout(config->csv) || gb_is_stdout(config->json) ? stderr : stdout;
}
