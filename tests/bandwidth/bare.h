/*
 * The timing loop of the bare benchmarks, which show what CUDA's libraries reach with no harness around them.
 */
#ifndef GB_TESTS_BARE_H
#define GB_TESTS_BARE_H

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"

/* Takes a CUDA or a cuBLAS status. */
#define BARE_MUST(call) bare_must((int)(call), #call)

static inline void bare_must(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(3);
    }
}

/* Calls of `enqueue` completed in a second, after the warm-up. The stream never runs dry. */
static inline double bare_rate(void (*enqueue)(const void *), const void *work, cudaStream_t stream,
                               double warmup_s, double duration_s)
{
    enum {
        AHEAD = 8
    };
    cudaEvent_t done[AHEAD];
    for (int i = 0; i < AHEAD; i++)
        BARE_MUST(cudaEventCreateWithFlags(&done[i], cudaEventDisableTiming));
    double began_s = 0, opened_s = 0;
    long opened_at = -1;
    for (long i = 0;; i++) {
        if (i >= AHEAD) {
            BARE_MUST(cudaEventSynchronize(done[i % AHEAD]));
            double now_s = gb_now_s();
            if (i == AHEAD)
                began_s = now_s;
            if (opened_at >= 0 && now_s - opened_s >= duration_s) {
                BARE_MUST(cudaStreamSynchronize(stream));
                return (double)(i - opened_at) / (now_s - opened_s);
            }
            if (opened_at < 0 && now_s - began_s >= warmup_s) {
                opened_at = i;
                opened_s = now_s;
            }
        }
        enqueue(work);
        BARE_MUST(cudaEventRecord(done[i % AHEAD], stream));
    }
}

#endif
