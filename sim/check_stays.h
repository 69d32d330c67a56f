/* Which nodes a job is on, and whether they were prepared before and released after. */
#ifndef TQ_SIM_CHECK_STAYS_H
#define TQ_SIM_CHECK_STAYS_H

#include "sim/roll.h"

/* An attempt of any role starts. */
const char *tq_check_arrival(struct tq_roll *roll, struct tq_rolled *rolled,
                             const struct tq_decision *start);

/* Its attempt ends. False without memory. */
bool tq_check_note_departure(struct tq_roll *roll, const struct tq_rolled *rolled,
                             enum tq_outcome outcome);

/* The job keeps no node on which it has nothing, so each such node has left it. Unless this is the
 * `last_chance`, a release may wait for a core. */
const char *tq_check_empty_nodes(const struct tq_roll *roll, struct tq_rolled_job *job,
                                 bool last_chance);

#endif
