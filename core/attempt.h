/* How an instance gives up its nodes: it is withdrawn before it starts, stopped, or ends. */
#ifndef TQ_CORE_ATTEMPT_H
#define TQ_CORE_ATTEMPT_H

#include "core/flow.h"

struct tq_stop {
    enum tq_reason reason;
    enum tq_outcome outcome;
    int64_t grace_ms;
    bool is_final; /* the instance does not wait again */
    bool keeps_progress;
    const struct tq_job *taker; /* may be NULL */
};

/* A decision about the instance, with only that filled in. */
struct tq_decision tq_decision_about(const struct tq_instance *instance, enum tq_decision_kind kind,
                                     enum tq_reason reason);

/* For one that runs, or is already stopping. Plans then expect it to end with its grace. */
void tq_attempt_stop(struct tq_life *life, struct tq_instance *instance,
                     const struct tq_stop *stop);

/* For one that is due, and ordinary. It waits again as if it had never been given nodes. */
void tq_instance_withdraw(struct tq_life *life, struct tq_instance *instance);
void tq_flow_withdraw_due(struct tq_life *life, struct tq_flow *flow);

/* Stops its running instances, to wait again. With `only_rerunnable`, those that could not are
 * left. */
void tq_flow_requeue(struct tq_life *life, struct tq_flow *flow, enum tq_reason reason,
                     bool only_rerunnable);

/* The driver says that it has ended. */
void tq_attempt_end(struct tq_life *life, struct tq_instance *instance, enum tq_outcome outcome);

#endif
