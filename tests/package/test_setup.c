/* scripts/setup.sh and the search for nvcc, with stand-ins for everything that would install. */
#include "tests/support/program.h"

#include <string.h>

/* Shell functions take the place of the programs of the same name. */
#define SET_UP                                                                                               \
    "rm -rf scripts .deps calls; mkdir scripts; cp \"$ROOT/scripts/setup.sh\" scripts; . scripts/setup.sh; " \
    "unset GB_NVML_INCLUDE CUDACXX; as_root() { \"$@\"; }; sudo() { false; }; env() { \"${@:2}\"; }; "       \
    "apt-get() { false; }; pip_into() { false; }; conda_forge() { false; }; nvcc() { true; }; "              \
    "ensure_recent_cmake() { true; }; "                                                                      \
    "REQUIREMENTS='a|must|has_program bash|here|here|here\n"                                                 \
    "a|must|test -e calls|absent-dev|absent-devel|absent\n"                                                  \
    "b|may|has_library no-such.h nosuch|extra|extra|extra'; "

static void installs_only_what_is_missing(void **state)
{
    (void)state;
    struct shell_result result = shell(SET_UP "apt-get() { echo \"$*\" >>calls; }; set_up a; cat calls");
    assert_exit(result, 0);
    assert_contains(result.err, "Installing with apt-get: absent-dev\n");
    assert_contains(result.out, "=300 absent-dev\n");
}

static void says_how_to_get_what_it_cannot_install(void **state)
{
    (void)state;
    struct shell_result result = shell(SET_UP "set_up a b");
    assert_exit(result, 1);
    assert_contains(result.err, "sudo apt-get install absent-dev extra\n");
    assert_contains(result.err, "conda install -c conda-forge absent extra\n");

    result = shell(SET_UP "set_up b");
    assert_exit(result, 0);
    assert_contains(result.err, "optional");
    assert_null(strstr(result.err, "libcsv"));

    result = shell(SET_UP "REQUIREMENTS='c|must|false|libcsv-dev|libcsv-devel|'; set_up c");
    assert_exit(result, 1);
    assert_contains(result.err, "conda-forge has no libcsv");
}

static void probes_with_a_compiler_of_several_words(void **state)
{
    (void)state;
    assert_exit(shell(SET_UP "CC=\"nice ${CC:-cc}\"; has_library math.h m"), 0);
}

static void warns_of_an_nvcc_that_does_not_work(void **state)
{
    (void)state;
    scratch_write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.24)\nproject(probe NONE)\n"
                                    "include($ENV{ROOT}/cmake/Cuda.cmake)\n");
    scratch_write("nvcc", "#!/bin/sh\nexit 1\n");
    struct shell_result result = shell("chmod +x nvcc && CUDACXX=$PWD/nvcc cmake -B broken -DGB_CUDA=ON");
    assert_exit(result, 0);
    assert_contains(result.err, "CUDAHOSTCXX");
    assert_contains(result.out, "CPU devices only");
}

static void copes_with_a_toolkit_that_lacks_nvml(void **state)
{
    (void)state;
    assert_exit(shell(SET_UP
                      "nvcc() { false; }; pip_into() { mkdir -p $1/include; echo >$1/include/nvml.h; }; "
                      "set_up none; test -s .deps/nvml/nvml.h"),
                0);
    struct shell_result result = shell(SET_UP "nvcc() { false; }; set_up none");
    assert_exit(result, 0);
    assert_contains(result.err, "without telemetry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(installs_only_what_is_missing),
        cmocka_unit_test(says_how_to_get_what_it_cannot_install),
        cmocka_unit_test(probes_with_a_compiler_of_several_words),
        cmocka_unit_test(warns_of_an_nvcc_that_does_not_work),
        cmocka_unit_test(copes_with_a_toolkit_that_lacks_nvml),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
