#include "harness/trial/pool.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "common/clock.h"

enum {
    /* CUDA's default. Streams beyond it share a queue, and more queues slow a context's start. */
    HARDWARE_QUEUES = 8,
    MOST_SETTINGS = 16,
};

/* Idle workers only have their contexts to destroy. */
static const double idle_grace_s = 10;

static bool has_worker_each(enum gb_sharing sharing)
{
    return sharing == GB_SHARING_PROCESSES || sharing == GB_SHARING_MPS;
}

static void reap_workers(struct gb_pool *pool, double grace_s)
{
    for (int i = 0; i < pool->count; i++)
        if (pool->workers[i].child.pid)
            shutdown(pool->workers[i].child.socket, SHUT_RDWR);
    double deadline_s = gb_now_s() + grace_s;
    for (int i = 0; i < pool->count; i++)
        gb_child_reap(&pool->workers[i].child, deadline_s - gb_now_s());
    free(pool->workers);
    pool->workers = NULL;
    pool->count = 0;
}

void gb_pool_clear(struct gb_pool *pool, double grace_s)
{
    reap_workers(pool, grace_s);
    gb_mps_stop(pool->mps);
    pool->mps = NULL;
}

static int spawn_worker(const struct gb_pool *pool, struct gb_worker *worker, struct gb_error *err)
{
    const char *settings[MOST_SETTINGS] = {0};
    int count = 0;
    char visible[96];
    if (pool->wide)
        settings[count++] = "CUDA_DEVICE_MAX_CONNECTIONS=32";
    if (worker->device && !worker->device->is_cpu) {
        snprintf(visible, sizeof visible, "CUDA_VISIBLE_DEVICES=%s", worker->device->uuid);
        settings[count++] = visible;
        for (const char *const *setting = gb_mps_settings(pool->mps); *setting; setting++)
            if (has_worker_each(pool->sharing))
                settings[count++] = *setting;
    }
    return gb_child_spawn(&worker->child, "worker", settings, err);
}

/* Moves a running worker of the same device and number, if there is one, out of the pool into `wanted`. */
static void take_over(struct gb_pool *pool, struct gb_worker *wanted)
{
    for (int i = 0; i < pool->count; i++) {
        struct gb_worker *old = &pool->workers[i];
        if (old->device == wanted->device && old->number == wanted->number) {
            wanted->child = old->child;
            old->child.pid = 0;
        }
    }
}

static int staff(struct gb_pool *pool, const struct gb_trial *trial, struct gb_error *err)
{
    bool one_each = has_worker_each(pool->sharing);
    pool->tenants_a_worker = one_each ? 1 : trial->is_apart ? trial->tenants_a_device : trial->count;
    int count = trial->count / pool->tenants_a_worker;
    struct gb_worker *wanted = calloc((size_t)count, sizeof *wanted);
    if (!wanted)
        return gb_fail(err, GB_CAUSE_MEMORY, "out of host memory");
    for (int i = 0; i < count; i++) {
        const struct gb_tenant *first = &trial->tenants[i * pool->tenants_a_worker];
        if (one_each || trial->is_apart)
            wanted[i] = (struct gb_worker){.device = first->device, .number = first->number};
        take_over(pool, &wanted[i]);
    }
    reap_workers(pool, idle_grace_s);
    pool->workers = wanted;
    pool->count = count;
    for (int i = 0; i < count; i++)
        if (!wanted[i].child.pid && spawn_worker(pool, &wanted[i], err) < 0)
            return -1;
    return 0;
}

int gb_pool_prepare(struct gb_pool *pool, const struct gb_trial *trial, struct gb_error *err)
{
    enum gb_sharing sharing = trial->sharing;
    /* A tenant may have two streams. */
    bool wide = !has_worker_each(sharing) && 2 * trial->tenants_a_device > HARDWARE_QUEUES;
    if (sharing != pool->sharing || wide != pool->wide)
        gb_pool_clear(pool, idle_grace_s);
    pool->sharing = sharing;
    pool->wide = wide;
    if (sharing == GB_SHARING_MPS && !pool->mps) {
        pool->mps = gb_mps_start(pool->selection, pool->mps_percent, err);
        if (!pool->mps)
            return -1;
    }
    return trial->tenants[0].spec ? staff(pool, trial, err) : 0;
}

struct gb_worker *gb_pool_worker(const struct gb_pool *pool, int tenant)
{
    return &pool->workers[tenant / pool->tenants_a_worker];
}
