/* The inventory: a short-lived child asks CUDA, then NVML, and the parent joins what they say. */
#ifndef GB_HARNESS_DEVICES_INVENTORY_H
#define GB_HARNESS_DEVICES_INVENTORY_H

#include "harness/devices/machine.h"

enum gb_inventory_kind {
    GB_INVENTORY_CUDA_CARD,
    GB_INVENTORY_CUDA_END,
    GB_INVENTORY_NVML_CARD, /* MIG instances too; a card that NVML counts and cannot open has a refusal */
    GB_INVENTORY_NVML_END,
};

/* Each card is sent as it is read, so that a driver call that hangs loses only what comes after it. */
struct gb_inventory_message {
    enum gb_inventory_kind kind;
    struct gb_device card;
    /* These come with an end. */
    struct gb_error trouble; /* why the source gave nothing, or "" */
    char version[32];        /* CUDA's runtime; NVML's driver */
    char driver_cuda[16];
};

/*
 * Adds one of NVML's cards to a machine that has all of CUDA's: to the GPU with its UUID, else to the hidden
 * cards. Both arrays have room for GB_MAX_DEVICES.
 */
void gb_inventory_join(struct gb_machine *machine, const struct gb_device *card);

/* Once all are joined: decides which are usable and which is the default, and explains the hidden ones. */
void gb_inventory_conclude(struct gb_machine *machine);

#endif
