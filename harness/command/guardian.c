/* The guardian of one copy of the user's command. It times the copy, so a busy coordinator costs nothing. */
#include "harness/command/guardian.h"

#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "harness/process/guardian.h"
#include "harness/process/tree.h"

/* Python's multiprocessing, for one, has a process that ends just after the program. */
static const double longest_linger_s = 1;
static const double client_grace_s = 2;

struct guarded {
    struct gb_child_order order;
    struct gb_child_report report;
    char argument_text[GB_CHILD_ARGUMENT_BYTES];
    char **arguments, **environment;
    int input, log;
    struct gb_topology *topology; /* kept from copy to copy: reading it takes longer than a short one runs */
};

static void announce(struct guarded *command, enum gb_child_stage stage)
{
    command->report.stage = stage;
    gb_send(GB_PARENT_SOCKET, &command->report, sizeof command->report);
}

/* The copy inherits this process's cores, memory policy and directory. */
static int prepare(struct guarded *command, struct gb_error *err)
{
    const struct gb_child_order *order = &command->order;
    command->arguments =
        calloc(argz_count(command->argument_text, order->argument_bytes) + 1, sizeof(char *));
    char *settings[GB_CHILD_SETTINGS + 1];
    argz_extract(order->settings, order->setting_bytes, settings);
    command->environment = gb_environment_with((const char *const *)settings);
    if (!command->arguments || !command->environment)
        return gb_fail(err, GB_CAUSE_FAULT, "out of memory");
    argz_extract(command->argument_text, order->argument_bytes, command->arguments);
    command->log = open(order->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (command->log < 0)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot write %s: %s", order->log, strerror(errno));
    if (*order->directory && chdir(order->directory) < 0)
        return gb_fail(err, GB_CAUSE_USAGE, "cannot enter %s: %s", order->directory, strerror(errno));
    if (!command->topology && !(command->topology = gb_topology_open_cores(err)))
        return -1;
    command->report.place = order->place;
    gb_place_bind(command->topology, &command->report.place);
    return 0;
}

/* False if the guardian was dismissed first. */
static bool await_end(struct gb_child_report *report)
{
    while (gb_guardian_await_child()) {
        report->end_s = gb_now_s();
        struct rusage used;
        for (pid_t pid; (pid = wait4(-1, &report->wait_status, WNOHANG, &used)) > 0;) {
            report->cpu_s += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                             1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
            if (pid == report->pid)
                return true;
        }
    }
    return false;
}

/* A coordinator that has dismissed us, or got the same signal, reads no report: any other stop is a fault. */
static int run(struct guarded *command, struct gb_error *err)
{
    if (prepare(command, err) < 0)
        return -1;
    announce(command, GB_CHILD_READY);
    char go;
    if (!gb_guardian_receive(&go, sizeof go))
        return gb_fail(err, GB_CAUSE_FAULT, "its guardian process was stopped before it started");
    command->report.start_s = gb_now_s();
    command->report.pid =
        gb_start_program(command->arguments, command->environment, command->input, command->log);
    if (command->report.pid < 0) {
        int cause = errno;
        return gb_fail(err, GB_CAUSE_COMMAND, "cannot run %s: %s", command->arguments[0],
                       cause == ENOENT && gb_can_run(command->arguments[0])
                           ? "its interpreter is missing; check its #! line, also for Windows line ends"
                           : strerror(cause));
    }
    announce(command, GB_CHILD_STARTED);
    if (!await_end(&command->report))
        return gb_fail(err, GB_CAUSE_FAULT, "its guardian process was stopped");
    double linger_s = fmin(command->report.end_s - command->report.start_s, longest_linger_s);
    command->report.left_processes = !gb_await_descendants(command->order.is_neighbour ? linger_s : 0);
    return 0;
}

/*
 * The server's way of ending a busy client can raise Xid 31, so one that handles SIGTERM gets to end by
 * itself. That is safe only for a neighbour, whose server has no other work left for a bad handler to hang.
 */
static void ask_clients_to_end(const char *mps_folder)
{
    pid_t clients[GB_MPS_MAX_CLIENTS];
    int count = gb_mps_clients(mps_folder, clients, GB_MPS_MAX_CLIENTS), asked = 0;
    for (int i = 0; i < count; i++)
        if (gb_descends_from(clients[i], getpid()) && gb_handles_sigterm(clients[i]) &&
            kill(clients[i], SIGTERM) == 0)
            clients[asked++] = clients[i];
    double deadline_s = gb_now_s() + client_grace_s;
    for (int i = 0; i < asked; i++)
        while (gb_descends_from(clients[i], getpid()) && gb_now_s() < deadline_s)
            gb_await_descendants(0.02);
}

/* Returns whether it can take another. */
static bool guard_copy(struct guarded *command)
{
    if (!gb_guardian_receive(&command->order, sizeof command->order) ||
        !gb_guardian_receive(command->argument_text, command->order.argument_bytes))
        return false;
    command->report = (struct gb_child_report){0};
    announce(command, run(command, &command->report.error) < 0 ? GB_CHILD_FAILED : GB_CHILD_ENDED);
    if (*command->order.mps_folder && !gb_await_descendants(0)) {
        if (command->order.is_neighbour)
            ask_clients_to_end(command->order.mps_folder);
        gb_mps_terminate_clients(command->order.mps_folder, getpid());
    }
    close(command->log);
    free(command->arguments);
    free(command->environment);
    return command->report.stage == GB_CHILD_ENDED && !command->report.left_processes;
}

static void guard_command(void)
{
    static struct guarded command;
    command.log = -1;
    command.input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (guard_copy(&command))
        continue;
    gb_topology_close(command.topology);
}

int gb_command_guardian_main(void)
{
    return gb_guardian_play(guard_command);
}
