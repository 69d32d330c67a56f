#include "core/holders.h"

#include <stdlib.h>

#include "core/blame.h"
#include "core/core.h"

static enum tq_resource scarcest(unsigned lacking)
{
    static const enum tq_resource order[] = { TQ_MILLIGPUS, TQ_MEMORY_MIB, TQ_DISK_MIB };
    for (size_t i = 0; i < TQ_COUNT_OF(order); i++)
        if (lacking >> order[i] & 1)
            return order[i];
    return TQ_MILLICORES;
}

static int64_t held_in_the_way(const struct tq_cluster *cluster, const struct tq_job *running,
                               const struct tq_job *record, enum tq_resource resource)
{
    int64_t amount = 0;
    for (size_t i = 0; i < running->runs.count; i++) {
        const struct tq_run *run = &running->runs.items[i];
        if (tq_record_can_use(record, cluster->nodes[run->node].class_index))
            amount += run->held.of[resource];
    }
    return amount;
}

/* NULL if the limit is the job's own. */
static const struct tq_counter *counter_named(const struct tq_job *record, const char *name)
{
    const struct tq_party *party = record->owner->party;
    for (size_t i = 0; party && i < party->counter_count; i++)
        if (party->counters[i]->limit->name == name)
            return party->counters[i];
    return NULL;
}

static bool counts_towards(const struct tq_job *running, const struct tq_counter *counter)
{
    const struct tq_party *party = running->owner->party;
    for (size_t i = 0; party && i < party->counter_count; i++)
        if (party->counters[i] == counter)
            return true;
    return false;
}

static int by_id(const void *a, const void *b)
{
    const struct tq_holder *x = a, *y = b;
    return (x->job > y->job) - (x->job < y->job);
}

static int largest_first(const void *a, const void *b)
{
    const struct tq_holder *x = a, *y = b;
    return x->amount != y->amount ? (x->amount < y->amount) - (x->amount > y->amount) : by_id(a, b);
}

static void rank_jobs(struct tq_holders *holders)
{
    struct tq_holder *all = holders->list.items, *last = all;
    if (holders->list.count == 0)
        return;
    qsort(all, holders->list.count, sizeof *all, by_id);
    for (size_t i = 1; i < holders->list.count; i++)
        if (all[i].job == last->job)
            last->amount += all[i].amount;
        else
            *++last = all[i];
    holders->list.count = (size_t)(last - all) + 1;
    qsort(all, holders->list.count, sizeof *all, largest_first);
}

bool tq_find_holders(const struct tq_waiting *waiting, const struct tq_why *why,
                     struct tq_holders *holders)
{
    const struct tq_view *view = &waiting->core->view;
    const struct tq_job *record = tq_why_record(view, why);
    bool lacks_resources = why->cause == TQ_CAUSE_RESOURCES;
    bool is_limited = why->cause == TQ_CAUSE_LICENCE ||
                      (why->cause == TQ_CAUSE_LIMIT && why->measure != TQ_MEASURE_COUNT);
    holders->list.count = 0;
    holders->resource = lacks_resources ? scarcest(why->lacking) : TQ_MILLICORES;
    if (!record || !(lacks_resources || is_limited))
        return true;
    const struct tq_counter *counter = is_limited ? counter_named(record, why->name) : NULL;
    for (struct tq_link *link = view->running.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_job *running = tq_job_in_time(link);
        struct tq_holder holder = { running->id, 0 };
        if (lacks_resources)
            holder.amount = held_in_the_way(&view->cluster, running, record, holders->resource);
        else if (counts_towards(running, counter))
            holder.amount =
                tq_runs_held(running->runs.items, running->runs.count).of[TQ_MILLICORES];
        if (holder.amount > 0 && !TQ_PUSH(holders->list, holder))
            return false;
    }
    rank_jobs(holders);
    return true;
}
