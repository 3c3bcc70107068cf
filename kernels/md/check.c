/* What must hold for the melt as a whole. Every number of the answer enters one of these sums. */
#include <float.h>
#include <math.h>

#include "common/text.h"
#include "kernels/md/md.h"

/* Of an atom in the starting crystal. */
static const double lattice_energy = -6.7733681, lattice_pairs = 54;

struct totals {
    double displacement[3]; /* of the centre of mass from the box's, times the atoms */
    double momentum[3], force[3];
    double kinetic, potential, pairs; /* means */
};

static int add_slice(const struct gb_md *md, struct totals *totals, struct gb_error *err)
{
    for (size_t i = 0; i < md->slice->count; i++) {
        const struct gb_md_motion *motion = &md->slice->motion[i];
        const struct gb_md_interaction *interaction = &md->slice->interaction[i];
        for (int axis = 0; axis < 3; axis++) {
            if (!(motion->position[axis] >= 0 && motion->position[axis] <= md->box * (1 + 4 * DBL_EPSILON)))
                return gb_fail(err, GB_CAUSE_WRONG, "md: atom %zu has %c = %g, outside the box",
                               md->slice->first + i + 1, 'x' + axis, motion->position[axis]);
            totals->displacement[axis] += motion->position[axis] - md->box / 2;
            totals->momentum[axis] += motion->velocity[axis];
            totals->force[axis] += interaction->force[axis];
            totals->kinetic += motion->velocity[axis] * motion->velocity[axis] / 2;
        }
        totals->potential += interaction->energy;
        totals->pairs += interaction->pairs;
    }
    return 0;
}

static int add_up(struct gb_job *job, struct totals *totals, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    *totals = (struct totals){0};
    for (size_t first = 0; first < md->atoms; first += GB_MD_SLICE_ATOMS)
        if (gb_md_read_slice(job, first, err) < 0 || add_slice(md, totals, err) < 0)
            return -1;
    totals->kinetic /= (double)md->atoms;
    totals->potential /= (double)md->atoms;
    totals->pairs /= (double)md->atoms;
    return 0;
}

static int expect(const char *what, double found, double known, double tolerance, struct gb_error *err)
{
    if (fabs(found - known) <= tolerance)
        return 0;
    return gb_fail(err, GB_CAUSE_WRONG, "md: %s is %.9g, not within %.2g of %.9g", what, found, tolerance,
                   known);
}

/*
 * Forces cancel in pairs, so the centre of mass stays where it began, but for atoms that wrap round the box.
 * Rounding can put a pair inside the cutoff for one of its atoms and outside for the other: a few such pairs
 * are allowed, and the random walk of as many as a box of this size has.
 */
static int check_balance(const struct gb_md *md, const struct totals *totals, double epsilon,
                         struct gb_error *err)
{
    const double lopsided_pairs_per_epsilon = 100;
    double atoms = (double)md->atoms, steps = md->steps;
    double force = GB_MD_CUTOFF_FORCE * (4 + 8 * sqrt(atoms * lopsided_pairs_per_epsilon * epsilon));
    double momentum = force * GB_MD_TIME_STEP * sqrt(steps + 1);
    double displacement = momentum * GB_MD_TIME_STEP * (steps + 1) + atoms * epsilon;
    for (int axis = 0; axis < 3; axis++)
        if (expect("the total force", totals->force[axis], 0, force, err) < 0 ||
            expect("the total momentum", totals->momentum[axis], 0, momentum, err) < 0 ||
            expect("the total displacement", remainder(totals->displacement[axis], md->box), 0, displacement,
                   err) < 0)
            return -1;
    return 0;
}

/*
 * The unshifted energy jumps whenever a pair crosses the cutoff; without those jumps it is conserved, up to
 * the integrator's swing of 0.0013 in the first collisions and a slow loss to pairs missed between rebuilds.
 */
static int check_energy(const struct gb_md *md, const struct totals *totals, double epsilon,
                        struct gb_error *err)
{
    double atoms = (double)md->atoms;
    double start = lattice_energy + 1.5 * GB_MD_TEMPERATURE * (atoms - 1) / atoms;
    double crossings = (totals->pairs - lattice_pairs) / 2 * GB_MD_CUTOFF_ENERGY;
    double tolerance = md->steps == 0 ? 1e-7 + 64 * epsilon : 0.002 + 0.03 / sqrt(atoms) + 4e-7 * md->steps;
    return expect("the energy of an atom", totals->kinetic + totals->potential, start + crossings, tolerance,
                  err);
}

