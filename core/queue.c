#include "core/queue.h"

#include "core/base/seldom.h"

static void merge(struct tq_job_summary *all, struct tq_job_summary more)
{
    all->least_limit_ms = tq_min(all->least_limit_ms, more.least_limit_ms);
    all->least = tq_space_min(all->least, more.least);
    all->most = tq_space_max(all->most, more.most);
}

/* Gives the bits that changed. */
static int64_t update(int64_t *stored, int64_t value)
{
    int64_t changed = *stored ^ value;
    *stored = value;
    return changed;
}

static bool summarize(struct tq_link *link)
{
    struct tq_job *job = tq_job_in_bucket(link);
    struct tq_job_summary all = tq_job_summary(job);
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++)
        if (link->child[side])
            merge(&all, tq_job_in_bucket(link->child[side])->subtree);
    /* Field by field, as comparing or copying it whole would take it out of registers. */
    struct tq_job_summary *subtree = &job->subtree;
    return update(&subtree->least_limit_ms, all.least_limit_ms) |
           update(&subtree->least.memory_mib, all.least.memory_mib) |
           update(&subtree->least.disk_mib, all.least.disk_mib) |
           update(&subtree->most.memory_mib, all.most.memory_mib) |
           update(&subtree->most.disk_mib, all.most.disk_mib);
}

static bool summarize_with_ranks(struct tq_link *link)
{
    struct tq_job *job = tq_job_in_bucket(link);
    int64_t rank = job->rank;
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++)
        if (link->child[side])
            rank = tq_max(rank, tq_job_in_bucket(link->child[side])->subtree_rank);
    bool has_changed = update(&job->subtree_rank, rank);
    return summarize(link) || has_changed;
}

bool tq_bucket_summary(const struct tq_bucket *bucket, struct tq_queue_range range,
                       struct tq_job_summary *summary)
{
    const struct tq_link *top = bucket->jobs.root;
    while (top && !tq_queue_range_has(range, top->key))
        top = top->child[tq_key_before(top->key, range.before)];
    if (!top)
        return false;
    *summary = tq_job_summary(tq_job_in_bucket(top));
    /* On the way down to either end of the range, all that lies on the inner side is within it. */
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++) {
        for (const struct tq_link *link = top->child[side]; link;) {
            bool is_in = tq_queue_range_has(range, link->key);
            if (is_in)
                merge(summary, tq_job_summary(tq_job_in_bucket(link)));
            if (is_in && link->child[!side])
                merge(summary, tq_job_in_bucket(link->child[!side])->subtree);
            link = link->child[is_in ? side : !side];
        }
    }
    return true;
}

void tq_queue_lift(struct tq_job *job)
{
    tq_tree_remove(&job->lane->order, &job->in_queue);
    tq_tree_remove(tq_queue_index_of(job), &job->in_bucket);
}

void tq_queue_put_back(struct tq_job *job)
{
    tq_tree_insert(&job->lane->order, &job->in_queue, tq_job_key(job));
    tq_tree_insert(tq_queue_index_of(job), &job->in_bucket, tq_job_key(job));
}

void tq_queue_put_back_behind(struct tq_job *job, struct tq_job *ahead)
{
    struct tq_tree *index = tq_queue_index_of(job);
    bool shares_lane = ahead && ahead->lane == job->lane;
    bool shares_index = shares_lane && tq_queue_index_of(ahead) == index;
    tq_tree_insert_behind(&job->lane->order, &job->in_queue, tq_job_key(job),
                          shares_lane ? &ahead->in_queue : NULL);
    tq_tree_insert_behind(index, &job->in_bucket, tq_job_key(job),
                          shares_index ? &ahead->in_bucket : NULL);
}

/* It is mostly rules that search these two by key. The key comes in registers: it was just stored
 * in halves, and loading it whole would wait for those stores. */
__attribute__((noinline)) static void append(struct tq_queue *queue, struct tq_job *job,
                                             struct tq_key key)
{
    tq_tree_insert_lazily(&queue->order, &job->in_queue, key);
    tq_tree_insert_lazily(&queue->arrivals, &job->in_bucket, key);
}

void tq_queue_add(struct tq_queue *queue, struct tq_job *job)
{
    job->state = TQ_JOB_ARRIVED;
    job->lane = queue;
    if (TQ_SELDOM(job->ruled))
        tq_queue_put_back(job);
    else
        append(queue, job, tq_job_key(job));
}

void tq_queue_add_behind(struct tq_queue *queue, struct tq_job *job, struct tq_job *ahead)
{
    job->state = TQ_JOB_ARRIVED;
    job->lane = queue;
    tq_queue_put_back_behind(job, ahead);
}

struct tq_bucket *tq_queue_bucket_of(const struct tq_queue *queue, const struct tq_shape *family)
{
    const struct tq_link *link = tq_tree_first_after(
        &queue->buckets, (struct tq_key){ family->millicores, family->number - 1 });
    return link && link->key.minor == family->number ? TQ_OWNER(link, struct tq_bucket, by_cores)
                                                     : NULL;
}

static struct tq_bucket *bucket_beside(const struct tq_bucket *bucket, int side)
{
    return TQ_OWNER(tq_link_step(&bucket->by_cores, side), struct tq_bucket, by_cores);
}

__attribute__((noinline)) static void open_bucket(struct tq_queue *lane, struct tq_bucket *bucket,
                                                  const struct tq_job *job)
{
    const struct tq_shape *family = job->shape->family;
    struct tq_bucket *first = tq_queue_first_bucket(lane);
    bucket->jobs.summarize = job->rank ? summarize_with_ranks : summarize;
    tq_tree_insert(&lane->buckets, &bucket->by_cores,
                   (struct tq_key){ family->millicores, family->number });
    struct tq_bucket *before = bucket_beside(bucket, TQ_LEFT);
    bucket->next = before ? before->next : first;
    if (before)
        before->next = bucket;
}

__attribute__((noinline)) static void close_bucket(struct tq_queue *lane, struct tq_bucket *bucket)
{
    if (bucket != tq_queue_first_bucket(lane))
        bucket_beside(bucket, TQ_LEFT)->next = bucket->next;
    tq_tree_remove(&lane->buckets, &bucket->by_cores);
}

void tq_queue_index_in(struct tq_queue *lane, struct tq_job *job, struct tq_bucket *bucket)
{
    if (!bucket->jobs.root)
        open_bucket(lane, bucket, job);
    job->state = TQ_JOB_INDEXED;
    job->bucket = bucket;
    tq_tree_remove(&lane->arrivals, &job->in_bucket);
    tq_tree_insert(&bucket->jobs, &job->in_bucket, tq_job_key(job));
}

void tq_queue_index(struct tq_queue *queue, struct tq_job *job)
{
    tq_queue_index_in(queue, job, job->shape->bucket);
}

void tq_queue_remove(struct tq_queue *queue, struct tq_job *job)
{
    tq_queue_lift(job);
    if (job->state == TQ_JOB_INDEXED && !job->bucket->jobs.root)
        close_bucket(queue, job->bucket);
}
