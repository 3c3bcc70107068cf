/*
 * Reads a matrix file: any titles, an optional header, an optional line that holds n, then rows of
 * `index diagonal offdiagonal` or `diagonal offdiagonal`. The first row fixes the separator and the columns.
 */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/text.h"
#include "kernels/bisect/columns.h"
#include "kernels/bisect/matrix.h"

enum {
    SHOWN_SIZE = 48,
};

/* A place in the file that a later line may show to be at fault. Line 0 means none. */
struct sighting {
    long line;
    char text[SHOWN_SIZE];
};

struct reader {
    FILE *stream;
    const char *name;
    struct gb_error *err;
    long line_number;
    char line[GB_LINE_SIZE];

    struct gb_matrix matrix;
    int capacity;
    char separator;
    bool indented; /* the first row begins with a tab */
    bool named;    /* a header gave the columns */
    struct gb_columns columns;
    bool first_off_absent;
    long last_row_line;
    /* Where a second off-diagonal column first differs from the other's same row, and from its row before. */
    long unlike_beside_line, unlike_before_line;
    double first_index;
    double order; /* the number that stood alone before the rows */
    struct sighting order_line, short_row, doubtful_title, marks[GB_MARK_KINDS];
};

__attribute__((format(printf, 3, 4))) static int fail_at(struct reader *reader, long line, const char *format,
                                                         ...)
{
    char cause[GB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return gb_fail(reader->err, GB_CAUSE_USAGE, "%s:%ld: %s", reader->name, line, cause);
}

static void sight(const struct reader *reader, struct sighting *sighting, const char *text)
{
    if (sighting->line)
        return;
    sighting->line = reader->line_number;
    gb_copy_text(sighting->text, sizeof sighting->text, text);
}

/* Returns 1 for a line, without its end and its comment, and 0 at the end of the file. */
static int next_line(struct reader *reader)
{
    reader->line_number++;
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(reader->stream)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0')
            return fail_at(reader, reader->line_number,
                           "this is not plain text; save it as UTF-8 text or CSV");
        if (length + 1 == sizeof reader->line)
            return fail_at(reader, reader->line_number,
                           "the line is longer than %zu bytes; write one matrix row a line", length);
        reader->line[length++] = (char)c;
        if (length == 3 && memcmp(reader->line, "\xef\xbb\xbf", 3) == 0)
            length = 0;
    }
    if (c == '\r' && (c = getc_unlocked(reader->stream)) != '\n')
        ungetc(c, reader->stream);
    if (ferror(reader->stream))
        return gb_fail(reader->err, GB_CAUSE_USAGE, "cannot read %s: %s", reader->name, strerror(errno));
    reader->line[length] = '\0';
    if (strcasestr(reader->line, "%%MatrixMarket"))
        return fail_at(reader, reader->line_number,
                       "Matrix Market files are not read; write rows of 'diagonal offdiagonal'");
    gb_fields_drop_comment(reader->line);
    return c != EOF || length > 0;
}

/* Fixes the columns by position, past any empty ones at the left. */
static int place_columns(struct reader *reader, const struct gb_fields *fields)
{
    int left = 0;
    while (!*fields->text[left])
        left++;
    int used = fields->count - left;
    if (used > 3 || left + 3 > GB_MAX_FIELDS)
        return fail_at(reader, reader->line_number,
                       "too many columns; write 'diagonal offdiagonal' or 'index diagonal offdiagonal', or "
                       "name them in a header");
    if (reader->order_line.line && used < 3 && (used < 2 || reader->order != 1))
        return fail_at(reader, reader->order_line.line,
                       "'%s' stands alone: either this row lacks its off-diagonal, or it is n and the rows "
                       "below lack their index",
                       reader->order_line.text);
    bool indexed = used == 3 || reader->order_line.line;
    int diagonal = left + indexed;
    reader->columns = (struct gb_columns){.index = indexed ? left : GB_NO_COLUMN,
                                          .diagonal = diagonal,
                                          .off = diagonal + 1,
                                          .width = diagonal + 2,
                                          .off_count = 1};
    return 0;
}

