/*
 * Judges the eigenvalues: all by the brackets that fetch took, and a sample again here in extended precision.
 */
#include <float.h>

#include "kernels/bisect/bisect.h"

enum {
    ALLOWED_EPS = 8,
    MIN_SAMPLES = 8,
    SAMPLED_ROWS = 1 << 17, /* samples x n, which bounds the host's time */
    ERROR_BITS = 10,        /* max_error is known to this many bits of the allowed error */
};

int gb_bisect_load_reference(struct gb_job *job, struct gb_error *err)
{
    struct gb_bisect *problem = job->shared;
    const struct gb_matrix_row *rows = problem->matrix.rows;
    int n = problem->matrix.n;
    struct gb_matrix_row *scaled = gb_job_alloc(job, GB_MEMORY_HOST, (size_t)n * sizeof *scaled, err);
    if (!scaled)
        return -1;

    double norm = 0;
    for (int i = 0; i < n; i++)
        norm = fmax(norm, fabs(rows[i].diagonal) + fabs(rows[i].off) + (i > 0 ? fabs(rows[i - 1].off) : 0));
    int norm_log2;
    double scaled_norm = frexp(norm, &norm_log2);
    for (int i = 0; i < n; i++)
        scaled[i] =
            (struct gb_matrix_row){ldexp(rows[i].diagonal, -norm_log2), ldexp(rows[i].off, -norm_log2)};

    /* No double is nearer than DBL_TRUE_MIN, and a zero matrix must still clear the least pivot. */
    double allowed = ldexp(problem->tol + DBL_TRUE_MIN, -norm_log2) +
                     ALLOWED_EPS * gb_bisect_eps(problem) * scaled_norm + 2 * GB_REFERENCE_MIN_PIVOT;
    /* The spectrum lies within (-1, 1), so the cap only keeps a huge tolerance finite. */
    problem->reference = (struct gb_reference){{scaled, n}, -norm_log2, fmin(allowed, 4)};
    return 0;
}

static int count_precisely(struct gb_matrix matrix, long double x)
{
    int count = 0;
    long double carried = 0;
    for (int i = 0; i < matrix.n; i++) {
        long double pivot = matrix.rows[i].diagonal - x - carried;
        if (pivot == 0)
            pivot = GB_REFERENCE_MIN_PIVOT;
        count += pivot < 0;
        carried = (long double)matrix.rows[i].off * matrix.rows[i].off / pivot;
    }
    return count;
}

/* The distance from `value` to eigenvalue number `index`, or infinity if that is more than is allowed. */
static double measure_error(struct gb_reference reference, int index, double value)
{
    long double x = ldexp(value, reference.exponent);
    long double low = x - reference.allowed;
    long double high = x + reference.allowed;
    if (count_precisely(reference.matrix, low) > index || count_precisely(reference.matrix, high) <= index)
        return INFINITY;
    for (int bit = 0; bit < ERROR_BITS; bit++) {
        long double middle = (low + high) / 2;
        if (count_precisely(reference.matrix, middle) <= index)
            low = middle;
        else
            high = middle;
    }
    return ldexp((double)fabsl((low + high) / 2 - x), -reference.exponent);
}

static double allowed_error(const struct gb_bisect *problem)
{
    return ldexp(problem->reference.allowed, -problem->reference.exponent);
}

static int fail_at(const struct gb_bisect *problem, int i, struct gb_error *err)
{
    return gb_fail(err, GB_CAUSE_WRONG,
                   "eigenvalue %d of %d came out as %.17g, which is not within %.3g of it",
                   problem->first + i + 1, problem->matrix.n, problem->values[i], allowed_error(problem));
}

/* Takes evenly spaced values, both ends among them. */
static int check_sample(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bisect *problem = job->shared;
    int samples = MIN_SAMPLES + SAMPLED_ROWS / problem->matrix.n;
    if (samples > problem->count)
        samples = problem->count;
    double max_error = 0;
    for (int sample = 0; sample < samples; sample++) {
        int i = sample ? (int)((int64_t)sample * (problem->count - 1) / (samples - 1)) : 0;
        double error = measure_error(problem->reference, problem->first + i, problem->values[i]);
        if (!isfinite(error))
            return fail_at(problem, i, err);
        max_error = fmax(max_error, error);
    }
    job->max_error = max_error;
    return 0;
}

int gb_bisect_check(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bisect *problem = job->shared;
    for (int i = 0; i < problem->count; i++) {
        if (!isfinite(problem->values[i]) || !problem->bracketed[i])
            return fail_at(problem, i, err);
        if (i > 0 && problem->values[i] < problem->values[i - 1])
            return gb_fail(err, GB_CAUSE_WRONG, "eigenvalue %d of %d came out below the one before it",
                           problem->first + i + 1, problem->matrix.n);
    }
    if (check_sample(job, err) < 0)
        return -1;
    if (job->spec->kernel->footprint(job->spec).device_bytes <= (double)job->traits.l2_bytes)
        gb_job_detail(job, "fits_l2=yes");
    gb_job_detail(job, "gerschgorin_low=%.9g", problem->bounds.low);
    gb_job_detail(job, "gerschgorin_high=%.9g", problem->bounds.high);
    gb_job_detail(job, "allowed_error=%.3g", allowed_error(problem));
    gb_job_detail(job, "prepare_s=%.3g", problem->phase_s[GB_BISECT_PREPARE]);
    gb_job_detail(job, "isolate_s=%.3g", problem->phase_s[GB_BISECT_ISOLATE]);
    gb_job_detail(job, "refine_s=%.3g", problem->phase_s[GB_BISECT_REFINE]);
    return 0;
}
