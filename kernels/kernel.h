/*
 * All that a kernel sees. The harness owns threads, timing, statistics and output, and calls, on one thread:
 *
 *     load, setup, (poison the outputs), launch, fetch, check, [save], launch ..., teardown
 *
 * Every launch does the whole job again from the same input, reuses nothing that an earlier one computed,
 * and writes every byte of the declared outputs, the same bytes each time: after the first checked answer,
 * the harness vouches for later ones by their digest. A part may leave poisoned what other parts compute.
 *
 * Hooks return 0, or -1 with `err` filled. Several jobs may run in one process, so kernels keep no globals.
 */
#ifndef GB_KERNELS_KERNEL_H
#define GB_KERNELS_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "common/error.h"

enum {
    GB_MAX_PARAMS = 8,
    GB_MAX_OUTPUTS = 8,
    GB_VALUE_SIZE = 40,
    GB_PATH_SIZE = 4096,
    GB_DETAILS_SIZE = 768,
    GB_TICKET_SIZE = 128,
    GB_VOTES = 4,
    GB_MOST_PARTS = 256, /* of a split problem */
};

enum gb_param_type {
    GB_PARAM_COUNT,
    GB_PARAM_BYTES,
    GB_PARAM_REAL,
    GB_PARAM_CHOICE,
    GB_PARAM_TEXT, /* no blanks; the kernel's resolve hook validates it */
};

struct gb_param {
    const char *name;
    enum gb_param_type type;
    const char *fallback;       /* the GPU default; never changes, since stored records rely on it */
    const char *cpu_fallback;   /* NULL: the same */
    const char *const *choices; /* NULL-terminated */
    double min, max;            /* inclusive, for numbers */
    const char *help;
    const char *word; /* or NULL: may be typed for a size, and has the number 0 */
    bool is_implied;  /* the params column leaves out its default, as releases that lacked it did */
};

struct gb_value {
    double number;            /* a choice's position in its list */
    char text[GB_VALUE_SIZE]; /* the one spelling that records use */
    bool given;               /* set by the user, so never changed to fit a card or an input */
};

/* A kernel with all its parameters fixed. Flat, so that it can be sent to a worker. */
struct gb_case {
    const struct gb_kernel *kernel;
    bool on_cpu;
    struct gb_value values[GB_MAX_PARAMS]; /* in the order of kernel->params */
    char input[GB_PATH_SIZE];              /* the --input file, or "" */
};

/* What kernels may tune by. A CPU core has one SM and zero for the rest. */
struct gb_traits {
    int major, minor; /* compute capability */
    int sms;          /* granted to this job: fewer than the card's in a green context */
    int threads_per_sm;
    size_t shared_bytes; /* the most that one block can opt in to */
    size_t l2_bytes;
    double sm_clock_hz; /* the card's highest */
    double memory_bytes_per_s;
    bool watchdog; /* a display driver ends launches that last seconds: keep each short */
};

enum gb_memory {
    GB_MEMORY_HOST,
    GB_MEMORY_PINNED,
    GB_MEMORY_DEVICE, /* plain memory on a CPU device */
    GB_MEMORY_PEER,   /* on the job's peer device */
};

struct gb_buffer {
    void *data;
    size_t bytes;
    enum gb_memory memory;
};

struct gb_copy {
    void *to;
    const void *from;
    size_t bytes;
};

/* Jobs that are in step, as one of them knows them. It may serve several jobs of its device in turn. */
struct gb_group {
    int rank, size;
    char ticket[GB_TICKET_SIZE]; /* by which the members find each other */
    void *connection;            /* the kernel's: made by join */
    const struct gb_group_hooks *hooks;
};

struct gb_job {
    const struct gb_case *spec;
    uint64_t seed;
    struct gb_traits traits;
    void *stream;                /* a cudaStream_t; all device work goes on it, none on the default stream */
    double part_begin, part_end; /* this job's part of a split problem; 0 and 1 for the whole */
    bool peer_is_direct;         /* copies to the peer bypass the host */
    struct gb_group *group;      /* of a job that is in step, from setup on; else NULL */

