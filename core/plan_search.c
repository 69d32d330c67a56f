#include "core/plan_search.h"

/* The search for one job. */
struct finder {
    struct tq_plan *plan;
    const struct tq_shape *shape;
    int64_t limit_ms, start_ms;
    const struct tq_node *last_indexed;
    int64_t too_long_ms; /* with this limit, no node seen so far would have offered more */
    int64_t room[TQ_MAX_ROOM_WIDTH];
};

static void begin(struct finder *finder, struct tq_plan *plan, const struct tq_job *job)
{
    finder->plan = plan;
    finder->shape = job->shape;
    finder->limit_ms = job->limit_ms;
    finder->start_ms = plan->view->now_ms;
}

static const struct tq_cluster *cluster_of(const struct tq_plan *plan)
{
    return &plan->view->cluster;
}

/* What a node must have to be of any use. Where it is the only one, that is the whole job. */
static struct tq_resources least_need(const struct tq_shape *shape, const struct tq_part *part,
                                      const struct tq_node *node)
{
    if (part->exclusive)
        return node->node_class->capacity;
    struct tq_resources need = part->need;
    for (int r = 0; shape->node_count == 1 && r < TQ_RESOURCE_COUNT; r++)
        need.of[r] *= part->count;
    return need;
}

/* Leaves the node's room for a start at `start_ms` in the finder, and returns its slots. */
static int64_t look_at(struct finder *finder, const struct tq_node *node,
                       const struct tq_part *part, struct tq_window *window)
{
    struct tq_resources need = least_need(finder->shape, part, node);
    *window = tq_profile_window(tq_plan_profile(finder->plan, node->number), &need,
                                finder->start_ms, finder->limit_ms, finder->room);
    return window->is_covered ? tq_room_slots(finder->room, node->node_class, part) : 0;
}

static struct tq_offer offer_of(const struct finder *finder, const struct tq_node *node,
                                const struct tq_window *window)
{
    return (struct tq_offer){ node->number, node->node_class, finder->room,
                              window->at_start[TQ_MILLICORES] };
}

static bool next_offer_now(void *self, const struct tq_part *part, bool restart,
                           struct tq_offer *offer)
{
    struct finder *finder = self;
    const struct tq_node *node = restart ? NULL : finder->last_indexed;
    while ((node = tq_cluster_next_fit(cluster_of(finder->plan), finder->shape, part, node))) {
        struct tq_window window;
        int64_t slots = look_at(finder, node, part, &window);
        int64_t decided_ms =
            window.is_covered ? finder->limit_ms : window.short_at_ms - finder->start_ms + 1;
        finder->too_long_ms = tq_max(finder->too_long_ms, decided_ms);
        if (slots > 0) {
            finder->last_indexed = node;
            *offer = offer_of(finder, node, &window);
            return true;
        }
    }
    return false;
}

bool tq_plan_fits_now(struct tq_plan *plan, const struct tq_job *job, int64_t *limit_ms)
{
    struct finder finder;
    begin(&finder, plan, job);
    for (size_t p = 0; p < job->shape->parts.count; p++) {
        const struct tq_part *part = &job->shape->parts.items[p];
        struct tq_offer offer;
        finder.too_long_ms = 0;
        for (int64_t slots = 0; slots < part->count_so_far;
             slots += tq_room_slots(offer.room, offer.node_class, part)) {
            if (!next_offer_now(&finder, part, slots == 0, &offer)) {
                *limit_ms = finder.too_long_ms;
                return false;
            }
        }
    }
    return true;
}

bool tq_plan_place_now(struct tq_plan *plan, const struct tq_job *job)
{
    struct finder finder;
    begin(&finder, plan, job);
    finder.too_long_ms = 0;
    return tq_view_place(plan->view, job, &(struct tq_supply){ &finder, next_offer_now, NULL });
}

/* The first node from `number` on that the shape can use, or NULL. */
static const struct tq_node *usable_from(const struct finder *finder, size_t number)
{
    const struct tq_cluster *cluster = cluster_of(finder->plan);
    /* A node that cannot be used is reached only as the first of its class. */
    for (; number < cluster->node_count; number += cluster->nodes[number].node_class->count)
        if (tq_shape_can_use(finder->shape, cluster->nodes[number].class_index))
            return &cluster->nodes[number];
    return NULL;
}

static int64_t next_chance(const struct finder *finder, const struct tq_node *node,
                           const struct tq_part *part, int64_t from_ms, int64_t before_ms)
{
    struct tq_resources need = least_need(finder->shape, part, node);
    return tq_profile_next_fit(tq_plan_profile(finder->plan, node->number), &need, from_ms,
                               finder->limit_ms, before_ms);
}

static void enter(struct finder *finder, struct tq_key key)
{
    tq_view_had_memory(finder->plan->view,
                       tq_heap_push(&finder->plan->sweep, key, (size_t)key.minor));
}

