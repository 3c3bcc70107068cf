#include "tests/standin/owners.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

struct range {
    uintptr_t start;
    size_t bytes;
    int device;
    pthread_t maker;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *ranges;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->start + b->bytes) - (b->start >= a->start + a->bytes);
}

static struct range *find(const void *address)
{
    struct range **node = tfind(&(struct range){.start = (uintptr_t)address, .bytes = 1}, &ranges, compare);
    return node ? *node : NULL;
}

void owners_add(const void *start, size_t bytes, int device)
{
    struct range *range = malloc(sizeof *range);
    if (!range)
        abort();
    *range = (struct range){(uintptr_t)start, bytes ? bytes : 1, device, pthread_self()};
    pthread_mutex_lock(&mutex);
    struct range **node = tsearch(range, &ranges, compare);
    if (!node || *node != range)
        abort();
    pthread_mutex_unlock(&mutex);
}

void owners_remove(const void *start)
{
    pthread_mutex_lock(&mutex);
    struct range *range = find(start);
    if (range)
        tdelete(range, &ranges, compare);
    pthread_mutex_unlock(&mutex);
    free(range);
}

struct owner owners_find(const void *address)
{
    struct owner owner = {.device = -1};
    pthread_mutex_lock(&mutex);
    const struct range *range = find(address);
    if (range)
        owner = (struct owner){range->device, range->bytes, pthread_equal(range->maker, pthread_self())};
    pthread_mutex_unlock(&mutex);
    return owner;
}
