/* The one clock that every process of a run measures by. */
#ifndef GB_COMMON_CLOCK_H
#define GB_COMMON_CLOCK_H

/* Monotonic, and comparable between the processes of one host. */
double gb_now_s(void);

/* A signal may end it early. */
void gb_sleep_s(double duration_s);

#endif
