/*
 * Shows CUDA's device 0 as $GB_SHIM_DEVICES devices, through the linker's --wrap. The card would take any
 * handle under any of them, so the shim keeps the rule itself, and ends the process at the first breach.
 */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/standin/owners.h"

/* In two steps, since some of CUDA's names are macros for a versioned one. */
#define PASTE(prefix, name) prefix##name
#define REAL(name) PASTE(__real_, name)
#define WRAP(name)                                                                                           \
    __typeof__(name) PASTE(__real_, name), PASTE(__wrap_, name);                                             \
    cudaError_t PASTE(__wrap_, name)

enum {
    MOST_DEVICES = 8,
    BREACH = 98,
    UUID_LENGTH = 40,
    TIMED_COPY_BYTES = 1 << 20, /* above any that a graph records, where nothing may wait */
};

static struct owners owners = OWNERS_EMPTY;
static int devices = 2;
static _Thread_local int current = -1;

static _Noreturn void breach(const char *call, const char *what)
{
    fprintf(stderr, "shim: misuse on device %d: %s was given %s\n", current, call, what);
    _exit(BREACH);
}

/* The devices' UUIDs differ in their last byte. Without it, each is a prefix that names the real card. */
__attribute__((constructor)) static void read_environment(void)
{
    const char *count = getenv("GB_SHIM_DEVICES"), *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (count)
        devices = atoi(count);
    if (devices < 1 || devices > MOST_DEVICES)
        breach("GB_SHIM_DEVICES", "a number that is not from 1 to 8");
    char prefix[UUID_LENGTH];
    if (visible && strlen(visible) == UUID_LENGTH && strncmp(visible, "GPU-", 4) == 0) {
        snprintf(prefix, sizeof prefix, "%.*s", UUID_LENGTH - 2, visible);
        setenv("CUDA_VISIBLE_DEVICES", prefix, 1);
    }
}

/*
 * NCCL refuses two ranks on one card unless they seem to be on two hosts. They then talk through sockets,
 * which are kept to the loopback address.
 */
