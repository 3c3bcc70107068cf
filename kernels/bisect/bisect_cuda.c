/* Drives the CUDA version. */
#include "kernels/bisect/device.h"

enum {
    /* A bracket is two whole counts with division: about this many times the work of a point in a pass. */
    BRACKET_COST = 8
};

struct solver {
    struct gb_bisect_plan plan;
    struct gb_bisect_device device;
    struct gb_reference reference; /* with its matrix on the device */
    bool *bracketed;
};

static int upload(struct gb_job *job, struct gb_matrix *matrix, struct gb_error *err)
{
    const struct gb_matrix_row *host_rows = matrix->rows;
    size_t bytes = (size_t)matrix->n * sizeof *host_rows;
    matrix->rows = gb_job_alloc(job, GB_MEMORY_DEVICE, bytes, err);
    return matrix->rows ? gb_job_copy(job, matrix->rows, host_rows, bytes, err) : -1;
}

static int allocate(struct gb_job *job, struct gb_bisect_device *device, struct gb_error *err)
{
    size_t count = (size_t)device->count;
    size_t row_bytes = 2 * (device->fp64 ? sizeof(double) : sizeof(float));
    size_t max_points = (size_t)gb_bisect_max_points(device->matrix.n);
    for (int i = 0; i < 2; i++) {
        device->counts[i] = gb_job_alloc(job, GB_MEMORY_DEVICE, max_points * sizeof(int), err);
        device->start_cells[i] = gb_job_alloc(job, GB_MEMORY_DEVICE, count * sizeof(uint64_t), err);
        if (!device->counts[i] || !device->start_cells[i])
            return -1;
    }
    device->rows = gb_job_alloc(job, GB_MEMORY_DEVICE, 2 * row_bytes * device->half_rows, err);
    device->notes = gb_job_alloc(job, GB_MEMORY_DEVICE, sizeof *device->notes, err);
    device->values = gb_job_alloc(job, GB_MEMORY_DEVICE, count * sizeof(double), err);
    if (!device->rows || !device->notes || !device->values)
        return -1;
    gb_job_add_output(job, GB_MEMORY_DEVICE, device->values, count * sizeof(double));
    return 0;
}

static int allocate_batches(struct gb_job *job, struct gb_bisect_batches batches,
                            struct gb_bisect_device *device, struct gb_error *err)
{
    if (batches.count == 0)
        return 0;
    device->grid = gb_job_alloc(job, GB_MEMORY_DEVICE, batches.grid_points * sizeof *device->grid, err);
    device->brackets = gb_job_alloc(job, GB_MEMORY_DEVICE, device->count * sizeof *device->brackets, err);
    return device->grid && device->brackets ? 0 : -1;
}

static int setup(struct gb_job *job, struct gb_error *err)
{
    const struct gb_bisect *problem = job->shared;
    struct solver *solver = gb_job_alloc(job, GB_MEMORY_HOST, sizeof *solver, err);
    job->backend = solver;
    if (!solver)
        return -1;
    solver->plan = gb_bisect_make_plan(problem, &job->traits);
    solver->device = (struct gb_bisect_device){.matrix = problem->matrix,
                                               .fp64 = problem->fp64,
                                               .cells = problem->cells,
                                               .first = problem->first,
                                               .count = problem->count,
                                               .half_rows = solver->plan.half_rows};
    solver->reference = problem->reference;
    solver->bracketed = gb_job_alloc(job, GB_MEMORY_DEVICE, problem->count * sizeof(bool), err);
    if (!solver->bracketed || upload(job, &solver->device.matrix, err) < 0 ||
        upload(job, &solver->reference.matrix, err) < 0 ||
        allocate_batches(job, solver->plan.batches, &solver->device, err) < 0)
        return -1;
    return allocate(job, &solver->device, err);
}

static int launch(struct gb_job *job, struct gb_error *err)
{
    const struct solver *solver = job->backend;
    if (gb_cuda_check(gb_bisect_enqueue_prepare(&solver->device, job->stream), "scaling the matrix", err) < 0)
        return -1;
    return gb_cuda_check(gb_bisect_enqueue_search(&solver->device, &solver->plan, job->stream),
                         "searching for eigenvalues", err);
}

static int fetch_brackets(struct gb_job *job, struct gb_error *err)
{
    struct gb_bisect *problem = job->shared;
    const struct solver *solver = job->backend;
    int most = job->traits.watchdog ? solver->plan.launch_points / BRACKET_COST : problem->count;
    for (int done = 0; done < problem->count; done += most) {
        int count = problem->count - done < most ? problem->count - done : most;
        int status =
            gb_bisect_enqueue_brackets(solver->reference, solver->device.values + done, problem->first + done,
                                       count, solver->bracketed + done, job->stream);
        if (gb_cuda_check(status, "checking the eigenvalues", err) < 0)
            return -1;
    }
    return gb_job_copy(job, problem->bracketed, solver->bracketed, problem->count * sizeof(bool), err);
}

static int fetch(struct gb_job *job, struct gb_error *err)
{
    struct gb_bisect *problem = job->shared;
    const struct solver *solver = job->backend;
    struct gb_bisect_notes notes;
    if (fetch_brackets(job, err) < 0 || gb_job_copy(job, &notes, solver->device.notes, sizeof notes, err) < 0)
        return -1;
    problem->bounds = notes.bounds;
    for (int phase = 0; phase < GB_BISECT_PHASES; phase++)
        problem->phase_s[phase] = 1e-9 * (double)(notes.start_ns[phase + 1] - notes.start_ns[phase]);
    return gb_job_copy(job, problem->values, solver->device.values, problem->count * sizeof(double), err);
}

const struct gb_backend gb_bisect_cuda = {.setup = setup, .launch = launch, .fetch = fetch, .as_graph = true};
