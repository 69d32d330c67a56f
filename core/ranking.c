#include "core/ranking.h"

#include <stdlib.h>

#include "core/base/fetch.h"
#include "core/exposure.h"
#include "core/flow.h"
#include "core/labels.h"
#include "core/lineup.h"

static bool has_ranks(const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        if (rules->queues[i].tier || rules->queues[i].service.priority)
            return true;
    for (size_t i = 0; i < rules->qos_count; i++)
        if (rules->qos[i].priority)
            return true;
    return false;
}

bool tq_ranking_init(struct tq_ranking *ranking, const struct tq_rules *rules,
                     const struct tq_site *site)
{
    const struct tq_order *order = rules->priority.order ? rules->priority.order : &tq_rank;
    *ranking = (struct tq_ranking){
        .order = order,
        .self = order->create ? order->create(rules, site) : rules->priority.script,
        .stale_before = TQ_QUEUE_FRONT,
        .reads = order->reads ? order->reads(rules) : 0,
        /* The search breaks ties in another backfill order by label. */
        .is_needed = order != &tq_rank || has_ranks(rules) || rules->pool_count > 0 ||
                     rules->backfill_order != TQ_BACKFILL_BY_PRIORITY || rules->has_tie_seed,
    };
    if (!rules->fairshare.algorithm)
        ranking->reads &= ~(unsigned)TQ_READS_FAIRSHARE;
    return !order->create || ranking->self;
}

void tq_ranking_free(struct tq_ranking *ranking)
{
    if (ranking->self && ranking->order->destroy)
        ranking->order->destroy(ranking->self);
    free(ranking->touched.items);
    free(ranking->lifted.items);
    free(ranking->spots.items);
    free(ranking->refilled.items);
}

struct tq_standing tq_ranking_ask(struct tq_view *view, const struct tq_job *job,
                                  struct tq_terms *terms)
{
    const struct tq_ranking *ranking = &view->ranking;
    struct tq_standing standing = { .until_ms = TQ_NEVER_MS };
    struct tq_traits traits = tq_job_traits(job);
    if (!view->out_of_memory && ranking->order->stand(ranking->self, &traits, ranking->clock_ms,
                                                      &standing, terms, &view->error) != 0)
        tq_view_halt(view);
    return standing;
}

/* The part of its priority that moves while its line stays. */
static tq_wide drift(const struct tq_ranking *ranking, const struct tq_ruled *own)
{
    return own->line.slope * ranking->clock_ms + own->line.fairshare_weight * own->owner->fairshare;
}

static void draw_line(struct tq_view *view, struct tq_ruled *own)
{
    own->line = tq_ranking_ask(view, own->job, NULL);
    if (!own->line.is_linear_in_fairshare) {
        own->line.fairshare_weight = 0;
        view->ranking.has_curves = true;
    }
    own->line.priority -= drift(&view->ranking, own);
}

static tq_wide priority_now(const struct tq_ranking *ranking, const struct tq_ruled *own)
{
    return own->line.priority + drift(ranking, own);
}

static struct tq_spot spot_of(const struct tq_ranking *ranking, struct tq_ruled *own)
{
    return (struct tq_spot){ priority_now(ranking, own), own->lot, own->tier, own->job, own };
}

static bool goes_before(const struct tq_ranking *ranking, struct tq_ruled *a, struct tq_ruled *b)
{
    struct tq_spot first = spot_of(ranking, a);
    struct tq_spot second = spot_of(ranking, b);
    return tq_spot_before(&first, &second);
}

static struct tq_ruled *ruled_at(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_ruled, in_ranking);
}

static struct tq_ruled *beside(const struct tq_ruled *own, int side)
{
    return ruled_at(tq_link_step(&own->in_ranking, side));
}

static void set_watch(struct tq_ranking *ranking, struct tq_ruled *own, int64_t time_ms)
{
    if (time_ms == own->watch_ms)
        return;
    if (own->watch_ms < TQ_NEVER_MS)
        tq_tree_remove(&ranking->watches, &own->in_watches);
    own->watch_ms = time_ms;
    if (time_ms < TQ_NEVER_MS)
        tq_tree_insert(&ranking->watches, &own->in_watches,
                       (struct tq_key){ time_ms, own->job->number });
}

