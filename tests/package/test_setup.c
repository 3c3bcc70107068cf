/* scripts/setup.sh, in a scratch project and with stand-ins for everything that would install. */
#include "tests/support/program.h"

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
        cmocka_unit_test(copes_with_a_toolkit_that_lacks_nvml),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
