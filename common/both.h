/* Two pieces of work at once. */
#ifndef GB_COMMON_BOTH_H
#define GB_COMMON_BOTH_H

/* Calls `work` on each, and returns when both are done. The calls must write nothing in common. */
void gb_do_both(void *(*work)(void *), void *first, void *second);

#endif
