/* The CUDA backend: one launch a step, and four more at each rebuild. */
#include "kernels/md/tiles.h"

static int setup(struct gb_job *job, struct gb_error *err)
{
    struct gb_md_tiles *tiles = job->backend = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *tiles, err);
    if (!tiles)
        return -1;
    char *memory = gb_job_alloc(job, GB_MEMORY_DEVICE, gb_md_tiles_lay_out(tiles, job->shared, NULL), err);
    if (!memory || gb_md_prepare(job, err) < 0)
        return -1;
    gb_md_tiles_lay_out(tiles, job->shared, memory);
    return 0;
}

static int enqueue_step(const struct gb_md *md, struct gb_md_tiles *tiles, int step, void *stream)
{
    int status = 0;
    if (gb_md_rebuilds_at(md, step)) {
        status =
            step == 0 ? gb_md_enqueue_start(tiles, md->atoms, stream) : gb_md_enqueue_migrate(tiles, stream);
        if (status == 0)
            status = gb_md_enqueue_lists(tiles, stream);
    }
    if (status != 0)
        return status;
    if (step == md->steps)
        return gb_md_enqueue_finish(tiles, gb_md_kick_at(md, step), stream);

    status = gb_md_enqueue_step(tiles, gb_md_kick_at(md, step), stream);
    void *moved = tiles->spare.points;
    tiles->spare.points = tiles->atoms.points;
    tiles->atoms.points = moved;
    return status;
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    struct gb_md_tiles tiles = *(const struct gb_md_tiles *)job->backend;
    int status = 0;
    for (int step = 0; step <= md->steps && status == 0; step++)
        status = enqueue_step(md, &tiles, step, job->stream);
    return gb_cuda_check(status, "launching md", err);
}

const struct gb_backend gb_md_cuda = {
    .setup = setup, .launch = launch, .fetch = gb_md_fetch, .as_graph = true};
