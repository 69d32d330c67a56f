/* Backfill with guaranteed starts: a job is promised a start when it arrives, and the promise only
 * ever moves earlier. Only a job that outlives its limit can break one. */
#include <stdlib.h>

#include "core/plan_reach.h"
#include "core/plan_search.h"
#include "core/shortage.h"
#include "policies/registry.h"

struct guaranteed {
    struct tq_plan plan;
    struct tq_tree promises; /* by start, then by submission */
    bool needs_repair;       /* the promises are not in the plan, and may not fit it */
    bool has_withdrawn;      /* a promise, since the pass last began */
};

static void destroy(void *self)
{
    struct guaranteed *policy = self;
    tq_plan_free(&policy->plan);
    free(policy);
}

static void *create(struct tq_view *view)
{
    struct guaranteed *policy = calloc(1, sizeof *policy);
    if (!policy || tq_plan_init(&policy->plan, view))
        return policy;
    destroy(policy);
    return NULL;
}

static bool has_promise(const struct tq_job *job)
{
    return job->start_ms != TQ_NO_TIME;
}

static void record_promise(struct guaranteed *policy, struct tq_job *job)
{
    tq_tree_insert(&policy->promises, &job->in_time, (struct tq_key){ job->start_ms, job->number });
    if (job->state == TQ_JOB_ARRIVED)
        tq_queue_index(&policy->plan.view->queue, job);
}

static void job_restored(void *self, struct tq_job *job)
{
    struct guaranteed *policy = self;
    policy->needs_repair = true;
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_started(&policy->plan, job);
    else if (has_promise(job))
        record_promise(policy, job);
}

/* For a promise that is neither held nor among the promises. */
static void give_up(struct guaranteed *policy, struct tq_job *job)
{
    tq_plan_give_up(&policy->plan, job);
    job->start_ms = TQ_NO_TIME;
    policy->has_withdrawn = policy->plan.view->left_since_pass = true;
}

static void withdraw(struct guaranteed *policy, struct tq_job *job)
{
    tq_tree_remove(&policy->promises, &job->in_time);
    if (!policy->needs_repair)
        tq_plan_lift(&policy->plan, job);
    give_up(policy, job);
}

static void job_leaving(void *self, struct tq_job *job)
{
    struct guaranteed *policy = self;
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_ending(&policy->plan, job);
    else if (has_promise(job))
        withdraw(policy, job);
}

static bool is_over_limit(const struct guaranteed *policy, const struct tq_job *job)
{
    return tq_view_gate(policy->plan.view, job) != TQ_GATE_OPEN;
}

/* The job's booking is neither held nor among the promises. */
static void start(struct guaranteed *policy, struct tq_job *job, enum tq_reason reason)
{
    struct tq_view *view = policy->plan.view;
    if (job == tq_queue_first(&view->queue))
        reason = TQ_REASON_FIRST_IN_QUEUE;
    if (tq_view_start(view, job, &job->runs, reason))
        tq_plan_job_started(&policy->plan, job);
}

/* Gives a job whose booking is neither held nor among the promises its earliest fit before
 * `before_ms`, or else its old booking back. */
static void promise_earliest(struct guaranteed *policy, struct tq_job *job, int64_t before_ms)
{
    struct tq_plan *plan = &policy->plan;
    struct tq_view *view = plan->view;
    int64_t start_ms = view->now_ms;
    if (tq_shortage_rules_out(&view->cluster, job->shape) || !tq_plan_place_now(plan, job))
        start_ms = tq_plan_place_later(plan, job, tq_view_soon_ms(view), before_ms);
    if (start_ms != TQ_NO_TIME)
        tq_plan_rebook(plan, job, start_ms, &view->placer.runs);
    if (view->out_of_memory)
        return;
    if (start_ms == view->now_ms) {
        start(policy, job, TQ_REASON_BACKFILLED);
    } else {
        tq_plan_hold(plan, job);
        record_promise(policy, job);
    }
}

static void keep_or_start(struct guaranteed *policy, struct tq_job *job)
{
    if (job->start_ms > policy->plan.view->now_ms) {
        record_promise(policy, job);
    } else {
        tq_plan_lift(&policy->plan, job);
        if (is_over_limit(policy, job))
            give_up(policy, job);
        else
            start(policy, job, TQ_REASON_PROMISED);
    }
}

/* Puts the promises back in the order of their starts. One that no longer fits gets the next that
 * does. */
static void repair(struct guaranteed *policy)
{
    struct tq_view *view = policy->plan.view;
    struct tq_tree old = policy->promises;
    policy->promises = (struct tq_tree){ 0 };
    policy->needs_repair = false;
    tq_plan_lift_all(&policy->plan);
    for (struct tq_job *job; (job = tq_job_in_time(old.first)) && !view->out_of_memory;) {
        tq_tree_remove(&old, &job->in_time);
        if (job->start_ms >= view->now_ms && tq_plan_hold_if_free(&policy->plan, job))
            keep_or_start(policy, job);
        else if (is_over_limit(policy, job))
            give_up(policy, job);
        else
            promise_earliest(policy, job, INT64_MAX);
        job->booked_at = tq_change_log_long_ago(&policy->plan.changes);
    }
}

