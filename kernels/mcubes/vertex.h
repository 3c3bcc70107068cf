/* Where the surface crosses a grid edge, and its normal there, for both backends. */
#ifndef GB_KERNELS_MCUBES_VERTEX_H
#define GB_KERNELS_MCUBES_VERTEX_H

#include <float.h>

#include "kernels/mcubes/mesh.h"
#include "kernels/mcubes/volume.h"

#ifdef __CUDA_ARCH__
#define GB_MC_DIVIDE(a, b) __fdividef(a, b)
#define GB_MC_RSQRT(a) rsqrtf(a)
#else
#define GB_MC_DIVIDE(a, b) ((a) / (b))
#define GB_MC_RSQRT(a) (1 / sqrtf(a))
#endif

/*
 * The spacing of floats at the volume's far end. A vertex keeps this far from both ends of its edge, so no
 * two coincide and no triangle collapses, even where voxels equal the level.
 */
static inline float gb_mc_margin(const struct gb_mc_volume *volume)
{
    return ldexpf(1, (int)ceil(log2(gb_mc_longest_side(volume) - 1.0)) - FLT_MANT_DIG);
}

/* values[(axis + turn) % 3], without an index that would move a GPU's array out of its registers. */
#define GB_MC_TURNED(values, axis, turn)                                                                     \
    ((axis) == 0   ? (values)[(turn) % 3]                                                                    \
     : (axis) == 1 ? (values)[((turn) + 1) % 3]                                                              \
                   : (values)[((turn) + 2) % 3])

/* Scales to unit length whatever the magnitude. A vector too short to have a direction becomes (x, 0, 0). */
GB_ANYWHERE void gb_mc_normalise(float vector[3], float x)
{
    float largest = fmaxf(fmaxf(fabsf(vector[0]), fabsf(vector[1])), fabsf(vector[2]));
    bool vanishes = largest < FLT_MIN;
    float shrink = vanishes ? 0 : GB_MC_DIVIDE(1.0F, largest);
    float a = vanishes ? x : vector[0] * shrink, b = vector[1] * shrink, c = vector[2] * shrink;
    float scale = GB_MC_RSQRT(a * a + b * b + c * c);
    vector[0] = a * scale;
    vector[1] = b * scale;
    vector[2] = c * scale;
}

/* Whether the differences round any edge from this voxel stay clear of the volume's faces. */
GB_ANYWHERE bool gb_mc_is_deep(const struct gb_mc_volume *volume, const int at[3])
{
    bool is_deep = true;
    for (int d = 0; d < 3; d++)
        is_deep &= (at[d] > 0) & (at[d] < volume->size[d] - 2);
    return is_deep;
}

/*
 * The vertex on the edge from voxel `at`, stored at `voxel`, along `axis`. Its normal is interpolated between
 * central differences at the two ends; those are one-sided at the volume's faces. `type` is the volume's, and
 * `is_deep` may be true if gb_mc_is_deep is: as constants, they take work away.
 */
GB_ANYWHERE struct gb_mc_vertex gb_mc_make_vertex(const struct gb_mc_volume *volume, enum gb_mc_voxel type,
                                                  const void *voxel, const int at[3], int axis, bool is_deep,
                                                  float margin)
{
    const int strides[3] = {1, volume->pitch, volume->pitch * volume->size[1]};
    const int room[3] = {volume->size[0] - 1 - at[0], volume->size[1] - 1 - at[1],
                         volume->size[2] - 1 - at[2]};
    const int step = GB_MC_TURNED(strides, axis, 0);
    const float start = gb_mc_read(voxel, type, 0), end = gb_mc_read(voxel, type, step);

    /* How fast the values fall at each end: along the edge, then along the two axes that follow it. */
    float at_start[3], at_end[3];
    bool has_before = is_deep || GB_MC_TURNED(at, axis, 0) > 0,
         has_after = is_deep || GB_MC_TURNED(room, axis, 0) > 1;
    at_start[0] = (gb_mc_read(voxel, type, has_before ? -step : 0) - end) * (has_before ? 0.5F : 1);
    at_end[0] = (start - gb_mc_read(voxel, type, has_after ? 2 * step : step)) * (has_after ? 0.5F : 1);
    for (int turn = 1; turn < 3; turn++) {
        int stride = GB_MC_TURNED(strides, axis, turn);
        int before = is_deep || GB_MC_TURNED(at, axis, turn) > 0 ? -stride : 0;
        int after = is_deep || GB_MC_TURNED(room, axis, turn) > 0 ? stride : 0;
        float weight = is_deep || (before && after) ? 0.5F : 1;
        at_start[turn] = (gb_mc_read(voxel, type, before) - gb_mc_read(voxel, type, after)) * weight;
        at_end[turn] =
            (gb_mc_read(voxel, type, step + before) - gb_mc_read(voxel, type, step + after)) * weight;
    }

    float along = GB_MC_DIVIDE(volume->iso - start, end - start);
    float fall[3];
    for (int turn = 0; turn < 3; turn++)
        fall[turn] = at_start[turn] + along * (at_end[turn] - at_start[turn]);
    gb_mc_normalise(fall, start > end ? 1.0F : -1.0F);
    along = fminf(fmaxf(along, margin), 1 - margin);

    struct gb_mc_vertex vertex;
    for (int d = 0; d < 3; d++) {
        vertex.position[d] = (float)at[d] + (axis == d ? along : 0);
        vertex.normal[d] = axis == 0 ? fall[d] : axis == 1 ? fall[(d + 2) % 3] : fall[(d + 1) % 3];
    }
    return vertex;
}

#endif
