#include "config/failures.h"

#include <stdlib.h>

#include "config/node_sets.h"

#define MOST_ENTRIES 10000

TQ_VOCABULARY(failure_keys, "features", "nodes", "mtbf", "repair")

static const char *const foreign_names[] = { "mttf",     "mtbf",   "every",    "mtbf",
                                             "mttr",     "repair", "downtime", "repair",
                                             "duration", "repair", NULL };

const struct tq_key_group tq_failure_keys = { .place = "under sim.failures",
                                              .keys = failure_keys,
                                              .foreign_names = foreign_names };

static int read_mean(const struct tq_value *map, const char *name, int64_t *mean_ms,
                     struct tq_error *err)
{
    struct tq_number_key key = { name, TQ_NUMBER_DURATION, TQ_SECOND_MS, TQ_LAST_TIME_MS };
    if (!tq_value_get(map, name))
        return tq_bad_value(err, map, "an entry of failures gives no %s", name);
    return tq_read_number(map, &key, mean_ms, err);
}

/* Features count as they are before any move, so that a node's failures never depend on events. */
static int read_nodes(struct tq_config *config, const struct tq_value *map,
                      struct tq_node_set *nodes, struct tq_error *err)
{
    struct tq_node_set set = { 0 };
    if (tq_read_node_set(config, map, "entry of failures", NULL, &set, err) != 0)
        return -1;
    struct tq_node_ranges ranges = { 0 };
    int status = tq_list_node_set(config, &set, map, &ranges, err);
    if (status == 0 && !ranges.count)
        status = tq_bad_value(err, map,
                              "failures go by the features that nodes have at first, when none "
                              "matches \"%.64s\"",
                              set.features);
    if (status == 0)
        status = tq_keep_node_ranges(config, &ranges, nodes, err);
    free(ranges.items);
    return status;
}

static int read_entry(struct tq_config *config, const struct tq_value *map,
                      struct tq_failure_model *model, struct tq_error *err)
{
    if (tq_check_site_map(map, "an entry of failures", &tq_failure_keys, err) != 0 ||
        read_mean(map, "mtbf", &model->mean_up_ms, err) != 0 ||
        read_mean(map, "repair", &model->mean_repair_ms, err) != 0)
        return -1;
    return read_nodes(config, map, &model->nodes, err);
}

static bool is_for_all(const struct tq_value *map)
{
    return !tq_value_given(map, "features") && !tq_value_given(map, "nodes");
}

int tq_read_failures(struct tq_config *config, const struct tq_value *sim, struct tq_error *err)
{
    struct tq_value list;
    if (tq_read_maps(sim, "failures", &config->store->arena, &list, err) != 0)
        return -1;
    struct tq_failure_model *models =
        tq_arena_alloc(&config->store->arena, list.count * sizeof *models);
    if (!models)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < list.count; i++) {
        const struct tq_value *map = list.entries[i].value;
        if (i == MOST_ENTRIES)
            return tq_bad_value(err, map, "failures has more than 10,000 entries");
        if (i > 0 && is_for_all(list.entries[i - 1].value))
            return tq_bad_value(err, map,
                                "this entry of failures never applies, since the one before it is "
                                "for all nodes; put that one last");
        if (read_entry(config, map, &models[i], err) != 0)
            return -1;
    }
    config->happenings.failures = models;
    config->happenings.failure_count = list.count;
    return 0;
}
