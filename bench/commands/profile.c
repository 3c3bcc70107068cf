/* gpubench profile: what a card is, on one page. */
#include <stdlib.h>
#include <string.h>

#include "bench/commands/commands.h"
#include "bench/options/outputs.h"
#include "bench/profile/loads.h"
#include "bench/run/run.h"
#include "common/text.h"
#include "harness/devices/select_parse.h"
#include "harness/process/signals.h"
#include "results/show.h"

/* The loads are too large for a stack. Without a run, they are only checked. */
static int run_loads(struct gb_run *run, const struct gb_config *config, const struct gb_device *device,
                     const double cache_bytes[GB_MAX_CACHES], struct gb_error *err)
{
    struct gb_profile_loads *loads = malloc(sizeof *loads);
    if (!loads)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    int status = gb_profile_loads_make(loads, config, device, cache_bytes, err);
    if (status == 0 && run)
        status = gb_run_measure(run, loads->items, loads->count, err);
    free(loads);
    return status;
}

int gb_profile_validate(const struct gb_config *config, struct gb_error *err)
{
    bool wants_gpus;
    if (gb_select_parse(config->devices, &wants_gpus, err) < 0)
        return -1;
    struct gb_device any = gb_device_blank();
    any.is_cpu = !wants_gpus;
    return run_loads(NULL, config, &any, (double[GB_MAX_CACHES]){0}, err);
}

static int profile_device(struct gb_run *run, const struct gb_config *config, const struct gb_device *device,
                          struct gb_error *err)
{
    double cache_bytes[GB_MAX_CACHES] = {0, device->cuda.l2_bytes > 0 ? device->cuda.l2_bytes : 0};
    if (device->is_cpu) {
        struct gb_topology *topology = gb_topology_open_cores(err);
        if (!topology)
            return -1;
        gb_topology_caches(topology, device, cache_bytes);
        gb_topology_close(topology);
    }
    run->selection.devices[0] = device;
    run->selection.count = 1;
    return run_loads(run, config, device, cache_bytes, err);
}

static int fitness(const struct gb_device *device)
{
    char why[sizeof device->users + 32];
    return !device->usable ? 0 : device->is_cpu || !gb_device_busy(device, why, sizeof why) ? 2 : 1;
}

/* Unless the user named the devices, one stands for its model: the first that is idle, if any is. */
static bool is_chosen(const struct gb_selection *all, int index)
{
    const struct gb_device *device = all->devices[index];
    for (int i = 0; i < all->count && !all->named; i++) {
        int lead = fitness(all->devices[i]) - fitness(device);
        if (strcmp(all->devices[i]->name, device->name) == 0 && (lead > 0 || (lead == 0 && i < index)))
            return false;
    }
    return true;
}

/* Cores are not listed: a profile of the CPU is of one core. */
static void notice_other_cards(const struct gb_selection *all)
{
    char others[GB_MAX_DEVICES * sizeof all->devices[0]->label] = "";
    for (int i = 0; i < all->count; i++)
        if (!all->devices[i]->is_cpu && all->devices[i]->usable && !is_chosen(all, i))
            gb_append(others, sizeof others, ",", "%s", all->devices[i]->label);
    if (*others)
        gb_notice("only one card of each model is profiled; for the rest, use --devices %s", others);
}

/* Each device has sizes of its own, so each is the whole selection in its turn. */
static int profile_all(struct gb_run *run, const struct gb_config *config, struct gb_error *err)
{
    const struct gb_selection all = run->selection;
    int status = 0;
    int last = all.count - 1;
    while (!is_chosen(&all, last))
        last--;
    for (int i = 0; i < all.count && status == 0 && !gb_stop_signal(); i++) {
        run->plans_follow = i < last;
        if (is_chosen(&all, i))
            status = profile_device(run, config, all.devices[i], err);
    }
    run->selection = all;
    if (status < 0 && gb_run_survive(run, err) < 0)
        return -1;
    if (!config->quiet && run->records.count > 0 && gb_show(&run->records, gb_page_stream(config), err) < 0)
        gb_run_survive(run, err);
    notice_other_cards(&all);
    return gb_run_finish(run, config);
}

int gb_profile_command(const struct gb_config *config, struct gb_error *err)
{
    struct gb_run run;
    int status = gb_run_open(&run, config, err) < 0 ? -1 : profile_all(&run, config, err);
    gb_run_close(&run);
    return status;
}
