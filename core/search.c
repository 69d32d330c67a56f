#include "core/search.h"

#include "core/base/fetch.h"
#include "core/lineup.h"
#include "core/shortage.h"
#include "core/sieve.h"

/* Past this many, looking at each released node for each bucket costs more than it saves. */
#define MOST_RELEASES_READ 16

struct search {
    struct tq_view *view;
    struct tq_trial *trial;
    struct tq_queue_range range; /* of the jobs that may have a turn */
    struct tq_key after;         /* in backfill order: jobs up to here have had theirs */
    bool is_settled;
    uint64_t first_release; /* if settled: the position of the first that is new */
};

/* Where a candidate came from. It may be set aside before its turn comes. */
enum source {
    FROM_ARRIVALS,
    FROM_FAMILY,
    FROM_LANE,
    SOURCE_ROOM = 4
};

static int64_t longest_ms(const struct tq_trial *trial, int64_t millicores)
{
    return millicores > trial->spare_millicores ? trial->window_ms : INT64_MAX;
}

/* Keeps the newest refusals that this one does not cover. */
static void note_refusal(const struct tq_job *job, struct tq_verdict verdict)
{
    struct tq_bucket *bucket = job->shape->bucket;
    struct tq_space space = job->shape->space;
    struct tq_job_summary refusal = { verdict.limit_ms, space,
                                      verdict.is_firm ? TQ_BOUNDLESS_SPACE : space };
    size_t kept = 0;
    for (size_t i = bucket->refusal_count == TQ_REFUSALS_KEPT; i < bucket->refusal_count; i++)
        if (!tq_refusal_covers(&refusal, &bucket->refusals[i]))
            bucket->refusals[kept++] = bucket->refusals[i];
    bucket->refusals[kept] = refusal;
    bucket->refusal_count = kept + 1;
}

static void drop_old_refusals(const struct tq_view *view, struct tq_bucket *bucket)
{
    if (bucket->refusal_edition != view->refusal_edition)
        bucket->refusal_count = 0;
    bucket->refusal_edition = view->refusal_edition;
}

/* The most that a vnode of the family could have on a newly released node; negative if
 * none fits. */
static struct tq_space largest_released(const struct search *search, const struct tq_shape *family)
{
    const struct tq_cluster *cluster = &search->view->cluster;
    struct tq_space largest = { -1, -1 };
    for (uint64_t position = search->first_release; position < cluster->releases.end; position++) {
        const struct tq_node *node =
            &cluster->nodes[tq_change_at(&cluster->releases, position)->node];
        if (tq_shape_can_use(family, node->class_index) &&
            tq_room_slots(node->room, node->node_class, tq_shape_smallest_part(family)) > 0)
            largest = tq_space_max(largest, tq_space_of(node->room));
    }
    return largest;
}

static struct tq_key turn_of(const struct tq_view *view, const struct tq_job *job)
{
    enum tq_backfill_order order = view->rules.backfill_order;
    if (!TQ_SELDOM(order != TQ_BACKFILL_BY_PRIORITY))
        return tq_job_key(job);
    return (struct tq_key){ order == TQ_BACKFILL_SHORTEST ? job->limit_ms : -job->shape->millicores,
                            tq_job_key(job).minor };
}

static void enter(struct tq_view *view, const struct tq_job *job, enum source source)
{
    tq_view_had_memory(view, tq_heap_push(&view->candidates, turn_of(view, job),
                                          job->slot * SOURCE_ROOM + source));
}

static const struct tq_job *next_in_turn(const struct search *search, struct tq_sieve *sieve,
                                         const struct tq_bucket *bucket)
{
    struct tq_key after = search->after;
    enum tq_backfill_order order = search->view->rules.backfill_order;
    if (TQ_SELDOM(order == TQ_BACKFILL_SHORTEST))
        return tq_sieve_shortest(sieve, bucket, after);
    if (TQ_SELDOM(order == TQ_BACKFILL_BEST_FIT)) {
        int64_t turn = -bucket->by_cores.key.major;
        if (turn < after.major)
            return NULL;
        after = turn == after.major ? (struct tq_key){ 0, after.minor } : TQ_QUEUE_FRONT;
    }
    if (tq_key_before(sieve->range.after, after))
        sieve->range.after = after;
    return tq_sieve_first(sieve, bucket);
}

/* Enters the bucket's next job that is not ruled out. Only that of a lane has a `headroom`. Its
 * jobs may have come within their limits since the last search, so it is never settled. */
