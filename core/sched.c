#include "core/sched.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/core.h"

const char *tq_reason_text(enum tq_reason reason)
{
    static const char *const texts[TQ_REASON_COUNT] = {
        [TQ_REASON_FIRST_IN_QUEUE] = "first in the queue",
        [TQ_REASON_BACKFILLED] = "backfilled",
        [TQ_REASON_PROMISED] = "its promised start came",
        [TQ_REASON_CANCELLED] = "cancelled",
        [TQ_REASON_NO_SUCH_FEATURES] = "no node has its features",
        [TQ_REASON_TOO_MANY_CORES] = "more cores than its nodes have",
        [TQ_REASON_TOO_MUCH_MEMORY] = "more memory than its nodes have",
        [TQ_REASON_TOO_MUCH_DISK] = "more disk than its nodes have",
        [TQ_REASON_TOO_MANY_GPUS] = "more GPUs than its nodes have",
        [TQ_REASON_NO_SUCH_NODE] = "no one node has all that a vnode needs",
        [TQ_REASON_TOO_FEW_NODES] = "too few nodes can hold its vnodes",
        [TQ_REASON_SPLIT_GPU] = "GPUs must be whole or a fraction of one",
        [TQ_REASON_NO_SUCH_QUEUE] = "the site has no such queue",
        [TQ_REASON_NO_SUCH_QOS] = "the site has no such QOS",
        [TQ_REASON_QUEUE_FORBIDDEN] = "it may not use its queue",
        [TQ_REASON_QOS_FORBIDDEN] = "it may not use its QOS",
        [TQ_REASON_QUEUE_TIME] = "its queue does not take its time limit",
        [TQ_REASON_QUEUE_SIZE] = "its queue does not take its size",
        [TQ_REASON_QOS_TIME] = "its QOS does not take its time limit",
        [TQ_REASON_QOS_SIZE] = "its QOS does not take its size",
        [TQ_REASON_NO_ROUTE] = "no queue on its route takes it",
        [TQ_REASON_ALONE_OVER_LIMIT] = "it alone is over a hard limit",
        [TQ_REASON_TOO_MANY_SUBMITTED] = "over a limit on submitted jobs",
        [TQ_REASON_ALWAYS_RESERVED] = "standing reservations leave it no time",
        [TQ_REASON_OVER_SOFT_LIMIT] = "over a soft limit, and nobody is delayed",
        [TQ_REASON_PREDICTION_ENDS] = "a predicted time ends",
        [TQ_REASON_RESERVATION_ENDS] = "a reservation ends",
        [TQ_REASON_NEW_PERIOD] = "priorities are worked out again",
        [TQ_REASON_CORE_TIME_FALLS] = "a job comes within a limit on core time",
    };
    return texts[reason];
}

struct tq_sched *tq_sched_create(const struct tq_site *site, const struct tq_policy *policy,
                                 struct tq_error *err)
{
    if (tq_site_check(site, err) != 0)
        return NULL;
    struct tq_sched *sched = calloc(1, sizeof *sched);
    if (sched) {
        struct tq_view *view = &sched->view;
        view->policy = *policy;
        view->placer.cluster = &view->cluster;
        if (tq_cluster_init(&view->cluster, site, policy->placement) &&
            tq_shapes_init(&sched->shapes, site) &&
            (!policy->backfill->create || (sched->backfill = policy->backfill->create(view))))
            return sched;
    }
    tq_sched_destroy(sched);
    (void)tq_out_of_memory(err);
    return NULL;
}

void tq_sched_destroy(struct tq_sched *sched)
{
    if (!sched)
        return;
    struct tq_view *view = &sched->view;
    if (sched->backfill)
        view->policy.backfill->destroy(sched->backfill);
    tq_jobs_free(&view->jobs);
    tq_shapes_free(&sched->shapes);
    tq_placer_free(&view->placer);
    tq_cluster_free(&view->cluster);
    free(view->candidates.items);
    free(view->decisions.items);
    free(sched);
}

