/* How an attempt or a job ends. */
#ifndef TQ_CORE_OUTCOME_H
#define TQ_CORE_OUTCOME_H

enum tq_outcome {
    TQ_OUTCOME_UNKNOWN, /* only in a record; the core takes it for completed */
    TQ_OUTCOME_COMPLETED,
    TQ_OUTCOME_FAILED,
    TQ_OUTCOME_TIMEOUT,
    TQ_OUTCOME_OUT_OF_MEMORY,
    TQ_OUTCOME_PREEMPTED,
    TQ_OUTCOME_NODE_FAILED,
    TQ_OUTCOME_CANCELLED,
    TQ_OUTCOME_REJECTED,
    TQ_OUTCOME_COUNT
};

/* "completed", "out-of-memory", ...; "" for TQ_OUTCOME_UNKNOWN. */
const char *tq_outcome_name(enum tq_outcome outcome);

#endif
