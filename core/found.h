/* What a core takes over from before its time: jobs that already run. For core/ alone. */
#ifndef TQ_CORE_FOUND_H
#define TQ_CORE_FOUND_H

#include "core/core.h"

/* Starts a job that is enrolled and in no queue: on `hosts` (may be NULL) if it fits there, and
 * else wherever it does, whatever limits and reservations say. False if it fits nowhere now. */
bool tq_take_over(struct tq_sched *sched, struct tq_job *job, const struct tq_node_set *hosts);

/* For TQ_EVENT_FOUND_RUNNING. Returns 0, or -1 with `err` filled and nothing changed. */
int tq_take_over_waiting(struct tq_life *life, uint64_t id, const struct tq_node_set *hosts,
                         struct tq_error *err);

#endif
