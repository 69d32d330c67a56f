#include "core/queue.h"

static bool summarize(struct tq_link *link)
{
    struct tq_job *job = TQ_OWNER(link, struct tq_job, in_bucket);
    struct tq_job_summary all = { job->limit_ms, job->shape->memory_mib, job->shape->memory_mib };
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++) {
        const struct tq_job *child = TQ_OWNER(link->child[side], struct tq_job, in_bucket);
        if (!child)
            continue;
        all.least_limit_ms = tq_min(all.least_limit_ms, child->subtree.least_limit_ms);
        all.least_memory_mib = tq_min(all.least_memory_mib, child->subtree.least_memory_mib);
        all.most_memory_mib = tq_max(all.most_memory_mib, child->subtree.most_memory_mib);
    }
    bool changed = all.least_limit_ms != job->subtree.least_limit_ms ||
                   all.least_memory_mib != job->subtree.least_memory_mib ||
                   all.most_memory_mib != job->subtree.most_memory_mib;
    job->subtree = all;
    return changed;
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
