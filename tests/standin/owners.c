#include "tests/standin/owners.h"

#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct range {
    uintptr_t start;
    size_t bytes;
    int device;
    pthread_t maker;
};

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->start + b->bytes) - (b->start >= a->start + a->bytes);
}

static struct range *find(struct owners *owners, const void *address)
{
    struct range **node =
        tfind(&(struct range){.start = (uintptr_t)address, .bytes = 1}, &owners->ranges, compare);
    return node ? *node : NULL;
}

void owners_add(struct owners *owners, const void *start, size_t bytes, int device)
{
    struct range *range = malloc(sizeof *range);
    if (!range)
        abort();
    *range = (struct range){(uintptr_t)start, bytes ? bytes : 1, device, pthread_self()};
    pthread_mutex_lock(&owners->mutex);
    struct range **node = tsearch(range, &owners->ranges, compare);
    if (!node || *node != range) {
        fprintf(stderr, "owners: %p already has an owner\n", start);
        abort();
    }
    pthread_mutex_unlock(&owners->mutex);
}

void owners_remove(struct owners *owners, const void *start)
{
    pthread_mutex_lock(&owners->mutex);
    struct range *range = find(owners, start);
    if (range)
        tdelete(range, &owners->ranges, compare);
    pthread_mutex_unlock(&owners->mutex);
    free(range);
}

struct owner owners_find(struct owners *owners, const void *address)
{
    struct owner owner = {.device = -1};
    pthread_mutex_lock(&owners->mutex);
    const struct range *range = find(owners, address);
    if (range)
        owner = (struct owner){range->device, range->bytes, pthread_equal(range->maker, pthread_self())};
    pthread_mutex_unlock(&owners->mutex);
    return owner;
}

bool owners_may_copy(struct owners *owners, const void *address, int device)
{
    struct owner owner = owners_find(owners, address);
    return owner.device < 0 || owner.device == device || owner.is_this_thread;
}
