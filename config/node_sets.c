#include "config/node_sets.h"

#include <stdlib.h>
#include <string.h>

#include "config/known_features.h"
#include "config/node_patterns.h"
#include "core/features.h"

#define MOST_STEPS 20000000
#define BYTES_A_STEP 16
#define FEATURES_A_STEP 8

int tq_check_node_steps(int64_t steps, const struct tq_value *where, struct tq_error *err)
{
    if (steps <= MOST_STEPS)
        return 0;
    return tq_bad_value(err, where,
                        "finding the nodes that are meant takes more than 20,000,000 steps; name "
                        "fewer nodes, or use features and fewer classes");
}

int tq_take_node_steps(struct tq_config *config, size_t steps, const struct tq_value *where,
                       struct tq_error *err)
{
    config->store->node_steps += (int64_t)steps;
    return tq_check_node_steps(config->store->node_steps, where, err);
}

struct tq_node_range tq_all_nodes(const struct tq_config *config)
{
    return (struct tq_node_range){ 0, (uint32_t)tq_max(config->store->node_names.node_count, 1) };
}

static bool join(struct tq_node_range *range, struct tq_node_range other)
{
    if (other.first > range->end || other.end < range->first)
        return false;
    range->first = other.first < range->first ? other.first : range->first;
    range->end = other.end > range->end ? other.end : range->end;
    return true;
}

bool tq_node_ranges_add(struct tq_node_ranges *ranges, struct tq_node_range range)
{
    return (ranges->count && join(&ranges->items[ranges->count - 1], range)) ||
           TQ_PUSH(*ranges, range);
}

