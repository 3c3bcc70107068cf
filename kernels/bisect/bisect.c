/*
 * All eigenvalues of a symmetric tridiagonal matrix, by Sturm counts.
 *
 * Cost:     n rows for each count, and up to a count for each bit of each eigenvalue; bound by arithmetic.
 * Sizing:   the matrix stays in cache, so this says nothing about memory.
 * Method:   bounds, scaling, one grid of counts for all eigenvalues, then bisection or multisection of each.
 *           Where many bits remain, a GPU interpolates the determinant to choose where it counts.
 * Check:    a plain fp64 count brackets every value within tol + 8 eps x the norm; the host rechecks a
 * sample.
 */
#include "kernels/bisect/bisect.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "kernels/bisect/plan.h"

enum {
    PARAM_N,
    PARAM_TYPE,
    PARAM_TOL,
    PARAM_MATRIX,
};

static const char *const types[] = {"fp32", "fp64", NULL};

/* In the order of enum gb_matrix_kind. */
static const char *const matrices[] = {"random",   "wilkinson", "glued", "clement", "graded",
                                       "diagonal", "laplace",   "file",  NULL};

static const struct gb_param params[] = {
    [PARAM_N] = {.name = "n",
                 .type = GB_PARAM_COUNT,
                 .fallback = "2048",
                 .cpu_fallback = "1024",
                 .min = 1,
                 .max = GB_MATRIX_MAX_ORDER,
                 .help = "order of the matrix"},
    [PARAM_TYPE] = {.name = "type",
                    .type = GB_PARAM_CHOICE,
                    .fallback = "fp32",
                    .choices = types,
                    .help = "precision of the Sturm counts; fp64 with --input"},
    [PARAM_TOL] = {.name = "tol",
                   .type = GB_PARAM_REAL,
                   .fallback = "1e-5",
                   .max = GB_MATRIX_MAX_ENTRY,
                   .help = "absolute tolerance; 0, as with --input, for eps x the matrix norm"},
    [PARAM_MATRIX] = {.name = "matrix",
                      .type = GB_PARAM_CHOICE,
                      .fallback = "random",
                      .choices = matrices,
                      .help = "kind of matrix; file with --input"},
};

static int resolve(struct gb_case *spec, struct gb_error *err)
{
    const struct gb_value *values = spec->values;
    bool wants_file = values[PARAM_MATRIX].number == GB_MATRIX_FILE;
    if (!*spec->input)
        return wants_file ? gb_fail(err, GB_CAUSE_USAGE, "bisect: matrix=file needs --input FILE") : 0;
    if (values[PARAM_MATRIX].given && !wants_file)
        return gb_fail(err, GB_CAUSE_USAGE, "bisect: matrix=%s and --input both name a matrix; drop one",
                       values[PARAM_MATRIX].text);

    struct gb_matrix matrix;
    if (gb_matrix_read(spec->input, &matrix, err) < 0)
        return -1;
    free(matrix.rows);
    if (values[PARAM_N].given && values[PARAM_N].number != matrix.n)
        return gb_fail(err, GB_CAUSE_USAGE, "bisect: n=%s, but %s has %d rows; leave n out",
                       values[PARAM_N].text, spec->input, matrix.n);
    if (!values[PARAM_TYPE].given && gb_case_put(spec, PARAM_TYPE, err, "fp64") < 0)
        return -1;
    if (!values[PARAM_TOL].given && gb_case_put(spec, PARAM_TOL, err, "0") < 0)
        return -1;
    if (gb_case_put(spec, PARAM_MATRIX, err, "file") < 0)
        return -1;
    return gb_case_put(spec, PARAM_N, err, "%d", matrix.n);
}

static bool is_fp64(const struct gb_case *spec)
{
    return spec->values[PARAM_TYPE].number == 1;
}

static struct gb_footprint footprint(const struct gb_case *spec)
{
    const double fixed_bytes = 32 << 10;
    int n = (int)spec->values[PARAM_N].number;
    double matrix_bytes = (double)n * sizeof(struct gb_matrix_row);
    double answer_bytes = (double)n * (sizeof(double) + sizeof(bool));
    double search_bytes = 2.0 * n * sizeof(uint64_t) + 2.0 * gb_bisect_max_points(n) * sizeof(int);
    if (is_fp64(spec))
        search_bytes += (double)n * sizeof(struct gb_bracket) +
                        (double)gb_bisect_max_samples(n) * sizeof(struct gb_sample);
    /*
     * The matrix is held as given and as the check scales it, and a third time for the counts or the reader.
     */
    double common_bytes = 3 * matrix_bytes + answer_bytes + fixed_bytes;
    return (struct gb_footprint){.device_bytes = common_bytes + search_bytes, .host_bytes = common_bytes};
}

