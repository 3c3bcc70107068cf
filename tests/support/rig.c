#include "tests/support/rig.h"

#include <stdlib.h>
#include <string.h>

#ifdef GB_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#include "common/text.h"
#include "kernels/registry.h"

bool rig_on_gpu;

static bool have_gpu(void)
{
#ifdef GB_HAVE_CUDA
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
#else
    return false;
#endif
}

bool rig_start(int argc, char **argv)
{
    rig_on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    return !rig_on_gpu || have_gpu();
}

int rig_try_open(struct gb_instance *instance, const char *kernel, const char *params,
                 struct rig_options options, struct gb_error *err)
{
    *instance = (struct gb_instance){0};
    const struct gb_kernel *found = gb_kernel_find(kernel, err);
    if (!found)
        return -1;
    struct gb_case spec;
    gb_case_init(&spec, found, !rig_on_gpu);
    gb_copy_text(spec.input, sizeof spec.input, options.input ? options.input : "");
    if (gb_case_set_all(&spec, params, err) < 0 || gb_case_resolve(&spec, err) < 0)
        return -1;
    struct gb_instance_setup setup = {
        .target = {.ordinal = rig_on_gpu ? 0 : -1, .peer_ordinal = -1, .sms = options.sms},
        .seed = options.seed ? options.seed : 1,
        .part_begin = options.part_begin,
        .part_end = options.part_end > 0 ? options.part_end : 1,
    };
    return gb_instance_open(instance, &spec, &setup, err);
}

void rig_run(struct gb_instance *instance, const char *kernel, const char *params, struct rig_options options)
{
    struct gb_error err;
    if (rig_try_open(instance, kernel, params, options, &err) < 0 || gb_instance_check(instance, &err) < 0 ||
        gb_instance_recheck(instance, &err) < 0)
        fail_msg("%s %s: %s", kernel, params, err.message);
}

bool rig_small_only(void)
{
    return getenv("GB_TEST_SMALL");
}

void rig_assert_fits_l2(const char *kernel, const char *params, size_t smaller_bytes, size_t larger_bytes)
{
    struct gb_instance instance;
    struct gb_error err;
    rig_run(&instance, kernel, params, (struct rig_options){0});
    for (int fits = 0; fits < 2; fits++) {
        instance.job.traits.l2_bytes = fits ? larger_bytes : smaller_bytes;
        instance.job.details[0] = '\0';
        rig_assert_ok(gb_instance_check_outputs(&instance, &err), &err);
        assert_int_equal(strstr(instance.job.details, "fits_l2=yes") != NULL, fits);
    }
    gb_instance_close(&instance);
}
