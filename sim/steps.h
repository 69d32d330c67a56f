/* Gives the core events, and has its decisions carried out. An attempt that a stop ends at once has
 * ended when these return. Each returns 0, or -1 with the world's error filled. */
#ifndef TQ_SIM_STEPS_H
#define TQ_SIM_STEPS_H

#include "sim/running.h"

/* The event is given the time. A pass that ends attempts at once is followed by another. */
int tq_step(struct tq_world *world, struct tq_event *event);

/* Of the submitter's event. */
int tq_step_submit(struct tq_world *world);

/* For a slot that is no longer in the heap of ends. */
int tq_step_end(struct tq_world *world, size_t slot);

int tq_step_pass(struct tq_world *world);

static inline int tq_step_node(struct tq_world *world, enum tq_event_kind kind, uint32_t node)
{
    return tq_step(world, &(struct tq_event){ .kind = kind, .node = node });
}

#endif
