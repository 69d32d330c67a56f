#include "sim/steps.h"

#include "sim/running.h"

/* All but a start. */
static int carry_out_rarer(struct tq_world *world, const struct tq_decision *decision)
{
    if (world->is_plain && decision->kind != TQ_DECISION_REJECT)
        return tq_failure(world->err, "the core did more than start or reject a plain job");
    switch (decision->kind) {
    case TQ_DECISION_REJECT:
        return tq_on_reject(world, decision);
    case TQ_DECISION_DROP:
        return tq_on_drop(world, decision);
    case TQ_DECISION_FINISH:
        return tq_on_finish(world, decision->job, decision->outcome);
    case TQ_DECISION_BOOT:
        return tq_nodes_boot(world, decision->node);
    case TQ_DECISION_RELEASE:
        return tq_nodes_release(world, decision->node);
    default:
        return tq_on_change(world, decision);
    }
}

static int carry_out(struct tq_world *world, const struct tq_decisions *decisions)
{
    for (size_t i = 0; i < decisions->count; i++) {
        const struct tq_decision *decision = &decisions->items[i];
        if ((decision->kind == TQ_DECISION_START ? tq_on_start(world, decision)
                                                 : carry_out_rarer(world, decision)) != 0)
            return -1;
    }
    return 0;
}

static inline int step(struct tq_world *world, struct tq_event *event,
                       struct tq_decisions *decisions)
{
    event->time_ms = world->now.time_ms;
    if (tq_sched_step(world->sched, event, decisions, world->err) != 0 ||
        (world->checker && tq_checker_step(world->checker, event, decisions, world->err) != 0))
        return -1;
    return decisions->count > 0 ? carry_out(world, decisions) : 0;
}

static inline int end(struct tq_world *world, size_t slot)
{
    struct tq_decisions decisions;
    /* The runs are the core's, and go with the end event. */
    if (tq_conclude_attempt(world, slot) != 0)
        return -1;
    return step(world, &world->bare_event, &decisions);
}

/* These ends may halt more. */
static int end_halted(struct tq_world *world)
{
    for (size_t i = 0; i < world->attempts.halted.count; i++)
        if (end(world, world->attempts.halted.items[i]) != 0)
            return -1;
    world->attempts.halted.count = 0;
    return 0;
}

int tq_step(struct tq_world *world, struct tq_event *event)
{
    struct tq_decisions decisions;
    if (step(world, event, &decisions) != 0)
        return -1;
    return world->attempts.halted.count > 0 ? end_halted(world) : 0;
}

int tq_step_end(struct tq_world *world, size_t slot)
{
    if (end(world, slot) != 0)
        return -1;
    return world->attempts.halted.count > 0 ? end_halted(world) : 0;
}

int tq_step_pass(struct tq_world *world)
{
    for (;;) {
        struct tq_decisions decisions;
        world->bare_event.kind = TQ_EVENT_PASS;
        if (step(world, &world->bare_event, &decisions) != 0)
            return -1;
        world->wake_ms = decisions.wake_ms;
        if (world->attempts.halted.count == 0)
            return 0;
        if (end_halted(world) != 0)
            return -1;
    }
}
