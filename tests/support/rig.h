/* Runs one kernel in the test's own process, on the device that the test's argument names. */
#ifndef GB_TESTS_RIG_H
#define GB_TESTS_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/worker/instance.h"
#include "kernels/case.h"

enum {
    RIG_SKIP = 77
};

/* Whether the argument was "gpu". A test may change it, to hold one backend against the other. */
extern bool rig_on_gpu;

/* Call first in main. False if the argument is "gpu" and there is none: return RIG_SKIP. */
bool rig_start(int argc, char **argv);

/* Whether GB_TEST_SMALL asks for small cases only, so that compute-sanitizer can run them in seconds. */
bool rig_small_only(void);

/* Zero means the default: no input, seed 1, the whole problem, every SM. */
struct rig_options {
    const char *input;
    uint64_t seed;
    double part_begin, part_end;
    int sms; /* what the kernel is told that it has */
};

/*
 * Parses, resolves, loads and sets up, with `params` such as "n=100 type=fp64". Always close it afterwards.
 */
int rig_try_open(struct gb_instance *instance, const char *kernel, const char *params,
                 struct rig_options options, struct gb_error *err);

/* The same, then one checked iteration and one that must repeat its digest. Any failure fails the test. */
void rig_run(struct gb_instance *instance, const char *kernel, const char *params,
             struct rig_options options);

/* Holds that the details say fits_l2=yes with the larger L2 cache, and not with the smaller. */
void rig_assert_fits_l2(const char *kernel, const char *params, size_t smaller_bytes, size_t larger_bytes);

/* Fails the test, showing the message, if status is negative. */
#define rig_assert_ok(status, err)                                                                           \
    do {                                                                                                     \
        if ((status) < 0)                                                                                    \
            fail_msg("%s", (err)->message);                                                                  \
    } while (0)

#endif
