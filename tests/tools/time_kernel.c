/*
 * Checks and times cases in one process, with no harness around them: the program to put under a profiler.
 *
 *     time_kernel cpu|gpu KERNEL "KEY=V ..." ...
 */
#include "common/clock.h"
#include "common/units.h"
#include "tests/support/rig.h"

static int time_iterations(struct gb_instance *instance, long count, double *each_s, struct gb_error *err)
{
    double start_s = gb_now_s();
    for (long i = 0; i < count; i++)
        if (gb_instance_iterate(instance, err) < 0)
            return -1;
    int status = gb_job_wait(&instance->job, err);
    *each_s = (gb_now_s() - start_s) / (double)count;
    return status;
}

static int time_case(struct gb_instance *instance, const char *kernel, const char *params,
                     struct gb_error *err)
{
    double start_s = gb_now_s();
    if (rig_try_open(instance, kernel, params, (struct rig_options){0}, err) < 0 ||
        gb_instance_check(instance, err) < 0)
        return -1;
    double ready_s = gb_now_s() - start_s;
    double each_s;
    if (time_iterations(instance, 1, &each_s, err) < 0 ||
        time_iterations(instance, 1 + (long)(0.03 / each_s), &each_s, err) < 0 ||
        time_iterations(instance, 1 + (long)(0.15 / each_s), &each_s, err) < 0 ||
        gb_instance_recheck(instance, err) < 0)
        return -1;
    const struct gb_job *job = &instance->job;
    printf("%s %s: %.4f ms, %.5g %s; ready in %.2f s, %s on the device, max_error=%g %s\n", kernel, params,
           1e3 * each_s, instance->spec.kernel->cost(job) / each_s, instance->spec.kernel->unit, ready_s,
           gb_show_bytes((double)gb_job_held_bytes(job, GB_MEMORY_DEVICE)).text, job->max_error,
           job->details);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 4 || !rig_start(argc, argv)) {
        fprintf(stderr, "usage: time_kernel cpu|gpu KERNEL \"KEY=V ...\" ...; gpu needs a GPU\n");
        return 2;
    }
    int status = 0;
    for (int i = 3; i < argc; i++) {
        struct gb_instance instance;
        struct gb_error err;
        if (time_case(&instance, argv[2], argv[i], &err) < 0) {
            printf("%s %s: FAILED: %s\n", argv[2], argv[i], err.message);
            status = 1;
        }
        gb_instance_close(&instance);
        fflush(stdout);
    }
    return status;
}
