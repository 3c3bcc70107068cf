/* The CUDA backend's memory. Built without CUDA too, since the footprint depends on it. */
#include "kernels/md/tiles.h"

struct arena {
    char *memory;
    size_t used, tiles;
};

static void *take(struct arena *arena, size_t tile_bytes)
{
    const size_t alignment = 256;
    void *taken = arena->memory ? arena->memory + arena->used : NULL;
    arena->used += (arena->tiles * tile_bytes + alignment - 1) / alignment * alignment;
    return taken;
}

static struct gb_md_atoms take_atoms(struct arena *arena, size_t real_bytes)
{
    struct gb_md_atoms atoms;
    atoms.points = take(arena, GB_MD_TILE_SLOTS * real_bytes * 4);
    atoms.velocities = take(arena, GB_MD_TILE_SLOTS * real_bytes * 3);
    return atoms;
}

size_t gb_md_tiles_lay_out(struct gb_md_tiles *tiles, const struct gb_md *md, char *memory)
{
    int across = (md->lattice_cells + GB_MD_TILE_LATTICE_CELLS - 1) / GB_MD_TILE_LATTICE_CELLS;
    *tiles = (struct gb_md_tiles){.grid = {across, md->box / across},
                                  .count = across * across * across,
                                  .fp64 = md->fp64,
                                  .arrays = md->arrays};
    struct arena arena = {.memory = memory, .tiles = tiles->count};
    size_t real_bytes = md->fp64 ? sizeof(double) : sizeof(float);
    tiles->atoms = take_atoms(&arena, real_bytes);
    tiles->spare = take_atoms(&arena, real_bytes);
    tiles->arrivals = take(&arena, sizeof *tiles->arrivals);
    tiles->atom_counts = take(&arena, sizeof *tiles->atom_counts);
    tiles->halo_counts = take(&arena, sizeof *tiles->halo_counts);
    tiles->halos = take(&arena, sizeof *tiles->halos * GB_MD_HALO_SLOTS);
    tiles->lists =
        take(&arena, sizeof *tiles->lists * GB_MD_LIST_ROUNDS * GB_MD_TILE_SLOTS * GB_MD_ROUND_ENTRIES);
    tiles->rounds = take(&arena, sizeof *tiles->rounds * GB_MD_TILE_SLOTS);
    return arena.used;
}
