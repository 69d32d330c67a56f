/* What twinq-vnode is told of its vnode. The plan is one of a process's variables, so it travels
 * with a launch under any executor, and a launcher runs twinq-vnode for each process that has one.
 * It is a JSON object, which holds no secret:
 *   vnode, vnodes      its number from 0, and how many meet
 *   hosts              true if they have names, and reach each other by ssh
 *   loose              true if it is an attempt of its own, and waits for no other
 *   image, store       a name, and the folder in which it lies
 *   disk_mib           what it may write, if that is limited
 *   mounts             as in a job file
 *   user, group, home  the owner's
 *   kill_delay_ms      for what is left when the commands have ended */
#ifndef TQ_LIVE_VNODE_PLAN_H
#define TQ_LIVE_VNODE_PLAN_H

#include <stdbool.h>
#include <string.h>

#define TQ_PLAN_VARIABLE "TWINQ_VNODE_PLAN"

/* A further variable of a host that meets those of other attempts: a word that only they share
 * within the job. Nobody copies their notes, but each needs its machine's address. */
#define TQ_PARTY_VARIABLE "TWINQ_VNODE_PARTY"

/* For an executor's list of what it does not enforce, if the site's nodes have disks. */
#define TQ_DISK_NOT_ENFORCED                                                                       \
    "disk is not enforced for a task with neither `image` nor `hosts`: it is only scheduled"

/* A host's name is this and its number. */
#define TQ_HOST_PREFIX "batch-"

/* What is written here before a failing exit is the attempt's message, and ends all of it. */
#define TQ_VNODE_COMPLAINTS_FD 3

/* A launcher sends signals only to twinq-vnode, which spares its helpers. Each has such a value. */
enum tq_signal_cause {
    TQ_SIGNAL_PLAIN,
    TQ_SIGNAL_BEGINS_GRACE, /* what outlasts the command may go on until a TERM */
    TQ_SIGNAL_STOPS,        /* a TERM, which a KILL will follow */
    TQ_SIGNAL_ABANDONS,     /* the same, but another vnode has gone, so none is waited for */
};

static inline bool tq_lists_variable(const char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return true;
    return false;
}

/* Whether a process with these variables of its own is a twinq-vnode. All of an attempt's processes
 * are, or none. Such a process fails only when no other has anything left to do, or if it cannot go
 * on, so its failure must end the others. Accepts NULL. */
static inline bool tq_has_vnode_plan(const char *const *environment)
{
    return tq_lists_variable(environment, TQ_PLAN_VARIABLE);
}

#endif
