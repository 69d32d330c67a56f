/* The figures of accounts together with those below them. */
#ifndef TQ_ANALYSIS_DIVISION_PARENTS_H
#define TQ_ANALYSIS_DIVISION_PARENTS_H

#include "analysis/division.h"

/* Lists the parents, with what each received. The accounts must have theirs. False without
 * memory. */
bool tq_parents_list(struct tq_division *division);

/* Adds what the account of that number had in an interval to the parents that it counts for. */
void tq_parents_record(struct tq_division *division, size_t account, size_t interval,
                       struct tq_portion portion);

#endif
