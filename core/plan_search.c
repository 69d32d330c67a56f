#include "core/plan_search.h"

#include "core/dues.h"
#include "core/siting.h"

/* The search for one job. */
struct finder {
    struct tq_plan *plan;
    const struct tq_job *job;
    const struct tq_shape *shape; /* as reservations leave it */
    int64_t limit_ms, start_ms;
    const struct tq_node *last_indexed;
    int64_t too_long_ms; /* with this limit, no node seen so far would have offered more */
    /* Of the node last looked at: */
    const struct tq_profile *profile;
    struct tq_window window;
    struct tq_offer offer;
    int64_t room[TQ_MAX_ROOM_WIDTH];
};

static void begin(struct finder *finder, struct tq_plan *plan, const struct tq_job *job)
{
    finder->plan = plan;
    finder->job = job;
    finder->limit_ms = job->limit_ms + (plan->resolution_ms > 0);
}

static void begin_now(struct finder *finder, struct tq_plan *plan, const struct tq_job *job)
{
    struct tq_opening opening = tq_calendar_opening(&plan->view->calendar, job, plan->view->now_ms);
    begin(finder, plan, job);
    finder->shape = opening.shape;
    finder->start_ms = plan->view->now_ms;
    finder->too_long_ms = opening.too_long_ms;
}

static const struct tq_cluster *cluster_of(const struct tq_plan *plan)
{
    return &plan->view->cluster;
}

/* Whether a node that has its least need throughout can take all that will be asked of it. */
static bool least_need_is_all(const struct tq_shape *shape, const struct tq_part *part)
{
    return (part->apart || shape->node_count == 1) &&
           shape->parts.items[0].need.of[TQ_MILLIGPUS] == 0;
}

/* Returns the node's slots for a start at `start_ms`. If it has any, the finder has its offer. */
static int64_t look_at(struct finder *finder, const struct tq_node *node,
                       const struct tq_part *part)
{
    struct tq_resources need = tq_plan_least_need(finder->shape, part, node);
    finder->profile = tq_plan_profile(finder->plan, node->number);
    finder->window = tq_profile_window(finder->profile, &need, finder->start_ms, finder->limit_ms);
    if (!finder->window.is_covered)
        return 0;
    const int64_t *at_start =
        tq_profile_amounts(finder->profile, finder->window.first, finder->room);
    finder->offer =
        (struct tq_offer){ node->number, node->node_class, at_start, at_start[TQ_MILLICORES] };
    if (least_need_is_all(finder->shape, part))
        return part->apart ? 1 : part->count;
    tq_profile_least(finder->profile, finder->window, finder->room);
    finder->offer.room = finder->room;
    return tq_room_slots(finder->room, node->node_class, part);
}

/* Looks at the next node with slots from now on, in placement order, and returns them; 0 at the
 * end. */
static int64_t next_slots_now(struct finder *finder, const struct tq_part *part, bool restart)
{
    const struct tq_node *node = restart ? NULL : finder->last_indexed;
    while ((node = tq_cluster_next_fit(cluster_of(finder->plan), finder->shape, part, node))) {
        int64_t slots = look_at(finder, node, part);
        int64_t seen_until_ms = tq_min(tq_profile_begin_ms(finder->profile, finder->window.end),
                                       finder->start_ms + finder->limit_ms - 1);
        finder->too_long_ms = tq_max(finder->too_long_ms, tq_max(seen_until_ms, finder->start_ms) -
                                                              finder->start_ms + 1);
        finder->last_indexed = node;
        if (slots > 0)
            return slots;
    }
    return 0;
}

bool tq_plan_fits_now(struct tq_plan *plan, const struct tq_job *job, int64_t *limit_ms)
{
    struct finder finder;
    for (size_t p = 0; p < job->shape->parts.count; p++) {
        const struct tq_part *part = &job->shape->parts.items[p];
        begin_now(&finder, plan, job);
        for (int64_t slots = 0, more; slots < part->count_so_far; slots += more) {
            more = next_slots_now(&finder, part, slots == 0);
            if (more == 0) {
                *limit_ms = finder.too_long_ms;
                return false;
            }
        }
    }
    return true;
}

bool tq_plan_takes_no_slot(const struct tq_plan *plan, const struct tq_job *booked,
                           const struct tq_job *job)
{
    const struct tq_shape *shape = job->shape;
    int64_t until_ms = tq_min(tq_job_end_ms(booked), plan->view->now_ms + job->limit_ms);
    if (booked->start_ms >= until_ms)
        return true;
    if (shape->parts.count > 1)
        return false;
    for (size_t i = 0; i < booked->runs.count; i++) {
        const struct tq_node *node = &cluster_of(plan)->nodes[booked->runs.items[i].node];
        struct tq_resources need = tq_plan_least_need(shape, shape->parts.items, node);
        if (!tq_shape_can_use(shape, node->class_index) || !tq_room_covers(node->room, &need))
            continue;
        if (!least_need_is_all(shape, shape->parts.items) ||
            !tq_profile_window(tq_plan_profile(plan, node->number), &need, booked->start_ms,
                               until_ms - booked->start_ms)
                 .is_covered)
            return false;
    }
    return true;
}

