/* Finds a bucket's next job that is not ruled out, skipping whole subtrees. */
#ifndef TQ_CORE_SIEVE_H
#define TQ_CORE_SIEVE_H

#include "core/limits.h"

struct tq_sieve {
    struct tq_queue_range range;
    int64_t longest_ms;
    struct tq_space largest; /* no job with more of either */
    struct tq_space unfit;   /* no job with as much of both */
    const struct tq_job_summary *refusals;
    size_t refusal_count;
    const struct tq_measures *headroom; /* may be NULL */
    int64_t slack_ms;                   /* no job is planned more than this beyond its limit */
};

/* One that lets through every job in the range. */
static inline struct tq_sieve tq_sieve_over(struct tq_queue_range range)
{
    return (struct tq_sieve){ .range = range,
                              .longest_ms = INT64_MAX,
                              .largest = TQ_BOUNDLESS_SPACE,
                              .unfit = TQ_BOUNDLESS_SPACE };
}

static inline bool tq_refusal_covers(const struct tq_job_summary *refusal,
                                     const struct tq_job_summary *jobs)
{
    return refusal->least_limit_ms <= jobs->least_limit_ms &&
           tq_space_within(refusal->least, jobs->least) &&
           tq_space_within(jobs->most, refusal->most);
}

static inline bool tq_refusals_cover(const struct tq_job_summary *refusals, size_t count,
                                     const struct tq_job_summary *jobs)
{
    for (size_t i = 0; i < count; i++)
        if (tq_refusal_covers(&refusals[i], jobs))
            return true;
    return false;
}

/* Lets through only those of a family's jobs that are within `headroom`, which it borrows. False if
 * none can be. */
bool tq_sieve_limit(struct tq_sieve *sieve, const struct tq_shape *family,
                    const struct tq_measures *headroom);

/* The first in the queue's order, or NULL. */
struct tq_job *tq_sieve_first(const struct tq_sieve *sieve, const struct tq_bucket *bucket);

/* The first by planned time and then label that comes after `after` in that order, or NULL. */
struct tq_job *tq_sieve_shortest(const struct tq_sieve *sieve, const struct tq_bucket *bucket,
                                 struct tq_key after);

#endif