/* `next`, which may be NULL, is the job behind it. A watch that is too early does no harm. */
static void watch(struct tq_ranking *ranking, struct tq_ruled *own, struct tq_ruled *next)
{
    if (ranking->reads & TQ_READS_FAIRSHARE)
        tq_exposure_note_pair(own, next);
    int64_t time_ms = tq_min(own->line.until_ms, TQ_NEVER_MS);
    if (next && next->tier == own->tier && next->line.slope > own->line.slope) {
        tq_wide lasts_ms = (priority_now(ranking, own) - priority_now(ranking, next)) /
                           (next->line.slope - own->line.slope);
        if (lasts_ms <= TQ_LAST_TIME_MS)
            time_ms = tq_min(time_ms, ranking->clock_ms + (lasts_ms > 1 ? (int64_t)lasts_ms : 1));
    }
    if (time_ms < own->watch_ms || own->watch_ms <= ranking->clock_ms)
        set_watch(ranking, own, time_ms);
}

/* Its watch stays, since that can only be too early. */
static void take_out(struct tq_ranking *ranking, struct tq_ruled *own)
{
    tq_tree_remove(&ranking->jobs, &own->in_ranking);
    own->is_ranked = false;
    if (own->owner->last_placed == own)
        own->owner->last_placed = NULL;
}

/* The side of `link` on which the spot lies. */
static int side_for(const struct tq_ranking *ranking, const struct tq_spot *spot,
                    const struct tq_link *link)
{
    struct tq_spot other = spot_of(ranking, ruled_at(link));
    return tq_spot_before(&other, spot) ? TQ_RIGHT : TQ_LEFT;
}

/* Goes up from `near` until the spot lies between two links, which it leaves in `around`. Returns
 * the subtree between them. */
static struct tq_link *close_in(const struct tq_ranking *ranking, const struct tq_spot *spot,
                                struct tq_link *near, struct tq_link *around[2])
{
    int side = side_for(ranking, spot, near);
    do {
        around[!side] = near;
        while (near->parent && near->parent->child[side] == near)
            near = near->parent;
        near = near->parent;
    } while (near && side_for(ranking, spot, near) == side);
    around[side] = near;
    return around[!side]->child[side];
}

/* An owner's jobs tend to stand together, and the way from the root leads through cold records. */
static void find_place(const struct tq_ranking *ranking, struct tq_ruled *own,
                       struct tq_link *around[2])
{
    struct tq_spot spot = spot_of(ranking, own);
    struct tq_link *last = ranking->jobs.last;
    around[TQ_LEFT] = around[TQ_RIGHT] = NULL;
    if (!last || side_for(ranking, &spot, last) == TQ_RIGHT) {
        around[TQ_LEFT] = last;
        return;
    }
    struct tq_ruled *near = own->owner->last_placed;
    for (struct tq_link *at = near ? close_in(ranking, &spot, &near->in_ranking, around)
                                   : ranking->jobs.root;
         at;) {
        int side = side_for(ranking, &spot, at);
        around[!side] = at;
        at = at->child[side];
    }
}

/* Gives the job its place in the ranking, and its key. Returns the job ahead of it, or NULL. */
static struct tq_job *put_in(struct tq_ranking *ranking, struct tq_ruled *own)
{
    struct tq_link *around[2];
    find_place(ranking, own, around);
    struct tq_ruled *ahead = ruled_at(around[TQ_LEFT]);
    own->job->key = tq_label_between(around[TQ_LEFT], around[TQ_RIGHT]);
    tq_tree_insert_behind(&ranking->jobs, &own->in_ranking, own->job->key, around[TQ_LEFT]);
    own->is_ranked = true;
    own->owner->last_placed = own;
    watch(ranking, own, ruled_at(around[TQ_RIGHT]));
    if (ahead)
        watch(ranking, ahead, own);
    return tq_ruled_job(ahead);
}

void tq_ranking_add(struct tq_ranking *ranking, struct tq_job *job)
{
    job->state = TQ_JOB_UNRANKED;
    tq_tree_insert(&ranking->unranked, &job->ruled->in_ranking, (struct tq_key){ 0, job->number });
}

static bool list_with_owner(struct tq_view *view, struct tq_ruled *own)
{
    struct tq_owner *owner = own->owner;
    if (!tq_view_had_memory(view, tq_exposure_add(own)))
        return false;
    if (owner->ranked.count == 1) {
        owner->fairshare = tq_shares_factor(view->shares, owner->holder);
        tq_tree_insert(&view->ranking.owners, &owner->among_ranked,
                       (struct tq_key){ 0, owner->number });
    }
    return true;
}

