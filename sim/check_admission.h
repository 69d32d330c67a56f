/* Whether a job is to be let in, and on what terms. */
#ifndef TQ_SIM_CHECK_ADMISSION_H
#define TQ_SIM_CHECK_ADMISSION_H

#include "sim/roll.h"

/* Borrows the names of the submission's credentials until the job is removed. */
const char *tq_check_submission(struct tq_roll *roll, size_t row,
                                const struct tq_submission *submission);

/* Whether the job is to be let in or, after a regrouping, to stay. */
enum tq_answer tq_check_is_welcome(struct tq_roll *roll, struct tq_rolled_job *job);

/* Gives an open instance, which is lifted, the ticket that its start shows it to have. */
const char *tq_check_close(struct tq_roll *roll, struct tq_rolled *rolled,
                           const struct tq_decision *start);

/* Ties a job and all that waits of it to one location. */
void tq_check_locate(struct tq_rolled_job *job, const char *location);

#endif
