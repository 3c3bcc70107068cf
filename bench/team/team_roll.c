#include "bench/team/team_roll.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/clock.h"
#include "harness/child.h"
#include "harness/signals.h"

static const double retry_s = 0.01;
static const double answer_s = 2; /* for a rank that is connected to do its part */

/* What a rank says, and then hears of each rank that answered. */
struct answer {
    uint64_t local_rank, word;
};

struct roll {
    const struct gb_team *team;
    struct sockaddr_un address;
    int socket;
    double deadline_s;
    struct answer *answers;
    int count;
};

static bool is_in_time(const struct roll *roll)
{
    return gb_now_s() < roll->deadline_s && !gb_stop_signal();
}

/* Anybody on the host can reach the address. */
static bool is_own_user(int socket)
{
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
}

/* Returns the socket of a rank whose answer has been added, or -1. */
static int hear_one(struct roll *roll)
{
    struct pollfd caller = {.fd = roll->socket, .events = POLLIN};
    int socket = poll(&caller, 1, 100) > 0 ? accept4(roll->socket, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (socket < 0)
        return -1;
    struct answer *answer = &roll->answers[roll->count];
    if (is_own_user(socket) && gb_receive(socket, answer, sizeof *answer, answer_s) == sizeof *answer) {
        roll->count++;
        return socket;
    }
    close(socket);
    return -1;
}

static void lead(struct roll *roll)
{
    int size = roll->team->local_size;
    int *sockets = calloc((size_t)size, sizeof *sockets);
    if (sockets && bind(roll->socket, (struct sockaddr *)&roll->address, sizeof roll->address) == 0 &&
        listen(roll->socket, size) == 0) {
        while (roll->count < size && is_in_time(roll)) {
            int next = roll->count;
            sockets[next] = hear_one(roll);
        }
        for (int i = 1; i < roll->count; i++) {
            gb_send(sockets[i], roll->answers, (size_t)roll->count * sizeof *roll->answers);
            close(sockets[i]);
        }
    }
    free(sockets);
}

static void follow(struct roll *roll, double patience_s)
{
    while (connect(roll->socket, (struct sockaddr *)&roll->address, sizeof roll->address) < 0) {
        if (!is_in_time(roll))
            return;
        gb_sleep_s(retry_s);
    }
    if (!is_own_user(roll->socket) || !gb_send(roll->socket, roll->answers, sizeof *roll->answers))
        return;
    size_t capacity = (size_t)roll->team->local_size * sizeof *roll->answers;
    ssize_t bytes = gb_receive(roll->socket, roll->answers, capacity, patience_s + answer_s);
    if (bytes > 0)
        roll->count = (int)((size_t)bytes / sizeof *roll->answers);
}

bool gb_team_call_roll(const struct gb_team *team, uint64_t *words, double patience_s)
{
    struct roll roll = {.team = team,
                        .address.sun_family = AF_UNIX,
                        .socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                        .deadline_s = gb_now_s() + patience_s,
                        .answers = calloc((size_t)team->local_size, sizeof *roll.answers)};
    snprintf(roll.address.sun_path + 1, sizeof roll.address.sun_path - 1, "gpubench-%u-%d-%s",
             (unsigned)geteuid(), team->local_size, team->launch);
    if (roll.socket >= 0 && roll.answers) {
        roll.answers[roll.count++] = (struct answer){(uint64_t)team->local_rank, words[team->local_rank]};
        if (team->local_rank == 0)
            lead(&roll);
        else
            follow(&roll, patience_s);
    }
    for (int i = 0; roll.answers && i < roll.count; i++)
        if (roll.answers[i].local_rank < (uint64_t)team->local_size)
            words[roll.answers[i].local_rank] = roll.answers[i].word;
    if (roll.socket >= 0)
        close(roll.socket);
    free(roll.answers);
    return roll.count == team->local_size;
}
