/* A bare cuBLAS loop on the first GPU: cublasGemmEx, or cublasLtMatmul for fp8, which only it offers. */
#include <cublasLt.h>
#include <cublas_v2.h>

#include "common/text.h"
#include "common/units.h"
#include "kernels/gemm/format.h"
#include "tests/bandwidth/bare.h"

enum {
    WORKSPACE_BYTES = 32 << 20
};

static const char *const names[] = {"bf16", "fp16", "tf32", "fp32", "fp64", "fp8", NULL};
static const struct type {
    struct gb_format format;
    cudaDataType_t data;
    cublasComputeType_t compute;
    cublasOperation_t layout; /* of A, as gpubench stores it */
} types[] = {
    {{2, 8, 7}, CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUBLAS_OP_T},
    {{2, 5, 10}, CUDA_R_16F, CUBLAS_COMPUTE_32F, CUBLAS_OP_T},
    {{4, 8, 10}, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_OP_T},
    {{4, 8, 23}, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUBLAS_OP_N},
    {{8, 11, 52}, CUDA_R_64F, CUBLAS_COMPUTE_64F, CUBLAS_OP_N},
    {{1, 4, 3}, CUDA_R_8F_E4M3, CUBLAS_COMPUTE_32F, CUBLAS_OP_T},
};

struct work {
    struct type type;
    int n;
    void *a, *b, *c, *workspace;
    cudaStream_t stream;
    cublasHandle_t handle;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t inputs, output;
};

static const float floats[] = {1, 0};
static const double doubles[] = {1, 0};

static void enqueue_gemm(const void *argument)
{
    const struct work *work = argument;
    const struct type *type = &work->type;
    const char *scalars = type->data == CUDA_R_64F ? (const char *)doubles : (const char *)floats;
    const size_t scalar_bytes = type->data == CUDA_R_64F ? sizeof(double) : sizeof(float);
    const int n = work->n;
    BARE_MUST(cublasGemmEx(work->handle, type->layout, CUBLAS_OP_N, n, n, n, scalars, work->a, type->data, n,
                           work->b, type->data, n, scalars + scalar_bytes, work->c, type->data, n,
                           type->compute, CUBLAS_GEMM_DEFAULT));
}

static void enqueue_fp8(const void *argument)
{
    const struct work *work = argument;
    BARE_MUST(cublasLtMatmul((cublasLtHandle_t)work->handle, work->operation, &floats[0], work->a,
                             work->inputs, work->b, work->inputs, &floats[1], work->c, work->output, work->c,
                             work->output, NULL, work->workspace, WORKSPACE_BYTES, work->stream));
}

static void describe_fp8(struct work *work)
{
    const int32_t transpose = work->type.layout;
    BARE_MUST(cublasLtMatmulDescCreate(&work->operation, work->type.compute, CUDA_R_32F));
    BARE_MUST(cublasLtMatmulDescSetAttribute(work->operation, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                             sizeof transpose));
    BARE_MUST(cublasLtMatrixLayoutCreate(&work->inputs, work->type.data, work->n, work->n, work->n));
    BARE_MUST(cublasLtMatrixLayoutCreate(&work->output, CUDA_R_16BF, work->n, work->n, work->n));
}

/* Repeats a long random run, of a length that lines up with no row. */
static void *random_matrix(const struct work *work, uint64_t seed)
{
    const struct gb_format format = work->type.format;
    const size_t run = 1000003, count = (size_t)work->n * work->n;
    void *host, *device;
    BARE_MUST(cudaMallocHost(&host, run * format.bytes));
    BARE_MUST(cudaMalloc(&device, count * format.bytes));
    for (size_t i = 0; i < run; i++)
        gb_format_store(format, host, i, gb_random_signed(seed, i));
    for (size_t at = 0; at < count; at += run)
        BARE_MUST(cudaMemcpy((char *)device + at * format.bytes, host,
                             (count - at < run ? count - at : run) * format.bytes, cudaMemcpyHostToDevice));
    BARE_MUST(cudaFreeHost(host));
    return device;
}

int main(int argc, char **argv)
{
    static const char *const layouts[] = {"NN", "TN", NULL};
    int type = argc == 5 || argc == 6 ? gb_find_word(names, argv[1]) : -1;
    double n, warmup_s, duration_s;
    if (type < 0 || !gb_parse_count(argv[2], &n) || n < 1 || n > 1e6 ||
        !gb_parse_duration(argv[3], &warmup_s) || !gb_parse_duration(argv[4], &duration_s) ||
        (argc == 6 && gb_find_word(layouts, argv[5]) < 0)) {
        fputs("usage: bare_gemm TYPE N WARMUP DURATION [NN|TN], such as: bare_gemm bf16 8192 3s 1s\n",
              stderr);
        return 2;
    }
    struct work work = {.type = types[type], .n = (int)n};
    if (argc == 6)
        work.type.layout = gb_find_word(layouts, argv[5]) ? CUBLAS_OP_T : CUBLAS_OP_N;
    const bool fp8 = work.type.format.bytes == 1;
    work.a = random_matrix(&work, 1);
    work.b = random_matrix(&work, 2);
    BARE_MUST(cudaMalloc(&work.c, (size_t)(n * n) * (fp8 ? 2 : work.type.format.bytes)));
    BARE_MUST(cudaMalloc(&work.workspace, WORKSPACE_BYTES));
    BARE_MUST(cudaStreamCreate(&work.stream));
    BARE_MUST(cublasCreate(&work.handle));
    BARE_MUST(cublasSetStream(work.handle, work.stream));
    BARE_MUST(cublasSetWorkspace(work.handle, work.workspace, WORKSPACE_BYTES));
    if (fp8)
        describe_fp8(&work);

    double rate = bare_rate(fp8 ? enqueue_fp8 : enqueue_gemm, &work, work.stream, warmup_s, duration_s);
    printf("bare_gemm n=%d type=%s layout=%s %.2f TFLOP/s\n", work.n, names[type],
           layouts[work.type.layout == CUBLAS_OP_T], rate * 2 * n * n * n / 1e12);
    return 0;
}
