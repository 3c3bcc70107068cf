/* Raw volumes: voxels with x fastest and no header, little-endian like every host that CUDA runs on. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "kernels/mcubes/mcubes.h"

static int fail_to_read(const struct gb_case *spec, const char *reason, struct gb_error *err)
{
    return gb_fail(err, GB_CAUSE_USAGE, "cannot read %s: %s", spec->input, reason);
}

int gb_mc_raw_match(const struct gb_case *spec, struct gb_error *err)
{
    struct stat file;
    if (stat(spec->input, &file) < 0)
        return fail_to_read(spec, strerror(errno), err);
    if (!S_ISREG(file.st_mode))
        return fail_to_read(spec, "not a regular file", err);
    struct gb_mc_volume volume = gb_mc_describe(spec);
    size_t bytes = gb_mc_rows(&volume) * volume.size[0] * gb_mc_voxel_bytes(volume.voxel);
    if ((size_t)file.st_size != bytes)
        return gb_fail(
            err, GB_CAUSE_USAGE,
            "mcubes: %s has %zu bytes, but dims=%s voxel=%s needs %zu; --set dims or voxel to match it",
            spec->input, (size_t)file.st_size, spec->values[GB_MC_PARAM_DIMS].text,
            spec->values[GB_MC_PARAM_VOXEL].text, bytes);
    return 0;
}

static int widen_range(const struct gb_case *spec, const struct gb_mc_volume *volume, const void *voxels,
                       size_t row, float range[2], struct gb_error *err)
{
    float least = range[0], greatest = range[1];
    for (int x = 0; x < volume->size[0]; x++) {
        float value = gb_mc_read(voxels, volume->voxel, x);
        if (!(fabsf(value) <= GB_MC_MAX_VALUE))
            return gb_fail(
                err, GB_CAUSE_USAGE,
                "mcubes: voxel (%d, %zu, %zu) of %s is %g; values must be little-endian numbers within +-%g",
                x, row % volume->size[1], row / volume->size[1], spec->input, value, GB_MC_MAX_VALUE);
        least = value < least ? value : least;
        greatest = value > greatest ? value : greatest;
    }
    range[0] = least;
    range[1] = greatest;
    return 0;
}

/*
 * Reads each row `step_bytes` after the one before, and widens `range`, if there is one, to hold its values.
 */
static int read_rows(const struct gb_case *spec, char *to, size_t step_bytes, float *range,
                     struct gb_error *err)
{
    struct gb_mc_volume volume = gb_mc_describe(spec);
    FILE *stream = fopen(spec->input, "rbe");
    if (!stream)
        return fail_to_read(spec, strerror(errno), err);
    int status = 0;
    for (size_t row = 0; row < gb_mc_rows(&volume) && status == 0; row++, to += step_bytes) {
        if (fread(to, volume.size[0] * gb_mc_voxel_bytes(volume.voxel), 1, stream) != 1)
            status = fail_to_read(spec, ferror(stream) ? strerror(errno) : "it has become shorter", err);
        else if (range)
            status = widen_range(spec, &volume, to, row, range, err);
    }
    fclose(stream);
    return status;
}

int gb_mc_raw_range(const struct gb_case *spec, float range[2], struct gb_error *err)
{
    union {
        float f32[GB_MC_MAX_SIDE];
        uint16_t u16[GB_MC_MAX_SIDE];
    } row;
    range[0] = INFINITY;
    range[1] = -INFINITY;
    return read_rows(spec, (char *)&row, 0, range, err);
}

int gb_mc_raw_read(const struct gb_case *spec, void *voxels, struct gb_error *err)
{
    struct gb_mc_volume volume = gb_mc_describe(spec);
    return read_rows(spec, voxels, volume.pitch * gb_mc_voxel_bytes(volume.voxel), NULL, err);
}
