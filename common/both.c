#include "common/both.h"

#include <pthread.h>
#include <stdbool.h>

void gb_do_both(void *(*work)(void *), void *first, void *second)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, work, second) == 0;
    work(first);
    if (started)
        pthread_join(thread, NULL);
    else
        work(second);
}
