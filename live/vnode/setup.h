/* Making a vnode: all that comes before its agent is heard from. */
#ifndef TQ_LIVE_VNODE_SETUP_H
#define TQ_LIVE_VNODE_SETUP_H

#include "live/vnode/buckets.h"
#include "live/vnode/gate.h"

struct tq_vnode_parts {
    struct tq_gate gate;        /* only of a host */
    struct tq_buckets *buckets; /* may be NULL */
    const char *container;      /* the path of the helper around the agent */
    pid_t container_pid;        /* 0 once it is reaped */
    int agent;                  /* the link, or -1 once that has ended */
};

/* Gives up on failure. */
void tq_vnode_set_up(const struct tq_vnode *vnode, struct tq_vnode_parts *parts);

#endif
