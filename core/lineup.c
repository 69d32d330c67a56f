#include "core/lineup.h"

#include <stdlib.h>

#include "core/kept_out.h"
#include "core/parking.h"
#include "core/sieve.h"

void tq_lineup_enter(struct tq_view *view, struct tq_job *job)
{
    tq_queue_add(&view->queue, job);
    if (view->life)
        tq_parking_receive(view->life, job);
}

void tq_lineup_enter_behind(struct tq_view *view, struct tq_job *job, struct tq_job *ahead)
{
    tq_queue_add_behind(&view->queue, job, ahead);
    if (view->life)
        tq_parking_receive(view->life, job);
}

__attribute__((noinline)) static void add_by_rules(struct tq_view *view, struct tq_job *job,
                                                   bool may_keep_out)
{
    struct tq_party *party = job->owner->party;
    if (party && party->limits_waiting && may_keep_out) {
        tq_kept_out_add(&view->limits, job);
        return;
    }
    view->queued++;
    if (party)
        tq_limits_count_queued(&view->limits, job, 1);
    if (view->ranking.is_needed)
        tq_ranking_add(&view->ranking, job);
    else
        tq_lineup_enter(view, job);
}

void tq_lineup_add(struct tq_view *view, struct tq_job *job, bool may_keep_out)
{
    if (TQ_SELDOM(view->policy.rules)) {
        add_by_rules(view, job, may_keep_out);
        return;
    }
    view->queued++;
    tq_queue_add(&view->queue, job);
}

static void leave_lane(struct tq_view *view, struct tq_job *job)
{
    struct tq_limits *limits = &view->limits;
    struct tq_party *party = job->owner->party;
    tq_queue_remove(job->lane, job);
    if (job->lane == &view->queue)
        return;
    if (!job->bucket->jobs.root)
        limits->spare_buckets.items[limits->spare_buckets.count++] = job->bucket;
    if (party && job->lane == &party->lane && !party->lane.order.root)
        tq_tree_remove(&limits->lanes, &party->among_lanes);
}

static void count_out(struct tq_view *view, const struct tq_job *job)
{
    view->queued--;
    view->left_waiting = view->left_waiting == job ? NULL : view->left_waiting;
}

__attribute__((noinline)) static void remove_by_rules(struct tq_view *view, struct tq_job *job)
{
    struct tq_party *party = job->owner->party;
    if (party && job->state == TQ_JOB_KEPT_OUT) {
        tq_kept_out_remove(&view->limits, job);
        return;
    }
    count_out(view, job);
    if (party)
        tq_limits_count_queued(&view->limits, job, -1);
    if (party && party->limits_waiting)
        tq_kept_out_release(&view->limits, party);
    if (view->ranking.is_needed)
        tq_ranking_remove(&view->ranking, job);
    if (view->last_served == job) {
        view->last_served = NULL;
        view->is_interrupted = true;
    }
    if (job->state != TQ_JOB_UNRANKED)
        leave_lane(view, job);
}

void tq_lineup_remove(struct tq_view *view, struct tq_job *job)
{
    if (TQ_SELDOM(view->policy.rules)) {
        remove_by_rules(view, job);
        return;
    }
    count_out(view, job);
    tq_queue_remove(&view->queue, job);
}

bool tq_lineup_let_in(struct tq_view *view)
{
    bool has_any = false;
    for (struct tq_job *job; (job = tq_kept_out_next(&view->limits)); has_any = true) {
        for (; job; job = job->sibling) {
            tq_kept_out_remove(&view->limits, job);
            job->ruled->eligible_ms = view->now_ms;
            tq_view_note_change(view, job->id);
            tq_lineup_add(view, job, false);
        }
    }
    return has_any;
}

void tq_lineup_settle(struct tq_view *view)
{
    tq_lineup_let_in(view);
    if (view->ranking.unranked.root)
        tq_ranking_update(view);
}

static struct tq_bucket *spare_bucket(struct tq_limits *limits)
{
    if (limits->spare_buckets.count > 0)
        return limits->spare_buckets.items[--limits->spare_buckets.count];
    /* There is room for every bucket to be spare, so that leaving a lane cannot fail. */
    size_t count = limits->buckets.count + 1;
    struct tq_bucket *bucket = calloc(1, sizeof *bucket);
    if (bucket && TQ_RESERVE(limits->spare_buckets, count) && TQ_PUSH(limits->buckets, bucket))
        return bucket;
    free(bucket);
    return NULL;
}

