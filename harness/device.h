/* What is known of one device. Flat, so that it can be sent between processes. */
#ifndef GB_HARNESS_DEVICE_H
#define GB_HARNESS_DEVICE_H

#include <stdbool.h>

#include "common/error.h"

enum {
    GB_MAX_DEVICES = 256
};

/* Unknown text is "", and an unknown figure NaN. */
struct gb_device {
    bool is_cpu;
    int index;      /* CUDA's number under the user's environment, or a CPU device's */
    char label[16]; /* "gpu0", "cpu1" */
    char name[128]; /* the model; a CPU device's begins with "CPU" */
    char uuid[48];  /* as CUDA_VISIBLE_DEVICES takes it; "" for a CPU device */
    char pci[24];
    char ecc[8];           /* "on", "off" */
    char compute_mode[16]; /* "default", "exclusive", "prohibited" */
    double total_bytes, free_bytes;
    double power_limit_w;
    bool usable;
    struct gb_error refusal; /* why not, with the remedy */
};

#endif