static int read_entry(struct reader *reader, const char *text, const char *role, double *value)
{
    enum gb_decimal_mark mark;
    if (!*text)
        return fail_at(reader, reader->line_number, "the %s is missing", role);
    if (!gb_field_number(text, value, &mark))
        return fail_at(reader, reader->line_number,
                       "the %s '%.40s' is not a finite number such as -1.5, 1.5e-3 or 1.5D-03", role, text);
    if (fabs(*value) > GB_MATRIX_MAX_ENTRY)
        return fail_at(reader, reader->line_number, "the %s '%.40s' is beyond %g; scale the matrix down",
                       role, text, GB_MATRIX_MAX_ENTRY);
    sight(reader, &reader->marks[mark], text);
    return 0;
}

static int check_index(struct reader *reader, const char *text)
{
    double index = 0;
    if (read_entry(reader, text, "index", &index) < 0)
        return -1;
    if (reader->matrix.n == 0)
        reader->first_index = index == 0 ? 0 : 1;
    double expected = reader->first_index + reader->matrix.n;
    if (index != expected)
        return fail_at(reader, reader->line_number,
                       "the index is '%.40s' where %.0f is due; rows of 'index diagonal offdiagonal' must be "
                       "complete and in order, and a dense matrix is not read",
                       text, expected);
    return 0;
}

static int append_row(struct reader *reader, struct gb_matrix_row row)
{
    struct gb_matrix *matrix = &reader->matrix;
    if (matrix->n == GB_MATRIX_MAX_ORDER)
        return fail_at(reader, reader->line_number, "a matrix may have at most %d rows", GB_MATRIX_MAX_ORDER);
    if (matrix->n == reader->capacity) {
        reader->capacity = reader->capacity ? 2 * reader->capacity : 64;
        struct gb_matrix_row *rows = realloc(matrix->rows, reader->capacity * sizeof *rows);
        if (!rows)
            return gb_fail(reader->err, GB_CAUSE_MEMORY, "out of host memory reading %s", reader->name);
        matrix->rows = rows;
    }
    matrix->rows[matrix->n++] = row;
    return 0;
}

/* A second off-diagonal column must repeat the first throughout: either beside it, or one row down. */
static int check_mirror(struct reader *reader, const char *text, double off)
{
    const struct gb_matrix *matrix = &reader->matrix;
    double value = 0;
    if (*text && read_entry(reader, text, "off-diagonal", &value) < 0)
        return -1;
    if (!reader->unlike_beside_line && value != off)
        reader->unlike_beside_line = reader->line_number;
    if (!reader->unlike_before_line && matrix->n > 0 && value != matrix->rows[matrix->n - 1].off)
        reader->unlike_before_line = reader->line_number;
    if (reader->unlike_beside_line && reader->unlike_before_line)
        return fail_at(reader, reader->line_number,
                       "the two off-diagonal columns disagree; the matrix must be symmetric");
    return 0;
}

static int read_row(struct reader *reader)
{
    const struct gb_columns *columns = &reader->columns;
    struct gb_fields fields;
    /* A first row that holds only its diagonal may have shown no separator. */
    if (reader->first_off_absent && reader->matrix.n == 1 && reader->separator == ' ')
        reader->separator = gb_fields_separator(reader->line);
    gb_fields_split(reader->line, reader->separator, &fields);
    if (reader->short_row.line)
        return fail_at(reader, reader->short_row.line,
                       "the off-diagonal is missing; only the last row may lack it");
    if (fields.count > columns->width)
        return fail_at(reader, reader->line_number, "%d columns, where the matrix has %d", fields.count,
                       columns->width);
    if (columns->index != GB_NO_COLUMN && check_index(reader, fields.text[columns->index]) < 0)
        return -1;

    const char *diagonal = fields.text[columns->diagonal];
    const char *off = fields.text[columns->off];
    /* Blanks hide which cell is empty, but a tab at the start shows it to be the first. */
    if (reader->separator == ' ' && !*off && reader->line[0] == '\t' && !reader->indented)
        diagonal = "";
    struct gb_matrix_row row = {0, 0};
    if (read_entry(reader, diagonal, "diagonal", &row.diagonal) < 0)
        return -1;
    if (!*off && columns->below && reader->matrix.n == 0)
        reader->first_off_absent = true;
    else if (!*off)
        sight(reader, &reader->short_row, "");
    else if (read_entry(reader, off, "off-diagonal", &row.off) < 0)
        return -1;
    if (columns->off_count == 2 && check_mirror(reader, fields.text[columns->mirror], row.off) < 0)
        return -1;
    reader->last_row_line = reader->line_number;
    return append_row(reader, row);
}

