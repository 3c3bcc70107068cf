/*
 * A GPU's neighbour lists against a search of all pairs. The forces cannot show a list that is wrong only
 * between the cutoff and the reach, or one that is slow to read.
 */
#include <float.h>
#include <math.h>

#include "common/text.h"
#include "kernels/md/tiles.h"
#include "tests/support/program.h"

enum {
    MOST_ATOMS = 6912,
    MOST_TILES = 27,
    PADDING_SLOTS = GB_MD_ROUND_ENTRIES,
    ENTRY_SCALE = 16,
};

/* The last rebuild's arrays, on the host. */
static struct {
    struct gb_md_motion motion[MOST_ATOMS];
    union {
        uint32_t fp32[MOST_TILES * GB_MD_TILE_SLOTS][4];
        uint64_t fp64[MOST_TILES * GB_MD_TILE_SLOTS][4];
    } points;
    uint32_t atom_counts[MOST_TILES];
    struct gb_md_beside stencils[MOST_TILES][GB_MD_STENCIL_ROOM];
    uint16_t halos[MOST_TILES][GB_MD_HALO_SLOTS];
    uint16_t lists[MOST_TILES][GB_MD_LIST_ROUNDS][GB_MD_TILE_SLOTS][GB_MD_ROUND_ENTRIES];
    uint8_t rounds[MOST_TILES][GB_MD_TILE_SLOTS];
} built;

struct totals {
    double atoms, rounds, neighbours, in_own_banks;
};

static void copy(struct gb_job *job, void *to, const void *from, size_t bytes)
{
    struct gb_error err;
    rig_assert_ok(gb_job_copy(job, to, from, bytes, &err), &err);
}

/* The steps must be even, or the points end in the spare array. */
static void download(struct gb_job *job)
{
    const struct gb_md *md = job->shared;
    const struct gb_md_tiles *tiles = job->backend;
    size_t count = tiles->count, point_bytes = 4 * (md->fp64 ? sizeof(double) : sizeof(float));
    copy(job, built.motion, md->arrays.motion, md->atoms * sizeof *built.motion);
    copy(job, &built.points, tiles->atoms.points, count * GB_MD_TILE_SLOTS * point_bytes);
    copy(job, built.atom_counts, tiles->atom_counts, count * sizeof *built.atom_counts);
    copy(job, built.stencils, tiles->stencils, count * sizeof *built.stencils);
    copy(job, built.halos, tiles->halos, count * sizeof *built.halos);
    copy(job, built.lists, tiles->lists, count * sizeof *built.lists);
    copy(job, built.rounds, tiles->rounds, count * sizeof *built.rounds);
}

static size_t atom_at(const struct gb_md *md, size_t slot)
{
    size_t atom = md->fp64 ? built.points.fp64[slot][3] : built.points.fp32[slot][3];
    assert_true(atom < md->atoms);
    return atom;
}

static size_t atom_in_halo(const struct gb_md *md, int tile, unsigned halo_slot)
{
    assert_true(halo_slot < GB_MD_HALO_SLOTS);
    unsigned reference = built.halos[tile][halo_slot], stencil = reference % GB_MD_STENCIL_ROOM;
    assert_true(stencil < GB_MD_STENCIL);
    return atom_at(md, built.stencils[tile][stencil].first_slot + (reference >> GB_MD_STENCIL_BITS));
}

static void assert_neighbours(const struct gb_md *md, size_t atom, const int times_listed[MOST_ATOMS])
{
    double blur = 64 * (md->fp64 ? DBL_EPSILON : FLT_EPSILON);
    for (size_t other = 0; other < md->atoms; other++) {
        double squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            double apart = fabs(built.motion[atom].position[axis] - built.motion[other].position[axis]);
            squared += pow(fmin(apart, md->box - apart), 2);
        }
        double distance = sqrt(squared);
        int fewest = other != atom && distance < GB_MD_REACH - blur;
        int most = other != atom && distance < GB_MD_REACH + blur;
        if (times_listed[other] < fewest || times_listed[other] > most)
            fail_msg("atom %zu lists atom %zu, which is %.9g away, %d times", atom, other, distance,
                     times_listed[other]);
    }
}

static void assert_list(const struct gb_md *md, int tile, unsigned slot, struct totals *totals)
{
    int times_listed[MOST_ATOMS] = {0};
    for (int round = 0; round < built.rounds[tile][slot]; round++)
        for (unsigned entry = 0; entry < GB_MD_ROUND_ENTRIES; entry++) {
            unsigned halo_slot = built.lists[tile][round][slot][entry] / ENTRY_SCALE;
            if (halo_slot < PADDING_SLOTS)
                continue;
            times_listed[atom_in_halo(md, tile, halo_slot)]++;
            totals->neighbours++;
            totals->in_own_banks += halo_slot % GB_MD_ROUND_ENTRIES == (entry ^ slot % GB_MD_ROUND_ENTRIES);
        }
    assert_neighbours(md, atom_at(md, tile * GB_MD_TILE_SLOTS + slot), times_listed);
    totals->atoms++;
    totals->rounds += built.rounds[tile][slot];
}

