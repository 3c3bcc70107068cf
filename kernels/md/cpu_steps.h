/*
 * One iteration on a CPU, in the type REAL, with names made by TYPED. Only cpu.c includes this.
 *
 * Cells are at least one reach wide. Half of the stencil finds each pair once, and its force goes to both
 * atoms.
 */

#define ATOM TYPED(atom)
#define SHIFTS TYPED(shifts)

typedef struct {
    REAL offset[3], velocity[3], force[3];
    int cell, next;
    size_t pairs_end;
} ATOM;

/* Where the centre of each cell of the stencil lies from the middle one's. */
typedef struct {
    REAL of[GB_MD_STENCIL][3];
} SHIFTS;

static inline REAL TYPED(separate)(const REAL *from, const REAL *to, const REAL *shift, REAL apart[3])
{
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = from[axis] - to[axis] - shift[axis];
    return apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
}

static void TYPED(place)(const struct cells *cells, ATOM *atom, const double position[3])
{
    double offset[3];
    atom->cell = gb_md_locate(cells->grid, position, offset);
    for (int axis = 0; axis < 3; axis++)
        atom->offset[axis] = (REAL)offset[axis];
}

static void TYPED(fill_cells)(const struct gb_md *md, struct cells *cells)
{
    ATOM *atoms = cells->atoms;
    for (int cell = 0; cell < cells->grid.across * cells->grid.across * cells->grid.across; cell++)
        cells->first_atom[cell] = NO_ATOM;
    for (int i = 0; i < (int)md->atoms; i++) {
        double position[3];
        for (int axis = 0; axis < 3; axis++)
            position[axis] = gb_md_position(cells->grid, atoms[i].cell, axis, atoms[i].offset[axis]);
        TYPED(place)(cells, &atoms[i], position);
        atoms[i].next = cells->first_atom[atoms[i].cell];
        cells->first_atom[atoms[i].cell] = i;
    }
}

/* False if the list is full. */
static bool TYPED(list_pairs)(const struct gb_md *md, struct cells *cells, const SHIFTS *shifts)
{
    ATOM *atoms = cells->atoms;
    size_t count = 0, room = md->atoms * PAIRS_PER_ATOM;
    for (ATOM *atom = atoms; atom < atoms + md->atoms; atom++) {
        for (unsigned stencil = GB_MD_STENCIL_CENTRE; stencil < GB_MD_STENCIL; stencil++) {
            int other = stencil == GB_MD_STENCIL_CENTRE
                            ? atom->next
                            : cells->first_atom[gb_md_cube_beside(cells->grid, atom->cell, stencil)];
            for (; other != NO_ATOM; other = atoms[other].next) {
                if (count == room)
                    return false;
                REAL apart[3];
                REAL r2 = TYPED(separate)(atom->offset, atoms[other].offset, shifts->of[stencil], apart);
                cells->pairs[count] = (uint32_t)other << GB_MD_STENCIL_BITS | stencil;
                count += r2 < (REAL)(GB_MD_REACH * GB_MD_REACH);
            }
        }
        atom->pairs_end = count;
    }
    return true;
}

/* Adds to every atom's force and, unless `tally` is NULL, to its energy and pairs there. */
static inline void TYPED(add_forces)(const struct gb_md *md, const struct cells *cells, const SHIFTS *shifts,
                                     struct gb_md_interaction *tally)
{
    ATOM *atoms = cells->atoms;
    size_t pair = 0;
    for (size_t i = 0; i < md->atoms; i++) {
        ATOM atom = atoms[i];
        for (; pair < atom.pairs_end; pair++) {
            uint32_t j = cells->pairs[pair] >> GB_MD_STENCIL_BITS;
            uint32_t stencil = cells->pairs[pair] % (1U << GB_MD_STENCIL_BITS);
            REAL apart[3];
            REAL r2 = TYPED(separate)(atom.offset, atoms[j].offset, shifts->of[stencil], apart);
            int within = r2 < (REAL)(GB_MD_CUTOFF * GB_MD_CUTOFF); /* a factor: a branch would mispredict */
            REAL inverse2 = (REAL)within / r2, inverse6 = inverse2 * inverse2 * inverse2;
            REAL push = (48 * inverse6 - 24) * inverse6 * inverse2;
            for (int axis = 0; axis < 3; axis++) {
                atom.force[axis] += push * apart[axis];
                atoms[j].force[axis] -= push * apart[axis];
            }
            if (tally) {
                REAL half_energy = 2 * inverse6 * (inverse6 - 1);
                tally[i].energy += half_energy;
                tally[j].energy += half_energy;
                tally[i].pairs += within;
                tally[j].pairs += within;
            }
        }
        memcpy(atoms[i].force, atom.force, sizeof atom.force);
    }
}

static void TYPED(start)(const struct gb_md *md, const struct cells *cells)
{
    ATOM *atoms = cells->atoms;
    for (size_t i = 0; i < md->atoms; i++) {
        TYPED(place)(cells, &atoms[i], md->arrays.start[i].position);
        for (int axis = 0; axis < 3; axis++) {
            atoms[i].velocity[axis] = (REAL)md->arrays.start[i].velocity[axis];
            atoms[i].force[axis] = 0;
        }
    }
}

static void TYPED(advance)(const struct gb_md *md, ATOM *atoms, REAL kick)
{
    for (ATOM *atom = atoms; atom < atoms + md->atoms; atom++)
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] += kick * atom->force[axis];
            atom->offset[axis] += (REAL)GB_MD_TIME_STEP * atom->velocity[axis];
            atom->force[axis] = 0;
        }
    ++*md->arrays.steps_taken;
}

static void TYPED(finish)(const struct gb_md *md, const struct cells *cells, const SHIFTS *shifts)
{
    const ATOM *atoms = cells->atoms;
    REAL kick = (REAL)gb_md_kick_at(md, md->steps);
    memset(md->arrays.interaction, 0, md->atoms * sizeof *md->arrays.interaction);
    TYPED(add_forces)(md, cells, shifts, md->arrays.interaction);
    for (size_t i = 0; i < md->atoms; i++)
        for (int axis = 0; axis < 3; axis++) {
            struct gb_md_motion *motion = &md->arrays.motion[i];
            motion->position[axis] = gb_md_position(cells->grid, atoms[i].cell, axis, atoms[i].offset[axis]);
            motion->velocity[axis] = atoms[i].velocity[axis] + kick * atoms[i].force[axis];
            md->arrays.interaction[i].force[axis] = atoms[i].force[axis];
        }
}

/* False if the list overflowed. */
static bool TYPED(simulate)(const struct gb_md *md, struct cells *cells)
{
    SHIFTS shifts;
    for (unsigned stencil = 0; stencil < GB_MD_STENCIL; stencil++)
        for (int axis = 0; axis < 3; axis++)
            shifts.of[stencil][axis] = (REAL)(gb_md_stencil_step(stencil, axis) * cells->grid.side);

    *md->arrays.steps_taken = 0;
    TYPED(start)(md, cells);
    for (int step = 0; step <= md->steps; step++) {
        if (gb_md_rebuilds_at(md, step)) {
            TYPED(fill_cells)(md, cells);
            if (!TYPED(list_pairs)(md, cells, &shifts))
                return false;
        }
        if (step < md->steps) {
            TYPED(add_forces)(md, cells, &shifts, NULL);
            TYPED(advance)(md, cells->atoms, (REAL)gb_md_kick_at(md, step));
        } else {
            TYPED(finish)(md, cells, &shifts);
        }
    }
    return true;
}

#undef SHIFTS
#undef ATOM
#undef TYPED
#undef REAL