static void strike_off(struct tq_ranking *ranking, struct tq_ruled *own)
{
    tq_exposure_remove(own);
    if (own->owner->ranked.count == 0)
        tq_tree_remove(&ranking->owners, &own->owner->among_ranked);
}

void tq_ranking_remove(struct tq_ranking *ranking, struct tq_job *job)
{
    struct tq_ruled *own = job->ruled;
    if (job->state == TQ_JOB_UNRANKED) {
        tq_tree_remove(&ranking->unranked, &own->in_ranking);
        return;
    }
    struct tq_ruled *ahead = ranking->reads ? beside(own, TQ_LEFT) : NULL;
    set_watch(ranking, own, TQ_NEVER_MS);
    take_out(ranking, own);
    if (ahead)
        watch(ranking, ahead, beside(ahead, TQ_RIGHT));
    if (ranking->reads & TQ_READS_FAIRSHARE)
        strike_off(ranking, own);
}

void tq_ranking_pass_over(struct tq_view *view, const struct tq_job *starting)
{
    for (struct tq_ruled *own = beside(starting->ruled, TQ_LEFT); own; own = beside(own, TQ_LEFT)) {
        if (tq_view_gate(view, own->job) != TQ_GATE_OPEN ||
            (view->life && !tq_life_is_in_line(view->life, own->job)))
            continue;
        own->passed_over++;
        own->line.until_ms = 0;
    }
    if (tq_key_before(view->ranking.stale_before, tq_job_key(starting)))
        view->ranking.stale_before = tq_job_key(starting);
}

/* Draws the job's line anew if it has run out, and has its place checked. */
static void touch(struct tq_view *view, struct tq_ruled *own)
{
    if (own->line.until_ms <= view->ranking.clock_ms)
        draw_line(view, own);
    tq_view_had_memory(view, TQ_PUSH(view->ranking.touched, own));
}

/* It reads a job's record only if it must: the queue may be about to be sorted anyway. */
static void follow_fairshare(struct tq_view *view, struct tq_owner *owner)
{
    tq_wide factor = tq_shares_factor(view->shares, owner->holder);
    if (factor == owner->fairshare)
        return;
    owner->fairshare = factor;
    for (size_t i = 0; i < owner->exposed; i++) {
        struct tq_ruled *own = owner->ranked.items[i];
        if (view->ranking.has_curves && !own->line.is_linear_in_fairshare)
            draw_line(view, own);
        tq_view_had_memory(view, TQ_PUSH(view->ranking.touched, own));
    }
}

static void touch_those_changed(struct tq_view *view)
{
    struct tq_ranking *ranking = &view->ranking;
    ranking->touched.count = 0;
    if (view->shares && tq_shares_update(view->shares, view->now_ms))
        for (struct tq_link *link = ranking->owners.first; link;
             link = tq_link_step(link, TQ_RIGHT))
            follow_fairshare(view, TQ_OWNER(link, struct tq_owner, among_ranked));
    for (struct tq_link *link = ranking->jobs.first;
         link && tq_key_before(link->key, ranking->stale_before);
         link = tq_link_step(link, TQ_RIGHT))
        if (ruled_at(link)->line.until_ms <= ranking->clock_ms)
            touch(view, ruled_at(link));
    ranking->stale_before = TQ_QUEUE_FRONT;
    for (struct tq_link *link = ranking->watches.first;
         link && link->key.major <= ranking->clock_ms; link = tq_link_step(link, TQ_RIGHT))
        touch(view, TQ_OWNER(link, struct tq_ruled, in_watches));
}

static void lift(struct tq_view *view, struct tq_ruled *own)
{
    take_out(&view->ranking, own);
    tq_queue_lift(own->job);
    view->ranking.lifted.items[view->ranking.lifted.count++] = own;
}

/* Moving a job costs about as much as laying out so many anew. */
#define COST_OF_A_MOVE 8
#define MOVES_ALWAYS_MADE 4

static bool is_in_disarray(const struct tq_view *view)
{
    return view->ranking.lifted.count > MOVES_ALWAYS_MADE + view->queued / COST_OF_A_MOVE;
}

static bool are_swapped(const struct tq_ranking *ranking, struct tq_ruled *ahead,
                        struct tq_ruled *behind)
{
    return ahead && behind && goes_before(ranking, behind, ahead);
}

/* Of two neighbours in the wrong order, it takes out one if that puts the place right, and else
 * both. So it takes out at most twice as many jobs as must move. */
