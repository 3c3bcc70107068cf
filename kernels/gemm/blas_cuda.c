#include "kernels/gemm/blas_cuda.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "common/text.h"

/* The faster layout for each type, and the only one for fp8 and int8. */
bool gb_blas_wants_a_by_rows(enum gb_gemm_type type)
{
    return type != GB_GEMM_FP32 && type != GB_GEMM_FP64;
}

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>

/* clang-format off */
#define FOR_EACH_FUNCTION(DO)                                                                  \
    DO(Create) DO(Destroy) DO(GetVersion) DO(GetStatusString) DO(Matmul)                       \
    DO(MatmulDescCreate) DO(MatmulDescSetAttribute) DO(MatmulDescDestroy)                      \
    DO(MatrixLayoutCreate) DO(MatrixLayoutDestroy) DO(MatmulAlgoGetHeuristic)                  \
    DO(MatmulPreferenceCreate) DO(MatmulPreferenceSetAttribute) DO(MatmulPreferenceDestroy)
/* clang-format on */

struct functions {
#define DECLARE(name) __typeof__(cublasLt##name) *(name);
    FOR_EACH_FUNCTION(DECLARE)
};

/* The product of all of A and some columns of B. */
struct shape {
    cublasLtMatrixLayout_t a, b, c;
    cublasLtMatmulHeuristicResult_t choice;
};

struct gb_blas {
    struct functions lt;
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    void *workspace;
    size_t slab_columns;
    struct shape slab, remainder;
};

static const struct mode {
    cudaDataType_t input, output, scalar;
    cublasComputeType_t compute;
    const char *details;
} modes[] = {
    [GB_GEMM_BF16] = {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, "math=32F"},
    [GB_GEMM_FP16] = {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, "math=32F"},
    [GB_GEMM_TF32] = {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, "math=32F_FAST_TF32"},
    [GB_GEMM_FP32] = {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, "math=32F"},
    [GB_GEMM_FP64] = {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, "math=64F"},
    [GB_GEMM_FP8] = {CUDA_R_8F_E4M3, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, "math=32F fast_accum=off"},
    [GB_GEMM_INT8] = {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I, "math=32I"},
};

/* The calls above are the same in cuBLAS 12 and 13, but 13 needs a driver of its own age, and Turing or
 * later. */
static bool can_use_13(const struct gb_traits *traits)
{
    int driver = 0;
    return 10 * traits->major + traits->minor >= 75 && cudaDriverGetVersion(&driver) == cudaSuccess &&
           driver >= 13000;
}

/* The packages are built for 12, which a host may lack. After a failure, dlerror speaks of this build's. */
static void *open_library(const struct gb_traits *traits)
{
    char name[32];
    snprintf(name, sizeof name, "libcublasLt.so.%d", CUBLAS_VER_MAJOR);
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library || CUBLAS_VER_MAJOR != 12 || !can_use_13(traits))
        return library;
    library = dlopen("libcublasLt.so.13", RTLD_LAZY | RTLD_LOCAL);
    return library ? library : dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