    void *shared;      /* the kernel's: made by load */
    void *backend;     /* the kernel's: made by setup */
    double max_error;  /* set by check; NaN until then */
    bool as_graph;     /* set by load: as in struct gb_backend, for this case only */
    double link_bytes; /* set by load: what a copy engine moves over a link in an iteration, or 0 */
    char details[GB_DETAILS_SIZE];

    /* The rest belongs to the functions below. */
    struct gb_buffer outputs[GB_MAX_OUTPUTS];
    int output_count;
    struct gb_allocation *allocations;
    const struct gb_runtime *runtime;
    struct gb_context *context;
};

/* One implementation of a kernel: plain C, or CUDA. */
struct gb_backend {
    /* Allocates, uploads and declares the outputs. May run the job, to size its buffers. */
    int (*setup)(struct gb_job *, struct gb_error *);
    /* Enqueues one iteration (a CPU runs it). Timed: never allocates, nor waits unless that is its subject.
     */
    int (*launch)(struct gb_job *, struct gb_error *);
    /* Untimed. Brings to the host what check and save need, from the outputs as they are now. */
    int (*fetch)(struct gb_job *, struct gb_error *);
    /* Optional: releases what gb_job_alloc did not make. Called after a failed setup too. */
    void (*teardown)(struct gb_job *);
    /* The harness records one launch as a CUDA graph and replays that. Suits many short launches. */
    bool as_graph;
};

/*
 * For a kernel whose jobs, one on each device, take part in every launch together. The harness gives them all
 * the same number of launches, and calls `invite` and `join` between load and setup.
 */
struct gb_group_hooks {
    bool has_process_each; /* otherwise the members on a host are threads of one worker */
    /* Of the first member only. */
    int (*invite)(struct gb_job *, char ticket[GB_TICKET_SIZE], struct gb_error *);
    /* Sets the group's connection. May wait for the other members. */
    int (*join)(struct gb_job *, struct gb_error *);
    /* Replaces each vote by the highest of all members', after the work already enqueued. Needs no setup. */
    int (*agree)(struct gb_job *, double votes[GB_VOTES], struct gb_error *);
    /* Waits for no other member. The job that joined may have ended. */
    void (*leave)(struct gb_group *);

    /* The rest are for members that are threads. This one makes every wait of the others fail. */
    void (*abandon)(struct gb_group *);
    /* Before the job ends: waits until no other member can touch its memory. */
    void (*withdraw)(struct gb_job *);
    /* After the window: runs one more iteration, and adds details of how the members worked together. */
    int (*observe)(struct gb_job *, const struct gb_backend *, struct gb_error *);
};

struct gb_footprint {
    double device_bytes, host_bytes;
};

struct gb_kernel {
    const char *name;
    const char *alias; /* or NULL */
    const char *summary;
    const char *unit;
    int revision; /* rises when a release changes the kernel's speed */
    const struct gb_param *params;
    int param_count;
    int size_param;        /* the one that is halved until a default case fits a small card */
    const char *suite;     /* a KEY=V,V,... that stands in when no --set applies, or NULL */
    const char *cpu_suite; /* the same on CPU devices */
    const char *rotation;  /* the same in a soak and in doctor, less the values that no card can run */
    const char *input;     /* what --input holds, in a few words; NULL if the kernel takes none */
    const char *output;    /* what --save writes; NULL with the save hook */
    bool splits;           /* honours part_begin and part_end, for strong scaling */
    bool only_by_name;     /* not in the standard suite, nor in `all` */
    bool is_latency;       /* its operations run one at a time: `cost` counts them, and times are of one */
    bool keeps_faults; /* a fault stays in all later outputs: every iteration is digested, and check explains
                        */
    double warmup_s;   /* the least warm-up on a GPU, for a load that takes seconds to lower the clocks */

