/* Bad input gets one line and exit 2, before any device is looked for. */
#include <string.h>

#include "bench/options.h"
#include "common/text.h"
#include "tests/support/program.h"

/* The words after `gpubench`, and a part of the message. */
static const char *const refusals[][2] = {
    {"--bogus", "unknown option '--bogus'; choose --devices"},
    {"--kern bisect", "unknown option '--kern'"},
    {"show --oversubscribe 2", "unknown option '--oversubscribe'"},
    {"--kernel", "--kernel needs a value"},
    {"bisect", "unknown command 'bisect'; choose run, devices"},
    {"run extra", "unexpected argument 'extra'"},
    {"--kernel fft", "unknown kernel 'fft'; choose bandwidth, bisect, mcubes, md, gemm, or all"},
    {"--kernel ''", "unknown kernel ''"},
    {"--kernel bisect --set size=3", "unknown parameter 'size'; choose bisect.n, bisect.type"},
    {"--kernel bisect --set md.atoms=4000", "add it to --kernel"},
    {"--kernel bisect --set n", "is not [KERNEL.]KEY=V"},
    {"--kernel bisect --set n=8,type=fp64", "give each key its own --set"},
    {"--kernel bisect --set n=0", "n=0 is not valid; choose a whole number from 1"},
    {"--kernel bisect --set n=-4", "n=-4 is not valid"},
    {"--kernel bisect --set n=1.5", "n=1.5 is not valid"},
    {"--kernel bisect --set n=99999999999999999999", "is not valid"},
    {"--kernel bisect --set tol=nan", "tol=nan is not valid"},
    {"--kernel bisect --set type=fp16", "choose fp32, fp64"},
    {"--kernel bisect --set n=$(seq -s, 600) --set type=fp32,fp64", "more than 1024 cases"},
    {"--kernel bisect --set $'n=1\\n2'", "is not valid"},
    {"--kernel bisect --input absent.txt", "absent.txt"},
    {"--kernel bisect --input nan.txt", "nan.txt"},
    {"--kernel md --input nan.txt", "--input needs one --kernel; choose bisect, mcubes"},
    {"--kernel bisect --set n=4,5 --save out.txt", "--save holds one answer"},
    {"--kernel bisect --input good.txt --save ./good.txt", "would overwrite the --input file"},
    {"--devices 0-", "0-"},
    {"--oversubscribe 33", "choose a whole number from 1 to 32"},
    {"--oversubscribe 2 --sharing mig", "choose threads, processes, mps, green, or all"},
    {"--sharing all", "--sharing needs --oversubscribe"},
    {"--duration 0", "choose a time such as"},
    {"--duration 1s --iterations 5", "choose one"},
    {"--kernel md -- true", "takes the place of --kernel"},
    {"--oversubscribe 2 --", "a command must follow --"},
    {"--metric x", "need a command"},
    {"--csv new.out --json ./new.out", "need different files"},
    {"--kernel md --scale strong", "md scales weakly only"},
    {"--csv - --json -", "need different files"},
    {"--json ''", "--json needs a name"},
    {"--json old.csv", "--json would replace the records in old.csv"},
    {"devices --json old.csv", "would replace the records"},
    {"devices --csv new.out --json new.out", "--csv and --json need different files"},
    {"doctor --csv new.out --json new.out", "--csv and --json need different files"},
    {"--baseline old.csv --csv new.out --junit new.out", "--csv and --junit need different files"},
    {"compare old.csv old.csv --markdown new.out --junit new.out", "need different files"},
    {"doctor --set gemm.n=0", "n=0 is not valid"},
    {"doctor --label $(printf %0201d 0)", "--label takes at most 200"},
    {"--devices cpu --csv absent/r.csv", "absent/r.csv"},
    {"--devices cpu --json absent/r.json", "absent/r.json"},
};

static void bad_input_is_refused_in_one_line(void **state)
{
    (void)state;
    scratch_write("nan.txt", "1 2\nnan 1\n3\n");
    scratch_write("good.txt", "2 1\n2\n");
    scratch_write("old.csv", "");
    for (size_t i = 0; i < GB_COUNT_OF(refusals); i++) {
        struct shell_result result = shell("gpubench %s", refusals[i][0]);
        assert_contains(result.err, refusals[i][1]);
        assert_exit(result, 2);
        assert_string_equal(strchr(result.err, '\n'), "\n");
        assert_string_equal(result.out, "");
    }
    assert_exit(shell("test ! -e gpubench-results"), 0);
}

static void every_option_is_in_the_manual_and_the_help(void **state)
{
    (void)state;
    for (const struct gb_option *option = gb_options; option->name; option++)
        if (option->uses & GB_FOR_RUN)
            assert_contains(shell("gpubench --help").out, option->help);
    const char *manual = shell("gpubench --internal-role manual | tr -d '\\\\'").out;
    for (const struct gb_option *option = gb_options; option->name; option++)
        assert_contains(manual, option->help);
    assert_contains(shell("gpubench --version").out, "gpubench " GB_VERSION "\n");
    assert_contains(shell("gpubench kernels").out, "md (or stencil)");
}

static void bash_completes_options_and_values(void **state)
{
    (void)state;
    const char *setup =
        "source <(gpubench --internal-role completion); COMP_CWORD=2; COMP_WORDS=(gpubench run)";
    assert_string_equal(shell("%s; _gpubench gpubench --overs run; echo ${COMPREPLY[*]}", setup).out,
                        "--oversubscribe\n");
    assert_string_equal(shell("%s; _gpubench gpubench b --kernel; echo ${COMPREPLY[*]}", setup).out,
                        "bandwidth bisect\n");
}

static void a_dry_run_lists_trials_and_writes_nothing(void **state)
{
    (void)state;
    struct shell_result result =
        shell("gpubench --devices cpu:1 --kernel Stencil --oversubscribe 2,4 --dry-run");
    assert_exit(result, 0);
    assert_contains(result.out, "share md on cpu0, 4 x processes");
    assert_contains(result.out, "Trials: 6.");
    assert_exit(shell("test ! -e gpubench-results"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_is_refused_in_one_line),
        cmocka_unit_test(every_option_is_in_the_manual_and_the_help),
        cmocka_unit_test(bash_completes_options_and_values),
        cmocka_unit_test(a_dry_run_lists_trials_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
