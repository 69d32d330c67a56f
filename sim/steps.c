#include "sim/steps.h"

/* All but a start. */
__attribute__((noinline)) static int carry_out_rarer(struct tq_world *world,
                                                     const struct tq_decision *decision)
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

/* These ends may halt more. The steps that it makes leave those to it, so it recurses no deeper. */
__attribute__((noinline)) static int end_halted(struct tq_world *world, bool follows_pass,
                                                struct tq_decisions *decisions)
{
    struct tq_attempts *attempts = &world->attempts;
    attempts->is_ending_halted = true;
    while (attempts->halted.count > 0) {
        for (size_t i = 0; i < attempts->halted.count; i++)
            if (tq_step_end(world, attempts->halted.items[i]) != 0)
                return -1;
        attempts->halted.count = 0;
        if (follows_pass && tq_step_into(world, &world->pass_event, decisions) != 0)
            return -1;
    }
    attempts->is_ending_halted = false;
    return 0;
}

int tq_heed(struct tq_world *world, const struct tq_event *event, struct tq_decisions *decisions)
{
    if (world->checker && tq_checker_step(world->checker, event, decisions, world->err) != 0)
        return -1;
    for (size_t i = 0; i < decisions->count; i++) {
        const struct tq_decision *decision = &decisions->items[i];
        if ((decision->kind == TQ_DECISION_START ? tq_on_start(world, decision)
                                                 : carry_out_rarer(world, decision)) != 0)
            return -1;
    }
    if (world->attempts.halted.count == 0 || world->attempts.is_ending_halted)
        return 0;
    return end_halted(world, event->kind == TQ_EVENT_PASS, decisions);
}