static int fail_on_title(struct reader *reader)
{
    return fail_at(reader, reader->doubtful_title.line,
                   "'%s' is not a row of finite numbers; if it is a title, put # before it",
                   reader->doubtful_title.text);
}

/* Whether a field that is no number was meant for one: 1.5x, NaN, #N/A. */
static bool resembles_number(const char *text)
{
    static const char *const words[] = {"nan", "inf", "infinity", "na", "n/a", "null", NULL};
    text += strspn(text, "+-.");
    return isdigit((unsigned char)*text) || *text == '#' || gb_find_word(words, text) >= 0;
}

/* Handles a line before the first row, or that row. */
static int read_opening(struct reader *reader)
{
    struct gb_fields fields;
    reader->separator = gb_fields_separator(reader->line);
    reader->indented = reader->line[0] == '\t';
    gb_fields_split(reader->line, reader->separator, &fields);
    int filled = 0;
    int numbers = 0;
    int near_numbers = 0;
    double value = 0;
    for (int i = 0; i < fields.count; i++) {
        enum gb_decimal_mark mark;
        filled += *fields.text[i] != '\0';
        numbers += gb_field_number(fields.text[i], &value, &mark);
        near_numbers += resembles_number(fields.text[i]);
    }
    if (filled == 0)
        return 0;
    bool may_be_order =
        fields.count == 1 && numbers == 1 && reader->columns.index == 0 && !reader->order_line.line;
    if (reader->named && !may_be_order)
        return read_row(reader);
    if (numbers < filled) {
        /* Only a header or a lone n below it proves that a line such as 'Table 1' is not a mistyped row. */
        if (near_numbers > 0 && filled - near_numbers <= 1)
            sight(reader, &reader->doubtful_title, reader->line + strspn(reader->line, " \t"));
        if (!gb_columns_from_header(&fields, &reader->columns))
            return 0;
        if (reader->columns.off_count > 2)
            return fail_at(reader, reader->line_number,
                           "the header names %d off-diagonal columns; keep one or two",
                           reader->columns.off_count);
        reader->named = true;
        reader->doubtful_title.line = 0;
        return 0;
    }
    if (filled == 1 && !reader->order_line.line) {
        reader->order = value;
        sight(reader, &reader->order_line, fields.text[fields.count - 1]);
        return 0;
    }
    if (reader->doubtful_title.line > reader->order_line.line)
        return fail_on_title(reader);
    return place_columns(reader, &fields) < 0 ? -1 : read_row(reader);
}

static int check_marks(struct reader *reader)
{
    const struct sighting *point = &reader->marks[GB_MARK_POINT];
    const struct sighting *comma = &reader->marks[GB_MARK_COMMA];
    const struct sighting *doubtful = &reader->marks[GB_MARK_DOUBTFUL];
    if (doubtful->line && !comma->line)
        return fail_at(
            reader, doubtful->line,
            "the comma in '%s' may mark decimals or thousands; write a decimal point and no grouping",
            doubtful->text);
    if (comma->line && point->line)
        return fail_at(reader, comma->line,
                       "'%s' has a decimal comma, but '%s' on line %ld has a point; use one of them",
                       comma->text, point->text, point->line);
    return 0;
}

static bool is_diagonal(const struct gb_matrix *matrix)
{
    for (int i = 0; i < matrix->n; i++)
        if (matrix->rows[i].off != 0)
            return false;
    return true;
}

/*
 * Of n off-diagonal cells, one is spare: the last, or in a subdiagonal as EISPACK lays it out, the first.
 * Leaves each off-diagonal joining its row to the next.
 */
