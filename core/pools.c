#include "core/pools.h"

#include <stdlib.h>

#include "core/life.h"
#include "core/preemption_rule.h"

bool tq_pools_init(struct tq_life *life)
{
    const struct tq_rules *rules = &life->view->rules;
    for (size_t i = 0; i < rules->pool_count; i++)
        life->pools.total_weight += rules->pools[i].weight;
    life->pools.held_millicores =
        calloc(rules->pool_count + 1, sizeof *life->pools.held_millicores);
    return life->pools.held_millicores != NULL;
}

void tq_pools_free(struct tq_pools *pools)
{
    free(pools->held_millicores);
}

void tq_pools_count(struct tq_life *life, const struct tq_job *job, enum tq_direction direction)
{
    const struct tq_pool *pool = tq_pool_of(job);
    if (pool)
        life->pools.held_millicores[pool - life->view->rules.pools] -=
            direction * tq_runs_held(job->runs.items, job->runs.count).of[TQ_MILLICORES];
}

int64_t tq_pool_excess_millicores(const struct tq_life *life, const struct tq_pool *pool)
{
    tq_wide weighted = (tq_wide)life->nodes.open_millicores * pool->weight;
    return life->pools.held_millicores[pool - life->view->rules.pools] -
           (int64_t)(weighted / tq_max(life->pools.total_weight, 1));
}

uint64_t tq_pool_bit(const struct tq_life *life, const struct tq_pool *pool)
{
    return UINT64_C(1) << (pool ? 1 + (pool - life->view->rules.pools) % 63 : 0);
}

uint64_t tq_pools_that_lend(const struct tq_life *life)
{
    const struct tq_rules *rules = &life->view->rules;
    uint64_t digest = tq_pool_bit(life, NULL);
    for (size_t i = 0; i < rules->pool_count; i++)
        if (tq_pool_excess_millicores(life, &rules->pools[i]) > 0)
            digest |= tq_pool_bit(life, &rules->pools[i]);
    return digest;
}

bool tq_is_guaranteed(const struct tq_life *life, const struct tq_job *job)
{
    const struct tq_pool *pool = tq_pool_of(job);
    return pool && job->shape->asked.of[TQ_MILLICORES] <= -tq_pool_excess_millicores(life, pool);
}
