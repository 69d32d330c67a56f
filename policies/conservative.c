/* Conservative backfill: every waiting job is planned afresh in priority order, and those planned
 * for now start. A booking matters only to the jobs behind it that could start now, so the plan is
 * built only as far as the last of those, and is kept for as long as building it again would give
 * the same. */
#include <stdlib.h>

#include "core/docket.h"
#include "core/lineup.h"
#include "core/plan_reach.h"
#include "core/plan_search.h"
#include "core/search.h"
#include "core/shortage.h"
#include "core/siting.h"
#include "policies/registry.h"

#define FIRST_BATCH 2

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
    bool is_stale;                        /* building the plan again may give another */
    bool is_settled;                      /* under this plan, only new arrivals can start */
    uint64_t planned_after, logged_after; /* so many of the view's upheavals */
    /* While it serves, it makes the bookings, and `booked` stays 0. */
    struct tq_docket docket;
    bool has_docket;
};

static void destroy(void *self)
{
    struct conservative *policy = self;
    tq_docket_free(&policy->docket);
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
    policy->docket = (struct tq_docket){ .plan = &policy->plan, .depth = policy->depth };
    policy->has_docket = true;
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
    tq_docket_unbook(&policy->docket);
}

static void discard_plan_and_docket(struct conservative *policy)
{
    discard_plan(policy);
    tq_docket_clear(&policy->docket);
}

/* Gives the docket up for good once it no longer serves. */
static bool keeps_docket(struct conservative *policy)
{
    if (policy->has_docket && !tq_docket_serves(&policy->docket)) {
        discard_plan_and_docket(policy);
        policy->has_docket = false;
    }
    return policy->has_docket;
}

static bool has_bookings(const struct conservative *policy)
{
    return policy->booked > 0 || policy->docket.booked > 0;
}

static struct tq_key last_booked_key(const struct conservative *policy)
{
    return policy->last_booked ? tq_job_key(policy->last_booked) : TQ_QUEUE_FRONT;
}

static struct tq_queue_range booked_range(const struct conservative *policy)
{
    return (struct tq_queue_range){ TQ_QUEUE_FRONT, policy->last_booked
                                                        ? tq_key_behind(policy->last_booked)
                                                        : TQ_QUEUE_FRONT };
}

static void job_restored(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    discard_plan(policy);
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_started(&policy->plan, job);
    else
        tq_docket_clear(&policy->docket);
}

static void job_leaving(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    struct tq_plan *plan = &policy->plan;
    if (job->state != TQ_JOB_RUNNING) {
        discard_plan_and_docket(policy);
        tq_plan_give_up(plan, job);
        return;
    }
    /* Discarding first, where the plan seldom survives, saves changing it. */
    if (!policy->has_choice || job->held_until_ms <= plan->view->now_ms)
        discard_plan(policy);
    tq_plan_job_ending(plan, job);
    if (policy->booked > 0 &&
        !tq_plan_is_out_of_reach(plan, &job->runs, job->held_until_ms, booked_range(policy)))
        discard_plan(policy);
}

/* The jobs before this key are planned ahead of `job`. In the second round that is all of them. */
static struct tq_key goal_of(const struct tq_view *view, const struct tq_job *job)
{
    return view->round == TQ_GATE_OPEN ? tq_job_key(job) : view->considered_before;
}

/* The next job to book on the way to `goal`, or NULL. */
static struct tq_job *next_ahead(const struct conservative *policy, struct tq_key goal)
{
    return policy->booked < policy->depth && !policy->plan.view->out_of_memory
               ? tq_lineup_next(policy->plan.view, policy->last_booked, goal)
               : NULL;
}

static void count_as_booked(struct conservative *policy, struct tq_job *job)
{
    job->booked_at = policy->plan.changes.end;
    tq_view_note_booked(policy->plan.view, job);
    policy->booked++;
    policy->last_booked = job;
}

static bool is_alike(const struct tq_job *job, const struct tq_job *other)
{
    return other && other->shape == job->shape && other->limit_ms == job->limit_ms &&
           other->hard_limit_ms == job->hard_limit_ms;
}

/* Books a job that is known not to start now. Jobs often come in bursts, so those just like it that
 * follow and fit beside it are booked in the same step. */
