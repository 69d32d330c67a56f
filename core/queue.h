/* The waiting jobs: in one order, and in a bucket for each family of shapes. A job joins its bucket
 * only when a policy asks, so one that starts at once costs the index nothing. A zeroed queue is
 * empty. */
#ifndef TQ_CORE_QUEUE_H
#define TQ_CORE_QUEUE_H

#include "core/job.h"

struct tq_queue {
    struct tq_tree order;
    struct tq_tree arrivals; /* those not in a bucket, in queue order */
    struct tq_tree buckets;  /* those with jobs, fewest cores first */
};

void tq_queue_add(struct tq_queue *queue, struct tq_job *job);
void tq_queue_remove(struct tq_queue *queue, struct tq_job *job);

/* Moves an arrival into its bucket. */
void tq_queue_index(struct tq_queue *queue, struct tq_job *job);

/* The same, for a lane, whose buckets are its own: `bucket` is the one that the lane has for the
 * job's family, or else an empty one. */
void tq_queue_index_in(struct tq_queue *lane, struct tq_job *job, struct tq_bucket *bucket);

/* NULL if it has no indexed job of the family. */
struct tq_bucket *tq_queue_bucket_of(const struct tq_queue *queue, const struct tq_shape *family);

/* Between these two the job's key may change, and nobody may look at its queue. */
void tq_queue_lift(struct tq_job *job);
void tq_queue_put_back(struct tq_job *job);

/* These two spare a search, given the job that is right ahead among those of all lanes, or NULL. */
void tq_queue_add_behind(struct tq_queue *queue, struct tq_job *job, struct tq_job *ahead);
void tq_queue_put_back_behind(struct tq_job *job, struct tq_job *ahead);

/* Its bucket, or its lane's arrivals: the tree that has its `in_bucket`. */
static inline struct tq_tree *tq_queue_index_of(const struct tq_job *job)
{
    return job->state == TQ_JOB_ARRIVED ? &job->lane->arrivals : &job->bucket->jobs;
}

/* For a bucket with jobs. */
static inline struct tq_shape *tq_bucket_family(const struct tq_bucket *bucket)
{
    return tq_job_in_bucket(bucket->jobs.root)->shape->family;
}

/* The places in the queue that lie strictly between two keys. */
struct tq_queue_range {
    struct tq_key after, before;
};

static inline bool tq_queue_range_has(struct tq_queue_range range, struct tq_key key)
{
    return tq_key_before(range.after, key) && tq_key_before(key, range.before);
}

#define TQ_QUEUE_FRONT ((struct tq_key){ INT64_MIN, 0 })
#define TQ_QUEUE_BACK ((struct tq_key){ INT64_MAX - 1, 0 })
#define TQ_WHOLE_QUEUE ((struct tq_queue_range){ TQ_QUEUE_FRONT, TQ_QUEUE_BACK })

/* The key just after the job's: no other lies between. */
static inline struct tq_key tq_key_behind(const struct tq_job *job)
{
    return (struct tq_key){ job->key.major, job->key.minor + 1 };
}

/* Sums up the bucket's jobs in that range. False if there are none. */
bool tq_bucket_summary(const struct tq_bucket *bucket, struct tq_queue_range range,
                       struct tq_job_summary *summary);

/* Each gives NULL when there is none. */

static inline struct tq_job *tq_queue_first(const struct tq_queue *queue)
{
    return TQ_OWNER(queue->order.first, struct tq_job, in_queue);
}

static inline struct tq_job *tq_queue_next(const struct tq_job *job)
{
    return TQ_OWNER(tq_link_next(&job->in_queue), struct tq_job, in_queue);
}

/* The others follow by `next`. */
static inline struct tq_bucket *tq_queue_first_bucket(const struct tq_queue *queue)
{
    return TQ_OWNER(queue->buckets.first, struct tq_bucket, by_cores);
}

static inline struct tq_job *tq_queue_first_arrival(const struct tq_queue *queue)
{
    return tq_job_in_bucket(queue->arrivals.first);
}

#endif
