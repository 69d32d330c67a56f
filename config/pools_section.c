/* `pools` and `licences`: what the whole cluster shares out, by name. */
#include "config/credential_keys.h"
#include "core/job_spec.h"
#include "core/preemption_rule.h"

#define DEFAULT_WEIGHT 1
#define MOST_LICENCES 10000

TQ_VOCABULARY(pool_keys, "weight")

static const char *const foreign_names[] = { "share",     "weight", "shares", "weight",
                                             "guarantee", "weight", NULL };

static int read_pool(const struct tq_entry *entry, struct tq_pool *pool, struct tq_error *err)
{
    static const struct tq_number_key weight = { "weight", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT };
    *pool = (struct tq_pool){ entry->key->text, DEFAULT_WEIGHT };
    if (entry->value->kind == TQ_VALUE_TEXT)
        return tq_bad_value(err, entry->value, "write a pool as NAME: {weight: %.64s}",
                            entry->value->text);
    if (tq_check_site_map(entry->value, pool->name, &tq_pools_section.keys, err) != 0)
        return -1;
    return tq_read_number(entry->value, &weight, &pool->weight, err);
}

static int read_pools(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    if (tq_list_names(map, TQ_MAX_POOLS, "1,000 pools", &store->pools, err) != 0)
        return -1;
    struct tq_pool *pools = tq_arena_alloc(&store->arena, map->count * sizeof *pools);
    if (!pools)
        return tq_out_of_memory(err);
    config->rules.pools = pools;
    for (size_t i = 0; i < map->count; i++)
        if (map->entries[i].value->kind != TQ_VALUE_UNSET &&
            read_pool(&map->entries[i], &pools[config->rules.pool_count++], err) != 0)
            return -1;
    return 0;
}

static int read_licence(const struct tq_entry *entry, struct tq_licence *licence,
                        struct tq_error *err)
{
    struct tq_number_key count = { entry->key->text, TQ_NUMBER_WHOLE, 0, TQ_MAX_LICENCE_COUNT };
    struct tq_value alone = { .kind = TQ_VALUE_MAP, .entries = entry, .count = 1 };
    licence->name = entry->key->text;
    return tq_read_number(&alone, &count, &licence->count, err);
}

static int read_licences(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    if (tq_list_names(map, MOST_LICENCES, "10,000 licences", &store->licences, err) != 0)
        return -1;
    struct tq_licence *licences = tq_arena_alloc(&store->arena, map->count * sizeof *licences);
    if (!licences)
        return tq_out_of_memory(err);
    config->rules.licences = licences;
    for (size_t i = 0; i < map->count; i++)
        if (map->entries[i].value->kind != TQ_VALUE_UNSET &&
            read_licence(&map->entries[i], &licences[config->rules.licence_count++], err) != 0)
            return -1;
    return 0;
}

const struct tq_section tq_pools_section = {
    .name = "pools",
    .keys = { .place = "in a pool", .keys = pool_keys, .foreign_names = foreign_names },
    .read = read_pools,
};

const struct tq_section tq_licences_section = { .name = "licences", .read = read_licences };
