/* What lies behind struct tq_sched. For core/ alone. */
#ifndef TQ_CORE_CORE_H
#define TQ_CORE_CORE_H

#include "core/view.h"

struct tq_sched {
    struct tq_view view;
    struct tq_shapes shapes;
    void *backfill; /* the policy's own state */
};

/* Checks a submission and makes its record, which is in no queue yet. A job that can never run gets
 * no record: `*job` is NULL and `*rejection` says why. Returns 0, or -1 with `err` filled. */
int tq_sched_admit(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
                   struct tq_job **job, enum tq_reason *rejection, struct tq_error *err);

#endif