__attribute__((noinline)) static void sift(struct search *search, const struct tq_bucket *bucket,
                                           const struct tq_measures *headroom, int64_t within_ms)
{
    struct tq_view *view = search->view;
    const struct tq_job *root = tq_job_in_bucket(bucket->jobs.root);
    struct tq_space largest = search->is_settled && !headroom
                                  ? largest_released(search, root->shape->family)
                                  : TQ_BOUNDLESS_SPACE;
    if (!tq_space_within(root->subtree.least, largest))
        return;
    struct tq_bucket *learnt = root->shape->bucket;
    struct tq_sieve sieve = tq_sieve_over(search->range);
    sieve.slack_ms = view->limits.longest_preparation_ms;
    sieve.longest_ms = within_ms;
    sieve.largest = largest;
    if (headroom && !tq_sieve_limit(&sieve, root->shape->family, headroom))
        return;
    if (tq_shortage_lasts(&view->cluster, root->shape))
        sieve.unfit = tq_space_of(learnt->short_of.need.of);
    drop_old_refusals(view, learnt);
    sieve.refusals = learnt->refusals;
    sieve.refusal_count = learnt->refusal_count;
    const struct tq_job *job = next_in_turn(search, &sieve, bucket);
    if (!job)
        return;
    tq_fetch(job, sizeof *job);
    enter(view, job, headroom ? FROM_LANE : FROM_FAMILY);
}

/* Most buckets are too wide or too long as a whole, and cost no call. */
static inline void nominate(struct search *search, const struct tq_bucket *bucket,
                            const struct tq_measures *headroom)
{
    const struct tq_job *root = tq_job_in_bucket(bucket->jobs.root);
    int64_t millicores = bucket->by_cores.key.major;
    int64_t within_ms = longest_ms(search->trial, millicores);
    if (root && millicores <= search->view->cluster.idle_millicores &&
        root->subtree.least_limit_ms <= within_ms)
        sift(search, bucket, headroom, within_ms);
}

static void nominate_buckets(struct search *search, const struct tq_queue *lane,
                             const struct tq_measures *headroom)
{
    for (const struct tq_bucket *bucket = tq_queue_first_bucket(lane);
         bucket && bucket->by_cores.key.major <= search->view->cluster.idle_millicores;
         bucket = bucket->next)
        nominate(search, bucket, headroom);
}

/* Arrivals are entered one by one, so that those that start never join a bucket. */
static void nominate_all(struct search *search)
{
    struct tq_view *view = search->view;
    struct tq_queue *queue = &view->queue;
    view->candidates.count = 0;
    for (struct tq_link *link = queue->arrivals.first; link;) {
        struct tq_job *job = tq_job_in_bucket(link);
        link = tq_link_next(link);
        if (tq_queue_range_has(search->range, tq_job_key(job)))
            enter(view, job, FROM_ARRIVALS);
        else
            tq_queue_index(queue, job);
    }
    if (!search->is_settled || search->first_release != view->cluster.releases.end)
        nominate_buckets(search, queue, NULL);
    for (const struct tq_queue *lane = queue;
         TQ_SELDOM(view->limits.lanes.root) && (lane = tq_lineup_next_lane(view, lane));) {
        struct tq_measures headroom =
            tq_party_headroom(tq_lane_party(lane), view->round, view->now_ms);
        if (!tq_headroom_is_gone(&headroom))
            nominate_buckets(search, lane, &headroom);
    }
}

/* What a start writes to, beyond the job's record. */
__attribute__((always_inline)) static inline void prefetch_for_start(const struct tq_job *job)
{
    __builtin_prefetch(job->runs.items);
    __builtin_prefetch(job->in_queue.parent);
    __builtin_prefetch(job->in_queue.child[TQ_LEFT]);
    __builtin_prefetch(job->in_queue.child[TQ_RIGHT]);
}

static struct tq_verdict judge(struct search *search, struct tq_job *job)
{
    struct tq_view *view = search->view;
    struct tq_shape *shape = job->shape;
    struct tq_verdict verdict = { .is_firm = true };
    struct tq_job_summary alone = tq_job_summary(job);
    enum tq_gate gate = tq_view_gate(view, job);
    if (gate != TQ_GATE_OPEN && job->lane == &view->queue)
        tq_lineup_set_aside(view, job);
    drop_old_refusals(view, shape->bucket);
    if (gate != view->round || job->limit_ms > longest_ms(search->trial, shape->millicores) ||
        tq_refusals_cover(shape->bucket->refusals, shape->bucket->refusal_count, &alone) ||
        tq_shortage_rules_out(&view->cluster, shape))
        return verdict;
    view->has_vetoed = false;
    prefetch_for_start(job);
    if (!tq_shortage_find(&view->cluster, shape))
        verdict = search->trial->try_start(search->trial->self, job);
    if (TQ_SELDOM(view->has_vetoed) && !verdict.started)
        verdict = (struct tq_verdict){ .limit_ms = tq_max(verdict.limit_ms, job->limit_ms) };
    if (!verdict.started && verdict.limit_ms < INT64_MAX)
        note_refusal(job, verdict);
    return verdict;
}

