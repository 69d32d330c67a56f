/* Gives the core events, and has its decisions carried out. An attempt that a stop ends at once has
 * ended when these return. Each returns 0, or -1 with the world's error filled. */
#ifndef TQ_SIM_STEPS_H
#define TQ_SIM_STEPS_H

#include "sim/world.h"

/* Any event but an end or a pass. It is given the time. */
int tq_step(struct tq_world *world, struct tq_event *event);

/* For a slot that is no longer in the heap of ends. */
int tq_step_end(struct tq_world *world, size_t slot);

/* One pass, and another for as long as the last ends attempts at once. */
int tq_step_pass(struct tq_world *world);

#endif