    /*
     * Optional, and repeatable. Runs before any device is touched: refuses bad combinations and a bad input
     * file with GB_CAUSE_USAGE, and sets the values that follow from others or from the input.
     */
    int (*resolve)(struct gb_case *, struct gb_error *);
    /* Optional: true if the input is a header whose data lies in another file, which `path` then names. */
    bool (*data_file)(const char *input, char path[GB_PATH_SIZE]);
    /* Optional: fails with GB_CAUSE_UNSUPPORTED if a device of this capability cannot run the case. */
    int (*require)(const struct gb_case *, int major, int minor, struct gb_error *);
    /* An estimate from above for one job, where the data allows one. */
    struct gb_footprint (*footprint)(const struct gb_case *);
    /* Optional: a part needs only its share of the footprint's device memory, and this much more. */
    double (*part_overhead_bytes)(const struct gb_case *);
    /* Makes or reads the input. Fails with GB_CAUSE_UNSUPPORTED where this device cannot run the case. */
    int (*load)(struct gb_job *, struct gb_error *);
    /*
     * Optional: enqueues a new input. Such a kernel is not repeatable: wherever another's answer is digested,
     * its input is renewed and its answer checked.
     */
    int (*renew)(struct gb_job *, struct gb_error *);
    /* This job's work in one iteration, in `unit` x seconds. Called after setup. */
    double (*cost)(const struct gb_job *);
    /* Optional: the device's own ceiling in `unit`, or NaN. */
    double (*limit)(const struct gb_job *);
    /* Independent of both backends. Sets max_error and details; fails with GB_CAUSE_WRONG, on NaN too. */
    int (*check)(struct gb_job *, struct gb_error *);
    /* Optional. The parts of a split job write to one file in order. The caller checks the stream. */
    int (*save)(struct gb_job *, FILE *, struct gb_error *);
    /* Optional: makes the answer of what two parts or more have saved. The caller checks `answer`. */
    int (*join)(FILE *parts, FILE *answer, struct gb_error *);
    /* Optional: appends, with gb_append, the details that follow from the measured throughput. */
    void (*annotate)(const struct gb_case *, double throughput, char *details, size_t size);
    /* Optional: true if the case needs a peer device, and so runs on every ordered pair. */
    bool (*needs_peer)(const struct gb_case *);
    /* Optional: turns a case into another that is always run beside it, or returns false. */
    bool (*companion)(struct gb_case *);

    const struct gb_group_hooks *in_step; /* or NULL. If it `splits`, only its parts are in step */
    const struct gb_backend *cpu;         /* NULL if load refuses every case on a CPU */
    const struct gb_backend *cuda;        /* GB_IF_CUDA(&table) */
};

#ifdef GB_HAVE_CUDA
#define GB_IF_CUDA(table) (table)
#else
#define GB_IF_CUDA(table) NULL
#endif

/*
 * Memory that lives until the job ends, aligned to 256 bytes. Host memory is zeroed and placed near the
 * device; device memory is not zeroed. NULL, with `err` filled, on failure. Zero bytes is allowed.
 */
void *gb_job_alloc(struct gb_job *job, enum gb_memory memory, size_t bytes, struct gb_error *err);

/* Releases an allocation early. NULL is allowed. */
void gb_job_free(struct gb_job *job, void *data);

/* Declares part of the answer, aligned to 8 bytes. The harness poisons it with 0xff bytes and digests it. */
void gb_job_add_output(struct gb_job *job, enum gb_memory memory, void *data, size_t bytes);

/* Copies between any kinds of memory, after the work already enqueued, and waits. */
int gb_job_copy(struct gb_job *job, void *to, const void *from, size_t bytes, struct gb_error *err);

/* Enqueues one copy, or two that run at the same time. For use in launch. */
int gb_job_enqueue_copies(struct gb_job *job, const struct gb_copy *copies, int count, struct gb_error *err);

/* Waits for all enqueued work, and reports its failure. */
int gb_job_wait(struct gb_job *job, struct gb_error *err);

/* Adds one key=value, with no blanks in it, to the details column. */
void gb_job_detail(struct gb_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds the details that place a case on a roofline: one iteration's flops, and its least memory traffic. */
void gb_job_state_work(struct gb_job *job, double flops, double moved_bytes);

/* This job's [begin, end) of `total` items, cut at multiples of `step`. It may be empty. */
void gb_job_part(const struct gb_job *job, size_t total, size_t step, size_t *begin, size_t *end);

/* For resolve hooks: sets a parameter as if it were typed, leaving `given` as it is. */
int gb_case_put(struct gb_case *spec, int param, struct gb_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Turns a cudaError_t into 0, or -1 with "`doing`: the cause". Only in builds with CUDA. */
int gb_cuda_check(int status, const char *doing, struct gb_error *err);

#ifdef __cplusplus
}
#endif

#endif
