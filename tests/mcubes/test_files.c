/* Raw volumes in, PLY out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "common/text.h"
#include "kernels/mcubes/table.h"
#include "tests/mcubes/groups.h"
#include "tests/mcubes/host_mesh.h"
#include "tests/mcubes/volume_file.h"

static struct host_mesh extract_file(const char *name, const void *voxels, size_t bytes, const char *params)
{
    return mesh_extract(params, (struct rig_options){.input = volume_file(name, voxels, bytes)});
}

/* Values rise by 1, 2 and 4 along x, y and z, so every vertex and normal is known, at the faces too. */
static void a_ramp_gives_its_plane_in_every_type(void **state)
{
    (void)state;
    enum {
        X = 37,
        Y = 5,
        Z = 4,
        VOXELS = X * Y * Z
    };
    uint8_t u8[VOXELS];
    uint16_t u16[VOXELS];
    int16_t i16[VOXELS];
    float f32[VOXELS];
    for (int i = 0; i < VOXELS; i++) {
        int value = i % X + 2 * (i / X % Y) + 4 * (i / X / Y);
        u8[i] = 150 + value;
        u16[i] = 1000 * value;
        i16[i] = 1000 * value - 30000;
        f32[i] = 1e-20F * value;
    }
    struct host_mesh meshes[] = {
        extract_file("ramp_37x5x4_uint8.raw", u8, sizeof u8, "iso=190.5"),
        extract_file("ramp_37x5x4_uint16.raw", u16, sizeof u16, "iso=40500"),
        extract_file("ramp_37x5x4_int16.raw", i16, sizeof i16, "iso=10500"),
        extract_file("ramp_37x5x4_float32.raw", f32, sizeof f32, "iso=40.5e-20"),
    };
    for (size_t type = 0; type < GB_COUNT_OF(meshes); type++) {
        assert_true(meshes[type].vertex_count > 50);
        for (size_t i = 0; i < meshes[type].vertex_count; i++) {
            struct gb_mc_vertex vertex = meshes[type].vertices[i];
            assert_true(fabs(vertex.position[0] + 2 * vertex.position[1] + 4 * vertex.position[2] - 40.5) <=
                        1e-4);
            for (int d = 0; d < 3; d++)
                assert_true(fabs(vertex.normal[d] + (1 << d) / sqrt(21)) <= 1e-5);
        }
        mesh_free(&meshes[type]);
    }
}

static void assert_manifold(struct host_mesh mesh, const int size[3])
{
    struct mesh_facts facts = mesh_measure(&mesh, size);
    assert_true(mesh.triangle_count > 0 && facts.least_area > 0);
    assert_int_equal(facts.inner_open_sides, 0);
    assert_int_equal(facts.repeated_sides, 0);
    mesh_free(&mesh);
}

static void all_256_cases_come_out_right(void **state)
{
    (void)state;
    uint8_t voxels[256 * 8];
    for (size_t i = 0; i < sizeof voxels; i++)
        voxels[i] = i / 8 >> i % 8 & 1;
    assert_manifold(extract_file("cases_2x2x512_u8.raw", voxels, sizeof voxels, ""), (int[]){2, 2, 512});
}

/* Every edge is crossed and every inner gradient is zero. */
static void a_checkerboard_fills_every_buffer(void **state)
{
    (void)state;
    enum {
        X = 128,
        Y = 70,
        Z = 3
    };
    uint8_t voxels[X * Y * Z];
    for (int i = 0; i < X * Y * Z; i++)
        voxels[i] = (i % X + i / X % Y + i / X / Y) % 2;
    struct host_mesh mesh = extract_file("board_128x70x3_u8.raw", voxels, sizeof voxels, "");
    assert_int_equal(mesh.vertex_count, 3 * X * Y * Z - X * Y - Y * Z - Z * X);
    assert_int_equal(mesh.triangle_count, 4 * (X - 1) * (Y - 1) * (Z - 1));
    assert_manifold(mesh, (int[]){X, Y, Z});
}

