/* Which device each range of memory, or each handle, was made on. Any thread may call these. */
#ifndef GB_TESTS_STANDIN_OWNERS_H
#define GB_TESTS_STANDIN_OWNERS_H

#include <stdbool.h>
#include <stddef.h>

struct owner {
    int device; /* -1 for an address in no range */
    size_t bytes;
    bool is_this_thread; /* that made it */
};

/* A handle is a range of one byte. */
void owners_add(const void *start, size_t bytes, int device);
void owners_remove(const void *start);
struct owner owners_find(const void *address);

#endif
