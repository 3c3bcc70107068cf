/*
 * Bisection does the least work, but few eigenvalues leave most of a GPU idle, and multisection then settles
 * several bits in the time of one. A small cost model picks the quickest sequence of passes, and lets batches
 * settle all but the noisy bits by interpolation where that is quicker still. All plans give one answer.
 */
#include "kernels/bisect/plan.h"

enum {
    SPARE_POINTS = 1 << 16, /* enough for a small matrix to fill a large card */
    THREE_BIT_POINTS = 7,
    /* Rough SM clock cycles. Only their ratios matter, and only to speed. */
    LAUNCH_CYCLES = 6000,
    ROUND_CYCLES = 7500, /* for a batch to choose its points and narrow its brackets */
    ROW_LATENCY_CYCLES = 10,
    ROW_ISSUE_CYCLES = 6, /* for each block on the SM */
    /* Rows x blocks on an SM in one launch under a watchdog: at most 0.6 s where fp64 is slowest. */
    WATCHDOG_ROWS = 1 << 20,
};

int gb_bisect_max_points(int n)
{
    return 4 * n + SPARE_POINTS;
}

int gb_bisect_max_samples(int n)
{
    return n + SPARE_POINTS;
}

static int divide_up(int total, int each)
{
    return (total + each - 1) / each;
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

/* The smallest batches that need no more blocks on an SM than full ones would. */
static struct gb_bisect_batches make_batches(const struct gb_bisect *problem, int half_rows,
                                             const struct gb_traits *traits)
{
    /* In fp32 the grid leaves too few bits for interpolation to pay. */
    if (!problem->fp64)
        return (struct gb_bisect_batches){0};
    /* Passes that settle three bits with a block on each SM are quicker than batches of close pairs. */
    if (problem->count * THREE_BIT_POINTS <= GB_BISECT_BLOCK_POINTS * traits->sms)
        return (struct gb_bisect_batches){0};
    int blocks_per_sm = divide_up(problem->count, GB_BATCH_POINTS * traits->sms);
    int members = divide_up(problem->count, blocks_per_sm * traits->sms);
    int count = divide_up(problem->count, members);
    return (struct gb_bisect_batches){
        .count = count,
        .members = members,
        .shift = problem->noisy_bits,
        .grid_points = (int)fmin(count * GB_BATCH_POINTS, gb_bisect_max_samples(problem->matrix.n)),
        .launch_rounds = traits->watchdog ? WATCHDOG_ROWS / half_rows / blocks_per_sm + 1
                                          : gb_bracket_max_rounds((int64_t)problem->cells)};
}

/*
 * About the rounds of the slowest batch, whatever the matrix. Eigenvalues that lie apart take a number that
 * hardly depends on the tolerance. Pairs that never part must find every bit by dividing their bracket.
 */
static double batch_rounds(struct gb_bisect_batches batches, int total_bits)
{
    double bits = total_bits - batches.shift - log2(batches.grid_points);
    double pair_points = GB_BATCH_POINTS * fmin(2.0 / batches.members, 1);
    return fmax(3 + sqrt(batches.members), ceil(bits / log2(pair_points + 1)));
}

static double batches_cycles(struct gb_bisect_batches batches, int total_bits, int n, int half_rows, int sms)
{
    double grid_cycles = pass_cycles(batches.count * GB_BATCH_POINTS, n, half_rows, sms);
    double round_cycles = grid_cycles - LAUNCH_CYCLES + ROUND_CYCLES;
    return grid_cycles + LAUNCH_CYCLES + batch_rounds(batches, total_bits) * round_cycles;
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
    struct gb_bisect_batches batches = make_batches(problem, half_rows, traits);
    if (batches.count > 0 &&
        batches_cycles(batches, total_bits, n, half_rows, traits->sms) + cycles[batches.shift] <
            cycles[total_bits])
        plan.batches = batches;
    for (int left = plan.batches.count > 0 ? batches.shift : total_bits; left > 0; left = best[left].shift)
        plan.passes[plan.pass_count++] = best[left];
    return plan;
}
