#include "core/rank.h"

#include "core/preemption_rule.h"

static int64_t standing_of(const struct tq_queue_rules *queue)
{
    return queue ? queue->tier * (INT64_C(1) << 32) + queue->service.priority + (INT64_C(1) << 31)
                 : INT64_C(1) << 31;
}

int64_t tq_rank_level(const struct tq_rules *rules, const struct tq_identity *who)
{
    if (rules->preemption_count == 0)
        return 0;
    int32_t qos_priority = tq_identity_priority(who, TQ_QOS);
    int64_t lower_queues = standing_of(NULL) < standing_of(who->queue);
    int64_t lower_qos = 0 < qos_priority;
    for (size_t i = 0; i < rules->queue_count; i++)
        lower_queues += standing_of(&rules->queues[i]) < standing_of(who->queue);
    for (size_t i = 0; i < rules->qos_count; i++)
        lower_qos += rules->qos[i].priority < qos_priority;
    return 1 + lower_queues * ((int64_t)rules->qos_count + 2) + lower_qos;
}

static uint64_t rules_with(const struct tq_rules *rules, const struct tq_identity *who,
                           bool as_taker)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rules->preemption_count; i++) {
        const struct tq_preemption_rule *rule = &rules->preemption[i];
        bits |= (uint64_t)tq_audience_has_in_each(as_taker ? &rule->by : &rule->of, who) << i;
    }
    return bits;
}

uint64_t tq_rules_to_take_by(const struct tq_rules *rules, const struct tq_identity *who)
{
    return rules_with(rules, who, true);
}

uint64_t tq_rules_to_yield_by(const struct tq_rules *rules, const struct tq_identity *who)
{
    return rules_with(rules, who, false);
}
