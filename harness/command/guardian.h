/*
 * What the coordinator and the guardian of one copy of the user's command say to each other:
 * order and arguments >, < READY, go >, < STARTED, < ENDED. FAILED may replace any report, and is the last.
 * After a copy that has left no process behind, the guardian takes another order.
 */
#ifndef GB_HARNESS_COMMAND_GUARDIAN_H
#define GB_HARNESS_COMMAND_GUARDIAN_H

#include <limits.h>
#include <sys/types.h>

#include "harness/devices/placement.h"
#include "harness/mps/control.h"

enum {
    GB_CHILD_ARGUMENT_BYTES = 128 * 1024,
    GB_CHILD_SETTINGS = 15,
};

/* Followed by one message with the arguments, each ending in a zero byte. */
struct gb_child_order {
    size_t argument_bytes, setting_bytes;
    char settings[PATH_MAX +
                  1024]; /* of the environment, as gb_environment_with takes them; spelled likewise */
    char log[PATH_MAX];
    char directory[PATH_MAX];            /* "" to stay in the coordinator's */
    char mps_folder[GB_MPS_FOLDER_SIZE]; /* "" outside MPS */
    struct gb_place place;
    bool is_neighbour; /* so it is stopped at work, and its other processes get a moment to end by themselves
                        */
};

enum gb_child_stage {
    GB_CHILD_ORDERED,
    GB_CHILD_READY,
    GB_CHILD_STARTED,
    GB_CHILD_ENDED,
    GB_CHILD_FAILED,
};

/* Each report holds all that is known so far. */
struct gb_child_report {
    enum gb_child_stage stage;
    struct gb_place place; /* as it was bound */
    pid_t pid;
    double start_s, end_s;
    double cpu_s; /* of the copy, and the processes that it waited for */
    int wait_status;
    bool left_processes;
    struct gb_error error;
};

#endif