static void book(struct conservative *policy, struct tq_job *job, struct tq_key goal)
{
    struct tq_plan *plan = &policy->plan;
    /* Other jobs may now lie ahead of this one, which no change to a node shows. */
    if (policy->logged_after != plan->view->upheavals)
        tq_change_log_forget(&plan->changes);
    policy->logged_after = plan->view->upheavals;
    if (tq_plan_may_differ(plan, job, false)) {
        int64_t start_ms = tq_plan_place_again(plan, job);
        if (!plan->view->out_of_memory)
            tq_plan_rebook(plan, job, start_ms, &plan->view->placer.runs);
    }
    if (plan->view->out_of_memory)
        return;
    count_as_booked(policy, job);
    struct tq_job *next = next_ahead(policy, goal);
    int64_t most = is_alike(job, next) ? tq_plan_copies_free(plan, job) : 1;
    int64_t copies = 1;
    for (; copies < most && is_alike(job, next); copies++, next = next_ahead(policy, goal)) {
        tq_plan_rebook(plan, next, job->start_ms, &job->runs);
        count_as_booked(policy, next);
    }
    tq_plan_hold_copies(plan, job, copies);
    tq_plan_note_earliest(plan, job, job->start_ms);
}

/* Takes at most `steps` steps towards `job`. False as soon as it can no longer start now. */
static bool book_ahead(struct conservative *policy, const struct tq_job *job, int64_t steps,
                       int64_t *too_long_ms)
{
    struct tq_view *view = policy->plan.view;
    struct tq_key goal = goal_of(view, job);
    for (struct tq_job *ahead; steps > 0 && (ahead = next_ahead(policy, goal)); steps--) {
        book(policy, ahead, goal);
        if (view->out_of_memory || (!tq_plan_takes_no_slot(&policy->plan, ahead, job) &&
                                    !tq_plan_fits_now(&policy->plan, job, too_long_ms)))
            return false;
    }
    return true;
}

/* Finds the job's nodes if it is planned for now. The jobs ahead of it are booked in growing
 * batches, until none of the rest could be in its way. */
static bool place_now(struct conservative *policy, const struct tq_job *job, int64_t *too_long_ms)
{
    struct tq_plan *plan = &policy->plan;
    const struct tq_view *view = plan->view;
    if (!tq_plan_fits_now(plan, job, too_long_ms))
        return false;
    /* A job is judged against its limits at its own turn, so before this one starts. And where
     * nodes have costs, a booking on any of them may draw this one there. */
    if ((tq_view_is_tight(view, job) ||
         tq_siting_has_costs(&(struct tq_siting){ view, job, view->now_ms })) &&
        !book_ahead(policy, job, INT64_MAX, too_long_ms))
        return false;
    /* A job that fits a lone node will be there, so placing it can wait until it is sure to start.
     */
    bool is_node_known = !policy->has_choice && !view->owes_cores;
    const tq_runs lone_node = { .items = &(struct tq_run){ .node = 0 }, .count = 1 };
    const tq_runs *runs = is_node_known ? &lone_node : &view->placer.runs;
    for (int64_t batch = FIRST_BATCH; is_node_known || tq_plan_place_now(plan, job); batch *= 2) {
        struct tq_queue_range rest = { last_booked_key(policy), goal_of(view, job) };
        if (!next_ahead(policy, rest.before) ||
            tq_plan_is_out_of_reach_as_booked(plan, runs, view->now_ms + job->limit_ms, rest))
            return !is_node_known || tq_plan_place_now(plan, job);
        if (!book_ahead(policy, job, batch, too_long_ms))
            return false;
    }
    return false;
}

static bool find_nodes(struct conservative *policy, const struct tq_job *job, int64_t *too_long_ms)
{
    if (keeps_docket(policy) && tq_docket_lets_start(&policy->docket, job, too_long_ms))
        return tq_view_place(policy->plan.view, job, NULL);
    return !keeps_docket(policy) && place_now(policy, job, too_long_ms);
}

static bool start(struct conservative *policy, struct tq_job *job, enum tq_reason reason)
{
    if (keeps_docket(policy))
        tq_docket_strike(&policy->docket, job);
    return tq_plan_start(&policy->plan, job, reason);
}

