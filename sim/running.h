/* What the core's decisions do to attempts and jobs. Each returns 0, or -1 with the world's error
 * filled. */
#ifndef TQ_SIM_RUNNING_H
#define TQ_SIM_RUNNING_H

#include "sim/world.h"

int tq_on_start(struct tq_world *world, const struct tq_decision *start);

/* A stop, a suspension or a resumption. A stop that is due at once is listed as halted. */
int tq_on_change(struct tq_world *world, const struct tq_decision *change);

int tq_on_reject(struct tq_world *world, const struct tq_decision *rejection);
int tq_on_drop(struct tq_world *world, const struct tq_decision *drop);
int tq_on_finish(struct tq_world *world, size_t row, enum tq_outcome outcome);

/* Reports the attempt in the slot, which has come to its end, and frees the slot. `end_event` is
 * then the end that the core has yet to hear of. */
int tq_conclude_attempt(struct tq_world *world, size_t slot);

#endif