static int load_matrix(struct gb_job *job, struct gb_matrix *matrix, struct gb_error *err)
{
    const struct gb_case *spec = job->spec;
    matrix->n = (int)spec->values[PARAM_N].number;
    size_t bytes = (size_t)matrix->n * sizeof *matrix->rows;
    matrix->rows = gb_job_alloc(job, GB_MEMORY_HOST, bytes, err);
    if (!matrix->rows)
        return -1;
    if (!*spec->input) {
        gb_matrix_generate(matrix, (enum gb_matrix_kind)spec->values[PARAM_MATRIX].number, job->seed);
        return 0;
    }
    struct gb_matrix read;
    if (gb_matrix_read(spec->input, &read, err) < 0)
        return -1;
    if (read.n == matrix->n)
        memcpy(matrix->rows, read.rows, bytes);
    free(read.rows);
    if (read.n != matrix->n)
        return gb_fail(err, GB_CAUSE_USAGE, "%s changed during the run: it had %d rows and now has %d",
                       spec->input, matrix->n, read.n);
    return 0;
}

double gb_bisect_eps(const struct gb_bisect *problem)
{
    return problem->fp64 ? DBL_EPSILON : FLT_EPSILON;
}

/* Fixes the number of passes, and so of launches. Every iteration finds the bounds again for itself. */
static void choose_cells(struct gb_bisect *problem)
{
    struct gb_interval bounds = gb_gerschgorin(problem->matrix);
    double norm = gb_gerschgorin_norm(bounds);
    problem->cells = 2;
    if (norm == 0)
        return;
    double relative_tol = fmax(problem->tol / norm, gb_bisect_eps(problem));
    problem->cells = (uint64_t)fmax(2, ceil((bounds.high - bounds.low) / norm / relative_tol));
    problem->noisy_bits = gb_noisy_bits(relative_tol / gb_bisect_eps(problem));
}

static int load(struct gb_job *job, struct gb_error *err)
{
    struct gb_bisect *problem = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *problem, err);
    job->shared = problem;
    if (!problem || load_matrix(job, &problem->matrix, err) < 0)
        return -1;
    problem->fp64 = is_fp64(job->spec);
    problem->tol = job->spec->values[PARAM_TOL].number;
    choose_cells(problem);

    size_t begin;
    size_t end;
    gb_job_part(job, (size_t)problem->matrix.n, 1, &begin, &end);
    problem->first = (int)begin;
    problem->count = (int)(end - begin);
    problem->values = gb_job_alloc(job, GB_MEMORY_HOST, (end - begin) * sizeof(double), err);
    problem->bracketed = gb_job_alloc(job, GB_MEMORY_HOST, (end - begin) * sizeof(bool), err);
    if (!problem->values || !problem->bracketed)
        return -1;
    return gb_bisect_load_reference(job, err);
}

static double cost(const struct gb_job *job)
{
    const struct gb_bisect *problem = job->shared;
    return problem->count;
}

static int save(struct gb_job *job, FILE *stream, struct gb_error *err)
{
    (void)err;
    const struct gb_bisect *problem = job->shared;
    for (int i = 0; i < problem->count; i++)
        fprintf(stream, "%.*g\n", problem->fp64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG, problem->values[i]);
    return 0;
}

const struct gb_kernel gb_bisect_kernel = {
    .name = "bisect",
    .summary = "all eigenvalues of a symmetric tridiagonal matrix, by Sturm counts",
    .unit = "eigenvalues/s",
    .revision = 2,
    .params = params,
    .param_count = GB_COUNT_OF(params),
    .size_param = PARAM_N,
    .input = "a tridiagonal matrix: Matrix Market, or rows of [index] diagonal offdiagonal",
    .output = "ascending eigenvalues, one a line",
    .splits = true,
    .resolve = resolve,
    .footprint = footprint,
    .load = load,
    .cost = cost,
    .check = gb_bisect_check,
    .save = save,
    .cpu = &gb_bisect_cpu,
    .cuda = GB_IF_CUDA(&gb_bisect_cuda),
};
