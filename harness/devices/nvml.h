/* NVML, loaded at run time, with every symbol and reading optional. For children alone: a call may hang. */
#ifndef GB_HARNESS_DEVICES_NVML_H
#define GB_HARNESS_DEVICES_NVML_H

#include "common/device.h"

enum {
    GB_SAMPLED_PROCESSES = 64,
    GB_UNKNOWN_XID = 999, /* NVML's number for one that it cannot name */
};

/* The two differ for a MIG instance. */
struct gb_nvml_card {
    void *own, *board;
};

/* One card at one moment. An unknown figure is NaN. */
struct gb_nvml_sample {
    double sm_clock_mhz, memory_clock_mhz, power_w, temperature_c, pcie_gen, pcie_width;
    double utilization_pct, free_bytes;
    double energy_j, ecc_errors; /* since the driver was loaded */
    double unlisted_bytes;       /* in use, and by none of the listed processes */
    unsigned long long throttle; /* NVML's clock event bits */
    int process_count;           /* may exceed those listed */
    int listed_processes;
    struct gb_gpu_process processes[GB_SAMPLED_PROCESSES];
};

/* Too slow to read in every sample. The counters run from the loading of the driver. */
struct gb_nvml_health {
    struct gb_card_state state;
    double ecc_uncorrected, pcie_replays;
    double nvlink_errors;   /* that a link mended by sending again */
    double nvlink_retrains; /* times that a link failed and had to be trained again */
    double max_sm_clock_mhz;
};

/* Returns the number of cards and writes the driver's version, or -1. Call it first, and once. */
int gb_nvml_start(char *driver, size_t size, struct gb_error *err);

/* By nvidia-smi's index, and by UUID. */
int gb_nvml_card_at(int index, struct gb_nvml_card *card, struct gb_error *err);
bool gb_nvml_card_named(const char *uuid, struct gb_nvml_card *card);

/* Fills in the name, UUID, PCI address and `nvml` facts of a blank device. */
void gb_nvml_read_facts(const struct gb_nvml_card *card, struct gb_device *device);

struct gb_nvml_sample gb_nvml_read_sample(const struct gb_nvml_card *card);
struct gb_card_state gb_nvml_read_state(const struct gb_nvml_card *card);
struct gb_nvml_health gb_nvml_read_health(const struct gb_nvml_card *card);

/* From now on the card's Xid events are kept for gb_nvml_next_xid. NULL if NVML will not do that. */
void *gb_nvml_watch_xids(const struct gb_nvml_card *card);

/* Never waits. 0 if there is none, and -1 if NVML cannot tell, as when `watch` is NULL. */
int gb_nvml_next_xid(void *watch);

#endif
