/* A fresh clone is built and installed three ways, then deleted. Each installation must work by itself. */
#include "tests/support/program.h"

/* CUDA and the optimiser would take minutes, and change nothing that is tested here. */
static int install_from_a_clone(void **state)
{
    (void)state;
    assert_exit(shell("git clone --quiet \"$ROOT\" clone && cd clone && "
                      "cmake --preset default -DGB_CUDA=OFF -DCMAKE_BUILD_TYPE=None && "
                      "cmake --build build --parallel $(nproc) && "
                      "cmake --install build --prefix ../installed && (cd build && cpack) && "
                      "mv build/gpubench-*.tar.gz build/gpubench_*.deb .. && cd .. && rm -rf clone"),
                0);
    return 0;
}

static void assert_works(const char *prefix)
{
    assert_exit(
        shell("P=$PWD/'%s'; rm -rf job && mkdir job && cd job && "
              "env -i \"$P/bin/gpubench\" --devices cpu:1 --kernel bisect --oversubscribe 2 "
              "--set n=64 --iterations 20 --warmup 0 --csv run.csv && grep -q ',share,.*,ok,' run.csv",
              prefix),
        0);
    assert_contains(shell("cat '%s/share/man/man1/gpubench.1'", prefix).out, "oversubscribe");
    assert_contains(
        shell(". '%s/share/bash-completion/completions/gpubench.bash' && complete -p", prefix).out,
        "gpubench");
    assert_exit(shell("test -s '%s/share/doc/gpubench/LICENSE'", prefix), 0);
    if (shell("command -v gnuplot").status != 0)
        skip();
    assert_exit(shell("P=$PWD/'%s'; cd job && "
                      "\"$P/bin/gpubench\" plot run.csv -o figures && find figures -type f -size +0 | grep "
                      "-E 'svg|png'",
                      prefix),
                0);
}

static void assert_carries_libraries(const char *prefix)
{
    struct shell_result found = shell("env -i ldd '%s/bin/gpubench' | grep -F '%s/'", prefix, prefix);
    assert_contains(found.out, "/lib/gpubench/libhwloc.so");
    assert_contains(found.out, "/lib/gpubench/libcsv.so");
    assert_contains(found.out, "/lib/gpubench/libjansson.so");
    assert_exit(shell("ls '%s'/lib/gpubench/libc.so*", prefix), 2);
}

static void cmake_install_works(void **state)
{
    (void)state;
    assert_exit(shell("test -e installed/lib"), 1);
    assert_works("installed");
}

static void the_installed_pages_link_to_installed_files(void **state)
{
    (void)state;
    struct shell_result links =
        shell("cd installed/share/doc/gpubench && "
              "grep -roP --include='*.md' '\\]\\(\\K[^):#]+(?=[)#])' . | while IFS=: read -r page link; do "
              "test -e \"${page%%/*}/$link\" && echo \"$link\" || echo \"$page: $link\" >&2; done");
    assert_contains(links.out, "docs/install.md\n");
    assert_string_equal(links.err, "");
}

static void the_tarball_works_anywhere(void **state)
{
    (void)state;
    assert_exit(shell("mkdir 'my tools' && tar -xzf gpubench-*.tar.gz --strip-components=1 -C 'my tools'"),
                0);
    assert_carries_libraries("my tools");
    assert_works("my tools");
}

static void the_deb_works(void **state)
{
    (void)state;
    if (shell("command -v dpkg-deb").status != 0)
        skip();
    assert_string_equal(shell("dpkg-deb --field gpubench_*.deb Version").out, GB_VERSION "\n");
    assert_exit(shell("dpkg-deb --extract gpubench_*.deb deb"), 0);
    assert_carries_libraries("deb/usr");
    assert_works("deb/usr");
}

int main(void)
{
    if (shell("test -e \"$ROOT/.git\"").status != 0)
        return RIG_SKIP;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cmake_install_works),
        cmocka_unit_test(the_installed_pages_link_to_installed_files),
        cmocka_unit_test(the_tarball_works_anywhere),
        cmocka_unit_test(the_deb_works),
    };
    return cmocka_run_group_tests(tests, install_from_a_clone, NULL);
}
