#include "results/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_BLOCK_BYTES = 1 << 16
};

struct gb_arena_block {
    struct gb_arena_block *next;
    max_align_t data[];
};

/* An array has a block of its own, so that AddressSanitizer sees its bounds. */
void *gb_arena_take(struct gb_arena *arena, size_t count, size_t size)
{
    struct gb_arena_block *block = calloc(1, sizeof *block + count * size);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

/* Texts are many and short, so they share blocks. */
static char *take_text(struct gb_arena *arena, size_t bytes)
{
    if (bytes > arena->room_bytes) {
        char *block = gb_arena_take(arena, bytes + TEXT_BLOCK_BYTES, 1);
        if (!block)
            return NULL;
        arena->room = block;
        arena->room_bytes = bytes + TEXT_BLOCK_BYTES;
    }
    arena->room += bytes;
    arena->room_bytes -= bytes;
    return arena->room - bytes;
}

const char *gb_arena_copy(struct gb_arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = take_text(arena, bytes);
    return copy ? memcpy(copy, text, bytes) : "";
}

const char *gb_arena_vtext(struct gb_arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(arena->room, arena->room_bytes, format, arguments) + 1;
    bool written = bytes <= arena->room_bytes;
    char *text = take_text(arena, bytes);
    if (text && !written)
        vsnprintf(text, bytes, format, again);
    va_end(again);
    return text ? text : "";
}

const char *gb_arena_text(struct gb_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = gb_arena_vtext(arena, format, arguments);
    va_end(arguments);
    return text;
}

void gb_arena_adopt(struct gb_arena *arena, struct gb_arena *other)
{
    struct gb_arena_block **end = &arena->blocks;
    while (*end)
        end = &(*end)->next;
    *end = other->blocks;
    *other = (struct gb_arena){0};
}

void gb_arena_free(struct gb_arena *arena)
{
    while (arena->blocks) {
        struct gb_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct gb_arena){.failed = arena->failed};
}
