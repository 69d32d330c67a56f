/* EASY with a reservation for the first waiting job of each queue, so that a busy queue cannot
 * starve the wide jobs of another. Several reservations need named nodes, so they go into a plan,
 * which is made anew at each pass, and only on behalf of a job that could start. */
#include <stdlib.h>
#include <string.h>

#include "core/lineup.h"
#include "core/plan_search.h"
#include "core/search.h"
#include "policies/registry.h"

struct per_queue {
    struct tq_plan plan;
    size_t queue_count, booked_count;
    bool *is_booked;      /* for each queue */
    struct tq_key walked; /* every queue with a job up to here is booked */
};

static void destroy(void *self)
{
    struct per_queue *policy = self;
    tq_plan_free(&policy->plan);
    free(policy->is_booked);
    free(policy);
}

static void *create(struct tq_view *view)
{
    struct per_queue *policy = calloc(1, sizeof *policy);
    if (!policy)
        return NULL;
    policy->queue_count = view->rules.queue_count > 0 ? view->rules.queue_count : 1;
    policy->is_booked = calloc(policy->queue_count, sizeof *policy->is_booked);
    if (tq_plan_init(&policy->plan, view) && policy->is_booked)
        return policy;
    destroy(policy);
    return NULL;
}

static void job_restored(void *self, struct tq_job *job)
{
    struct per_queue *policy = self;
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_started(&policy->plan, job);
}

static void job_leaving(void *self, struct tq_job *job)
{
    struct per_queue *policy = self;
    tq_plan_lift_all(&policy->plan);
    if (job->state == TQ_JOB_RUNNING)
        tq_plan_job_ending(&policy->plan, job);
}

static bool *booked_flag(const struct per_queue *policy, const struct tq_job *job)
{
    const struct tq_queue_rules *queue = job->owner->who.queue;
    return &policy->is_booked[queue ? queue - policy->plan.view->rules.queues : 0];
}

/* The next job before that key whose queue has no reservation yet, or NULL. */
static struct tq_job *next_of_its_queue(struct per_queue *policy, struct tq_key before)
{
    struct tq_view *view = policy->plan.view;
    if (policy->booked_count == policy->queue_count || view->out_of_memory)
        return NULL;
    struct tq_job *job =
        tq_lineup_find(view, (struct tq_queue_range){ policy->walked, before }, TQ_GATE_OPEN);
    for (; job; job = tq_lineup_next(view, job, before)) {
        policy->walked = tq_job_key(job);
        if (!*booked_flag(policy, job))
            return job;
    }
    return NULL;
}

static void book(struct per_queue *policy, struct tq_job *job)
{
    struct tq_plan *plan = &policy->plan;
    int64_t start_ms = tq_plan_place_later(plan, job, tq_view_soon_ms(plan->view), INT64_MAX);
    if (plan->view->out_of_memory)
        return;
    tq_plan_rebook(plan, job, start_ms, &plan->view->placer.runs);
    tq_plan_hold(plan, job);
    tq_view_note_booked(plan->view, job);
    *booked_flag(policy, job) = true;
    policy->booked_count++;
}

static struct tq_verdict try_start(void *self, struct tq_job *job)
{
    struct per_queue *policy = self;
    struct tq_plan *plan = &policy->plan;
    struct tq_view *view = plan->view;
    struct tq_verdict verdict = { .is_firm = true };
    struct tq_key before = view->round == TQ_GATE_OPEN ? tq_job_key(job) : view->considered_before;
    while (tq_plan_fits_now(plan, job, &verdict.limit_ms)) {
        struct tq_job *ahead = next_of_its_queue(policy, before);
        if (!ahead) {
            verdict.started =
                tq_plan_place_now(plan, job) && tq_plan_start(plan, job, TQ_REASON_BACKFILLED);
            break;
        }
        book(policy, ahead);
    }
    return verdict;
}

static void settle_each_queue(struct per_queue *policy)
{
    const struct tq_view *view = policy->plan.view;
    for (struct tq_job *job; (job = next_of_its_queue(policy, tq_view_horizon(view)));)
        if (tq_plan_place_now(&policy->plan, job))
            tq_plan_start(&policy->plan, job, TQ_REASON_BACKFILLED);
        else
            book(policy, job);
    policy->walked = TQ_QUEUE_BACK;
}

static void search(void *self, struct tq_view *view)
{
    struct tq_trial trial = { self, try_start, INT64_MAX, INT64_MAX };
    if (!tq_search_is_worthwhile(view))
        return;
    if (view->rules.backfill_order != TQ_BACKFILL_BY_PRIORITY && view->round == TQ_GATE_OPEN)
        settle_each_queue(self);
    tq_search(view, &trial, view->round != TQ_GATE_OPEN);
}

static void forget_bookings(struct per_queue *policy)
{
    tq_plan_lift_all(&policy->plan);
    tq_plan_extend_overdue(&policy->plan);
    memset(policy->is_booked, 0, policy->queue_count * sizeof *policy->is_booked);
    policy->booked_count = 0;
    policy->walked = TQ_QUEUE_FRONT;
}

static bool tolerates(void *self, const struct tq_intrusion *intrusion)
{
    struct per_queue *policy = self;
    forget_bookings(policy);
    for (struct tq_job *job; (job = next_of_its_queue(policy, tq_job_key(intrusion->job)));)
        book(policy, job);
    return tq_plan_tolerates(&policy->plan, intrusion);
}

static void pass(void *self, struct tq_view *view)
{
    struct per_queue *policy = self;
    forget_bookings(policy);
    tq_view_unsettle(view);
    tq_plan_start_from_the_front(&policy->plan);
    search(policy, view);
}

const struct tq_backfill tq_easy_per_queue = {
    .name = "easy-per-queue",
    .create = create,
    .destroy = destroy,
    .pass = pass,
    .job_restored = job_restored,
    .job_leaving = job_leaving,
    .second_round = search,
    .tolerates = tolerates,
};
