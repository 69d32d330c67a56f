/* Plays a copy of the core ahead, on nodes that never fail and boot at once, to see whether any job
 * that is left would go on. Both return 0, or -1 with the world's error filled. */
#ifndef TQ_SIM_TRIAL_H
#define TQ_SIM_TRIAL_H

#include "sim/world.h"

/* It gives up when the core asks for no more passes or, if it goes on asking, after `patient_ms`
 * and a thousand of them. */
int tq_trial_run(const struct tq_world *world, int64_t patient_ms, bool *has_hope);

/* For tq_step: takes the copy's decisions, which nobody carries out. */
int tq_trial_note(struct tq_world *stand_in, const struct tq_decision *decisions, size_t count);

#endif