static void start_those_due(struct guaranteed *policy)
{
    const struct tq_view *view = policy->plan.view;
    for (struct tq_job *job;
         (job = tq_job_in_time(policy->promises.first)) && job->start_ms == view->now_ms;) {
        tq_tree_remove(&policy->promises, &job->in_time);
        keep_or_start(policy, job);
    }
}

static void compress(struct guaranteed *policy)
{
    struct tq_plan *plan = &policy->plan;
    struct tq_job *next = tq_queue_first(&plan->view->queue);
    for (struct tq_job *job; (job = next) && !plan->view->out_of_memory;) {
        next = tq_queue_next(job);
        if (has_promise(job) && is_over_limit(policy, job))
            withdraw(policy, job);
        if (!has_promise(job))
            continue;
        bool may_move = tq_plan_may_differ(plan, job, true);
        job->booked_at = plan->changes.end;
        if (may_move) {
            tq_tree_remove(&policy->promises, &job->in_time);
            tq_plan_lift(plan, job);
            promise_earliest(policy, job, job->start_ms);
        }
    }
}

/* With no limits, and no pass that is cut short, only arrivals can lack a promise. */
static void promise_the_rest(struct guaranteed *policy, struct tq_view *view)
{
    struct tq_queue *queue = &view->queue;
    if (!view->limits.are_any && !view->life) {
        for (struct tq_job *job; (job = tq_queue_first_arrival(queue)) && !view->out_of_memory;)
            promise_earliest(policy, job, INT64_MAX);
        return;
    }
    for (struct tq_job *job, *next = tq_queue_first(queue); (job = next) && !view->out_of_memory;) {
        next = tq_queue_next(job);
        if (!has_promise(job) && !is_over_limit(policy, job) && tq_view_serves(view, job))
            promise_earliest(policy, job, INT64_MAX);
    }
    for (struct tq_link *link = policy->promises.first; link && !view->out_of_memory;) {
        struct tq_job *job = tq_job_in_time(link);
        link = tq_link_step(link, TQ_RIGHT);
        if (is_over_limit(policy, job))
            withdraw(policy, job);
    }
}

/* While a job overruns, a promise that waits for it is a moment away at every pass. That job's end
 * will bring a pass. */
static void wake_for_promise(const struct guaranteed *policy, struct tq_view *view)
{
    const struct tq_link *next = policy->promises.first;
    if (next && view->running.first && view->running.first->key.major <= view->now_ms)
        next = tq_tree_first_after(&policy->promises,
                                   (struct tq_key){ tq_view_soon_ms(view), INT64_MAX });
    if (next)
        tq_view_wake_by(view, next->key.major, TQ_REASON_PROMISED);
}

static void pass(void *self, struct tq_view *view)
{
    struct guaranteed *policy = self;
    const struct tq_link *earliest = policy->promises.first;
    policy->has_withdrawn = false;
    if (tq_plan_extend_overdue(&policy->plan) || policy->needs_repair ||
        (earliest && earliest->key.major < view->now_ms))
        repair(policy);
    start_those_due(policy);
    for (bool again = true; again && !view->out_of_memory; policy->has_withdrawn = false) {
        if (view->left_since_pass)
            compress(policy);
        promise_the_rest(policy, view);
        again = policy->has_withdrawn;
    }
    wake_for_promise(policy, view);
}

static void second_round(void *self, struct tq_view *view)
{
    struct guaranteed *policy = self;
    for (struct tq_job *job, *next = tq_queue_first(&view->queue); (job = next);) {
        next = tq_queue_next(job);
        if (!has_promise(job) && !view->is_interrupted &&
            !tq_shortage_rules_out(&view->cluster, job->shape) &&
            tq_view_gate(view, job) == TQ_GATE_SOFT && tq_plan_place_now(&policy->plan, job))
            tq_plan_start(&policy->plan, job, TQ_REASON_OVER_SOFT_LIMIT);
    }
}

static bool tolerates(void *self, const struct tq_intrusion *intrusion)
{
    struct guaranteed *policy = self;
    struct tq_plan *plan = &policy->plan;
    const struct tq_job *job = intrusion->job;
    policy->needs_repair |= tq_plan_extend_overdue(plan);
    if (policy->needs_repair) {
        tq_plan_lift_all(plan);
        for (struct tq_link *link = policy->promises.first; link;
             link = tq_link_step(link, TQ_RIGHT))
            tq_plan_hold(plan, tq_job_in_time(link));
    }
    if (has_promise(job))
        tq_plan_lift(plan, job);
    bool keeps_promises = tq_plan_tolerates(plan, intrusion);
    if (has_promise(job))
        tq_plan_hold(plan, job);
    return keeps_promises;
}

const struct tq_backfill tq_guaranteed = {
    .name = "guaranteed",
    .keeps_promises = true,
    .create = create,
    .destroy = destroy,
    .pass = pass,
    .job_restored = job_restored,
    .job_leaving = job_leaving,
    .second_round = second_round,
    .tolerates = tolerates,
};
