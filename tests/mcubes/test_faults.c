/* The check must reject every kind of damage to a right mesh. */
#include <math.h>

#include "kernels/mcubes/mcubes.h"
#include "kernels/mcubes/signs.h"
#include "tests/mcubes/groups.h"
#include "tests/mcubes/host_mesh.h"
#include "tests/support/program.h"

enum {
    VICTIM = 700 /* a vertex that the host's sample leaves out, and a triangle */
};

struct subject {
    struct gb_instance instance;
    struct host_mesh mesh;
};

static int open_subject(void **state)
{
    static struct subject subject;
    rig_run(&subject.instance, "mcubes", "dims=36x20x12 field=noise", (struct rig_options){0});
    subject.mesh = mesh_fetch(&subject.instance);
    *state = &subject;
    return 0;
}

static int close_subject(void **state)
{
    struct subject *subject = *state;
    mesh_free(&subject->mesh);
    gb_instance_close(&subject->instance);
    return 0;
}

/* Overwrites one item of an output in a mesh that has just passed. */
static void assert_caught(struct subject *subject, int output, size_t item, const void *with, size_t bytes,
                          const char *reason)
{
    struct gb_error err;
    struct gb_job *job = &subject->instance.job;
    rig_assert_ok(gb_instance_check(&subject->instance, &err), &err);
    rig_assert_ok(gb_job_copy(job, (char *)job->outputs[output].data + item * bytes, with, bytes, &err),
                  &err);
    assert_int_equal(gb_instance_check_outputs(&subject->instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    assert_contains(err.message, reason);
}

static void a_changed_or_nan_value_is_wrong(void **state)
{
    struct subject *subject = *state;
    for (int field = 0; field < 6; field++) {
        struct gb_mc_vertex vertex = subject->mesh.vertices[VICTIM];
        float *value = field < 3 ? &vertex.position[field] : &vertex.normal[field - 3];
        *value += 1e-3F;
        assert_caught(subject, 0, VICTIM, &vertex, sizeof vertex, "vertex 700 ");
        *value = NAN;
        assert_caught(subject, 0, VICTIM, &vertex, sizeof vertex, "vertex 700 ");
    }
}

static void a_flipped_normal_is_wrong(void **state)
{
    struct subject *subject = *state;
    struct gb_mc_vertex vertex = subject->mesh.vertices[VICTIM];
    for (int d = 0; d < 3; d++)
        vertex.normal[d] = -vertex.normal[d];
    assert_caught(subject, 0, VICTIM, &vertex, sizeof vertex, "vertex 700 ");
}

static void a_repeated_vertex_is_wrong(void **state)
{
    struct subject *subject = *state;
    assert_caught(subject, 0, VICTIM, subject->mesh.vertices, sizeof(struct gb_mc_vertex),
                  "one for each edge");
}

static void a_damaged_triangle_is_wrong(void **state)
{
    struct subject *subject = *state;
    const uint32_t *right = subject->mesh.triangles[VICTIM].vertex, last = subject->mesh.vertex_count - 1;
    const size_t bytes = sizeof(struct gb_mc_triangle);
    assert_caught(subject, 1, VICTIM, (uint32_t[]){right[0], right[2], right[1]}, bytes, "wrong way");
    assert_caught(subject, 1, VICTIM, (uint32_t[]){right[0], right[1], right[1]}, bytes, "hole");
    assert_caught(subject, 1, VICTIM, &subject->mesh.triangles[VICTIM + 1], bytes, "overlap");
    assert_caught(subject, 1, VICTIM, (uint32_t[]){right[0], right[1], last}, bytes, "triangle 700 ");
    assert_caught(subject, 1, VICTIM, (uint32_t[]){right[0], last + 1, right[2]}, bytes, "triangle 700 ");
}

static void a_wrong_count_is_wrong(void **state)
{
    struct subject *subject = *state;
    uint64_t triangles = subject->mesh.triangle_count - 1;
    assert_caught(subject, 2, 1, &triangles, sizeof triangles, "counted");
}

/* Doubling a voxel keeps its sign, so the mesh keeps its size and is right for the damaged volume. */
static void a_damaged_volume_is_wrong(void **state)
{
    struct subject *subject = *state;
    struct gb_job *job = &subject->instance.job;
    const struct gb_mc_problem *problem = job->shared;
    struct gb_error err;
    float row[8];
    rig_assert_ok(gb_job_copy(job, row, problem->volume.data, sizeof row, &err), &err);
    for (int x = 0; x < 8; x++)
        row[x] *= 2;
    rig_assert_ok(gb_job_copy(job, (void *)problem->volume.data, row, sizeof row, &err), &err);
    assert_int_equal(gb_instance_check(&subject->instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
}

static void an_empty_mesh_of_an_unfilled_volume_is_wrong(void **state)
{
    (void)state;
    static const float zeros[32 * 8 * 8];
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "mcubes", "dims=32x8x8 field=sphere iso=1.4", (struct rig_options){0});
    const struct gb_mc_problem *problem = instance.job.shared;
    assert_int_equal(problem->mesh.size.vertices, 0);
    rig_assert_ok(gb_job_copy(&instance.job, (void *)problem->volume.data, zeros, sizeof zeros, &err), &err);
    assert_int_equal(gb_instance_check(&instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    assert_contains(err.message, "is stored as 0");
    gb_instance_close(&instance);
}

/* A corner voxel that turns inside adds a triangle, for which the mesh has no room. */
static void a_surface_that_outgrows_the_mesh_is_not_written(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, "mcubes", "dims=16x16x16 field=sphere", (struct rig_options){0});
    struct gb_job *job = &instance.job;
    const struct gb_mc_problem *problem = job->shared;
    rig_assert_ok(gb_job_copy(job, (void *)problem->volume.data, &(float){1}, sizeof(float), &err), &err);
    assert_int_equal(gb_instance_check(&instance, &err), -1);
    assert_int_equal(err.cause, GB_CAUSE_WRONG);
    for (int output = 0; output < 2; output++) {
        uint32_t first;
        rig_assert_ok(gb_job_copy(job, &first, job->outputs[output].data, sizeof first, &err), &err);
        assert_int_equal(first, UINT32_MAX); /* still the poison */
    }
    gb_instance_close(&instance);
}

static void setup_leaves_no_signs_for_a_launch_to_reuse(void **state)
{
    (void)state;
    struct gb_instance instance;
    struct gb_error err;
    uint8_t signs[sizeof(uint32_t) * 8 * 8];
    rig_assert_ok(rig_try_open(&instance, "mcubes", "dims=32x8x8", (struct rig_options){0}, &err), &err);
    const struct gb_mc_problem *problem = instance.job.shared;
    rig_assert_ok(gb_job_copy(&instance.job, signs, problem->signs, sizeof signs, &err), &err);
    for (size_t i = 0; i < sizeof signs; i++)
        assert_int_equal(signs[i], GB_MC_SPOILED_SIGNS);
    gb_instance_close(&instance);
}

/* The sums of hashes balance only if the launches cover everything just once. */
static void short_launches_under_a_watchdog_audit_everything(void **state)
{
    struct subject *subject = *state;
    struct gb_traits *traits = &subject->instance.job.traits;
    traits->watchdog = true;
    traits->sm_clock_hz = 2e5 / traits->sms;
    a_flipped_normal_is_wrong(state);
}

#define fault_test(test) cmocka_unit_test_setup_teardown(test, open_subject, close_subject)

int run_fault_tests(void)
{
    const struct CMUnitTest tests[] = {
        fault_test(a_changed_or_nan_value_is_wrong),
        fault_test(a_flipped_normal_is_wrong),
        fault_test(a_repeated_vertex_is_wrong),
        fault_test(a_damaged_triangle_is_wrong),
        fault_test(a_wrong_count_is_wrong),
        fault_test(a_damaged_volume_is_wrong),
        fault_test(short_launches_under_a_watchdog_audit_everything),
        cmocka_unit_test(an_empty_mesh_of_an_unfilled_volume_is_wrong),
        cmocka_unit_test(a_surface_that_outgrows_the_mesh_is_not_written),
        cmocka_unit_test(setup_leaves_no_signs_for_a_launch_to_reuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
