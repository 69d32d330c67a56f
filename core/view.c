#include "core/view.h"

#include "core/launch.h"
#include "core/lineup.h"
#include "core/running.h"
#include "core/shortage.h"
#include "core/siting.h"

bool tq_view_place(struct tq_view *view, const struct tq_job *job, const struct tq_supply *supply)
{
    static const struct tq_supply free_now = { 0 };
    const struct tq_shape *shape = tq_calendar_opening(&view->calendar, job, view->now_ms).shape;
    return tq_view_place_at(view, job, shape, view->now_ms, supply ? supply : &free_now);
}

__attribute__((noinline)) static void occupy_by_rules(struct tq_view *view, struct tq_job *job)
{
    tq_jobs_end_wait(&view->jobs, job);
    if (job->owner->party)
        tq_limits_count_running(job, 1);
    if (view->life)
        tq_life_count(view->life, job, TQ_TAKE);
}

void tq_view_occupy(struct tq_view *view, struct tq_job *job)
{
    job->state = TQ_JOB_RUNNING;
    tq_cluster_apply(&view->cluster, &job->runs, TQ_TAKE);
    tq_running_add(view, job);
    view->predicted += job->limit_ms < job->hard_limit_ms;
    if (TQ_SELDOM(view->policy.rules))
        occupy_by_rules(view, job);
}

void tq_view_charge(struct tq_view *view, const struct tq_job *job, enum tq_direction direction)
{
    if (!TQ_SELDOM(view->shares))
        return;
    struct tq_resources held = tq_runs_held(job->runs.items, job->runs.count);
    tq_shares_change(view->shares, job->owner->holder, &held, direction, view->now_ms);
}

__attribute__((noinline)) static void remember(struct tq_history *history, const struct tq_job *job,
                                               int64_t now_ms)
{
    history->count += history->count < TQ_HISTORY_JOBS;
    for (size_t i = history->count - 1; i > 0; i--)
        history->jobs[i] = history->jobs[i - 1];
    history->jobs[0] = (struct tq_past_job){ now_ms - job->start_ms, job->hard_limit_ms, now_ms,
                                             job->shape->asked.of[TQ_MILLICORES] };
}

__attribute__((noinline)) static void release_by_rules(struct tq_view *view, struct tq_job *job)
{
    if (job->owner->party)
        tq_limits_count_running(job, -1);
    tq_view_charge(view, job, TQ_GIVE);
    if (view->life)
        tq_life_count(view->life, job, TQ_GIVE);
}

void tq_view_release(struct tq_view *view, struct tq_job *job)
{
    tq_running_remove(view, job);
    tq_cluster_apply(&view->cluster, &job->runs, TQ_GIVE);
    view->predicted -= job->limit_ms < job->hard_limit_ms;
    if (TQ_SELDOM(view->policy.rules))
        release_by_rules(view, job);
}

void tq_view_vacate(struct tq_view *view, struct tq_job *job)
{
    tq_view_release(view, job);
    if (TQ_SELDOM(job->owner->history))
        remember(job->owner->history, job, view->now_ms);
}

static inline void announce(struct tq_view *view, const struct tq_job *job, enum tq_reason reason)
{
    bool has_deadline =
        view->policy.overrun == TQ_OVERRUN_KILL && job->hard_limit_ms != TQ_UNLIMITED_MS;
    view->decisions.items[view->decisions.count++] = (struct tq_decision){
        .kind = TQ_DECISION_START,
        .reason = reason,
        .job = job->id,
        .runs = job->runs.items,
        .run_count = job->runs.count,
        .deadline_ms = has_deadline ? job->start_ms + job->hard_limit_ms : TQ_NEVER_MS,
        .planned_ms = job->limit_ms,
        .limit_ms = job->hard_limit_ms,
        .is_limit_missing = job->is_limit_missing,
        .credentials = &job->owner->who.names,
        .attempt = 1,
    };
}

bool tq_view_start(struct tq_view *view, struct tq_job *job, const tq_runs *runs,
                   enum tq_reason reason)
{
    if (view->out_of_memory ||
        !tq_view_had_memory(view, TQ_RESERVE(view->decisions, view->decisions.count + 1) &&
                                      tq_job_set_runs(job, runs->items, runs->count)))
        return false;
    job->start_ms = view->now_ms;
    view->upheavals += tq_view_is_tight(view, job);
    if (TQ_SELDOM(view->ranking.reads & TQ_READS_PASSED_OVER))
        tq_ranking_pass_over(view, job);
    tq_lineup_remove(view, job);
    tq_view_occupy(view, job);
    tq_view_charge(view, job, TQ_TAKE);
    if (TQ_SELDOM(view->round != TQ_GATE_OPEN))
        reason = TQ_REASON_OVER_SOFT_LIMIT;
    if (!TQ_SELDOM(job->task))
        announce(view, job, reason);
    if (TQ_SELDOM(view->life))
        tq_launch_begin(view->life, job, reason);
    return true;
}

bool tq_view_start_found(struct tq_view *view, struct tq_job *job, const tq_runs *runs)
{
    if (!tq_view_had_memory(view, TQ_RESERVE(view->decisions, view->decisions.count + 1) &&
                                      tq_job_set_runs(job, runs->items, runs->count)))
        return false;
    job->start_ms = view->now_ms;
    view->upheavals++;
    tq_view_occupy(view, job);
    tq_view_charge(view, job, TQ_TAKE);
    announce(view, job, TQ_REASON_FOUND_RUNNING);
    if (view->life)
        tq_launch_begin(view->life, job, TQ_REASON_FOUND_RUNNING);
    return true;
}

__attribute__((noinline)) static bool try_to_place(struct tq_view *view, const struct tq_job *job)
{
    if (tq_shortage_rules_out(&view->cluster, job->shape))
        return false;
    __builtin_prefetch(job->runs.items);
    if (tq_view_place(view, job, NULL))
        return true;
    tq_shortage_find(&view->cluster, job->shape); /* so that the next pass knows */
    return false;
}

/* Most passes end at the first test, which is kept free of calls. */
static inline bool fits_now(struct tq_view *view, const struct tq_job *job)
{
    return job->shape->millicores <= view->cluster.idle_millicores && try_to_place(view, job);
}

/* An instance that waits in several locations is the first in each. */
__attribute__((noinline)) static struct tq_job *place_in_any_location(struct tq_view *view,
                                                                      struct tq_job *first)
{
    if (!tq_view_serves(view, first))
        return NULL;
    for (struct tq_job *job = first; job; job = job->sibling)
        if ((job == first ||
             (tq_life_is_in_line(view->life, job) && tq_view_gate(view, job) <= view->round)) &&
            fits_now(view, job))
            return job;
    return NULL;
}

struct tq_job *tq_view_place_first(struct tq_view *view)
{
    if (TQ_SELDOM(view->reranks_at_once) && tq_lineup_has_small_job(view))
        tq_ranking_update(view);
    struct tq_job *first = tq_lineup_first(view);
    if (first && TQ_SELDOM(view->life))
        return place_in_any_location(view, first);
    return first && fits_now(view, first) ? first : NULL;
}

bool tq_view_start_first(struct tq_view *view)
{
    struct tq_job *first = tq_view_place_first(view);
    return first && tq_view_start(view, first, &view->placer.runs, TQ_REASON_FIRST_IN_QUEUE);
}
