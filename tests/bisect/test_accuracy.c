/* Every eigenvalue against LAPACK's dstebz, or a closed form, on ordinary and hard matrices. */
#include <float.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "kernels/bisect/bisect.h"
#include "tests/support/rig.h"

enum {
    MAX_ORDER = 600
};

static const char *const types[] = {"fp32", "fp64"};

static double row_sum_norm(struct gb_matrix matrix)
{
    double norm = 0;
    for (int i = 0; i < matrix.n; i++)
        norm = fmax(norm, fabs(matrix.rows[i].diagonal) + fabs(matrix.rows[i].off) +
                              (i ? fabs(matrix.rows[i - 1].off) : 0));
    return norm;
}

/* dstebz leaves scaling to its caller. */
static void solve_by_lapack(struct gb_matrix matrix, double *values)
{
    assert_in_range(matrix.n, 1, MAX_ORDER);
    int exponent;
    frexp(row_sum_norm(matrix), &exponent);
    double diagonal[MAX_ORDER];
    double off[MAX_ORDER];
    for (int i = 0; i < matrix.n; i++) {
        diagonal[i] = ldexp(matrix.rows[i].diagonal, -exponent);
        off[i] = ldexp(matrix.rows[i].off, -exponent);
    }
    lapack_int found, block_count, blocks[MAX_ORDER], splits[MAX_ORDER];
    assert_int_equal(LAPACKE_dstebz('A', 'E', matrix.n, 0, 0, 0, 0, DBL_EPSILON / 8, diagonal, off, &found,
                                    &block_count, values, blocks, splits),
                     0);
    assert_int_equal(found, matrix.n);
    for (int i = 0; i < matrix.n; i++)
        values[i] = ldexp(values[i], exponent);
}

static void assert_values(const struct gb_bisect *problem, const double *wanted, const char *params)
{
    double eps = strstr(params, "fp64") ? DBL_EPSILON : FLT_EPSILON;
    double allowed = gb_pair_number(params, "tol") + 8 * eps * row_sum_norm(problem->matrix) + DBL_TRUE_MIN;
    assert_int_equal(problem->count, problem->matrix.n);
    for (int i = 0; i < problem->count; i++)
        if (!(fabs(problem->values[i] - wanted[i]) <= allowed))
            fail_msg("%s: eigenvalue %d is %.17g, not %.17g", params, i, problem->values[i], wanted[i]);
}

static void hold_against_lapack(const char *params, struct rig_options options)
{
    struct gb_instance instance;
    rig_run(&instance, "bisect", params, options);
    const struct gb_bisect *problem = instance.job.shared;
    double wanted[MAX_ORDER];
    solve_by_lapack(problem->matrix, wanted);
    assert_values(problem, wanted, params);
    gb_instance_close(&instance);
}

static void hold_rows_against_lapack(const struct gb_matrix_row *rows, int n)
{
    char path[] = "/tmp/gpubench-matrix-XXXXXX";
    FILE *stream = fdopen(mkstemp(path), "w");
    assert_non_null(stream);
    fputs("diagonal offdiagonal\n", stream);
    for (int i = 0; i < n; i++)
        fprintf(stream, "%.17g %.17g\n", rows[i].diagonal, i + 1 < n ? rows[i].off : 0);
    assert_int_equal(fclose(stream), 0);
    hold_against_lapack("type=fp32 tol=0", (struct rig_options){.input = path});
    hold_against_lapack("type=fp64 tol=0", (struct rig_options){.input = path});
    /* A whole card never interpolates so small a matrix, but one SM does if there are over 64 rows. */
    if (rig_on_gpu)
        hold_against_lapack("type=fp64 tol=0", (struct rig_options){.input = path, .sms = 1});
    unlink(path);
}

