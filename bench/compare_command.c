#include "bench/baseline_gate.h"
#include "bench/commands.h"

int gb_compare_command(const struct gb_config *config, struct gb_error *err)
{
    if (config->file_count != 2)
        return gb_fail(err, GB_CAUSE_USAGE,
                       "compare takes two files or folders: gpubench compare BASE.csv NEW.csv");
    for (int i = 0; i < 2; i++)
        if (gb_gate_protect(config->files[i], "--markdown", config->markdown, err) < 0 ||
            gb_gate_protect(config->files[i], "--junit", config->junit, err) < 0)
            return -1;
    struct gb_records base = {0}, now = {0};
    struct gb_gate gate = gb_gate_for(config);
    int status = -1;
    if (gb_side_read(&gate.base, config->files[0], &base, err) == 0 &&
        gb_side_read(&gate.now, config->files[1], &now, err) == 0)
        status = gb_gate_conclude(&gate, config, err);
    gb_records_free(&base);
    gb_records_free(&now);
    return status;
}
