/* Whether the facts of a flow could have come from a core. */
#ifndef TQ_CORE_FLOW_SANITY_H
#define TQ_CORE_FLOW_SANITY_H

#include "core/state.h"
#include "core/view.h"

/* Returns 0 if every number is in range and the counts agree, or -1 with `err` filled. */
int tq_flow_fact_check(const struct tq_view *view, const struct tq_flow_fact *fact,
                       struct tq_error *err);

#endif
