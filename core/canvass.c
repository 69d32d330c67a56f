#include "core/canvass.h"

#include "core/life.h"
#include "core/lineup.h"
#include "core/sieve.h"

struct finder {
    const struct tq_life *life;
    const struct tq_wanted *wanted;
    struct tq_queue_range range; /* ends at `found` */
    struct tq_job *found;
    enum tq_gate gate; /* the worst that a job may have */
    bool sets_aside;   /* a job of the main queue is found whatever its gate */
    /* Of the family in hand: */
    int64_t rank_above;
    size_t last_refused;
};

void tq_canvass_begin(struct tq_life *life)
{
    life->canvass.edition++;
    life->canvass.refusals.count = 0;
}

static size_t last_refused(const struct tq_canvass *canvass, const struct tq_job *job)
{
    const struct tq_bucket *bucket = job->shape->bucket;
    return bucket->canvass_edition == canvass->edition ? bucket->last_refused : 0;
}

static bool covers(const struct tq_refused *refused, int64_t rank, int64_t limit_ms,
                   struct tq_space space)
{
    return rank <= refused->rank && limit_ms >= refused->limit_ms &&
           tq_space_within(refused->space, space);
}

void tq_canvass_refuse(struct tq_life *life, const struct tq_job *job, int64_t limit_ms)
{
    struct tq_canvass *canvass = &life->canvass;
    struct tq_refused refused = { job->rank, limit_ms, job->shape->space,
                                  last_refused(canvass, job) };
    /* Where sizes fall along the queue, each refusal covers the one before. */
    while (refused.earlier > 0) {
        const struct tq_refused *last = &canvass->refusals.items[refused.earlier - 1];
        if (!covers(&refused, last->rank, last->limit_ms, last->space))
            break;
        refused.earlier = last->earlier;
    }
    if (!tq_view_had_memory(life->view, TQ_PUSH(canvass->refusals, refused)))
        return;
    job->shape->bucket->canvass_edition = canvass->edition;
    job->shape->bucket->last_refused = canvass->refusals.count;
}

void tq_canvass_refuse_size(struct tq_life *life, const struct tq_job *job)
{
    const struct tq_view *view = life->view;
    /* Reservations and dues may leave a shorter job more nodes. */
    tq_canvass_refuse(life, job, view->calendar.count > 0 || view->has_vetoed ? job->limit_ms : 0);
}

void tq_canvass_pass_over(const struct tq_life *life, struct tq_job *job)
{
    job->served_in = life->canvass.edition;
}

bool tq_canvass_has_passed_over(const struct tq_life *life, const struct tq_job *job)
{
    return job->served_in == life->canvass.edition;
}

static bool rules_out(const struct finder *finder, int64_t rank, const struct tq_job_summary *jobs)
{
    if (rank <= finder->rank_above)
        return true;
    for (size_t at = finder->last_refused; at > 0;) {
        const struct tq_refused *refused = &finder->life->canvass.refusals.items[at - 1];
        if (covers(refused, rank, jobs->least_limit_ms, jobs->least))
            return true;
        at = refused->earlier;
    }
    return false;
}

static void take_up_family(struct finder *finder, const struct tq_job *job)
{
    finder->rank_above = finder->wanted->rank_above(finder->life, job, finder->wanted->context);
    finder->last_refused = last_refused(&finder->life->canvass, job);
}

static bool consider(struct finder *finder, struct tq_job *job)
{
    struct tq_job_summary alone = tq_job_summary(job);
    if (!tq_queue_range_has(finder->range, tq_job_key(job)) ||
        rules_out(finder, job->rank, &alone) || tq_canvass_has_passed_over(finder->life, job) ||
        (!(finder->sets_aside && job->lane == &finder->life->view->queue) &&
         tq_view_gate(finder->life->view, job) > finder->gate))
        return false;
    finder->found = job;
    finder->range.before = tq_job_key(job);
    return true;
}

static bool search_under(struct finder *finder, const struct tq_link *link)
{
    for (; link; link = link->child[TQ_RIGHT]) {
        struct tq_job *job = tq_job_in_bucket(link);
        if (rules_out(finder, job->subtree_rank, &job->subtree))
            return false;
        if (!tq_key_before(finder->range.after, link->key))
            continue;
        if (search_under(finder, link->child[TQ_LEFT]) ||
            !tq_key_before(link->key, finder->range.before) || consider(finder, job))
            return true;
    }
    return false;
}

/* Only a party's lane has a `headroom`. */
static void search_lane(struct finder *finder, const struct tq_queue *lane,
                        const struct tq_measures *headroom)
{
    for (const struct tq_link *link = tq_tree_first_after(&lane->arrivals, finder->range.after);
         link && tq_key_before(link->key, finder->range.before);
         link = tq_link_step(link, TQ_RIGHT)) {
        take_up_family(finder, tq_job_in_bucket(link));
        consider(finder, tq_job_in_bucket(link));
    }
    for (struct tq_link *link = lane->buckets.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_tree *jobs = &TQ_OWNER(link, struct tq_bucket, by_cores)->jobs;
        struct tq_sieve sieve = tq_sieve_over(finder->range);
        if (headroom &&
            !tq_sieve_limit(&sieve, tq_job_in_bucket(jobs->root)->shape->family, headroom))
            continue;
        take_up_family(finder, tq_job_in_bucket(jobs->root));
        search_under(finder, jobs->root);
    }
}

static struct tq_job *search_lanes(struct finder finder)
{
    const struct tq_view *view = finder.life->view;
    search_lane(&finder, &view->queue, NULL);
    for (const struct tq_queue *lane = &view->queue; (lane = tq_lineup_next_lane(view, lane));) {
        struct tq_measures headroom =
            tq_party_headroom(tq_lane_party(lane), finder.gate, view->now_ms);
        if (!tq_headroom_is_gone(&headroom))
            search_lane(&finder, lane, &headroom);
    }
    if (finder.wanted->includes_all)
        search_lane(&finder, &finder.life->parked, NULL);
    return finder.found;
}

struct tq_job *tq_canvass_next(struct tq_life *life, const struct tq_wanted *wanted)
{
    struct tq_view *view = life->view;
    /* A policy that makes promises keeps every job in the main queue. */
    struct finder finder = { .life = life,
                             .wanted = wanted,
                             .gate = wanted->includes_all ? TQ_GATE_SOFT : TQ_GATE_OPEN,
                             .sets_aside = view->policy.backfill->tolerates &&
                                           !view->policy.backfill->keeps_promises,
                             .range = { wanted->after, TQ_QUEUE_BACK } };
    while (!view->out_of_memory) {
        struct tq_job *job = search_lanes(finder);
        if (!job || tq_view_gate(view, job) <= finder.gate)
            return job;
        finder.range.after = tq_job_key(job);
        tq_lineup_set_aside(view, job);
        view->upheavals++;
    }
    return NULL;
}
