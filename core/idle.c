/* Lays the waiting vnodes on what is free, as if nothing held them back. Those that find no room
 * then claim what is left, and the rest is in no demand. */
#include "core/idle.h"

#include <stdlib.h>
#include <string.h>

#include "core/blame.h"
#include "core/flow.h"

/* An open node with something free. */
struct spot {
    const struct tq_node *node;
    int64_t *room;
    int64_t unclaimed; /* of the resource in question */
};

/* Like vnodes of like jobs, which the same thing holds back. */
struct want {
    const struct tq_job *record;
    const struct tq_part *part;
    enum tq_idle_cause cause;
    int64_t instances;
    int64_t vnodes;  /* that have no room yet */
    int64_t missing; /* of the resource in question, what they have yet to claim */
};

struct survey {
    const struct tq_view *view;
    int64_t *rooms;
    TQ_ARRAY(struct spot) spots;
    TQ_ARRAY(struct want) wants; /* in the queue's order */
    struct tq_table by_shape;    /* and cause; to the index of its first want, plus one */
    struct tq_idle *idle;
};

static void add_drained(struct survey *survey, const struct tq_node *node)
{
    survey->idle->cores[TQ_IDLE_NODES_DOWN] +=
        tq_max(tq_unused_millicores(survey->view->life, node), 0);
    survey->idle->gpus[TQ_IDLE_NODES_DOWN] += tq_max(node->room[TQ_MILLIGPUS], 0);
}

static bool list_spots(struct survey *survey)
{
    const struct tq_cluster *cluster = &survey->view->cluster;
    const struct tq_life *life = survey->view->life;
    if (!(survey->rooms = calloc(cluster->room_amounts, sizeof *survey->rooms)))
        return false;
    for (size_t i = 0; i < cluster->room_amounts; i++)
        survey->rooms[i] = tq_max(cluster->rooms[i], 0);
    for (const struct tq_node *node = cluster->nodes; node < cluster->nodes + cluster->node_count;
         node++) {
        struct tq_node_state state =
            life ? life->nodes.states[node->number] : (struct tq_node_state){ 0 };
        struct spot spot = { node, survey->rooms + (node->room - cluster->rooms), 0 };
        if (state.power == TQ_POWER_ON && state.health == TQ_DRAINED)
            add_drained(survey, node);
        if (tq_node_is_open(state) && spot.room[TQ_MILLICORES] + spot.room[TQ_MILLIGPUS] > 0 &&
            !TQ_PUSH(survey->spots, spot))
            return false;
    }
    return true;
}

/* TQ_IDLE_NO_DEMAND for a job that asks nothing of the free nodes. */
static enum tq_idle_cause cause_of(enum tq_cause cause)
{
    switch (cause) {
    case TQ_CAUSE_RESOURCES:
    case TQ_CAUSE_PRIORITY:
        return TQ_IDLE_DRAINING;
    case TQ_CAUSE_RESERVATION:
        return TQ_IDLE_RESERVATION;
    case TQ_CAUSE_LIMIT:
    case TQ_CAUSE_LICENCE:
    case TQ_CAUSE_FILTER:
        return TQ_IDLE_LIMITS;
    case TQ_CAUSE_NODES_DOWN:
        return TQ_IDLE_NODES_DOWN;
    default:
        return TQ_IDLE_NO_DEMAND;
    }
}

static bool add_wants(struct survey *survey, const struct tq_job *record, enum tq_idle_cause cause)
{
    const tq_parts *parts = &record->shape->parts;
    uint64_t key = tq_hash_word(cause, (uint64_t)(uintptr_t)record->shape << 4);
    size_t first = tq_table_get(&survey->by_shape, key);
    if (!first) {
        first = survey->wants.count + 1;
        for (size_t i = 0; i < parts->count; i++)
            if (!TQ_PUSH(survey->wants, (struct want){ record, &parts->items[i], cause, 0, 0, 0 }))
                return false;
        if (!tq_table_add(&survey->by_shape, key, first))
            return false;
    }
    int64_t instances = record->task ? tq_max(tq_task_backlog(record->task), 1) : 1;
    for (size_t i = 0; i < parts->count; i++) {
        struct want *want = &survey->wants.items[first - 1 + i];
        want->instances += instances;
        want->vnodes = tq_min(want->vnodes + instances * want->part->count, TQ_UNLIMITED_MS);
    }
    return true;
}

