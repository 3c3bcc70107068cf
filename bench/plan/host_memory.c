#include "bench/plan/host_memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"

/* `mark` comes before the group in its line of /proc/self/cgroup. */
static const struct hierarchy {
    const char *mark, *mount, *limit;
} hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max"},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"},
};

double gb_physical_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

/* A file that is absent, or says "max", sets no limit. */
static double read_limit_bytes(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    char text[32];
    double bytes = fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
    fclose(file);
    return bytes > 0 ? bytes : INFINITY;
}

/* Goes up to the mount itself, which in a container is its own group, whatever name the host gives that. */
static double lowest_limit_bytes(const char *root, const struct hierarchy *hierarchy, const char *group)
{
    double bytes = INFINITY;
    for (const char *end = strchrnul(group, '\n'); end; end = memrchr(group, '/', (size_t)(end - group))) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%.*s/%s", root, hierarchy->mount, (int)(end - group), group,
                 hierarchy->limit);
        bytes = fmin(bytes, read_limit_bytes(path));
    }
    return bytes;
}

double gb_cgroup_limit_bytes(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return INFINITY;
    double bytes = INFINITY;
    while (fgets(line, sizeof line, groups)) {
        for (size_t i = 0; i < GB_COUNT_OF(hierarchies); i++) {
            const char *mark = strstr(line, hierarchies[i].mark);
            if (mark)
                bytes = fmin(bytes,
                             lowest_limit_bytes(root, &hierarchies[i], mark + strlen(hierarchies[i].mark)));
        }
    }
    fclose(groups);
    return bytes;
}
