#include "core/dues.h"

#include <stdlib.h>

#include "core/life.h"

static struct tq_due *due_on(const struct tq_dues *dues, uint32_t node)
{
    return dues->nodes[node].edition == dues->edition ? &dues->nodes[node] : NULL;
}

/* The suspended instance after `job`, or the first for NULL. */
static const struct tq_job *next_suspended(const struct tq_life *life, const struct tq_job *job)
{
    job = job ? tq_queue_next(job) : tq_queue_first(&life->sidelined);
    while (job && !job->instance)
        job = tq_queue_next(job);
    return job;
}

static void add_debts(struct tq_life *life, const struct tq_job *job)
{
    struct tq_dues *dues = &life->dues;
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct tq_run *run = &job->runs.items[i];
        const struct tq_node *node = &life->view->cluster.nodes[run->node];
        int64_t idle = node->room[TQ_MILLICORES];
        struct tq_due *due = &dues->nodes[run->node];
        if (!due_on(dues, run->node))
            *due = (struct tq_due){ dues->edition, job, idle, life->view->now_ms, TQ_NEVER_MS };
        due->spare_millicores = tq_max(due->spare_millicores - run->held.of[TQ_MILLICORES],
                                       idle - node->node_class->capacity.of[TQ_MILLICORES]);
        life->view->owes_cores |= idle > 0;
    }
}

static void play_ends(struct tq_life *life)
{
    for (struct tq_link *link = life->view->running.first; link;
         link = tq_link_step(link, TQ_RIGHT)) {
        const tq_runs *runs = &tq_job_in_time(link)->runs;
        for (size_t i = 0; i < runs->count; i++) {
            struct tq_due *due = due_on(&life->dues, runs->items[i].node);
            if (!due || (due->spare_millicores >= 0 && link->key.major > due->free_ms))
                continue;
            due->spare_millicores += runs->items[i].held.of[TQ_MILLICORES];
            due->free_ms = tq_max(due->free_ms, link->key.major);
        }
    }
}

static void note_resumption(struct tq_dues *dues, const tq_runs *runs)
{
    int64_t resume_ms = 0;
    for (size_t i = 0; i < runs->count; i++)
        resume_ms = tq_max(resume_ms, dues->nodes[runs->items[i].node].free_ms);
    for (size_t i = 0; i < runs->count; i++) {
        struct tq_due *due = &dues->nodes[runs->items[i].node];
        due->resume_ms = tq_min(due->resume_ms, resume_ms);
    }
}

void tq_dues_update(struct tq_life *life)
{
    struct tq_view *view = life->view;
    struct tq_dues *dues = &life->dues;
    const struct tq_job *first = next_suspended(life, NULL);
    bool owed_cores = view->owes_cores;
    view->owes_cores = false;
    dues->edition++;
    if (first && !dues->nodes)
        tq_view_had_memory(view,
                           (dues->nodes = calloc(view->cluster.node_count, sizeof *dues->nodes)));
    if (!dues->nodes || view->policy.backfill->keeps_promises)
        return;
    for (const struct tq_job *job = first; job; job = next_suspended(life, job))
        add_debts(life, job);
    /* What a policy has learnt under other dues no longer holds. */
    if (owed_cores || view->owes_cores) {
        view->upheavals++;
        tq_view_unsettle(view);
    }
    if (!view->owes_cores)
        return;
    play_ends(life);
    for (const struct tq_job *job = first; job; job = next_suspended(life, job))
        note_resumption(dues, &job->runs);
}

bool tq_dues_concern(const struct tq_life *life, const tq_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (due_on(&life->dues, runs->items[i].node))
            return true;
    return false;
}

int64_t tq_dues_leave(const struct tq_life *life, const struct tq_job *job,
                      const struct tq_offer *offer, const struct tq_part *part)
{
    const struct tq_due *due = due_on(&life->dues, offer->node);
    if (!due || tq_key_before(tq_job_key(job), tq_job_key(due->first)) ||
        life->view->now_ms + job->limit_ms <= due->resume_ms)
        return INT64_MAX;
    return part->exclusive ? 0 : tq_max(due->spare_millicores, 0) / part->need.of[TQ_MILLICORES];
}
