/*
 * The plain C version: a shared grid, then bisection, with enough counts side by side to fill vector units.
 */
#include "common/clock.h"
#include "kernels/bisect/bisect.h"

enum {
    LANES = 32
};

struct solver {
    struct gb_sturm_row *rows;
    int *grid_counts;
    double *values;
    struct gb_pass grid;
    int grid_points;
    struct gb_interval bounds;
    struct gb_lattice lattice;
    double phase_s[GB_BISECT_PHASES];
};

/*
 * Counts the negative pivots of the matrix minus each x. A zero pivot makes the next one minus infinity and
 * the one after that finite again. Adding 0 to the diagonal turns -0 into +0, so that no pivot is -0.
 */
#define DEFINE_COUNT(name, real)                                                                             \
    static void name(const struct gb_sturm_row *rows, int n, const double *points, int *counts)              \
    {                                                                                                        \
        real x[LANES], pivot[LANES], negatives[LANES];                                                       \
        for (int lane = 0; lane < LANES; lane++) {                                                           \
            x[lane] = (real)points[lane];                                                                    \
            pivot[lane] = INFINITY;                                                                          \
            negatives[lane] = 0;                                                                             \
        }                                                                                                    \
        for (int i = 0; i < n; i++) {                                                                        \
            real diagonal = (real)rows[i].diagonal + 0;                                                      \
            real coupling = (real)rows[i].coupling;                                                          \
            for (int lane = 0; lane < LANES; lane++) {                                                       \
                pivot[lane] = (diagonal - x[lane]) - coupling / pivot[lane];                                 \
                negatives[lane] += pivot[lane] < 0 ? (real)1 : (real)0;                                      \
            }                                                                                                \
        }                                                                                                    \
        for (int lane = 0; lane < LANES; lane++)                                                             \
            counts[lane] = (int)negatives[lane];                                                             \
    }

DEFINE_COUNT(count_fp32, float)
DEFINE_COUNT(count_fp64, double)

static void count_below(const struct gb_bisect *problem, const struct solver *solver,
                        const uint64_t cells[LANES], int counts[LANES])
{
    double points[LANES];
    for (int lane = 0; lane < LANES; lane++)
        points[lane] = gb_lattice_edge(solver->lattice, cells[lane]);
    (problem->fp64 ? count_fp64 : count_fp32)(solver->rows, problem->matrix.n, points, counts);
}

static void prepare(const struct gb_bisect *problem, struct solver *solver)
{
    const struct gb_matrix_row *rows = problem->matrix.rows;
    solver->bounds = gb_gerschgorin(problem->matrix);
    solver->lattice = gb_lattice_over(solver->bounds, problem->cells, problem->fp64);
    for (int i = 0; i < problem->matrix.n; i++)
        solver->rows[i] = gb_scale_row(rows[i].diagonal, i ? rows[i - 1].off : 0, solver->lattice.exponent);
}

static void isolate(const struct gb_bisect *problem, struct solver *solver)
{
    for (int point = 0; point < solver->grid_points; point += LANES) {
        uint64_t cells[LANES];
        for (int lane = 0; lane < LANES; lane++)
            cells[lane] = gb_pass_cell(solver->grid, 0, point + lane);
        count_below(problem, solver, cells, solver->grid_counts + point);
    }
}

/* Finishes the job's values from number `start`, a lane each. */
static void refine_lanes(const struct gb_bisect *problem, struct solver *solver, int start)
{
    int index = problem->first + start;
    uint64_t cells[LANES];
    for (int lane = 0; lane < LANES; lane++)
        cells[lane] = gb_pass_narrow(solver->grid, solver->grid_counts, 0, problem->cells, index + lane);
    for (struct gb_pass pass = {1, solver->grid.shift - 1}; pass.shift >= 0; pass.shift--) {
        uint64_t middles[LANES];
        int counts[LANES];
        for (int lane = 0; lane < LANES; lane++)
            middles[lane] = gb_pass_cell(pass, cells[lane], 0);
        count_below(problem, solver, middles, counts);
        for (int lane = 0; lane < LANES; lane++)
            cells[lane] = gb_pass_narrow(pass, &counts[lane], cells[lane], problem->cells, index + lane);
    }
    for (int lane = 0; lane < LANES && start + lane < problem->count; lane++)
        solver->values[start + lane] = gb_lattice_value(solver->lattice, cells[lane]);
}

static void refine(const struct gb_bisect *problem, struct solver *solver)
{
    for (int start = 0; start < problem->count; start += LANES)
        refine_lanes(problem, solver, start);
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    (void)err;
    static void (*const phases[])(const struct gb_bisect *, struct solver *) = {
        [GB_BISECT_PREPARE] = prepare, [GB_BISECT_ISOLATE] = isolate, [GB_BISECT_REFINE] = refine};
    struct solver *solver = job->backend;
    for (int phase = 0; phase < GB_BISECT_PHASES; phase++) {
        double start_s = gb_now_s();
        phases[phase](job->shared, solver);
        solver->phase_s[phase] = gb_now_s() - start_s;
    }
    return 0;
}

static int setup(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bisect *problem = job->shared;
    struct solver *solver = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *solver, err);
    job->backend = solver;
    if (!solver)
        return -1;

    /* Doubling the grid saves each eigenvalue one count, so it pays until there are two points for each. */
    int shift = 0;
    while (gb_grid_points(problem->cells, shift) > 2 * (uint64_t)problem->count + 1)
        shift++;
    solver->grid = (struct gb_pass){gb_lattice_bits(problem->cells) - shift, shift};
    solver->grid_points = (int)gb_grid_points(problem->cells, shift);

    size_t value_bytes = (size_t)problem->count * sizeof(double);
    solver->rows = gb_job_alloc(job, GB_MEMORY_DEVICE, problem->matrix.n * sizeof *solver->rows, err);
    solver->grid_counts =
        gb_job_alloc(job, GB_MEMORY_DEVICE, (solver->grid_points + LANES) * sizeof(int), err);
    solver->values = gb_job_alloc(job, GB_MEMORY_DEVICE, value_bytes, err);
    if (!solver->rows || !solver->grid_counts || !solver->values)
        return -1;
    gb_job_add_output(job, GB_MEMORY_DEVICE, solver->values, value_bytes);
    return 0;
}

static int fetch(struct gb_job *job, struct gb_error *err)
{
    struct gb_bisect *problem = job->shared;
    const struct solver *solver = job->backend;
    if (gb_job_copy(job, problem->values, solver->values, problem->count * sizeof(double), err) < 0)
        return -1;
    for (int i = 0; i < problem->count; i++)
        problem->bracketed[i] =
            gb_reference_brackets(problem->reference, problem->first + i, problem->values[i]);
    problem->bounds = solver->bounds;
    for (int phase = 0; phase < GB_BISECT_PHASES; phase++)
        problem->phase_s[phase] = solver->phase_s[phase];
    return 0;
}

const struct gb_backend gb_bisect_cpu = {.setup = setup, .launch = launch, .fetch = fetch};
