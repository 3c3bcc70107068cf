/*
 * Sampled atoms against a direct sum in fp64 over every other atom's nearest image: no cells, no lists.
 *
 * Each axis is cut into slabs that know which samples lie near them, so an atom far from all the samples,
 * as nearly every one is, costs three look-ups.
 */
#include <float.h>
#include <math.h>

#include "kernels/md/md.h"

enum {
    SAMPLES = 512,
    SAMPLE_WORDS = SAMPLES / 64,
    SLABS = 256,
};

struct sample {
    size_t atom;
    double position[3];
    struct gb_md_interaction found, direct;
    double slopes;     /* how fast the force and energy can change as the neighbours move, from above */
    double borderline; /* pairs that rounding can put on either side of the cutoff */
};

struct survey {
    double box;
    double blur; /* how far rounding can move one atom of a pair from the other */
    size_t count;
    struct sample samples[SAMPLES];
    uint64_t near[3][SLABS][SAMPLE_WORDS];
};

static double nearest_image(double apart, double box)
{
    return apart > box / 2 ? apart - box : apart < -box / 2 ? apart + box : apart;
}

static void mark_slabs(struct survey *survey, size_t index)
{
    double width = survey->box / SLABS;
    for (int axis = 0; axis < 3; axis++)
        for (int slab = 0; slab < SLABS; slab++) {
            double apart = (slab + 0.5) * width - survey->samples[index].position[axis];
            if (fabs(nearest_image(apart, survey->box)) < GB_MD_CUTOFF + width)
                survey->near[axis][slab][index / 64] |= 1ULL << index % 64;
        }
}

/* One seeded atom from each of `count` equal runs: all of them, in a small box. */
static int take_samples(struct gb_job *job, struct survey *survey, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    const struct gb_md_slice *slice = md->slice;
    for (size_t i = 0; i < survey->count; i++) {
        size_t begin = i * md->atoms / survey->count, end = (i + 1) * md->atoms / survey->count;
        struct sample *sample = &survey->samples[i];
        sample->atom = begin + gb_random_bits(~job->seed, i) % (end - begin);
        if ((i == 0 || sample->atom >= slice->first + slice->count) &&
            gb_md_read_slice(job, sample->atom, err) < 0)
            return -1;
        for (int axis = 0; axis < 3; axis++)
            sample->position[axis] = slice->motion[sample->atom - slice->first].position[axis];
        sample->found = slice->interaction[sample->atom - slice->first];
        mark_slabs(survey, i);
    }
    return 0;
}

static void add_pair(const struct survey *survey, struct sample *sample, const double position[3])
{
    double apart[3], squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] = nearest_image(sample->position[axis] - position[axis], survey->box);
        squared += apart[axis] * apart[axis];
    }
    double r = sqrt(squared);
    sample->borderline += fabs(r - GB_MD_CUTOFF) <= survey->blur;
    if (r >= GB_MD_CUTOFF)
        return;
    double attraction = pow(r, -6), repulsion = attraction * attraction;
    for (int axis = 0; axis < 3; axis++)
        sample->direct.force[axis] += 4 * (12 * repulsion - 6 * attraction) / r * (apart[axis] / r);
    sample->direct.energy += 4 * (repulsion - attraction) / 2;
    sample->direct.pairs++;
    sample->slopes += 4 * (12 * 13 * repulsion + 6 * 7 * attraction) / squared;
}

static void add_atom(struct survey *survey, size_t atom, const double position[3])
{
    const uint64_t *near[3];
    for (int axis = 0; axis < 3; axis++)
        near[axis] = survey->near[axis][(unsigned)(position[axis] / survey->box * SLABS) % SLABS];
    for (int word = 0; word < SAMPLE_WORDS; word++)
        for (uint64_t bits = near[0][word] & near[1][word] & near[2][word]; bits; bits &= bits - 1) {
            struct sample *sample = &survey->samples[word * 64 + __builtin_ctzll(bits)];
            if (sample->atom != atom)
                add_pair(survey, sample, position);
        }
}

static int compare(const struct sample *sample, const char *what, double found, double direct,
                   double tolerance, struct gb_error *err)
{
    if (fabs(found - direct) <= tolerance)
        return 0;
    return gb_fail(err, GB_CAUSE_WRONG,
                   "md: atom %zu has %s of %.9g, not within %.2g of the direct sum's %.9g", sample->atom + 1,
                   what, found, tolerance, direct);
}

static int judge(struct gb_job *job, const struct survey *survey, struct gb_error *err)
{
    job->max_error = 0;
    for (const struct sample *sample = survey->samples; sample < survey->samples + survey->count; sample++) {
        const struct gb_md_interaction *found = &sample->found, *direct = &sample->direct;
        double tolerance = sample->slopes * survey->blur + sample->borderline * GB_MD_CUTOFF_FORCE;
        if (compare(sample, "a neighbour count", found->pairs, direct->pairs, sample->borderline, err) < 0 ||
            compare(sample, "an energy", found->energy, direct->energy, tolerance, err) < 0)
            return -1;
        for (int axis = 0; axis < 3; axis++) {
            if (compare(sample, "a force", found->force[axis], direct->force[axis], tolerance, err) < 0)
                return -1;
            if (sample->borderline == 0)
                job->max_error = fmax(job->max_error, fabs(found->force[axis] - direct->force[axis]));
        }
    }
    return 0;
}

static int survey_forces(struct gb_job *job, struct survey *survey, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    if (take_samples(job, survey, err) < 0)
        return -1;
    for (size_t first = 0; first < md->atoms; first += GB_MD_SLICE_ATOMS) {
        if (gb_md_read_slice(job, first, err) < 0)
            return -1;
        for (size_t i = 0; i < md->slice->count; i++)
            add_atom(survey, first + i, md->slice->motion[i].position);
    }
    return judge(job, survey, err);
}

int gb_md_check_forces(struct gb_job *job, double epsilon, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    struct survey *survey = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *survey, err);
    if (!survey)
        return -1;
    survey->box = md->box;
    /* Backends round offsets of up to 8; the answer's positions are doubles of up to the box's side. */
    survey->blur = 16 * epsilon + 4 * DBL_EPSILON * md->box;
    survey->count = md->atoms < SAMPLES ? md->atoms : SAMPLES;
    int status = survey_forces(job, survey, err);
    gb_job_free(job, survey);
    return status;
}
