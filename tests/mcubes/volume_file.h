#ifndef GB_TESTS_MCUBES_VOLUME_FILE_H
#define GB_TESTS_MCUBES_VOLUME_FILE_H

#include "tests/support/program.h"

/* Writes a raw volume in the scratch folder and returns its path. */
static inline const char *volume_file(const char *name, const void *voxels, size_t bytes)
{
    const char *path = scratch_path(name);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(voxels, 1, bytes, stream), bytes);
    assert_int_equal(fclose(stream), 0);
    return path;
}

#endif
