#include "tests/standin/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "common/units.h"

enum {
    LINE_SIZE = 1024,
    BAD_DESCRIPTION = 99,
};

/* A key that is not here is a mistake. */
static const char host_defaults[] =
    "site_mps=none name=own clock=real driver=current order=nvml nvml=full mps=private green=yes "
    "version=stand-in on_bus=none between_sockets=1 nccl=present nccl_stalls_after=inf";
static const char card_defaults[] =
    "cold_s=0 stall_every=0 slow_job=0 "
    "name=Stand-in_A capability=9.0 sms=132 memory=16GiB used=0 pci=next mode=default display=off mig=off "
    "ecc=on nvml_ecc=same ecc_pending=same ecc_every=0 temperature=50 throttle=0 power_limit=300 width=16 "
    "throttle_once=0 speed=1 slows_after=inf no_peer=none corrupts=none fault=none at=1 job=every from_job=1 "
    "vbios=1.0 default_power_limit=same ecc_kind=corrected integrated=no numa_node=none used_later=0 "
    "xid=none recovery=none replays=0 replays_per_s=0 fabric=none sick_after=0 nvlinks=0 nvlinks_down=0 "
    "nvlinks_to=switch nvlink_errors_per_s=0 nvlink_retrains_per_s=0 "
    "stuck_bit=none bad_sm=none slow_sm=none slow_peer=none starved_peer=none bridge=none socket=0";

static struct {
    const char *path;
    char host[LINE_SIZE];
    char cards[STANDIN_MAX_CARDS][LINE_SIZE];
    int count;
} machine;

static _Noreturn void refuse(const char *why, const char *what)
{
    fprintf(stderr, "stand-in: %s: %s\n", why, what);
    _exit(BAD_DESCRIPTION);
}

static void check_keys(const char *pairs, const char *defaults)
{
    char item[LINE_SIZE], value[LINE_SIZE];
    for (const char *cursor = pairs; gb_next_item(&cursor, ' ', item, sizeof item);) {
        item[strcspn(item, "=")] = '\0';
        if (*item && !gb_pair_text(defaults, item, value, sizeof value))
            refuse("unknown key", item);
    }
}

static void read_line(char *line)
{
    line[strcspn(line, "#\r\n")] = '\0';
    bool is_host = strncmp(line, "host", 4) == 0;
    if (!*line)
        return;
    if (!is_host && (strncmp(line, "card", 4) != 0 || machine.count == STANDIN_MAX_CARDS))
        refuse("not a host line, nor one of the first 16 card lines", line);
    const char *pairs = line + 4 + strspn(line + 4, " ");
    check_keys(pairs, is_host ? host_defaults : card_defaults);
    gb_append(is_host ? machine.host : machine.cards[machine.count++], LINE_SIZE, " ", "%s", pairs);
}

static void read_description(void)
{
    machine.path = getenv("GB_STANDIN_MACHINE");
    FILE *file = machine.path ? fopen(machine.path, "re") : NULL;
    if (!file)
        refuse("GB_STANDIN_MACHINE names no readable file", machine.path ? machine.path : "it is unset");
    for (char line[LINE_SIZE]; fgets(line, sizeof line, file);)
        read_line(line);
    fclose(file);
}

int standin_cards(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_description);
    return machine.count;
}

struct standin_text standin_text(int card, const char *key)
{
    struct standin_text value;
    bool of_host = card == STANDIN_HOST;
    if (card >= standin_cards())
        refuse("no such card for", key);
    if (!gb_pair_text(of_host ? machine.host : machine.cards[card], key, value.text, sizeof value.text) &&
        !gb_pair_text(of_host ? host_defaults : card_defaults, key, value.text, sizeof value.text))
        refuse("unknown key", key);
    for (char *blank = value.text; (blank = strchr(blank, '_'));)
        *blank = ' ';
    return value;
}

double standin_number(int card, const char *key)
{
    struct standin_text value = standin_text(card, key);
    char *end;
    double number = strtod(value.text, &end);
    if (*end && !gb_parse_bytes(value.text, &number))
        refuse("not a number", value.text);
    return number;
}

bool standin_is(int card, const char *key, const char *value)
{
    return strcmp(standin_text(card, key).text, value) == 0;
}

bool standin_names(int card, const char *key, int other)
{
    struct standin_text list = standin_text(card, key);
    char item[16], number[16];
    snprintf(number, sizeof number, "%d", other);
    for (const char *cursor = list.text; gb_next_item(&cursor, ',', item, sizeof item);)
        if (strcmp(item, number) == 0 || strcmp(item, "all") == 0)
            return true;
    return false;
}

struct standin_text standin_uuid(int card, bool of_instance)
{
    struct standin_text uuid;
    snprintf(uuid.text, sizeof uuid.text, "%s%02x0000-0000-0000-0000-000000000000",
             of_instance ? "MIG-b0" : "GPU-a0", card);
    return uuid;
}

void standin_uuid_bytes(int card, bool of_instance, char bytes[16])
{
    memset(bytes, 0, 16);
    bytes[0] = (char)(of_instance ? 0xb0 : 0xa0);
    bytes[1] = (char)card;
}

struct standin_text standin_name(int card, bool of_instance)
{
    struct standin_text name = standin_text(card, "name");
    if (of_instance)
        gb_append(name.text, sizeof name.text, " ", "MIG 1g.10gb");
    return name;
}

void standin_pci(int card, unsigned *domain, unsigned *bus)
{
    *domain = 0;
    *bus = (unsigned)card + 1;
    if (!standin_is(card, "pci", "next") && sscanf(standin_text(card, "pci").text, "%x:%x", domain, bus) != 2)
        refuse("not DOMAIN:BUS", standin_text(card, "pci").text);
}

int standin_open_beside(const char *suffix, int flags)
{
    char path[PATH_MAX];
    standin_cards();
    snprintf(path, sizeof path, "%s%s", machine.path, suffix);
    int file = open(path, flags | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        refuse("cannot write", path);
    return file;
}

void standin_note(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    int journal = standin_open_beside(".journal", O_WRONLY | O_APPEND);
    dprintf(journal, "%s\n", line);
    close(journal);
}
