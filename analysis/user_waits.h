/* How waiting falls on users: the spread of their mean waits, and the job that waited longest. */
#ifndef TQ_ANALYSIS_USER_WAITS_H
#define TQ_ANALYSIS_USER_WAITS_H

#include "analysis/distribution.h"
#include "workloads/trace.h"

/* The wait of a job that has none. */
#define TQ_NEVER_STARTED (-1)

/* Jobs with no user count as one user's. Only `means.count` and NANs are set if no job started. */
struct tq_user_waits {
    struct tq_distribution means; /* each to the nearest millisecond */
    tq_text worst_user;           /* has the greatest; of equals, the first in the trace */
    double jain_index;  /* 1 if the means are equal, 1 / users if one does all the waiting */
    size_t starved_row; /* has the longest wait; of equals, the first */
};

/* Of the rows from `first_row` on. `scratch` has room for a value for each. False without memory.
 */
bool tq_user_waits_of(const struct tq_trace *trace, const int64_t *wait_ms, size_t first_row,
                      int64_t *scratch, struct tq_user_waits *result);

#endif
