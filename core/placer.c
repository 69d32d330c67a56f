#include "core/placer.h"

#include <stdlib.h>
#include <string.h>

/* The placing of one part. */
struct placing {
    struct tq_placer *placer;
    const struct tq_shape *shape;
    const struct tq_part *part;
    const struct tq_supply *supply;
    const struct tq_node *last_indexed;
    bool started;
    size_t earlier_runs; /* those of earlier parts, whose nodes are taken */
    int64_t unplaced;
    bool is_costed; /* the offers have been drawn, and those of `cost` are being served */
    int64_t cost;
    uint64_t spurned; /* a digest of the classes whose empty nodes will take nothing */
};

bool tq_runs_use_node(const struct tq_run *runs, size_t count, uint32_t node)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (runs[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && runs[low].node == node;
}

static bool draw(struct placing *placing, struct tq_offer *offer)
{
    const struct tq_supply *supply = placing->supply;
    bool restart = !placing->started;
    placing->started = true;
    if (supply->next)
        return supply->next(supply->self, placing->part, restart, offer);
    placing->last_indexed =
        tq_cluster_next_fit_but(placing->placer->cluster, placing->shape, placing->part,
                                placing->last_indexed, placing->spurned);
    if (placing->last_indexed)
        *offer = tq_node_offer(placing->last_indexed);
    return placing->last_indexed != NULL;
}

static struct tq_open_node *open_node_at(struct tq_open_nodes *open, size_t index)
{
    struct tq_open_node *node = &open->nodes.items[index];
    node->offer.room = open->rooms.items + node->room_at;
    return node;
}

static bool next_offer(struct placing *placing, struct tq_offer *offer)
{
    if (placing->is_costed) {
        struct tq_open_nodes *costed = &placing->placer->costed;
        if (costed->by_key.count == 0 || costed->by_key.items[0].key.major != placing->cost)
            return false;
        *offer = open_node_at(costed, tq_heap_pop(&costed->by_key))->offer;
        return true;
    }
    const struct tq_placer *placer = placing->placer;
    while (draw(placing, offer))
        if (!tq_runs_use_node(placer->runs.items, placing->earlier_runs, offer->node) &&
            (placing->shape != placer->narrowed ||
             tq_shape_can_use(placing->shape, placer->cluster->nodes[offer->node].class_index)))
            return true;
    return false;
}

static void spurn_its_like(struct placing *placing, const struct tq_offer *offer)
{
    const struct tq_cluster *cluster = placing->placer->cluster;
    /* With more classes, a digest does not tell them apart. */
    if (placing->supply->spurns_alike && cluster->site->class_count <= 64)
        placing->spurned |= cluster->nodes[offer->node].own.empty_classes;
}

/* Returns how many vnodes the node has afterwards. */
static int64_t give(struct placing *placing, const struct tq_offer *offer, int64_t taken,
                    int64_t wanted)
{
    const struct tq_supply *supply = placing->supply;
    wanted = tq_min(wanted, taken + placing->unplaced);
    if (supply->allow)
        wanted = supply->allow(supply->self, offer, placing->part, taken, wanted);
    if (wanted == 0)
        spurn_its_like(placing, offer);
    placing->unplaced -= wanted - taken;
    return wanted;
}

static bool had_memory(struct tq_placer *placer, bool succeeded)
{
    placer->out_of_memory |= !succeeded;
    return succeeded;
}

static bool add_runs(struct placing *placing, const struct tq_offer *offer, int64_t vnodes)
{
    tq_runs *runs = &placing->placer->runs;
    if (!had_memory(placing->placer, TQ_RESERVE(*runs, runs->count + TQ_MAX_GPUS_PER_NODE)))
        return false;
    if (vnodes > 0)
        runs->count += tq_offer_runs(offer, placing->part, vnodes, runs->items + runs->count);
    return true;
}

static bool fill_each_node(struct placing *placing)
{
    struct tq_offer offer;
    while (placing->unplaced > 0 && next_offer(placing, &offer)) {
        int64_t slots = tq_room_slots(offer.room, offer.node_class, placing->part);
        if (!add_runs(placing, &offer, give(placing, &offer, 0, slots)))
            return false;
    }
    return placing->unplaced == 0;
}

static bool queue_open_node(struct placing *placing, size_t index)
{
    struct tq_placer *placer = placing->placer;
    const struct tq_open_node *node = &placer->open.nodes.items[index];
    int64_t idle =
        node->offer.idle_millicores - node->taken * placing->part->need.of[TQ_MILLICORES];
    struct tq_key key = tq_cluster_key(placer->cluster, node->offer.node, idle);
    return had_memory(placer, tq_heap_push(&placer->open.by_key, key, index));
}

static bool keep_offer(struct placing *placing, struct tq_open_nodes *open,
                       const struct tq_offer *offer)
{
    size_t width = tq_room_width(offer->node_class);
    struct tq_open_node node = { *offer, open->rooms.count,
                                 tq_room_slots(offer->room, offer->node_class, placing->part), 0 };
    if (!had_memory(placing->placer, TQ_RESERVE(open->rooms, open->rooms.count + width) &&
                                         TQ_PUSH(open->nodes, node)))
        return false;
    memcpy(open->rooms.items + node.room_at, offer->room, width * sizeof *offer->room);
    open->rooms.count += width;
    return true;
}

static bool open_node(struct placing *placing, const struct tq_offer *offer)
{
    struct tq_open_nodes *open = &placing->placer->open;
    return keep_offer(placing, open, offer) && queue_open_node(placing, open->nodes.count - 1);
}

static void clear(struct tq_open_nodes *open)
{
    open->nodes.count = open->rooms.count = open->by_key.count = 0;
}

/* For orders in which a node falls behind as it fills. The heap always holds one node that has not
 * yet been tried, the first of those, so its top is the first of all. */
static bool deal_in_turn(struct placing *placing)
{
    struct tq_open_nodes *open = &placing->placer->open;
    clear(open);
    struct tq_offer offer;
    if (!next_offer(placing, &offer) || !open_node(placing, &offer))
        return false;
    while (placing->unplaced > 0 && open->by_key.count > 0) {
        size_t index = tq_heap_pop(&open->by_key);
        if (open->nodes.items[index].taken == 0 && next_offer(placing, &offer) &&
            !open_node(placing, &offer))
            return false;
        struct tq_open_node *node = open_node_at(open, index);
        int64_t wanted = open->by_key.count > 0 ? node->taken + 1 : node->slots;
        node->taken = give(placing, &node->offer, node->taken, wanted);
        if (node->taken == wanted && wanted < node->slots && !queue_open_node(placing, index))
            return false;
    }
    for (size_t i = 0; i < open->nodes.count; i++)
        if (!add_runs(placing, &open_node_at(open, i)->offer, open->nodes.items[i].taken))
            return false;
    return placing->unplaced == 0;
}

static bool place_part(struct placing *placing)
{
    bool fills = placing->part->apart || placing->placer->cluster->placement->packs;
    return fills ? fill_each_node(placing) : deal_in_turn(placing);
}

/* Draws every offer, and then places on those of one cost at a time. */
static bool place_part_by_cost(struct placing *placing)
{
    const struct tq_supply *supply = placing->supply;
    struct tq_placer *placer = placing->placer;
    struct tq_open_nodes *costed = &placer->costed;
    clear(costed);
    for (struct tq_offer offer; next_offer(placing, &offer);) {
        size_t index = costed->nodes.count;
        struct tq_key key = { supply->cost(supply->cost_self, &offer), (int64_t)index };
        if (!keep_offer(placing, costed, &offer) ||
            !had_memory(placer, tq_heap_push(&costed->by_key, key, index)))
            return false;
    }
    placing->is_costed = true;
    while (costed->by_key.count > 0 && !placer->out_of_memory) {
        placing->cost = costed->by_key.items[0].key.major;
        if (place_part(placing))
            return true;
    }
    return false;
}

static bool place_part_anywhere(struct placing *placing)
{
    return placing->supply->cost ? place_part_by_cost(placing) : place_part(placing);
}

/* Goes over the preferred classes, and then afresh over the rest. */
static bool place_part_by_preference(const struct placing *whole)
{
    struct tq_placer *placer = whole->placer;
    const struct tq_site *site = placer->cluster->site;
    if (!placer->narrowed && !had_memory(placer, (placer->narrowed = tq_shape_create_blank(site))))
        return false;
    int64_t unplaced = whole->unplaced;
    for (int is_rest = 0; is_rest <= 1 && unplaced > 0 && !placer->out_of_memory; is_rest++) {
        struct placing placing = *whole;
        tq_shape_copy(placer->narrowed, whole->shape, site);
        tq_shape_narrow(placer->narrowed, site, whole->supply->preferred, !is_rest);
        placing.shape = placer->narrowed;
        placing.unplaced = unplaced;
        place_part_anywhere(&placing);
        unplaced = placing.unplaced;
    }
    return unplaced == 0 && !placer->out_of_memory;
}

static int by_node(const void *a, const void *b)
{
    const struct tq_run *x = a;
    const struct tq_run *y = b;
    if (x->node != y->node)
        return x->node < y->node ? -1 : 1;
    return (x->devices > y->devices) - (x->devices < y->devices);
}

static void sort_runs(tq_runs *runs)
{
    for (size_t i = 1; i < runs->count; i++) {
        if (by_node(&runs->items[i - 1], &runs->items[i]) > 0) {
            qsort(runs->items, runs->count, sizeof *runs->items, by_node);
            return;
        }
    }
}

__attribute__((noinline)) static bool
place_parts(struct tq_placer *placer, const struct tq_shape *shape, const struct tq_supply *supply)
{
    for (size_t p = 0; p < shape->parts.count; p++) {
        const struct tq_part *part = &shape->parts.items[p];
        struct placing placing = { .placer = placer,
                                   .shape = shape,
                                   .part = part,
                                   .supply = supply,
                                   .earlier_runs = placer->runs.count,
                                   .unplaced = part->count };
        if (!(supply->preferred ? place_part_by_preference(&placing)
                                : place_part_anywhere(&placing)))
            return false;
        sort_runs(&placer->runs);
    }
    return true;
}

/* With one node there is no order to follow. */
static bool place_on_lone_node(struct tq_placer *placer, const struct tq_shape *shape,
                               const struct tq_supply *supply)
{
    const struct tq_node *node = placer->cluster->nodes;
    const struct tq_part *part = shape->parts.items;
    int64_t vnodes = tq_min(part->count, tq_room_slots(node->room, node->node_class, part));
    if (vnodes == 0 || !tq_shape_can_use(shape, node->class_index))
        return false;
    struct tq_offer offer = tq_node_offer(node);
    if (supply->allow)
        vnodes = supply->allow(supply->self, &offer, part, 0, vnodes);
    if (vnodes == 0 || !had_memory(placer, TQ_RESERVE(placer->runs, TQ_MAX_GPUS_PER_NODE)))
        return false;
    placer->runs.count = tq_offer_runs(&offer, part, vnodes, placer->runs.items);
    if (TQ_SELDOM(placer->runs.count > 1))
        sort_runs(&placer->runs);
    return vnodes == part->count;
}

bool tq_place(struct tq_placer *placer, const struct tq_shape *shape,
              const struct tq_supply *supply)
{
    placer->runs.count = 0;
    return placer->cluster->node_count == 1 && shape->parts.count == 1 && !supply->next &&
                   !supply->cost
               ? place_on_lone_node(placer, shape, supply)
               : place_parts(placer, shape, supply);
}

static void free_open_nodes(struct tq_open_nodes *open)
{
    free(open->nodes.items);
    free(open->rooms.items);
    free(open->by_key.items);
}

void tq_placer_free(struct tq_placer *placer)
{
    free(placer->runs.items);
    free(placer->narrowed);
    free_open_nodes(&placer->open);
    free_open_nodes(&placer->costed);
}
