/* Who may take resources from whom, as plain facts. docs/preemption.md says what each does. */
#ifndef TQ_CORE_PREEMPTION_RULE_H
#define TQ_CORE_PREEMPTION_RULE_H

#include "core/rules.h"

#define TQ_MAX_PREEMPTION_RULES 64
#define TQ_MAX_POOLS 1000

enum tq_preemption_mode {
    TQ_PREEMPT_GRACEFUL,
    TQ_PREEMPT_REQUEUE,
    TQ_PREEMPT_CANCEL,
    TQ_PREEMPT_SUSPEND,
    TQ_PREEMPT_CHECKPOINT,
    TQ_PREEMPT_NONE, /* the victim is safe */
};

struct tq_preemption_rule {
    struct tq_audience by, of; /* a job must be in every list that has names */
    struct tq_node_set nodes;
    enum tq_preemption_mode mode;
    int64_t grace_ms, least_run_ms; /* from 0 to TQ_LAST_TIME_MS */
    int64_t most_preemptions;       /* of one victim; 0: no cap */
    bool takes_whole_job;
};

struct tq_pool {
    const char *name;
    int64_t weight; /* from 0 to TQ_MAX_WEIGHT */
};

#endif
