#include "harness/devices/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"

/* The file is never written or removed, and every user may read it, which is all that flock needs. */
static int open_lock(const char *path)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const mode_t readable = S_IRUSR | S_IRGRP | S_IROTH;
    int file = open(path, flags | O_CREAT | O_EXCL, readable);
    if (file >= 0)
        fchmod(file, readable);
    /* In a sticky folder O_CREAT is refused on another user's file. */
    return file < 0 && errno == EEXIST ? open(path, flags) : file;
}

bool gb_claim(const char *name, int *claim)
{
    static bool warned;
    const char *folder = getenv("GPUBENCH_LOCK_DIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpubench-%s.lock", folder && *folder ? folder : "/tmp", name);
    *claim = open_lock(path);
    if (*claim >= 0 && flock(*claim, LOCK_EX | LOCK_NB) == 0)
        return true;
    int cause = errno;
    gb_claim_release(*claim);
    *claim = -1;
    if (cause == EWOULDBLOCK)
        return false;
    if (!warned)
        gb_notice("cannot lock %s (%s), so another run may pick the same card; set GPUBENCH_LOCK_DIR", path,
                  strerror(cause));
    warned = true;
    return true;
}

void gb_claim_release(int claim)
{
    if (claim >= 0)
        close(claim);
}
