/* Processes, as /proc shows them. */
#ifndef TQ_LIVE_LAUNCHER_PROCESSES_H
#define TQ_LIVE_LAUNCHER_PROCESSES_H

#include <stdint.h>
#include <sys/types.h>

#include "core/base/array.h"

struct tq_seen_process {
    pid_t pid, parent, group, session;
    int64_t start_ticks;
    int64_t cpu_ms; /* with that of the children that it has reaped */
    int64_t resident_bytes;
    char name[16];
    bool is_dead, is_picked;
    int64_t node; /* for the caller's use */
};

typedef TQ_ARRAY(struct tq_seen_process) tq_seen_processes;

/* False if there is none. */
bool tq_see_process(pid_t pid, struct tq_seen_process *process);

/* By pid, and without the caller. Free `items`. */
tq_seen_processes tq_see_all(void);

/* In a list that is ordered by pid; or NULL. */
struct tq_seen_process *tq_find_seen(const tq_seen_processes *list, pid_t pid);

/* The nearest of `roots` that it is or descends from, or NULL. */
struct tq_seen_process *tq_find_root(const tq_seen_processes *all, const tq_seen_processes *roots,
                                     const struct tq_seen_process *process);

/* How much CPU time it has gained on itself in `earlier`, if it is there. Its own is raised to
 * that, as a tree loses the time of its orphans. */
int64_t tq_cpu_since_ms(const tq_seen_processes *earlier, struct tq_seen_process *process);

/* Whether it is that user's, and was started with `variable`, as NAME=VALUE. */
bool tq_process_has_variable(pid_t pid, uid_t uid, const char *variable);

/* Likewise, the number in a variable that is given as NAME=; or -1. */
int64_t tq_process_number(pid_t pid, uid_t uid, const char *start);

/* All that descend from the caller. Free `items`. */
tq_seen_processes tq_see_descendants(void);

/* What a dead launcher left: the user's processes with `cookie` among their variables, the user's
 * others in their sessions, and all that descend from those. Free `items`. */
tq_seen_processes tq_see_strays(uid_t uid, const char *cookie);

/* Its memory without cached files, and with pages that it shares counted in part; or -1. It takes
 * time in proportion to that. */
int64_t tq_process_share_bytes(pid_t pid);

/* Its memory without mapped files and shared memory; 0 if it has gone. */
int64_t tq_process_anonymous_bytes(pid_t pid);

/* To every descendant of the caller, once. */
void tq_signal_descendants(int signal);

#endif
