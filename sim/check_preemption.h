/* Whether one task may take from others, by docs/preemption.md. */
#ifndef TQ_SIM_CHECK_PREEMPTION_H
#define TQ_SIM_CHECK_PREEMPTION_H

#include "sim/roll.h"

/* How many of these decisions, from the first on, stop or suspend victims of one taker. */
size_t tq_check_count_victims(const struct tq_decision *decisions, size_t count);

/* Checks and enters such a run of decisions. They name tasks that exist. */
const char *tq_check_taking(struct tq_roll *roll, const struct tq_decision *victims, size_t count);

#endif
