/* Tells when a change cannot reach a booking, so that the booking need not be searched
 * for again. */
#ifndef TQ_CORE_PLAN_REACH_H
#define TQ_CORE_PLAN_REACH_H

#include "core/plan.h"

/* Whether no job in a bucket and in `range` could have a vnode on any of these nodes before
 * `until_ms`. What runs there until then is nothing to those jobs' bookings. The first answers for
 * any plan; the second, only for plans that grow from the present one. */
bool tq_plan_is_out_of_reach(const struct tq_plan *plan, const tq_runs *runs, int64_t until_ms,
                             struct tq_queue_range range);
bool tq_plan_is_out_of_reach_as_booked(const struct tq_plan *plan, const tq_runs *runs,
                                       int64_t until_ms, struct tq_queue_range range);

/* Whether the changes since the job was last booked could give it an earlier start or other nodes.
 * `is_held` says whether its booking is in the plan. */
bool tq_plan_may_differ(const struct tq_plan *plan, const struct tq_job *job, bool is_held);

#endif