static bool next_offer_now(void *self, const struct tq_part *part, bool restart,
                           struct tq_offer *offer)
{
    struct finder *finder = self;
    if (next_slots_now(finder, part, restart) == 0)
        return false;
    *offer = finder->offer;
    return true;
}

bool tq_plan_place_now(struct tq_plan *plan, const struct tq_job *job)
{
    struct finder finder;
    begin_now(&finder, plan, job);
    return tq_view_place_at(plan->view, job, finder.shape, finder.start_ms,
                            &(struct tq_supply){ .self = &finder, .next = next_offer_now });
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

/* Goes through the nodes that a part can use, but for those that are busy for too long. */
struct tour {
    const struct tq_part *part;
    size_t next, class_end;
    struct tq_thaw_view thaws; /* for the class */
};

static const struct tq_node *next_on_tour(const struct finder *finder, struct tour *tour,
                                          int64_t before_ms)
{
    const struct tq_cluster *cluster = cluster_of(finder->plan);
    if (cluster->node_count == 1)
        return usable_from(finder, tour->next++);
    while ((tour->next = tq_thaws_next(tour->thaws, tour->next, tour->class_end, before_ms)) ==
           tour->class_end) {
        const struct tq_node *first = usable_from(finder, tour->next);
        if (!first)
            return NULL;
        struct tq_resources need = tq_plan_least_need(finder->shape, tour->part, first);
        tq_plan_update_thaws(finder->plan);
        tour->thaws = tq_thaws_for(&finder->plan->thaws, &need, &first->node_class->capacity);
        tour->next = first->number;
        tour->class_end = tour->next + first->node_class->count;
    }
    return &cluster->nodes[tour->next++];
}

static struct tq_fit next_chance(const struct finder *finder, const struct tq_node *node,
                                 const struct tq_part *part, int64_t from_ms, int64_t before_ms)
{
    struct tq_resources need = tq_plan_least_need(finder->shape, part, node);
    return tq_profile_next_fit(tq_plan_profile(finder->plan, node->number), &need, from_ms,
                               finder->limit_ms, before_ms);
}

/* As next_chance, but the whole job does fit on the node then, single GPUs included. */
static struct tq_fit next_fit(struct finder *finder, const struct tq_node *node, int64_t from_ms,
                              int64_t before_ms)
{
    const struct tq_part *part = finder->shape->parts.items;
    for (;;) {
        struct tq_fit fit = next_chance(finder, node, part, from_ms, before_ms);
        finder->start_ms = fit.time_ms;
        if (fit.time_ms >= before_ms || least_need_is_all(finder->shape, part) ||
            look_at(finder, node, part) >= part->count)
            return fit;
        from_ms = tq_profile_begin_ms(finder->profile, fit.step + 1);
    }
}

/* For a job that takes one node: the earliest of the nodes' own first fits. */
static int64_t place_on_one_node(struct finder *finder, int64_t from_ms, int64_t before_ms)
{
    struct tq_view *view = finder->plan->view;
    const struct tq_part *part = finder->shape->parts.items;
    const struct tq_node *best = NULL;
    struct tq_fit best_fit = { TQ_NO_TIME, 0 };
    int64_t best_millicores = 0;
    struct tour tour = { .part = part };
    for (const struct tq_node *node; (node = next_on_tour(finder, &tour, before_ms));) {
        struct tq_fit fit = next_fit(finder, node, from_ms, before_ms);
        if (fit.time_ms >= before_ms)
            continue;
        int64_t millicores =
            tq_profile_millicores(tq_plan_profile(finder->plan, node->number), fit.step);
        if (best && fit.time_ms == best_fit.time_ms &&
            tq_key_before(tq_cluster_key(&view->cluster, best->number, best_millicores),
                          tq_cluster_key(&view->cluster, node->number, millicores)))
            continue;
        best = node;
        best_fit = fit;
        best_millicores = millicores;
        before_ms = fit.time_ms + 1;
    }
    tq_runs *runs = &view->placer.runs;
    if (!best || !tq_view_had_memory(view, TQ_RESERVE(*runs, TQ_MAX_GPUS_PER_NODE)))
        return TQ_NO_TIME;
    finder->start_ms = best_fit.time_ms;
    const struct tq_profile *profile = tq_plan_profile(finder->plan, best->number);
    struct tq_offer offer = { best->number, best->node_class,
                              tq_profile_amounts(profile, best_fit.step, finder->room),
                              best_millicores };
    if (!least_need_is_all(finder->shape, part) && look_at(finder, best, part))
        offer.room = finder->offer.room;
    runs->count = tq_offer_runs(&offer, part, part->count, runs->items);
    return best_fit.time_ms;
}

static void enter(struct finder *finder, struct tq_key key, const struct tq_node *node)
{
    tq_view_had_memory(finder->plan->view, tq_heap_push(&finder->plan->sweep, key, node->number));
}

/* When the slots of the node last looked at may next change. */
static int64_t next_change_ms(const struct finder *finder, const struct tq_node *node,
                              const struct tq_part *part, int64_t before_ms)
{
    if (!finder->window.is_covered)
        return next_chance(finder, node, part, finder->start_ms, before_ms).time_ms;
    int64_t beyond_ms = tq_profile_begin_ms(finder->profile, finder->window.end);
    int64_t enters_ms = beyond_ms == INT64_MAX ? INT64_MAX : beyond_ms - finder->limit_ms + 1;
    return tq_min(enters_ms, tq_profile_begin_ms(finder->profile, finder->window.first + 1));
}

/* Moves `start_ms` on until the part has its slots, visiting each node only when its own may
 * change. Leaves the slots of the `swept` nodes in the plan. False if that is not before
 * `before_ms`. */
static bool sweep(struct finder *finder, const struct tq_part *part, int64_t before_ms)
{
    struct tq_plan *plan = finder->plan;
    struct tour tour = { .part = part };
    plan->sweep.count = plan->swept.count = 0;
    for (const struct tq_node *node; (node = next_on_tour(finder, &tour, before_ms));) {
        int64_t time_ms = next_chance(finder, node, part, finder->start_ms, before_ms).time_ms;
        if (time_ms >= before_ms)
            continue;
        plan->nodes[node->number].slots = 0;
        plan->swept.items[plan->swept.count++] = node->number;
        enter(finder, (struct tq_key){ time_ms, node->number }, node);
    }
    int64_t slots = 0;
    while (plan->sweep.count > 0 &&
           (slots < part->count_so_far || plan->sweep.items[0].key.major == finder->start_ms)) {
        finder->start_ms = plan->sweep.items[0].key.major;
        const struct tq_node *node = &cluster_of(plan)->nodes[tq_heap_pop(&plan->sweep)];
        int64_t node_slots = look_at(finder, node, part);
        slots += node_slots - plan->nodes[node->number].slots;
        plan->nodes[node->number].slots = node_slots;
        int64_t time_ms = next_change_ms(finder, node, part, before_ms);
        if (time_ms < before_ms)
            enter(finder, (struct tq_key){ time_ms, node->number }, node);
    }
    return slots >= part->count_so_far;
}

static void list_offers(struct finder *finder, const struct tq_part *part)
{
    struct tq_plan *plan = finder->plan;
    plan->sweep.count = 0;
    /* The last sweep was that of the smallest part, so it marked every node that any part
     * can use. */
    for (size_t i = 0; i < plan->swept.count; i++) {
        const struct tq_node *node = &cluster_of(plan)->nodes[plan->swept.items[i]];
        if (plan->nodes[node->number].slots > 0 && look_at(finder, node, part) > 0)
            enter(finder,
                  tq_cluster_key(cluster_of(plan), node->number, finder->offer.idle_millicores),
                  node);
    }
}

static bool next_offer_later(void *self, const struct tq_part *part, bool restart,
                             struct tq_offer *offer)
{
    struct finder *finder = self;
    struct tq_heap *offers = &finder->plan->sweep;
    if (restart)
        list_offers(finder, part);
    if (offers->count == 0 ||
        look_at(finder, &cluster_of(finder->plan)->nodes[tq_heap_pop(offers)], part) == 0)
        return false;
    *offer = finder->offer;
    return true;
}

static int64_t place_on_many_nodes(struct finder *finder, int64_t from_ms, int64_t before_ms)
{
    const tq_parts *parts = &finder->shape->parts;
    finder->start_ms = from_ms;
    for (size_t p = 0; p < parts->count;) {
        int64_t earlier_ms = finder->start_ms;
        if (!sweep(finder, &parts->items[p], before_ms))
            return TQ_NO_TIME;
        /* The earlier parts have yet to be tried at a later start. */
        p = p > 0 && finder->start_ms > earlier_ms ? 0 : p + 1;
    }
    struct tq_supply supply = { .self = finder, .next = next_offer_later };
    return tq_view_place_at(finder->plan->view, finder->job, finder->shape, finder->start_ms,
                            &supply)
               ? finder->start_ms
               : TQ_NO_TIME;
}

/* Whether the job can use a node only while nothing else is there. Without a life, whatever is
 * there holds some cores. */
static bool needs_empty_nodes(const struct finder *finder)
{
    const struct tq_part *part = finder->shape->parts.items;
    if (finder->shape->parts.count > 1)
        return false;
    if (part->exclusive)
        return true;
    for (const struct tq_node *node = usable_from(finder, 0); node;
         node = usable_from(finder, node->number + node->node_class->count))
        if (part->need.of[TQ_MILLICORES] < node->node_class->capacity.of[TQ_MILLICORES])
            return false;
    return !finder->plan->view->life;
}

static void list_empty_nodes(struct finder *finder)
{
    const struct tq_cluster *cluster = cluster_of(finder->plan);
    const struct tq_heap *found = &finder->plan->lulls.found;
    finder->plan->sweep.count = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct tq_node *node = &cluster->nodes[found->items[i].value];
        int64_t millicores = node->node_class->capacity.of[TQ_MILLICORES];
        enter(finder, tq_cluster_key(cluster, node->number, millicores), node);
    }
}

