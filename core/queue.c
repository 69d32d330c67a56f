#include "core/queue.h"

#include <string.h>

static void merge(struct tq_job_summary *all, struct tq_job_summary more)
{
    all->least_limit_ms = tq_min(all->least_limit_ms, more.least_limit_ms);
    all->least = tq_space_min(all->least, more.least);
    all->most = tq_space_max(all->most, more.most);
}

static bool summarize(struct tq_link *link)
{
    struct tq_job *job = tq_job_in_bucket(link);
    struct tq_job_summary all = tq_job_summary(job);
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++)
        if (link->child[side])
            merge(&all, tq_job_in_bucket(link->child[side])->subtree);
    bool changed = memcmp(&all, &job->subtree, sizeof all) != 0;
    job->subtree = all;
    return changed;
}

static bool is_within(struct tq_queue_range range, const struct tq_link *link)
{
    return tq_key_before(range.after, link->key) && tq_key_before(link->key, range.before);
}

bool tq_bucket_summary(const struct tq_bucket *bucket, struct tq_queue_range range,
                       struct tq_job_summary *summary)
{
    const struct tq_link *top = bucket->jobs.root;
    while (top && !is_within(range, top))
        top = top->child[tq_key_before(top->key, range.before)];
    if (!top)
        return false;
    *summary = tq_job_summary(tq_job_in_bucket(top));
    /* On the way down to either end of the range, all that lies on the inner side is within it. */
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++) {
        for (const struct tq_link *link = top->child[side]; link;) {
            bool is_in = is_within(range, link);
            if (is_in)
                merge(summary, tq_job_summary(tq_job_in_bucket(link)));
            if (is_in && link->child[!side])
                merge(summary, tq_job_in_bucket(link->child[!side])->subtree);
            link = link->child[is_in ? side : !side];
        }
    }
    return true;
}

void tq_queue_add(struct tq_queue *queue, struct tq_job *job)
{
    job->state = TQ_JOB_ARRIVED;
    tq_tree_insert(&queue->order, &job->in_queue, tq_job_key(job));
    tq_tree_insert(&queue->arrivals, &job->in_bucket, tq_job_key(job));
}

void tq_queue_index(struct tq_queue *queue, struct tq_job *job)
{
    const struct tq_shape *family = job->shape->family;
    struct tq_bucket *bucket = family->bucket;
    if (!bucket->jobs.root) {
        bucket->jobs.summarize = summarize;
        tq_tree_insert(&queue->buckets, &bucket->by_cores,
                       (struct tq_key){ family->millicores, family->number });
    }
    job->state = TQ_JOB_INDEXED;
    tq_tree_remove(&queue->arrivals, &job->in_bucket);
    tq_tree_insert(&bucket->jobs, &job->in_bucket, tq_job_key(job));
}

void tq_queue_remove(struct tq_queue *queue, struct tq_job *job)
{
    tq_tree_remove(&queue->order, &job->in_queue);
    if (job->state == TQ_JOB_ARRIVED) {
        tq_tree_remove(&queue->arrivals, &job->in_bucket);
        return;
    }
    struct tq_bucket *bucket = job->shape->bucket;
    tq_tree_remove(&bucket->jobs, &job->in_bucket);
    if (!bucket->jobs.root)
        tq_tree_remove(&queue->buckets, &bucket->by_cores);
}
