/* Which field of a matrix file's row holds what. */
#ifndef GB_KERNELS_BISECT_COLUMNS_H
#define GB_KERNELS_BISECT_COLUMNS_H

#include "kernels/bisect/fields.h"

enum {
    GB_NO_COLUMN = -1
};

/* Positions among a row's fields. */
struct gb_columns {
    int index, diagonal, off;
    int width;
    int off_count; /* of the off-diagonal columns */
    int mirror;    /* the second of them, if any: the subdiagonal, if one is */
    bool below;    /* the only one is a subdiagonal, which may join a row to the one before */
};

/* False, and nothing is set, unless the line names both the diagonal and an off-diagonal. */
bool gb_columns_from_header(const struct gb_fields *fields, struct gb_columns *columns);

#endif
