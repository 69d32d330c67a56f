/* Takes resources from running instances, and gives suspended ones theirs back. */
#ifndef TQ_CORE_PREEMPTION_H
#define TQ_CORE_PREEMPTION_H

#include "core/flow.h"

/* Gives a waiting job nodes at the cost of its victims. False if it has none, cannot start even so,
 * would delay a reservation, or is turned away by a filter; it may then have left the queue. */
bool tq_preempt_for(struct tq_life *life, struct tq_job *taker);

/* For an instance whose record has its runs and what is left of its limit, and is not seated.
 * `seat` is tq_seat, or does as much. */
void tq_suspension_begin(struct tq_life *life, struct tq_instance *instance,
                         void (*seat)(struct tq_life *life, struct tq_job *job));

/* Its record then neither waits nor is seated. */
void tq_suspension_end(struct tq_life *life, struct tq_instance *instance);

/* Whether a suspended instance's cores are free. */
bool tq_has_its_cores(const struct tq_life *life, const struct tq_job *job);

/* Resumes it, unless that would delay a reservation. */
bool tq_resume(struct tq_life *life, struct tq_job *job);

#endif