static bool list_wants(struct survey *survey, const struct tq_waiting *waiting)
{
    for (const struct tq_why *why = waiting->jobs; why < waiting->jobs + waiting->count; why++) {
        enum tq_idle_cause cause = cause_of(why->cause);
        const struct tq_job *record = tq_why_record(survey->view, why);
        if (record && cause != TQ_IDLE_NO_DEMAND && !add_wants(survey, record, cause))
            return false;
    }
    return true;
}

static void lay_on_spot(struct survey *survey, struct want *want, const struct spot *spot)
{
    struct tq_part part = *want->part;
    int64_t most = want->vnodes;
    if (part.exclusive)
        most = tq_min(most, part.count);
    else if (part.apart)
        most = tq_min(most, want->instances);
    part.apart &= part.exclusive;
    int64_t vnodes = tq_min(tq_room_slots(spot->room, spot->node->node_class, &part),
                            tq_min(most, TQ_MAX_VNODES));
    if (vnodes == 0)
        return;
    struct tq_offer offer = tq_node_offer(spot->node);
    offer.room = spot->room;
    struct tq_run runs[TQ_MAX_GPUS_PER_NODE];
    for (size_t i = tq_offer_runs(&offer, &part, vnodes, runs); i-- > 0;) {
        tq_room_apply(spot->room, &runs[i], TQ_TAKE);
        survey->idle->cores[want->cause] += runs[i].held.of[TQ_MILLICORES];
        survey->idle->gpus[want->cause] += runs[i].held.of[TQ_MILLIGPUS];
    }
    want->vnodes -= vnodes;
}

static void lay_wants(struct survey *survey, enum tq_idle_cause cause)
{
    for (size_t w = 0; w < survey->wants.count; w++) {
        struct want *want = &survey->wants.items[w];
        for (size_t s = 0; want->cause == cause && want->vnodes > 0 && s < survey->spots.count; s++)
            if (tq_record_can_use(want->record, survey->spots.items[s].node->class_index))
                lay_on_spot(survey, want, &survey->spots.items[s]);
    }
}

/* What one vnode would take there. */
static int64_t need_on(const struct want *want, const struct spot *spot, enum tq_resource resource)
{
    int64_t need = want->part->need.of[resource];
    return need && want->part->exclusive ? spot->node->node_class->capacity.of[resource] : need;
}

static bool has_enough(const struct want *want, const struct spot *spot, enum tq_resource resource)
{
    int64_t most = resource == TQ_MILLIGPUS
                       ? tq_room_largest_gpu(spot->room, spot->node->node_class)
                       : spot->room[resource];
    return most >= need_on(want, spot, resource);
}

/* Why a vnode that found no room cannot have what is left of the resource there. */
static enum tq_idle_cause obstacle(const struct want *want, const struct spot *spot,
                                   enum tq_resource resource)
{
    if (!has_enough(want, spot, resource))
        return TQ_IDLE_FRAGMENTATION;
    if (!has_enough(want, spot, TQ_MILLICORES))
        return TQ_IDLE_NO_CORES;
    if (!has_enough(want, spot, TQ_MILLIGPUS))
        return TQ_IDLE_NO_GPUS;
    if (!has_enough(want, spot, TQ_MEMORY_MIB) || !has_enough(want, spot, TQ_DISK_MIB))
        return TQ_IDLE_NO_MEMORY;
    return want->cause; /* it fits, but has a vnode there already */
}

