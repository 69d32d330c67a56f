/* What a site and its rules make of the rows that are resampled. */
#ifndef TQ_WORKLOADS_REPLICATE_WORK_H
#define TQ_WORKLOADS_REPLICATE_WORK_H

#include "workloads/replicate_copies.h"

/* Amount times milliseconds, or a share of that. */
struct tq_work {
    double of[TQ_RESOURCE_COUNT];
};

static inline void tq_work_add(struct tq_work *sum, const struct tq_work *work, double factor)
{
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        sum->of[resource] += factor * work->of[resource];
}

/* The caller frees each result, which is NULL without memory. */

/* For each row of the trace: all its tasks, with its queue's defaults. 0 outside the period. */
struct tq_work *tq_work_of_rows(const struct tq_originals *originals,
                                const struct tq_drawing *drawing);

/* For each text of the trace, whether `rules`, which may be NULL, name a user so. */
bool *tq_find_named_users(const struct tq_trace *trace, const struct tq_rules *rules);

#endif
