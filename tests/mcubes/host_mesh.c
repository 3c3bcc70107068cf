#include "tests/mcubes/host_mesh.h"

#include <math.h>
#include <stdlib.h>

static void *fetch_output(struct gb_job *job, int output)
{
    struct gb_error err;
    void *copy = malloc(job->outputs[output].bytes + 1);
    assert_non_null(copy);
    rig_assert_ok(gb_job_copy(job, copy, job->outputs[output].data, job->outputs[output].bytes, &err), &err);
    return copy;
}

struct host_mesh mesh_fetch(struct gb_instance *instance)
{
    struct gb_job *job = &instance->job;
    return (struct host_mesh){fetch_output(job, 0), fetch_output(job, 1),
                              job->outputs[0].bytes / sizeof(struct gb_mc_vertex),
                              job->outputs[1].bytes / sizeof(struct gb_mc_triangle)};
}

struct host_mesh mesh_extract(const char *params, struct rig_options options)
{
    struct gb_instance instance;
    rig_run(&instance, "mcubes", params, options);
    struct host_mesh mesh = mesh_fetch(&instance);
    gb_instance_close(&instance);
    return mesh;
}

static void add_triangle(const float *a, const float *b, const float *c, struct mesh_facts *facts)
{
    double length2 = 0;
    for (int d = 0; d < 3; d++) {
        int u = (d + 1) % 3, v = (d + 2) % 3;
        double cross =
            ((double)b[u] - a[u]) * ((double)c[v] - a[v]) - ((double)b[v] - a[v]) * ((double)c[u] - a[u]);
        length2 += cross * cross;
        facts->volume += a[d] * cross / 6;
    }
    facts->area += sqrt(length2) / 2;
    facts->least_area = fmin(facts->least_area, sqrt(length2) / 2);
}

static int compare_sides(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static bool in_a_face(const float *a, const float *b, const int size[3])
{
    for (int d = 0; d < 3; d++)
        if (a[d] == b[d] && (a[d] == 0 || a[d] == (float)(size[d] - 1)))
            return true;
    return false;
}

struct mesh_facts mesh_measure(const struct host_mesh *mesh, const int size[3])
{
    struct mesh_facts facts = {.least_area = INFINITY};
    const struct gb_mc_vertex *vertices = mesh->vertices;
    size_t count = 3 * mesh->triangle_count;
    uint64_t *sides = calloc(count + 1, sizeof *sides);
    assert_non_null(sides);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corner = mesh->triangles[i].vertex;
        add_triangle(vertices[corner[0]].position, vertices[corner[1]].position, vertices[corner[2]].position,
                     &facts);
        for (int k = 0; k < 3; k++)
            sides[3 * i + k] = (uint64_t)corner[k] << 32 | corner[(k + 1) % 3];
    }
    qsort(sides, count, sizeof *sides, compare_sides);
    for (size_t i = 0; i < count; i++) {
        uint64_t reverse = sides[i] << 32 | sides[i] >> 32;
        facts.repeated_sides += i > 0 && sides[i] == sides[i - 1];
        if (bsearch(&reverse, sides, count, sizeof *sides, compare_sides))
            continue;
        facts.open_sides++;
        facts.inner_open_sides +=
            !in_a_face(vertices[sides[i] >> 32].position, vertices[reverse >> 32].position, size);
    }
    free(sides);
    facts.euler = (long)(mesh->vertex_count + mesh->triangle_count) - (long)(count + facts.open_sides) / 2;
    return facts;
}

void mesh_assert_alike(const struct host_mesh *a, const struct host_mesh *b)
{
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->triangle_count, b->triangle_count);
    assert_memory_equal(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles);
    for (size_t i = 0; i < a->vertex_count; i++) {
        for (int d = 0; d < 3; d++) {
            float position = a->vertices[i].position[d];
            assert_true(fabsf(position - b->vertices[i].position[d]) <= 3e-7 * (1 + position));
            assert_true(fabsf(a->vertices[i].normal[d] - b->vertices[i].normal[d]) <= 1e-3);
        }
    }
}

void mesh_free(struct host_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
}
