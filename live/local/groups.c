#include "live/local/groups.h"

#include <grp.h>
#include <limits.h>
#include <stdlib.h>

#include "live/system.h"

#define KEPT_MS 5000
#define USUAL_COUNT 32

static bool look_up(struct tq_owner_groups *groups, const struct tq_person *owner)
{
    int count = USUAL_COUNT;
    do {
        free(groups->items);
        groups->items = calloc((size_t)count, sizeof *groups->items);
    } while (groups->items && getgrouplist(owner->user, owner->gid, groups->items, &count) < 0);
    groups->count = (size_t)(count < NGROUPS_MAX ? count : NGROUPS_MAX);
    return groups->items;
}

const struct tq_owner_groups *tq_groups_of(struct tq_groups_cache *cache,
                                           const struct tq_person *owner)
{
    struct tq_owner_groups *groups = &cache->slots[owner->uid % TQ_CACHED_OWNERS];
    if (groups->items && groups->uid == owner->uid && groups->gid == owner->gid &&
        tq_steady_ms() < groups->stale_ms)
        return groups;
    if (!look_up(groups, owner))
        return NULL;
    groups->uid = owner->uid;
    groups->gid = owner->gid;
    groups->stale_ms = tq_steady_ms() + KEPT_MS;
    return groups;
}

void tq_groups_cache_free(struct tq_groups_cache *cache)
{
    for (size_t i = 0; i < TQ_CACHED_OWNERS; i++)
        free(cache->slots[i].items);
}
