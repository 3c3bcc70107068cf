/* What the CUDA runtime says of the cards. It makes no context. For the inventory child alone. */
#ifndef GB_HARNESS_CUDA_INVENTORY_H
#define GB_HARNESS_CUDA_INVENTORY_H

#include "harness/devices/inventory.h"

/* Fills in the versions, and the trouble when it returns 0. At most GB_MAX_DEVICES. */
int gb_cuda_count_cards(struct gb_inventory_message *end);

/* A card that does not answer has a refusal. */
struct gb_device gb_cuda_read_card(int index, int count);

#endif
