/* What sets a job apart from those that only wait for their turn or for room. */
#ifndef TQ_LIVE_BLOCKING_H
#define TQ_LIVE_BLOCKING_H

#include "core/why.h"

/* By a hold or a dependency. Accepts NULL. */
bool tq_flow_fact_is_held(const struct tq_flow_fact *flow, int64_t now_ms);

/* Whether something but its turn and free resources keeps it from starting. */
bool tq_why_blocks(const struct tq_why *why);

#endif
