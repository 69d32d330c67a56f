/* The front of the queue, packed for planning on a pool: one node, of which jobs take only cores.
 * A booking there needs no nodes and no record, only its dent in the plan's profile. The docket
 * lists jobs as it comes to them, and the list outlasts each plan. */
#ifndef TQ_CORE_DOCKET_H
#define TQ_CORE_DOCKET_H

#include "core/narrow.h"
#include "core/plan.h"

/* Like jobs that wait one behind another. */
struct tq_docket_entry {
    struct tq_narrow_need need;
    int64_t count;
    struct tq_job *first;
};

struct tq_docket {
    struct tq_plan *plan;
    int64_t depth; /* the most jobs that may be booked */
    TQ_ARRAY(struct tq_docket_entry) entries;
    size_t booked;         /* so many of the first entries are in the plan */
    int64_t listed;        /* jobs */
    struct tq_job *last;   /* of those, or NULL */
    uint64_t listed_after; /* so many of the view's upheavals */
    bool has_met_more;     /* a job that needs more than cores */
};

void tq_docket_free(struct tq_docket *docket);

/* Whether the site and its jobs are still so simple. Once they are not, any bookings must be lifted
 * and the docket left alone. */
static inline bool tq_docket_serves(const struct tq_docket *docket)
{
    const struct tq_view *view = docket->plan->view;
    return view->cluster.node_count == 1 && !view->life && !view->limits.are_any &&
           view->calendar.count == 0 && view->rules.backfill_order == TQ_BACKFILL_BY_PRIORITY &&
           tq_profile_is_narrow(&docket->plan->nodes[0].running) && !docket->has_met_more &&
           !view->wants_bookings;
}

/* Call when the plan's bookings are lifted. */
static inline void tq_docket_unbook(struct tq_docket *docket)
{
    docket->booked = 0;
}

/* Call, with the bookings lifted, when a job joins or leaves those listed other than by a start. */
void tq_docket_clear(struct tq_docket *docket);

/* Whether the job is planned for now, given that none ahead of it is. It books those only as far as
 * they could be in its way. A refusal sets `too_long_ms` as tq_plan_fits_now does, and means
 * nothing if the docket no longer serves. */
bool tq_docket_lets_start(struct tq_docket *docket, const struct tq_job *job, int64_t *too_long_ms);

/* Call before a job starts. It must be the first in the queue, or be planned for now. */
void tq_docket_strike(struct tq_docket *docket, const struct tq_job *job);

#endif
