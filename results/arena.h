/* Memory that is taken piece by piece and freed all at once. */
#ifndef GB_RESULTS_ARENA_H
#define GB_RESULTS_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Running out of memory is remembered, and outlasts gb_arena_free. */
struct gb_arena {
    struct gb_arena_block *blocks;
    char *room;
    size_t room_bytes;
    bool failed;
};

/* Zeroed, or NULL. */
void *gb_arena_take(struct gb_arena *arena, size_t count, size_t size);

/* A copy, and a formatted text. Without memory they are "". */
const char *gb_arena_copy(struct gb_arena *arena, const char *text);
const char *gb_arena_text(struct gb_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *gb_arena_vtext(struct gb_arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Takes over what `other` holds, and leaves it empty. */
void gb_arena_adopt(struct gb_arena *arena, struct gb_arena *other);

void gb_arena_free(struct gb_arena *arena);

#endif
