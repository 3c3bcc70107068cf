/* Passes over large arrays in host memory, shared among the cores that the calling thread may use. */
#ifndef GB_COMMON_PARALLEL_H
#define GB_COMMON_PARALLEL_H

#include <stddef.h>

enum {
    GB_MOST_PIECES = 8,
    GB_LEAST_PIECE_BYTES = 16 << 20,
};

/* The bytes from `begin` up to `end`. Pieces are numbered from 0 in that order, and each begins on a page. */
struct gb_piece {
    int number;
    size_t begin, end;
};

/*
 * Calls `work` once for each piece of `bytes`, at the same time, and returns when all have ended. The threads
 * inherit the caller's cores and memory node, so a CPU device keeps to its one core.
 */
void gb_for_pieces(size_t bytes, void (*work)(void *context, struct gb_piece piece), void *context);

/* memset, by pieces. */
void gb_set_bytes(void *data, int value, size_t bytes);

#endif
