/* The cores that suspended instances wait for. A job behind such an instance may use them only
 * until it could resume, unless enough are left. A node's dues are worked out when a job is offered
 * it. */
#ifndef TQ_CORE_DUES_H
#define TQ_CORE_DUES_H

#include "core/base/heap.h"
#include "core/job.h"

struct tq_life;
struct tq_view;

struct tq_due {
    uint64_t edition;
    int64_t free_ms;          /* when the cores that are owed there are planned to be free */
    int64_t spare_millicores; /* beyond those, then */
};

struct tq_dues {
    struct tq_due *nodes;
    uint64_t edition; /* rises whenever any node's tenants change */
    struct tq_heap ends;
    size_t suspended_count;
    int64_t vetoed_until_ms; /* the earliest resumption for which a job was kept from a node */
};

/* Call before a policy's pass. */
void tq_dues_unsettle(struct tq_life *life);

/* The most vnodes that a waiting job may have on the node. */
int64_t tq_dues_leave(struct tq_life *life, const struct tq_job *job, const struct tq_offer *offer,
                      const struct tq_part *part);

/* The earliest time for which a job that cannot start now may be reserved. It uses the placer. */
int64_t tq_dues_soonest_ms(struct tq_view *view, const struct tq_job *job);

#endif
