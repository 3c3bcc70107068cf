/* plot and report, with the real gnuplot. */
#include <math.h>
#include <string.h>

#include "common/random.h"
#include "common/text.h"
#include "tests/reports/invented.h"

static void need_gnuplot(void)
{
    if (shell("command -v gnuplot").status != 0)
        skip();
}

static void add_sharing(void)
{
    static const char *const modes[] = {"threads", "processes", "mps", "green"};
    static const double slopes[] = {0.9, -0.2, 0.7, 1.0};
    add_solo(4e8);
    for (int mode = 0; mode < 4; mode++)
        for (int doublings = 1; doublings <= 3; doublings++)
            add_shared(modes[mode], 1 << doublings, 4e8, 1 + slopes[mode] * sqrt(doublings));
    add_pair("mps", "atoms=1000 type=fp32 steps=100", 0.9, "atoms=1000 type=fp32 steps=100", 0.9);
    add_pair("mps", "atoms=1000 type=fp32 steps=100", 0.15, "atoms=9000 type=fp32 steps=100", 0.8);
    next.status = "skipped";
    add_pair("mps", "atoms=9000 type=fp32 steps=100", NAN, "atoms=9000 type=fp32 steps=100", NAN);
    next.status = "ok";
}

static void add_cards(void)
{
    for (int devices = 1; devices <= 4; devices *= 2) {
        add_scaled("weak", 0, devices, 4e8, 1 - 0.01 * (devices - 1));
        add_scaled("strong", 0, devices, 4e8, 1 - 0.08 * (devices - 1));
    }
    for (int card = 0; card < 3; card++) {
        use_card(0, card);
        next.device_name = card < 2 ? "Example GPU 80GB" : "Example GPU 24GB";
        use_case("md", "atoms=32000 type=fp32 steps=100", "atom-steps/s");
        add_soak(30, card < 2 ? 6e8 : 3e8, 6e8 / (card + 1));
        for (int wide = 0; wide < 2; wide++) {
            use_case("gemm", wide ? "n=8192 type=fp32" : "n=8192 type=bf16", "TFLOP/s");
            next.pct_of_limit = 80 - 5 * card;
            add_solo((wide ? 60 : 700) / (card < 2 ? 1 + 0.06 * card : 3));
            next.pct_of_limit = NAN;
        }
    }
    use_card(0, 0);
    next.device_name = "Example GPU 80GB";
}

static void add_sizes_and_history(void)
{
    for (int step = 0; step < 20; step++) {
        double bytes = 4096 * pow(4, 9 - (step >> 1)), peak = step % 2 ? 50 : 3000;
        use_case("bandwidth", kept("op=%s bytes=%.0f", step % 2 ? "h2d" : "triad", bytes), "GB/s");
        add_solo(peak * bytes / (bytes + 3000 * peak));
    }
    use_case("bisect", "n=2048", "eigenvalues/s");
    for (int day = 1; day <= 6; day++) {
        next.run_id = kept("day%d", day);
        next.time_utc = kept("2026-02-%02dT03:00:00Z", day);
        next.driver = day < 5 ? "580.10" : "590.20";
        add_solo(day < 5 ? 1e7 + 5e4 * day : 5e6);
    }
}

static void save_everything(void)
{
    next_margin = 0.02;
    add_sharing();
    add_cards();
    add_sizes_and_history();
    save("all.csv");
}

static void assert_draws(const char *figure, const char *text)
{
    assert_contains(shell("cat plots/%s.svg", figure).out, text);
}