/* Enters each node at the first time at which it may have a slot. Returns a new `before_ms`. */
static int64_t begin_sweep(struct finder *finder, const struct tq_part *part, int64_t before_ms)
{
    /* Where one node is enough and it is sure to do, later chances need not be looked for. */
    bool one_settles_it = (part->count_so_far == 1 || finder->shape->node_count == 1) &&
                          part->need.of[TQ_MILLIGPUS] == 0;
    finder->plan->sweep.count = 0;
    for (const struct tq_node *node = usable_from(finder, 0); node;
         node = usable_from(finder, node->number + 1)) {
        finder->plan->nodes[node->number].slots = 0;
        int64_t time_ms = next_chance(finder, node, part, finder->start_ms, before_ms);
        if (time_ms >= before_ms)
            continue;
        enter(finder, (struct tq_key){ time_ms, node->number });
        if (one_settles_it)
            before_ms = time_ms + 1;
    }
    return before_ms;
}

/* Moves `start_ms` on until the part has its slots, visiting each node only when its own may
 * change. Leaves each node's slots in the plan. False if that is not before `before_ms`. */
static bool sweep(struct finder *finder, const struct tq_part *part, int64_t before_ms)
{
    struct tq_plan *plan = finder->plan;
    before_ms = begin_sweep(finder, part, before_ms);
    int64_t slots = 0;
    while (plan->sweep.count > 0) {
        struct tq_key due = plan->sweep.items[0].key;
        if (due.major >= before_ms || (slots >= part->count_so_far && due.major > finder->start_ms))
            break;
        const struct tq_node *node = &cluster_of(plan)->nodes[tq_heap_pop(&plan->sweep).value];
        finder->start_ms = due.major;
        struct tq_window window;
        int64_t node_slots = look_at(finder, node, part, &window);
        slots += node_slots - plan->nodes[node->number].slots;
        plan->nodes[node->number].slots = node_slots;
        due.major = window.is_covered ? window.same_until_ms
                                      : next_chance(finder, node, part, due.major, before_ms);
        if (due.major < before_ms)
            enter(finder, due);
    }
    return slots >= part->count_so_far;
}

static void list_offers(struct finder *finder, const struct tq_part *part)
{
    struct tq_plan *plan = finder->plan;
    plan->sweep.count = 0;
    /* The last sweep was that of the smallest part, so it marked every node that any part can use.
     */
    for (const struct tq_node *node = usable_from(finder, 0); node;
         node = usable_from(finder, node->number + 1)) {
        struct tq_window window;
        if (plan->nodes[node->number].slots > 0 && look_at(finder, node, part, &window) > 0)
            enter(finder,
                  tq_cluster_key(cluster_of(plan), node->number, window.at_start[TQ_MILLICORES]));
    }
}

static bool next_offer_later(void *self, const struct tq_part *part, bool restart,
                             struct tq_offer *offer)
{
    struct finder *finder = self;
    if (restart)
        list_offers(finder, part);
    if (finder->plan->sweep.count == 0)
        return false;
    const struct tq_node *node =
        &cluster_of(finder->plan)->nodes[tq_heap_pop(&finder->plan->sweep).value];
    struct tq_window window;
    if (look_at(finder, node, part, &window) == 0)
        return false;
    *offer = offer_of(finder, node, &window);
    return true;
}

int64_t tq_plan_place_later(struct tq_plan *plan, const struct tq_job *job, int64_t from_ms,
                            int64_t before_ms)
{
    const tq_parts *parts = &job->shape->parts;
    struct finder finder;
    begin(&finder, plan, job);
    finder.start_ms = from_ms;
    for (size_t p = 0; p < parts->count;) {
        int64_t earlier_ms = finder.start_ms;
        if (!sweep(&finder, &parts->items[p], before_ms))
            return TQ_NO_TIME;
        /* The earlier parts have yet to be tried at a later start. */
        p = p > 0 && finder.start_ms > earlier_ms ? 0 : p + 1;
    }
    struct tq_supply supply = { &finder, next_offer_later, NULL };
    return tq_view_place(plan->view, job, &supply) ? finder.start_ms : TQ_NO_TIME;
}

/* A start that was not possible before needs a changed node to have a slot in a window that the
 * change touches. Other nodes for the same start need that too, or a change to the job's own. */
static bool affects(const struct tq_plan *plan, const struct tq_job *job,
                    const struct tq_change *change, bool is_held)
{
    const struct tq_node *node = &cluster_of(plan)->nodes[change->node];
    if (change->from_ms >= tq_job_end_ms(job) || !tq_shape_can_use(job->shape, node->class_index))
        return false;
    /* A held booking hides the slots that the job would have on its own nodes. */
    if ((is_held || change->until_ms > job->start_ms) &&
        tq_runs_use_node(job->runs.items, job->runs.count, change->node))
        return true;
    struct tq_resources need = least_need(job->shape, tq_shape_smallest_part(job->shape), node);
    int64_t from_ms = tq_max(plan->view->now_ms, change->from_ms - job->limit_ms + 1);
    int64_t before_ms = tq_min(change->until_ms, job->start_ms + !is_held);
    return tq_profile_next_fit(tq_plan_profile(plan, change->node), &need, from_ms, job->limit_ms,
                               before_ms) < before_ms;
}

bool tq_plan_may_differ(const struct tq_plan *plan, const struct tq_job *job, bool is_held)
{
    if (job->start_ms <= plan->view->now_ms ||
        !tq_change_log_reaches(&plan->changes, job->booked_at, 2 * job->shape->node_count))
        return true;
    for (uint64_t position = job->booked_at; position < plan->changes.end; position++)
        if (affects(plan, job, tq_change_at(&plan->changes, position), is_held))
            return true;
    return false;
}
