/* Gives the core events, and has its decisions carried out. An attempt that a stop ends at once has
 * ended when these return. Each returns 0, or -1 with the world's error filled. Most steps decide
 * nothing, and for those this is all inline. */
#ifndef TQ_SIM_STEPS_H
#define TQ_SIM_STEPS_H

#include "sim/running.h"

/* What follows the core's step, where that has decisions or is checked. A pass that ends attempts
 * at once is followed by another. */
int tq_heed(struct tq_world *world, const struct tq_event *event, struct tq_decisions *decisions);

static inline int tq_step_into(struct tq_world *world, struct tq_event *event,
                               struct tq_decisions *decisions)
{
    event->time_ms = world->now.time_ms;
    if (tq_sched_step(world->sched, event, decisions, world->err) != 0)
        return -1;
    return decisions->count > 0 || world->checker ? tq_heed(world, event, decisions) : 0;
}

/* Any event but an end or a pass. It is given the time. */
static inline int tq_step(struct tq_world *world, struct tq_event *event)
{
    struct tq_decisions decisions;
    return tq_step_into(world, event, &decisions);
}

/* For a slot that is no longer in the heap of ends. */
static inline int tq_step_end(struct tq_world *world, size_t slot)
{
    /* The runs are the core's, and go with the end event. */
    return tq_conclude_attempt(world, slot) != 0 ? -1 : tq_step(world, &world->end_event);
}

static inline int tq_step_pass(struct tq_world *world)
{
    struct tq_decisions decisions;
    int status = tq_step_into(world, &world->pass_event, &decisions);
    world->wake_ms = decisions.wake_ms;
    return status;
}

#endif
