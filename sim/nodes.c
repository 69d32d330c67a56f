#include "sim/nodes.h"

#include <stdlib.h>

#include "sim/report.h"
#include "sim/steps.h"

bool tq_nodes_init(struct tq_nodes *nodes, const struct tq_site *site)
{
    *nodes = (struct tq_nodes){ .count = tq_site_node_count(site),
                                .has_memory = tq_site_capacity(site).of[TQ_MEMORY_MIB] > 0 };
    nodes->states = calloc(nodes->count + 1, sizeof *nodes->states);
    if (!nodes->states)
        return false;
    size_t end = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        end += site->classes[i].count;
        for (size_t node = end - site->classes[i].elastic_count; node < end; node++)
            nodes->states[node].power = TQ_POWER_OFF;
    }
    return true;
}

void tq_nodes_free(struct tq_nodes *nodes)
{
    free(nodes->states);
    free(nodes->boots.items);
}

static int report(const struct tq_world *world, uint32_t node)
{
    const struct tq_node_state *state = &world->nodes.states[node];
    struct tq_node_change change = { world->now.time_ms, node, state->health, state->power };
    return tq_report_node(world, &change);
}

static const enum tq_event_kind events_by_health[] = {
    [TQ_HEALTHY] = TQ_EVENT_NODE_UP,
    [TQ_DRAINED] = TQ_EVENT_NODE_DRAIN,
    [TQ_DOWN] = TQ_EVENT_NODE_DOWN,
};

static enum tq_health scripted_health(const struct tq_node_state *state, int64_t time_ms)
{
    if (time_ms < state->down_until_ms)
        return TQ_DOWN;
    return time_ms < state->drained_until_ms ? TQ_DRAINED : TQ_HEALTHY;
}

enum tq_event_kind tq_node_scripted_event(const struct tq_node_state *state, int64_t time_ms)
{
    return events_by_health[scripted_health(state, time_ms)];
}

int tq_nodes_review_health(struct tq_world *world, uint32_t node)
{
    struct tq_node_state *state = &world->nodes.states[node];
    enum tq_health health =
        state->has_failed ? TQ_DOWN : scripted_health(state, world->now.time_ms);
    if (health == state->health)
        return 0;
    state->health = (uint8_t)health;
    if (report(world, node) != 0)
        return -1;
    return tq_step_node(world, events_by_health[health], node);
}

static int set_power(struct tq_world *world, uint32_t node, enum tq_power power)
{
    world->nodes.states[node].power = (uint8_t)power;
    return report(world, node);
}

static const struct tq_node_class *class_of(const struct tq_site *site, uint32_t node)
{
    const struct tq_node_class *node_class = site->classes;
    for (; node >= node_class->count; node_class++)
        node -= node_class->count;
    return node_class;
}

int tq_nodes_boot(struct tq_world *world, uint32_t node)
{
    int64_t booted_ms = world->now.time_ms + class_of(&world->config->site, node)->boot_ms;
    if (!tq_heap_push(&world->nodes.boots, (struct tq_key){ booted_ms, node }, node))
        return tq_out_of_memory(world->err);
    world->nodes.states[node].booted_ms = booted_ms;
    world->happening_ms = tq_min(world->happening_ms, booted_ms);
    return set_power(world, node, TQ_POWER_BOOTING);
}

int tq_nodes_release(struct tq_world *world, uint32_t node)
{
    return set_power(world, node, TQ_POWER_OFF);
}

int tq_nodes_end_boots(struct tq_world *world)
{
    while (tq_nodes_next_boot_ms(&world->nodes) == world->now.time_ms) {
        uint32_t node = (uint32_t)tq_heap_pop(&world->nodes.boots);
        const struct tq_node_state *state = &world->nodes.states[node];
        if (state->power != TQ_POWER_BOOTING || state->booted_ms != world->now.time_ms)
            continue;
        if (set_power(world, node, TQ_POWER_ON) != 0 ||
            tq_step_node(world, TQ_EVENT_NODE_BOOTED, node) != 0)
            return -1;
    }
    return 0;
}
