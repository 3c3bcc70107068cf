/*
 * A batch of consecutive eigenvalues shares a fixed number of counts in each round. The counts are dealt
 * evenly to the members that are still open, so the slowest get more and more of them. Members that have the
 * same bracket pool theirs, and so a cluster is divided into many parts at once.
 */
#ifndef GB_KERNELS_BISECT_BATCH_H
#define GB_KERNELS_BISECT_BATCH_H

#include "kernels/bisect/bracket.h"

enum {
    GB_BATCH_POINTS = 64 /* the counts in a round, and the most members */
};

struct gb_batch {
    struct gb_bracket *brackets; /* of the members */
    int first_index;             /* of the eigenvalue that is member 0 */
    uint64_t open;               /* a bit for each member whose bracket is wider than a cell; not 0 */
};

GB_ANYWHERE int gb_bits_set(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/* The first point that is dealt to `member` or a later one. Any number will do for `member`. */
GB_ANYWHERE int gb_batch_first_point(struct gb_batch batch, int member)
{
    if (member <= 0)
        return 0;
    if (member >= GB_BATCH_POINTS)
        return GB_BATCH_POINTS;
    return gb_bits_set(batch.open & ((1ULL << member) - 1)) * GB_BATCH_POINTS / gb_bits_set(batch.open);
}

/* The member to which a point is dealt. */
GB_ANYWHERE int gb_batch_owner(struct gb_batch batch, int point)
{
    int member = 0;
    for (int stride = GB_BATCH_POINTS / 2; stride > 0; stride /= 2)
        if (gb_batch_first_point(batch, member + stride) <= point)
            member += stride;
    return member;
}

/* The edge at which a point of this round counts. The edges ascend. */
GB_ANYWHERE int64_t gb_batch_edge(struct gb_batch batch, int point)
{
    const struct gb_bracket *bracket = &batch.brackets[gb_batch_owner(batch, point)];
    int begin = gb_batch_first_point(batch, bracket->low.count - batch.first_index);
    int end = gb_batch_first_point(batch, bracket->high.count - batch.first_index);
    return gb_bracket_point(bracket, point - begin, end - begin);
}

#endif
