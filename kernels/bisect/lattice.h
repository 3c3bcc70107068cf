/*
 * The search that the C and CUDA versions share. The Gerschgorin interval is cut into equal cells, none wider
 * than the tolerance, and each eigenvalue's cell number is found from its highest bit down. However many bits
 * a pass settles, the same Sturm counts decide them, so the answer does not depend on how work was divided.
 */
#ifndef GB_KERNELS_BISECT_LATTICE_H
#define GB_KERNELS_BISECT_LATTICE_H

#include <math.h>

#include "common/random.h"
#include "kernels/bisect/matrix.h"

struct gb_interval {
    double low, high;
};

/* In scaled units: the matrix times 2^exponent. */
struct gb_lattice {
    double origin, step;
    uint64_t cells;
    int exponent;
};

/* Settles `bits` bits of a cell number and leaves the `shift` below them. */
struct gb_pass {
    int bits, shift;
};

/* A scaled row: its diagonal, and the square of the entry that joins it to the row eliminated before it. */
struct gb_sturm_row {
    double diagonal, coupling;
};

GB_ANYWHERE struct gb_interval gb_interval_join(struct gb_interval a, struct gb_interval b)
{
    struct gb_interval both = {fmin(a.low, b.low), fmax(a.high, b.high)};
    return both;
}

GB_ANYWHERE struct gb_interval gb_gerschgorin_disc(struct gb_matrix matrix, int i)
{
    double radius = fabs(matrix.rows[i].off) + (i > 0 ? fabs(matrix.rows[i - 1].off) : 0);
    struct gb_interval disc = {matrix.rows[i].diagonal - radius, matrix.rows[i].diagonal + radius};
    return disc;
}

GB_ANYWHERE struct gb_interval gb_gerschgorin(struct gb_matrix matrix)
{
    struct gb_interval bounds = gb_gerschgorin_disc(matrix, 0);
    for (int i = 1; i < matrix.n; i++)
        bounds = gb_interval_join(bounds, gb_gerschgorin_disc(matrix, i));
    return bounds;
}

/* The largest row sum of magnitudes. */
GB_ANYWHERE double gb_gerschgorin_norm(struct gb_interval bounds)
{
    return fmax(fabs(bounds.low), fabs(bounds.high));
}

/* Scaling puts the norm just under 2^this, where 1 is at most half of eps x the norm. */
GB_ANYWHERE int gb_scaled_norm_log2(bool fp64)
{
    return fp64 ? 54 : 25;
}

GB_ANYWHERE struct gb_lattice gb_lattice_over(struct gb_interval bounds, uint64_t cells, bool fp64)
{
    int norm_log2;
    frexp(gb_gerschgorin_norm(bounds), &norm_log2);
    int exponent = gb_scaled_norm_log2(fp64) - norm_log2;
    struct gb_lattice lattice = {ldexp(bounds.low, exponent),
                                 ldexp(bounds.high - bounds.low, exponent) / (double)cells, cells, exponent};
    return lattice;
}

/* The coupling is raised to 1, which keeps 0/0 out of every recurrence without a test in its loop. */
GB_ANYWHERE struct gb_sturm_row gb_scale_row(double diagonal, double off, int exponent)
{
    double scaled_off = ldexp(off, exponent);
    struct gb_sturm_row row = {ldexp(diagonal, exponent), fmax(scaled_off * scaled_off, 1.0)};
    return row;
}

/* The lower edge of a cell, scaled. */
GB_ANYWHERE double gb_lattice_edge(struct gb_lattice lattice, uint64_t cell)
{
    return fma((double)(cell < lattice.cells ? cell : lattice.cells), lattice.step, lattice.origin);
}

/* The middle of a cell, in the matrix's own units. */
GB_ANYWHERE double gb_lattice_value(struct gb_lattice lattice, uint64_t cell)
{
    return ldexp(gb_lattice_edge(lattice, cell) + gb_lattice_edge(lattice, cell + 1), -lattice.exponent - 1);
}

/* The cell at whose lower edge a pass takes its count number `point`, when it starts from `cell`. */
GB_ANYWHERE uint64_t gb_pass_cell(struct gb_pass pass, uint64_t cell, int point)
{
    return cell + ((uint64_t)(point + 1) << pass.shift);
}

/* The first pass starts from cell 0 for every eigenvalue, so one grid of this many counts serves them all. */
GB_ANYWHERE uint64_t gb_grid_points(uint64_t cells, int shift)
{
    return (cells - 1) >> shift;
}

/* The bits of a cell number. */
GB_ANYWHERE int gb_lattice_bits(uint64_t cells)
{
    int bits = 0;
    while (gb_grid_points(cells, bits) > 0)
        bits++;
    return bits;
}

/*
 * The low bits of a cell number within which rounding may leave counts out of order, where a cell is
 * `cell_eps` x eps x the norm wide. A count is exact for a nearby matrix and point: d - x and x have been
 * rounded once, and e^2 twice, or four times where the halves join. That moves no eigenvalue by more than
 * 2 eps x the norm, so counts that are twice as far apart are in order.
 */
GB_ANYWHERE int gb_noisy_bits(double cell_eps)
{
    return cell_eps >= 4 ? 0 : cell_eps >= 2 ? 1 : 2;
}

/*
 * Bisects for eigenvalue number `index` through the counts of a pass. The result rises with the index even
 * where rounding has left the counts out of order.
 */
GB_ANYWHERE uint64_t gb_pass_narrow(struct gb_pass pass, const int *counts, uint64_t cell, uint64_t cells,
                                    int index)
{
    int below = 0;
    for (int stride = (1 << pass.bits) / 2; stride > 0; stride /= 2) {
        int point = below + stride - 1;
        if (gb_pass_cell(pass, cell, point) < cells && counts[point] <= index)
            below += stride;
    }
    return cell + ((uint64_t)below << pass.shift);
}

#endif
