/* The textbook fp64 Sturm count that judges both versions. It shares no arithmetic with either. */
#ifndef GB_KERNELS_BISECT_REFERENCE_H
#define GB_KERNELS_BISECT_REFERENCE_H

#include <math.h>

#include "common/random.h"
#include "kernels/bisect/matrix.h"

#define GB_REFERENCE_MIN_PIVOT 1e-300

struct gb_reference {
    struct gb_matrix matrix; /* times 2^exponent, which makes every entry less than 1 */
    int exponent;
    double allowed; /* the error, scaled likewise */
};

/* How many eigenvalues lie below x. */
GB_ANYWHERE int gb_reference_count(struct gb_matrix matrix, double x)
{
    int count = 0;
    double pivot = 1;
    double off = 0;
    for (int i = 0; i < matrix.n; i++) {
        pivot = (matrix.rows[i].diagonal - x) - off * off / pivot;
        if (fabs(pivot) < GB_REFERENCE_MIN_PIVOT)
            pivot = -GB_REFERENCE_MIN_PIVOT;
        count += pivot < 0;
        off = matrix.rows[i].off;
    }
    return count;
}

/* Whether eigenvalue number `index` lies within the allowed error of `value`. Never, if that is NaN. */
GB_ANYWHERE bool gb_reference_brackets(struct gb_reference reference, int index, double value)
{
    double x = ldexp(value, reference.exponent);
    return gb_reference_count(reference.matrix, x - reference.allowed) <= index &&
           gb_reference_count(reference.matrix, x + reference.allowed) > index;
}

#endif
