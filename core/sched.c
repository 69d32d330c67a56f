#include "core/sched.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/admission.h"
#include "core/base/fetch.h"
#include "core/events.h"
#include "core/lineup.h"
#include "core/pass.h"

static bool init(struct tq_sched *sched, const struct tq_site *site, const struct tq_policy *policy)
{
    struct tq_view *view = &sched->view;
    const struct tq_rules *rules = &view->rules;
    view->policy = *policy;
    if (policy->rules)
        view->rules = *policy->rules;
    view->jobs.are_ruled = policy->rules != NULL;
    view->placer.cluster = &view->cluster;
    view->considered_before = TQ_QUEUE_BACK;
    view->wake_ms = TQ_NEVER_MS;
    tq_cycle_init(view);
    if (!tq_limits_init(&view->limits, rules) || !tq_site_cut(site, rules, &sched->cut) ||
        !tq_cluster_init(&view->cluster, &sched->cut, policy->placement) ||
        !tq_shapes_init(&sched->shapes, &sched->cut) ||
        !tq_calendar_init(&view->calendar, &sched->cut, rules) ||
        !tq_owners_init(&sched->owners, &sched->cut, rules, &view->limits) ||
        !tq_ranking_init(&view->ranking, rules, site))
        return false;
    if (view->ranking.reads & TQ_READS_FAIRSHARE) {
        if (!(view->shares = tq_shares_create(rules, site)))
            return false;
        view->reranks_at_once = tq_shares_are_instant(view->shares);
    }
    return (!policy->backfill->create || (sched->backfill = policy->backfill->create(view))) &&
           (!tq_life_is_needed(site, rules) || tq_life_begin(sched));
}

struct tq_sched *tq_sched_create(const struct tq_site *site, const struct tq_policy *policy,
                                 struct tq_error *err)
{
    if (tq_site_check(site, err) != 0 ||
        (policy->rules && tq_rules_check(policy->rules, site, err) != 0))
        return NULL;
    if (!policy->rules && tq_life_is_needed(site, &(struct tq_rules){ 0 })) {
        (void)tq_bad_input(err, "elastic nodes and locations need a policy with rules");
        return NULL;
    }
    if (!policy->rules && policy->backfill->has_cycles) {
        (void)tq_bad_input(err, "backfill %s needs a policy with rules", policy->backfill->name);
        return NULL;
    }
    struct tq_sched *sched = calloc(1, sizeof *sched);
    if (sched && init(sched, site, policy))
        return sched;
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
    tq_life_destroy(view->life);
    tq_timetable_clear(&view->timetable);
    tq_jobs_free(&view->jobs);
    tq_shares_destroy(view->shares);
    tq_ranking_free(&view->ranking);
    tq_owners_free(&sched->owners);
    tq_shapes_free(&sched->shapes);
    tq_limits_free(&view->limits);
    tq_calendar_free(&view->calendar);
    tq_placer_free(&view->placer);
    tq_cluster_free(&view->cluster);
    free((struct tq_node_class *)sched->cut.classes);
    free(view->booked.items);
    free(view->candidates.items);
    free(view->decisions.items);
    free(view->changed.items);
    free(sched);
}

int tq_view_failure(const struct tq_view *view, struct tq_error *err)
{
    if (!view->has_error)
        return tq_out_of_memory(err);
    *err = view->error;
    return -1;
}

static int on_submit(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    const struct tq_submission *submission = &event->submission;
    if (TQ_SELDOM(submission->spec || submission->wants_finish))
        return tq_events_apply(sched, event, err);
    if (tq_check_new_id(sched, event->job, err) != 0)
        return -1;
    return tq_submit_plain(sched, event->job, submission, err);
}

static int on_end(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    struct tq_job *job = tq_jobs_find(&sched->view.jobs, event->job);
    if (job)
        tq_fetch(job, sizeof *job);
    if (!job || job->state != TQ_JOB_RUNNING)
        return tq_bad_input(err, "job %" PRIu64 " cannot end: it is not running", event->job);
    __builtin_prefetch(job->runs.items);
    __builtin_prefetch(job->in_time.parent);
    __builtin_prefetch(job->in_time.child[TQ_LEFT]);
    __builtin_prefetch(job->in_time.child[TQ_RIGHT]);
    tq_forget(sched, job);
    return 0;
}

static int on_cancel(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    struct tq_job *job = tq_jobs_find(&sched->view.jobs, event->job);
    if (!job)
        return tq_bad_input(err, "job %" PRIu64 " cannot be cancelled: it is not known",
                            event->job);
    if (job->state == TQ_JOB_RUNNING)
        tq_view_decide(&sched->view, (struct tq_decision){ .kind = TQ_DECISION_STOP,
                                                           .reason = TQ_REASON_CANCELLED,
                                                           .job = job->id,
                                                           .deadline_ms = event->time_ms,
                                                           .outcome = TQ_OUTCOME_CANCELLED });
    else
        tq_forget(sched, job);
    return 0;
}

__attribute__((always_inline)) static inline int
apply(struct tq_sched *sched, const struct tq_event *event, struct tq_error *err)
{
    enum tq_event_kind kind = event->kind;
    if (TQ_SELDOM(sched->view.life) && kind != TQ_EVENT_PASS)
        return tq_events_apply(sched, event, err);
    switch (kind) {
    case TQ_EVENT_SUBMIT:
        return on_submit(sched, event, err);
    case TQ_EVENT_END:
        return on_end(sched, event, err);
    case TQ_EVENT_CANCEL:
        return on_cancel(sched, event, err);
    case TQ_EVENT_PASS:
        tq_pass(sched);
        return 0;
    default:
        return tq_events_apply(sched, event, err);
    }
}

/* For the link-time optimiser: a call costs a shallow replay 2% more instructions, and it would
 * inline this only into a program's one caller. */
__extension__ __attribute__((always_inline)) inline int tq_sched_step(struct tq_sched *sched,
                                                                      const struct tq_event *event,
                                                                      struct tq_decisions *out,
                                                                      struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    int64_t earlier_ms = view->now_ms;
    bool is_pass = event->kind == TQ_EVENT_PASS;
    *out = (struct tq_decisions){ 0 };
    if (view->out_of_memory)
        return tq_view_failure(view, err);
    if (event->time_ms < earlier_ms)
        return tq_bad_input(err, "time went back from %" PRId64 " to %" PRId64 " ms", earlier_ms,
                            event->time_ms);
    if (event->time_ms > TQ_LAST_TIME_MS)
        return tq_bad_input(err, "the schedule runs beyond the year 9999");
    view->now_ms = event->time_ms;
    view->decisions.count = sched->undelivered;
    if (apply(sched, event, err) != 0) {
        view->now_ms = earlier_ms;
        return -1;
    }
    if (view->out_of_memory)
        return tq_view_failure(view, err);
    if (TQ_SELDOM(view->cycle.is_on) && !is_pass)
        tq_cycle_note_event(view);
    sched->undelivered = 0;
    *out = (struct tq_decisions){ .items = view->decisions.items,
                                  .count = view->decisions.count,
                                  .wake_ms = is_pass ? view->wake_ms : TQ_NO_TIME,
                                  .wake_reason = view->wake_reason };
    return 0;
}
