/* One pass: what time alone has changed, then the policy's rounds, then when to wake. */
#ifndef TQ_CORE_PASS_H
#define TQ_CORE_PASS_H

#include "core/core.h"

/* Ends the predictions, core times and reservations that have run out. */
void tq_pass_catch_up(struct tq_sched *sched);

void tq_pass(struct tq_sched *sched);

#endif
