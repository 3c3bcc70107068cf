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

struct gb_md_grid gb_md_tile_grid(const struct gb_md *md)
{
    return gb_md_whole_grid(md,
                            (md->lattice_cells + GB_MD_TILE_LATTICE_CELLS - 1) / GB_MD_TILE_LATTICE_CELLS);
}

size_t gb_md_tiles_lay_out(struct gb_md_tiles *tiles, const struct gb_md *md, struct gb_md_grid grid,
                           char *memory)
{
    *tiles = (struct gb_md_tiles){
        .grid = grid, .count = gb_md_cubes_in(grid, grid.own_layers), .fp64 = md->fp64, .arrays = md->arrays};
    struct arena arena = {.memory = memory, .tiles = gb_md_cubes_in(grid, grid.held_layers)};
    size_t real_bytes = md->fp64 ? sizeof(double) : sizeof(float);
    tiles->atoms = take_atoms(&arena, real_bytes);
    tiles->spare = take_atoms(&arena, real_bytes);
    tiles->atom_counts = take(&arena, sizeof *tiles->atom_counts);
    tiles->marks = take(&arena, sizeof *tiles->marks * GB_MD_STENCIL * GB_MD_TILE_WORDS);
    arena.tiles = tiles->count;
    tiles->arrivals = take(&arena, sizeof *tiles->arrivals);
    tiles->stencils = take(&arena, sizeof *tiles->stencils * GB_MD_STENCIL_ROOM);
    tiles->halos = take(&arena, sizeof *tiles->halos * GB_MD_HALO_SLOTS);
    tiles->lists =
        take(&arena, sizeof *tiles->lists * GB_MD_LIST_ROUNDS * GB_MD_TILE_SLOTS * GB_MD_ROUND_ENTRIES);
    tiles->rounds = take(&arena, sizeof *tiles->rounds * GB_MD_TILE_SLOTS);
    return arena.used;
}

static struct gb_buffer layer_of(struct gb_md_grid grid, int layer, void *array, size_t tile_bytes)
{
    size_t bytes = gb_md_cubes_in(grid, 1) * tile_bytes;
    return (struct gb_buffer){(char *)array + layer * bytes, bytes, GB_MEMORY_DEVICE};
}

struct gb_parcel gb_md_layer_parcel(const struct gb_md_tiles *tiles, int layer, enum gb_md_extra extra)
{
    size_t axis_bytes = GB_MD_TILE_SLOTS * (tiles->fp64 ? sizeof(double) : sizeof(float));
    struct gb_parcel parcel = {{layer_of(tiles->grid, layer, tiles->atoms.points, 4 * axis_bytes)}};
    if (extra == GB_MD_VELOCITIES)
        parcel.pieces[1] = layer_of(tiles->grid, layer, tiles->atoms.velocities, 3 * axis_bytes);
    if (extra == GB_MD_ATOM_COUNTS)
        parcel.pieces[1] = layer_of(tiles->grid, layer, tiles->atom_counts, sizeof *tiles->atom_counts);
    return parcel;
}
