#include "core/dues.h"

#include "core/life.h"
#include "core/shortage.h"

void tq_dues_unsettle(struct tq_life *life)
{
    /* What a policy has learnt under other dues no longer holds. */
    if (!life->view->has_vetoed_since)
        return;
    life->view->has_vetoed_since = false;
    life->view->upheavals++;
    tq_view_unsettle(life->view);
}

/* The suspended record for which the tenant stands, unless that is not to resume. */
static const struct tq_job *creditor(const struct tq_tenant *tenant)
{
    const struct tq_job *job = tenant->job->suspended;
    return job && !tq_is_under_notice(job) ? job : NULL;
}

static const struct tq_due *due_on(struct tq_life *life, uint32_t node)
{
    struct tq_view *view = life->view;
    struct tq_due *due = &life->dues.nodes[node];
    const struct tq_tenants *tenants = &life->tenants[node];
    struct tq_heap *ends = &life->dues.ends;
    if (due->edition == life->dues.edition)
        return due;
    int64_t all = view->cluster.nodes[node].node_class->capacity.of[TQ_MILLICORES];
    int64_t held = 0;
    int64_t owed = 0;
    ends->count = 0;
    for (const struct tq_tenant *at = tenants->all.items;
         at < tenants->all.items + tenants->all.count; at++) {
        int64_t millicores = at->job->runs.items[at->run].held.of[TQ_MILLICORES];
        held += millicores;
        if (creditor(at))
            owed += creditor(at)->runs.items[at->run].held.of[TQ_MILLICORES];
        else
            tq_view_had_memory(view,
                               tq_heap_push(ends, (struct tq_key){ tq_job_end_ms(at->job), 0 },
                                            (size_t)millicores));
    }
    *due = (struct tq_due){ life->dues.edition, view->now_ms, all - held - tq_min(owed, all) };
    while (ends->count > 0 &&
           (due->spare_millicores < 0 || ends->items[0].key.major <= due->free_ms)) {
        due->free_ms = tq_max(due->free_ms, ends->items[0].key.major);
        due->spare_millicores += (int64_t)tq_heap_pop(ends);
    }
    return due;
}

/* The end of the last reservation that is in the way of a resumption then, or else that time. */
static int64_t past_reservations_ms(const struct tq_view *view, const struct tq_job *job,
                                    int64_t time_ms)
{
    int64_t past_ms = time_ms;
    for (size_t i = 0; view->calendar.count > 0 && i < job->runs.count; i++) {
        struct tq_closing closing = tq_calendar_next_closing(
            &view->calendar, job, view->cluster.nodes[job->runs.items[i].node].class_index,
            time_ms);
        if (closing.reservation && closing.start_ms < time_ms + job->hard_limit_ms)
            past_ms = tq_max(past_ms, closing.start_ms + closing.reservation->duration_ms);
    }
    return past_ms;
}

/* Beyond so many reservations in a row, it takes the next for a time to resume. */
#define MOST_RESERVATIONS_PASSED 64

static int64_t resumption_ms(struct tq_life *life, const struct tq_job *job)
{
    int64_t time_ms = life->view->now_ms;
    for (size_t i = 0; i < job->runs.count; i++)
        time_ms = tq_max(time_ms, due_on(life, job->runs.items[i].node)->free_ms);
    for (int passed = 0; passed < MOST_RESERVATIONS_PASSED && time_ms <= TQ_LAST_TIME_MS;
         passed++) {
        int64_t past_ms = past_reservations_ms(life->view, job, time_ms);
        if (past_ms == time_ms)
            break;
        time_ms = past_ms;
    }
    return time_ms;
}

int64_t tq_dues_leave(struct tq_life *life, const struct tq_job *job, const struct tq_offer *offer,
                      const struct tq_part *part)
{
    const struct tq_tenants *tenants = &life->tenants[offer->node];
    int64_t end_ms = life->view->now_ms + job->limit_ms;
    for (size_t i = 0; tenants->suspended_count > 0 && i < tenants->all.count; i++) {
        const struct tq_job *ahead = creditor(&tenants->all.items[i]);
        if (!ahead || !tq_key_before(tq_job_key(ahead), tq_job_key(job)))
            continue;
        int64_t resume_ms = resumption_ms(life, ahead);
        if (end_ms <= resume_ms)
            continue;
        const struct tq_due *due = due_on(life, offer->node);
        life->dues.vetoed_until_ms = tq_min(life->dues.vetoed_until_ms, resume_ms);
        return part->exclusive ? 0
                               : tq_max(due->spare_millicores, 0) / part->need.of[TQ_MILLICORES];
    }
    return INT64_MAX;
}

int64_t tq_dues_soonest_ms(struct tq_view *view, const struct tq_job *job)
{
    int64_t soon_ms = tq_view_soon_ms(view);
    if (!view->owes_cores || tq_shortage_rules_out(&view->cluster, job->shape))
        return soon_ms;
    struct tq_dues *dues = &view->life->dues;
    dues->vetoed_until_ms = TQ_NEVER_MS;
    if (tq_view_place(view, job, NULL) || dues->vetoed_until_ms == TQ_NEVER_MS)
        return soon_ms;
    /* Only a job that would fit but for the dues is taken to wait for them. */
    view->owes_cores = false;
    bool would_fit = tq_view_place(view, job, NULL);
    view->owes_cores = true;
    return would_fit ? tq_max(soon_ms, dues->vetoed_until_ms) : soon_ms;
}
