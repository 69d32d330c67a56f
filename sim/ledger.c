#include "sim/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "core/features.h"

bool tq_ledger_init(struct tq_ledger *ledger, const struct tq_site *site)
{
    *ledger = (struct tq_ledger){ .site = site, .capacity = tq_site_capacity(site) };
    ledger->nodes = calloc(tq_site_node_count(site), sizeof *ledger->nodes);
    for (size_t i = 0; ledger->nodes && i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        for (uint32_t n = 0; n < node_class->count; n++) {
            int64_t *room = calloc(tq_room_width(node_class), sizeof *room);
            if (!room)
                return false;
            tq_room_fill(room, node_class);
            bool is_elastic = n >= node_class->count - node_class->elastic_count;
            ledger->nodes[ledger->node_count++] =
                (struct tq_ledger_node){ .node_class = node_class,
                                         .room = room,
                                         .power = is_elastic ? TQ_POWER_OFF : TQ_POWER_ON,
                                         .is_elastic = is_elastic };
        }
    }
    return ledger->nodes != NULL;
}

void tq_ledger_free(struct tq_ledger *ledger)
{
    for (size_t i = 0; i < ledger->node_count; i++)
        free(ledger->nodes[i].room);
    free(ledger->nodes);
}

void tq_ledger_regroup(struct tq_ledger *ledger, const struct tq_site *site)
{
    struct tq_ledger_node *node = ledger->nodes;
    ledger->site = site;
    for (size_t i = 0; i < site->class_count; i++)
        for (uint32_t n = 0; n < site->classes[i].count; n++)
            node++->node_class = &site->classes[i];
}

static void mark_set(struct tq_ledger *ledger, const struct tq_node_set *set,
                     void (*mark)(struct tq_ledger_node *node))
{
    const struct tq_node_range all = { 0, (uint32_t)ledger->node_count };
    const struct tq_node_range *ranges = set->range_count ? set->ranges : &all;
    const struct tq_node_class *matched = NULL;
    bool matches = false;
    for (size_t i = 0; i == 0 || i < set->range_count; i++) {
        for (size_t n = ranges[i].first; n < ranges[i].end && n < ledger->node_count; n++) {
            struct tq_ledger_node *node = &ledger->nodes[n];
            if (node->node_class != matched)
                matches = tq_features_match(set->features, matched = node->node_class);
            if (matches)
                mark(node);
        }
    }
}

bool tq_ledger_set_has(const struct tq_ledger *ledger, const struct tq_node_set *set, uint32_t node)
{
    bool is_in_range = set->range_count == 0;
    for (size_t i = 0; i < set->range_count; i++)
        is_in_range |= node >= set->ranges[i].first && node < set->ranges[i].end;
    return is_in_range && tq_features_match(set->features, ledger->nodes[node].node_class);
}

static void mark_inside(struct tq_ledger_node *node)
{
    node->is_outside = false;
}

static void mark_reserved(struct tq_ledger_node *node)
{
    node->is_reserved = true;
}

void tq_ledger_allow_only(struct tq_ledger *ledger, const struct tq_node_set *set)
{
    for (struct tq_ledger_node *node = ledger->nodes; node < ledger->nodes + ledger->node_count;
         node++) {
        node->is_outside = true;
        node->is_elsewhere = node->is_kept_back = node->is_reserved = false;
    }
    mark_set(ledger, set, mark_inside);
}

void tq_ledger_allow_location(struct tq_ledger *ledger, const char *location)
{
    for (struct tq_ledger_node *node = ledger->nodes; node < ledger->nodes + ledger->node_count;
         node++)
        node->is_elsewhere =
            !node->node_class->location || strcmp(node->node_class->location, location) != 0;
}

void tq_ledger_allow_kept(struct tq_ledger *ledger, enum tq_kept_use use)
{
    for (struct tq_ledger_node *node = ledger->nodes; node < ledger->nodes + ledger->node_count;
         node++) {
        bool has_gpus = tq_device_count(node->node_class) > 0;
        node->is_kept_back = node->node_class->is_kept &&
                             use < (has_gpus ? TQ_KEPT_USE_ALL : TQ_KEPT_USE_WITHOUT_GPUS);
    }
}

void tq_ledger_reserve(struct tq_ledger *ledger, const struct tq_node_set *set)
{
    mark_set(ledger, set, mark_reserved);
}

