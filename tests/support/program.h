/* Runs the built programs as a user would, in a scratch folder. Any trouble here fails the test. */
#ifndef GB_TESTS_PROGRAM_H
#define GB_TESTS_PROGRAM_H

#include "results/record.h"
#include "tests/support/rig.h"

struct shell_result {
    int status;            /* the exit status, or 128 plus the signal */
    const char *out, *err; /* valid until the next call */
};

/*
 * Runs a bash command line in the scratch folder, with the build folder and its tests/ first on PATH (so
 * `gpubench` is ours) and the project's root in $ROOT.
 */
struct shell_result shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a file in the scratch folder, which is removed at exit. The last eight results stay valid. */
const char *scratch_path(const char *name);

/* Writes a file in the scratch folder and returns its path. */
const char *scratch_write(const char *name, const char *text);

/* The rows of a file or folder in the scratch folder. They stay valid until the next call. */
const struct gb_records *scratch_rows(const char *name);

void assert_contains(const char *text, const char *part);

/* Shows both outputs if the status differs. */
void assert_exit(struct shell_result result, int status);

#endif
