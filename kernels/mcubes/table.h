/*
 * The triangles of each of a cell's 256 cases. Corner c is at (c & 1, c >> 1 & 1, c >> 2), and bit c of a
 * case is set if that corner is inside.
 */
#ifndef GB_KERNELS_MCUBES_TABLE_H
#define GB_KERNELS_MCUBES_TABLE_H

#include <stdint.h>

enum {
    GB_MC_CASES = 256,
    GB_MC_MAX_TRIANGLES = 5,
};

struct gb_mc_edge {
    uint8_t corner; /* its lower end */
    uint8_t axis;
};

struct gb_mc_case {
    int count;
    struct gb_mc_edge triangles[GB_MC_MAX_TRIANGLES][3];
};

struct gb_mc_case gb_mc_derive_case(unsigned inside);

#endif
