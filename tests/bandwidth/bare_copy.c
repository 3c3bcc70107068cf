/* A bare cudaMemcpyAsync loop on the first GPU, with host memory from cudaHostAlloc. */
#include "common/text.h"
#include "common/units.h"
#include "kernels/bandwidth/values.h"
#include "tests/bandwidth/bare.h"

enum {
    H2D,
    D2H,
    D2D
};

struct work {
    void *to, *from;
    size_t bytes;
    cudaStream_t stream;
};

static void enqueue(const void *argument)
{
    const struct work *work = argument;
    BARE_MUST(cudaMemcpyAsync(work->to, work->from, work->bytes, cudaMemcpyDefault, work->stream));
}

int main(int argc, char **argv)
{
    static const char *const ops[] = {"h2d", "d2h", "d2d", NULL};
    int op = argc == 5 ? gb_find_word(ops, argv[1]) : -1;
    double bytes, warmup_s, duration_s;
    if (op < 0 || !gb_parse_bytes(argv[2], &bytes) || bytes < 1 || !gb_parse_duration(argv[3], &warmup_s) ||
        !gb_parse_duration(argv[4], &duration_s)) {
        fputs("usage: bare_copy h2d|d2h|d2d BYTES WARMUP DURATION, such as: bare_copy h2d 1GiB 200ms 1s\n",
              stderr);
        return 2;
    }
    struct work work = {.bytes = (size_t)bytes};
    void *host, *device;
    BARE_MUST(cudaStreamCreateWithFlags(&work.stream, cudaStreamNonBlocking));
    BARE_MUST(cudaHostAlloc(&host, work.bytes, cudaHostAllocDefault));
    BARE_MUST(cudaMalloc(&device, work.bytes));
    for (size_t i = 0; i < work.bytes / sizeof(double); i++)
        ((double *)host)[i] = gb_sequence_at((struct gb_sequence){GB_FORMULA_X, 1}, i);
    BARE_MUST(cudaMemcpyAsync(device, host, work.bytes, cudaMemcpyDefault, work.stream));
    work.from = op == H2D ? host : device;
    work.to = op == H2D ? device : host;
    if (op == D2D)
        BARE_MUST(cudaMalloc(&work.to, work.bytes));

    double rate = bare_rate(enqueue, &work, work.stream, warmup_s, duration_s);
    printf("bare_copy op=%s bytes=%zu %.2f GB/s\n", ops[op], work.bytes,
           rate * bytes * (op == D2D ? 2 : 1) / 1e9);
    return 0;
}
