/* The checker's reading of pools. The manual leaves open whether drained nodes count, and whether
 * an exclusive job counts for its whole nodes, so some answers do too. */
#ifndef TQ_SIM_CHECK_POOLS_H
#define TQ_SIM_CHECK_POOLS_H

#include "sim/roll.h"

/* Whether it would be, beside what its pool is seen to run. TQ_NO if it has no pool. */
enum tq_answer tq_check_is_within_guarantee(const struct tq_roll *roll,
                                            const struct tq_ticket *ticket);

/* Whether its pool surely has less. With `counts_waiting`, whatever waits in the pool is taken to
 * hold its nodes already. */
bool tq_check_is_below_guarantee(const struct tq_roll *roll, const struct tq_ticket *ticket,
                                 bool counts_waiting);

#endif
