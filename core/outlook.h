/* The core's side of filters: what they may see and order, and what follows from their rulings. */
#ifndef TQ_CORE_OUTLOOK_H
#define TQ_CORE_OUTLOOK_H

#include "core/filter.h"
#include "core/job.h"

struct tq_flow;
struct tq_life;

/* To hold a job, and perhaps to requeue it. */
struct tq_filter_order {
    uint64_t job;
    int64_t hold_ms;
    bool requeues;
};

struct tq_filtering {
    uint64_t judged;      /* the job that a filter is being asked about */
    const tq_runs *taken; /* what it is offered, if that is no longer idle in the cluster */
    TQ_ARRAY(struct tq_glance) glances;
    bool has_glances;
    TQ_ARRAY(struct tq_filter_order) orders;
};

/* For one call of the filters about that job. */
struct tq_outlook tq_outlook_for(struct tq_life *life, uint64_t job);

/* Carries out the orders that filters have given. */
void tq_filtering_carry_out(struct tq_life *life);

/* Asks the activation filters about a head or a due instance. A delay is never 0. */
void tq_filtering_ask(struct tq_life *life, const struct tq_job *job, const tq_runs *runs,
                      enum tq_reason reason, struct tq_ruling *ruling);

/* For a ruling that is not yes, once the instance has given its nodes back. To keep is then to
 * block. */
void tq_filtering_obey(struct tq_life *life, struct tq_flow *flow, const struct tq_ruling *ruling);

/* Both of those, for a head that has no nodes yet. */
bool tq_filtering_allows(struct tq_life *life, const struct tq_job *head, const tq_runs *runs,
                         enum tq_reason reason);

#endif