/* Gives the first candidate its turn, and enters the next of its bucket. */
static struct tq_verdict offer(struct search *search)
{
    struct tq_view *view = search->view;
    struct tq_key turn = view->candidates.items[0].key;
    size_t entry = tq_heap_pop(&view->candidates);
    struct tq_job *job = view->jobs.records.items[entry / SOURCE_ROOM];
    struct tq_verdict verdict = { .is_firm = true };
    /* A job that was set aside while it was a candidate can be entered twice. */
    if (tq_key_before(search->after, turn)) {
        search->after = turn;
        verdict = judge(search, job);
    }
    if (entry % SOURCE_ROOM == FROM_FAMILY) {
        nominate(search, job->shape->bucket, NULL);
    } else if (entry % SOURCE_ROOM == FROM_LANE && job->bucket->jobs.root) {
        const struct tq_queue *lane = tq_job_in_bucket(job->bucket->jobs.root)->lane;
        struct tq_measures headroom =
            tq_party_headroom(tq_lane_party(lane), view->round, view->now_ms);
        nominate(search, job->bucket, &headroom);
    } else if (job->state == TQ_JOB_ARRIVED) {
        tq_queue_index(&view->queue, job);
    }
    return verdict;
}

static struct tq_queue_range first_round_range(struct tq_view *view)
{
    /* Only limits can change which job is the first in the course of a round. */
    const struct tq_job *last =
        TQ_SELDOM(view->limits.are_any) ? view->left_waiting : tq_queue_first(&view->queue);
    struct tq_queue_range range = { last ? tq_job_key(last) : TQ_QUEUE_BACK, TQ_QUEUE_BACK };
    int64_t depth = view->rules.backfill_depth;
    if (TQ_SELDOM(depth > 0) && view->queued > (size_t)depth + 1) {
        for (; last && depth > 0; depth--)
            last = tq_lineup_next(view, last, TQ_QUEUE_BACK);
        if (last)
            range.before = tq_key_behind(last);
    }
    if (TQ_SELDOM(view->life) && tq_key_before(tq_view_horizon(view), range.before))
        range.before = tq_view_horizon(view);
    view->considered_before = range.before;
    return range;
}

bool tq_search(struct tq_view *view, struct tq_trial *trial, bool is_settled)
{
    const struct tq_change_log *releases = &view->cluster.releases;
    int64_t worth_reading = tq_min(MOST_RELEASES_READ, (int64_t)view->cluster.node_count - 1);
    is_settled &= tq_change_log_reaches(releases, view->searched_at, (uint64_t)worth_reading);
    struct search search = { view,
                             trial,
                             view->round == TQ_GATE_OPEN ? first_round_range(view) : TQ_WHOLE_QUEUE,
                             TQ_QUEUE_FRONT,
                             is_settled,
                             view->searched_at };
    view->refusal_edition += !is_settled || view->searched_at != releases->end;
    view->searched_at = releases->end;
    bool all_firm = true;
    bool has_loose_refusal = false;
    nominate_all(&search);
    while (view->candidates.count > 0 && !view->out_of_memory && !view->is_interrupted) {
        struct tq_verdict verdict = offer(&search);
        if (!verdict.started && !verdict.is_firm) {
            has_loose_refusal = true;
            all_firm = false;
        } else if (verdict.started && has_loose_refusal) {
            has_loose_refusal = false;
            view->refusal_edition++;
            nominate_all(&search);
        }
    }
    for (struct tq_job *job;
         TQ_SELDOM(view->is_interrupted) && (job = tq_queue_first_arrival(&view->queue));)
        tq_queue_index(&view->queue, job);
    /* Jobs beyond the depth or the horizon were not refused. */
    if (TQ_SELDOM(tq_key_before(view->considered_before, TQ_QUEUE_BACK) || view->is_interrupted))
        tq_view_unsettle(view);
    return all_firm;
}

bool tq_search_is_worthwhile(struct tq_view *view)
{
    if (TQ_SELDOM(view->round != TQ_GATE_OPEN))
        return tq_lineup_has_small_job(view);
    const struct tq_job *first = tq_lineup_first(view);
    return first && view->queued > 1 && tq_view_serves(view, first) &&
           tq_lineup_has_small_job(view);
}
