#include "sim/steps.h"

#include "sim/trial.h"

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
__attribute__((noinline)) static int end_halted(struct tq_world *world, bool follows_pass)
{
    struct tq_attempts *attempts = &world->attempts;
    attempts->is_ending_halted = true;
    while (attempts->halted.count > 0) {
        for (size_t i = 0; i < attempts->halted.count; i++)
            if (tq_step_end(world, attempts->halted.items[i]) != 0)
                return -1;
        attempts->halted.count = 0;
        if (follows_pass && tq_step_pass(world) != 0)
            return -1;
    }
    attempts->is_ending_halted = false;
    return 0;
}

/* By value, so that the caller's copy can stay in registers. */
__attribute__((noinline)) static int
show_step(const struct tq_world *world, const struct tq_event *event, struct tq_decisions decisions)
{
    const struct tq_step_watch *watch = &world->replay->watch;
    if (watch->stepped &&
        watch->stepped(watch->self, world->sched, event, &decisions, world->err) != 0)
        return -1;
    return world->checker ? tq_checker_step(world->checker, event, &decisions, world->err) : 0;
}

static int carry_out(struct tq_world *world, struct tq_decisions decisions, bool follows_pass)
{
    if (TQ_SELDOM(world->trial))
        return tq_trial_note(world, decisions.items, decisions.count);
    for (size_t i = 0; i < decisions.count; i++) {
        const struct tq_decision *decision = &decisions.items[i];
        if ((decision->kind == TQ_DECISION_START ? tq_on_start(world, decision)
                                                 : carry_out_rarer(world, decision)) != 0)
            return -1;
    }
    if (TQ_SELDOM(world->attempts.halted.count > 0) && !world->attempts.is_ending_halted)
        return end_halted(world, follows_pass);
    return 0;
}

/* The core's step is inlined too, so a caller that names the kind keeps only that kind's code. */
__attribute__((always_inline)) static inline int
step(struct tq_world *world, struct tq_event *event, enum tq_event_kind kind)
{
    struct tq_decisions decisions;
    event->kind = kind;
    event->time_ms = world->now.time_ms;
    if (tq_sched_step(world->sched, event, &decisions, world->err) != 0 ||
        (TQ_SELDOM(world->is_watched) && show_step(world, event, decisions) != 0))
        return -1;
    if (kind == TQ_EVENT_PASS)
        world->wake_ms = decisions.wake_ms;
    return decisions.count == 0 ? 0 : carry_out(world, decisions, kind == TQ_EVENT_PASS);
}

int tq_step(struct tq_world *world, struct tq_event *event)
{
    return step(world, event, event->kind);
}

int tq_step_submit(struct tq_world *world)
{
    return step(world, &world->submitter.event, TQ_EVENT_SUBMIT);
}

int tq_step_end(struct tq_world *world, size_t slot)
{
    /* The runs are the core's, and go with the end event. */
    return tq_conclude_attempt(world, slot) != 0 ? -1
                                                 : step(world, &world->end_event, TQ_EVENT_END);
}

int tq_step_pass(struct tq_world *world)
{
    return step(world, &world->pass_event, TQ_EVENT_PASS);
}