static bool next_empty_node(void *self, const struct tq_part *part, bool restart,
                            struct tq_offer *offer)
{
    (void)part;
    struct finder *finder = self;
    struct tq_heap *offers = &finder->plan->sweep;
    if (restart)
        list_empty_nodes(finder);
    if (offers->count == 0)
        return false;
    const struct tq_node *node = &cluster_of(finder->plan)->nodes[tq_heap_pop(offers)];
    tq_room_fill(finder->room, node->node_class);
    *offer = (struct tq_offer){ node->number, node->node_class, finder->room,
                                finder->room[TQ_MILLICORES] };
    return true;
}

static int64_t place_on_empty_nodes(struct finder *finder, int64_t from_ms, int64_t before_ms)
{
    struct tq_plan *plan = finder->plan;
    if (!tq_plan_update_lulls(plan))
        return TQ_NO_TIME;
    int64_t start_ms =
        tq_lulls_find(&plan->lulls, finder->shape, from_ms, finder->limit_ms, before_ms);
    struct tq_supply supply = { .self = finder, .next = next_empty_node };
    return start_ms < before_ms &&
                   tq_view_place_at(plan->view, finder->job, finder->shape, start_ms, &supply)
               ? start_ms
               : TQ_NO_TIME;
}

/* A tq_start_finder. */
static int64_t place_later(void *self, const struct tq_shape *shape, int64_t from_ms,
                           int64_t before_ms)
{
    struct finder *finder = self;
    finder->shape = shape;
    if (shape->node_count == 1)
        return place_on_one_node(finder, from_ms, before_ms);
    if (needs_empty_nodes(finder))
        return place_on_empty_nodes(finder, from_ms, before_ms);
    if (tq_shape_smallest_part(shape)->count_so_far > 1)
        return place_on_many_nodes(finder, from_ms, before_ms);
    struct tq_siting siting = { finder->plan->view, finder->job,
                                place_on_one_node(finder, from_ms, before_ms) };
    if (siting.start_ms == TQ_NO_TIME || tq_siting_is_plain(&siting))
        return siting.start_ms;
    return place_on_many_nodes(finder, siting.start_ms, siting.start_ms + 1);
}

int64_t tq_plan_place_later(struct tq_plan *plan, const struct tq_job *job, int64_t from_ms,
                            int64_t before_ms)
{
    struct finder finder;
    begin(&finder, plan, job);
    finder.limit_ms = tq_max(finder.limit_ms, plan->resolution_ms);
    if (plan->view->owes_cores)
        from_ms = tq_max(from_ms, tq_dues_soonest_ms(plan->view, job));
    return tq_calendar_earliest(&plan->view->calendar, job, from_ms, before_ms, place_later,
                                &finder);
}

/* A job seldom moves later, and on many nodes a search with an end is much the quicker. */
int64_t tq_plan_place_again(struct tq_plan *plan, const struct tq_job *job)
{
    int64_t from_ms = tq_plan_earliest_hope_ms(plan, job);
    if (job->start_ms >= from_ms && job->shape->node_count > 1) {
        int64_t start_ms = tq_plan_place_later(plan, job, from_ms, job->start_ms + 1);
        if (start_ms != TQ_NO_TIME)
            return start_ms;
        from_ms = job->start_ms + 1;
    }
    return tq_plan_place_later(plan, job, from_ms, INT64_MAX);
}
