#include "live/launcher/cgroup.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/system.h"

/* The kernel's default period, and its bounds on a quota. */
#define PERIOD_US 100000
#define LEAST_QUOTA_US 1000
#define MOST_QUOTA_US (INT64_C(1) << 40)

static bool path_of(const struct tq_cgroup *cgroup, int controller, const char *file,
                    char path[PATH_MAX])
{
    const char *parent = cgroup->parents[controller];
    if (parent && snprintf(path, PATH_MAX, "%s/%s/%s", parent, cgroup->name, file) < PATH_MAX)
        return true;
    errno = ENOENT;
    return false;
}

static bool set(const struct tq_cgroup *cgroup, int controller, const char *file, const char *text)
{
    char path[PATH_MAX];
    return path_of(cgroup, controller, file, path) && tq_write_small_file(path, text);
}

static bool set_number(const struct tq_cgroup *cgroup, int controller, const char *file,
                       int64_t number)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%lld", (long long)number);
    return set(cgroup, controller, file, text);
}

/* The sum of the numbers after `key` and, unless it is NULL, `other_key`. */
static int64_t get(const struct tq_cgroup *cgroup, int controller, const char *file,
                   const char *key, const char *other_key)
{
    char path[PATH_MAX], text[4096];
    if (!path_of(cgroup, controller, file, path) || !tq_read_small_file(path, text, sizeof text))
        return -1;
    return tq_number_after(text, key) + tq_max(0, other_key ? tq_number_after(text, other_key) : 0);
}

bool tq_cgroup_has_own_folder(const struct tq_cgroup *cgroup, int controller)
{
    const char *parent = cgroup->parents[controller];
    for (int c = 0; parent && c < controller; c++)
        if (cgroup->parents[c] && strcmp(cgroup->parents[c], parent) == 0)
            return false;
    return parent;
}

bool tq_cgroup_make(const struct tq_cgroup *cgroup)
{
    char path[PATH_MAX];
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++)
        if (tq_cgroup_has_own_folder(cgroup, c) &&
            (!path_of(cgroup, c, "", path) || (mkdir(path, 0755) != 0 && errno != EEXIST)))
            return false;
    return true;
}

static bool limit_cores(const struct tq_cgroup *cgroup, int64_t millicores)
{
    int64_t quota_us = tq_max(millicores * (PERIOD_US / TQ_MILLI), LEAST_QUOTA_US);
    const char *file = cgroup->is_v2 ? "cpu.max" : "cpu.cfs_quota_us";
    /* v1 refuses a quota above its parent's, which then holds anyway. */
    return set_number(cgroup, TQ_CONTROLS_CORES, file, tq_min(quota_us, MOST_QUOTA_US)) ||
           errno == EINVAL;
}

/* The files for swap are missing where the kernel does not count it. */
static bool limit_memory(const struct tq_cgroup *cgroup, int64_t bytes)
{
    const int memory = TQ_CONTROLS_MEMORY;
    if (!set_number(cgroup, memory, cgroup->is_v2 ? "memory.max" : "memory.limit_in_bytes", bytes))
        return false;
    if (cgroup->is_v2) {
        set(cgroup, memory, "memory.swap.max", "0");
        set(cgroup, memory, "memory.oom.group", "1");
    } else if (!set_number(cgroup, memory, "memory.memsw.limit_in_bytes", bytes)) {
        set(cgroup, memory, "memory.swappiness", "0");
    }
    return true;
}

bool tq_cgroup_limit(const struct tq_cgroup *cgroup, int64_t millicores, int64_t memory_mib)
{
    if (millicores && cgroup->parents[TQ_CONTROLS_CORES] && !limit_cores(cgroup, millicores))
        return false;
    return !memory_mib || !cgroup->parents[TQ_CONTROLS_MEMORY] ||
           limit_memory(cgroup, tq_min(memory_mib, INT64_MAX / TQ_MIB) * TQ_MIB);
}

