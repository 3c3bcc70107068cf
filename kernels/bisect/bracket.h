/*
 * The search for one eigenvalue by interpolation. Counts alone move the ends of its bracket. The determinants
 * that come with them only suggest where to count next, so a poor estimate costs time and never accuracy.
 *
 * Positions are numbers of edges on a lattice that is coarse enough for the counts to rise from edge to edge
 * (gb_noisy_bits). Exactly one cell then has the eigenvalue between its counts, and every search ends in it.
 */
#ifndef GB_KERNELS_BISECT_BRACKET_H
#define GB_KERNELS_BISECT_BRACKET_H

#include "kernels/bisect/lattice.h"

enum {
    /* After this many estimates that failed to halve it, a bracket is only divided evenly. */
    GB_BRACKET_MAX_MISSES = 10,
    GB_BRACKET_NEWTON_STEPS = 3,
};

/* What a count tells. */
struct gb_sample {
    int64_t edge;
    double log_size; /* ln |determinant| plus a constant; NaN where no count was taken */
    int64_t count;   /* this wide so that a copy reads no padding, which nothing has written */
};

/* The eigenvalue lies between `low` and `high`. The other two are the nearest samples beyond them. */
struct gb_bracket {
    struct gb_sample below, low, high, above;
    int misses;
};

/* The bracket of every eigenvalue of a matrix of order n, before any count. */
GB_ANYWHERE struct gb_bracket gb_bracket_whole(int64_t cells, int n)
{
    struct gb_bracket bracket = {{0, NAN, 0}, {0, NAN, 0}, {cells, NAN, n}, {cells, NAN, n}, 0};
    return bracket;
}

GB_ANYWHERE int64_t gb_bracket_width(const struct gb_bracket *bracket)
{
    return bracket->high.edge - bracket->low.edge;
}

/* The most times that a bracket of `cells` must be narrowed before it is one cell wide. */
GB_ANYWHERE int gb_bracket_max_rounds(int64_t cells)
{
    return gb_lattice_bits((uint64_t)cells) + GB_BRACKET_MAX_MISSES;
}

/*
 * Near an isolated eigenvalue v, the determinant is (v - x) times the factors of all the others. Their
 * product may change by orders of magnitude across the bracket, but its logarithm is nearly straight. This
 * fits (v - x) exp(a + b x) to the two ends and to a sample beyond `inner`, and returns |v - inner|.
 *
 * With z = ln(|v - inner| / |v - other|) and r = |outer - inner| / |inner - other|, a and b drop out of
 *
 *     ln(1 + r + r exp(-z)) - r z = bend.
 *
 * The left side is convex and falls, so Newton's method never overshoots from below. It starts at the larger
 * of two lower bounds. Single precision is enough, because the error is relative to the distance from an end.
 */
GB_ANYWHERE double gb_fit_distance(struct gb_sample outer, struct gb_sample inner, struct gb_sample other)
{
    const float least_z = -40; /* less than a cell of any lattice, and exp(-z) stays finite */
    double width = (double)(other.edge - inner.edge);
    double ratio = (double)(inner.edge - outer.edge) / width;
    float r = (float)ratio;
    float bend = (float)(outer.log_size - inner.log_size + ratio * (other.log_size - inner.log_size));
    float z = fmaxf((log1pf(r) - bend) / r, -logf(fmaxf(expm1f(bend) / r - 1, 1)));
    for (int step = 0; step < GB_BRACKET_NEWTON_STEPS; step++) {
        z = fmaxf(z, least_z);
        float term = r * expf(-z);
        z += (log1pf(r + term) - r * z - bend) / (term / (1 + r + term) + r);
    }
    return fabs(width) / (1 + (double)expf(-z));
}

/* The distance to a sample beyond an end; infinite if it is unknown, or another eigenvalue lies between. */
GB_ANYWHERE double gb_outer_distance(struct gb_sample outer, struct gb_sample end)
{
    bool usable = outer.count == end.count && isfinite(outer.log_size);
    return usable ? fabs((double)(outer.edge - end.edge)) : INFINITY;
}

/* Whether the next points are to be placed by an estimate. */
GB_ANYWHERE bool gb_bracket_interpolates(const struct gb_bracket *bracket)
{
    return bracket->high.count - bracket->low.count == 1 && bracket->misses < GB_BRACKET_MAX_MISSES &&
           isfinite(bracket->low.log_size + bracket->high.log_size) &&
           isfinite(fmin(gb_outer_distance(bracket->below, bracket->low),
                         gb_outer_distance(bracket->above, bracket->high)));
}

