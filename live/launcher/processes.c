#include "live/launcher/processes.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/system.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    PARENT = 4,
    GROUP,
    SESSION,
    USER_TICKS = 14,
    SYSTEM_TICKS,
    CHILDREN_USER_TICKS,
    CHILDREN_SYSTEM_TICKS,
    THREADS = 20,
    START_TICKS = 22,
    RESIDENT_PAGES = 24,
};

#define PROC_PATH_SIZE 64

static const char *proc_path(char path[PROC_PATH_SIZE], pid_t pid, const char *file)
{
    snprintf(path, PROC_PATH_SIZE, "/proc/%d/%s", pid, file);
    return path;
}

bool tq_see_process(pid_t pid, struct tq_seen_process *process)
{
    char path[PROC_PATH_SIZE], text[1024];
    if (!tq_read_small_file(proc_path(path, pid, "stat"), text, sizeof text))
        return false;
    char *next = strrchr(text, ')'); /* its name may hold any character */
    if (!next || strlen(next) < 4)
        return false;
    const char *name = strchrnul(text, '(') + 1;
    size_t name_length = (size_t)tq_min(tq_max(next - name, 0), sizeof process->name - 1);
    char state = next[2];
    int64_t field[RESIDENT_PAGES + 1];
    next += 3;
    for (int i = PARENT; i <= RESIDENT_PAGES; i++)
        field[i] = strtoll(next, &next, 10);
    int64_t ticks = field[USER_TICKS] + field[SYSTEM_TICKS] + field[CHILDREN_USER_TICKS] +
                    field[CHILDREN_SYSTEM_TICKS];
    *process = (struct tq_seen_process){
        .pid = pid,
        .parent = (pid_t)field[PARENT],
        .group = (pid_t)field[GROUP],
        .session = (pid_t)field[SESSION],
        .start_ticks = field[START_TICKS],
        .cpu_ms = ticks * TQ_SECOND_MS / sysconf(_SC_CLK_TCK),
        .resident_bytes = field[RESIDENT_PAGES] * getpagesize(),
        .is_dead = state == 'Z' && field[THREADS] <= 1,
    };
    memcpy(process->name, name, name_length);
    return true;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct tq_seen_process *)a)->pid - ((const struct tq_seen_process *)b)->pid;
}

static int by_group(const void *a, const void *b)
{
    return ((const struct tq_seen_process *)a)->group - ((const struct tq_seen_process *)b)->group;
}

tq_seen_processes tq_see_all(void)
{
    tq_seen_processes all = { 0 };
    DIR *proc = opendir("/proc");
    if (!proc)
        return all;
    pid_t self = getpid();
    for (const struct dirent *entry; (entry = readdir(proc));) {
        struct tq_seen_process process;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != self && tq_see_process(pid, &process) && !TQ_PUSH(all, process))
            break;
    }
    closedir(proc);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_pid);
    return all;
}

struct tq_seen_process *tq_find_seen(const tq_seen_processes *list, pid_t pid)
{
    const struct tq_seen_process key = { .pid = pid };
    return list->count ? bsearch(&key, list->items, list->count, sizeof key, by_pid) : NULL;
}

struct tq_seen_process *tq_find_root(const tq_seen_processes *all, const tq_seen_processes *roots,
                                     const struct tq_seen_process *process)
{
    struct tq_seen_process *root = NULL;
    for (size_t depth = 0; process && !root && depth < all->count; depth++) {
        root = tq_find_seen(roots, process->pid);
        process = tq_find_seen(all, process->parent);
    }
    return root;
}

int64_t tq_cpu_since_ms(const tq_seen_processes *earlier, struct tq_seen_process *process)
{
    const struct tq_seen_process *known = tq_find_seen(earlier, process->pid);
    int64_t earlier_ms = known && known->start_ticks == process->start_ticks ? known->cpu_ms : 0;
    process->cpu_ms = tq_max(process->cpu_ms, earlier_ms);
    return process->cpu_ms - earlier_ms;
}

