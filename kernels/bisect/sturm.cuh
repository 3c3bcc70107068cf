/*
 * Sturm counts without division. The leading minors of T - x obey
 *
 *     p[i] = (d[i] - x) p[i-1] - e[i-1]^2 p[i-2],
 *
 * and the count is the number of their changes of sign: four instructions a row, one of them on the critical
 * path. A zero minor lies between two of opposite sign, so its own sign does not matter.
 *
 * Range: scaling leaves the norm under U = 2^25 (2^54 in fp64) and every e^2 at least 1. One row then changes
 * |p[i]| + U |p[i-1]| by a factor between 1/4U and 4U, whatever the matrix, so bringing that sum back near 1
 * every 4 rows (16 in fp64) rules out overflow, and any underflow that matters. The factor is a power of two.
 */
#ifndef GB_KERNELS_BISECT_STURM_CUH
#define GB_KERNELS_BISECT_STURM_CUH

#include "kernels/bisect/lattice.h"
#include "kernels/warp.cuh"

namespace sturm
{

/* Rows between two calls of Minors::tally: one sign bit each, in a word. */
constexpr int tally_rows = 32;

template <typename Real>
constexpr int rescale_rows = sizeof(Real) == 8 ? 16 : 4;

/* The power of two that brings a positive, normal number into [2, 4): its exponent field, inverted. */
inline __device__ float inverse_scale(float size)
{
    return __uint_as_float(~high_word(size) & 0x7f800000);
}

inline __device__ double inverse_scale(double size)
{
    return __hiloint2double(~high_word(size) & 0x7ff00000, 0);
}

/* The exponent of a power of two. */
inline __device__ int power_log2(float power)
{
    return int(high_word(power) >> 23) - 127;
}

inline __device__ int power_log2(double power)
{
    return int(high_word(power) >> 20) - 1023;
}

/* The recurrence over one half of the matrix, at one x. */
template <typename Real>
struct Minors {
    Real last = 1, before = 0;
    unsigned signs = 0, tallied_signs = 0;
    int changes = 0;
    int scale_log2 = 0; /* the true minors are these times 2^scale_log2 */

    __device__ void advance(Real diagonal, Real coupling, Real x)
    {
        const Real next = fma(diagonal - x, last, -(coupling * before));
        before = last;
        last = next;
        signs = __funnelshift_l(high_word(next), signs, 1);
    }

    __device__ void rescale()
    {
        const Real unit = Real(1ULL << gb_scaled_norm_log2(sizeof(Real) == 8));
        const Real factor = inverse_scale(fma(unit, fabs(before), fabs(last)));
        last *= factor;
        before *= factor;
        scale_log2 -= power_log2(factor);
    }

    __device__ void tally()
    {
        changes += __popc(signs ^ __funnelshift_r(signs, tallied_signs, 1));
        tallied_signs = signs;
    }
};

/* What a half hands over where the two meet. */
template <typename Real>
struct Half {
    Real last, before;
    int changes;
};

/* The determinant of the whole matrix, scaled as both halves are. */
template <typename Real>
__device__ Real determinant(Half<Real> top, Half<Real> bottom, Real coupling)
{
    return fma(top.last, bottom.last, -(coupling * top.before * bottom.before));
}

/*
 * The count of the whole matrix. The last pivot of the bottom half gives way to the pivot that remains once
 * both sides are eliminated, which is the determinant over top.last x bottom.before.
 */
template <typename Real>
__device__ int join(Half<Real> top, Half<Real> bottom, Real coupling)
{
    const Real whole = determinant(top, bottom, coupling);
    const unsigned replaced = high_word(bottom.last) ^ high_word(bottom.before);
    const unsigned middle = high_word(whole) ^ high_word(top.last) ^ high_word(bottom.before);
    return top.changes + bottom.changes - int(replaced >> 31) + int(middle >> 31);
}

} // namespace sturm

#endif
