/* Plays what happens to nodes and jobs from outside: scripted events, failures and the ends of
 * boots. Each function that returns a number returns 0, or -1 with the world's error filled. */
#ifndef TQ_SIM_HAPPENINGS_H
#define TQ_SIM_HAPPENINGS_H

#include "sim/world.h"

/* All that happens to nodes at this instant. */
int tq_happen_to_nodes(struct tq_world *world);

/* The scripted events on jobs at this instant. `passes_after_each` of them, or after none. */
int tq_happen_to_jobs(struct tq_world *world, bool passes_after_each);

/* Sets `happening_ms`. Scripted events and failures end with the last job. */
void tq_happenings_look_ahead(struct tq_world *world);

#endif
