#include "core/search.h"

#include "core/shortage.h"

/* Past this many, looking at each released node for each bucket costs more than it saves. */
#define MOST_RELEASES_READ 16

struct search {
    struct tq_view *view;
    struct tq_trial *trial;
    struct tq_key after; /* jobs up to here have had their turn */
    bool is_settled;
    uint64_t first_release; /* if settled: the position of the first that is new */
};

/* What is ruled out in one bucket, besides its refusals. */
struct sieve {
    const struct tq_bucket *bucket;
    struct tq_key after;
    int64_t longest_ms;
    struct tq_space largest; /* no job with more of either */
    struct tq_space unfit;   /* no job with as much of both */
};

static int64_t longest_ms(const struct tq_trial *trial, int64_t millicores)
{
    return millicores > trial->spare_millicores ? trial->window_ms : INT64_MAX;
}

static bool covers(const struct tq_job_summary *refusal, const struct tq_job_summary *jobs)
{
    return refusal->least_limit_ms <= jobs->least_limit_ms &&
           tq_space_within(refusal->least, jobs->least) &&
           tq_space_within(jobs->most, refusal->most);
}

static bool are_refused(const struct tq_bucket *bucket, const struct tq_job_summary *jobs)
{
    for (size_t i = 0; i < bucket->refusal_count; i++)
        if (covers(&bucket->refusals[i], jobs))
            return true;
    return false;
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
        if (!covers(&refusal, &bucket->refusals[i]))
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

static inline bool rules_out(const struct sieve *sieve, const struct tq_job_summary *jobs)
{
    return jobs->least_limit_ms > sieve->longest_ms ||
           !tq_space_within(jobs->least, sieve->largest) ||
           tq_space_within(sieve->unfit, jobs->least) || are_refused(sieve->bucket, jobs);
}

static struct tq_job *first_under(const struct sieve *sieve, const struct tq_link *link)
{
    for (; link && !rules_out(sieve, &tq_job_in_bucket(link)->subtree);
         link = link->child[TQ_RIGHT]) {
        if (!tq_key_before(sieve->after, link->key))
            continue;
        struct tq_job *found = first_under(sieve, link->child[TQ_LEFT]);
        if (found)
            return found;
        struct tq_job_summary alone = tq_job_summary(tq_job_in_bucket(link));
        if (!rules_out(sieve, &alone))
            return tq_job_in_bucket(link);
    }
    return NULL;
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

static void enter(struct tq_view *view, const struct tq_job *job)
{
    tq_view_had_memory(view, tq_heap_push(&view->candidates, tq_job_key(job), job->slot));
}

/* Enters the bucket's next job that is not ruled out. */
static void nominate(struct search *search, struct tq_bucket *bucket)
{
    struct tq_view *view = search->view;
    const struct tq_job *root = tq_job_in_bucket(bucket->jobs.root);
    int64_t millicores = bucket->by_cores.key.major;
    struct sieve sieve = { bucket, search->after, longest_ms(search->trial, millicores),
                           TQ_BOUNDLESS_SPACE, TQ_BOUNDLESS_SPACE };
    if (!root || millicores > view->cluster.idle_millicores ||
        root->subtree.least_limit_ms > sieve.longest_ms)
        return;
    if (search->is_settled)
        sieve.largest = largest_released(search, root->shape->family);
    if (!tq_space_within(root->subtree.least, sieve.largest))
        return;
    if (tq_shortage_lasts(&view->cluster, root->shape))
        sieve.unfit = tq_space_of(bucket->short_of.need.of);
    drop_old_refusals(view, bucket);
    const struct tq_job *job = first_under(&sieve, bucket->jobs.root);
    if (job)
        enter(view, job);
}

/* Arrivals are entered one by one, so that those that start never join a bucket. */
static void nominate_all(struct search *search)
{
    struct tq_view *view = search->view;
    struct tq_queue *queue = &view->queue;
    view->candidates.count = 0;
    for (struct tq_link *link = queue->arrivals.first; link;) {
        struct tq_job *job = tq_job_in_bucket(link);
        link = tq_link_step(link, TQ_RIGHT);
        if (job != tq_queue_first(queue))
            enter(view, job);
        else
            tq_queue_index(queue, job);
    }
    if (search->is_settled && search->first_release == view->cluster.releases.end)
        return;
    for (struct tq_link *link = queue->buckets.first;
         link && link->key.major <= view->cluster.idle_millicores;
         link = tq_link_step(link, TQ_RIGHT))
        nominate(search, TQ_OWNER(link, struct tq_bucket, by_cores));
}

static struct tq_verdict judge(struct search *search, struct tq_job *job)
{
    struct tq_view *view = search->view;
    struct tq_shape *shape = job->shape;
    struct tq_verdict verdict = { .is_firm = true };
    struct tq_job_summary alone = tq_job_summary(job);
    drop_old_refusals(view, shape->bucket);
    if (job->limit_ms > longest_ms(search->trial, shape->millicores) ||
        are_refused(shape->bucket, &alone) || tq_shortage_rules_out(&view->cluster, shape))
        return verdict;
    if (!tq_shortage_find(&view->cluster, shape))
        verdict = search->trial->try_start(search->trial->self, job);
    if (!verdict.started)
        note_refusal(job, verdict);
    return verdict;
}

/* Gives the job its turn, and enters the next of its bucket. */
static struct tq_verdict offer(struct search *search, struct tq_job *job)
{
    bool is_arrival = job->state == TQ_JOB_ARRIVED;
    search->after = tq_job_key(job);
    struct tq_verdict verdict = judge(search, job);
    if (!is_arrival)
        nominate(search, job->shape->bucket);
    else if (!verdict.started)
        tq_queue_index(&search->view->queue, job);
    return verdict;
}

bool tq_search(struct tq_view *view, struct tq_trial *trial, bool is_settled)
{
    const struct tq_change_log *releases = &view->cluster.releases;
    int64_t worth_reading = tq_min(MOST_RELEASES_READ, (int64_t)view->cluster.node_count - 1);
    is_settled &= tq_change_log_reaches(releases, view->searched_at, (uint64_t)worth_reading);
    struct search search = { view, trial, view->queue.order.first->key, is_settled,
                             view->searched_at };
    view->refusal_edition += !is_settled || view->searched_at != releases->end;
    view->searched_at = releases->end;
    bool all_firm = true;
    bool has_loose_refusal = false;
    nominate_all(&search);
    while (view->candidates.count > 0 && !view->out_of_memory) {
        struct tq_verdict verdict =
            offer(&search, view->jobs.records.items[tq_heap_pop(&view->candidates)]);
        if (!verdict.started && !verdict.is_firm) {
            has_loose_refusal = true;
            all_firm = false;
        } else if (verdict.started && has_loose_refusal) {
            has_loose_refusal = false;
            view->refusal_edition++;
            nominate_all(&search);
        }
    }
    return all_firm;
}

bool tq_search_is_worthwhile(struct tq_view *view)
{
    struct tq_queue *queue = &view->queue;
    int64_t idle_millicores = view->cluster.idle_millicores;
    if (queue->order.first == queue->order.last)
        return false;
    for (struct tq_job *job; (job = tq_queue_first_arrival(queue)); tq_queue_index(queue, job))
        if (job->shape->millicores <= idle_millicores)
            return true;
    return queue->buckets.first->key.major <= idle_millicores;
}
