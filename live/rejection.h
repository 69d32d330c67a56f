/* Tells a submitter why the core turned a job away, in terms that they can act on. */
#ifndef TQ_LIVE_REJECTION_H
#define TQ_LIVE_REJECTION_H

#include "live/deployment.h"
#include "live/wire.h"

/* A submission or a modification that has just been given to a core. */
struct tq_offer {
    const struct tq_event *event;
    const json_t *job; /* its keys, as they were sent */
    const struct tq_deployment *deployment;
    const struct tq_sched *core; /* NULL if the job names nodes that the site does not have */
};

/* Returns 0, or -1 with `refusal` filled if one of the step's decisions rejects the job. */
int tq_refuse_if_rejected(const struct tq_offer *offer, const struct tq_decisions *decisions,
                          struct tq_refusal *refusal);

/* After a step that failed into `refusal->error`: fills in the rest, and returns -1. */
int tq_refuse_failed_step(const struct tq_offer *offer, struct tq_refusal *refusal);

#endif