/* NULL if it is not barred. */
static const char *bar_of(const struct tq_ledger_node *node)
{
    if (node->is_outside)
        return "a node is not one of its queue's";
    if (node->is_elsewhere)
        return "a node is in another location than its job";
    if (node->is_kept_back)
        return "it took a kept node, and could run without";
    return node->is_reserved ? "a node is in a reservation that does not admit it" : NULL;
}

static bool is_scheduled(const struct tq_ledger *ledger, int resource)
{
    return resource == TQ_MILLIGPUS || ledger->capacity.of[resource] > 0;
}

static const char *amount_fault(const struct tq_ledger *ledger, const struct tq_request *request,
                                const struct tq_run *run)
{
    const struct tq_resources *capacity = &ledger->nodes[run->node].node_class->capacity;
    if (request->each.of[TQ_MILLICORES] && run->vnode_millicores != request->each.of[TQ_MILLICORES])
        return "its vnodes have other cores than it asked for";
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t asked = is_scheduled(ledger, r) ? run->vnodes * request->each.of[r] : 0;
        if (request->exclusive ? run->held.of[r] != capacity->of[r] || asked > capacity->of[r]
                               : run->held.of[r] != asked && !request->total.of[r])
            return "it holds other amounts than it asked for";
    }
    return NULL;
}

static const char *take_run(struct tq_ledger *ledger, const struct tq_request *request,
                            const struct tq_run *run)
{
    const struct tq_ledger_node *node = &ledger->nodes[run->node];
    size_t device_count = tq_device_count(node->node_class);
    if (request && !tq_features_match(request->features, node->node_class))
        return "a node lacks its features";
    if (bar_of(node))
        return bar_of(node);
    if (device_count < TQ_MAX_GPUS_PER_NODE && run->devices >> device_count)
        return "it was put on a GPU that the node does not have";
    tq_room_apply(node->room, run, TQ_TAKE);
    ledger->taken_millicores += run->held.of[TQ_MILLICORES];
    int64_t free_on_devices = 0;
    for (size_t at = 0; at < tq_room_width(node->node_class); at++) {
        if (node->room[at] < 0)
            return "a node is over-allocated";
        free_on_devices += at >= TQ_RESOURCE_COUNT ? node->room[at] : 0;
    }
    if (free_on_devices != node->room[TQ_MILLIGPUS])
        return "its GPUs do not lie on its devices";
    return request ? amount_fault(ledger, request, run) : NULL;
}

/* Memory and disk are rounded up on each node, and an exclusive job holds more than it
 * asked for. */
static bool has_its_totals(const struct tq_ledger *ledger, const struct tq_request *request,
                           const struct tq_run *runs, size_t run_count)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t sum = 0;
        for (size_t i = 0; i < run_count; i++)
            sum +=
                r == TQ_MILLICORES ? runs[i].vnodes * runs[i].vnode_millicores : runs[i].held.of[r];
        int64_t total = is_scheduled(ledger, r) ? request->total.of[r] : 0;
        bool is_exact = r == TQ_MILLICORES || (r == TQ_MILLIGPUS && !request->exclusive);
        if (total && (is_exact ? sum != total : sum < total))
            return false;
    }
    return true;
}

const char *tq_ledger_take(struct tq_ledger *ledger, const struct tq_request *request,
                           const struct tq_run *runs, size_t run_count)
{
    bool apart = request && (request->apart || tq_request_has_total(request));
    size_t vnodes = 0;
    for (size_t i = 0; i < run_count; i++) {
        const char *fault = take_run(ledger, request, &runs[i]);
        if (fault)
            return fault;
        if (i > 0 && runs[i].node < runs[i - 1].node)
            return "its nodes are out of order";
        if (apart && (runs[i].vnodes > 1 || (i > 0 && runs[i].node == runs[i - 1].node)))
            return "vnodes that should be apart share a node";
        vnodes += runs[i].vnodes;
    }
    if (!request)
        return NULL;
    if (request->vnodes && vnodes != request->vnodes)
        return "it has another number of vnodes than it asked for";
    return has_its_totals(ledger, request, runs, run_count) ? NULL : "its totals do not add up";
}

void tq_ledger_give(struct tq_ledger *ledger, const struct tq_run *runs, size_t run_count)
{
    for (size_t i = 0; i < run_count; i++) {
        tq_room_apply(ledger->nodes[runs[i].node].room, &runs[i], TQ_GIVE);
        ledger->taken_millicores -= runs[i].held.of[TQ_MILLICORES];
    }
}

