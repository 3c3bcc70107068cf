/* Bounded strings, and the "key=value key=value" lists of the params and details columns. */
#ifndef GB_COMMON_TEXT_H
#define GB_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define GB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Copies as much as fits, always terminated. */
void gb_copy_text(char *to, size_t size, const char *from);

/* Appends as much as fits, after `separator` unless `text` is empty. */
void gb_append(char *text, size_t size, const char *separator, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Copies the value of `key` in a space-separated list of key=value. False if absent or `pairs` is NULL. */
bool gb_pair_text(const char *pairs, const char *key, char *value, size_t size);

/* NaN if absent or not a number. */
double gb_pair_number(const char *pairs, const char *key);

/*
 * Steps through a list: copies the next item, without the blanks around it, and moves the cursor. False at
 * the end, where the cursor is NULL. Empty items are items: "a,,b" has three, and "" has one.
 */
bool gb_next_item(const char **cursor, char separator, char *item, size_t size);

/* The position of `word` in a NULL-terminated list, whatever its letter case, or -1. */
int gb_find_word(const char *const *words, const char *word);

/* Writes a NULL-terminated list as "a, b, c" and returns `text`. */
const char *gb_join_words(const char *const *words, char *text, size_t size);

/* The nearest so far of the names that `typed` may be a slip for. Start it with `typed` alone. */
struct gb_guess {
    const char *typed;
    const char *name; /* NULL while none is near */
    int distance;
};

/* Whether `name` begins with what was typed or is a typing slip from it, and is nearer than any before. */
bool gb_guess_better(struct gb_guess *guess, const char *name);

#endif
