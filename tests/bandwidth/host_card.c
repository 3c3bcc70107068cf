#include "tests/bandwidth/host_card.h"

#include <string.h>

#include "kernels/registry.h"

static int alloc(struct gb_job *job, struct gb_buffer *buffer, struct gb_error *err)
{
    (void)job;
    return gb_host_alloc(buffer, err);
}

static void release(struct gb_job *job, const struct gb_buffer *buffer)
{
    (void)job;
    gb_host_release(buffer);
}

static int copy(struct gb_job *job, const struct gb_copy *copies, int count, struct gb_error *err)
{
    (void)err;
    struct host_card *card = (struct host_card *)job;
    if (count > card->most_at_once)
        card->most_at_once = count;
    for (int i = 0; i < count; i++) {
        memcpy(copies[i].to, copies[i].from, copies[i].bytes);
        if (copies[i].to == card->faulty)
            ((unsigned char *)copies[i].to)[card->faulty_offset] ^= 1;
    }
    return 0;
}

static int wait_for_nothing(struct gb_job *job, struct gb_error *err)
{
    (void)job, (void)err;
    return 0;
}

int host_card_open(struct host_card *card, const char *kernel, const char *params, struct gb_traits traits,
                   struct gb_error *err)
{
    static const struct gb_runtime runtime = {
        .alloc = alloc, .release = release, .copy = copy, .wait = wait_for_nothing};
    *card = (struct host_card){
        .job = {.spec = &card->spec, .seed = 1, .traits = traits, .part_end = 1, .runtime = &runtime}};
    gb_case_init(&card->spec, gb_kernel_find(kernel, err), false);
    if (gb_case_set_all(&card->spec, params, err) < 0 || gb_case_resolve(&card->spec, err) < 0 ||
        card->spec.kernel->load(&card->job, err) < 0)
        return -1;
    return card->spec.kernel->cpu->setup(&card->job, err);
}

int host_card_check(struct host_card *card, struct gb_error *err)
{
    const struct gb_kernel *kernel = card->spec.kernel;
    card->job.details[0] = '\0';
    if (kernel->cpu->launch(&card->job, err) < 0 || kernel->cpu->fetch(&card->job, err) < 0)
        return -1;
    return kernel->check(&card->job, err);
}

void host_card_close(struct host_card *card)
{
    gb_job_free_all(&card->job);
}
