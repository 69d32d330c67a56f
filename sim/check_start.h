/* Whether an attempt may start or resume. */
#ifndef TQ_SIM_CHECK_START_H
#define TQ_SIM_CHECK_START_H

#include "sim/roll.h"

const char *tq_check_start(struct tq_roll *roll, struct tq_rolled_task *task,
                           const struct tq_decision *start);

const char *tq_check_resumption(struct tq_roll *roll, struct tq_rolled_task *task,
                                const struct tq_decision *resumption);

/* What bars every start of an ordinary task for now, whatever the nodes. */
const char *tq_check_may_go(struct tq_roll *roll, struct tq_rolled_task *task);

/* After the pass in which the job began. */
const char *tq_check_minimum(const struct tq_roll *roll, const struct tq_rolled_job *job);

#endif
