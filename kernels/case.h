/* Making cases from text, and writing them back. Failures have GB_CAUSE_USAGE and name the valid choices. */
#ifndef GB_KERNELS_CASE_H
#define GB_KERNELS_CASE_H

#include "kernels/kernel.h"

enum {
    GB_PARAMS_SIZE = GB_MAX_PARAMS * (GB_VALUE_SIZE + 16)
};

/* Every parameter at its default. */
void gb_case_init(struct gb_case *spec, const struct gb_kernel *kernel, bool on_cpu);

/* The position of a parameter, whatever its letter case, or -1. */
int gb_kernel_param(const struct gb_kernel *kernel, const char *key);

/* Sets a parameter on the user's word. */
int gb_case_set(struct gb_case *spec, const char *key, const char *value, struct gb_error *err);

/* Sets each of a space-separated list of key=value, as the params column holds them. */
int gb_case_set_all(struct gb_case *spec, const char *pairs, struct gb_error *err);

/* Completes a case once its parameters and input are set. */
int gb_case_resolve(struct gb_case *spec, struct gb_error *err);

/* Writes every parameter as key=value. */
void gb_case_params(const struct gb_case *spec, char params[GB_PARAMS_SIZE]);

/*
 * Respells a record's params, with absent keys at their first default, so that equal cases have equal text.
 * The params of a kernel, key or value that this release does not know are copied as they are.
 */
void gb_case_canonical(const char *kernel, const char *params, char *canonical, size_t size);

#endif
