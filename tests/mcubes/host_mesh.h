/* A mesh on the host, and its geometry and topology as a mesh tool would find them. */
#ifndef GB_TESTS_MCUBES_HOST_MESH_H
#define GB_TESTS_MCUBES_HOST_MESH_H

#include "kernels/mcubes/mesh.h"
#include "tests/support/rig.h"

struct host_mesh {
    struct gb_mc_vertex *vertices;
    struct gb_mc_triangle *triangles;
    size_t vertex_count, triangle_count;
};

struct mesh_facts {
    double area, volume, least_area;
    long euler;
    size_t open_sides;       /* with no triangle on their other side */
    size_t inner_open_sides; /* those of them that are not in a face of the volume */
    size_t repeated_sides;   /* drawn twice in one direction */
};

/* Copies an instance's outputs. */
struct host_mesh mesh_fetch(struct gb_instance *instance);

/* Runs a checked case and keeps only its mesh. */
struct host_mesh mesh_extract(const char *params, struct rig_options options);

struct mesh_facts mesh_measure(const struct host_mesh *mesh, const int size[3]);

/* The same triangles, and the same vertices to rounding. */
void mesh_assert_alike(const struct host_mesh *a, const struct host_mesh *b);

void mesh_free(struct host_mesh *mesh);

#endif
