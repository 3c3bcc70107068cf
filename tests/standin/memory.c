/* The stand-in runtime's memory and copies. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/standin/ledger.h"
#include "tests/standin/owners.h"
#include "tests/standin/runtime.h"

enum {
    ALIGNMENT = 256,
    LEFTOVER_BYTE = 0xa5, /* device memory is not zeroed */
};

static struct owners owners = OWNERS_EMPTY;

cudaError_t standin_reach(const char *call, const void *data)
{
    int card = owners_find(&owners, data).device;
    return card < 0 || card == standin_here.card ? cudaSuccess
                                                 : standin_misuse(call, "another card's memory");
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    STANDIN_TRY(standin_enter(__func__, NULL));
    if (!standin_hold((int64_t)size))
        return cudaErrorMemoryAllocation;
    if (posix_memalign(devPtr, ALIGNMENT, size) != 0)
        abort();
    memset(*devPtr, LEFTOVER_BYTE, size);
    owners_add(&owners, *devPtr, size, standin_here.card);
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    struct owner owner = owners_find(&owners, devPtr);
    if (owner.device < 0)
        return standin_misuse(__func__, "no card's memory");
    STANDIN_TRY(standin_reach(__func__, devPtr));
    standin_hold(-(int64_t)owner.bytes);
    owners_remove(&owners, devPtr);
    free(devPtr);
    return standin_sticky_error;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    STANDIN_TRY(standin_enter(__func__, NULL));
    *total = (size_t)standin_number(standin_here.card, "memory");
    *free = (size_t)fmax(0, (double)*total - ledger_used_bytes(standin_here.card));
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    (void)ptr, (void)size, (void)flags;
    return standin_enter(__func__, NULL);
}

cudaError_t cudaHostUnregister(void *ptr)
{
    (void)ptr;
    return standin_enter(__func__, NULL);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    STANDIN_TRY(standin_enter_stream(__func__, stream));
    STANDIN_TRY(standin_reach(__func__, devPtr));
    memset(devPtr, value, count);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)kind;
    STANDIN_TRY(standin_enter_stream(__func__, stream));
    struct owner to = owners_find(&owners, dst), from = owners_find(&owners, src);
    if (!owners_may_copy(&owners, dst, standin_here.card) ||
        !owners_may_copy(&owners, src, standin_here.card))
        return standin_misuse(__func__, "another card's memory");
    memcpy(dst, src, count);
    if (from.device >= 0 && to.device >= 0 && standin_peer_is_enabled(from.device, to.device) &&
        standin_names(from.device, "corrupts", to.device))
        ((char *)dst)[count / 2] ^= 1;
    return cudaSuccess;
}
