#include "core/life.h"

#include <stdlib.h>
#include <string.h>

#include "core/flow.h"
#include "core/intrusion.h"
#include "core/lineup.h"
#include "core/template.h"

bool tq_life_is_needed(const struct tq_site *site, const struct tq_rules *rules)
{
    struct tq_locations locations;
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].elastic_count > 0)
            return true;
    return rules->preemption_count + rules->pool_count + rules->template_count > 0 ||
           rules->filter || (tq_site_locations(site, &locations) && locations.count > 1);
}

static void note_filter(struct tq_life *life, const struct tq_filter *filter)
{
    life->has_filter |= filter != NULL;
    life->has_activation_filter |= filter && filter->activate;
}

bool tq_life_begin(struct tq_sched *sched)
{
    struct tq_view *view = &sched->view;
    if (view->life)
        return true;
    struct tq_life *life = view->life = calloc(1, sizeof *life);
    if (!life)
        return tq_view_had_memory(view, false);
    life->sched = sched;
    life->view = view;
    note_filter(life, view->rules.filter);
    for (size_t i = 0; i < view->rules.template_count; i++)
        note_filter(life, view->rules.templates[i].filter);
    tq_site_locations(&sched->cut, &life->locations);
    return tq_view_had_memory(view, tq_availability_init(life) && tq_pools_init(life) &&
                                        tq_victims_init(life) && tq_autoscale_init(life));
}

void tq_life_destroy(struct tq_life *life)
{
    if (!life)
        return;
    for (struct tq_link *link; (link = life->flows.first);) {
        tq_tree_remove(&life->flows, link);
        tq_flow_destroy(TQ_OWNER(link, struct tq_flow, by_id));
    }
    tq_life_forget_messages(life);
    tq_availability_free(&life->nodes);
    tq_autoscale_free(&life->autoscale);
    tq_victims_free(&life->victims);
    tq_pools_free(&life->pools);
    free(life->canvass.refusals.items);
    tq_tenants_destroy(life->tenants, life->view->cluster.node_count);
    free(life->dues.nodes);
    free(life->dues.ends.items);
    free(life->filtering.glances.items);
    free(life->filtering.orders.items);
    free(life->concluded.items);
    free(life->unsettled.items);
    free(life->picked.items);
    free(life->runs.items);
    free(life->promoted.items);
    free(life->messages.items);
    free(life->expression.items);
    free(life);
}

void tq_life_forget_messages(struct tq_life *life)
{
    while (life->messages.count > 0)
        free(life->messages.items[--life->messages.count]);
}

const char *tq_life_keep_message(struct tq_life *life, const char *message)
{
    if (!message || !*message)
        return NULL;
    char *copy = strdup(message);
    if (tq_view_had_memory(life->view, copy && TQ_PUSH(life->messages, copy)))
        return copy;
    free(copy);
    return NULL;
}

void tq_life_count(struct tq_life *life, struct tq_job *job, enum tq_direction direction)
{
    tq_view_note_change(life->view, job->id);
    tq_victims_remove(life, job);
    /* What is under notice is as good as gone from its pool. */
    if (!tq_is_under_notice(job))
        tq_pools_count(life, job, direction);
    tq_autoscale_count(life, &job->runs, direction);
    tq_tenants_count(life, job, direction);
}

void tq_life_tell_leaving(struct tq_life *life, struct tq_job *job)
{
    const struct tq_backfill *backfill = life->view->policy.backfill;
    bool is_aside = tq_job_is_queued(job) && !tq_life_is_in_line(life, job);
    bool is_suspended = job->instance && job->instance->progress.is_suspended;
    if (backfill->job_leaving && !is_aside && !is_suspended)
        backfill->job_leaving(life->sched->backfill, job);
    life->view->left_since_pass = true;
}

void tq_life_tell_seated(struct tq_life *life, struct tq_job *job)
{
    if (life->view->policy.backfill->job_restored)
        life->view->policy.backfill->job_restored(life->sched->backfill, job);
}

bool tq_life_tell_seating(struct tq_life *life, const struct tq_job *job, const tq_runs *runs,
                          int64_t start_ms)
{
    const struct tq_backfill *backfill = life->view->policy.backfill;
    int64_t end_ms = tq_min(start_ms + job->limit_ms, TQ_NEVER_MS);
    if (backfill->job_seating)
        backfill->job_seating(life->sched->backfill,
                              &(struct tq_intrusion){ job, runs, start_ms, end_ms, NULL, 0 });
    return backfill->job_seating != NULL;
}

void tq_seat(struct tq_life *life, struct tq_job *job)
{
    bool is_told = tq_life_tell_seating(life, job, &job->runs, job->start_ms);
    tq_view_occupy(life->view, job);
    tq_view_charge(life->view, job, TQ_TAKE);
    if (!is_told)
        tq_life_tell_seated(life, job);
}

void tq_unseat(struct tq_life *life, struct tq_job *job)
{
    tq_life_tell_leaving(life, job);
    tq_view_release(life->view, job);
}

void tq_unqueue(struct tq_life *life, struct tq_job *job)
{
    tq_life_tell_leaving(life, job);
    tq_lineup_remove(life->view, job);
    job->lane = NULL;
}

struct tq_job *tq_life_add_beside(struct tq_life *life, const struct tq_job *like,
                                  const struct tq_run *runs, size_t run_count)
{
    struct tq_view *view = life->view;
    struct tq_job *job = tq_jobs_add_unlisted(&view->jobs, like->id, like->shape);
    if (!tq_view_had_memory(view, job && tq_job_set_runs(job, runs, run_count)) || !job)
        return NULL;
    tq_jobs_end_wait(&view->jobs, job);
    job->state = TQ_JOB_RUNNING;
    job->owner = like->owner;
    job->number = view->jobs.submitted++;
    job->start_ms = view->now_ms;
    return job;
}

void tq_life_discard(struct tq_life *life, struct tq_job *job)
{
    job->task = NULL;
    job->instance = NULL;
    job->sibling = job->suspended = NULL;
    job->served_in = 0;
    job->further_instances = 0;
    job->preparation_ms = 0;
    tq_jobs_remove_unlisted(&life->view->jobs, job);
}
