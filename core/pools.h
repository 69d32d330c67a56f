/* What each pool holds, against its guarantee. */
#ifndef TQ_CORE_POOLS_H
#define TQ_CORE_POOLS_H

#include "core/job.h"

struct tq_life;

struct tq_pools {
    int64_t *held_millicores;
    int64_t total_weight;
};

/* False without memory; call tq_pools_free all the same. */
bool tq_pools_init(struct tq_life *life);
void tq_pools_free(struct tq_pools *pools);

/* NULL if it is in none. */
static inline const struct tq_pool *tq_pool_of(const struct tq_job *job)
{
    return job->owner->who.queue ? job->owner->who.queue->pool : NULL;
}

/* Its bit in a digest of pools. NULL has one to itself. */
uint64_t tq_pool_bit(const struct tq_life *life, const struct tq_pool *pool);

/* A digest of the pools that hold more than their guarantees. */
uint64_t tq_pools_that_lend(const struct tq_life *life);

void tq_pools_count(struct tq_life *life, const struct tq_job *job, enum tq_direction direction);

/* What the pool holds beyond its guarantee; negative if it has room within it. */
int64_t tq_pool_excess_millicores(const struct tq_life *life, const struct tq_pool *pool);

/* Whether a waiting job fits within its pool's guarantee. */
bool tq_is_guaranteed(const struct tq_life *life, const struct tq_job *job);

#endif
