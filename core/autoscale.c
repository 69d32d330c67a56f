#include "core/autoscale.h"

#include <stdlib.h>
#include <string.h>

#include "core/booting.h"
#include "core/life.h"
#include "core/lineup.h"

bool tq_autoscale_init(struct tq_life *life)
{
    struct tq_autoscale *autoscale = &life->autoscale;
    const struct tq_site *site = life->view->cluster.site;
    uint32_t elastic_count = 0;
    for (size_t i = 0; i < site->class_count; i++)
        elastic_count += site->classes[i].elastic_count;
    if (elastic_count == 0)
        return true;
    autoscale->nodes = calloc(life->view->cluster.node_count, sizeof *autoscale->nodes);
    autoscale->spare = calloc(site->class_count, sizeof *autoscale->spare);
    autoscale->classes = calloc(tq_class_words(site), sizeof *autoscale->classes);
    autoscale->spare_counts = calloc(site->class_count, sizeof *autoscale->spare_counts);
    if (!autoscale->nodes || !autoscale->spare || !autoscale->spare_counts || !autoscale->classes)
        return false;
    for (uint32_t i = 0, end = 0; i < site->class_count; i++) {
        end += site->classes[i].count;
        for (uint32_t node = end - site->classes[i].elastic_count; node < end; node++) {
            autoscale->nodes[node].is_elastic = true;
            tq_node_set_state(life, node, (struct tq_node_state){ TQ_HEALTHY, TQ_POWER_OFF });
        }
    }
    return true;
}

void tq_autoscale_free(struct tq_autoscale *autoscale)
{
    free(autoscale->nodes);
    free(autoscale->spare);
    free(autoscale->spare_counts);
    free(autoscale->laid.items);
    free(autoscale->counted.items);
    free(autoscale->classes);
}

static bool is_spare(struct tq_node_state state)
{
    return state.health == TQ_HEALTHY && state.power == TQ_POWER_OFF;
}

/* Puts the node in the tree where it now belongs. */
static void file(struct tq_life *life, uint32_t number)
{
    struct tq_autoscale *autoscale = &life->autoscale;
    struct tq_elastic_node *elastic = &autoscale->nodes[number];
    const struct tq_node *node = &life->view->cluster.nodes[number];
    struct tq_node_state state = life->nodes.states[number];
    struct tq_key key = { 0, number };
    if (elastic->tree)
        tq_tree_remove(elastic->tree, &elastic->link);
    elastic->tree = NULL;
    if (state.power == TQ_POWER_ON && elastic->runs == 0) {
        elastic->tree = &autoscale->idle;
        key.major = elastic->idle_since_ms + node->node_class->idle_timeout_ms;
    } else if (state.power != TQ_POWER_ON && state.health == TQ_HEALTHY) {
        elastic->tree =
            is_spare(state) ? &autoscale->spare[node->class_index] : &autoscale->booting;
    }
    if (elastic->tree)
        tq_tree_insert(elastic->tree, &elastic->link, key);
}

void tq_autoscale_set_idle_since(struct tq_life *life, uint32_t node, int64_t time_ms)
{
    life->autoscale.nodes[node].idle_since_ms = time_ms;
    file(life, node);
}

void tq_autoscale_count(struct tq_life *life, const tq_runs *runs, enum tq_direction direction)
{
    for (size_t i = 0; life->autoscale.nodes && i < runs->count; i++) {
        struct tq_elastic_node *elastic = &life->autoscale.nodes[runs->items[i].node];
        elastic->runs -= direction;
        if (elastic->is_elastic && elastic->runs == (direction == TQ_TAKE))
            tq_autoscale_set_idle_since(life, runs->items[i].node, life->view->now_ms);
    }
}

void tq_autoscale_note_state(struct tq_life *life, uint32_t node, struct tq_node_state was)
{
    struct tq_autoscale *autoscale = &life->autoscale;
    if (!autoscale->nodes || !autoscale->nodes[node].is_elastic)
        return;
    int change = is_spare(life->nodes.states[node]) - is_spare(was);
    autoscale->spare_count += change;
    autoscale->spare_counts[life->view->cluster.nodes[node].class_index] += change;
    if (was.power != TQ_POWER_ON)
        autoscale->nodes[node].idle_since_ms = life->view->now_ms;
    file(life, node);
}

/* Marks the classes that could hold a vnode of the shape's family with that much memory and disk.
 */
static void mark_wanted(struct tq_life *life, const struct tq_shape *shape, struct tq_space space)
{
    const struct tq_site *site = life->view->cluster.site;
    for (size_t i = 0; i < site->class_count; i++)
        if (tq_shape_can_use(shape, i) &&
            tq_space_within(space, tq_space_of(site->classes[i].capacity.of)))
            tq_add_class(life->autoscale.classes, i);
}

static void mark_wanted_by(struct tq_life *life, const struct tq_queue *lane)
{
    for (struct tq_link *link = lane->arrivals.first; link; link = tq_link_step(link, TQ_RIGHT))
        mark_wanted(life, tq_job_in_bucket(link)->shape, tq_job_in_bucket(link)->shape->space);
    for (struct tq_link *link = lane->buckets.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_bucket *bucket = TQ_OWNER(link, struct tq_bucket, by_cores);
        mark_wanted(life, tq_bucket_family(bucket),
                    tq_job_in_bucket(bucket->jobs.root)->subtree.least);
    }
}

static void release_idle(struct tq_life *life)
{
    struct tq_view *view = life->view;
    struct tq_autoscale *autoscale = &life->autoscale;
    struct tq_link *link = autoscale->idle.first;
    if (link && link->key.major <= view->now_ms) {
        memset(autoscale->classes, 0,
               tq_class_words(view->cluster.site) * sizeof *autoscale->classes);
        for (const struct tq_queue *lane = &view->queue; lane;
             lane = tq_lineup_next_lane(view, lane))
            mark_wanted_by(life, lane);
        mark_wanted_by(life, &life->parked);
    }
    while (link && link->key.major <= view->now_ms) {
        uint32_t node = (uint32_t)link->key.minor;
        struct tq_node_state state = life->nodes.states[node];
        link = tq_link_step(link, TQ_RIGHT);
        if (tq_node_is_open(state) &&
            tq_has_class(autoscale->classes, view->cluster.nodes[node].class_index))
            continue;
        tq_node_set_state(life, node, (struct tq_node_state){ state.health, TQ_POWER_OFF });
        tq_view_decide(view, (struct tq_decision){ .kind = TQ_DECISION_RELEASE,
                                                   .reason = TQ_REASON_IDLE,
                                                   .node = node });
    }
    if (link)
        tq_life_wake_by(life, link->key.major);
}

void tq_autoscale_play(struct tq_life *life)
{
    if (!life->autoscale.nodes || life->view->out_of_memory)
        return;
    release_idle(life);
    if (life->autoscale.spare_count > 0 && life->view->queued > 0)
        tq_boot_for_waiting_jobs(life);
}