static struct tq_verdict try_start(void *self, struct tq_job *job)
{
    struct conservative *policy = self;
    struct tq_plan *plan = &policy->plan;
    struct tq_view *view = plan->view;
    struct tq_verdict verdict = { .is_firm = true };
    if (!find_nodes(policy, job, &verdict.limit_ms))
        return verdict;
    /* It delays nobody, but it may change which nodes those ahead of it would choose. */
    if (policy->has_choice &&
        !tq_plan_is_out_of_reach(plan, &view->placer.runs, view->now_ms + job->limit_ms,
                                 booked_range(policy)))
        policy->is_stale = true;
    verdict.started = start(policy, job, TQ_REASON_BACKFILLED);
    return verdict;
}

static bool arrival_goes_ahead(const struct conservative *policy, const struct tq_queue *queue)
{
    const struct tq_job *arrival = tq_queue_first_arrival(queue);
    const struct tq_job *last = policy->has_docket ? policy->docket.last : policy->last_booked;
    return arrival && last && tq_key_before(tq_job_key(arrival), tq_job_key(last));
}

/* In another backfill order, a job may have its turn before one ahead of it. So all that are to
 * have a booking are given theirs first. */
static void book_to_depth(struct conservative *policy)
{
    struct tq_plan *plan = &policy->plan;
    for (struct tq_job *job; (job = next_ahead(policy, tq_view_horizon(plan->view)));)
        if (!tq_shortage_rules_out(&plan->view->cluster, job->shape) &&
            tq_plan_place_now(plan, job))
            tq_plan_start(plan, job, TQ_REASON_BACKFILLED);
        else
            book(policy, job, tq_key_behind(job));
    policy->is_stale = true;
}

static void search(void *self, struct tq_view *view)
{
    struct conservative *policy = self;
    if (!tq_search_is_worthwhile(view))
        return;
    if (view->rules.backfill_order != TQ_BACKFILL_BY_PRIORITY && view->round == TQ_GATE_OPEN)
        book_to_depth(policy);
    struct tq_trial trial = { policy, try_start, INT64_MAX, INT64_MAX };
    tq_search(view, &trial, policy->is_settled);
    policy->is_settled = has_bookings(policy);
}

static void discard_if_out_of_date(struct conservative *policy, const struct tq_view *view)
{
    keeps_docket(policy);
    if (tq_plan_extend_overdue(&policy->plan) || policy->is_stale)
        discard_plan(policy);
    if (policy->planned_after != view->upheavals || arrival_goes_ahead(policy, &view->queue))
        discard_plan_and_docket(policy);
}

static void start_from_the_front(struct conservative *policy)
{
    struct tq_job *first;
    while ((first = tq_view_place_first(policy->plan.view)) &&
           start(policy, first, TQ_REASON_FIRST_IN_QUEUE)) {
    }
}

static void pass(void *self, struct tq_view *view)
{
    struct conservative *policy = self;
    /* Between polls, a job may have gone ahead of a booked one and ceased to be an arrival. */
    if (view->cycle.is_on)
        discard_plan_and_docket(policy);
    discard_if_out_of_date(policy, view);
    if (!has_bookings(policy))
        start_from_the_front(policy);
    policy->planned_after = view->upheavals;
    search(policy, view);
}

static bool tolerates(void *self, const struct tq_intrusion *intrusion)
{
    struct conservative *policy = self;
    struct tq_key goal = tq_job_key(intrusion->job);
    discard_if_out_of_date(policy, policy->plan.view);
    if (!tq_key_before(last_booked_key(policy), goal))
        discard_plan(policy);
    for (struct tq_job *ahead; (ahead = next_ahead(policy, goal));)
        book(policy, ahead, goal);
    return tq_plan_tolerates(&policy->plan, intrusion);
}

const struct tq_backfill tq_conservative = {
    .name = "conservative",
    .keys = { [RESERVATION_DEPTH] = { "reservation_depth", 1, INT32_MAX } },
    .create = create,
    .destroy = destroy,
    .pass = pass,
    .job_restored = job_restored,
    .job_leaving = job_leaving,
    .second_round = search,
    .tolerates = tolerates,
};
