/*
 * How the CUDA backend holds the atoms.
 *
 * The box is cut into tiles of at most 256 atoms on average: one block each, and one or two threads an atom.
 * A tile's halo is every atom within reach of it, its own first. A step copies the halo to shared memory, so
 * a neighbour is a 16-bit offset there, and the 77 scattered reads of an atom never go through a cache. Both
 * atoms of a pair compute its force, so nothing is added atomically and every sum has one order.
 */
#ifndef GB_KERNELS_MD_TILES_H
#define GB_KERNELS_MD_TILES_H

#include "kernels/md/md.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each room is some ten standard deviations above the liquid's mean. */
enum {
    GB_MD_TILE_LATTICE_CELLS = 4, /* along a side, at most */
    GB_MD_TILE_SLOTS = 320,       /* the mean is 256 atoms */
    GB_MD_HALO_SLOTS = 1536,      /* 1390 */
    GB_MD_LIST_ROUNDS = 14,       /* 77 neighbours, in rounds */
    GB_MD_ROUND_ENTRIES = 8,      /* what one 16-byte load brings */
    GB_MD_TILE_WORDS = 10,        /* with a bit for each slot */
    GB_MD_STENCIL_ROOM = 1 << GB_MD_STENCIL_BITS,
};

/* Arrays by tile, then by slot. The real type is the case's. */
struct gb_md_atoms {
    void *points;     /* three reals, and the atom's number in the room of a fourth */
    void *velocities; /* [tile][axis][slot] */
};

/* The tile at one position of another's stencil. */
struct gb_md_beside {
    uint32_t first_slot; /* in the points of all tiles */
    uint32_t steps;      /* a signed byte for each axis: how many tiles away it lies */
};

struct gb_md_tiles {
    struct gb_md_grid grid;
    int count; /* of the owned tiles. Only the atoms, their counts and marks have room for ghosts too */
    bool fp64;
    bool overlaps;      /* a launch may begin before the one before it ends; see launch.cuh */
    bool tensor_filter; /* lists are built with tensor cores; see filter.cuh */
    int sms;
    struct gb_md_arrays arrays;
    struct gb_md_atoms atoms, spare; /* the spare takes atoms that are not yet sorted, and the next points */
    uint32_t *arrivals;              /* of each tile, while binning; zero otherwise */
    uint32_t *atom_counts;
    uint32_t *marks; /* [tile][stencil position][word]: its atoms in the halo of a tile that sees it there */
    struct gb_md_beside *stencils; /* [tile][stencil position] */
    uint16_t *halos;               /* [tile][halo slot]: references, each a slot above a stencil position */
    uint16_t *lists;               /* [tile][round][slot][entry] */
    uint8_t *rounds;               /* [tile][slot]: how many each list has */
};

struct gb_md_grid gb_md_tile_grid(const struct gb_md *md);

/* Cuts one allocation into the arrays of a grid's tiles. Returns its size; `memory` may be NULL. */
size_t gb_md_tiles_lay_out(struct gb_md_tiles *tiles, const struct gb_md *md, struct gb_md_grid grid,
                           char *memory);

/* What a part's neighbour needs of a layer beside its points. */
enum gb_md_extra {
    GB_MD_NOTHING,
    GB_MD_VELOCITIES,
    GB_MD_ATOM_COUNTS,
};

struct gb_parcel gb_md_layer_parcel(const struct gb_md_tiles *tiles, int layer, enum gb_md_extra extra);

/* Sets `overlaps` and `tensor_filter`, for the current device. Returns a cudaError_t. */
int gb_md_choose_features(struct gb_md_tiles *tiles);

/* These enqueue on a cudaStream_t and return a cudaError_t. */

/* Fills the owned tiles from arrays.start. */
int gb_md_enqueue_start(const struct gb_md_tiles *tiles, unsigned atoms, void *stream);

/* Moves the atoms that have left their tiles. A part keeps those, ghosts too, that are now in its own. */
int gb_md_enqueue_migrate(const struct gb_md_tiles *tiles, void *stream);

/* Both read the atoms and their counts, ghosts too. The lists need the halos. */
int gb_md_enqueue_halos(const struct gb_md_tiles *tiles, void *stream);
int gb_md_enqueue_lists(const struct gb_md_tiles *tiles, void *stream);

/*
 * Forces, kick and drift in `count` tiles from `first`, with tile 0 after the last. The new points are spare.
 * `new_lists` must be set if the launch before this one built them.
 */
int gb_md_enqueue_step(const struct gb_md_tiles *tiles, int first, int count, double kick, bool new_lists,
                       void *stream);

/* Forces, energies and kick, into the outputs. */
int gb_md_enqueue_finish(const struct gb_md_tiles *tiles, double kick, void *stream);

#ifdef __cplusplus
}
#endif

#endif
