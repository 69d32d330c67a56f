#include "core/availability.h"

#include <stdlib.h>
#include <string.h>

#include "core/life.h"

bool tq_availability_init(struct tq_life *life)
{
    struct tq_availability *nodes = &life->nodes;
    const struct tq_site *site = life->view->cluster.site;
    nodes->states = calloc(life->view->cluster.node_count, sizeof *nodes->states);
    nodes->classes = calloc(site->class_count, sizeof *nodes->classes);
    struct tq_error err;
    nodes->closure_shape = tq_shapes_get(
        &life->sched->shapes, &(struct tq_request){ .each = { { 1 } }, .vnodes = 1 }, &err);
    if (!nodes->states || !nodes->classes || !nodes->closure_shape)
        return false;
    nodes->closure_shape->users++;
    memcpy(nodes->classes, site->classes, site->class_count * sizeof *nodes->classes);
    nodes->open = (struct tq_site){ nodes->classes, site->class_count };
    nodes->open_millicores = tq_site_capacity(site).of[TQ_MILLICORES];
    life->view->calendar.up = &nodes->open;
    return true;
}

void tq_availability_free(struct tq_availability *nodes)
{
    free(nodes->states);
    free(nodes->classes);
}

static struct tq_run all_cores_of(const struct tq_node *node)
{
    int64_t millicores = node->node_class->capacity.of[TQ_MILLICORES];
    return (struct tq_run){ node->number, 1, millicores, { { millicores } }, 0 };
}

void tq_node_pretend(struct tq_life *life, uint32_t node, enum tq_direction direction)
{
    struct tq_cluster *cluster = &life->view->cluster;
    struct tq_run run = all_cores_of(&cluster->nodes[node]);
    tq_cluster_apply(cluster, &(tq_runs){ &run, 1, 1 }, direction);
    life->nodes.classes[cluster->nodes[node].class_index].count += (uint32_t)direction;
    life->nodes.closed_count -= (size_t)direction;
    life->nodes.open_millicores += direction * run.held.of[TQ_MILLICORES];
}

void tq_node_set_state(struct tq_life *life, uint32_t node, struct tq_node_state state)
{
    struct tq_availability *nodes = &life->nodes;
    struct tq_node_state was = nodes->states[node];
    nodes->states[node] = state;
    tq_autoscale_note_state(life, node, was);
    if (tq_node_is_open(state) == tq_node_is_open(was))
        return;
    struct tq_run run = all_cores_of(&life->view->cluster.nodes[node]);
    struct tq_job closure = { .limit_ms = TQ_NEVER_MS,
                              .state = TQ_JOB_RUNNING,
                              .runs = { &run, 1, 1 },
                              .held_until_ms = TQ_NEVER_MS,
                              .owner = life->sched->owners.anonymous,
                              .shape = nodes->closure_shape };
    if (tq_node_is_open(state)) {
        tq_life_tell_leaving(life, &closure);
        tq_node_pretend(life, node, TQ_GIVE);
        nodes->has_opened = true;
    } else {
        tq_node_pretend(life, node, TQ_TAKE);
        nodes->has_closed = true;
    }
    /* A reservation may have been put off for want of this node, which no end would show. */
    if (tq_node_is_open(state))
        closure.runs.count = 0;
    tq_life_tell_seated(life, &closure);
    tq_view_unsettle(life->view);
    tq_change_log_forget(&life->victims.gains);
    life->view->upheavals++;
}

int64_t tq_unused_millicores(const struct tq_life *life, const struct tq_node *node)
{
    bool is_open = tq_node_is_open(life->nodes.states[node->number]);
    return node->room[TQ_MILLICORES] + (is_open ? 0 : node->node_class->capacity.of[TQ_MILLICORES]);
}
