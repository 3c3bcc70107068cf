/* How a failure travels: whoever detects it describes it once, with a remedy; callers pass -1 up. */
#ifndef GB_COMMON_ERROR_H
#define GB_COMMON_ERROR_H

/* The highest that applies to a run is its exit status. */
enum gb_exit {
    GB_EXIT_OK = 0,
    GB_EXIT_PROBLEM = 1,
    GB_EXIT_USAGE = 2,
    GB_EXIT_DEVICE = 3,
    GB_EXIT_WRONG = 4,
    GB_EXIT_COMMAND = 5,
    GB_EXIT_SIGNAL = 128,
};

enum gb_cause {
    GB_CAUSE_FAULT,       /* a device, driver or system call failed */
    GB_CAUSE_USAGE,       /* bad options, or a file that cannot be read or written */
    GB_CAUSE_UNSUPPORTED, /* this device or node lacks what the case needs */
    GB_CAUSE_MEMORY,      /* the case does not fit */
    GB_CAUSE_UNAVAILABLE, /* the device is absent, prohibited or held by another process */
    GB_CAUSE_TIMEOUT,
    GB_CAUSE_WRONG,       /* an answer failed its check */
    GB_CAUSE_COMMAND,     /* the user's own command failed */
    GB_CAUSE_INTERRUPTED, /* stopped by a signal, or because another tenant failed */
};

enum {
    GB_MESSAGE_SIZE = 640
};

/* Each thread owns its own. The message is one line with no full stop. */
struct gb_error {
    enum gb_cause cause;
    char message[GB_MESSAGE_SIZE];
};

/* The arguments may include err->message, to add context to a failure. */
void gb_describe(struct gb_error *err, enum gb_cause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Describes a failure and yields -1. A macro, so that static analysis sees the value. */
#define gb_fail(err, cause, ...) (gb_describe(err, cause, __VA_ARGS__), -1)

enum gb_exit gb_exit_for(enum gb_cause cause);

/* Prints "gpubench: ..." and a newline on standard error. */
void gb_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
