#include "core/docket.h"

#include <stdlib.h>

#include "core/plan_reach.h"

/* Beyond so many entries, the queue's buckets answer sooner than a walk does. */
#define LONG_WALK 128
/* Rather than move so many entries, it forgets them. */
#define LONG_TAIL 1024
/* In a profile with so many steps, it pays to know where a search can begin. */
#define LONG_PROFILE 64

void tq_docket_free(struct tq_docket *docket)
{
    free(docket->entries.items);
}

void tq_docket_clear(struct tq_docket *docket)
{
    docket->entries.count = docket->booked = 0;
    docket->listed = 0;
    docket->last = NULL;
    docket->listed_after = docket->plan->view->upheavals;
}

static bool needs_only_cores(const struct tq_shape *shape)
{
    const struct tq_part *part = shape->parts.items;
    return !part->exclusive && !tq_is_more_than_cores(&part->need);
}

static struct tq_job *job_before(const struct tq_job *job)
{
    return TQ_OWNER(tq_link_step(&job->in_queue, TQ_LEFT), struct tq_job, in_queue);
}

/* Lists jobs until there is another entry. False if there is none ahead of `goal`. */
static bool list_more(struct tq_docket *docket, const struct tq_job *goal)
{
    struct tq_view *view = docket->plan->view;
    struct tq_job *job = docket->last ? tq_queue_next(docket->last) : tq_queue_first(&view->queue);
    if (job == goal || docket->listed == docket->depth)
        return false;
    docket->has_met_more = !needs_only_cores(job->shape);
    struct tq_docket_entry entry = { { job->shape->millicores, job->limit_ms }, 0, job };
    if (docket->has_met_more ||
        !tq_view_had_memory(view, TQ_RESERVE(docket->entries, docket->entries.count + 1)))
        return false;
    do {
        entry.count++;
        docket->last = job;
        job = tq_queue_next(job);
    } while (++docket->listed < docket->depth && job != goal && job->shape == entry.first->shape &&
             job->limit_ms == entry.need.duration_ms);
    docket->entries.items[docket->entries.count++] = entry;
    return true;
}

/* Returns the start of the entry's first job. */
static int64_t book_next(struct tq_docket *docket, struct tq_profile *profile)
{
    struct tq_plan *plan = docket->plan;
    const struct tq_docket_entry *entry = &docket->entries.items[docket->booked++];
    bool is_long = profile->steps >= LONG_PROFILE;
    int64_t from_ms =
        is_long ? tq_plan_earliest_hope_ms(plan, entry->first) : tq_view_soon_ms(plan->view);
    int64_t first_ms = TQ_NEVER_MS;
    for (int64_t left = entry->count; left > 0;) {
        struct tq_narrow_taking taking =
            tq_narrow_take_first_fit(profile, entry->need, from_ms, left);
        if (!tq_view_had_memory(plan->view, taking.copies > 0))
            break;
        left -= taking.copies;
        from_ms = taking.start_ms;
        first_ms = tq_min(first_ms, from_ms);
    }
    if (is_long)
        tq_plan_note_earliest(plan, entry->first, from_ms);
    return first_ms;
}

/* The question whether the jobs ahead of one that fits now leave it its cores. */
struct trial {
    const struct tq_job *job;
    const struct tq_profile *profile;
    int64_t soon_ms, until_ms;
    struct tq_narrow_lead lead;
    /* The shortest that was found not to fit in time, which rules out all as long and as large. */
    struct tq_narrow_need unfit;
};

static bool still_fits(struct trial *trial)
{
    trial->lead = tq_narrow_lead(trial->profile, trial->job->shape->millicores, trial->until_ms);
    return trial->lead.until_ms >= trial->until_ms;
}

static bool could_be_in_the_way(struct trial *trial, struct tq_narrow_need need)
{
    if ((need.millicores > trial->lead.most_millicores) |
        ((need.millicores >= trial->unfit.millicores) &
         (need.duration_ms >= trial->unfit.duration_ms)))
        return false;
    if (tq_narrow_fits_before(trial->profile, need, trial->soon_ms, trial->until_ms))
        return true;
    if (need.duration_ms <= trial->unfit.duration_ms)
        trial->unfit = need;
    return false;
}

