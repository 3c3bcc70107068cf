/*
 * Bisection does the least work, but few eigenvalues leave most of a GPU idle, and multisection then settles
 * several bits in the time of one. A small cost model picks the quickest sequence of passes.
 */
#include "kernels/bisect/plan.h"

enum {
    SPARE_POINTS = 1 << 16, /* enough for a small matrix to fill a large card */
    /* Rough SM clock cycles. Only their ratios matter, and only to speed. */
    LAUNCH_CYCLES = 6000,
    ROW_LATENCY_CYCLES = 10,
    ROW_ISSUE_CYCLES = 6, /* for each block on the SM */
    /* Rows x blocks on an SM in one launch under a watchdog: about 0.3 s where fp64 is slowest. */
    WATCHDOG_ROWS = 1 << 20,
};

int gb_bisect_max_points(int n)
{
    return 4 * n + SPARE_POINTS;
}

static double pass_cycles(double points, int n, int half_rows, int sms)
{
    if (points > gb_bisect_max_points(n))
        return INFINITY;
    double blocks_per_sm = ceil(points / GB_BISECT_BLOCK_POINTS / sms);
    return LAUNCH_CYCLES + half_rows * fmax(ROW_LATENCY_CYCLES, blocks_per_sm * ROW_ISSUE_CYCLES);
}

static int launch_points(int n, int half_rows, const struct gb_traits *traits)
{
    int blocks = traits->watchdog ? traits->sms * (WATCHDOG_ROWS / half_rows + 1)
                                  : gb_bisect_max_points(n) / GB_BISECT_BLOCK_POINTS + 1;
    return blocks * GB_BISECT_BLOCK_POINTS;
}

struct gb_bisect_plan gb_bisect_make_plan(const struct gb_bisect *problem, const struct gb_traits *traits)
{
    int n = problem->matrix.n;
    int half_rows = ((n - 1) / (2 * GB_BISECT_TILE_ROWS) + 1) * GB_BISECT_TILE_ROWS;
    int total_bits = gb_lattice_bits(problem->cells);

    /* For each number of bits left: the least cycles to settle them, and the pass to begin with. */
    double cycles[GB_BISECT_MAX_PASSES + 1] = {0};
    struct gb_pass best[GB_BISECT_MAX_PASSES + 1] = {{0}};
    for (int left = 1; left <= total_bits; left++) {
        cycles[left] = INFINITY;
        for (int bits = 1; bits <= left; bits++) {
            int shift = left - bits;
            double points = left == total_bits ? (double)gb_grid_points(problem->cells, shift)
                                               : fmax(problem->count, 1) * (exp2(bits) - 1);
            double total = pass_cycles(points, n, half_rows, traits->sms) + cycles[shift];
            if (total < cycles[left]) {
                cycles[left] = total;
                best[left] = (struct gb_pass){bits, shift};
            }
        }
    }

    struct gb_bisect_plan plan = {.half_rows = half_rows,
                                  .launch_points = launch_points(n, half_rows, traits)};
    for (int left = total_bits; left > 0; left = best[left].shift)
        plan.passes[plan.pass_count++] = best[left];
    return plan;
}