/* Repeating a cell's corners gives every cell that case or its mirror image. */
static void every_cell_may_have_the_most_triangles(void **state)
{
    (void)state;
    enum {
        X = 129,
        Y = 20,
        Z = 3
    };
    unsigned inside = 0;
    while (gb_mc_derive_case(inside).count < GB_MC_MAX_TRIANGLES)
        inside++;
    uint8_t voxels[X * Y * Z];
    for (int i = 0; i < X * Y * Z; i++)
        voxels[i] = inside >> (i % X % 2 + i / X % Y % 2 * 2 + i / X / Y % 2 * 4) & 1;
    struct host_mesh mesh = extract_file("most_129x20x3_u8.raw", voxels, sizeof voxels, "");
    assert_int_equal(mesh.triangle_count, GB_MC_MAX_TRIANGLES * (X - 1) * (Y - 1) * (Z - 1));
    assert_manifold(mesh, (int[]){X, Y, Z});
}

static void voxels_on_the_level_collapse_no_triangle(void **state)
{
    (void)state;
    uint8_t voxels[34 * 9 * 8];
    for (size_t i = 0; i < sizeof voxels; i++)
        voxels[i] = gb_random_bits(5, i) % 3;
    assert_manifold(extract_file("ties_34x9x8_u8.raw", voxels, sizeof voxels, "iso=1"), (int[]){34, 9, 8});
    const float zeros[8] = {-1, 0.0F, -0.0F, 1, -0.0F, -1, 0.0F, -0.0F};
    assert_manifold(extract_file("zeros_2x2x2.raw", zeros, sizeof zeros, ""), (int[]){2, 2, 2});
}

static void values_of_any_magnitude_give_unit_normals(void **state)
{
    (void)state;
    const double scales[] = {1e-42, 1e-37, 1e-25, 9e29};
    for (size_t scale = 0; scale < GB_COUNT_OF(scales); scale++) {
        float voxels[9 * 8 * 7];
        for (size_t i = 0; i < GB_COUNT_OF(voxels); i++)
            voxels[i] = (float)(scales[scale] * gb_random_signed(6, i));
        assert_manifold(extract_file("scaled_9x8x7.raw", voxels, sizeof voxels, ""), (int[]){9, 8, 7});
    }
}

static void assert_saved_as_ply(const char *params, const char *input, bool is_empty)
{
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "mcubes", params, (struct rig_options){.input = input});
    struct host_mesh mesh = mesh_fetch(&instance);
    assert_int_equal(mesh.triangle_count == 0, is_empty);
    char *file, header[400];
    size_t bytes;
    FILE *stream = open_memstream(&file, &bytes);
    rig_assert_ok(instance.spec.kernel->save(&instance.job, stream, &err), &err);
    assert_int_equal(fclose(stream), 0);
    gb_instance_close(&instance);

    size_t header_bytes =
        snprintf(header, sizeof header,
                 "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty float x\n"
                 "property float y\nproperty float z\nproperty float nx\nproperty float ny\n"
                 "property float nz\nelement face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                 mesh.vertex_count, mesh.triangle_count);
    assert_int_equal(bytes, header_bytes + 24 * mesh.vertex_count + 13 * mesh.triangle_count);
    assert_memory_equal(file, header, header_bytes);
    assert_memory_equal(file + header_bytes, mesh.vertices, 24 * mesh.vertex_count);
    const char *face = file + header_bytes + 24 * mesh.vertex_count;
    for (size_t i = 0; i < mesh.triangle_count; i++, face += 13)
        assert_true(face[0] == 3 && memcmp(face + 1, &mesh.triangles[i], 12) == 0);
    free(file);
    mesh_free(&mesh);
}

static void the_saved_file_is_the_mesh(void **state)
{
    (void)state;
    assert_saved_as_ply("n=37 field=noise", NULL, false);
}

static void an_empty_surface_is_a_result(void **state)
{
    (void)state;
    const uint8_t flat[8] = {7, 7, 7, 7, 7, 7, 7, 7};
    assert_saved_as_ply("", volume_file("flat_2x2x2_uint8.raw", flat, sizeof flat), true);
    assert_saved_as_ply("n=20 iso=2", NULL, true);
    assert_saved_as_ply("n=20 voxel=u16 iso=-1e30", NULL, true);
}

int run_file_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ramp_gives_its_plane_in_every_type),
        cmocka_unit_test(all_256_cases_come_out_right),
        cmocka_unit_test(a_checkerboard_fills_every_buffer),
        cmocka_unit_test(every_cell_may_have_the_most_triangles),
        cmocka_unit_test(voxels_on_the_level_collapse_no_triangle),
        cmocka_unit_test(values_of_any_magnitude_give_unit_normals),
        cmocka_unit_test(the_saved_file_is_the_mesh),
        cmocka_unit_test(an_empty_surface_is_a_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
