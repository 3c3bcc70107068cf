#include "harness/process/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"

static const double term_grace_s = 2, kill_grace_s = 20, reap_period_s = 0.005;

static bool is_executable(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool gb_can_run(const char *program)
{
    if (strchr(program, '/'))
        return is_executable(program);
    const char *cursor = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
    for (char path[PATH_MAX]; gb_next_item(&cursor, ':', path, sizeof path);) {
        gb_append(path, sizeof path, "/", "%s", program);
        if (is_executable(path))
            return true;
    }
    return false;
}

/* Runs between fork and exec, so it calls nothing that takes a lock. Returns only on failure. */
static void become_program(char *const *arguments, char *const *environment, int input, int output)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0)
        execvpe(arguments[0], arguments, environment);
}

pid_t gb_start_program(char *const *arguments, char *const *environment, int input, int output)
{
    int failure[2]; /* closed by a successful exec; else it carries errno */
    if (pipe2(failure, O_CLOEXEC) < 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        become_program(arguments, environment, input, output);
        _exit(write(failure[1], &errno, sizeof errno) < 0 ? 126 : 127);
    }
    int cause = errno;
    close(failure[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(failure[0], &cause, sizeof cause)) > 0) {
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
        pid = -1;
    }
    close(failure[0]);
    errno = cause;
    return pid;
}

pid_t gb_parent_of(pid_t pid)
{
    char path[32], line[256];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    /* "pid (name) state parent ...", where the name may hold anything. */
    const char *name_end = strrchr(line, ')');
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

bool gb_descends_from(pid_t pid, pid_t ancestor)
{
    while (pid > 1) {
        pid = gb_parent_of(pid);
        if (pid == ancestor)
            return true;
    }
    return false;
}

bool gb_handles_sigterm(pid_t pid)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)pid);
    FILE *file = fopen(line, "re");
    if (!file)
        return false;
    unsigned long long caught = 0;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "SigCgt:", strlen("SigCgt:")) == 0)
            caught = strtoull(line + strlen("SigCgt:"), NULL, 16);
    fclose(file);
    return caught >> (SIGTERM - 1) & 1;
}

bool gb_await_descendants(double timeout_s)
{
    double deadline_s = gb_now_s() + timeout_s;
    for (;;) {
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0 && errno == ECHILD)
            return true;
        if (reaped > 0)
            continue;
        if (gb_now_s() >= deadline_s)
            return false;
        gb_sleep_s(reap_period_s);
    }
}

static void signal_descendants(int number)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (gb_descends_from(pid, getpid()))
            kill(pid, number);
    }
    closedir(processes);
}

bool gb_end_descendants(void)
{
    if (gb_await_descendants(0))
        return true;
    signal_descendants(SIGTERM);
    if (gb_await_descendants(term_grace_s))
        return true;
    /* Again and again, since a process may fork while the list is being read. */
    for (double deadline_s = gb_now_s() + kill_grace_s; gb_now_s() < deadline_s;) {
        signal_descendants(SIGKILL);
        if (gb_await_descendants(0.1))
            return true;
    }
    return false;
}