static int drop_spare_off(struct reader *reader)
{
    struct gb_matrix_row *rows = reader->matrix.rows;
    int last = reader->matrix.n - 1;
    bool first_is_zero = rows[0].off == 0, last_is_zero = rows[last].off == 0;
    bool first_is_spare = reader->first_off_absent || (first_is_zero && !last_is_zero);
    bool last_is_spare = reader->short_row.line || (last_is_zero && !first_is_zero);
    if (!reader->columns.below && first_is_spare)
        return fail_at(
            reader, reader->last_row_line,
            "the first off-diagonal is 0 and the last, which would be dropped, is not; if each joins its row "
            "to the one before, head the column 'subdiagonal', or else remove the last");
    if (reader->columns.below && first_is_spare == last_is_spare && last > 0 && !is_diagonal(&reader->matrix))
        return fail_at(reader, reader->last_row_line,
                       "the subdiagonal may join each row to the one before or to the next; leave just its "
                       "first or just its last cell empty");
    for (int i = 0; first_is_spare && i < last; i++)
        rows[i].off = rows[i + 1].off;
    rows[last].off = 0;
    return 0;
}

static int finish(struct reader *reader)
{
    struct gb_matrix *matrix = &reader->matrix;
    const struct sighting *order_line = &reader->order_line;
    if (matrix->n == 0 && reader->doubtful_title.line)
        return fail_on_title(reader);
    if (matrix->n == 0 && !order_line->line)
        return gb_fail(reader->err, GB_CAUSE_USAGE,
                       "%s has no rows of 'diagonal offdiagonal' or 'index diagonal offdiagonal'",
                       reader->name);
    if (matrix->n == 0) {
        /* A lone number is a matrix of order 1, unless it may be the n of a file that was cut short. */
        struct gb_matrix_row row = {0, 0};
        if (reader->order >= 1 && !order_line->text[strspn(order_line->text, "0123456789")])
            return fail_at(reader, order_line->line,
                           "n is %s, but no rows follow; for a matrix of that one entry, write '%s 0'",
                           order_line->text, order_line->text);
        reader->line_number = order_line->line;
        if (read_entry(reader, order_line->text, "diagonal", &row.diagonal) < 0 ||
            append_row(reader, (struct gb_matrix_row){reader->order, 0}) < 0)
            return -1;
    } else if (order_line->line && reader->order != matrix->n) {
        return fail_at(reader, order_line->line, "n is %s, but the rows below number %d", order_line->text,
                       matrix->n);
    }
    return check_marks(reader) < 0 ? -1 : drop_spare_off(reader);
}

static int read_lines(struct reader *reader)
{
    int status;
    while ((status = next_line(reader)) > 0) {
        if (!reader->line[strspn(reader->line, " \t,;|\"`\x1a")])
            continue;
        if ((reader->matrix.n ? read_row(reader) : read_opening(reader)) < 0)
            return -1;
        if (reader->order > GB_MATRIX_MAX_ORDER && reader->matrix.n > 0)
            return fail_at(reader, reader->order_line.line, "n is %s, but a matrix may have at most %d rows",
                           reader->order_line.text, GB_MATRIX_MAX_ORDER);
    }
    return status < 0 ? -1 : finish(reader);
}

int gb_matrix_parse(FILE *stream, const char *name, struct gb_matrix *matrix, struct gb_error *err)
{
    struct reader reader = {.stream = stream, .name = name, .err = err};
    int status = read_lines(&reader);
    if (status < 0)
        free(reader.matrix.rows);
    *matrix = status < 0 ? (struct gb_matrix){NULL, 0} : reader.matrix;
    return status;
}

int gb_matrix_read(const char *path, struct gb_matrix *matrix, struct gb_error *err)
{
    *matrix = (struct gb_matrix){NULL, 0};
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return gb_fail(err, GB_CAUSE_USAGE,
                       "%s is not a regular file, and every tenant must read the matrix for itself", path);
    FILE *stream = fopen(path, "r");
    if (!stream)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot read %s: %s", path, strerror(errno));
    int status = gb_matrix_parse(stream, path, matrix, err);
    fclose(stream);
    return status;
}
