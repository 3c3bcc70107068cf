/* Numbers as people type and read them. The parsers return false on anything but a whole, finite match. */
#ifndef GB_COMMON_UNITS_H
#define GB_COMMON_UNITS_H

#include <stdbool.h>

/* Decimal notation only. */
bool gb_parse_real(const char *text, double *value);

/* A whole number from 0 to 2^53, such as 2048, 1e6, 2^20, 32k or 1Mi. k, M, G and T are powers of 1000. */
bool gb_parse_count(const char *text, double *count);

/* A count with an optional B: 4096, 4KiB, 1.5GB. */
bool gb_parse_bytes(const char *text, double *bytes);

/* 500ms, 30s, 5m, 2h, 1d; a bare number is seconds. Never negative. */
bool gb_parse_duration(const char *text, double *duration_s);

/* Returned by value, so that gb_show_bytes(n).text can be an argument of printf. */
struct gb_shown {
    char text[32];
};

/* Three significant digits, with no exponent from 0.001 up: 0.125, 43.0, 3079. */
struct gb_shown gb_show_number(double value);

/* "512 B", "1.50 GiB" */
struct gb_shown gb_show_bytes(double bytes);

/* "85.2 us", "1.20 s", "2.50 h" */
struct gb_shown gb_show_duration(double duration_s);

#endif
