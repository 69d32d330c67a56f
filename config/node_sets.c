#include "config/node_sets.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/credential_keys.h"
#include "config/name_ranges.h"
#include "core/features.h"

#define MOST_STEPS 20000000
#define BYTES_A_STEP 16
#define FEATURES_A_STEP 8
#define EXPRESSION_SIGNS "&|() \t"

int tq_take_node_steps(struct tq_config *config, size_t steps, const struct tq_value *where,
                       struct tq_error *err)
{
    config->store->node_steps += (int64_t)steps;
    if (config->store->node_steps <= MOST_STEPS)
        return 0;
    return tq_bad_value(err, where,
                        "finding the nodes of queues and reservations takes more than 20,000,000 "
                        "steps; name fewer nodes, or use features and fewer classes");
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
    struct tq_node_range nodes = { 0, config->store->node_names.node_count };
    if (!set->features)
        return !nodes.end || add_overlap(set, &next, nodes, ranges) ? 0 : tq_out_of_memory(err);
    size_t expression_steps = 1 + strlen(set->features) / BYTES_A_STEP;
    nodes.end = 0;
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

/* False without memory. */
static bool list_features(const struct tq_site *site, struct tq_names *features)
{
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        if (tq_names_add(features, node_class->name) == TQ_NO_NAME ||
            (node_class->gpu_model && tq_names_add(features, node_class->gpu_model) == TQ_NO_NAME))
            return false;
        for (size_t f = 0; f < node_class->feature_count; f++)
            if (tq_names_add(features, node_class->features[f]) == TQ_NO_NAME)
                return false;
    }
    return true;
}

static int check_expression(void *self, const struct tq_value *expression, struct tq_error *err)
{
    struct tq_config *config = self;
    struct tq_names *known = &config->store->features;
    const char *at = expression->text;
    const char *fault =
        strchr(at, ',') ? "join names by & for both, or | for either" : tq_features_fault(at);
    if (fault)
        return tq_bad_value(err, expression, "features \"%.64s\": %s", at, fault);
    if (!known->texts.count && !list_features(&config->site, known))
        return tq_out_of_memory(err);
    for (size_t length; *(at += strspn(at, EXPRESSION_SIGNS)); at += length) {
        char name[TQ_NODE_NAME_SIZE + 1]; /* what is cut short is still too long to be known */
        size_t index;
        length = strcspn(at, EXPRESSION_SIGNS);
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        if (tq_find_known(known, "feature", name, expression, &index, err) != 0)
            return -1;
    }
    return 0;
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

struct naming {
    struct tq_config *config;
    const struct tq_value *pattern;
    struct tq_node_ranges ranges;
};

static int explain_unknown_node(const struct naming *naming, const char *name, struct tq_error *err)
{
    const struct tq_site *site = &naming->config->site;
    if (strcasecmp(name, "all") == 0)
        return tq_bad_value(err, naming->pattern,
                            "unknown node \"%s\"; for all nodes, leave nodes out", name);
    if (!naming->pattern->text[strspn(naming->pattern->text, "0123456789")])
        return tq_bad_value(
            err, naming->pattern,
            "nodes takes names; for a number, a reservation has count and a queue has max_nodes");
    for (size_t i = 0; i < site->class_count; i++)
        if (strcmp(site->classes[i].name, name) == 0)
            return tq_bad_value(err, naming->pattern,
                                "\"%.64s\" is a class, not a node; write features: %.64s", name,
                                name);
    char nearest[TQ_NODE_NAME_SIZE];
    tq_node_names_suggest(&naming->config->store->node_names, name, nearest);
    return tq_bad_value(err, naming->pattern, "unknown node \"%.64s\"; the nearest is \"%.64s\"",
                        name, nearest);
}

static int add_node(void *self, const char *name, size_t length, struct tq_error *err)
{
    (void)length;
    struct naming *naming = self;
    uint32_t node;
    if (!tq_node_names_find(&naming->config->store->node_names, name, &node))
        return explain_unknown_node(naming, name, err);
    if (!tq_node_ranges_add(&naming->ranges, (struct tq_node_range){ node, node + 1 }))
        return tq_out_of_memory(err);
    return tq_take_node_steps(naming->config, 1, naming->pattern, err);
}

static int add_pattern(void *self, const struct tq_value *pattern, struct tq_error *err)
{
    struct naming *naming = self;
    naming->pattern = pattern;
    return tq_expand_names(pattern, add_node, naming, err);
}

static int read_names(struct tq_config *config, const struct tq_value *map, struct tq_node_set *set,
                      struct tq_error *err)
{
    struct naming naming = { .config = config };
    struct tq_texts patterns = { 0 };
    int status =
        tq_read_texts(map, "nodes", add_pattern, &naming, &config->store->arena, &patterns, err);
    if (status == 0 && patterns.count)
        status = tq_keep_node_ranges(config, &naming.ranges, set, err);
    free(naming.ranges.items);
    return status;
}

int tq_read_node_set(struct tq_config *config, const struct tq_value *map, const char *noun,
                     const char *name, struct tq_node_set *set, struct tq_error *err)
{
    if (tq_check_site_has_nodes(config, map, "features", err) != 0 ||
        tq_check_site_has_nodes(config, map, "nodes", err) != 0 ||
        read_features(config, map, set, err) != 0 || read_names(config, map, set, err) != 0)
        return -1;
    const struct tq_value *names = tq_value_get(map, "nodes");
    if (names && !set->range_count)
        return tq_bad_value(err, names, "the %s \"%.64s\" has no nodes; for all, leave nodes out",
                            noun, name);
    if (!set->features)
        return 0;
    const struct tq_value *where = tq_value_get(map, "features");
    struct tq_node_ranges ranges = { 0 };
    int status = tq_list_node_set(config, set, where, &ranges, err);
    free(ranges.items);
    if (status == 0 && !ranges.count)
        return tq_bad_value(err, where, "the %s \"%.64s\" has no nodes: none %smatches \"%.64s\"",
                            noun, name, names ? "that it names " : "", set->features);
    return status;
}
