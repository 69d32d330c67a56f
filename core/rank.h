/* What the rules of preemption make of a job's credentials. */
#ifndef TQ_CORE_RANK_H
#define TQ_CORE_RANK_H

#include "core/directory.h"

/* Rises with the queue's tier, its priority and the QOS's priority, from 1. 0 with no such rules.
 */
int64_t tq_rank_level(const struct tq_rules *rules, const struct tq_identity *who);

static inline int64_t tq_rank_of(int64_t level, int32_t priority)
{
    return level ? (level << 32) + priority : 0;
}

/* A bit for each rule that has such jobs among its takers, and among its victims. */
uint64_t tq_rules_to_take_by(const struct tq_rules *rules, const struct tq_identity *who);
uint64_t tq_rules_to_yield_by(const struct tq_rules *rules, const struct tq_identity *who);

#endif
