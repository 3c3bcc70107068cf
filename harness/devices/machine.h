/* The devices of this host. Taking the inventory makes no context, and calls no driver in this process. */
#ifndef GB_HARNESS_DEVICES_MACHINE_H
#define GB_HARNESS_DEVICES_MACHINE_H

#include "harness/devices/device.h"

struct gb_machine {
    struct gb_device *gpus; /* in CUDA's order */
    int gpu_count;
    struct gb_error no_gpu; /* why gpu_count is 0 */
    struct gb_device *cpus; /* the cores that we were started on */
    int cpu_count;
    char driver[32], cuda[16]; /* "580.178.04", and the runtime's "13.0" */

    struct gb_device *hidden; /* cards that NVML sees and CUDA does not; each refusal says why */
    int hidden_count;
    char driver_cuda[16];    /* the newest CUDA that the driver supports */
    struct gb_error no_nvml; /* why there are no NVML readings; its message is "" if there are */
    double timeout_s;        /* that of the survey, for taking it again */
};

/* Having no GPU is no failure. With `with_gpus` false no driver is asked. */
int gb_machine_survey(struct gb_machine *machine, bool with_gpus, double timeout_s, struct gb_error *err);

void gb_machine_free(struct gb_machine *machine);

/* --expect-devices: counts the usable GPUs, or the cores if no GPU was asked for. GB_CAUSE_UNAVAILABLE. */
int gb_machine_expect(const struct gb_machine *machine, int expected, struct gb_error *err);

#endif
