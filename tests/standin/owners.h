/* Which device each range of memory, or each handle, was made on. Any thread may call these. */
#ifndef GB_TESTS_STANDIN_OWNERS_H
#define GB_TESTS_STANDIN_OWNERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct owners {
    pthread_mutex_t mutex;
    void *ranges;
};

#define OWNERS_EMPTY                                                                                         \
    {                                                                                                        \
        PTHREAD_MUTEX_INITIALIZER, NULL                                                                      \
    }

struct owner {
    int device; /* -1 for an address in no range */
    size_t bytes;
    bool is_this_thread; /* that made it */
};

/* A handle is a range of one byte. */
void owners_add(struct owners *owners, const void *start, size_t bytes, int device);
void owners_remove(struct owners *owners, const void *start);
struct owner owners_find(struct owners *owners, const void *address);

/* A thread copies to or from another device only for the peer memory that it allocated there itself. */
bool owners_may_copy(struct owners *owners, const void *address, int device);

#endif
