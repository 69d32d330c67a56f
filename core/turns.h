/* A pass of a core that has a life. The policy's own pass is cut short wherever the core has
 * something to do in between: a job that may preempt or resume has its turn, or an instance has
 * started and the next is to take its place. Then the policy goes on. */
#ifndef TQ_CORE_TURNS_H
#define TQ_CORE_TURNS_H

#include "core/life.h"

void tq_turns_play(struct tq_life *life);

/* A copy of the placer's runs, which lasts until the next call. */
const tq_runs *tq_turns_keep_runs(struct tq_life *life);

/* Whether the policy's reservations allow it. The second is for a start now, on free nodes. */
bool tq_turns_tolerate(struct tq_life *life, const struct tq_intrusion *intrusion);
bool tq_turns_is_harmless(struct tq_life *life, const struct tq_job *job, const tq_runs *runs);

#endif
