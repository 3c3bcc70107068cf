/* What all the processes that use one described machine share: who holds each card, and how busy it is. */
#ifndef GB_TESTS_STANDIN_LEDGER_H
#define GB_TESTS_STANDIN_LEDGER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    LEDGER_SEATS = 48
};

struct ledger_card {
    _Atomic double busy_until_s;
    _Atomic int jobs;
    _Atomic int64_t iterations;
    _Atomic int64_t held_bytes[LEDGER_SEATS]; /* stale where the seat is empty */
};

struct ledger_card *ledger_card(int card);

/* Takes one of the card's first `seats` until this process ends, however it ends. -1 if none is empty. */
int ledger_take_seat(int card, int seats);

/* The process in a seat, or 0. */
pid_t ledger_occupant(int card, int seat);

/* By all processes, and by the description's `used`. */
double ledger_used_bytes(int card);

#endif
