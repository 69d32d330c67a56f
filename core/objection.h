/* What it was about a job that the core turned away. */
#ifndef TQ_CORE_OBJECTION_H
#define TQ_CORE_OBJECTION_H

#include "core/sched.h"

struct tq_objection {
    enum tq_reason reason; /* one to reject; TQ_REASON_COUNT for any other cause */
    uint32_t task;         /* from 1; 0 for the job as a whole, or for its only task */
    const char *key;       /* a constant key of a job file, if the reason leaves it open; or NULL */
};

/* Of the submission that the last step rejected, or the modification that it refused. */
struct tq_objection tq_sched_objection(const struct tq_sched *sched);

#endif
