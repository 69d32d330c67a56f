/* The events of a core that has a life, or comes to need one. For core/ alone. */
#ifndef TQ_CORE_EVENTS_H
#define TQ_CORE_EVENTS_H

#include "core/life.h"

/* For any but a pass. Returns 0, or -1 with `err` filled. */
int tq_events_apply(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err);

#endif
