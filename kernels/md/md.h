/*
 * The Lennard-Jones melt, in reduced units: what the input, both backends, the check and the saved file
 * have in common. Input and answer are doubles in the order of the atoms' numbers, whatever type a backend
 * computes in and however it arranges them.
 */
#ifndef GB_KERNELS_MD_MD_H
#define GB_KERNELS_MD_MD_H

#include "common/random.h"
#include "kernels/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GB_MD_DENSITY 0.8442
#define GB_MD_TEMPERATURE 1.44
#define GB_MD_CUTOFF 2.5
#define GB_MD_CUTOFF_ENERGY (-0.016316891136) /* of a pair there: the potential is not shifted */
#define GB_MD_CUTOFF_FORCE 0.0389994774528
#define GB_MD_REACH 2.8 /* of a neighbour list: the cutoff plus a skin */
#define GB_MD_TIME_STEP 0.005

enum {
    GB_MD_REBUILD_STEPS = 20,
    GB_MD_SLICE_ATOMS = 16384, /* the host never holds more at once */
};

/* Bits for what ran out of room. Any of them voids the answer. */
enum gb_md_overflow {
    GB_MD_FULL_TILE = 1,
    GB_MD_FULL_HALO = 2,
    GB_MD_FULL_LIST = 4,
};

struct gb_md_motion {
    double position[3]; /* from 0 to the box's side */
    double velocity[3];
};

struct gb_md_interaction {
    double force[3];
    double energy; /* half that of each pair */
    double pairs;  /* within the cutoff */
};

/* Device memory. All but `start` are the outputs, in this order. */
struct gb_md_arrays {
    struct gb_md_motion *start;
    struct gb_md_motion *motion;
    struct gb_md_interaction *interaction;
    uint32_t *overflow;
    uint32_t *steps_taken; /* counted by the code that moves the atoms */
};

/* Consecutive atoms of the answer, on the host. */
struct gb_md_slice {
    size_t first, count;
    struct gb_md_motion motion[GB_MD_SLICE_ATOMS];
    struct gb_md_interaction interaction[GB_MD_SLICE_ATOMS];
};

/* A job's shared state. */
struct gb_md {
    size_t atoms;
    int lattice_cells; /* along one side of the box; each holds four atoms */
    int steps;
    bool fp64;
    double box;
    struct gb_md_arrays arrays;
    struct gb_md_slice *slice;
};

/*
 * The box cut into equal cubes, numbered with x fastest. Backends hold a position as an offset from the
 * centre of its cube, so fp32 is as exact in a large box as in a small one, and a pair across the box's
 * face is like any other.
 */
struct gb_md_grid {
    int across;
    double side;
};

enum {
    GB_MD_STENCIL = 27, /* a cube and those that touch it, numbered with x fastest */
    GB_MD_STENCIL_CENTRE = 13,
    GB_MD_STENCIL_BITS = 5, /* a reference to an atom is its index above a stencil position */
};

/* -1, 0 or 1: how many cubes a stencil position lies from the centre along an axis. */
GB_ANYWHERE int gb_md_stencil_step(unsigned stencil, int axis)
{
    return (int)((axis == 0 ? stencil : axis == 1 ? stencil / 3 : stencil / 9) % 3) - 1;
}

GB_ANYWHERE int gb_md_cube_coordinate(struct gb_md_grid grid, int cube, int axis)
{
    return (axis == 0   ? cube
            : axis == 1 ? cube / grid.across
                        : cube / grid.across / grid.across) %
           grid.across;
}

GB_ANYWHERE int gb_md_cube_beside(struct gb_md_grid grid, int cube, unsigned stencil)
{
    int beside = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int moved = gb_md_cube_coordinate(grid, cube, axis) + gb_md_stencil_step(stencil, axis);
        beside = beside * grid.across + (moved + grid.across) % grid.across;
    }
    return beside;
}

/* The cube that holds a position in the box, and the offset from its centre. NaN gets a valid cube. */
GB_ANYWHERE int gb_md_locate(struct gb_md_grid grid, const double position[3], double offset[3])
{
    int cube = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double cubes = position[axis] / grid.side;
        int coordinate = cubes >= grid.across ? grid.across - 1 : cubes > 0 ? (int)cubes : 0;
        offset[axis] = position[axis] - (coordinate + 0.5) * grid.side;
        cube = cube * grid.across + coordinate;
    }
    return cube;
}

/* The reverse along one axis, wrapped into the box. */
GB_ANYWHERE double gb_md_position(struct gb_md_grid grid, int cube, int axis, double offset)
{
    double box = grid.across * grid.side;
    double position = (gb_md_cube_coordinate(grid, cube, axis) + 0.5) * grid.side + offset;
    return position < 0 ? position + box : position >= box ? position - box : position;
}

/* The last step rebuilds too, so that the answer's forces lack no pair. */
static inline bool gb_md_rebuilds_at(const struct gb_md *md, int step)
{
    return step % GB_MD_REBUILD_STEPS == 0 || step == md->steps;
}

/* For how long a step's forces act: velocity Verlet's half kicks before and after it, taken as one. */
static inline double gb_md_kick_at(const struct gb_md *md, int step)
{
    return GB_MD_TIME_STEP / 2 * ((step > 0) + (step < md->steps));
}

/* For a backend's setup: allocates md->arrays, fills in step 0 and declares the outputs. */
int gb_md_prepare(struct gb_job *job, struct gb_error *err);

/* The fetch hook of both backends: fails if anything overflowed. The answer itself is read in slices. */
int gb_md_fetch(struct gb_job *job, struct gb_error *err);

/* Fills md->slice with the atoms from `first` on. */
int gb_md_read_slice(struct gb_job *job, size_t first, struct gb_error *err);

/* Holds sampled atoms to a direct sum in fp64, and sets max_error. `epsilon` is that of the case's type. */
int gb_md_check_forces(struct gb_job *job, double epsilon, struct gb_error *err);

int gb_md_check(struct gb_job *job, struct gb_error *err);
int gb_md_save(struct gb_job *job, FILE *stream, struct gb_error *err);

double gb_md_cpu_bytes(const struct gb_md *md);

extern const struct gb_backend gb_md_cpu;
extern const struct gb_backend gb_md_cuda;

#ifdef __cplusplus
}
#endif

#endif