static tq_seen_processes picked_with_descendants(tq_seen_processes all)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < all.count; i++) {
            const struct tq_seen_process *parent = tq_find_seen(&all, all.items[i].parent);
            if (parent && parent->is_picked && !all.items[i].is_picked)
                all.items[i].is_picked = has_grown = true;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_picked)
            all.items[count++] = all.items[i];
    all.count = count;
    return all;
}

tq_seen_processes tq_see_descendants(void)
{
    tq_seen_processes all = tq_see_all();
    pid_t self = getpid();
    for (size_t i = 0; i < all.count; i++)
        all.items[i].is_picked = all.items[i].parent == self;
    return picked_with_descendants(all);
}

static bool belongs_to(pid_t pid, uid_t uid)
{
    char path[PROC_PATH_SIZE];
    struct stat status;
    return stat(proc_path(path, pid, ""), &status) == 0 && status.st_uid == uid;
}

/* A copy of the first that starts with those bytes, or NULL. */
static char *find_variable(pid_t pid, uid_t uid, const char *start, size_t size)
{
    char path[PROC_PATH_SIZE];
    FILE *variables = belongs_to(pid, uid) ? fopen(proc_path(path, pid, "environ"), "re") : NULL;
    if (!variables)
        return NULL;
    char *next = NULL;
    size_t room = 0;
    bool is_found = false;
    while (!is_found && getdelim(&next, &room, 0, variables) > 0)
        is_found = strncmp(next, start, size) == 0;
    fclose(variables);
    if (is_found)
        return next;
    free(next);
    return NULL;
}

bool tq_process_has_variable(pid_t pid, uid_t uid, const char *variable)
{
    char *found = find_variable(pid, uid, variable, strlen(variable) + 1);
    bool is_found = found;
    free(found);
    return is_found;
}

int64_t tq_process_number(pid_t pid, uid_t uid, const char *start)
{
    char *found = find_variable(pid, uid, start, strlen(start));
    int64_t number = found ? strtoll(found + strlen(start), NULL, 10) : -1;
    free(found);
    return number;
}

tq_seen_processes tq_see_strays(uid_t uid, const char *cookie)
{
    tq_seen_processes all = tq_see_all();
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].is_picked || !tq_process_has_variable(all.items[i].pid, uid, cookie))
            continue;
        for (size_t j = 0; j < all.count; j++)
            all.items[j].is_picked |=
                all.items[j].session == all.items[i].session && belongs_to(all.items[j].pid, uid);
    }
    return picked_with_descendants(all);
}

int64_t tq_process_share_bytes(pid_t pid)
{
    char path[PROC_PATH_SIZE], text[2048];
    if (!tq_read_small_file(proc_path(path, pid, "smaps_rollup"), text, sizeof text))
        return -1;
    int64_t kib = tq_number_after(text, "Pss_Anon:") + tq_number_after(text, "Pss_Shmem:");
    return kib < 0 ? -1 : kib * 1024;
}

int64_t tq_process_anonymous_bytes(pid_t pid)
{
    char path[PROC_PATH_SIZE], text[256], *next;
    if (!tq_read_small_file(proc_path(path, pid, "statm"), text, sizeof text))
        return 0;
    int64_t resident_pages = strtoll(strchrnul(text, ' '), &next, 10);
    return tq_max(resident_pages - strtoll(next, NULL, 10), 0) * getpagesize();
}

/* A signal to a process group also reaches a child that was forked since the list was made. The
 * descendants have sessions of their own, so their groups hold nothing else. */
void tq_signal_descendants(int signal)
{
    tq_seen_processes tree = tq_see_descendants();
    pid_t own_group = getpgrp();
    if (tree.count)
        qsort(tree.items, tree.count, sizeof *tree.items, by_group);
    for (size_t i = 0; i < tree.count; i++) {
        const struct tq_seen_process *process = &tree.items[i];
        if (process->group == own_group || process->group <= 1)
            kill(process->pid, signal);
        else if (i == 0 || process->group != process[-1].group)
            kill(-process->group, signal);
    }
    free(tree.items);
}