static void built_in_matrices(void **state)
{
    (void)state;
    static const char *const kinds[] = {"random", "wilkinson", "glued",  "clement",
                                        "graded", "diagonal",  "laplace"};
    static const char *const sizes[] = {"n=1 tol=0",    "n=21 tol=0",     "n=2 tol=0",  "n=3 tol=1e-5",
                                        "n=64 tol=100", "n=210 tol=1e-6", "n=513 tol=0"};
    for (size_t kind = 0; kind < GB_COUNT_OF(kinds); kind++) {
        for (size_t size = 0; size < (rig_small_only() ? 2 : GB_COUNT_OF(sizes)); size++) {
            for (size_t type = 0; type < GB_COUNT_OF(types); type++) {
                char params[128];
                snprintf(params, sizeof params, "matrix=%s %s type=%s", kinds[kind], sizes[size],
                         types[type]);
                hold_against_lapack(params, (struct rig_options){.seed = size + 1});
            }
        }
    }
}

static void extreme_magnitudes(void **state)
{
    (void)state;
    static const double scales[] = {0, 1e-320, 1e307, 1e-300, 1e-40, 1e40, 1e160};
    for (size_t scale = 0; scale < (rig_small_only() ? 3 : GB_COUNT_OF(scales)); scale++) {
        struct gb_matrix_row rows[70];
        gb_matrix_generate(&(struct gb_matrix){rows, GB_COUNT_OF(rows)}, GB_MATRIX_RANDOM, scale);
        for (size_t i = 0; i < GB_COUNT_OF(rows); i++)
            rows[i] = (struct gb_matrix_row){scales[scale] * rows[i].diagonal, scales[scale] * rows[i].off};
        hold_rows_against_lapack(rows, GB_COUNT_OF(rows));
    }
}

/*
 * Runs of a few round entries put counts exactly on eigenvalues and on zero pivots, and make the minors
 * shrink and grow as fast as they can.
 */
static void zero_pivots_and_clusters(void **state)
{
    (void)state;
    static const double entries[] = {0,        -0.0,    1,           -1,    0.5,    0x1p-24,
                                     -0x1p-53, 0x1p-12, 1 + 0x1p-23, 1e-30, -1e-200};
    for (uint64_t seed = 0; seed < (rig_small_only() ? 2 : 60); seed++) {
        struct gb_matrix_row rows[100];
        int n = 3 + (int)(gb_random_bits(seed, 0) % (GB_COUNT_OF(rows) - 2));
        int run = 1 + (int)(seed % 3 * 9);
        uint64_t choices = 3 + seed % (GB_COUNT_OF(entries) - 2);
        for (int i = 0; i < n; i++)
            rows[i] = (struct gb_matrix_row){entries[gb_random_bits(seed, 1 + i / run) % choices],
                                             entries[gb_random_bits(~seed, i / run) % choices]};
        /* Bounds of exactly -4 and 4 make 0, 1 and the other round numbers edges of cells. */
        if (seed % 2) {
            rows[0] = (struct gb_matrix_row){-4, 0};
            rows[n - 2].off = 0;
            rows[n - 1].diagonal = 4;
        }
        hold_rows_against_lapack(rows, n);
    }
}

/* Too large for LAPACK to follow in a test. Clement's eigenvalues are 1 - n, 3 - n, ..., n - 1. */
static void large_orders_match_the_closed_form(void **state)
{
    (void)state;
    int n = rig_on_gpu && !rig_small_only() ? 262145 : 1100;
    double *wanted = calloc(n, sizeof *wanted);
    assert_non_null(wanted);
    for (int i = 0; i < n; i++)
        wanted[i] = 2 * i + 1 - n;
    for (size_t type = 0; type < GB_COUNT_OF(types); type++) {
        char params[128];
        snprintf(params, sizeof params, "matrix=clement n=%d tol=0 type=%s", n, types[type]);
        struct gb_instance instance;
        rig_run(&instance, "bisect", params, (struct rig_options){0});
        assert_values(instance.job.shared, wanted, params);
        gb_instance_close(&instance);
    }
    free(wanted);
}

int main(int argc, char **argv)
{
    if (!rig_start(argc, argv))
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_matrices),
        cmocka_unit_test(extreme_magnitudes),
        cmocka_unit_test(zero_pivots_and_clusters),
        cmocka_unit_test(large_orders_match_the_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