__attribute__((constructor)) static void pose_as_host(void)
{
    char name[32];
    snprintf(name, sizeof name, "shim-%d", (int)getpid());
    setenv("NCCL_HOSTID", name, 1);
    setenv("NCCL_NET", "Socket", 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    setenv("NCCL_RAS_ENABLE", "0", 1);
}

static bool exists(int device)
{
    return device >= 0 && device < devices;
}

static cudaError_t adopt(const char *call, cudaError_t status, const void *made, size_t bytes)
{
    if (current < 0)
        breach(call, "a thread that has chosen no device");
    if (status == cudaSuccess)
        owners_add(&owners, made, bytes, current);
    return status;
}

static void require_own(const char *call, const void *handle)
{
    if (current < 0 || owners_find(&owners, handle).device != current)
        breach(call, "a handle or memory that was not made on that device");
}

/* Comes before the real call, after which another thread may be given the same address. */
static void disown(const char *call, const void *handle)
{
    require_own(call, handle);
    owners_remove(&owners, handle);
}

WRAP(cudaGetDeviceCount)(int *count)
{
    cudaError_t status = REAL(cudaGetDeviceCount)(count);
    if (status == cudaSuccess && *count > 0)
        *count = devices;
    return status;
}

WRAP(cudaGetDeviceProperties)(struct cudaDeviceProp *properties, int device)
{
    cudaError_t status =
        exists(device) ? REAL(cudaGetDeviceProperties)(properties, 0) : cudaErrorInvalidDevice;
    if (status == cudaSuccess)
        properties->uuid.bytes[sizeof properties->uuid.bytes - 1] ^= (char)device;
    return status;
}

WRAP(cudaDeviceGetAttribute)(int *value, enum cudaDeviceAttr attribute, int device)
{
    return exists(device) ? REAL(cudaDeviceGetAttribute)(value, attribute, 0) : cudaErrorInvalidDevice;
}

WRAP(cudaSetDevice)(int device)
{
    cudaError_t status = exists(device) ? REAL(cudaSetDevice)(0) : cudaErrorInvalidDevice;
    if (status == cudaSuccess)
        current = device;
    return status;
}

WRAP(cudaDeviceCanAccessPeer)(int *can, int device, int peer)
{
    *can = device != peer;
    return exists(device) && exists(peer) ? cudaSuccess : cudaErrorInvalidDevice;
}

WRAP(cudaDeviceEnablePeerAccess)(int peer, unsigned flags)
{
    (void)flags;
    return exists(peer) && peer != current ? cudaSuccess : cudaErrorInvalidDevice;
}

WRAP(cudaDeviceDisablePeerAccess)(int peer)
{
    return exists(peer) && peer != current ? cudaSuccess : cudaErrorInvalidDevice;
}

WRAP(cudaMalloc)(void **data, size_t bytes)
{
    cudaError_t status = REAL(cudaMalloc)(data, bytes);
    return adopt("cudaMalloc", status, *data, bytes);
}

WRAP(cudaFree)(void *data)
{
    disown("cudaFree", data);
    return REAL(cudaFree)(data);
}

WRAP(cudaMemsetAsync)(void *data, int value, size_t bytes, cudaStream_t stream)
{
    require_own("cudaMemsetAsync", stream);
    if (bytes > 0)
        require_own("cudaMemsetAsync", data);
    return REAL(cudaMemsetAsync)(data, value, bytes, stream);
}

__typeof__(cudaStreamSynchronize) REAL(cudaStreamSynchronize);

WRAP(cudaMemcpyAsync)(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    require_own("cudaMemcpyAsync", stream);
    if (!owners_may_copy(&owners, to, current) || !owners_may_copy(&owners, from, current))
        breach("cudaMemcpyAsync", "another device's memory");
    /* The devices have one copy engine among them, which stays with a stream until that runs dry. */
    if (bytes >= TIMED_COPY_BYTES &&
        (owners_find(&owners, to).device < 0 || owners_find(&owners, from).device < 0))
        REAL(cudaStreamSynchronize)(stream);
    return REAL(cudaMemcpyAsync)(to, from, bytes, kind, stream);
}

WRAP(cudaMemcpyPeerAsync)
(void *to, int to_device, const void *from, int from_device, size_t bytes, cudaStream_t stream)
{
    require_own("cudaMemcpyPeerAsync", stream);
    if (owners_find(&owners, to).device != to_device || owners_find(&owners, from).device != from_device)
        breach("cudaMemcpyPeerAsync", "memory that is not on the device named with it");
    return REAL(cudaMemcpyPeerAsync)(to, 0, from, 0, bytes, stream);
}

WRAP(cudaStreamCreateWithPriority)(cudaStream_t *stream, unsigned flags, int priority)
{
    cudaError_t status = REAL(cudaStreamCreateWithPriority)(stream, flags, priority);
    return adopt("cudaStreamCreateWithPriority", status, *stream, 1);
}

WRAP(cudaStreamCreateWithFlags)(cudaStream_t *stream, unsigned flags)
{
    cudaError_t status = REAL(cudaStreamCreateWithFlags)(stream, flags);
    return adopt("cudaStreamCreateWithFlags", status, *stream, 1);
}

WRAP(cudaStreamDestroy)(cudaStream_t stream)
{
    disown("cudaStreamDestroy", stream);
    return REAL(cudaStreamDestroy)(stream);
}

WRAP(cudaStreamSynchronize)(cudaStream_t stream)
{
    require_own("cudaStreamSynchronize", stream);
    return REAL(cudaStreamSynchronize)(stream);
}

WRAP(cudaStreamWaitEvent)(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    require_own("cudaStreamWaitEvent", stream);
    if (owners_find(&owners, event).device < 0) /* CUDA lets it be another device's */
        breach("cudaStreamWaitEvent", "an event that does not exist");
    return REAL(cudaStreamWaitEvent)(stream, event, flags);
}

WRAP(cudaEventCreateWithFlags)(cudaEvent_t *event, unsigned flags)
{
    cudaError_t status = REAL(cudaEventCreateWithFlags)(event, flags);
    return adopt("cudaEventCreateWithFlags", status, *event, 1);
}

WRAP(cudaEventDestroy)(cudaEvent_t event)
{
    disown("cudaEventDestroy", event);
    return REAL(cudaEventDestroy)(event);
}

WRAP(cudaEventRecord)(cudaEvent_t event, cudaStream_t stream)
{
    require_own("cudaEventRecord", event);
    require_own("cudaEventRecord", stream);
    return REAL(cudaEventRecord)(event, stream);
}

WRAP(cudaEventSynchronize)(cudaEvent_t event)
{
    require_own("cudaEventSynchronize", event);
    return REAL(cudaEventSynchronize)(event);
}

WRAP(cudaGraphInstantiateWithFlags)(cudaGraphExec_t *made, cudaGraph_t graph, unsigned long long flags)
{
    cudaError_t status = REAL(cudaGraphInstantiateWithFlags)(made, graph, flags);
    return adopt("cudaGraphInstantiateWithFlags", status, *made, 1);
}

WRAP(cudaGraphExecDestroy)(cudaGraphExec_t graph)
{
    disown("cudaGraphExecDestroy", graph);
    return REAL(cudaGraphExecDestroy)(graph);
}

WRAP(cudaGraphLaunch)(cudaGraphExec_t graph, cudaStream_t stream)
{
    require_own("cudaGraphLaunch", graph);
    require_own("cudaGraphLaunch", stream);
    return REAL(cudaGraphLaunch)(graph, stream);
}

/* nvcc begins every <<<...>>> with this call. Weak, since the stand-in runtime launches nothing. */
__attribute__((weak)) unsigned __real___cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);

unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
    require_own("a launch", stream);
    return __real___cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>

/* cuBLAS is loaded at run time, so its functions are wrapped as they are looked up. */
static void *_Atomic real_create, *_Atomic real_destroy, *_Atomic real_multiply;

/* A tenant has one handle. On one real card two may be equal, so each is remembered by its thread. */
static _Thread_local cublasLtHandle_t own_handle;
static _Thread_local int handle_device = -1;

static void require_own_handle(const char *call, cublasLtHandle_t handle)
{
    if (current < 0 || handle != own_handle || handle_device != current)
        breach(call, "a handle that was not made on that device");
}

static cublasStatus_t create(cublasLtHandle_t *handle)
{
    cublasStatus_t status = ((__typeof__(&cublasLtCreate))real_create)(handle);
    own_handle = status == CUBLAS_STATUS_SUCCESS ? *handle : NULL;
    handle_device = current;
    return status;
}

static cublasStatus_t destroy(cublasLtHandle_t handle)
{
    require_own_handle("cublasLtDestroy", handle);
    own_handle = NULL;
    return ((__typeof__(&cublasLtDestroy))real_destroy)(handle);
}

static cublasStatus_t multiply(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                               const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                               cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                               cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                               const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_bytes,
                               cudaStream_t stream)
{
    require_own_handle("cublasLtMatmul", handle);
    const void *used[] = {stream, a, b, d, workspace};
    for (size_t i = 0; i < sizeof used / sizeof used[0]; i++)
        require_own("cublasLtMatmul", used[i]);
    return ((__typeof__(&cublasLtMatmul))real_multiply)(handle, operation, alpha, a, a_layout, b, b_layout,
                                                        beta, c, c_layout, d, d_layout, algorithm, workspace,
                                                        workspace_bytes, stream);
}

void *__wrap_dlsym(void *library, const char *name)
{
    static const struct {
        const char *name;
        void *_Atomic *real;
        void *own;
    } wrapped[] = {{"cublasLtCreate", &real_create, create},
                   {"cublasLtDestroy", &real_destroy, destroy},
                   {"cublasLtMatmul", &real_multiply, multiply}};
    void *found = __real_dlsym(library, name);
    for (size_t i = 0; found && i < sizeof wrapped / sizeof wrapped[0]; i++) {
        if (strcmp(name, wrapped[i].name) == 0) {
            *wrapped[i].real = found;
            return wrapped[i].own;
        }
    }
    return found;
}

#else

void *__wrap_dlsym(void *library, const char *name)
{
    return __real_dlsym(library, name);
}

#endif