static void draws_every_kind_of_figure(void **state)
{
    (void)state;
    need_gnuplot();
    save_everything();
    struct shell_result result = shell("gpubench plot all.csv -o plots");
    assert_exit(result, 0);
    assert_string_equal(result.out, "plots/sharing-md-atoms-32000.svg\nplots/interference-mps.svg\n"
                                    "plots/scaling-md-atoms-32000.svg\nplots/soak-md-atoms-32000.svg\n"
                                    "plots/sizes-example-gpu-80gb.svg\nplots/history-bisect-n-2048.svg\n"
                                    "plots/cards-gemm.svg\nplots/cards-bandwidth.svg\n");
    assert_draws("sharing-md-atoms-32000", "total throughput (M atom-steps/s)");
    assert_draws("sharing-md-atoms-32000", ">in turn<");
    assert_draws("interference-mps", ">6.67x<");
    assert_draws("interference-mps", ">skipped<");
    assert_draws("scaling-md-atoms-32000", ">strong<");
    assert_draws("soak-md-atoms-32000", "SM clock (MHz)");
    assert_draws("sizes-example-gpu-80gb", ">op=h2d<");
    assert_draws("history-bisect-n-2048", ">590.20<");
    assert_draws("cards-bandwidth", ">2975<");
    assert_draws("sizes-example-gpu-80gb", ">1 MiB<");
    assert_draws("cards-gemm", ">700 of 875 (80%)<");
    /* librsvg, with which many viewers draw, refuses a whole figure for a point of no size. */
    assert_string_equal(shell("cat plots/*.svg | grep -c 'scale(0.00)'").out, "0\n");
    assert_contains(shell("cat plots/sharing-md-atoms-32000.dat").out,
                    "\"MPS\"\n1\t400\tNaN\tNaN\t\"1\"\tNaN\tNaN\n2\t680\t");

    assert_exit(
        shell("s=$ROOT/scripts/gnuplot; gnuplot -d -e \"data='plots/cards-gemm.dat'\" \"$s/common.gp\" "
              "\"$s/cards.gp\" | cmp - plots/cards-gemm.svg"),
        0);
}

/* In these records `m` follows `n`, and `steps` has too few values for a curve of its own. */
static void draws_any_swept_number_as_a_curve(void **state)
{
    (void)state;
    need_gnuplot();
    next_margin = NAN;
    for (int i = 0; i < 6; i++) {
        int n = 1024 >> i / 2;
        use_case("gemm", kept("n=%d m=%d steps=%d", n, n, 1 + i % 2), "TFLOP/s");
        add_solo(n + i % 2);
        use_case("mcubes", kept("n=64 iso=%g", 0.5 * i - 1), "voxels/s");
        add_solo(1e9 + 1e8 * i);
    }
    save("swept.csv");
    assert_string_equal(shell("gpubench plot swept.csv -o plots").out,
                        "plots/curve-gemm-n-example-gpu-80gb.svg\n"
                        "plots/curve-mcubes-iso-example-gpu-80gb.svg\nplots/cards-gemm.svg\n");
    assert_contains(shell("cut -f1,2 plots/curve-gemm*.dat").out,
                    "\"steps=2\"\n256\t257\n512\t513\n1024\t1025\n");
    assert_contains(shell("cut -f1,2 plots/curve-mcubes*.dat").out, "\n-1\t1000\n-0.5\t1100\n0\t1200\n");
    assert_draws("curve-gemm-n-example-gpu-80gb", ">512<");
}

static void draws_a_lone_row_and_a_bare_soak_as_png(void **state)
{
    (void)state;
    need_gnuplot();
    next_margin = NAN;
    add_solo(5);
    save("one.csv");
    assert_contains(shell("gpubench plot one.csv -o png --format png && head -c4 png/cards-*.png").out,
                    "\x89PNG");
    next.details = "elapsed_s=1";
    add(measured("soak", 5));
    next.run_id = "run2";
    add_solo(6);
    save("one.csv");
    assert_string_equal(shell("gpubench plot one.csv -o png/ --format png").out,
                        "png/soak-md-atoms-32000.png\npng/history-md-atoms-32000.png\n");
}

static void a_soaks_later_case_fills_its_time_axis(void **state)
{
    (void)state;
    need_gnuplot();
    for (int elapsed_s = 130; elapsed_s <= 170; elapsed_s += 10) {
        next.details = kept("elapsed_s=%d", elapsed_s);
        add(measured("soak", 5));
    }
    save("late.csv");
    assert_exit(shell("gpubench plot late.csv -o plots"), 0);
    assert_draws("soak-md-atoms-32000", "150<");
    assert_null(strstr(shell("cat plots/soak-md-atoms-32000.svg").out, "100<"));
}

