/*
 * On each face, one segment cuts off each run of inside corners. That depends on the face alone, so the two
 * cells that share it agree, also where it is ambiguous: two inside corners on a diagonal stay apart. The
 * segments join into loops, and each loop becomes a fan.
 */
#include "kernels/mcubes/table.h"

#include <assert.h>
#include <stdbool.h>

enum {
    EDGE_IDS = 3 * 8, /* axis * 8 + lower corner, of which half name an edge */
    NONE = -1,
};

static int edge_between(int corner, int neighbour)
{
    return ((corner ^ neighbour) >> 1) * 8 + (corner & neighbour);
}

static struct gb_mc_edge edge_of(int id)
{
    return (struct gb_mc_edge){.corner = id % 8, .axis = id / 8};
}

/* Walks anticlockwise, seen from outside the cell, and links each way in to the next way out. */
static void link_face(unsigned inside, int axis, int side, int next[EDGE_IDS])
{
    int first = 1 << (axis + 2 - side) % 3, second = 1 << (axis + 1 + side) % 3;
    int origin = side << axis;
    const int ring[4] = {origin, origin | first, origin | first | second, origin | second};
    for (int i = 0; i < 4; i++) {
        int last = (i + 1) % 4;
        if (inside >> ring[i] & 1 || !(inside >> ring[last] & 1))
            continue;
        int way_in = edge_between(ring[i], ring[last]);
        while (inside >> ring[(last + 1) % 4] & 1)
            last = (last + 1) % 4;
        next[way_in] = edge_between(ring[last], ring[(last + 1) % 4]);
    }
}

static bool share_a_face(struct gb_mc_edge a, struct gb_mc_edge b)
{
    return ~(a.corner ^ b.corner) & ~(1 << a.axis) & ~(1 << b.axis) & 7;
}

/* A diagonal that lay in a face could be drawn by the next cell too, and four triangles would meet at it. */
static bool fan_avoids_faces(const struct gb_mc_edge *loop, int length, int apex)
{
    for (int i = 2; i < length - 1; i++)
        if (share_a_face(loop[apex], loop[(apex + i) % length]))
            return false;
    return true;
}

static void add_fan(struct gb_mc_case *made, const struct gb_mc_edge *loop, int length)
{
    int apex = 0;
    while (apex < length && !fan_avoids_faces(loop, length, apex))
        apex++;
    assert(apex < length && made->count + length - 2 <= GB_MC_MAX_TRIANGLES);
    for (int i = 1; i < length - 1; i++) {
        struct gb_mc_edge *triangle = made->triangles[made->count++];
        triangle[0] = loop[apex];
        triangle[1] = loop[(apex + i) % length];
        triangle[2] = loop[(apex + i + 1) % length];
    }
}

struct gb_mc_case gb_mc_derive_case(unsigned inside)
{
    int next[EDGE_IDS];
    for (int id = 0; id < EDGE_IDS; id++)
        next[id] = NONE;
    for (int face = 0; face < 6; face++)
        link_face(inside, face / 2, face % 2, next);

    struct gb_mc_case made = {0};
    for (int start = 0; start < EDGE_IDS; start++) {
        struct gb_mc_edge loop[EDGE_IDS];
        int length = 0;
        for (int id = start; next[id] != NONE;) {
            loop[length++] = edge_of(id);
            int following = next[id];
            next[id] = NONE;
            id = following;
        }
        if (length > 0)
            add_fan(&made, loop, length);
    }
    return made;
}
