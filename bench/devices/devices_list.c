#include "bench/devices/devices_list.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "results/table.h"

static const double mebibyte = 1024 * 1024;

int gb_device_list_make(struct gb_device_list *list, const struct gb_machine *machine,
                        const struct gb_selection *selection, struct gb_error *err)
{
    *list = (struct gb_device_list){.machine = machine};
    struct gb_topology *topology = gb_topology_open(err);
    if (!topology)
        return -1;
    int count = selection->count + (selection->named ? 0 : machine->hidden_count);
    list->items = calloc((size_t)count + 1, sizeof *list->items);
    for (; list->items && list->count < count; list->count++) {
        struct gb_listed_device *item = &list->items[list->count];
        item->hidden = list->count >= selection->count;
        item->device =
            item->hidden ? &machine->hidden[list->count - selection->count] : selection->devices[list->count];
        item->near = item->device->is_cpu ? gb_place_for(topology, item->device, GB_AFFINITY_NEAR)
                                          : gb_place_near(topology, item->device);
    }
    gb_topology_close(topology);
    return list->items ? 0 : gb_fail(err, GB_CAUSE_MEMORY, "out of host memory for the list of devices");
}

void gb_device_list_free(struct gb_device_list *list)
{
    free(list->items);
    *list = (struct gb_device_list){0};
}

static const char *on_or_off(double setting)
{
    if (isnan(setting))
        return "";
    return setting ? "on" : "off";
}

/* "on", or "on (off after reboot)". */
static void add_setting(struct gb_table *table, const char *now, double was, double pending)
{
    if (isnan(pending) || pending == was) {
        gb_table_cell(table, "%s", now);
        return;
    }
    gb_table_cell(table, "%s (%s after reboot)", now, on_or_off(pending));
    gb_table_tone(table, GB_TONE_WARNING);
}

static void add_display(struct gb_table *table, const struct gb_device *device)
{
    char text[32] = "";
    if (device->nvml.display == 1)
        gb_append(text, sizeof text, ", ", "yes");
    if (device->cuda.watchdog == 1)
        gb_append(text, sizeof text, ", ", "watchdog");
    gb_table_cell(table, "%s", !*text && device->nvml.display == 0 ? "no" : text);
}

static void append_link(char *text, size_t size, double gen, double width)
{
    if (!isnan(gen))
        gb_append(text, size, " ", "gen%.0f", gen);
    if (!isnan(width))
        gb_append(text, size, " ", "x%.0f", width);
}

/* An idle card lowers its link's speed, so what it could have is shown beside it. */
static void add_link(struct gb_table *table, const struct gb_nvml_facts *nvml)
{
    char text[48] = "";
    append_link(text, sizeof text, nvml->pcie_gen, nvml->pcie_width);
    if (nvml->pcie_gen < nvml->pcie_max_gen || nvml->pcie_width < nvml->pcie_max_width) {
        gb_append(text, sizeof text, " ", "of");
        append_link(text, sizeof text, nvml->pcie_max_gen, nvml->pcie_max_width);
    }
    gb_table_cell(table, "%s", text);
}

static void add_state(struct gb_table *table, const struct gb_listed_device *item)
{
    const struct gb_device *device = item->device;
    char state[sizeof device->users + 64] = "", why[sizeof device->users + 32];
    if (!device->usable)
        gb_append(state, sizeof state, ", ", item->hidden ? "not seen by CUDA" : "unusable");
    if (gb_device_busy(device, why, sizeof why))
        gb_append(state, sizeof state, ", ", "%s", why);
    bool idle = !*state && device->nvml.compute_processes == 0;
    gb_table_cell(table, "%s", idle ? "idle" : state);
    gb_table_tone(table, idle ? GB_TONE_GOOD : GB_TONE_WARNING);
}

static void add_row(struct gb_table *table, const struct gb_listed_device *item)
{
    const struct gb_device *device = item->device;
    const struct gb_nvml_facts *nvml = &device->nvml;
    gb_table_cell(table, "%s%s", device->label, device->is_default ? "*" : "");
    gb_table_number(table, "%.0f", nvml->index);
    gb_table_cell(table, "%s", device->name);
    gb_table_number(table, "%.1f", device->cuda.major + device->cuda.minor / 10);
    gb_table_number(table, "%.0f", floor(device->free_bytes / mebibyte));
    gb_table_number(table, "%.0f", floor(device->total_bytes / mebibyte));
    add_setting(table, device->ecc, nvml->ecc, nvml->ecc_pending);
    gb_table_cell(table, "%s", device->compute_mode);
    add_setting(table, device->is_instance ? "instance" : on_or_off(nvml->mig), nvml->mig, nvml->mig_pending);
    add_display(table, device);
    add_link(table, nvml);
    gb_table_number(table, "%.0f", item->near.numa_node < 0 ? NAN : (double)item->near.numa_node);
    gb_table_cell(table, "%s", item->near.cpus);
    gb_table_cell(table, "%s", device->pci);
    gb_table_cell(table, "%s", device->uuid);
    add_state(table, item);
}

static void print_versions(const struct gb_machine *machine, FILE *out)
{
    char text[128] = "";
    if (*machine->driver)
        gb_append(text, sizeof text, ", ", "driver %s", machine->driver);
    if (*machine->driver_cuda)
        gb_append(text, sizeof text, ", ", "supports CUDA %s", machine->driver_cuda);
    if (*machine->driver_cuda && *machine->cuda)
        gb_append(text, sizeof text, "; ", "gpubench was built with CUDA %s", machine->cuda);
    if (*text)
        fprintf(out, "NVIDIA %s%s\n\n", *machine->driver ? "" : "driver ", text);
}

int gb_device_list_print(const struct gb_device_list *list, FILE *out, struct gb_error *err)
{
    if (list->count == 0)
        return 0;
    struct gb_table table;
    gb_table_start(&table, "Device|>smi|Model|>CC|>Free MiB|>Total MiB|ECC|Mode|MIG|Display|PCIe|>NUMA|Cores|"
                           "PCI address|UUID|State");
    bool marked = false;
    for (int i = 0; i < list->count; i++) {
        add_row(&table, &list->items[i]);
        marked |= list->items[i].device->is_default;
    }
    print_versions(list->machine, out);
    int status = gb_table_print(&table, out, err);
    gb_table_free(&table);
    if (marked)
        fputs("\n* is the card that a plain CUDA program gets. gpuN is CUDA's number; smi is nvidia-smi's.\n",
              out);
    return status;
}