/* Where an eigenvalue is expected, in cells above the low end, and by how much that may be wrong. */
struct gb_estimate {
    double offset, error;
};

/*
 * A fit from one side errs in proportion to the distance of its outer sample, and the two sides err in
 * opposite directions, so weighting them cancels the leading error. A fit that stands alone is compared with
 * the secant.
 */
GB_ANYWHERE struct gb_estimate gb_bracket_estimate(const struct gb_bracket *bracket)
{
    double width = (double)gb_bracket_width(bracket);
    double below = gb_outer_distance(bracket->below, bracket->low);
    double above = gb_outer_distance(bracket->above, bracket->high);
    double from_below = gb_fit_distance(bracket->below, bracket->low, bracket->high);
    double from_above = width - gb_fit_distance(bracket->above, bracket->high, bracket->low);
    double nearer = below < above ? from_below : from_above;
    struct gb_estimate estimate = {nearer, 0};
    if (isfinite(below + above)) {
        estimate.offset = from_below + (from_above - from_below) * (below + nearer) / (below + width + above);
        estimate.error = fmin(fabs(estimate.offset - from_below), fabs(estimate.offset - from_above));
    } else {
        float high_over_low = expf((float)(bracket->high.log_size - bracket->low.log_size));
        estimate.error = fabs(nearer - width / (1 + (double)high_over_low));
    }
    return estimate;
}

/* The part of the bracket, in cells above its low end, that `points` counts are to divide evenly. */
GB_ANYWHERE struct gb_interval gb_bracket_target(const struct gb_bracket *bracket, int points)
{
    struct gb_interval target = {0, (double)gb_bracket_width(bracket)};
    if (gb_bracket_interpolates(bracket)) {
        struct gb_estimate estimate = gb_bracket_estimate(bracket);
        double reach = fmax(2 * estimate.error, (points + 1) / 2.0);
        target.low = fmax(target.low, estimate.offset - reach);
        target.high = fmin(target.high, estimate.offset + reach);
    }
    return target;
}

/* The edge for count number `point` of `points`. They ascend, inside a bracket of at least two cells. */
GB_ANYWHERE int64_t gb_bracket_point(const struct gb_bracket *bracket, int point, int points)
{
    struct gb_interval target = gb_bracket_target(bracket, points);
    double offset = rint(target.low + (target.high - target.low) * (point + 1) / (points + 1));
    return bracket->low.edge + (int64_t)fmin(fmax(offset, 1.0), (double)(gb_bracket_width(bracket) - 1));
}

/* How many of the ascending samples have eigenvalue number `index` above them. */
GB_ANYWHERE int gb_samples_below(const struct gb_sample *samples, int count, int index)
{
    int below = 0;
    while (below < count) {
        int middle = (below + count) / 2;
        if (samples[middle].count <= index)
            below = middle + 1;
        else
            count = middle;
    }
    return below;
}

/* Makes `sample` one of the ends, if it lies inside the bracket. */
GB_ANYWHERE void gb_bracket_take(struct gb_bracket *bracket, struct gb_sample sample, int index)
{
    if (sample.edge <= bracket->low.edge || sample.edge >= bracket->high.edge)
        return;
    if (sample.count <= index) {
        bracket->below = bracket->low;
        bracket->low = sample;
    } else {
        bracket->above = bracket->high;
        bracket->high = sample;
    }
}

/* Narrows the bracket of eigenvalue number `index` by samples in ascending order. */
GB_ANYWHERE void gb_bracket_narrow(struct gb_bracket *bracket, const struct gb_sample *samples, int count,
                                   int index)
{
    bool interpolated = gb_bracket_interpolates(bracket);
    int64_t half_width = (gb_bracket_width(bracket) + 1) / 2;
    int below = gb_samples_below(samples, count, index);
    for (int distance = 2; distance > 0; distance--) {
        if (below - distance >= 0)
            gb_bracket_take(bracket, samples[below - distance], index);
        if (below + distance <= count)
            gb_bracket_take(bracket, samples[below + distance - 1], index);
    }
    bracket->misses += interpolated && gb_bracket_width(bracket) > half_width;
}

#endif