static void mend(struct tq_view *view, struct tq_ruled *ahead, struct tq_ruled *behind)
{
    while (are_swapped(&view->ranking, ahead, behind) && !is_in_disarray(view)) {
        struct tq_ruled *further_ahead = beside(ahead, TQ_LEFT);
        struct tq_ruled *further_behind = beside(behind, TQ_RIGHT);
        bool must_ahead_go = are_swapped(&view->ranking, ahead, further_behind);
        if (!must_ahead_go || are_swapped(&view->ranking, further_ahead, behind)) {
            lift(view, behind);
            behind = further_behind;
        }
        if (must_ahead_go) {
            lift(view, ahead);
            ahead = further_ahead;
        }
    }
    if (ahead)
        watch(&view->ranking, ahead, behind);
}

static void put_back(struct tq_ranking *ranking, struct tq_ruled *own)
{
    tq_queue_put_back_behind(own->job, put_in(ranking, own));
}

/* A deep queue's records are not in the cache, and waiting for them would be most of the work. */
#define FETCHED_AHEAD 8
#define RULED_BYTES_READ offsetof(struct tq_ruled, in_watches)

/* Appends the spots of the jobs under `link`, in their order. */
static void list_under(struct tq_ranking *ranking, struct tq_link *link)
{
    for (; link; link = link->child[TQ_RIGHT]) {
        for (int side = TQ_LEFT; side <= TQ_RIGHT; side++)
            tq_fetch(ruled_at(link->child[side] ? link->child[side] : link), RULED_BYTES_READ);
        list_under(ranking, link->child[TQ_LEFT]);
        ranking->spots.items[ranking->spots.count++] = spot_of(ranking, ruled_at(link));
    }
}

__attribute__((always_inline)) static inline void fetch_for_refill(const struct tq_spot *spot)
{
    tq_fetch(spot->job, offsetof(struct tq_job, start_ms));
    __builtin_prefetch(&spot->job->lane);
    __builtin_prefetch(&spot->job->subtree_rank);
    tq_fetch(spot->ruled, offsetof(struct tq_ruled, eligible_ms));
}

static void refill(struct tq_ranking *ranking, struct tq_tree *tree, struct tq_link *link,
                   struct tq_key key)
{
    if (tq_tree_refill(tree, link, key))
        ranking->refilled.items[ranking->refilled.count++] = tree;
}

/* Leaves the job's own watch to the next call. */
static void append(struct tq_ranking *ranking, struct tq_ruled *own, struct tq_link *ahead)
{
    struct tq_job *job = own->job;
    job->key = tq_label_between(ahead, NULL);
    refill(ranking, &ranking->jobs, &own->in_ranking, job->key);
    refill(ranking, &job->lane->order, &job->in_queue, job->key);
    refill(ranking, tq_queue_index_of(job), &job->in_bucket, job->key);
    own->is_ranked = true;
    if (ahead)
        watch(ranking, ruled_at(ahead), own);
}

/* Sorts the jobs, and refills every tree that is in the queue's order. */
static void lay_out_anew(struct tq_ranking *ranking)
{
    struct tq_spot *spots = ranking->spots.items;
    ranking->spots.count = ranking->refilled.count = 0;
    list_under(ranking, ranking->jobs.root);
    size_t count = ranking->spots.count;
    for (size_t i = 0; i < ranking->lifted.count; i++)
        spots[count++] = spot_of(ranking, ranking->lifted.items[i]);
    tq_sort_spots(spots, spots + count, count);
    for (size_t i = 0; i < count; i++) {
        if (i + FETCHED_AHEAD < count)
            fetch_for_refill(&spots[i + FETCHED_AHEAD]);
        append(ranking, spots[i].ruled, i > 0 ? ranking->jobs.last : NULL);
    }
    watch(ranking, spots[count - 1].ruled, NULL);
    for (size_t i = 0; i < ranking->refilled.count; i++)
        tq_tree_end_refill(ranking->refilled.items[i]);
}

#define SAMPLES 64
#define DEEPEST_SAMPLE 256

/* About how many jobs must move to mend the place behind this one. */
static size_t moves_behind(const struct tq_ranking *ranking, struct tq_ruled *ahead)
{
    size_t moves = 0;
    for (struct tq_ruled *behind = beside(ahead, TQ_RIGHT);
         moves < DEEPEST_SAMPLE && are_swapped(ranking, ahead, behind); moves++) {
        ahead = beside(ahead, TQ_LEFT);
        behind = beside(behind, TQ_RIGHT);
    }
    return moves;
}

