/* Tells when a change cannot reach a booking, so that the booking need not be searched for again.
 */
#ifndef TQ_CORE_PLAN_REACH_H
#define TQ_CORE_PLAN_REACH_H

#include "core/plan.h"

/* Whether no job in a bucket, and ahead of `job` in the queue, could have a vnode on any of these
 * nodes before `until_ms`, even if nothing were booked. What runs there until then is nothing to
 * their bookings. With `job` NULL, it speaks of every job in a bucket. */
bool tq_plan_is_out_of_reach(const struct tq_plan *plan, const tq_runs *runs, int64_t until_ms,
                             const struct tq_job *job);

/* Whether the changes since the job was last booked could give it an earlier start or other nodes.
 * `is_held` says whether its booking is in the plan. */
bool tq_plan_may_differ(const struct tq_plan *plan, const struct tq_job *job, bool is_held);

#endif