void tq_lineup_move(struct tq_view *view, struct tq_job *job, struct tq_queue *lane)
{
    struct tq_bucket *bucket = NULL;
    if (lane != &view->queue && !(bucket = tq_queue_bucket_of(lane, job->shape->family)) &&
        !tq_view_had_memory(view, (bucket = spare_bucket(&view->limits))))
        return;
    leave_lane(view, job);
    tq_queue_add(lane, job);
    if (bucket)
        tq_queue_index_in(lane, job, bucket);
}

void tq_lineup_set_aside(struct tq_view *view, struct tq_job *job)
{
    struct tq_party *party = job->owner->party;
    bool was_empty = !party->lane.order.root;
    tq_lineup_move(view, job, &party->lane);
    if (was_empty && party->lane.order.root)
        tq_tree_insert(&view->limits.lanes, &party->among_lanes,
                       (struct tq_key){ 0, party->number });
}

static struct tq_job *first_within(const struct tq_queue *lane, struct tq_queue_range range)
{
    const struct tq_link *link = tq_tree_first_after(&lane->order, range.after);
    return link && tq_key_before(link->key, range.before) ? TQ_OWNER(link, struct tq_job, in_queue)
                                                          : NULL;
}

static struct tq_job *find_in_lane(const struct tq_view *view, const struct tq_party *party,
                                   struct tq_queue_range range, enum tq_gate gate)
{
    if (!tq_key_before(party->lane.order.first->key, range.before))
        return NULL;
    struct tq_measures headroom = tq_party_headroom(party, gate, view->now_ms);
    struct tq_job *found =
        tq_headroom_is_gone(&headroom) ? NULL : first_within(&party->lane, range);
    if (!found || tq_job_is_within(found, &headroom))
        return found;
    found = NULL;
    for (struct tq_link *link = party->lane.buckets.first;
         link && link->key.major <= headroom.of[TQ_MEASURE_MILLICORES];
         link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_bucket *bucket = TQ_OWNER(link, struct tq_bucket, by_cores);
        struct tq_sieve sieve = tq_sieve_over(range);
        sieve.slack_ms = view->limits.longest_preparation_ms;
        struct tq_job *job = tq_sieve_limit(&sieve, tq_bucket_family(bucket), &headroom)
                                 ? tq_sieve_first(&sieve, bucket)
                                 : NULL;
        if (job) {
            found = job;
            range.before = tq_job_key(job);
        }
    }
    return found;
}

struct tq_job *tq_lineup_find(struct tq_view *view, struct tq_queue_range range, enum tq_gate gate)
{
    struct tq_job *found;
    tq_tree_balance(&view->queue.order);
    while ((found = first_within(&view->queue, range)) &&
           tq_view_gate(view, found) != TQ_GATE_OPEN) {
        tq_lineup_set_aside(view, found);
        if (view->out_of_memory)
            return NULL;
    }
    for (struct tq_link *link = view->limits.lanes.first; link;
         link = tq_link_step(link, TQ_RIGHT)) {
        if (found)
            range.before = tq_job_key(found);
        struct tq_job *job =
            find_in_lane(view, TQ_OWNER(link, struct tq_party, among_lanes), range, gate);
        found = job ? job : found;
    }
    return found;
}

const struct tq_queue *tq_lineup_next_lane(const struct tq_view *view, const struct tq_queue *lane)
{
    const struct tq_link *link = view->limits.lanes.first;
    if (lane != &view->queue)
        link = tq_link_step(&tq_lane_party(lane)->among_lanes, TQ_RIGHT);
    return link ? &TQ_OWNER(link, struct tq_party, among_lanes)->lane : NULL;
}

bool tq_lanes_have_small_job(const struct tq_view *view)
{
    for (const struct tq_queue *lane = &view->queue; (lane = tq_lineup_next_lane(view, lane));)
        if (lane->buckets.first->key.major <= view->cluster.idle_millicores)
            return true;
    return false;
}
