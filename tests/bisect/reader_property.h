/* What must hold of the matrix reader on any bytes at all. The property test and the fuzzer share it. */
#ifndef GB_TESTS_BISECT_READER_PROPERTY_H
#define GB_TESTS_BISECT_READER_PROPERTY_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/bisect/matrix.h"

static inline int parse_bytes(const void *bytes, size_t size, struct gb_matrix *matrix, struct gb_error *err)
{
    FILE *stream = fmemopen((void *)bytes, size, "r");
    if (!stream)
        abort();
    int status = gb_matrix_parse(stream, "input", matrix, err);
    fclose(stream);
    return status;
}

/* Either a matrix within the limits, or one line that names the input. */
static inline bool reader_is_sound(const void *bytes, size_t size)
{
    struct gb_matrix matrix;
    struct gb_error err;
    if (parse_bytes(bytes, size, &matrix, &err) < 0)
        return !matrix.rows && err.cause == GB_CAUSE_USAGE && strncmp(err.message, "input", 5) == 0 &&
               !strpbrk(err.message, "\r\n\x1b");
    bool sound = matrix.n >= 1 && matrix.rows[matrix.n - 1].off == 0;
    for (int i = 0; i < matrix.n; i++)
        sound &= fabs(matrix.rows[i].diagonal) <= GB_MATRIX_MAX_ENTRY &&
                 fabs(matrix.rows[i].off) <= GB_MATRIX_MAX_ENTRY;
    free(matrix.rows);
    return sound;
}

#endif
