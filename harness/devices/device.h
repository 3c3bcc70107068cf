/* What is known of one device. Flat, so that it can be sent between processes. */
#ifndef GB_HARNESS_DEVICES_DEVICE_H
#define GB_HARNESS_DEVICES_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include "common/error.h"
#include "harness/devices/inventory_facts.h"

enum {
    GB_MAX_DEVICES = 256
};

/* Unknown text is "", and an unknown figure NaN. */
struct gb_device {
    int index;      /* CUDA's number under the user's environment, or a CPU device's */
    char label[16]; /* "gpu0", "cpu1" */
    char name[128]; /* the model; a CPU device's begins with "CPU" */
    char uuid[48];  /* as CUDA_VISIBLE_DEVICES takes it; "" for a CPU device */
    char pci[24];
    char ecc[8];           /* "on", "off" */
    char compute_mode[16]; /* "default", "exclusive", "prohibited" */
    double total_bytes, free_bytes;
    double power_limit_w;
    struct gb_error refusal; /* why it is not usable, with the remedy */

    bool is_cpu, usable;
    bool has_code;    /* this binary can run on it */
    bool is_instance; /* a MIG instance */
    bool is_default;  /* what a CUDA program that chooses no device would get */
    char users[192];  /* "pid 4242 (python, alice, 1.50 GiB)", for its compute processes */
    struct gb_cuda_facts cuda;
    struct gb_nvml_facts nvml;
};

/* A GPU of which nothing is known. */
struct gb_device gb_device_blank(void);

/* Whether others are using a GPU, as far as NVML can tell; if so, `why` gets the evidence. */
bool gb_device_busy(const struct gb_device *device, char *why, size_t size);

/* What to give `nvidia-smi -i` for this card: its index there, else its PCI address. Returns `text`. */
const char *gb_device_smi_id(const struct gb_device *device, char *text, size_t size);

#endif
