/*
 * Users' text, kept as text wherever it is shown. In every form a control character becomes a space and a
 * byte that is not UTF-8 becomes a question mark.
 */
#ifndef GB_RESULTS_ESCAPE_H
#define GB_RESULTS_ESCAPE_H

#include <stdio.h>

/* For HTML and XML, between tags or in a quoted attribute. */
void gb_put_xml(FILE *out, const char *text);

/* For a Markdown paragraph, list item or table cell. */
void gb_put_markdown(FILE *out, const char *text);

void gb_put_terminal(FILE *out, const char *text);

/* Copies as many whole characters of the terminal's form as fit, and returns `to`, which may be `from`. */
char *gb_printable(char *to, size_t size, const char *from);

#endif
