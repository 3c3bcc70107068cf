#include "harness/worker/tenant.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/socket.h>

#include "common/text.h"
#include "harness/cuda/sharing.h"
#include "harness/process/child.h"
#include "harness/worker/in_step.h"
#include "harness/worker/pipeline.h"

static void send_report(const struct gb_tenant_thread *thread, struct gb_report *report,
                        enum gb_report_kind kind)
{
    report->kind = kind;
    report->tenant = thread->order.tenant;
    /* If the coordinator has gone, the worker's main thread finds out and stops us. */
    gb_send(GB_PARENT_SOCKET, report, sizeof *report);
}

static void send_kind(const struct gb_tenant_thread *thread, enum gb_report_kind kind)
{
    send_report(thread, &(struct gb_report){0}, kind);
}

/* Waits for an order that comes later than `done`, and returns it. */
static enum gb_order_kind await_order(struct gb_tenant_thread *thread, enum gb_order_kind done)
{
    while (thread->latest <= (int)done)
        sem_wait(&thread->ordered);
    return thread->latest;
}

static int find_cards(struct gb_order *order, struct gb_error *err)
{
#ifdef GB_HAVE_CUDA
    struct gb_target *target = &order->setup.target;
    if (order->spec.on_cpu)
        return 0;
    if (gb_cuda_find_card(order->uuid, &target->ordinal, err) < 0)
        return -1;
    return target->peer_ordinal < 0 ? 0 : gb_cuda_find_card(order->peer_uuid, &target->peer_ordinal, err);
#else
    (void)order, (void)err;
    return 0;
#endif
}

/* Both are silent: a client that cannot reach its daemon does without, and one that finds one joins it. */
static int prove_sharing(const struct gb_order *order, struct gb_readiness *ready, struct gb_error *err)
{
    int under_mps = 0;
#ifdef GB_HAVE_CUDA
    if (!order->spec.on_cpu)
        under_mps = gb_cuda_under_mps(order->setup.target.ordinal);
#endif
    bool wants_mps = order->sharing == GB_SHARING_MPS;
    bool matters = wants_mps || order->sharing == GB_SHARING_PROCESSES;
    if (matters && under_mps < 0)
        gb_copy_text(ready->warning, sizeof ready->warning,
                     "the sharing mode is unproved: drivers before 545 cannot tell MPS from time-slicing");
    else if (matters && under_mps != wants_mps)
        return gb_fail(
            err, GB_CAUSE_UNSUPPORTED, "%s",
            wants_mps ? "the tenant did not attach to the private MPS daemon, so this would not be MPS"
                      : "the tenant landed under the site's MPS daemon, so this would not be time-slicing");
    if (under_mps > 0 && !wants_mps)
        gb_copy_text(ready->warning, sizeof ready->warning, "ran under the site's MPS daemon");
    return 0;
}

static int stop_early(struct gb_error *err)
{
    return gb_fail(err, GB_CAUSE_INTERRUPTED, "stopped before its window closed");
}

static int open_member(struct gb_tenant_thread *thread, struct gb_instance *instance, struct gb_error *err)
{
    struct gb_order *order = &thread->order;
    if (!order->spec.kernel->in_step->has_process_each)
        order->setup.group = &thread->team;
    if (gb_instance_load(instance, &order->spec, &order->setup, err) < 0)
        return -1;
    struct gb_report report = {.group = *instance->job.group};
    send_report(thread, &report, GB_REPORT_OPENED);
    if (await_order(thread, GB_ORDER_START) == GB_ORDER_INVITE) {
        if (order->spec.kernel->in_step->invite(&instance->job, report.group.ticket, err) < 0)
            return -1;
        send_report(thread, &report, GB_REPORT_INVITED);
    }
    /* It tries even if a STOP has followed, or a failure that all would meet might be put down to the first.
     */
    await_order(thread, GB_ORDER_INVITE);
    if (!thread->was_told_to_join)
        return stop_early(err);
    if ((order->group.size > 0 && gb_in_step_join(instance, &order->group, err) < 0) ||
        gb_instance_set_up(instance, err) < 0)
        return -1;
    return gb_in_step_confirm(instance, err);
}