static struct totals assert_lists(struct gb_job *job)
{
    const struct gb_md *md = job->shared;
    const struct gb_md_tiles *tiles = job->backend;
    struct totals totals = {0};
    download(job);
    for (int tile = 0; tile < tiles->count; tile++)
        for (unsigned slot = 0; slot < built.atom_counts[tile]; slot++)
            assert_list(md, tile, slot, &totals);
    assert_true(totals.atoms == (double)md->atoms);
    return totals;
}

/* One tile, the smallest tiles, and the largest, whose coordinates fp16 rounds the most. */
static void lists_hold_the_atoms_within_reach_in_few_rounds(void **state)
{
    (void)state;
    static const char *const cases[] = {"atoms=256 steps=30", "atoms=500 steps=30 type=fp64",
                                        "atoms=2916 steps=0", "atoms=6912 steps=60",
                                        "atoms=6912 steps=60 type=fp64"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        rig_run(&instance, "md", cases[i], (struct rig_options){0});
        struct totals totals = assert_lists(&instance.job);
        /* The last round is half empty on average. */
        assert_true(totals.rounds * GB_MD_ROUND_ENTRIES < totals.neighbours + 5 * totals.atoms);
        assert_true(totals.in_own_banks > 0.85 * totals.neighbours);
        gb_instance_close(&instance);
    }
}

static void the_code_for_older_cards_builds_such_lists_too(void **state)
{
    (void)state;
    static const char *const cases[] = {"atoms=256 steps=30", "atoms=2048 steps=30",
                                        "atoms=2916 steps=30 type=fp64", "atoms=6912 steps=60"};
    for (size_t i = 0; i < GB_COUNT_OF(cases); i++) {
        struct gb_instance instance;
        struct gb_error err;
        rig_assert_ok(rig_try_open(&instance, "md", cases[i], (struct rig_options){0}, &err), &err);
        struct gb_md_tiles *tiles = instance.job.backend;
        tiles->tensor_filter = tiles->overlaps = false;
        rig_assert_ok(gb_instance_check(&instance, &err), &err);
        assert_lists(&instance.job);
        gb_instance_close(&instance);
    }
}

/*
 * Starts a box of one tile as three clusters, out of one another's reach. The first `paired` atoms are in one
 * brick, so they keep their order, and take turns in fours: each has neighbours in only four bank groups.
 */
static void run_clusters(struct gb_instance *instance, size_t paired)
{
    static const double centres[3][3] = {{3.45, 3.8, 3.8}, {6.55, 3.8, 3.8}, {1.6, 0.5, 0.5}};
    struct gb_error err;
    rig_assert_ok(rig_try_open(instance, "md", "atoms=256 steps=0", (struct rig_options){0}, &err), &err);
    const struct gb_md *md = instance->job.shared;
    for (size_t atom = 0; atom < md->atoms; atom++) {
        const double *centre = centres[atom < paired ? atom / 4 % 2 : 2];
        built.motion[atom] =
            (struct gb_md_motion){.position = {centre[0], centre[1], centre[2] + 0.002 * (double)atom}};
    }
    copy(&instance->job, md->arrays.start, built.motion, md->atoms * sizeof *built.motion);
    rig_assert_ok(gb_instance_iterate(instance, &err), &err);
    rig_assert_ok(gb_job_wait(&instance->job, &err), &err);
}

static void a_list_that_would_spill_too_much_takes_every_round(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    run_clusters(&instance, 160);
    rig_assert_ok(gb_md_fetch(&instance.job, &err), &err);
    /* The other 96 atoms have 95 neighbours each, in all the groups. */
    assert_true(assert_lists(&instance.job).rounds == 160 * GB_MD_LIST_ROUNDS + 96 * 12);
    gb_instance_close(&instance);
}

static void a_list_that_still_spills_too_much_is_full(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    run_clusters(&instance, 208);
    assert_int_equal(gb_md_fetch(&instance.job, &err), -1);
    assert_contains(err.message, "a neighbour list is full");
    gb_instance_close(&instance);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv) || !rig_on_gpu)
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_hold_the_atoms_within_reach_in_few_rounds),
        cmocka_unit_test(the_code_for_older_cards_builds_such_lists_too),
        cmocka_unit_test(a_list_that_would_spill_too_much_takes_every_round),
        cmocka_unit_test(a_list_that_still_spills_too_much_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
