#include "sim/check_nodes.h"

/* NULL if the site has no such node. */
static struct tq_ledger_node *blame_node(struct tq_roll *roll, uint32_t node)
{
    roll->culprit = (struct tq_culprit){ SIZE_MAX, TQ_WHOLE_JOB, node };
    return node < roll->book.ledger.node_count ? &roll->book.ledger.nodes[node] : NULL;
}

const char *tq_check_node_event(struct tq_roll *roll, const struct tq_event *event)
{
    struct tq_ledger_node *node = blame_node(roll, event->node);
    if (!node)
        return "the site has no such node";
    if (event->kind == TQ_EVENT_NODE_DOWN) {
        node->health = TQ_DOWN;
        node->failures++;
    } else if (event->kind != TQ_EVENT_NODE_BOOTED) {
        node->health = event->kind == TQ_EVENT_NODE_DRAIN ? TQ_DRAINED : TQ_HEALTHY;
    } else if (node->power == TQ_POWER_BOOTING &&
               roll->now_ms == node->since_ms + node->node_class->boot_ms) {
        node->power = TQ_POWER_ON;
        node->since_ms = roll->now_ms;
    } else {
        return "it came on, and its boot does not end now";
    }
    return NULL;
}

/* The first attempt on the node that is not told to stop by then, or NULL. */
static const struct tq_rolled *lingering_on(const struct tq_roll *roll, uint32_t node,
                                            int64_t time_ms)
{
    for (struct tq_link *link = roll->running.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_rolled *rolled = tq_rolled_of(link);
        bool lingers = !tq_rolled_is_stopped(rolled) || rolled->stint.stop_ms > time_ms;
        for (size_t i = 0; lingers && i < rolled->stint.run_count; i++)
            if (rolled->stint.runs[i].node == node)
                return rolled;
    }
    return NULL;
}

const char *tq_check_power(struct tq_roll *roll, const struct tq_decision *decision)
{
    struct tq_ledger_node *node = blame_node(roll, decision->node);
    if (!node)
        return "the site has no such node";
    if (decision->kind == TQ_DECISION_BOOT) {
        if (node->power != TQ_POWER_OFF || node->health != TQ_HEALTHY)
            return "it was booted, and is not off or takes no work";
        node->power = TQ_POWER_BOOTING;
        node->since_ms = roll->now_ms;
        return NULL;
    }
    if (!node->is_elastic || node->power != TQ_POWER_ON)
        return "it was released, and is always on or not on at all";
    if (lingering_on(roll, decision->node, TQ_NO_TIME))
        return "it was released with an attempt on it";
    if (roll->now_ms < node->since_ms + node->node_class->idle_timeout_ms)
        return "it was released before its idle timeout";
    node->power = TQ_POWER_OFF;
    return NULL;
}

const char *tq_check_evacuation(struct tq_roll *roll, uint32_t node)
{
    const struct tq_rolled *rolled = lingering_on(roll, node, roll->now_ms);
    return rolled ? tq_roll_blame(roll, rolled, "it stays on a node that went down") : NULL;
}

const char *tq_check_nodes_take(const struct tq_roll *roll, const struct tq_run *runs,
                                size_t run_count, bool is_new_work)
{
    if (run_count == 0)
        return "it was put on no node";
    for (const struct tq_run *run = runs; run < runs + run_count; run++) {
        if (run->node >= roll->book.ledger.node_count || run->vnodes == 0)
            return "it was put on no node";
        const struct tq_ledger_node *node = &roll->book.ledger.nodes[run->node];
        if (node->power != TQ_POWER_ON)
            return "it was put on a node that is off or booting";
        if (node->health == TQ_DOWN)
            return "it was put on a node that is down";
        if (node->health == TQ_DRAINED && is_new_work)
            return "it was put on a node that is drained";
    }
    return NULL;
}

bool tq_check_is_on_down_node(const struct tq_roll *roll, const struct tq_stint *stint)
{
    for (size_t i = 0; i < stint->run_count; i++)
        if (roll->book.ledger.nodes[stint->runs[i].node].health == TQ_DOWN)
            return true;
    return false;
}

bool tq_check_is_booting(const struct tq_roll *roll)
{
    for (size_t n = 0; roll->queue.first && n < roll->book.ledger.node_count; n++)
        if (roll->book.ledger.nodes[n].power == TQ_POWER_BOOTING)
            return true;
    return false;
}
