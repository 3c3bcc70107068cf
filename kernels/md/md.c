/*
 * Molecular dynamics: a Lennard-Jones crystal melts in a periodic box.
 *
 * Cost:     atoms x steps. Sorting, list rebuilds and the forces of step 0 are timed and not counted.
 * Sizing:   the tiles must outnumber the blocks that the card runs at once, or this measures latency.
 * Method:   cell stencil, neighbour lists, velocity Verlet; see cpu_steps.h and tiles.h.
 * Split:    slabs along z, which exchange their edge layers at every step; see md.h and kernels/team.h.
 * Check:    sampled forces against a direct sum, conservation laws, and the melt's known temperature.
 */
#include "kernels/md/md.h"

#include <math.h>

#include "common/text.h"
#include "kernels/md/tiles.h"

enum {
    ATOMS,
    TYPE,
    STEPS,
};

enum {
    FP32,
    FP64,
};

static const char *const types[] = {[FP32] = "fp32", [FP64] = "fp64", NULL};

/* The smallest box is wider than two reaches; the largest has as many slots as a reference can name. */
static const struct gb_param params[] = {
    [ATOMS] = {.name = "atoms",
               .type = GB_PARAM_COUNT,
               .fallback = "1048576",
               .cpu_fallback = "500",
               .min = 256,
               .max = 1e8,
               .help = "atoms, rounded to the nearest whole fcc box"},
    [TYPE] = {.name = "type",
              .type = GB_PARAM_CHOICE,
              .fallback = "fp32",
              .choices = types,
              .help = "precision of positions, velocities and forces"},
    [STEPS] = {.name = "steps",
               .type = GB_PARAM_COUNT,
               .fallback = "100",
               .min = 0,
               .max = 10000,
               .help = "time steps in an iteration; 0 computes the starting forces, and counts as 1"},
};

static double atoms_in_box(int lattice_cells)
{
    return 4.0 * lattice_cells * lattice_cells * lattice_cells;
}

static struct gb_md describe(const struct gb_case *spec)
{
    double wanted = spec->values[ATOMS].number;
    int cells = (int)cbrt(wanted / 4);
    if (atoms_in_box(cells + 1) - wanted <= wanted - atoms_in_box(cells))
        cells++;
    return (struct gb_md){.atoms = (size_t)atoms_in_box(cells),
                          .lattice_cells = cells,
                          .steps = (int)spec->values[STEPS].number,
                          .fp64 = spec->values[TYPE].number == FP64,
                          .box = cells * cbrt(4 / GB_MD_DENSITY),
                          .share = 1};
}

static int resolve(struct gb_case *spec, struct gb_error *err)
{
    return gb_case_put(spec, ATOMS, err, "%zu", describe(spec).atoms);
}

/* Of the whole box, or of a part that has one layer. Input and answer are whole in both. */
static double device_bytes(const struct gb_case *spec, bool of_one_layer)
{
    const double small_items_bytes = 16 << 10;
    struct gb_md md = describe(spec);
    struct gb_md_grid grid = spec->on_cpu ? gb_md_cpu_grid(&md) : gb_md_tile_grid(&md);
    if (of_one_layer) {
        grid.own_layers = 1;
        grid.held_layers = 1 + GB_SIDES;
    }
    struct gb_md_tiles tiles;
    double arrays = (double)md.atoms * (2 * sizeof(struct gb_md_motion) + sizeof(struct gb_md_interaction));
    double working =
        spec->on_cpu ? gb_md_cpu_bytes(&md, grid) : (double)gb_md_tiles_lay_out(&tiles, &md, grid, NULL);
    return arrays + working + small_items_bytes;
}

static struct gb_footprint footprint(const struct gb_case *spec)
{
    const double check_bytes = 1 << 20;
    return (struct gb_footprint){.device_bytes = device_bytes(spec, false),
                                 .host_bytes = 2 * sizeof(struct gb_md_slice) + check_bytes};
}

/* A part's share is rounded to whole layers. */
static double part_overhead_bytes(const struct gb_case *spec)
{
    return device_bytes(spec, true);
}

static int load(struct gb_job *job, struct gb_error *err)
{
    struct gb_md *md = job->shared = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *md, err);
    if (!md)
        return -1;
    *md = describe(job->spec);
    job->as_graph = !job->group; /* a graph cannot wait for an event that another part has yet to record */
    md->slice = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *md->slice, err);
    return md->slice ? 0 : -1;
}

static double cost(const struct gb_job *job)
{
    const struct gb_md *md = job->shared;
    return md->share * (double)md->atoms * fmax(md->steps, 1);
}

static void annotate(const struct gb_case *spec, double throughput, char *details, size_t size)
{
    /* The unit of time for sigma = 3.405 angstroms, epsilon = 119.8 K and a mass of 39.948 u. */
    const double argon_time_ns = 2.1564e-3, day_s = 86400;
    struct gb_md md = describe(spec);
    double share = gb_pair_number(details, "box_share");
    double steps_per_s = throughput / (double)md.atoms / (isnan(share) ? 1 : share);
    if (md.steps > 0)
        gb_append(details, size, " ", "ns_per_day=%.6g",
                  steps_per_s * GB_MD_TIME_STEP * argon_time_ns * day_s);
}

const struct gb_kernel gb_md_kernel = {
    .name = "md",
    .alias = "stencil",
    .summary = "Lennard-Jones molecular dynamics with neighbour lists",
    .unit = "atom-steps/s",
    .revision = 2,
    .params = params,
    .param_count = GB_COUNT_OF(params),
    .size_param = ATOMS,
    .output = "LAMMPS data file of the last step",
    .splits = true,
    .resolve = resolve,
    .footprint = footprint,
    .part_overhead_bytes = part_overhead_bytes,
    .load = load,
    .cost = cost,
    .check = gb_md_check,
    .save = gb_md_save,
    .annotate = annotate,
    .in_step = &gb_team_hooks,
    .cpu = &gb_md_cpu,
    .cuda = GB_IF_CUDA(&gb_md_cuda),
};
