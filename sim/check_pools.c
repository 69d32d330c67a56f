#include "sim/check_pools.h"

#include "core/preemption_rule.h"

struct guarantee {
    int64_t least_millicores, most_millicores;
};

static struct guarantee guarantee_of(const struct tq_roll *roll, const struct tq_pool *pool)
{
    const struct tq_ledger *ledger = &roll->book.ledger;
    const struct tq_rules *rules = &roll->book.rules;
    tq_wide least = 0, most = 0, weights = 0;
    for (const struct tq_ledger_node *node = ledger->nodes;
         node < ledger->nodes + ledger->node_count; node++) {
        int64_t millicores = node->node_class->capacity.of[TQ_MILLICORES];
        least += tq_ledger_node_is_up(node) ? millicores : 0;
        most += node->health != TQ_DOWN && node->power == TQ_POWER_ON ? millicores : 0;
    }
    for (size_t i = 0; i < rules->pool_count; i++)
        weights += rules->pools[i].weight;
    if (weights == 0)
        return (struct guarantee){ 0, 0 };
    return (struct guarantee){ (int64_t)(least * pool->weight / weights),
                               (int64_t)(most * pool->weight / weights) };
}

enum tq_answer tq_check_is_within_guarantee(const struct tq_roll *roll,
                                            const struct tq_ticket *ticket)
{
    const struct tq_pool_use *use = tq_roll_pool_use(roll, ticket);
    if (!use)
        return TQ_NO;
    struct guarantee guarantee = guarantee_of(roll, ticket->who.queue->pool);
    int64_t least = tq_request_amount(&ticket->request, TQ_MILLICORES);
    int64_t most = ticket->request.exclusive ? roll->book.ledger.capacity.of[TQ_MILLICORES]
                                             : ticket->most[TQ_MEASURE_MILLICORES];
    return tq_answer_of(most <= guarantee.least_millicores - use->held_millicores,
                        least <= guarantee.most_millicores - use->asked_millicores);
}

/* Of all that prepare or release nodes, in whichever pool. */
static int64_t millicores_of_roles(const struct tq_roll *roll)
{
    int64_t sum = 0;
    for (struct tq_link *link = roll->running.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_rolled *rolled = tq_rolled_of(link);
        if (!tq_task_is_ordinary(rolled->task))
            sum += tq_runs_held(rolled->stint.runs, rolled->stint.run_count).of[TQ_MILLICORES];
    }
    return sum;
}

bool tq_check_is_below_guarantee(const struct tq_roll *roll, const struct tq_ticket *ticket,
                                 bool counts_waiting)
{
    const struct tq_pool_use *use = tq_roll_pool_use(roll, ticket);
    if (!use || (counts_waiting && roll->unplaced > 0))
        return false;
    tq_wide lack =
        guarantee_of(roll, ticket->who.queue->pool).least_millicores - use->held_millicores;
    if (counts_waiting)
        lack -= millicores_of_roles(roll);
    const struct tq_link *link = counts_waiting ? roll->queue.first : NULL;
    for (; link && lack > 0; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_rolled *other = tq_rolled_of(link);
        if (tq_roll_pool_use(roll, &other->ticket) != use)
            continue;
        if (other->ticket.request.exclusive)
            return false;
        lack -= (tq_wide)other->span * other->ticket.most[TQ_MEASURE_MILLICORES];
    }
    return lack > 0;
}
