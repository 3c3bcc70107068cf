/* The plain C backend: its memory, and cpu_steps.h once for each type. */
#include <string.h>

#include "kernels/md/md.h"

enum {
    PAIRS_PER_ATOM = 48, /* room in the list, in which each pair stands once; the liquid has 39 */
    NO_ATOM = -1,
};

struct cells {
    struct gb_md_grid grid;
    void *atoms;
    int *first_atom; /* of each cell; the rest follow through atom.next */
    uint32_t *pairs; /* references to the second atoms, grouped by the first */
};

#define REAL float
#define TYPED(name) name##_fp32
#include "kernels/md/cpu_steps.h"

#define REAL double
#define TYPED(name) name##_fp64
#include "kernels/md/cpu_steps.h" // NOLINT(readability-duplicate-include)

static struct gb_md_grid cell_grid(const struct gb_md *md)
{
    int across = (int)(md->box / GB_MD_REACH);
    return (struct gb_md_grid){across, md->box / across};
}

struct sizes {
    size_t atoms, first_atom, pairs;
};

static struct sizes array_bytes(const struct gb_md *md)
{
    size_t across = cell_grid(md).across;
    return (struct sizes){md->atoms * (md->fp64 ? sizeof(atom_fp64) : sizeof(atom_fp32)),
                          across * across * across * sizeof(int),
                          md->atoms * PAIRS_PER_ATOM * sizeof(uint32_t)};
}

double gb_md_cpu_bytes(const struct gb_md *md)
{
    struct sizes bytes = array_bytes(md);
    return (double)(bytes.atoms + bytes.first_atom + bytes.pairs);
}

static int setup(struct gb_job *job, struct gb_error *err)
{
    struct cells *cells = job->backend = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *cells, err);
    if (!cells)
        return -1;
    struct sizes bytes = array_bytes(job->shared);
    cells->grid = cell_grid(job->shared);
    cells->atoms = gb_job_alloc(job, GB_MEMORY_DEVICE, bytes.atoms, err);
    if (!cells->atoms)
        return -1;
    cells->first_atom = gb_job_alloc(job, GB_MEMORY_DEVICE, bytes.first_atom, err);
    if (!cells->first_atom)
        return -1;
    cells->pairs = gb_job_alloc(job, GB_MEMORY_DEVICE, bytes.pairs, err);
    return cells->pairs ? gb_md_prepare(job, err) : -1;
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    (void)err;
    const struct gb_md *md = job->shared;
    bool fitted = md->fp64 ? simulate_fp64(md, job->backend) : simulate_fp32(md, job->backend);
    *md->arrays.overflow = fitted ? 0 : GB_MD_FULL_LIST;
    return 0;
}

const struct gb_backend gb_md_cpu = {.setup = setup, .launch = launch, .fetch = gb_md_fetch};