static int compare_ranges(const void *a, const void *b)
{
    const struct tq_node_range *left = a;
    const struct tq_node_range *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

void tq_node_ranges_sort(struct tq_node_ranges *ranges)
{
    if (!ranges->count)
        return;
    qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
    size_t last = 0;
    for (size_t i = 1; i < ranges->count; i++)
        if (!join(&ranges->items[last], ranges->items[i]))
            ranges->items[++last] = ranges->items[i];
    ranges->count = last + 1;
}

int tq_keep_node_ranges(struct tq_config *config, struct tq_node_ranges *ranges,
                        struct tq_node_set *set, struct tq_error *err)
{
    tq_node_ranges_sort(ranges);
    set->ranges =
        tq_arena_copy(&config->store->arena, ranges->items, ranges->count * sizeof *ranges->items);
    set->range_count = ranges->count;
    return set->ranges ? 0 : tq_out_of_memory(err);
}

/* Adds the part of `nodes` that lies in the set's ranges, from `*next` on. False without memory. */
static bool add_overlap(const struct tq_node_set *set, size_t *next, struct tq_node_range nodes,
                        struct tq_node_ranges *ranges)
{
    if (!set->range_count)
        return tq_node_ranges_add(ranges, nodes);
    while (*next < set->range_count && set->ranges[*next].end <= nodes.first)
        ++*next;
    for (size_t i = *next; i < set->range_count && set->ranges[i].first < nodes.end; i++) {
        struct tq_node_range part = { (uint32_t)tq_max(nodes.first, set->ranges[i].first),
                                      (uint32_t)tq_min(nodes.end, set->ranges[i].end) };
        if (!tq_node_ranges_add(ranges, part))
            return false;
    }
    return true;
}

int tq_list_node_set(struct tq_config *config, const struct tq_node_set *set,
                     const struct tq_value *where, struct tq_node_ranges *ranges,
                     struct tq_error *err)
{
    size_t next = 0;
    if (!set->features)
        return add_overlap(set, &next, tq_all_nodes(config), ranges) ? 0 : tq_out_of_memory(err);
    size_t expression_steps = 1 + strlen(set->features) / BYTES_A_STEP;
    struct tq_node_range nodes = { 0 };
    for (size_t i = 0; i < config->site.class_count; i++) {
        const struct tq_node_class *node_class = &config->site.classes[i];
        nodes = (struct tq_node_range){ nodes.end, nodes.end + node_class->count };
        size_t steps = expression_steps * (1 + node_class->feature_count / FEATURES_A_STEP);
        if (tq_take_node_steps(config, steps, where, err) != 0)
            return -1;
        if (node_class->count && tq_features_match(set->features, node_class) &&
            !add_overlap(set, &next, nodes, ranges))
            return tq_out_of_memory(err);
    }
    return 0;
}

int tq_check_site_has_nodes(const struct tq_config *config, const struct tq_value *map,
                            const char *key, struct tq_error *err)
{
    const struct tq_value *value = tq_value_given(map, key);
    if (!value || config->store->node_names.node_count)
        return 0;
    return tq_bad_value(err, value,
                        "%s picks among the site's nodes, but it has none; give `nodes` at the top "
                        "level, or leave %s out to take the whole machine",
                        key, key);
}

static int check_expression(void *self, const struct tq_value *expression, struct tq_error *err)
{
    return tq_check_feature_expression(self, expression, err);
}

static int read_features(struct tq_config *config, const struct tq_value *map,
                         struct tq_node_set *set, struct tq_error *err)
{
    struct tq_texts texts = { 0 };
    if (tq_read_texts(map, "features", check_expression, config, &config->store->arena, &texts,
                      err) != 0)
        return -1;
    if (texts.count > 1)
        return tq_bad_value(err, tq_value_get(map, "features"),
                            "a list of features could mean all or any; write %.64s&%.64s for both, "
                            "or %.64s|%.64s for either",
                            texts.items[0], texts.items[1], texts.items[0], texts.items[1]);
    set->features = texts.count ? texts.items[0] : NULL;
    return 0;
}

static int explain_no_nodes(const struct tq_value *where, const char *noun, const char *name,
                            const char *cause, struct tq_error *err)
{
    if (name)
        return tq_bad_value(err, where, "the %s \"%.64s\" has no nodes%s", noun, name, cause);
    return tq_bad_value(err, where, "this %s has no nodes%s", noun, cause);
}

int tq_read_node_set(struct tq_config *config, const struct tq_value *map, const char *noun,
                     const char *name, struct tq_node_set *set, struct tq_error *err)
{
    if (tq_check_site_has_nodes(config, map, "features", err) != 0 ||
        tq_check_site_has_nodes(config, map, "nodes", err) != 0 ||
        read_features(config, map, set, err) != 0 ||
        tq_read_named_nodes(config, map, set, err) != 0)
        return -1;
    const struct tq_value *names = tq_value_get(map, "nodes");
    if (names && !set->range_count)
        return explain_no_nodes(names, noun, name, "; for all, leave nodes out", err);
    if (!set->features || tq_has_joined_feature(config, set->features))
        return 0;
    const struct tq_value *where = tq_value_get(map, "features");
    struct tq_node_ranges ranges = { 0 };
    int status = tq_list_node_set(config, set, where, &ranges, err);
    free(ranges.items);
    if (status != 0 || ranges.count)
        return status;
    char cause[128];
    snprintf(cause, sizeof cause, ": none %smatches \"%.64s\"", names ? "that it names " : "",
             set->features);
    return explain_no_nodes(where, noun, name, cause, err);
}

bool tq_node_set_covers(const struct tq_node_set *set, const struct tq_node_set *other)
{
    if (set->features && (!other->features || strcmp(set->features, other->features) != 0))
        return false;
    if (!set->range_count)
        return true;
    size_t next = 0;
    for (size_t i = 0; i < other->range_count; i++) {
        while (next < set->range_count && set->ranges[next].end < other->ranges[i].end)
            next++;
        if (next == set->range_count || set->ranges[next].first > other->ranges[i].first)
            return false;
    }
    return other->range_count > 0;
}
