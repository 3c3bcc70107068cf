#include "common/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

struct unit {
    const char *name;
    double factor;
};

/* Reads a decimal number and returns what follows it, or NULL. */
static const char *leading_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    size_t length = (size_t)(end - text);
    if (length == 0 || length > strspn(text, "+-.0123456789eE") || !isfinite(*value))
        return NULL;
    return end;
}

bool gb_parse_real(const char *text, double *value)
{
    const char *rest = leading_number(text, value);
    return rest && !*rest;
}

static bool parse_scaled(const char *text, const struct unit *units, size_t count, double *value)
{
    const char *rest = leading_number(text, value);
    if (!rest || signbit(*value))
        return false;
    rest += strspn(rest, " ");
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(rest, units[i].name) == 0) {
            *value *= units[i].factor;
            return isfinite(*value);
        }
    }
    return false;
}

bool gb_parse_count(const char *text, double *count)
{
    static const struct unit units[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},
                                        {"G", 1e9},     {"T", 1e12},    {"Ki", 0x1p10},
                                        {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    if (strncmp(text, "2^", 2) == 0 && gb_parse_real(text + 2, count))
        *count = exp2(*count);
    else if (!parse_scaled(text, units, GB_COUNT_OF(units), count))
        return false;
    /* 4.1M is whole, though 4.1 x 1e6 is not in binary. */
    double whole = round(*count);
    bool is_whole = fabs(*count - whole) <= 0x1p-52 * whole;
    *count = whole;
    return is_whole && whole <= 0x1p53;
}

bool gb_parse_bytes(const char *text, double *bytes)
{
    char count[64];
    size_t length = strlen(text);
    if (length == 0 || length >= sizeof count)
        return false;
    snprintf(count, sizeof count, "%.*s", (int)length - (strchr("Bb", text[length - 1]) != NULL), text);
    return gb_parse_count(count, bytes);
}

bool gb_parse_duration(const char *text, double *duration_s)
{
    static const struct unit units[] = {{"", 1},   {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                        {"m", 60}, {"min", 60},  {"h", 3600},  {"d", 86400}};
    return parse_scaled(text, units, GB_COUNT_OF(units), duration_s);
}

struct gb_shown gb_show_number(double value)
{
    struct gb_shown shown;
    double size = fabs(value);
    if (size >= 99.95 && size < 1e15)
        snprintf(shown.text, sizeof shown.text, "%.0f", value);
    else
        snprintf(shown.text, sizeof shown.text, value == 0 ? "%g" : "%#.3g", value);
    return shown;
}

/* Uses the largest of the ascending units that leaves a figure of at least 1, once rounded. */
static struct gb_shown show_scaled(double value, const struct unit *units, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && fabs(value) >= 0.9995 * units[i + 1].factor)
        i++;
    struct gb_shown shown = gb_show_number(value / units[i].factor);
    gb_append(shown.text, sizeof shown.text, " ", "%s", units[i].name);
    return shown;
}

struct gb_shown gb_show_bytes(double bytes)
{
    static const struct unit units[] = {{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    if (bytes >= units[0].factor)
        return show_scaled(bytes, units, GB_COUNT_OF(units));
    struct gb_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.0f B", bytes);
    return shown;
}

struct gb_shown gb_show_duration(double duration_s)
{
    static const struct unit units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3},
                                        {"s", 1},     {"min", 60},  {"h", 3600}};
    return duration_s == 0 ? (struct gb_shown){"0 s"} : show_scaled(duration_s, units, GB_COUNT_OF(units));
}
