/* Whether what the simulator reports agrees with what was seen, and the core time adds up. */
#ifndef TQ_SIM_CHECK_WORK_H
#define TQ_SIM_CHECK_WORK_H

#include "sim/roll.h"

/* Start from zero. Core time is in millicores times milliseconds. */
struct tq_accounts {
    tq_wide taken; /* the integral of the ledger */
    tq_wide launching, useful, lost;
    int64_t unreported_attempts, unreported_jobs; /* that have ended, or were refused a start */
};

const char *tq_check_attempt_report(struct tq_roll *roll, struct tq_accounts *accounts,
                                    const struct tq_attempt *attempt);
const char *tq_check_job_report(struct tq_roll *roll, struct tq_accounts *accounts,
                                const struct tq_job_end *job);

/* Once every job has ended. */
const char *tq_check_balance(const struct tq_accounts *accounts);

#endif
