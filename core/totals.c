#include "core/totals.h"

#include <stdlib.h>

/* Like nodes that will share the totals. In a list, no group is larger than the one before it. */
struct group {
    struct tq_resources size;
    int64_t nodes;
    int64_t rank; /* what the list is sorted by */
    size_t listed_at;
};

struct groups {
    struct group *items;
    size_t count;
};

/* Every node gets `level` or all that it has, and the first `raised` nodes get a `step` more. */
struct share {
    int64_t level, step, raised;
};

static int64_t held_up_to(struct groups groups, int resource, int64_t step, int64_t level)
{
    int64_t held = 0;
    for (size_t i = 0; i < groups.count; i++) {
        int64_t each = tq_min(groups.items[i].size.of[resource] / step * step, level);
        held += groups.items[i].nodes * each;
    }
    return held;
}

/* False if the groups cannot hold the total. */
static bool find_share(struct groups groups, int resource, int64_t total, int64_t step,
                       struct share *share)
{
    if (held_up_to(groups, resource, step, total) < total)
        return false;
    int64_t low = 0; /* in steps: the highest level that holds less than the total */
    for (int64_t high = total / step; high - low > 1;) {
        int64_t middle = low + (high - low) / 2;
        if (held_up_to(groups, resource, step, middle * step) < total)
            low = middle;
        else
            high = middle;
    }
    int64_t rest = total - held_up_to(groups, resource, step, low * step);
    bool rounds_up = resource == TQ_MEMORY_MIB || resource == TQ_DISK_MIB;
    *share = rounds_up ? (struct share){ low + 1, step, 0 }
                       : (struct share){ low * step, step, rest / step };
    return true;
}

static bool find_shares(struct groups groups, const struct tq_request *request, int64_t nodes,
                        struct share shares[TQ_RESOURCE_COUNT])
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t total = request->total.of[r];
        bool is_whole = total % TQ_MILLI == 0 &&
                        (r == TQ_MILLIGPUS || (r == TQ_MILLICORES && total >= nodes * TQ_MILLI));
        shares[r] = (struct share){ request->each.of[r], 1, 0 };
        if (total && !find_share(groups, r, total, is_whole ? TQ_MILLI : 1, &shares[r]))
            return false;
    }
    return true;
}

/* The vnodes from number `first` on that get the same, up to number `end`. */
static struct tq_part part_from(const struct group *group, const struct share *shares,
                                int64_t first, int64_t end)
{
    struct tq_part part = { .count_so_far = end, .apart = true };
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        const struct share *share = &shares[r];
        part.need.of[r] = tq_min(share->level, group->size.of[r] / share->step * share->step);
        if (first < share->raised) {
            part.need.of[r] += share->step;
            part.count_so_far = tq_min(part.count_so_far, share->raised);
        }
    }
    part.count = part.count_so_far - first;
    return part;
}

static bool share_out(struct groups groups, const struct tq_request *request, int64_t nodes,
                      tq_parts *parts)
{
    struct share shares[TQ_RESOURCE_COUNT];
    if (!find_shares(groups, request, nodes, shares))
        return true;
    int64_t done = 0;
    for (size_t i = 0; i < groups.count; i++) {
        for (int64_t end = done + groups.items[i].nodes; done < end;) {
            struct tq_part part = part_from(&groups.items[i], shares, done, end);
            if (part.need.of[TQ_MILLICORES] == 0) {
                parts->count = 0;
                return true;
            }
            part.exclusive = request->exclusive;
            if (!TQ_PUSH(*parts, part))
                return false;
            done = part.count_so_far;
        }
    }
    return true;
}

bool tq_totals_share_evenly(const struct tq_request *request, int64_t nodes, tq_parts *parts)
{
    struct group boundless = { .nodes = nodes };
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        boundless.size.of[r] = TQ_MAX_AMOUNT;
    parts->count = 0;
    return nodes > TQ_MAX_NODES ||
           share_out((struct groups){ &boundless, 1 }, request, nodes, parts);
}

int64_t tq_totals_nodes_needed(const struct tq_request *request, const struct tq_resources *size)
{
    int64_t nodes = 1;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        if (request->total.of[r] <= 0)
            continue;
        if (size->of[r] == 0)
            return 0;
        nodes = tq_max(nodes, tq_divide_up(request->total.of[r], size->of[r]));
    }
    return nodes;
}

static int largest_first(const void *a, const void *b)
{
    const struct group *x = a;
    const struct group *y = b;
    if (x->rank != y->rank)
        return x->rank > y->rank ? -1 : 1;
    return (x->listed_at > y->listed_at) - (x->listed_at < y->listed_at);
}

/* Sizes are cut down to those before them, so that the parts will nest. */
static size_t list_groups(const struct tq_site *site, const struct tq_request *request,
                          enum tq_resource resource, struct group *groups)
{
    size_t count = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_resources *size = &site->classes[i].capacity;
        if (tq_room_covers(size->of, &request->each))
            groups[count++] =
                (struct group){ *size, site->classes[i].count, size->of[resource], i };
    }
    qsort(groups, count, sizeof *groups, largest_first);
    for (size_t i = 1; i < count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            groups[i].size.of[r] = tq_min(groups[i].size.of[r], groups[i - 1].size.of[r]);
    return count;
}

/* Returns 0 if all of them together are too small. */
static int64_t fewest_nodes(struct groups groups, struct tq_request rest)
{
    int64_t nodes = 0;
    for (size_t i = 0; i < groups.count; i++) {
        const struct group *group = &groups.items[i];
        int64_t needed = tq_totals_nodes_needed(&rest, &group->size);
        if (needed > 0 && needed <= group->nodes)
            return nodes + needed;
        nodes += group->nodes;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            rest.total.of[r] -= group->nodes * group->size.of[r];
    }
    return 0;
}

/* False if there are fewer than `nodes`. */
static bool keep_first_nodes(struct groups *groups, int64_t nodes)
{
    size_t kept = 0;
    for (; kept < groups->count && nodes > 0; kept++) {
        groups->items[kept].nodes = tq_min(groups->items[kept].nodes, nodes);
        nodes -= groups->items[kept].nodes;
    }
    groups->count = kept;
    return nodes == 0;
}

bool tq_totals_share_by_size(const struct tq_site *site, const struct tq_request *request,
                             int64_t nodes, enum tq_resource resource, tq_parts *parts)
{
    struct groups groups = { .items = calloc(site->class_count, sizeof *groups.items) };
    if (!groups.items)
        return false;
    groups.count = list_groups(site, request, resource, groups.items);
    if (nodes == 0)
        nodes = fewest_nodes(groups, *request);
    parts->count = 0;
    bool had_memory = !keep_first_nodes(&groups, nodes) || share_out(groups, request, nodes, parts);
    free(groups.items);
    return had_memory;
}
