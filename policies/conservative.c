/* Conservative backfill: every waiting job is planned afresh in priority order, and those planned
 * for now start. A booking matters only to the jobs behind it that could start now, so the plan is
 * built only as far as the last of those, and is kept for as long as building it again would give
 * the same. */
#include <stdlib.h>

#include "core/plan_search.h"
#include "core/search.h"
#include "policies/registry.h"

enum setting {
    RESERVATION_DEPTH
};

struct conservative {
    struct tq_plan plan;
    int64_t depth;
    bool has_choice; /* there is more than one node or GPU to book */
    /* The first `booked` waiting jobs are in the plan. */
    int64_t booked;
    const struct tq_job *last_booked;
    bool is_stale;   /* building the plan again may give another */
    bool is_settled; /* under this plan, only new arrivals can start */
};

static void destroy(void *self)
{
    struct conservative *policy = self;
    tq_plan_free(&policy->plan);
    free(policy);
}

static void *create(struct tq_view *view)
{
    struct conservative *policy = calloc(1, sizeof *policy);
    if (!policy)
        return NULL;
    int64_t depth = view->policy.backfill_settings[RESERVATION_DEPTH];
    policy->depth = depth > 0 ? depth : INT64_MAX;
    policy->has_choice = view->cluster.room_amounts > TQ_RESOURCE_COUNT;
    if (tq_plan_init(&policy->plan, view))
        return policy;
    destroy(policy);
    return NULL;
}

static void discard_plan(struct conservative *policy)
{
    tq_plan_lift_all(&policy->plan);
    policy->booked = 0;
    policy->last_booked = NULL;
    policy->is_stale = policy->is_settled = false;
}

static void job_restored(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_started(&policy->plan, job);
}

static void job_leaving(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    discard_plan(policy);
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_ending(&policy->plan, job);
    else
        tq_plan_give_up(&policy->plan, job);
}

/* The plan only fills up while it is built, so a job starts no earlier than a lesser one before it.
 */
static int64_t earliest_hope_ms(const struct tq_plan *plan, const struct tq_job *job)
{
    const struct tq_bucket *bucket = job->shape->bucket;
    bool is_bounded = bucket->booked.edition == plan->edition &&
                      bucket->booked.limit_ms <= job->limit_ms &&
                      bucket->booked.memory_mib <= job->shape->memory_mib;
    return is_bounded ? bucket->booked.start_ms : tq_view_soon_ms(plan->view);
}

/* The job is known not to start now. */
static void book(struct conservative *policy, struct tq_job *job)
{
    struct tq_plan *plan = &policy->plan;
    if (tq_plan_may_differ(plan, job, false)) {
        int64_t start_ms = tq_plan_place_later(plan, job, earliest_hope_ms(plan, job), INT64_MAX);
        if (plan->view->out_of_memory)
            return;
        tq_plan_rebook(plan, job, start_ms, &plan->view->placer.runs);
    }
    job->booked_at = plan->changes.end;
    tq_plan_hold(plan, job);
    job->shape->bucket->booked = (struct tq_booking_bound){ plan->edition, job->limit_ms,
                                                            job->shape->memory_mib, job->start_ms };
    policy->booked++;
    policy->last_booked = job;
}

static struct tq_job *first_unbooked(const struct conservative *policy)
{
    return policy->last_booked ? tq_queue_next(policy->last_booked)
                               : tq_queue_first(&policy->plan.view->queue);
}

static struct tq_verdict try_start(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    struct tq_plan *plan = &policy->plan;
    struct tq_view *view = plan->view;
    struct tq_verdict refusal = { .is_firm = true };
    if (!tq_plan_fits_now(plan, job, &refusal.limit_ms))
        return refusal;
    for (struct tq_job *ahead;
         policy->booked < policy->depth && (ahead = first_unbooked(policy)) != job;) {
        book(policy, ahead);
        if (view->out_of_memory || (ahead->start_ms < view->now_ms + job->limit_ms &&
                                    !tq_plan_fits_now(plan, job, &refusal.limit_ms)))
            return refusal;
    }
    tq_plan_give_up(plan, job);
    if (!tq_plan_place_now(plan, job) ||
        !tq_view_start(view, job, &view->placer.runs, TQ_REASON_BACKFILLED))
        return refusal;
    tq_plan_job_started(plan, job);
    /* It delays nobody, but it changes which nodes those ahead of it would choose. */
    policy->is_stale |= policy->has_choice;
    return (struct tq_verdict){ .started = true };
}

static bool arrival_goes_ahead(const struct conservative *policy, const struct tq_queue *queue)
{
    const struct tq_job *arrival = tq_queue_first_arrival(queue);
    return arrival && policy->last_booked &&
           tq_key_before(tq_job_key(arrival), tq_job_key(policy->last_booked));
}

static void start_from_the_front(struct conservative *policy, struct tq_view *view)
{
    for (struct tq_job *first; (first = tq_view_place_first(view));) {
        tq_plan_give_up(&policy->plan, first);
        if (!tq_view_start(view, first, &view->placer.runs, TQ_REASON_FIRST_IN_QUEUE))
            return;
        tq_plan_job_started(&policy->plan, first);
    }
}

static void pass(void *self, struct tq_view *view)
{
    struct conservative *policy = self;
    if (tq_plan_extend_overdue(&policy->plan) || policy->is_stale ||
        arrival_goes_ahead(policy, &view->queue))
        discard_plan(policy);
    if (policy->booked == 0)
        start_from_the_front(policy, view);
    if (!tq_search_is_worthwhile(view))
        return;
    struct tq_trial trial = { policy, try_start, INT64_MAX, INT64_MAX };
    tq_search(view, &trial, policy->is_settled);
    policy->is_settled = policy->booked > 0;
}

const struct tq_backfill tq_conservative = {
    .name = "conservative",
    .help = "a job may pass others if it delays none of them, in a plan made afresh at each pass",
    .keys = { [RESERVATION_DEPTH] = { "reservation_depth",
                                      "how many waiting jobs are planned; by default, all", 1,
                                      INT32_MAX } },
    .create = create,
    .destroy = destroy,
    .pass = pass,
    .job_restored = job_restored,
    .job_leaving = job_leaving,
};
