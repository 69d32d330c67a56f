/* The record of what waits or runs, and the set of them. It is a plain job, or one instance of a
 * job with structure (core/flow.h). */
#ifndef TQ_CORE_JOB_H
#define TQ_CORE_JOB_H

#include "core/job_index.h"
#include "core/owner.h"

struct tq_instance;
struct tq_task;

enum tq_job_state {
    TQ_JOB_UNUSED,  /* a spare record */
    TQ_JOB_ARRIVED, /* waiting, and not yet looked at by a policy */
    TQ_JOB_INDEXED, /* waiting in its family's bucket */
    TQ_JOB_RUNNING,
    /* Waiting, and in no queue yet: */
    TQ_JOB_KEPT_OUT, /* by a limit on waiting jobs */
    TQ_JOB_UNRANKED, /* until the next pass */
};

/* What a core with rules keeps of a job while it waits. Few wait where many run, so apart from the
 * jobs' records these stay in the cache. */
struct tq_ruled {
    struct tq_job *job;
    /* For core/ranking.c, which compares jobs without reading their records: */
    struct tq_owner *owner;
    struct tq_standing
        line; /* with its priority as at time 0 and, if linear in that, no fairshare */
    struct tq_link in_ranking;
    int64_t tier;
    uint64_t lot; /* the lower wins a tie; the job's number with no seed */
    bool is_ranked, is_promoted;
    bool has_rival[2]; /* for core/exposure.c, as is `owner_slot` */
    int64_t watch_ms;
    struct tq_link in_watches;
    size_t owner_slot;
    int64_t eligible_ms, passed_over;
    struct tq_link by_core_time; /* for core/limits.c */
};

struct tq_job {
    struct tq_shape *shape;
    int64_t limit_ms; /* what plans go by: its predicted time, until it outlives that */
    struct tq_key key;
    enum tq_job_state state;
    int32_t priority;
    struct tq_link in_bucket; /* or among the arrivals */
    struct tq_job_summary subtree;
    struct tq_link in_queue;
    struct tq_link in_time; /* running: by its expected end. Waiting: for the policy's use. */
    /* When and where it started; or, while it waits, was last booked to. TQ_NO_TIME if never. */
    int64_t start_ms;
    tq_runs runs;
    uint64_t booked_at;    /* the position in the plan's log when the booking was last checked */
    int64_t held_until_ms; /* how long the plan holds its resources, once it runs */
    uint64_t id;
    int64_t number; /* in the order of submission */
    int64_t submit_ms;
    size_t slot;
    struct tq_owner *owner;
    struct tq_queue *lane;    /* while it is in the queue */
    struct tq_bucket *bucket; /* once it is indexed */
    int64_t hard_limit_ms;    /* what it asked for */
    bool is_limit_missing;
    bool has_core_time;     /* it runs, and still counts towards limits on that */
    struct tq_ruled *ruled; /* NULL with no rules, and once it runs */

    /* For core/life.h. A spare record has none of the first four. */
    struct tq_task *task;         /* NULL for a plain job */
    struct tq_instance *instance; /* NULL while it waits to start */
    struct tq_job *sibling;       /* the same instance, waiting in the next location */
    struct tq_job *suspended;     /* the record for which this holds all but the cores */
    int64_t rank;                 /* for preemption, and positive; 0 where there is none */
    int64_t subtree_rank;         /* the highest, in its bucket */
    /* Among the victims: its cores, a digest of its nodes' classes, and its pool. */
    int64_t held_millicores;
    uint64_t held_classes, subtree_classes;
    uint64_t pool_bit, subtree_pools;
    TQ_ARRAY(size_t) places; /* of its runs among their nodes' tenants */
    int64_t start_order;
    uint64_t weighed_in;    /* the last search for victims that listed it */
    uint64_t served_in;     /* the last canvass that passed over it */
    int64_t preparation_ms; /* of its nodes, before it starts; part of `limit_ms`, and 0 in a spare
                               record */
    int32_t further_instances; /* for which a job's opening counts in limits; 0 in a spare record */
    bool wants_finish;
    bool is_takeable; /* it is among the victims, by `in_queue` */
    bool is_young;
    struct tq_job *next_by_id; /* for core/job_index.c */
};

/* The job that holds `link` as that member of its `ruled`; NULL for NULL. */
#define TQ_RULED_JOB(link, member) tq_ruled_job(TQ_OWNER((link), struct tq_ruled, member))

static inline struct tq_job *tq_ruled_job(const struct tq_ruled *ruled)
{
    return ruled ? ruled->job : NULL;
}

/* Whether it is in a lane of the queue, and so has its key. */
static inline bool tq_job_is_queued(const struct tq_job *job)
{
    return job->state == TQ_JOB_ARRIVED || job->state == TQ_JOB_INDEXED;
}

/* The queue's order. A key may change between searches, and so may the order. */
static inline struct tq_key tq_job_key(const struct tq_job *job)
{
    return job->key;
}

/* For a job that has a `ruled`. */
struct tq_traits tq_job_traits(const struct tq_job *job);

/* Of the job alone. */
static inline struct tq_job_summary tq_job_summary(const struct tq_job *job)
{
    return (struct tq_job_summary){ job->limit_ms, job->shape->space, job->shape->space };
}

/* NULL for NULL. */
static inline struct tq_job *tq_job_in_bucket(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_job, in_bucket);
}

static inline int64_t tq_job_end_ms(const struct tq_job *job)
{
    return tq_min(job->start_ms + job->limit_ms, TQ_NEVER_MS);
}

/* False without memory. */
bool tq_job_set_runs(struct tq_job *job, const struct tq_run *runs, size_t count);

/* Jobs are numbered so far apart, or a multiple of it, so that one can gain instances and keep its
 * place. */
#define TQ_NUMBERS_PER_JOB (INT64_C(1) << 26)

/* A zeroed set is empty. Records are reused and never move. */
struct tq_jobs {
    TQ_ARRAY(struct tq_job *) records;
    TQ_ARRAY(struct tq_job *) spare;
    struct tq_job_index by_id;
    int64_t submitted; /* the next number that is free */
    bool are_ruled;    /* set before the first is added */
    TQ_ARRAY(struct tq_ruled *) all_ruled, spare_ruled;
};

static inline struct tq_job *tq_jobs_find(const struct tq_jobs *jobs, uint64_t id)
{
    return tq_job_index_find(&jobs->by_id, id);
}

/* A record with its id, number and shape set, and no booking. NULL without memory. */
struct tq_job *tq_jobs_add(struct tq_jobs *jobs, uint64_t id, struct tq_shape *shape);

/* The same, but tq_jobs_find does not know it, and it has no number yet. */
struct tq_job *tq_jobs_add_unlisted(struct tq_jobs *jobs, uint64_t id, struct tq_shape *shape);
void tq_jobs_unlist(struct tq_jobs *jobs, const struct tq_job *job);
void tq_jobs_remove_unlisted(struct tq_jobs *jobs, struct tq_job *job);

/* Gives a `ruled` to a job that has run. False without memory. */
bool tq_jobs_begin_wait(struct tq_jobs *jobs, struct tq_job *job);

/* Takes back its `ruled`, if it has one. */
void tq_jobs_end_wait(struct tq_jobs *jobs, struct tq_job *job);

void tq_jobs_remove(struct tq_jobs *jobs, struct tq_job *job);
void tq_jobs_free(struct tq_jobs *jobs);

#endif
