#include "experiments/capacity_site.h"

#include <stdlib.h>
#include <string.h>

#include "config/layers.h"
#include "core/base/units.h"
#include "core/features.h"
#include "experiments/capacity_layout.h"

const struct tq_value *tq_capacity_site_given(const struct tq_capacity_site *site,
                                              size_t class_index, const char *key)
{
    return tq_value_given(tq_value_get(site->nodes, site->today->site.classes[class_index].name),
                          key);
}

static int refuse_unknown_class(const struct tq_site *site, const char *name, struct tq_error *err)
{
    char known[256] = "";
    for (size_t i = 0, length = 0; i < site->class_count && length < sizeof known; i++)
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s", i ? ", " : "",
                                   site->classes[i].name);
    return tq_bad_input(err, "--vary: unknown class \"%.64s\"; the site has %s", name, known);
}

static int bind_knob(struct tq_capacity_site *site, size_t k, struct tq_error *err)
{
    const struct tq_site *today = &site->today->site;
    const struct tq_knob *knob = &site->space->knobs[k];
    size_t index = 0;
    while (index < today->class_count && strcmp(today->classes[index].name, knob->class_name) != 0)
        index++;
    if (index == today->class_count)
        return refuse_unknown_class(today, knob->class_name, err);
    const struct tq_node_class *node_class = &today->classes[index];
    site->class_of[k] = index;
    site->today_mix.of[k] = node_class->count - (knob->is_max ? 0 : node_class->elastic_count);
    site->largest_mix.of[k] =
        (uint32_t)tq_max(site->today_mix.of[k], tq_knob_value(knob, INT32_MAX));
    site->has_elastic_nodes |= knob->is_max;
    if (!site->unpriced_class && !tq_capacity_site_given(site, index, "cost"))
        site->unpriced_class = node_class->name;
    return 0;
}

static void settle_costs(struct tq_capacity_site *site)
{
    const struct tq_site *today = &site->today->site;
    for (size_t k = 0; !site->unpriced_class && k < site->space->knob_count; k++) {
        /* Raising the `count` of a class that has a `max` adds no node. */
        struct tq_layout before = { .mix = site->today_mix }, after = before;
        after.mix.of[k]++;
        if (tq_layout_nodes(site, &after) > tq_layout_nodes(site, &before))
            site->space->knobs[k].millicost = today->classes[site->class_of[k]].millicost_per_hour;
    }
    for (size_t i = 0; i < today->class_count; i++) {
        site->has_unpriced_nodes |=
            today->classes[i].count && !tq_capacity_site_given(site, i, "cost");
        site->has_elastic_nodes |= today->classes[i].elastic_count > 0;
    }
}

static bool overlaps(const struct tq_node_set *set, struct tq_node_range nodes)
{
    for (size_t i = 0; i < set->range_count; i++)
        if (set->ranges[i].first < nodes.end && nodes.first < set->ranges[i].end)
            return true;
    return set->range_count == 0;
}

/* Nodes that an event moves may come to be a queue's, and so are taken to be. */
static bool has_queue(const struct tq_config *config, size_t class_index,
                      struct tq_node_range nodes)
{
    for (size_t i = 0; i < config->rules.queue_count; i++) {
        const struct tq_queue_rules *queue = &config->rules.queues[i];
        if (!queue->route_count && overlaps(&queue->nodes, nodes) &&
            tq_features_match(queue->nodes.features, &config->site.classes[class_index]))
            return true;
    }
    for (size_t i = 0; i < config->happenings.event_count; i++) {
        const struct tq_scripted_event *event = &config->happenings.events[i];
        if (event->kind == TQ_SCRIPTED_MOVE && overlaps(&event->change.nodes, nodes))
            return true;
    }
    return config->rules.queue_count == 0;
}

static int check_use(const struct tq_capacity_site *site, size_t class_index, struct tq_error *err)
{
    const struct tq_config *config = site->largest->config;
    const struct tq_node_class *node_class = &config->site.classes[class_index];
    struct tq_node_range nodes = { 0 };
    for (size_t i = 0; i <= class_index; i++)
        nodes = (struct tq_node_range){ nodes.end, nodes.end + config->site.classes[i].count };
    if (!has_queue(config, class_index, nodes))
        return tq_bad_input(err,
                            "--vary: no queue can use the class \"%.64s\", so its size changes "
                            "nothing; add it to the `features` or `nodes` of a queue",
                            node_class->name);
    nodes.first += site->today->site.classes[class_index].count;
    if (nodes.first < nodes.end && !has_queue(config, class_index, nodes))
        return tq_bad_input(err,
                            "--vary: no queue can use nodes added to the class \"%.64s\", since "
                            "the queues list theirs by name; give one `features: %.64s` instead",
                            node_class->name, node_class->name);
    return 0;
}

int tq_capacity_site_open(struct tq_capacity_site *site, struct tq_mix_space *space,
                          const struct tq_config_sources *layers, const struct tq_config *today,
                          struct tq_error *err)
{
    *site = (struct tq_capacity_site){ .space = space, .layers = *layers, .today = today };
    if (today->is_pool)
        return tq_bad_input(err, "a plan needs classes of node to vary: give -c SITE, or one such "
                                 "as --set 'nodes.std={count: 100, cores: 1}'");
    const struct tq_value *merged = tq_merge_layers(layers, &site->arena, err);
    if (!merged)
        return -1;
    site->nodes = tq_value_get(merged, "nodes");
    for (size_t k = 0; k < space->knob_count; k++)
        if (bind_knob(site, k, err) < 0)
            return -1;
    settle_costs(site);
    site->largest = tq_layout_create_arm(site, &(struct tq_layout){ .mix = site->largest_mix },
                                         &site->arena, err);
    if (!site->largest)
        return -1;
    for (size_t k = 0; k < space->knob_count; k++)
        if (check_use(site, site->class_of[k], err) < 0)
            return -1;
    return 0;
}

void tq_capacity_site_free(struct tq_capacity_site *site)
{
    tq_arm_destroy(site->largest);
    tq_arena_free(&site->arena);
}