bool tq_cgroup_join(const struct tq_cgroup *cgroup)
{
    /* A thread that moves itself is spared the kernel's global lock, which takes milliseconds. */
    const char *file = cgroup->is_v2 ? "cgroup.procs" : "tasks";
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++)
        if (tq_cgroup_has_own_folder(cgroup, c) && !set(cgroup, c, file, "0"))
            return false;
    return true;
}

bool tq_cgroup_freeze(const struct tq_cgroup *cgroup, bool is_frozen)
{
    if (cgroup->is_v2)
        return set(cgroup, TQ_CONTROLS_FREEZING, "cgroup.freeze", is_frozen ? "1" : "0");
    return set(cgroup, TQ_CONTROLS_FREEZING, "freezer.state", is_frozen ? "FROZEN" : "THAWED");
}

static int remove_if_folder(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)walk;
    return kind == FTW_DP ? rmdir(path) : 0;
}

bool tq_cgroup_remove(const struct tq_cgroup *cgroup)
{
    char path[PATH_MAX];
    bool is_gone = true;
    for (int c = 0; c < TQ_CONTROLLER_COUNT; c++) {
        if (!tq_cgroup_has_own_folder(cgroup, c) || !path_of(cgroup, c, "", path))
            continue;
        /* A job may have made cgroups of its own within it. */
        if (rmdir(path) != 0 && errno != ENOENT)
            is_gone &= nftw(path, remove_if_folder, 16, FTW_DEPTH | FTW_PHYS) == 0;
    }
    return is_gone;
}

static bool kill_listed(const char *path)
{
    FILE *list = fopen(path, "re");
    bool has_any = false;
    for (char line[32]; list && fgets(line, sizeof line, list);) {
        long pid = strtol(line, NULL, 10);
        has_any |= pid > 0 && kill((pid_t)pid, SIGKILL) == 0;
    }
    if (list)
        fclose(list);
    return has_any;
}

bool tq_cgroup_kill(const struct tq_cgroup *cgroup)
{
    char path[PATH_MAX];
    int first = 0;
    while (first < TQ_CONTROLLER_COUNT && !path_of(cgroup, first, "cgroup.procs", path))
        first++;
    if (first == TQ_CONTROLLER_COUNT)
        return false;
    /* What is frozen cannot fork while the list is read. Under v1 it dies once it is thawed. */
    tq_cgroup_freeze(cgroup, true);
    bool has_any = kill_listed(path);
    if (cgroup->is_v2)
        set(cgroup, first, "cgroup.kill", "1");
    tq_cgroup_freeze(cgroup, false);
    return has_any;
}

int64_t tq_cgroup_cpu_ms(const struct tq_cgroup *cgroup)
{
    const int time = TQ_CONTROLS_CPU_TIME;
    int64_t used = cgroup->is_v2 ? get(cgroup, time, "cpu.stat", "usage_usec ", NULL)
                                 : get(cgroup, time, "cpuacct.usage", "", NULL);
    return used < 0 ? -1 : used / (cgroup->is_v2 ? 1000 : 1000000);
}

int64_t tq_cgroup_memory_bytes(const struct tq_cgroup *cgroup)
{
    if (cgroup->is_v2)
        return get(cgroup, TQ_CONTROLS_MEMORY, "memory.stat", "anon ", "shmem ");
    return get(cgroup, TQ_CONTROLS_MEMORY, "memory.stat", "total_rss ", "total_shmem ");
}

int64_t tq_cgroup_peak_bytes(const struct tq_cgroup *cgroup)
{
    const char *file = cgroup->is_v2 ? "memory.peak" : "memory.max_usage_in_bytes";
    return get(cgroup, TQ_CONTROLS_MEMORY, file, "", NULL);
}

int64_t tq_cgroup_oom_kills(const struct tq_cgroup *cgroup)
{
    const char *file = cgroup->is_v2 ? "memory.events" : "memory.oom_control";
    return get(cgroup, TQ_CONTROLS_MEMORY, file, "oom_kill ", NULL);
}
