#include "core/view.h"

#include "core/shortage.h"

bool tq_view_place(struct tq_view *view, const struct tq_job *job, const struct tq_supply *supply)
{
    static const struct tq_supply free_now = { 0 };
    bool placed = tq_place(&view->placer, job->shape, supply ? supply : &free_now);
    return tq_view_had_memory(view, !view->placer.out_of_memory) && placed;
}

void tq_view_occupy(struct tq_view *view, struct tq_job *job)
{
    job->state = TQ_JOB_RUNNING;
    tq_cluster_apply(&view->cluster, &job->runs, TQ_TAKE);
    tq_tree_insert(&view->running, &job->in_time,
                   (struct tq_key){ tq_job_end_ms(job), job->number });
}

bool tq_view_start(struct tq_view *view, struct tq_job *job, const tq_runs *runs,
                   enum tq_reason reason)
{
    if (view->out_of_memory ||
        !tq_view_had_memory(view, TQ_RESERVE(view->decisions, view->decisions.count + 1) &&
                                      tq_job_set_runs(job, runs->items, runs->count)))
        return false;
    job->start_ms = view->now_ms;
    tq_queue_remove(&view->queue, job);
    tq_view_occupy(view, job);
    bool has_deadline = view->policy.overrun == TQ_OVERRUN_KILL && job->limit_ms != TQ_UNLIMITED_MS;
    view->decisions.items[view->decisions.count++] =
        (struct tq_decision){ .kind = TQ_DECISION_START,
                              .reason = reason,
                              .job = job->id,
                              .runs = job->runs.items,
                              .run_count = job->runs.count,
                              .deadline_ms = has_deadline ? tq_job_end_ms(job) : TQ_NEVER_MS };
    return true;
}

struct tq_job *tq_view_place_first(struct tq_view *view)
{
    struct tq_job *first = tq_queue_first(&view->queue);
    if (!first || tq_shortage_rules_out(&view->cluster, first->shape))
        return NULL;
    if (tq_view_place(view, first, NULL))
        return first;
    tq_shortage_find(&view->cluster, first->shape); /* so that the next pass knows */
    return NULL;
}

bool tq_view_start_first(struct tq_view *view)
{
    struct tq_job *first = tq_view_place_first(view);
    return first && tq_view_start(view, first, &view->placer.runs, TQ_REASON_FIRST_IN_QUEUE);
}