static void draws_a_fleet_as_one_curve(void **state)
{
    (void)state;
    need_gnuplot();
    for (int card = 0; card < 2000; card++) {
        use_card(card / 8, card % 8);
        next.run_id = kept("run%d", card / 8);
        add_solo((card % 700 ? 4e8 : 3.4e8 + 1e4 * card) * (1 + 0.01 * gb_random_signed(1, card)));
    }
    save("fleet.csv");
    assert_string_equal(shell("gpubench plot fleet.csv -o plots").out,
                        "plots/fleet-example-gpu-80gb-md-atoms-32000.svg\n");
    assert_draws("fleet-example-gpu-80gb-md-atoms-32000", ">outliers<");
}

static void draws_scaling_for_each_model(void **state)
{
    (void)state;
    need_gnuplot();
    for (int host = 0; host < 2; host++) {
        next.device_name = host ? "Small" : "Large";
        add_scaled("weak", host, 1, 4e8, 1);
        add_scaled("weak", host, 2, 4e8, host ? 0.5 : 1);
    }
    save("models.csv");
    assert_exit(shell("gpubench plot models.csv -o plots"), 0);
    assert_draws("scaling-md-atoms-32000", "Scaling on Large");
    assert_draws("scaling-md-atoms-32000.2", "Scaling on Small");
    assert_contains(shell("cat plots/scaling-md-atoms-32000.dat").out, "\n2\t2\t");
}

static void keeps_names_as_text(void **state)
{
    (void)state;
    need_gnuplot();
    static const char name[] = "`touch ran` \"a\" 'b' \\n 5%d x_1^{2} @m $1 #c <script>&amp;";
    static const char in_svg[] = "`touch ran` \"a\" 'b' \\n 5%d x_1^{2} @m $1 #c &lt;script>&amp;amp;";
    next.device_name = next.label = next.device = name;
    use_case("../md", "a=/1", "`touch ran`");
    add_solo(4e8);
    save("odd.csv");
    assert_string_equal(shell("gpubench plot odd.csv -o \"it's odd\"").out, "it's odd/cards-md-a-1.svg\n");
    const char *svg = shell("cat it*/*.svg").out;
    assert_int_equal(
        occurrences(svg, kept(">%s</tspan>", in_svg)) + occurrences(svg, kept(">%s</text>", in_svg)), 2);
    const char *page = shell("gpubench report odd.csv -o -").out;
    assert_contains(page, "&lt;script&gt;&amp;amp;");
    assert_null(strstr(page, "<script"));
    assert_exit(shell("test -e ran"), 1);
    assert_exit(
        shell("sed 's/@m/\\&#x; \\\\U+0001/g' odd.csv >codes.csv && gpubench plot codes.csv -o codes"), 0);
    assert_contains(shell("cat codes/*.svg").out, "&amp;\u200b#x; \\\u200bU+0001");
}

static const char *random_name(uint64_t *drawn)
{
    static const char *const pieces[] = {"\"", "1",    "7",    "]]>", "]",  ">",    "<", "&",  "&#",     "x",
                                         ";",  "\\",   "U+",   "%",   "%s", "'",    " ", "--", "{",      "\t",
                                         "\n", "\x01", "\xff", "é",   "€",  "\xc3", "😀", "0",  "</text>"};
    char name[400] = "x";
    for (uint64_t count = gb_random_bits(13, (*drawn)++) % 90; count > 0; count--)
        gb_append(name, sizeof name, "", "%s", pieces[gb_random_bits(13, (*drawn)++) % GB_COUNT_OF(pieces)]);
    return kept("%s", name);
}

static void every_figure_is_well_formed_whatever_its_text(void **state)
{
    (void)state;
    need_gnuplot();
    if (shell("command -v xmllint").status != 0)
        skip();
    save_everything();
    uint64_t drawn = 0;
    for (int round = 0; round < 4; round++) {
        const char *names[6];
        for (size_t i = 0; i < GB_COUNT_OF(names); i++)
            names[i] = round ? random_name(&drawn) : "H100 \"1st\" a]]>b";
        for (struct gb_record *row = invented.rows; row < invented.rows + invented.count; row++) {
            row->device_name = names[0];
            row->input = names[1];
            row->unit = names[2];
            row->device = names[3];
            row->driver = names[row->time_utc[9] % 2 + 4];
        }
        save("all.csv");
        assert_exit(shell("rm -rf any; gpubench plot all.csv -o any && xmllint --nonet --noout any/*.svg"),
                    0);
        if (round == 0)
            assert_contains(shell("cat any/sizes*.svg").out, "H100 \"1st\" a]\u200b]>b");
    }
}

