/* What follows an admission: the record of a job that was let in, and its place in the queue. */
#include <inttypes.h>

#include "core/admission.h"
#include "core/found.h"
#include "core/kept_out.h"
#include "core/lineup.h"
#include "core/progress.h"
#include "core/rank.h"

void tq_reject(struct tq_view *view, uint64_t id, const struct tq_admission *admission)
{
    struct tq_decision decision = { .kind = TQ_DECISION_REJECT,
                                    .reason = admission->rejection,
                                    .job = id,
                                    .limit_ms = admission->limit_ms,
                                    .is_limit_missing = admission->is_limit_missing,
                                    .credentials = &admission->owner->who.names };
    view->objection = tq_objection_of(admission, 0);
    tq_view_had_memory(view, TQ_PUSH(view->decisions, decision));
}

bool tq_join_shares(struct tq_view *view, struct tq_owner *owner)
{
    if (TQ_SELDOM(view->shares) && owner->holder == TQ_NO_NAME)
        owner->holder = tq_shares_add_holder(view->shares, &owner->who, view->now_ms);
    return tq_view_had_memory(view, !view->shares || owner->holder != TQ_NO_NAME);
}

void tq_give_terms(struct tq_job *job, const struct tq_admission *admission, int32_t priority,
                   int64_t submit_ms)
{
    job->owner = admission->owner;
    job->limit_ms = job->hard_limit_ms = admission->limit_ms;
    job->is_limit_missing = admission->is_limit_missing;
    job->priority = priority;
    job->submit_ms = submit_ms;
    job->key = (struct tq_key){ -(int64_t)priority, job->number };
    if (TQ_SELDOM(job->ruled)) {
        job->ruled->eligible_ms = submit_ms;
        job->rank = tq_rank_of(job->owner->level, priority);
    }
}

struct tq_job *tq_enrol(struct tq_sched *sched, uint64_t id, const struct tq_admission *admission,
                        int32_t priority, int64_t submit_ms)
{
    struct tq_view *view = &sched->view;
    struct tq_job *job = tq_join_shares(view, admission->owner)
                             ? tq_jobs_add(&view->jobs, id, admission->shape)
                             : NULL;
    if (!tq_view_had_memory(view, job))
        return NULL;
    tq_give_terms(job, admission, priority, submit_ms);
    if (TQ_SELDOM(job->owner->party))
        tq_limits_count_unfinished(job, 1);
    return job;
}

__attribute__((noinline)) static void ask_predictor(struct tq_view *view, struct tq_job *job,
                                                    int64_t given_ms)
{
    const struct tq_prediction_settings *settings = &view->rules.prediction;
    struct tq_traits traits = tq_job_traits(job);
    struct tq_forecast_input input = { settings, &traits, job->owner->history, given_ms };
    if (settings->predictor->predict(&input, &job->limit_ms, &view->error) != 0)
        tq_view_halt(view);
    job->limit_ms = tq_min(tq_max(job->limit_ms, 1), job->hard_limit_ms);
}

void tq_predict(struct tq_view *view, struct tq_job *job, int64_t given_ms)
{
    if (TQ_SELDOM(view->rules.prediction.predictor))
        ask_predictor(view, job, given_ms);
}

/* Being let into the queue would begin its age anew. */
__attribute__((noinline)) static void carry_in(struct tq_sched *sched, struct tq_job *job,
                                               const struct tq_submission *submission)
{
    const struct tq_party *party = job->owner->party;
    if (!submission->is_running || !tq_take_over(sched, job, submission->hosts))
        tq_lineup_add(&sched->view, job,
                      party && (party->kept_out.root || tq_party_full_counter(party)));
}

int tq_submit_plain(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
                    struct tq_error *err)
{
    struct tq_view *view = &sched->view;
    struct tq_admission admission;
    if (tq_admit(sched, id, submission, tq_new_applicant(submission), &admission, err) != 0)
        return -1;
    if (TQ_SELDOM(admission.is_rejected)) {
        tq_reject(view, id, &admission);
        if (view->life)
            tq_life_job_finished(view->life, id, TQ_OUTCOME_REJECTED, false);
        return 0;
    }
    struct tq_job *job = tq_enrol(sched, id, &admission, submission->priority,
                                  tq_aged_from_ms(submission, view->now_ms));
    if (!job)
        return tq_out_of_memory(err);
    job->wants_finish = submission->wants_finish;
    tq_predict(view, job, submission->predicted_ms);
    if (TQ_SELDOM(submission->is_running || submission->waited_ms > 0))
        carry_in(sched, job, submission);
    else
        tq_lineup_add(view, job, true);
    return 0;
}

int tq_check_new_id(const struct tq_sched *sched, uint64_t id, struct tq_error *err)
{
    const struct tq_view *view = &sched->view;
    if (tq_jobs_find(&view->jobs, id) || (TQ_SELDOM(view->life) && tq_flow_find(view->life, id)))
        return tq_bad_input(err, "job %" PRIu64 " was already submitted", id);
    return 0;
}

void tq_forget(struct tq_sched *sched, struct tq_job *job)
{
    struct tq_view *view = &sched->view;
    if (view->policy.backfill->job_leaving)
        view->policy.backfill->job_leaving(sched->backfill, job);
    if (job->state == TQ_JOB_RUNNING)
        tq_view_vacate(view, job);
    else
        tq_lineup_remove(view, job);
    if (TQ_SELDOM(job->owner->party))
        tq_party_count_unfinished(job->owner->party, -1);
    view->left_since_pass = true;
    tq_jobs_remove(&view->jobs, job);
}
