/* Sets of nodes, and the placing of vnodes on them. */
#include "core/features.h"
#include "tests/core/twin_parts.h"

#define KEYS 8

/* A node's place in the order: by each key in turn, lowest first, and then as listed. */
struct rank {
    int64_t keys[KEYS];
};

twin_nodes twin_nodes_with(const struct twin *twin, const char *features)
{
    twin_nodes nodes = 0;
    for (int node = 0; node < twin->node_count; node++)
        nodes |= (twin_nodes)tq_features_match(features, twin->class_of[node]) << node;
    return nodes;
}

twin_nodes twin_nodes_in(const struct twin *twin, const struct tq_node_set *set)
{
    twin_nodes named = set->range_count ? 0 : ~0U;
    for (size_t i = 0; i < set->range_count; i++)
        for (uint32_t node = set->ranges[i].first; node < set->ranges[i].end; node++)
            named |= 1U << node;
    return named & twin_nodes_with(twin, set->features);
}

struct tq_resources twin_sum(const struct twin_amounts *amounts, twin_nodes nodes)
{
    struct tq_resources sum = { { 0 } };
    for (int node = 0; node < TWIN_NODES; node++)
        for (int r = 0; r < TQ_RESOURCE_COUNT && twin_has_node(nodes, node); r++)
            sum.of[r] += amounts->on[node][r];
    return sum;
}

void twin_subtract(struct twin_amounts *amounts, const struct twin_amounts *taken)
{
    for (int node = 0; node < TWIN_NODES; node++)
        for (int at = 0; at < TWIN_WIDTH; at++)
            amounts->on[node][at] -= taken->on[node][at];
}

/* The place in `room` of the fullest GPU that has `piece` left beside `held`, or 0. */
static int fullest_gpu(const int64_t *held, const int64_t *room, int64_t piece)
{
    int fullest = 0;
    for (int at = TQ_RESOURCE_COUNT; at < TWIN_WIDTH; at++)
        if (room[at] - held[at] >= piece &&
            (!fullest || room[at] - held[at] < room[fullest] - held[fullest]))
            fullest = at;
    return fullest;
}

/* Adds a vnode to what the job holds on a node that has `room`, or returns false. */
static bool add_vnode(int64_t *held, const int64_t *room, const struct tq_resources *need)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if ((held[r] += need->of[r]) > room[r])
            return false;
    int64_t piece = tq_min(need->of[TQ_MILLIGPUS], 1000);
    for (int64_t rest = need->of[TQ_MILLIGPUS]; rest > 0; rest -= piece) {
        int fullest = fullest_gpu(held, room, piece);
        if (!fullest)
            return false;
        held[fullest] += piece;
    }
    return true;
}

int twin_slots(const struct twin *twin, int node, const struct tq_resources *need)
{
    int64_t held[TWIN_WIDTH] = { 0 };
    int slots = 0;
    while (slots < TWIN_VNODES && add_vnode(held, twin->capacity.on[node], need))
        slots++;
    return slots;
}

static struct rank rank_of(const struct twin *twin, const struct twin_offer *offer, int node,
                           int64_t taken_millicores)
{
    static const int64_t nothing[TWIN_WIDTH];
    const struct tq_placement *placement = twin->policy.placement;
    const int64_t *size = twin->capacity.on[node];
    const int64_t *room = offer->room.on[node];
    int64_t unwanted = !twin_has_node(offer->preferred, node);
    int64_t idle = offer->idle.on[node][TQ_MILLICORES];
    if (placement == &tq_first_fit)
        return (struct rank){ { unwanted } };
    if (placement == &tq_spread)
        return (struct rank){ { unwanted, taken_millicores - idle } };
    if (placement == &tq_by_weight)
        return (struct rank){ { unwanted, twin->class_of[node]->weight, idle } };
    if (placement == &tq_last_available)
        return (struct rank){ { unwanted, offer->closes_ms[node], -node } };
    int64_t gpus = placement == &tq_gpu_pack ? offer->job->vnodes[0].of[TQ_MILLIGPUS] : 0;
    return (struct rank){ { unwanted, gpus % 1000 ? room[fullest_gpu(nothing, room, gpus)] : 0,
                            gpus ? room[TQ_MILLIGPUS] : 0, size[TQ_MILLIGPUS], size[TQ_MEMORY_MIB],
                            size[TQ_MILLICORES], idle } };
}

static bool goes_before(const struct rank *a, const struct rank *b)
{
    for (int i = 0; i < KEYS; i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i];
    return false;
}

static void fill_if_exclusive(const struct twin *twin, const struct twin_job *job,
                              struct twin_allocation *allocation)
{
    for (int node = 0; node < TWIN_NODES && job->request.exclusive; node++)
        for (int at = 0; at < TWIN_WIDTH && allocation->asked_millicores[node]; at++)
            allocation->held.on[node][at] = twin->capacity.on[node][at];
}

static bool may_use(const struct twin *twin, const struct twin_offer *offer, int node,
                    const struct twin_allocation *so_far)
{
    const struct tq_request *request = &offer->job->request;
    bool is_empty = offer->room.on[node][TQ_MILLICORES] == twin->capacity.on[node][TQ_MILLICORES];
    return twin_has_node(offer->open, node) && (is_empty || !request->exclusive) &&
           !(request->apart && so_far->asked_millicores[node]);
}

static bool leaves_room(const struct twin *twin, const struct twin_job *job,
                        struct twin_allocation taken, struct twin_offer guard)
{
    fill_if_exclusive(twin, job, &taken);
    twin_subtract(&guard.room, &taken.held);
    return twin_fits(twin, &guard);
}

static bool place_vnode(const struct twin *twin, const struct twin_offer *offer,
                        const struct twin_offer *guard, const struct tq_resources *need,
                        struct twin_allocation *so_far)
{
    bool has_best = false;
    struct rank best = { { 0 } };
    struct twin_allocation chosen = *so_far;
    for (int node = 0; node < twin->node_count; node++) {
        if (!may_use(twin, offer, node, so_far))
            continue;
        struct rank rank = rank_of(twin, offer, node, so_far->asked_millicores[node]);
        if (has_best && !goes_before(&rank, &best))
            continue;
        struct twin_allocation tried = *so_far;
        tried.asked_millicores[node] += need->of[TQ_MILLICORES];
        if (add_vnode(tried.held.on[node], offer->room.on[node], need) &&
            (!guard || leaves_room(twin, offer->job, tried, *guard))) {
            has_best = true;
            best = rank;
            chosen = tried;
        }
    }
    *so_far = chosen;
    return has_best;
}

bool twin_place(const struct twin *twin, const struct twin_offer *offer,
                const struct twin_offer *guard, struct twin_allocation *allocation)
{
    struct twin_allocation so_far = { 0 };
    for (int v = 0; v < offer->job->vnode_count; v++)
        if (!place_vnode(twin, offer, guard, &offer->job->vnodes[v], &so_far))
            return false;
    fill_if_exclusive(twin, offer->job, &so_far);
    *allocation = so_far;
    return true;
}

bool twin_fits(const struct twin *twin, const struct twin_offer *offer)
{
    struct twin_allocation unused;
    return twin_place(twin, offer, NULL, &unused);
}
