#include "kernels/bisect/columns.h"

#include <ctype.h>

#include "common/text.h"

/* Compares the field's letters alone. */
static bool is_one_of(const char *const *names, const char *field)
{
    char letters[48] = "";
    size_t length = 0;
    for (const char *c = field; *c && length + 1 < sizeof letters; c++)
        if (isalpha((unsigned char)*c))
            letters[length++] = *c;
    return gb_find_word(names, letters) >= 0;
}

bool gb_columns_from_header(const struct gb_fields *fields, struct gb_columns *columns)
{
    static const char *const indexes[] = {"index", "i", "row", NULL};
    static const char *const diagonals[] = {"diagonal", "maindiagonal", "diag", "d", "alpha", NULL};
    static const char *const belows[] = {"subdiagonal", "subdiag", "sub", "lowerdiagonal", "lower", NULL};
    static const char *const offs[] = {
        "offdiagonal",   "offdiag", "off", "superdiagonal", "superdiag", "super",
        "upperdiagonal", "upper",   "e",   "beta",          NULL};
    struct gb_columns found = {.index = GB_NO_COLUMN, .diagonal = GB_NO_COLUMN, .width = fields->count};
    for (int i = 0; i < fields->count; i++) {
        if (is_one_of(indexes, fields->text[i]))
            found.index = i;
        if (is_one_of(diagonals, fields->text[i]))
            found.diagonal = i;
        bool below = is_one_of(belows, fields->text[i]);
        if (!below && !is_one_of(offs, fields->text[i]))
            continue;
        bool leads = found.off_count == 0 || found.below;
        found.mirror = leads ? found.off : i;
        found.off = leads ? i : found.off;
        found.below = below && found.off_count == 0;
        found.off_count++;
    }
    if (found.diagonal == GB_NO_COLUMN || found.off_count == 0)
        return false;
    *columns = found;
    return true;
}