static void reports_verdicts_first_and_needs_no_network(void **state)
{
    (void)state;
    need_gnuplot();
    save_everything();
    const char *page = shell("gpubench report all.csv -o all.html && cat all.html").out;
    assert_int_equal(occurrences(page, " src=\"data:image/svg+xml,"), 8);
    assert_int_equal(occurrences(page, " src="), 8);
    assert_int_equal(occurrences(page, " href=\""), occurrences(page, " href=\"#"));
    assert_in_order(page, "Separate programs:", "no warning, in 6 runs", "<img", "vs alone", "PCI address",
                    "</html>");
}

static void a_report_has_no_title_with_nothing_under_it(void **state)
{
    (void)state;
    add_soak(12, 6e8, 6e8);
    save("soak.csv");
    const char *page = shell("gpubench report soak.csv -o -").out;
    assert_in_order(page, "<h3>", "gpu0 PASS", "no tables but those under Verdicts", "<h3>", "PCI address");
    assert_int_equal(occurrences(page, "<h3>"), 2);
}

static void a_fast_job_beside_another_gets_a_unit_with_a_prefix(void **state)
{
    (void)state;
    need_gnuplot();
    const char *data =
        shell("gpubench plot \"$ROOT/results/reference/h100-beside.csv\" -o fast && cat fast/beside*.dat")
            .out;
    assert_in_order(data, "(M eigenvalues/s;", "\t24.27", "cap 25%", "\t36.33");
}

static void says_what_is_missing(void **state)
{
    (void)state;
    add_solo(4e8);
    save("one.csv");
    struct shell_result result = shell("g=$(command -v gpubench); PATH=/nowhere $g plot one.csv -o none");
    assert_exit(result, 2);
    assert_contains(result.err, "figures need gnuplot");
    assert_int_equal(occurrences(result.err, "\n"), 1);
    assert_exit(shell("test -e none"), 1);

    result = shell("g=$(command -v gpubench); PATH=/nowhere $g report one.csv -o -");
    assert_exit(result, 0);
    assert_contains(result.out, "figures need gnuplot");
    assert_contains(result.out, "md atoms=32000");

    scratch_write("gnuplot", "#!/bin/sh\necho 'line 3: no such terminal' >&2; echo >&2; exit 1\n");
    result = shell("chmod +x gnuplot; echo old >old.html; PATH=.:$PATH gpubench report one.csv -o old.html");
    assert_exit(result, 2);
    assert_contains(result.err, "no such terminal");
    assert_string_equal(shell("rm gnuplot; cat old.html*").out, "old\n");

    assert_exit(shell("gpubench plot one.csv"), 2);
    assert_exit(shell("gpubench plot one.csv -o one.csv"), 2);
    assert_exit(shell("gpubench report one.csv -o one.csv"), 2);
    assert_exit(shell("sed s/,ok,/,failed,/ one.csv >failed.csv; gpubench plot failed.csv -o none"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        invented_test(draws_every_kind_of_figure),
        invented_test(draws_any_swept_number_as_a_curve),
        invented_test(draws_a_lone_row_and_a_bare_soak_as_png),
        invented_test(a_soaks_later_case_fills_its_time_axis),
        invented_test(draws_a_fleet_as_one_curve),
        invented_test(draws_scaling_for_each_model),
        invented_test(keeps_names_as_text),
        invented_test(every_figure_is_well_formed_whatever_its_text),
        invented_test(reports_verdicts_first_and_needs_no_network),
        invented_test(a_report_has_no_title_with_nothing_under_it),
        invented_test(a_fast_job_beside_another_gets_a_unit_with_a_prefix),
        invented_test(says_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
