/* Says why the idle cores or GPUs of a cluster are idle. docs/explain.md defines each cause. */
#ifndef TQ_CORE_IDLE_H
#define TQ_CORE_IDLE_H

#include "core/why.h"

enum tq_idle_cause {
    TQ_IDLE_NO_DEMAND,
    TQ_IDLE_FRAGMENTATION,
    TQ_IDLE_NO_MEMORY, /* or disk, beside them */
    TQ_IDLE_NO_CORES,  /* only of GPUs */
    TQ_IDLE_NO_GPUS,   /* only of cores */
    TQ_IDLE_DRAINING,  /* for a wide job */
    TQ_IDLE_RESERVATION,
    TQ_IDLE_LIMITS,
    TQ_IDLE_NODES_DOWN,
    TQ_IDLE_CAUSE_COUNT
};

/* In thousandths. */
struct tq_idle {
    int64_t cores[TQ_IDLE_CAUSE_COUNT], gpus[TQ_IDLE_CAUSE_COUNT];
};

/* Divides what is free on the nodes that are on and not down, for an answer of tq_examine_waiting.
 * What the core has given to jobs that are yet to start is not free. False without memory. */
bool tq_explain_idle(const struct tq_waiting *waiting, struct tq_idle *idle);

#endif