/* Whether the idle pieces on its nodes would hold a vnode, if they lay together. */
static bool pieces_suffice(const struct survey *survey, const struct want *want,
                           enum tq_resource resource)
{
    int64_t sum = 0;
    for (size_t s = 0; s < survey->spots.count; s++) {
        const struct spot *spot = &survey->spots.items[s];
        if (tq_record_can_use(want->record, spot->node->class_index) &&
            (sum += tq_max(spot->node->room[resource], 0)) >= need_on(want, spot, resource))
            return true;
    }
    return false;
}

/* Claims either the pieces that are too small for a vnode, or the others. */
static void claim(struct survey *survey, struct want *want, enum tq_resource resource,
                  bool takes_pieces, int64_t *by_cause)
{
    bool is_fragmented = takes_pieces && pieces_suffice(survey, want, resource);
    for (size_t s = 0; want->missing > 0 && s < survey->spots.count; s++) {
        struct spot *spot = &survey->spots.items[s];
        if (spot->unclaimed == 0 || !tq_record_can_use(want->record, spot->node->class_index))
            continue;
        enum tq_idle_cause cause = obstacle(want, spot, resource);
        if (cause == want->cause || (cause == TQ_IDLE_FRAGMENTATION) != takes_pieces)
            continue;
        /* An exclusive vnode would take all of the node for what it asks for. */
        int64_t most = want->part->exclusive ? spot->unclaimed : want->missing;
        int64_t amount = tq_min(spot->unclaimed, most);
        by_cause[takes_pieces && !is_fragmented ? want->cause : cause] += amount;
        spot->unclaimed -= amount;
        want->missing -= want->part->exclusive ? want->part->need.of[resource] : amount;
    }
}

static void divide_rest(struct survey *survey, enum tq_resource resource, int64_t *by_cause)
{
    for (size_t s = 0; s < survey->spots.count; s++)
        survey->spots.items[s].unclaimed = survey->spots.items[s].room[resource];
    for (size_t w = 0; w < survey->wants.count; w++) {
        struct want *want = &survey->wants.items[w];
        tq_wide missing = (tq_wide)want->vnodes * want->part->need.of[resource];
        want->missing = missing < INT64_MAX ? (int64_t)missing : INT64_MAX;
    }
    for (int takes_pieces = 0; takes_pieces <= 1; takes_pieces++)
        for (size_t w = 0; w < survey->wants.count; w++)
            if (survey->wants.items[w].missing > 0)
                claim(survey, &survey->wants.items[w], resource, takes_pieces, by_cause);
    for (size_t s = 0; s < survey->spots.count; s++)
        by_cause[TQ_IDLE_NO_DEMAND] += survey->spots.items[s].unclaimed;
}

bool tq_explain_idle(const struct tq_waiting *waiting, struct tq_idle *idle)
{
    /* A job that only a reservation holds back fits on no other nodes, so it has the first say. */
    static const enum tq_idle_cause turns[] = { TQ_IDLE_RESERVATION, TQ_IDLE_DRAINING,
                                                TQ_IDLE_LIMITS, TQ_IDLE_NODES_DOWN };
    *idle = (struct tq_idle){ { 0 }, { 0 } };
    struct survey survey = { .view = &waiting->core->view, .idle = idle };
    bool had_memory = list_spots(&survey) && list_wants(&survey, waiting);
    if (had_memory) {
        for (size_t i = 0; i < TQ_COUNT_OF(turns); i++)
            lay_wants(&survey, turns[i]);
        divide_rest(&survey, TQ_MILLICORES, idle->cores);
        divide_rest(&survey, TQ_MILLIGPUS, idle->gpus);
    }
    free(survey.rooms);
    free(survey.spots.items);
    free(survey.wants.items);
    tq_table_free(&survey.by_shape);
    return had_memory;
}
