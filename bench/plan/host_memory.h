/*
 * How much host memory a run can have. Beyond it, the kernel would grant more and then kill someone for it.
 */
#ifndef GB_BENCH_PLAN_HOST_MEMORY_H
#define GB_BENCH_PLAN_HOST_MEMORY_H

double gb_physical_bytes(void);

/*
 * The lowest memory limit of this process's cgroup and those above it, as Slurm and containers set them, or
 * infinity. `root` is put before /proc and /sys: "" for this host.
 */
double gb_cgroup_limit_bytes(const char *root);

#endif
