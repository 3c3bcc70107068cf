/*
 * The CUDA backend: one launch a step, and five more at each rebuild.
 *
 * A part takes a step in two launches: its inner layers while its ghosts are on their way, and then its two
 * edges. Its tiles hold the same atoms in the same order as those of the whole box, so it gives the same
 * bits.
 *
 * Read tiles.h first, then forces.cu for a step, and sort.cu, halos.cu and lists.cu for a rebuild.
 */
#include <cuda_runtime_api.h>

#include "kernels/md/tiles.h"

static int setup(struct gb_job *job, struct gb_error *err)
{
    struct gb_md_grid grid = gb_md_tile_grid(job->shared);
    struct gb_md_tiles *tiles = job->backend = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *tiles, err);
    if (!tiles || gb_md_take_part(job, &grid, err) < 0)
        return -1;
    size_t bytes = gb_md_tiles_lay_out(tiles, job->shared, grid, NULL);
    char *memory = gb_job_alloc(job, GB_MEMORY_DEVICE, bytes, err);
    if (!memory || gb_md_prepare(job, err) < 0)
        return -1;
    gb_md_tiles_lay_out(tiles, job->shared, grid, memory);
    tiles->sms = job->traits.sms;
    if (gb_cuda_check(gb_md_choose_features(tiles), "loading md", err) < 0)
        return -1;
    /* Layers are copied with their empty slots. */
    return gb_cuda_check(cudaMemsetAsync(memory, 0, bytes, job->stream), "setting up md", err);
}

static int launched(int status, struct gb_error *err)
{
    return gb_cuda_check(status, "launching md", err);
}

static int offer_edges(struct gb_job *job, const struct gb_md_tiles *tiles, enum gb_md_extra extra,
                       struct gb_error *err)
{
    struct gb_parcel edges[GB_SIDES];
    for (int side = 0; side < GB_SIDES; side++)
        edges[side] = gb_md_layer_parcel(tiles, gb_md_edge_layer(tiles->grid, side), extra);
    return gb_team_offer(job, edges, err);
}

static int collect_ghosts(struct gb_job *job, const struct gb_md_tiles *tiles, enum gb_md_extra extra,
                          struct gb_error *err)
{
    struct gb_parcel ghosts[GB_SIDES];
    for (int side = 0; side < GB_SIDES; side++)
        ghosts[side] = gb_md_layer_parcel(tiles, gb_md_ghost_layer(tiles->grid, side), extra);
    return gb_team_collect(job, ghosts, err);
}

static int renew_ghosts(struct gb_job *job, const struct gb_md_tiles *tiles, enum gb_md_extra extra,
                        struct gb_error *err)
{
    if (!gb_md_is_part(tiles->grid))
        return 0;
    return offer_edges(job, tiles, extra, err) < 0 ? -1 : collect_ghosts(job, tiles, extra, err);
}

/* An atom migrates as a ghost: the part that it has entered takes it in, and the one that it left drops it.
 */
static int rebuild(struct gb_job *job, const struct gb_md_tiles *tiles, int step, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    if (step > 0 && renew_ghosts(job, tiles, GB_MD_VELOCITIES, err) < 0)
        return -1;
    int status = step == 0 ? gb_md_enqueue_start(tiles, md->atoms, job->stream)
                           : gb_md_enqueue_migrate(tiles, job->stream);
    if (launched(status, err) < 0 || renew_ghosts(job, tiles, GB_MD_ATOM_COUNTS, err) < 0 ||
        launched(gb_md_enqueue_halos(tiles, job->stream), err) < 0)
        return -1;
    return launched(gb_md_enqueue_lists(tiles, job->stream), err);
}

static int step_while_exchanging(struct gb_job *job, const struct gb_md_tiles *tiles, double kick,
                                 struct gb_error *err)
{
    int layer = gb_md_cubes_in(tiles->grid, 1);
    int inner = tiles->count > 2 * layer ? tiles->count - 2 * layer : 0;
    if (offer_edges(job, tiles, GB_MD_NOTHING, err) < 0 ||
        (inner > 0 && launched(gb_md_enqueue_step(tiles, layer, inner, kick, false, job->stream), err) < 0) ||
        collect_ghosts(job, tiles, GB_MD_NOTHING, err) < 0)
        return -1;
    return launched(
        gb_md_enqueue_step(tiles, tiles->count - layer, tiles->count - inner, kick, false, job->stream), err);
}

static int enqueue_step(struct gb_job *job, struct gb_md_tiles *tiles, int step, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    double kick = gb_md_kick_at(md, step);
    bool rebuilds = gb_md_rebuilds_at(md, step);
    if (rebuilds && rebuild(job, tiles, step, err) < 0)
        return -1;
    if (step == md->steps)
        return launched(gb_md_enqueue_finish(tiles, kick, job->stream), err);

    int status = gb_md_is_part(tiles->grid) && !rebuilds
                     ? step_while_exchanging(job, tiles, kick, err)
                     : launched(gb_md_enqueue_step(tiles, 0, tiles->count, kick, rebuilds, job->stream), err);
    void *moved = tiles->spare.points;
    tiles->spare.points = tiles->atoms.points;
    tiles->atoms.points = moved;
    return status;
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    struct gb_md_tiles tiles = *(const struct gb_md_tiles *)job->backend;
    for (int step = 0; step <= md->steps; step++)
        if (enqueue_step(job, &tiles, step, err) < 0)
            return -1;
    return 0;
}

const struct gb_backend gb_md_cuda = {.setup = setup, .launch = launch, .fetch = gb_md_fetch};