int tq_sched_admit(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
                   struct tq_job **job, enum tq_reason *rejection, struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    int64_t limit_ms = submission->limit_ms;
    if (tq_jobs_find(&view->jobs, id))
        return tq_bad_input(err, "job %" PRIu64 " was already submitted", id);
    if (limit_ms <= 0 || (limit_ms > TQ_LAST_TIME_MS && limit_ms != TQ_UNLIMITED_MS))
        return tq_bad_input(err, "job %" PRIu64 ": its limit is out of range", id);
    struct tq_shape *shape = tq_shapes_find(&sched->shapes, submission->request);
    const char *fault = shape ? NULL : tq_request_fault(submission->request);
    if (fault)
        return tq_bad_input(err, "job %" PRIu64 ": %s", id, fault);
    if (!shape &&
        !tq_view_had_memory(view, (shape = tq_shapes_add(&sched->shapes, submission->request))))
        return tq_out_of_memory(err);
    *job = NULL;
    *rejection = shape->rejection;
    if (shape->parts.count == 0)
        return 0;
    if (!tq_view_had_memory(view, (*job = tq_jobs_add(&view->jobs, id, shape))))
        return tq_out_of_memory(err);
    (*job)->limit_ms = limit_ms;
    (*job)->priority = submission->priority;
    return 0;
}

static void decide(struct tq_view *view, enum tq_decision_kind kind, enum tq_reason reason,
                   uint64_t job)
{
    struct tq_decision decision = { .kind = kind, .reason = reason, .job = job };
    tq_view_had_memory(view, TQ_PUSH(view->decisions, decision));
}

static int on_submit(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    struct tq_job *job;
    enum tq_reason rejection;
    if (tq_sched_admit(sched, event->job, &event->submission, &job, &rejection, err) != 0)
        return -1;
    if (job) {
        job->submit_ms = event->time_ms;
        tq_queue_add(&sched->view.queue, job);
    } else {
        decide(&sched->view, TQ_DECISION_REJECT, rejection, event->job);
    }
    return 0;
}

static void forget(struct tq_sched *sched, struct tq_job *job)
{
    struct tq_view *view = &sched->view;
    if (view->policy.backfill->job_leaving)
        view->policy.backfill->job_leaving(sched->backfill, job);
    if (job->state == TQ_JOB_RUNNING) {
        tq_tree_remove(&view->running, &job->in_time);
        tq_cluster_apply(&view->cluster, &job->runs, TQ_GIVE);
    } else {
        tq_queue_remove(&view->queue, job);
    }
    view->left_since_pass = true;
    tq_jobs_remove(&view->jobs, job);
}

static int on_end(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    struct tq_job *job = tq_jobs_find(&sched->view.jobs, event->job);
    if (!job || job->state != TQ_JOB_RUNNING)
        return tq_bad_input(err, "job %" PRIu64 " cannot end: it is not running", event->job);
    forget(sched, job);
    return 0;
}

static int on_cancel(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    struct tq_job *job = tq_jobs_find(&sched->view.jobs, event->job);
    if (!job)
        return tq_bad_input(err, "job %" PRIu64 " cannot be cancelled: it is not known",
                            event->job);
    if (job->state == TQ_JOB_RUNNING)
        decide(&sched->view, TQ_DECISION_STOP, TQ_REASON_CANCELLED, job->id);
    else
        forget(sched, job);
    return 0;
}

static int on_pass(struct tq_sched *sched)
{
    struct tq_view *view = &sched->view;
    view->policy.backfill->pass(sched->backfill, view);
    view->left_since_pass = false;
    return 0;
}

static int apply(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    switch (event->kind) {
    case TQ_EVENT_SUBMIT:
        return on_submit(sched, event, err);
    case TQ_EVENT_END:
        return on_end(sched, event, err);
    case TQ_EVENT_CANCEL:
        return on_cancel(sched, event, err);
    case TQ_EVENT_PASS:
        return on_pass(sched);
    }
    return tq_bad_input(err, "unknown kind of event: %d", (int)event->kind);
}

int tq_sched_step(struct tq_sched *sched, const struct tq_event *event, struct tq_decisions *out,
                  struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    int64_t earlier_ms = view->now_ms;
    *out = (struct tq_decisions){ 0 };
    if (view->out_of_memory)
        return tq_out_of_memory(err);
    if (event->time_ms < earlier_ms)
        return tq_bad_input(err, "time went back from %" PRId64 " to %" PRId64 " ms", earlier_ms,
                            event->time_ms);
    if (event->time_ms > TQ_LAST_TIME_MS)
        return tq_bad_input(err, "the schedule runs beyond the year 9999");
    view->now_ms = event->time_ms;
    view->decisions.count = 0;
    if (apply(sched, event, err) != 0) {
        view->now_ms = earlier_ms;
        return -1;
    }
    if (view->out_of_memory)
        return tq_out_of_memory(err);
    *out =
        (struct tq_decisions){ .items = view->decisions.items,
                               .count = view->decisions.count,
                               .wake_ms = event->kind == TQ_EVENT_PASS ? TQ_NEVER_MS : TQ_NO_TIME };
    return 0;
}
