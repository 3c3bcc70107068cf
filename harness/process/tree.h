/* Outside programs, and the trees of processes that grow from them. */
#ifndef GB_HARNESS_PROCESS_TREE_H
#define GB_HARNESS_PROCESS_TREE_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether execvp would find this name, with or without a slash, and be allowed to run it. */
bool gb_can_run(const char *program);

/*
 * Starts a program, with no shell, in a session of its own and with every signal at its default. It is killed
 * if the caller dies. `output` takes both of its streams. Returns -1, with errno set, if it could not be run.
 */
pid_t gb_start_program(char *const *arguments, char *const *environment, int input, int output);

/* 0 if the process has gone. */
pid_t gb_parent_of(pid_t pid);

bool gb_descends_from(pid_t pid, pid_t ancestor);

/* Whether the process has a handler for SIGTERM. */
bool gb_handles_sigterm(pid_t pid);

/* In a guardian: reaps its children for up to `timeout_s`. True once no process is left below it. */
bool gb_await_descendants(double timeout_s);

/* In a guardian: SIGTERM to every process below it, soon SIGKILL. False if one is stuck in the kernel. */
bool gb_end_descendants(void);

#endif
