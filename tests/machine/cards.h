/* Made-up machines, for the code that works on an inventory. */
#ifndef GB_TESTS_MACHINE_CARDS_H
#define GB_TESTS_MACHINE_CARDS_H

#include "common/text.h"
#include "harness/devices/inventory.h"
#include "harness/devices/select.h"
#include "tests/support/program.h"

#define SET_TEXT(field, text) gb_copy_text(field, sizeof(field), text)

/* Card `number` as CUDA reports it at `index`. Its UUID begins GPU-c0ffee0N, and its PCI bus is N + 1. */
struct gb_device cuda_card(int number, int index);

/* The same card, healthy and idle, as NVML reports it at index `number`. */
struct gb_device nvml_card(int number);

/* No GPUs yet, and four cores. Free it with gb_machine_free. */
struct gb_machine empty_machine(void);

/* `count` such cards, joined and not yet concluded, so that a test can change them first. */
struct gb_machine joined_machine(int count);

/* Gives a card a compute process. */
void occupy(struct gb_device *card, pid_t pid, double bytes);

#endif
