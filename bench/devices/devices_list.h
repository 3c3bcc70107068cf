/* The list of cards, as `devices` and `doctor` show it. */
#ifndef GB_BENCH_DEVICES_DEVICES_LIST_H
#define GB_BENCH_DEVICES_DEVICES_LIST_H

#include <stdio.h>

#include "harness/devices/placement.h"
#include "harness/devices/select.h"

struct gb_listed_device {
    const struct gb_device *device;
    struct gb_place near;
    bool hidden; /* from CUDA */
};

struct gb_device_list {
    const struct gb_machine *machine;
    struct gb_listed_device *items;
    int count;
};

/* The selected devices and, unless they were chosen one by one or are cores, the cards that CUDA does not
 * see. */
int gb_device_list_make(struct gb_device_list *list, const struct gb_machine *machine,
                        const struct gb_selection *selection, struct gb_error *err);

void gb_device_list_free(struct gb_device_list *list);

/* The versions, and a line for each device. The caller checks the stream. */
int gb_device_list_print(const struct gb_device_list *list, FILE *out, struct gb_error *err);

/* Every fact of each device: as a page, and as files ("-" is standard output). */
int gb_device_list_print_facts(const struct gb_device_list *list, FILE *out, struct gb_error *err);
int gb_device_list_write_json(const struct gb_device_list *list, const char *path, struct gb_error *err);
int gb_device_list_write_csv(const struct gb_device_list *list, const char *path, struct gb_error *err);

#endif
