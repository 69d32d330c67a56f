#include "core/outcome.h"

const char *tq_outcome_name(enum tq_outcome outcome)
{
    static const char *const names[TQ_OUTCOME_COUNT] = {
        [TQ_OUTCOME_UNKNOWN] = "",
        [TQ_OUTCOME_COMPLETED] = "completed",
        [TQ_OUTCOME_FAILED] = "failed",
        [TQ_OUTCOME_TIMEOUT] = "timeout",
        [TQ_OUTCOME_OUT_OF_MEMORY] = "out-of-memory",
        [TQ_OUTCOME_PREEMPTED] = "preempted",
        [TQ_OUTCOME_NODE_FAILED] = "node-failed",
        [TQ_OUTCOME_CANCELLED] = "cancelled",
        [TQ_OUTCOME_REJECTED] = "rejected",
    };
    return names[outcome];
}
