/* The answer: an indexed triangle mesh. */
#ifndef GB_KERNELS_MCUBES_MESH_H
#define GB_KERNELS_MCUBES_MESH_H

#include <stdbool.h>
#include <stdint.h>

#include "common/random.h"

struct gb_mc_vertex {
    float position[3]; /* in voxels, strictly between the two ends of a grid edge */
    float normal[3];   /* of unit length, towards lower values */
};

struct gb_mc_triangle {
    uint32_t vertex[3]; /* anticlockwise, seen from the side of lower values */
};

struct gb_mc_counts {
    uint64_t vertices, triangles;
};

/* The pointers are to device memory, and are the job's outputs in this order. */
struct gb_mc_mesh {
    struct gb_mc_vertex *vertices;
    struct gb_mc_triangle *triangles;
    struct gb_mc_counts *counted; /* by the last iteration */
    struct gb_mc_counts size;     /* of the two arrays */
};

/* False if a fault has changed the counts since setup. Nothing may then be written, and the check fails. */
GB_ANYWHERE bool gb_mc_mesh_fits(const struct gb_mc_mesh *mesh)
{
    const struct gb_mc_counts counted = *mesh->counted;
    return ((counted.vertices ^ mesh->size.vertices) | (counted.triangles ^ mesh->size.triangles)) == 0;
}

#endif
