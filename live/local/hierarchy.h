/* Where on this machine the server may make cgroups: beneath its own, so that its limits hold for
 * its jobs too. */
#ifndef TQ_LIVE_LOCAL_HIERARCHY_H
#define TQ_LIVE_LOCAL_HIERARCHY_H

#include <limits.h>

#include "live/launcher/cgroup.h"

/* Under v2, a cgroup that hands controllers down may hold no process, so the server and its
 * launchers go into this one, beside the jobs'. */
#define TQ_SERVER_CGROUP "twinq-server"

/* It points into itself, so it cannot be copied. */
struct tq_hierarchy {
    struct tq_cgroup cgroup; /* without a name */
    const char *obstacle;    /* why a controller is lacking, if one is */
    bool has_moved;          /* into TQ_SERVER_CGROUP */
    char folders[TQ_CONTROLLER_COUNT][PATH_MAX];
};

/* The two files are /proc/self/mountinfo and /proc/self/cgroup. */
void tq_hierarchy_claim(struct tq_hierarchy *hierarchy, const char *mounts, const char *membership);

/* Undoes that, unless jobs or other processes still depend on it. */
void tq_hierarchy_release(struct tq_hierarchy *hierarchy);

/* The caller's own cgroup, with only its memory controller, and only to be read. It has no
 * `parents` if there is none. */
void tq_hierarchy_find_own(struct tq_hierarchy *hierarchy, const char *mounts,
                           const char *membership);

bool tq_hierarchy_is_usable(const struct tq_hierarchy *hierarchy);

#endif
