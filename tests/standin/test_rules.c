/* The stand-in, and the shim, must notice a handle under the wrong device. Each is tried in a child. */
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/program.h"

static cudaStream_t stream, other_stream;
static cudaEvent_t event;
static void *memory;

static cudaError_t wait_for_stream(void)
{
    return cudaStreamSynchronize(stream);
}

static cudaError_t record_event(void)
{
    return cudaEventRecord(event, other_stream);
}

static cudaError_t fill_memory(void)
{
    return cudaMemsetAsync(memory, 0, 8, other_stream);
}

static cudaError_t copy_memory(void)
{
    char host[8];
    return cudaMemcpyAsync(host, memory, sizeof host, cudaMemcpyDefault, other_stream);
}

static cudaError_t free_memory(void)
{
    return cudaFree(memory);
}

static void *make_on_device_0(void *unused)
{
    if (cudaSetDevice(0) || cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) ||
        cudaEventCreateWithFlags(&event, cudaEventDefault) || cudaMalloc(&memory, 8))
        abort();
    return unused;
}

/* With `device` -1, the thread chooses none. */
static bool is_refused(cudaError_t (*use)(void), int device)
{
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        pthread_t maker;
        if (pthread_create(&maker, NULL, make_on_device_0, NULL) || pthread_join(maker, NULL) ||
            (device >= 0 && (cudaSetDevice(device) || cudaStreamCreateWithFlags(&other_stream, 0))))
            abort();
        _exit(use() != cudaSuccess);
    }
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status) != 0;
}

static void test_a_handle_works_only_on_its_own_device(void **state)
{
    (void)state;
    static cudaError_t (*const uses[])(void) = {wait_for_stream, record_event, fill_memory, copy_memory,
                                                free_memory};
    setenv("GB_STANDIN_MACHINE", scratch_write("machine", "card\ncard\n"), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    for (size_t i = 0; i < sizeof uses / sizeof uses[0]; i++) {
        assert_false(is_refused(uses[i], 0));
        assert_true(is_refused(uses[i], 1));
        assert_true(is_refused(uses[i], -1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_handle_works_only_on_its_own_device)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
