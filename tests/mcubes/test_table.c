/* All 256 cases of the derived table. */
#include <string.h>

#include "kernels/mcubes/mcubes.h"
#include "kernels/mcubes/signs.h"
#include "tests/support/rig.h"

static void middle_of(struct gb_mc_edge edge, int point[3])
{
    for (int d = 0; d < 3; d++)
        point[d] = 2 * (edge.corner >> d & 1) + (d == edge.axis);
}

/* Counts the directed sides that lie in one face, by their ends' places in that face. */
static void count_face_sides(unsigned inside, int axis, int level, int sides[9][9])
{
    memset(sides, 0, 9 * sizeof *sides);
    struct gb_mc_case made = gb_mc_derive_case(inside);
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int side = 0; side < 3 * made.count; side++) {
        int from[3], to[3];
        middle_of(made.triangles[side / 3][side % 3], from);
        middle_of(made.triangles[side / 3][(side + 1) % 3], to);
        if (from[axis] == level && to[axis] == level)
            sides[from[u] + 3 * from[v]][to[u] + 3 * to[v]]++;
    }
}

static void uses_just_the_crossed_edges(void **state)
{
    (void)state;
    for (unsigned inside = 0; inside < GB_MC_CASES; inside++) {
        struct gb_mc_case made = gb_mc_derive_case(inside);
        bool used[8][3] = {0};
        for (int i = 0; i < 3 * made.count; i++)
            used[made.triangles[i / 3][i % 3].corner][made.triangles[i / 3][i % 3].axis] = true;
        for (int corner = 0; corner < 8; corner++)
            for (int axis = 0; axis < 3; axis++)
                assert_int_equal(used[corner][axis], (inside >> corner ^ inside >> (corner | 1 << axis)) & 1);
    }
}

static bool faces_match(unsigned lower, unsigned upper, int axis)
{
    for (int corner = 0; corner < 8; corner++)
        if (corner >> axis & 1 && (lower >> corner ^ upper >> (corner ^ 1 << axis)) & 1)
            return false;
    return true;
}

static void neighbours_draw_each_side_once_and_oppositely(void **state)
{
    (void)state;
    int pairs = 0;
    for (unsigned both = 0; both < GB_MC_CASES * GB_MC_CASES; both++) {
        for (int axis = 0; axis < 3; axis++) {
            if (!faces_match(both % GB_MC_CASES, both / GB_MC_CASES, axis))
                continue;
            int lower[9][9], upper[9][9];
            count_face_sides(both % GB_MC_CASES, axis, 2, lower);
            count_face_sides(both / GB_MC_CASES, axis, 0, upper);
            for (int from = 0; from < 9; from++)
                for (int to = 0; to < 9; to++)
                    assert_true(lower[from][to] == upper[to][from] && lower[from][to] + lower[to][from] <= 1);
            pairs++;
        }
    }
    assert_int_equal(pairs, 3 << 12);
}

static void fills_the_outline_that_the_check_expects(void **state)
{
    (void)state;
    for (unsigned inside = 0; inside < GB_MC_CASES; inside++) {
        struct gb_mc_case made = gb_mc_derive_case(inside);
        uint64_t hash = 0;
        for (int side = 0; side < 3 * made.count; side++) {
            int from[3], to[3];
            middle_of(made.triangles[side / 3][side % 3], from);
            middle_of(made.triangles[side / 3][(side + 1) % 3], to);
            hash += gb_mc_side_hash(from, to);
        }
        assert_int_equal(hash, gb_mc_outline_of(inside).hash);
        assert_int_equal(made.count, gb_mc_outline_of(inside).triangles);
    }
}

static void the_counting_formula_agrees(void **state)
{
    (void)state;
    for (unsigned inside = 0; inside < GB_MC_CASES; inside++) {
        struct gb_mc_strip strip = {.has_cell = 1};
        for (int row = 0; row < 4; row++) {
            strip.near[row] = inside >> 2 * row & 1;
            strip.far[row] = inside >> (2 * row + 1) & 1;
        }
        assert_int_equal(gb_mc_count_triangles(&strip), gb_mc_derive_case(inside).count);
    }
}

static void inside_corners_on_a_diagonal_stay_apart(void **state)
{
    (void)state;
    assert_int_equal(gb_mc_derive_case(0x09).count, 2);
    assert_int_equal(gb_mc_derive_case(0xff - 0x09).count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uses_just_the_crossed_edges),
        cmocka_unit_test(neighbours_draw_each_side_once_and_oppositely),
        cmocka_unit_test(fills_the_outline_that_the_check_expects),
        cmocka_unit_test(the_counting_formula_agrees),
        cmocka_unit_test(inside_corners_on_a_diagonal_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