static int open_instance(struct gb_tenant_thread *thread, struct gb_instance *instance, struct gb_error *err)
{
    const struct gb_order *order = &thread->order;
    return order->is_in_step ? open_member(thread, instance, err)
                             : gb_instance_open(instance, &order->spec, &order->setup, err);
}

static int get_ready(struct gb_tenant_thread *thread, struct gb_instance *instance, struct gb_error *err)
{
    struct gb_order *order = &thread->order;
    struct gb_report report = {.ready.place = order->place};
    struct gb_readiness *ready = &report.ready;
    gb_place_bind(thread->topology, &ready->place);
    if (find_cards(order, err) < 0 || open_instance(thread, instance, err) < 0 ||
        prove_sharing(order, ready, err) < 0 || gb_instance_check(instance, err) < 0)
        return -1;

    const struct gb_job *job = &instance->job;
    const struct gb_kernel *kernel = order->spec.kernel;
    const struct gb_buffer *pinned = gb_job_largest_held(job, GB_MEMORY_PINNED);
    if (pinned)
        gb_place_confirm(thread->topology, &ready->place, pinned->data, pinned->bytes);
    ready->cost = kernel->cost(job);
    if (!(ready->cost > 0))
        return gb_fail(err, GB_CAUSE_UNSUPPORTED,
                       "its part is empty: the case is too small for so many devices");
    ready->limit = kernel->limit ? kernel->limit(job) : NAN;
    ready->max_error = job->max_error;
    ready->sms = job->traits.sms;
    gb_copy_text(ready->details, sizeof ready->details, job->details);
    send_report(thread, &report, GB_REPORT_READY);
    return 0;
}

static int save_answer(const struct gb_tenant_thread *thread, struct gb_instance *instance,
                       struct gb_error *err)
{
    FILE *file = fopen(thread->order.save_path, "ae");
    if (!file)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot write the --save file: %s", strerror(errno));
    int status = instance->spec.kernel->save(&instance->job, file, err);
    bool lost = ferror(file);
    if ((fclose(file) != 0 || lost) && status == 0)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot write the --save file: %s", strerror(errno));
    if (status == 0)
        send_kind(thread, GB_REPORT_SAVED);
    return status;
}

