/* From the moment that an instance is given nodes until the decision that starts it. In between it
 * is due: it holds them, and may wait for victims, for a filter or for its nodes to be prepared. */
#ifndef TQ_CORE_LAUNCH_H
#define TQ_CORE_LAUNCH_H

#include "core/flow.h"

/* The view calls this after every start. That of a head interrupts the policy's pass. */
void tq_launch_begin(struct tq_life *life, struct tq_job *job, enum tq_reason reason);

/* Deals with the heads that the policy has started. */
void tq_launch_settle(struct tq_life *life);

/* Starts a waiting record without the policy or a filter. Where victims still hold some of the
 * runs, `ready_ms` is when they are to be gone; else it is TQ_NO_TIME. */
void tq_launch_on(struct tq_life *life, struct tq_job *job, const tq_runs *runs,
                  enum tq_reason reason, int64_t ready_ms);

/* The same between passes, for a head that already runs there. */
void tq_launch_found(struct tq_life *life, struct tq_job *head, const tq_runs *runs);

/* Starts the due instances that wait for nothing more. */
void tq_launch_due(struct tq_life *life);

/* Enters a seated instance among the due, and takes it out. */
void tq_launch_put_off(struct tq_life *life, struct tq_instance *instance, enum tq_reason reason);
void tq_launch_cancel(struct tq_life *life, struct tq_instance *instance);

/* Makes the decision, for an active instance that is not among the due. */
void tq_launch_announce(struct tq_life *life, struct tq_instance *instance, enum tq_reason reason);

/* When the driver is to end a running instance. */
int64_t tq_instance_deadline_ms(const struct tq_life *life, const struct tq_instance *instance);

#endif
