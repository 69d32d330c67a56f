#include "live/blocking.h"

bool tq_flow_fact_is_held(const struct tq_flow_fact *flow, int64_t now_ms)
{
    if (!flow)
        return false;
    for (size_t i = 0; i < flow->spec->after_count; i++)
        if (flow->spec->after[i].prospect == TQ_PROSPECT_OPEN)
            return true;
    return flow->progress.is_held || flow->progress.hold_until_ms > now_ms;
}

bool tq_why_blocks(const struct tq_why *why)
{
    switch (why->cause) {
    case TQ_CAUSE_LIMIT:
        return !why->is_soft;
    case TQ_CAUSE_DEPENDENCY:
    case TQ_CAUSE_HOLD:
    case TQ_CAUSE_FILTER:
    case TQ_CAUSE_NODES_DOWN:
        return true;
    default:
        return false;
    }
}