/* A coordinator that is slow to listen must not slow the tenant: what cannot be sent goes with the next. */
static int report_batch(struct gb_tenant_thread *thread, struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_report report = {.kind = GB_REPORT_PROGRESS, .tenant = thread->order.tenant};
    if (gb_pipeline_complete(pipeline, &report.progress, err) < 0)
        return -1;
    report.progress.iterations += thread->unreported;
    size_t bytes =
        offsetof(struct gb_report, progress.times_s) + (size_t)report.progress.time_count * sizeof(float);
    bool sent = send(GB_PARENT_SOCKET, &report, bytes, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
    thread->unreported = sent ? 0 : report.progress.iterations;
    return 0;
}

static int run_while(struct gb_tenant_thread *thread, enum gb_order_kind order, struct gb_pipeline *pipeline,
                     struct gb_error *err)
{
    while (thread->latest == (int)order)
        if (gb_pipeline_fill(pipeline, err) < 0 || report_batch(thread, pipeline, err) < 0)
            return -1;
    while (pipeline->completed < pipeline->enqueued)
        if (report_batch(thread, pipeline, err) < 0)
            return -1;
    return 0;
}

static int recheck(const struct gb_tenant_thread *thread, struct gb_instance *instance, struct gb_error *err)
{
    return thread->order.is_unrepeatable ? gb_instance_check(instance, err)
                                         : gb_instance_recheck(instance, err);
}

static int run_until_stopped(struct gb_tenant_thread *thread, struct gb_pipeline *pipeline,
                             struct gb_error *err)
{
    if (run_while(thread, GB_ORDER_GO, pipeline, err) < 0)
        return -1;
    if (thread->latest == GB_ORDER_STOP)
        return 0;
    if (recheck(thread, pipeline->instance, err) < 0)
        return -1;
    send_kind(thread, GB_REPORT_RECHECKED);
    /* The others are rechecked under the same load as this one was. A peer's check copies from this card. */
    pipeline->takes_turns = pipeline->instance->job.link_bytes > 0;
    return run_while(thread, GB_ORDER_RECHECK, pipeline, err);
}

static int run_lap(struct gb_tenant_thread *thread, struct gb_pipeline *pipeline, long iterations,
                   struct gb_error *err)
{
    int status = gb_pipeline_begin_lap(pipeline, iterations, err);
    while (status == 0 && (pipeline->lap_left > 0 || pipeline->completed < pipeline->enqueued))
        status = gb_pipeline_fill(pipeline, err) < 0 ? -1 : report_batch(thread, pipeline, err);
    thread->owed = pipeline->lap_left;
    return status;
}

/* The group runs until the window of every host has closed. */
static int run_in_step(struct gb_tenant_thread *thread, struct gb_pipeline *pipeline, struct gb_error *err)
{
    struct gb_instance *instance = pipeline->instance;
    struct gb_lap lap = {0};
    do {
        if (thread->latest == GB_ORDER_STOP) {
            gb_in_step_give_up(instance, 0);
            return stop_early(err);
        }
        if (gb_in_step_plan_lap(instance, thread->latest == GB_ORDER_GO, &lap, err) < 0 ||
            run_lap(thread, pipeline, lap.iterations, err) < 0)
            return -1;
    } while (lap.iterations > 0);
    struct gb_report report = {0};
    if (recheck(thread, instance, err) < 0 || gb_in_step_observe(instance, report.ready.details, err) < 0 ||
        gb_in_step_confirm(instance, err) < 0)
        return -1;
    send_report(thread, &report, GB_REPORT_RECHECKED);
    return 0;
}

static int serve(struct gb_tenant_thread *thread, struct gb_instance *instance, struct gb_error *err)
{
    if (get_ready(thread, instance, err) < 0)
        return -1;
    if (await_order(thread, GB_ORDER_JOIN) == GB_ORDER_SAVE && save_answer(thread, instance, err) < 0)
        return -1;
    await_order(thread, GB_ORDER_SAVE);
    const struct gb_order *order = &thread->order;
    bool vouches_for_all = order->digests_all || order->spec.kernel->keeps_faults;
    struct gb_pipeline pipeline = {.instance = instance,
                                   .digests_all = vouches_for_all && !order->is_unrepeatable,
                                   .checks_all = vouches_for_all && order->is_unrepeatable,
                                   .takes_turns =
                                       instance->job.link_bytes > 0 && order->sharing != GB_SHARING_NONE};
    return order->is_in_step ? run_in_step(thread, &pipeline, err)
                             : run_until_stopped(thread, &pipeline, err);
}

/* After a fault nothing more can be sent, and an interrupted member has had its last vote. */
static bool must_tell_group(const struct gb_instance *instance, enum gb_cause cause)
{
    return instance->backend && instance->job.group && cause != GB_CAUSE_FAULT &&
           cause != GB_CAUSE_INTERRUPTED;
}

void *gb_tenant_answer_roll_call(void *address)
{
    const struct gb_tenant_thread *thread = address;
    send_kind(thread, GB_REPORT_PROCESS_ANSWERS);
#ifdef GB_HAVE_CUDA
    if (!thread->order.spec.on_cpu && !gb_cuda_card_answers(thread->order.uuid))
        return NULL;
#endif
    send_kind(thread, GB_REPORT_CARD_ANSWERS);
    return NULL;
}

void *gb_tenant_main(void *address)
{
    struct gb_tenant_thread *thread = address;
    struct gb_instance instance = {0};
    struct gb_report report = {0};
    if (serve(thread, &instance, &report.error) < 0) {
        send_report(thread, &report, GB_REPORT_FAILED);
        if (thread->team.connection || must_tell_group(&instance, report.error.cause))
            gb_in_step_give_up(&instance, thread->owed);
    }
    await_order(thread, GB_ORDER_RECHECK); /* nobody frees while another's window may be open */
    if (thread->team.connection)
        thread->team.hooks->withdraw(&instance.job);
    gb_in_step_leave(&thread->team);
    gb_instance_close(&instance);
#ifdef GB_HAVE_CUDA
    if (thread->order.setup.target.partition)
        gb_green_destroy(thread->order.setup.target.partition);
#endif
    send_kind(thread, GB_REPORT_DONE);
    return NULL;
}
