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
    placing->last_indexed = tq_cluster_next_fit(placing->placer->cluster, placing->shape,
                                                placing->part, placing->last_indexed);
    if (placing->last_indexed)
        *offer = tq_node_offer(placing->last_indexed);
    return placing->last_indexed != NULL;
}

static bool next_offer(struct placing *placing, struct tq_offer *offer)
{
    while (draw(placing, offer))
        if (!tq_runs_use_node(placing->placer->runs.items, placing->earlier_runs, offer->node))
            return true;
    return false;
}

/* Returns how many vnodes the node has afterwards. */
static int64_t give(struct placing *placing, const struct tq_offer *offer, int64_t taken,
                    int64_t wanted)
{
    const struct tq_supply *supply = placing->supply;
    wanted = tq_min(wanted, taken + placing->unplaced);
    if (supply->allow)
        wanted = supply->allow(supply->self, offer, placing->part, taken, wanted);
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
    const struct tq_open_node *open = &placer->open.items[index];
    int64_t idle =
        open->offer.idle_millicores - open->taken * placing->part->need.of[TQ_MILLICORES];
    struct tq_key key = tq_cluster_key(placer->cluster, open->offer.node, idle);
    return had_memory(placer, tq_heap_push(&placer->open_by_key, key, index));
}

static bool open_node(struct placing *placing, const struct tq_offer *offer)
{
    struct tq_placer *placer = placing->placer;
    size_t width = tq_room_width(offer->node_class);
    struct tq_open_node open = { *offer, placer->rooms.count,
                                 tq_room_slots(offer->room, offer->node_class, placing->part), 0 };
    if (!had_memory(placer, TQ_RESERVE(placer->rooms, placer->rooms.count + width) &&
                                TQ_PUSH(placer->open, open)))
        return false;
    memcpy(placer->rooms.items + open.room_at, offer->room, width * sizeof *offer->room);
    placer->rooms.count += width;
    return queue_open_node(placing, placer->open.count - 1);
}

static struct tq_open_node *open_node_at(struct tq_placer *placer, size_t index)
{
    struct tq_open_node *open = &placer->open.items[index];
    open->offer.room = placer->rooms.items + open->room_at;
    return open;
}

/* For orders in which a node falls behind as it fills. The heap always holds one node that has not
 * yet been tried, the first of those, so its top is the first of all. */
static bool deal_in_turn(struct placing *placing)
{
    struct tq_placer *placer = placing->placer;
    placer->open.count = placer->rooms.count = placer->open_by_key.count = 0;
    struct tq_offer offer;
    if (!next_offer(placing, &offer) || !open_node(placing, &offer))
        return false;
    while (placing->unplaced > 0 && placer->open_by_key.count > 0) {
        size_t index = tq_heap_pop(&placer->open_by_key);
        if (placer->open.items[index].taken == 0 && next_offer(placing, &offer) &&
            !open_node(placing, &offer))
            return false;
        struct tq_open_node *open = open_node_at(placer, index);
        int64_t wanted = placer->open_by_key.count > 0 ? open->taken + 1 : open->slots;
        open->taken = give(placing, &open->offer, open->taken, wanted);
        if (open->taken == wanted && wanted < open->slots && !queue_open_node(placing, index))
            return false;
    }
    for (size_t i = 0; i < placer->open.count && placing->unplaced == 0; i++)
        if (!add_runs(placing, &open_node_at(placer, i)->offer, placer->open.items[i].taken))
            return false;
    return placing->unplaced == 0;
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

bool tq_place(struct tq_placer *placer, const struct tq_shape *shape,
              const struct tq_supply *supply)
{
    placer->runs.count = 0;
    for (size_t p = 0; p < shape->parts.count; p++) {
        const struct tq_part *part = &shape->parts.items[p];
        struct placing placing = { .placer = placer,
                                   .shape = shape,
                                   .part = part,
                                   .supply = supply,
                                   .earlier_runs = placer->runs.count,
                                   .unplaced = part->count };
        bool fills = part->apart || placer->cluster->placement->packs;
        if (!(fills ? fill_each_node(&placing) : deal_in_turn(&placing)))
            return false;
        sort_runs(&placer->runs);
    }
    return true;
}

void tq_placer_free(struct tq_placer *placer)
{
    free(placer->runs.items);
    free(placer->open.items);
    free(placer->rooms.items);
    free(placer->open_by_key.items);
}