/* Energy is also conserved by an integrator that stands still, or takes the wrong step. The course is not. */
static int check_temperature(const struct gb_md *md, double temperature, struct gb_error *err)
{
    /* Measured with LAMMPS on 186,624 atoms. Straight lines between these are within 0.012 of it. */
    static const struct {
        int step;
        double temperature;
    } course[] = {{0, 1.44},   {3, 1.419},  {6, 1.345},  {9, 1.196},  {14, 0.799}, {16, 0.678}, {18, 0.624},
                  {20, 0.627}, {25, 0.711}, {29, 0.744}, {41, 0.731}, {60, 0.751}, {100, 0.759}};
    double chance = 4 / sqrt((double)md->atoms);
    for (size_t i = 1; i < GB_COUNT_OF(course); i++)
        if (md->steps <= course[i].step) {
            double along = (double)(md->steps - course[i - 1].step) / (course[i].step - course[i - 1].step);
            double known = (1 - along) * course[i - 1].temperature + along * course[i].temperature;
            return expect("the temperature", temperature, known, 0.015 + chance, err);
        }
    /* From there the last of the crystal melts, and the liquid settles at 0.70. */
    return expect("the temperature", temperature, 0.73, 0.05 + chance, err);
}

/* Once the crystal has begun to melt, one step looks much like another, so only a count shows a gap. */
static int check_steps(struct gb_job *job, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    uint32_t taken;
    if (gb_job_copy(job, &taken, md->arrays.steps_taken, sizeof taken, err) < 0)
        return -1;
    if (taken == (uint32_t)md->steps)
        return 0;
    return gb_fail(err, GB_CAUSE_WRONG, "md: the atoms moved %u steps, not %d", taken, md->steps);
}

/*
 * What a GPU's step touches: an atom's list, its share of a halo, its velocity, and its old and new points.
 */
static size_t step_bytes(const struct gb_md *md)
{
    const size_t list_bytes = 160, halo_bytes = 13, reals = 3 + 4 + 4;
    size_t atom_bytes = list_bytes + halo_bytes + reals * (md->fp64 ? sizeof(double) : sizeof(float));
    return md->atoms * atom_bytes;
}

/* For the roofline. Listed neighbours beyond the cutoff and the list builds are overhead, and do not count.
 */
static void state_work(struct gb_job *job)
{
    const struct gb_md *md = job->shared;
    const double neighbours_in_cutoff = 55, pair_flops = 20;
    gb_job_state_work(job, md->share * (double)md->atoms * md->steps * neighbours_in_cutoff * pair_flops,
                      md->share * (double)step_bytes(md) * md->steps);
}

int gb_md_check(struct gb_job *job, struct gb_error *err)
{
    const struct gb_md *md = job->shared;
    double epsilon = md->fp64 ? DBL_EPSILON : FLT_EPSILON, atoms = (double)md->atoms;
    struct totals totals;
    if (add_up(job, &totals, err) < 0)
        return -1;
    double temperature = totals.kinetic / 1.5 * atoms / (atoms - 1);
    gb_job_detail(job, "temperature=%.9g", temperature);
    gb_job_detail(job, "potential_energy=%.10g", totals.potential);
    gb_job_detail(job, "kinetic_energy=%.10g", totals.kinetic);
    gb_job_detail(job, "total_energy=%.10g", totals.kinetic + totals.potential);
    if (md->share * (double)step_bytes(md) <= (double)job->traits.l2_bytes)
        gb_job_detail(job, "fits_l2=yes");
    if (!job->spec->on_cpu && md->steps > 0)
        state_work(job);
    if (gb_md_check_forces(job, epsilon, err) < 0 || check_balance(md, &totals, epsilon, err) < 0 ||
        check_energy(md, &totals, epsilon, err) < 0 || check_temperature(md, temperature, err) < 0)
        return -1;
    return check_steps(job, err);
}
