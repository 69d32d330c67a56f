#include "core/roster.h"

#include <stdlib.h>

static bool add(struct tq_roster *roster, struct tq_roster_entry entry, int64_t number)
{
    return tq_heap_push(&roster->by_number, (struct tq_key){ number, 0 }, roster->entries.count) &&
           TQ_PUSH(roster->entries, entry);
}

bool tq_roster_init(struct tq_roster *roster, const struct tq_view *view)
{
    const struct tq_jobs *jobs = &view->jobs;
    *roster = (struct tq_roster){ 0 };
    for (size_t slot = 0; slot < jobs->records.count; slot++) {
        struct tq_job *job = jobs->records.items[slot];
        if (job->state != TQ_JOB_UNUSED && tq_jobs_find(jobs, job->id) == job &&
            !add(roster, (struct tq_roster_entry){ job, NULL }, job->number))
            return false;
    }
    for (struct tq_link *link = view->life ? view->life->flows.first : NULL; link;
         link = tq_link_step(link, TQ_RIGHT)) {
        struct tq_flow *flow = TQ_OWNER(link, struct tq_flow, by_id);
        if (!add(roster, (struct tq_roster_entry){ NULL, flow }, flow->number))
            return false;
    }
    return true;
}

void tq_roster_free(struct tq_roster *roster)
{
    free(roster->entries.items);
    free(roster->by_number.items);
}

bool tq_roster_next(struct tq_roster *roster, struct tq_roster_entry *entry)
{
    if (roster->by_number.count == 0)
        return false;
    *entry = roster->entries.items[tq_heap_pop(&roster->by_number)];
    return true;
}
