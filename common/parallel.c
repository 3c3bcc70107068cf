#include "common/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>

struct task {
    void (*work)(void *context, struct gb_piece piece);
    void *context;
    struct gb_piece piece;
    pthread_t thread;
    bool has_thread;
};

static void *run_task(void *address)
{
    const struct task *task = address;
    task->work(task->context, task->piece);
    return NULL;
}

static int count_pieces(size_t bytes)
{
    cpu_set_t cores;
    size_t most = bytes / GB_LEAST_PIECE_BYTES;
    if (most < 2 || sched_getaffinity(0, sizeof cores, &cores) < 0)
        return 1;
    int count = CPU_COUNT(&cores) < GB_MOST_PIECES ? CPU_COUNT(&cores) : GB_MOST_PIECES;
    return most < (size_t)count ? (int)most : count;
}

void gb_for_pieces(size_t bytes, void (*work)(void *context, struct gb_piece piece), void *context)
{
    const size_t huge_page_bytes = 2 << 20;
    int count = count_pieces(bytes);
    size_t step = bytes / (size_t)count / huge_page_bytes * huge_page_bytes;
    struct task tasks[GB_MOST_PIECES];
    for (int i = 0; i < count; i++) {
        size_t begin = (size_t)i * step;
        tasks[i] = (struct task){work, context, {i, begin, i == count - 1 ? bytes : begin + step}, 0, false};
        tasks[i].has_thread = i > 0 && pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) == 0;
    }
    for (int i = 0; i < count; i++)
        if (tasks[i].has_thread)
            pthread_join(tasks[i].thread, NULL);
        else
            run_task(&tasks[i]);
}

struct setting {
    char *data;
    int value;
};

static void set_piece(void *context, struct gb_piece piece)
{
    const struct setting *setting = context;
    memset(setting->data + piece.begin, setting->value, piece.end - piece.begin);
}

void gb_set_bytes(void *data, int value, size_t bytes)
{
    gb_for_pieces(bytes, set_piece, &(struct setting){data, value});
}
