#include <math.h>
#include <stdlib.h>

#include "results/table.h"
#include "tests/support/rig.h"

static void assert_prints(struct gb_table *table, const char *expected)
{
    char *text;
    size_t size;
    struct gb_error err;
    FILE *out = open_memstream(&text, &size);
    rig_assert_ok(gb_table_print(table, out, &err), &err);
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
    gb_table_free(table);
}

static void aligns_by_characters_and_drops_empty_columns(void **state)
{
    (void)state;
    struct gb_table table;
    gb_table_start(&table, "Name|Unused|>Size|Note");
    const char *names[] = {"Zürich", "a\033b\n"};
    for (int i = 0; i < 2; i++) {
        gb_table_cell(&table, "%s", names[i]);
        gb_table_number(&table, "%f", NAN);
        gb_table_number(&table, "%.0f", i ? 12345 : 7);
        gb_table_cell(&table, "%s", i ? "" : "x");
    }
    assert_prints(&table, "Name     Size  Note\n"
                          "Zürich      7  x\n"
                          "a b     12345\n");
}

static void prints_nothing_without_rows(void **state)
{
    (void)state;
    struct gb_table table;
    gb_table_start(&table, "A|B");
    assert_prints(&table, "");
}

static void folds_only_what_is_wider_than_a_page(void **state)
{
    (void)state;
    for (int width = GB_PAGE_WIDTH - 3; width <= GB_PAGE_WIDTH - 2; width++) {
        struct gb_table table;
        char expected[4 * GB_PAGE_WIDTH];
        gb_table_start(&table, "A|B");
        table.folds = true;
        gb_table_cell(&table, "%0*d", width, 0);
        gb_table_cell(&table, "b");
        if (width + 3 <= GB_PAGE_WIDTH)
            snprintf(expected, sizeof expected, "%-*s  B\n%0*d  b\n", width, "A", width, 0);
        else
            snprintf(expected, sizeof expected, "  B\n%0*d\n  b\n", width, 0);
        assert_prints(&table, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligns_by_characters_and_drops_empty_columns),
        cmocka_unit_test(prints_nothing_without_rows),
        cmocka_unit_test(folds_only_what_is_wider_than_a_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
