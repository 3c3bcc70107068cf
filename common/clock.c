#include "common/clock.h"

#include <time.h>

double gb_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void gb_sleep_s(double duration_s)
{
    time_t whole_s = (time_t)duration_s;
    struct timespec pause = {whole_s, (long)((duration_s - (double)whole_s) * 1e9)};
    nanosleep(&pause, NULL);
}