/* The library stays loaded for the life of the process: it has registered its kernels with the driver. */
static int load_functions(struct functions *lt, const struct gb_traits *traits, struct gb_error *err)
{
    void *library = open_library(traits);
    if (!library)
        return gb_fail(err, GB_CAUSE_UNSUPPORTED,
                       "cannot load cuBLAS %d (%s); install it, or add its folder to LD_LIBRARY_PATH",
                       CUBLAS_VER_MAJOR, dlerror());
#define LOOK_UP(function)                                                                                    \
    lt->function = (__typeof__(lt->function))dlsym(library, "cublasLt" #function);                           \
    if (!lt->function)                                                                                       \
        return gb_fail(err, GB_CAUSE_UNSUPPORTED, "cuBLAS has no cublasLt" #function "; reinstall it");
    FOR_EACH_FUNCTION(LOOK_UP)
    return 0;
}

static int check_status(const struct gb_blas *blas, cublasStatus_t status, const char *doing,
                        struct gb_error *err)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return 0;
    enum gb_cause cause = GB_CAUSE_FAULT;
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        cause = GB_CAUSE_MEMORY;
    else if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
        cause = GB_CAUSE_UNSUPPORTED;
    return gb_fail(err, cause, "cuBLAS, %s: %s", doing, blas->lt.GetStatusString(status));
}

static cublasStatus_t make_operation(struct gb_blas *blas, enum gb_gemm_type type, int32_t sms)
{
    const int32_t transpose = gb_blas_wants_a_by_rows(type) ? CUBLAS_OP_T : CUBLAS_OP_N;
    const struct functions *lt = &blas->lt;
    cublasStatus_t status = lt->MatmulDescCreate(&blas->operation, modes[type].compute, modes[type].scalar);
    if (!status)
        status = lt->MatmulDescSetAttribute(blas->operation, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                            sizeof transpose);
    if (!status)
        status = lt->MatmulDescSetAttribute(blas->operation, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, &sms,
                                            sizeof sms);
    return status;
}

static cublasStatus_t make_preference(struct gb_blas *blas)
{
    const uint64_t workspace_bytes = GB_GEMM_WORKSPACE_BYTES;
    /* The other schemes round partial sums to the output's type. */
    const uint32_t schemes = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    const struct functions *lt = &blas->lt;
    cublasStatus_t status = lt->MatmulPreferenceCreate(&blas->preference);
    if (!status)
        status = lt->MatmulPreferenceSetAttribute(blas->preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                  &workspace_bytes, sizeof workspace_bytes);
    if (!status)
        status = lt->MatmulPreferenceSetAttribute(
            blas->preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &schemes, sizeof schemes);
    return status;
}

/* Takes cuBLAS's first choice, as an application would. Timing the candidates would vary from run to run. */
static cublasStatus_t make_shape(struct gb_blas *blas, const struct gb_gemm *gemm, size_t columns,
                                 struct shape *shape)
{
    const struct mode *mode = &modes[gemm->type];
    const struct functions *lt = &blas->lt;
    const int64_t m = (int64_t)gemm->problem.m, k = (int64_t)gemm->problem.k;
    const bool by_rows = gb_blas_wants_a_by_rows(gemm->type);
    int found = 0;
    cublasStatus_t status =
        lt->MatrixLayoutCreate(&shape->a, mode->input, by_rows ? k : m, by_rows ? m : k, by_rows ? k : m);
    if (!status)
        status = lt->MatrixLayoutCreate(&shape->b, mode->input, k, columns, k);
    if (!status)
        status = lt->MatrixLayoutCreate(&shape->c, mode->output, m, columns, m);
    if (!status)
        status = lt->MatmulAlgoGetHeuristic(blas->handle, blas->operation, shape->a, shape->b, shape->c,
                                            shape->c, blas->preference, 1, &shape->choice, &found);
    return !status && found == 0 ? CUBLAS_STATUS_NOT_SUPPORTED : status;
}

int gb_blas_open(struct gb_job *job, size_t slab_columns, struct gb_blas **opened, struct gb_error *err)
{
    struct gb_gemm *gemm = job->shared;
    struct gb_blas *blas = *opened = calloc(1, sizeof *blas);
    if (!blas)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    blas->slab_columns = slab_columns;
    if (load_functions(&blas->lt, &job->traits, err) < 0 ||
        check_status(blas, blas->lt.Create(&blas->handle), "starting", err) < 0)
        return -1;

    const size_t remainder = gemm->problem.columns % slab_columns;
    cublasStatus_t status = make_operation(blas, gemm->type, job->traits.sms);
    if (!status)
        status = make_preference(blas);
    if (!status)
        status = make_shape(blas, gemm, slab_columns, &blas->slab);
    if (!status && remainder > 0)
        status = make_shape(blas, gemm, remainder, &blas->remainder);
    if (check_status(blas, status, "choosing a kernel for this type, size and card", err) < 0)
        return -1;

    snprintf(gemm->method, sizeof gemm->method, "%s layout=%s cublas=%zu", modes[gemm->type].details,
             gb_blas_wants_a_by_rows(gemm->type) ? "TN" : "NN", blas->lt.GetVersion());
    blas->workspace = gb_job_alloc(job, GB_MEMORY_DEVICE, GB_GEMM_WORKSPACE_BYTES, err);
    return blas->workspace ? 0 : -1;
}

int gb_blas_multiply(const struct gb_job *job, const struct gb_blas *blas, const void *a, const void *b,
                     struct gb_error *err)
{
    static const union scalar {
        float fp32;
        double fp64;
        int32_t int32;
    } ones[] = {{.fp32 = 1}, {.fp64 = 1}, {.int32 = 1}}, zero = {.fp64 = 0};
    const struct gb_gemm *gemm = job->shared;
    const struct gb_gemm_problem *problem = &gemm->problem;
    const union scalar *one = &ones[gemm->type == GB_GEMM_FP64 ? 1 : gemm->type == GB_GEMM_INT8 ? 2 : 0];
    for (size_t left = 0; left < problem->columns; left += blas->slab_columns) {
        const struct shape *shape =
            left + blas->slab_columns <= problem->columns ? &blas->slab : &blas->remainder;
        const char *b_slab = (const char *)b + left * problem->k * problem->input.bytes;
        char *c_slab = (char *)gemm->c + left * problem->m * problem->output.bytes;
        cublasStatus_t status = blas->lt.Matmul(
            blas->handle, blas->operation, one, a, shape->a, b_slab, shape->b, &zero, c_slab, shape->c,
            c_slab, shape->c, &shape->choice.algo, blas->workspace, GB_GEMM_WORKSPACE_BYTES, job->stream);
        if (check_status(blas, status, "multiplying", err) < 0)
            return -1;
    }
    return 0;
}

void gb_blas_close(struct gb_blas *blas)
{
    if (blas && blas->handle) {
        const cublasLtMatrixLayout_t layouts[] = {blas->slab.a,      blas->slab.b,      blas->slab.c,
                                                  blas->remainder.a, blas->remainder.b, blas->remainder.c};
        for (size_t i = 0; i < GB_COUNT_OF(layouts); i++)
            if (layouts[i])
                blas->lt.MatrixLayoutDestroy(layouts[i]);
        if (blas->preference)
            blas->lt.MatmulPreferenceDestroy(blas->preference);
        if (blas->operation)
            blas->lt.MatmulDescDestroy(blas->operation);
        blas->lt.Destroy(blas->handle);
    }
    free(blas);
}

#else /* Some toolkits are installed without cuBLAS. */

static int refuse(struct gb_error *err)
{
    return gb_fail(err, GB_CAUSE_UNSUPPORTED,
                   "this build found no cublasLt.h; install cuBLAS and build again");
}

int gb_blas_open(struct gb_job *job, size_t slab_columns, struct gb_blas **opened, struct gb_error *err)
{
    (void)job, (void)slab_columns, (void)opened;
    return refuse(err);
}

int gb_blas_multiply(const struct gb_job *job, const struct gb_blas *blas, const void *a, const void *b,
                     struct gb_error *err)
{
    (void)job, (void)blas, (void)a, (void)b;
    return refuse(err);
}

void gb_blas_close(struct gb_blas *blas)
{
    (void)blas;
}

#endif
