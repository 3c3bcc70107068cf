#include "results/files/csv_row.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "results/escape.h"
#include "results/files/csv_later.h"

void gb_csv_put_header(FILE *out, struct gb_csv_layout *layout)
{
    gb_csv_layout_init(layout);
    for (int i = 0; i < GB_COLUMN_COUNT; i++)
        fprintf(out, "%s%s", gb_columns[i].name, i + 1 < GB_COLUMN_COUNT ? "," : layout->line_break);
}

off_t gb_csv_header_bytes(void)
{
    size_t bytes = 0;
    for (int i = 0; i < GB_COLUMN_COUNT; i++)
        bytes += strlen(gb_columns[i].name) + 1;
    return (off_t)bytes;
}

/* One byte is left for the apostrophe that keeps a text from being a formula. */
const char *gb_csv_overlong_cell(const struct gb_record *row)
{
    for (int i = 0; i < GB_COLUMN_COUNT; i++)
        if (gb_columns[i].type == GB_COLUMN_TEXT && strlen(gb_record_text(row, i)) >= GB_CSV_MAX_CELL_BYTES)
            return gb_columns[i].name;
    return NULL;
}

void gb_csv_put_row(FILE *out, const struct gb_csv_layout *layout, const struct gb_record *row)
{
    struct gb_record cells = *row;
    char details[GB_CSV_MAX_CELL_BYTES];
    cells.details = gb_csv_pack_details(layout, row, details);
    for (int i = 0; i < layout->count; i++) {
        if (i)
            fputc(layout->separator, out);
        if (layout->columns[i] >= 0)
            gb_cell_put(out, &cells, layout->columns[i], layout->separator, layout->decimal_mark);
    }
    fputs(layout->line_break, out);
}

/* A file from before `trials_follow` loses no result by the lack of it. */
void gb_csv_warn_of_absent_columns(const struct gb_csv_layout *layout, const char *path)
{
    char names[1024] = "";
    for (int i = 0; i < GB_COLUMN_COUNT; i++)
        if (layout->positions[i] < 0 && !gb_csv_is_in_details(layout, i) && i != GB_COLUMN_trials_follow)
            gb_append(names, sizeof names, ", ", "%s", gb_columns[i].name);
    if (*names)
        gb_notice("warning: %s has no column for %s; a new file would record them", path, names);
}

static int read_number(char *cell, int column, char decimal_mark, double *value, struct gb_error *err)
{
    if (column == GB_COLUMN_pct_of_limit || column == GB_COLUMN_mps_percent)
        *strchrnul(cell, '%') = '\0';
    enum gb_number_form form = gb_cell_number(cell, decimal_mark, value);
    const char *problem = "is not a number";
    if (form == GB_NUMBER_AMBIGUOUS)
        problem =
            "may have decimals or thousands; save the file with commas between cells and decimal points";
    else if (form == GB_NUMBER_READ && gb_columns[column].type == GB_COLUMN_WHOLE &&
             (*value > floor(*value) || fabs(*value) > 0x1p53))
        problem = "is not a whole number below 2^53";
    else if (form == GB_NUMBER_READ && column == GB_COLUMN_throughput && *value < 0)
        problem = "is negative";
    else if (form == GB_NUMBER_READ)
        return 0;
    return gb_fail(err, GB_CAUSE_USAGE, "%s '%s' %s", gb_columns[column].name, gb_printable(cell, 48, cell),
                   problem);
}

/* Most numbers repeat the one above, and are not parsed again. The cell is not empty. */
static int update_number(struct gb_csv_column_state *state, char *cell, int column, char decimal_mark,
                         struct gb_error *err)
{
    if (strcmp(cell, state->text) == 0)
        return 0;
    size_t size = strlen(cell) + 1;
    *state->text = '\0';
    if (size <= sizeof state->text)
        memcpy(state->text, cell, size);
    return read_number(cell, column, decimal_mark, &state->number, err);
}

/* gpubench leaves an unknown number empty, so a word in its place shows that the row was written by R. */
static bool spells_out_unknowns(const struct gb_csv_layout *layout, const struct gb_csv_line *line)
{
    for (int i = 0; i < line->count && i < layout->count; i++)
        if (layout->columns[i] >= 0 && gb_columns[layout->columns[i]].type != GB_COLUMN_TEXT &&
            gb_cell_is_missing(line->cells[i]))
            return true;
    return false;
}

/* Only in the columns that users fill may "NA" be meant as text. */
static bool is_unknown_text(const struct gb_csv_layout *layout, const struct gb_csv_line *line, int position)
{
    int column = layout->columns[position];
    bool is_users = column == GB_COLUMN_label || column == GB_COLUMN_host || column == GB_COLUMN_input ||
                    column == GB_COLUMN_metric_unit;
    return gb_cell_is_missing(line->cells[position]) && (!is_users || spells_out_unknowns(layout, line));
}

int gb_csv_take_row(const struct gb_csv_layout *layout, struct gb_csv_line *line, struct gb_record *row,
                    struct gb_csv_column_state states[GB_COLUMN_COUNT], struct gb_error *err)
{
    for (int i = 0; i < line->count && i < layout->count; i++) {
        int column = layout->columns[i];
        if (column < 0 || !*line->cells[i])
            continue;
        void *field = (char *)row + gb_columns[column].offset;
        if (gb_columns[column].type != GB_COLUMN_TEXT) {
            if (update_number(&states[column], line->cells[i], column, layout->decimal_mark, err) < 0)
                return -1;
            *(double *)field = states[column].number;
        } else if (!is_unknown_text(layout, line, i)) {
            *(const char **)field = gb_cell_text(line->cells[i], column, states[column].text);
        }
    }
    gb_csv_unpack_details(row);
    return 0;
}
