/* Real users make way for each other: when one is busy, others hold back. Shifted blindly, the busy
 * weeks of several would coincide more often than they do in the trace, and waits would be far too
 * long. So a user takes the quietest of a few random shifts. */
#ifndef TQ_WORKLOADS_REPLICATE_LEVELS_H
#define TQ_WORKLOADS_REPLICATE_LEVELS_H

#include "workloads/replicate_picks.h"

/* Throughout, `levels` has the work submitted in each block, and the pieces are cut by user. */

/* Fills the pieces' `spells` and `spell_starts`. False without memory. */
bool tq_list_spells(struct tq_pieces *pieces);

/* Gives the pick the best of the pieces' `shift_choices`, of which its own shift is one. */
void tq_levels_fit(const struct tq_work *levels, const struct tq_pieces *pieces,
                   struct tq_pick *pick, gsl_rng *rng);

void tq_levels_add(struct tq_work *levels, const struct tq_pieces *pieces,
                   const struct tq_pick *pick);

/* The squared differences of the whole blocks from their mean. */
double tq_levels_unevenness(const struct tq_work *levels, const struct tq_pieces *pieces);

#endif
