/* The built-in matrices: one ordinary kind, and the classic hard cases for eigensolvers. */
#include <math.h>

#include "common/random.h"
#include "kernels/bisect/matrix.h"

enum {
    GLUED_BLOCK = 21,
    GRADED_DECADES = 20,
};

static struct gb_matrix_row make_row(enum gb_matrix_kind kind, int i, int n, uint64_t seed)
{
    double first = gb_random_signed(seed, 2 * (uint64_t)i);
    double second = gb_random_signed(seed, 2 * (uint64_t)i + 1);
    switch (kind) {
    case GB_MATRIX_WILKINSON:
        return (struct gb_matrix_row){fabs(i - (n - 1) / 2.0), 1};
    case GB_MATRIX_GLUED:
        return (struct gb_matrix_row){fabs(i % GLUED_BLOCK - (GLUED_BLOCK - 1) / 2.0),
                                      (i + 1) % GLUED_BLOCK ? 1 : 1e-6};
    case GB_MATRIX_CLEMENT:
        return (struct gb_matrix_row){0, sqrt((i + 1.0) * (n - 1 - i))};
    case GB_MATRIX_GRADED: {
        double size = pow(10, -GRADED_DECADES * (double)i / n);
        return (struct gb_matrix_row){size * first, size * second};
    }
    case GB_MATRIX_DIAGONAL:
        return (struct gb_matrix_row){round(64 * first) / 64, 0};
    case GB_MATRIX_LAPLACE:
        return (struct gb_matrix_row){2, -1};
    default:
        return (struct gb_matrix_row){first, second};
    }
}

void gb_matrix_generate(struct gb_matrix *matrix, enum gb_matrix_kind kind, uint64_t seed)
{
    for (int i = 0; i < matrix->n; i++)
        matrix->rows[i] = make_row(kind, i, matrix->n, seed);
    matrix->rows[matrix->n - 1].off = 0;
}
