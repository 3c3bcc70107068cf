#include "tests/jobs/jobs.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const struct gb_device jobs_cards[2] = {
    {.label = "gpu0", .uuid = "GPU-aaaa", .usable = true},
    {.label = "gpu1", .uuid = "GPU-bbbb", .usable = true, .index = 1},
};
const struct gb_selection jobs_selection = {.devices = {&jobs_cards[0], &jobs_cards[1]}, .count = 2};

bool jobs_is_guardian(int argc, char **argv)
{
    return argc == 3 && strcmp(argv[1], GB_ROLE_FLAG) == 0;
}

int jobs_set_up(void **state)
{
    (void)state;
    static char search[16 * PATH_MAX];
    if (!*search)
        snprintf(search, sizeof search, "%s", shell("printf %%s \"$ROOT/tests/jobs/bin:$PATH\"").out);
    setenv("PATH", search, 1);
    assert_exit(shell("rm -rf ./*"), 0);
    setenv("FAKE_MPS_JOURNAL", scratch_write("journal", ""), 1);
    unsetenv("FAKE_MPS");
    return chdir(scratch_path("."));
}

const char *jobs_read(const char *path)
{
    struct shell_result result = shell("cat '%s'", path);
    assert_exit(result, 0);
    return result.out;
}

void jobs_await(const char *condition)
{
    if (shell("until %s; do ((SECONDS < 60)) || exit 1; sleep 0.05; done", condition).status != 0)
        fail_msg("never came true: %s", condition);
}

pid_t jobs_fork(void (*body)(void))
{
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    body();
    for (;;)
        pause();
}

void jobs_kill(pid_t coordinator, int signal)
{
    assert_int_equal(kill(coordinator, signal), 0);
    assert_int_equal(waitpid(coordinator, NULL, 0), coordinator);
}
