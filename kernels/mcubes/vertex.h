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

/* Scales to unit length whatever the magnitude. A vector too short to have a direction takes `sign` along
 * `axis`. */
GB_ANYWHERE void gb_mc_normalise(float vector[3], int axis, float sign)
{
    float largest = fmaxf(fmaxf(fabsf(vector[0]), fabsf(vector[1])), fabsf(vector[2]));
    if (largest < FLT_MIN) {
        for (int d = 0; d < 3; d++)
            vector[d] = d == axis ? sign : 0;
        return;
    }
    float shrink = GB_MC_DIVIDE(1.0F, largest);
    float x = vector[0] * shrink, y = vector[1] * shrink, z = vector[2] * shrink;
    float scale = GB_MC_RSQRT(x * x + y * y + z * z);
    vector[0] = x * scale;
    vector[1] = y * scale;
    vector[2] = z * scale;
}

/*
 * The offsets of a voxel's two neighbours along an axis. At a face of the volume, the voxel itself stands in.
 */
struct gb_mc_difference {
    int before, after;
};

/* Chooses between values, where ?: in C++ would choose between their addresses. */
GB_ANYWHERE struct gb_mc_difference gb_mc_either(bool first, struct gb_mc_difference a,
                                                 struct gb_mc_difference b)
{
    struct gb_mc_difference chosen = {first ? a.before : b.before, first ? a.after : b.after};
    return chosen;
}

/* How fast the values fall along an axis, from those at the two offsets. */
GB_ANYWHERE float gb_mc_fall(struct gb_mc_difference offsets, float before, float after)
{
    return (before - after) * (offsets.before && offsets.after ? 0.5F : 1);
}

GB_ANYWHERE float gb_mc_fall_at(const void *voxel, enum gb_mc_voxel type, struct gb_mc_difference offsets)
{
    return gb_mc_fall(offsets, gb_mc_read(voxel, type, offsets.before),
                      gb_mc_read(voxel, type, offsets.after));
}

/* An index that is not a constant would move a GPU's array out of its registers. */
#define GB_MC_PICK(values, axis) ((axis) == 0 ? (values)[0] : (axis) == 1 ? (values)[1] : (values)[2])

/*
 * The vertex on the edge from voxel `at`, stored at `voxel`, along `axis`. Its normal is interpolated between
 * central differences at the two ends; those are one-sided at the volume's faces. `type` is the volume's,
 * passed apart so that it can be a constant.
 *
 * Seven of the twelve reads do not depend on the axis, so a warp's lanes share their cache lines.
 */
GB_ANYWHERE struct gb_mc_vertex gb_mc_make_vertex(const struct gb_mc_volume *volume, enum gb_mc_voxel type,
                                                  const void *voxel, const int at[3], int axis, float margin)
{
    const int strides[3] = {1, volume->pitch, volume->pitch * volume->size[1]};
    const float start = gb_mc_read(voxel, type, 0);
    struct gb_mc_difference offsets[3];
    int room[3];
    float next[3], normal[3];
    for (int d = 0; d < 3; d++) {
        room[d] = volume->size[d] - at[d];
        offsets[d].before = at[d] > 0 ? -strides[d] : 0;
        offsets[d].after = room[d] > 1 ? strides[d] : 0;
        next[d] = gb_mc_read(voxel, type, offsets[d].after);
        normal[d] = gb_mc_fall(offsets[d], gb_mc_read(voxel, type, offsets[d].before), next[d]);
    }

    /* At the edge's end: along it, and along the lower and the higher of the other two axes. */
    const int step = GB_MC_PICK(strides, axis);
    const float end = GB_MC_PICK(next, axis);
    const void *end_voxel = (const char *)voxel + step * (ptrdiff_t)gb_mc_voxel_bytes(type);
    const struct gb_mc_difference onward = {-step, GB_MC_PICK(room, axis) > 2 ? step : 0};
    const float own = gb_mc_fall(onward, start, gb_mc_read(end_voxel, type, onward.after));
    const float lower = gb_mc_fall_at(end_voxel, type, gb_mc_either(axis == 0, offsets[1], offsets[0]));
    const float higher = gb_mc_fall_at(end_voxel, type, gb_mc_either(axis == 2, offsets[1], offsets[2]));

    const float along = GB_MC_DIVIDE(volume->iso - start, end - start);
    const float at_end[3] = {axis == 0 ? own : lower,
                             axis == 0   ? lower
                             : axis == 1 ? own
                                         : higher,
                             axis == 2 ? own : higher};
    for (int d = 0; d < 3; d++)
        normal[d] += along * (at_end[d] - normal[d]);
    gb_mc_normalise(normal, axis, start > end ? 1.0F : -1.0F);

    const float clear = fminf(fmaxf(along, margin), 1 - margin);
    struct gb_mc_vertex vertex;
    for (int d = 0; d < 3; d++) {
        vertex.position[d] = (float)at[d] + (axis == d ? clear : 0);
        vertex.normal[d] = normal[d];
    }
    return vertex;
}

#endif