/* Of the jobs behind this one. */
static bool are_rest_out_of_reach(const struct tq_docket *docket, const struct trial *trial,
                                  const struct tq_job *job)
{
    const tq_runs lone_node = { .items = &(struct tq_run){ .node = 0 }, .count = 1 };
    struct tq_queue_range rest = { tq_job_key(job), tq_job_key(trial->job) };
    return tq_plan_is_out_of_reach_as_booked(docket->plan, &lone_node, trial->until_ms, rest);
}

/* How many entries must be booked to take in the next that could be in the way; 0 if none could. */
static size_t reach_of_next_rival(struct tq_docket *docket, struct trial *trial)
{
    for (size_t at = docket->booked; at < docket->entries.count || list_more(docket, trial->job);
         at++) {
        const struct tq_docket_entry *entry = &docket->entries.items[at];
        if (entry->first == trial->job)
            break;
        if (could_be_in_the_way(trial, entry->need))
            return at + 1;
        if (at == docket->booked + LONG_WALK && are_rest_out_of_reach(docket, trial, entry->first))
            break;
    }
    return 0;
}

/* False as soon as the trial's job no longer fits. */
static bool book_rivals(struct tq_docket *docket, struct trial *trial)
{
    for (size_t reach; (reach = reach_of_next_rival(docket, trial));) {
        struct tq_profile *booked = tq_plan_profile_to_book(docket->plan, 0);
        if (!booked)
            return false;
        trial->profile = booked;
        /* Those before the rival are out of the way. */
        while (docket->booked + 1 < reach)
            book_next(docket, booked);
        if (book_next(docket, booked) < trial->until_ms && !still_fits(trial))
            return false;
    }
    return true;
}

bool tq_docket_lets_start(struct tq_docket *docket, const struct tq_job *job, int64_t *too_long_ms)
{
    struct tq_plan *plan = docket->plan;
    const struct tq_view *view = plan->view;
    docket->has_met_more = !needs_only_cores(job->shape);
    if (docket->has_met_more)
        return false;
    if (docket->listed_after != view->upheavals)
        tq_docket_clear(docket);
    struct trial trial = { .job = job,
                           .profile = tq_plan_profile_from_now(plan, 0),
                           .soon_ms = tq_view_soon_ms(view),
                           .until_ms = view->now_ms + job->limit_ms,
                           .unfit = { INT64_MAX, INT64_MAX } };
    if (still_fits(&trial) && book_rivals(docket, &trial))
        return !docket->has_met_more && !view->out_of_memory;
    *too_long_ms = tq_max(trial.lead.until_ms, view->now_ms) - view->now_ms + 1;
    return false;
}

static void forget_unbooked(struct tq_docket *docket)
{
    docket->last = job_before(docket->entries.items[docket->booked].first);
    while (docket->entries.count > docket->booked)
        docket->listed -= docket->entries.items[--docket->entries.count].count;
}

/* No job starts while a like one waits just ahead of it, so it is the first of its entry. */
void tq_docket_strike(struct tq_docket *docket, const struct tq_job *job)
{
    if (docket->listed_after != docket->plan->view->upheavals)
        tq_docket_clear(docket);
    if (!docket->last || tq_key_before(tq_job_key(docket->last), tq_job_key(job)))
        return;
    if (docket->entries.count - docket->booked > LONG_TAIL) {
        forget_unbooked(docket);
        return;
    }
    struct tq_docket_entry *entry = &docket->entries.items[docket->booked];
    while (entry->first != job)
        entry++;
    docket->listed--;
    if (docket->last == job)
        docket->last = job_before(job);
    if (--entry->count > 0) {
        entry->first = tq_queue_next(job);
        return;
    }
    size_t behind = (size_t)(docket->entries.items + --docket->entries.count - entry);
    memmove(entry, entry + 1, behind * sizeof *entry);
}