/* Whether a sample of the touched foretells disarray. If so, moving some first would be wasted. */
static bool foresees_disarray(const struct tq_view *view)
{
    const struct tq_ranking *ranking = &view->ranking;
    size_t stride = ranking->touched.count / SAMPLES;
    size_t moves = 0;
    for (size_t i = 0; stride >= COST_OF_A_MOVE && i < SAMPLES; i++)
        moves += moves_behind(ranking, ranking->touched.items[i * stride]);
    return moves * stride > view->queued / COST_OF_A_MOVE;
}

/* For the worst case, in which each job has a lane and a bucket of its own. */
static bool reserve_for_moves(struct tq_ranking *ranking, size_t jobs)
{
    return TQ_RESERVE(ranking->lifted, jobs) && TQ_RESERVE(ranking->spots, jobs + jobs / 2) &&
           TQ_RESERVE(ranking->refilled, 2 * jobs + 1);
}

static void move_those_out_of_place(struct tq_view *view)
{
    struct tq_ranking *ranking = &view->ranking;
    ranking->lifted.count = 0;
    if (ranking->touched.count == 0 ||
        !tq_view_had_memory(view, reserve_for_moves(ranking, view->queued)))
        return;
    if (foresees_disarray(view)) {
        view->upheavals++;
        lay_out_anew(ranking);
        return;
    }
    for (size_t i = 0; i < ranking->touched.count && !is_in_disarray(view); i++) {
        struct tq_ruled *own = ranking->touched.items[i];
        if (i + FETCHED_AHEAD < ranking->touched.count)
            tq_fetch(ranking->touched.items[i + FETCHED_AHEAD], RULED_BYTES_READ);
        if (own->is_ranked)
            mend(view, beside(own, TQ_LEFT), own);
        if (own->is_ranked)
            mend(view, own, beside(own, TQ_RIGHT));
    }
    view->upheavals += ranking->lifted.count > 0;
    if (is_in_disarray(view))
        lay_out_anew(ranking);
    else
        for (size_t i = 0; i < ranking->lifted.count; i++)
            put_back(ranking, ranking->lifted.items[i]);
}

/* Wider than the range of tiers, so that those that are moved alike keep their order. */
#define TIER_SPAN (INT64_C(1) << 32)

static int64_t tier_of(const struct tq_job *job)
{
    int64_t tier = tq_identity_tier(&job->owner->who);
    if (job->ruled->is_promoted)
        return tier + TIER_SPAN;
    return job->task && !job->instance && job->task->flow->progress.is_yielding ? tier - TIER_SPAN
                                                                                : tier;
}

static void rank_newcomer(struct tq_view *view, struct tq_ruled *own)
{
    struct tq_job *job = own->job;
    own->owner = job->owner;
    if (view->shares && !list_with_owner(view, own))
        return;
    tq_tree_remove(&view->ranking.unranked, &own->in_ranking);
    own->is_promoted = false;
    own->tier = tier_of(job);
    own->lot = view->rules.has_tie_seed ? tq_draw_lot(view->rules.tie_seed, job->id, job->submit_ms)
                                        : (uint64_t)job->number;
    own->watch_ms = TQ_NEVER_MS;
    draw_line(view, own);
    tq_lineup_enter_behind(view, job, put_in(&view->ranking, own));
}

void tq_ranking_promote(struct tq_view *view, struct tq_job *job, bool is_promoted)
{
    struct tq_ranking *ranking = &view->ranking;
    struct tq_ruled *own = job->ruled;
    struct tq_ruled *ahead = beside(own, TQ_LEFT);
    struct tq_ruled *behind = beside(own, TQ_RIGHT);
    take_out(ranking, own);
    tq_queue_lift(job);
    if (ahead)
        watch(ranking, ahead, behind);
    own->is_promoted = is_promoted;
    own->tier = tier_of(job);
    put_back(ranking, own);
    view->upheavals += beside(own, TQ_LEFT) != ahead;
}

void tq_ranking_update(struct tq_view *view)
{
    struct tq_ranking *ranking = &view->ranking;
    int64_t period_ms = view->rules.priority.period_ms;
    ranking->clock_ms = view->now_ms - (period_ms > 0 ? view->now_ms % period_ms : 0);
    touch_those_changed(view);
    move_those_out_of_place(view);
    while (ranking->unranked.first && !view->out_of_memory)
        rank_newcomer(view, ruled_at(ranking->unranked.first));
}