bool tq_ledger_move_cores(struct tq_ledger *ledger, const struct tq_run *runs, size_t run_count,
                          enum tq_direction direction)
{
    bool fits = true;
    for (size_t i = 0; i < run_count; i++) {
        int64_t *idle = &ledger->nodes[runs[i].node].room[TQ_MILLICORES];
        *idle += direction * runs[i].held.of[TQ_MILLICORES];
        ledger->taken_millicores -= direction * runs[i].held.of[TQ_MILLICORES];
        fits &= *idle >= 0;
    }
    return fits;
}

bool tq_ledger_can_count(const struct tq_request *request)
{
    int64_t milligpus = request->each.of[TQ_MILLIGPUS];
    return !tq_request_has_total(request) && (milligpus < TQ_MILLI || milligpus % TQ_MILLI == 0);
}

static struct tq_part part_of(const struct tq_ledger *ledger, const struct tq_request *request)
{
    struct tq_part part = { request->each, .apart = request->apart,
                            .exclusive = request->exclusive };
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        part.need.of[r] *= is_scheduled(ledger, r);
    return part;
}

int64_t tq_ledger_slots(const struct tq_ledger *ledger, const struct tq_request *request,
                        enum tq_ledger_view view)
{
    struct tq_part part = part_of(ledger, request);
    int64_t slots = 0;
    const struct tq_ledger_node *nodes = ledger->nodes;
    for (size_t i = 0; i < ledger->site->class_count; nodes += ledger->site->classes[i++].count) {
        const struct tq_node_class *node_class = &ledger->site->classes[i];
        if (!tq_features_match(request->features, node_class))
            continue;
        int64_t empty_slots = tq_class_slots(node_class, &part);
        for (uint32_t n = 0; empty_slots > 0 && n < node_class->count; n++)
            if (!bar_of(&nodes[n]) && (view == TQ_ALL_EMPTY || tq_ledger_node_is_up(&nodes[n])))
                slots +=
                    view == TQ_NOW ? tq_room_slots(nodes[n].room, node_class, &part) : empty_slots;
    }
    return slots;
}

/* The most slots below `ceiling` that an empty node has, and how many nodes have them. */
static int64_t next_largest(const struct tq_ledger *ledger, const struct tq_request *request,
                            int64_t ceiling, int64_t *count, struct tq_resources *smallest)
{
    struct tq_part part = part_of(ledger, request);
    int64_t largest = 0;
    const struct tq_ledger_node *nodes = ledger->nodes;
    for (size_t i = 0; i < ledger->site->class_count; nodes += ledger->site->classes[i++].count) {
        const struct tq_node_class *node_class = &ledger->site->classes[i];
        int64_t slots = tq_class_slots(node_class, &part);
        int64_t usable = 0;
        for (uint32_t n = 0; n < node_class->count; n++)
            usable += !bar_of(&nodes[n]);
        if (slots == 0 || usable == 0 || !tq_features_match(request->features, node_class))
            continue;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            smallest->of[r] = tq_min(smallest->of[r], node_class->capacity.of[r]);
        if (slots < ceiling && slots >= largest) {
            *count = usable + (slots == largest ? *count : 0);
            largest = slots;
        }
    }
    return largest;
}

int64_t tq_ledger_fewest_nodes(const struct tq_ledger *ledger, const struct tq_request *request,
                               struct tq_resources *smallest)
{
    int64_t nodes = 0, count = 0, slots = INT64_MAX;
    *smallest = ledger->capacity;
    for (int64_t rest = request->vnodes;
         rest > 0 && (slots = next_largest(ledger, request, slots, &count, smallest));) {
        int64_t taken = tq_min(count, tq_divide_up(rest, slots));
        nodes += taken;
        rest -= taken * slots;
    }
    return nodes;
}

int64_t tq_ledger_suppose(struct tq_ledger *ledger, const struct tq_request *request,
                          const struct tq_run *runs, size_t run_count, enum tq_direction direction)
{
    struct tq_part part = part_of(ledger, request);
    int64_t change = 0;
    for (size_t i = 0; i < run_count; i++) {
        const struct tq_ledger_node *node = &ledger->nodes[runs[i].node];
        int64_t before = tq_room_slots(node->room, node->node_class, &part);
        tq_room_apply(node->room, &runs[i], direction);
        if (!bar_of(node) && tq_ledger_node_is_up(node) &&
            tq_features_match(request->features, node->node_class))
            change += tq_room_slots(node->room, node->node_class, &part) - before;
    }
    return change;
}
