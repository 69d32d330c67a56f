#include "core/parts.h"

#include "core/node_set.h"
#include "core/totals.h"

static bool splits_a_gpu(int64_t milligpus)
{
    return milligpus > TQ_MILLI && milligpus % TQ_MILLI != 0;
}

bool tq_parts_fit_when_empty(const struct tq_site *site, const uint64_t *classes,
                             const tq_parts *parts)
{
    for (size_t p = 0; p < parts->count; p++) {
        const struct tq_part *part = &parts->items[p];
        int64_t slots = 0;
        for (size_t i = 0; i < site->class_count && slots < part->count_so_far; i++)
            if (!classes || tq_has_class(classes, i))
                slots += site->classes[i].count * tq_class_slots(&site->classes[i], part);
        if (slots < part->count_so_far || splits_a_gpu(part->need.of[TQ_MILLIGPUS]))
            return false;
    }
    return parts->count > 0;
}

static enum tq_resolution judge(const struct tq_site *site, bool had_memory, const tq_parts *parts)
{
    if (!had_memory)
        return TQ_NO_MEMORY;
    return tq_parts_fit_when_empty(site, NULL, parts) ? TQ_RESOLVED : TQ_REJECTED;
}

/* Evenly if that can ever run, since it ties the job to the largest nodes least. */
static enum tq_resolution share_over(const struct tq_site *site, const struct tq_request *request,
                                     int64_t nodes, tq_parts *parts)
{
    enum tq_resolution result = judge(site, tq_totals_share_evenly(request, nodes, parts), parts);
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT && result == TQ_REJECTED; r++)
        if (request->total.of[r])
            result = judge(site, tq_totals_share_by_size(site, request, nodes, r, parts), parts);
    return result;
}

static enum tq_resolution share_over_fewest(const struct tq_site *site,
                                            const struct tq_request *request, tq_parts *parts)
{
    int64_t fewest = INT64_MAX;
    /* Tries the largest nodes by each resource, then nodes as large as each class's. */
    for (size_t way = 0; way < TQ_RESOURCE_COUNT + site->class_count; way++) {
        bool had_memory = true;
        parts->count = 0;
        if (way >= TQ_RESOURCE_COUNT) {
            const struct tq_resources *size = &site->classes[way - TQ_RESOURCE_COUNT].capacity;
            int64_t nodes = tq_totals_nodes_needed(request, size);
            if (nodes > 0 && nodes < fewest)
                had_memory = tq_totals_share_evenly(request, nodes, parts);
        } else if (request->total.of[way]) {
            had_memory = tq_totals_share_by_size(site, request, 0, (enum tq_resource)way, parts);
        }
        if (!had_memory)
            return TQ_NO_MEMORY;
        if (tq_parts_fit_when_empty(site, NULL, parts))
            fewest = tq_min(fewest, parts->items[parts->count - 1].count_so_far);
    }
    return fewest == INT64_MAX ? TQ_REJECTED : share_over(site, request, fewest, parts);
}

static bool lacks(const struct tq_site *site, const struct tq_request *request,
                  enum tq_resource resource)
{
    int64_t largest = 0;
    for (size_t i = 0; i < site->class_count; i++)
        largest = tq_max(largest, site->classes[i].capacity.of[resource]);
    int64_t total = request->total.of[resource];
    return request->each.of[resource] > largest ||
           (request->vnodes > 0 && tq_divide_up(total, request->vnodes) > largest) ||
           tq_request_amount(request, resource) > tq_site_capacity(site).of[resource];
}

static enum tq_reason why_not(const struct tq_site *site, const struct tq_request *request)
{
    static const enum tq_reason too_much[] = { TQ_REASON_TOO_MANY_CORES, TQ_REASON_TOO_MUCH_MEMORY,
                                               TQ_REASON_TOO_MUCH_DISK, TQ_REASON_TOO_MANY_GPUS };
    if (splits_a_gpu(request->each.of[TQ_MILLIGPUS]) ||
        splits_a_gpu(request->total.of[TQ_MILLIGPUS]))
        return TQ_REASON_SPLIT_GPU;
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (lacks(site, request, r))
            return too_much[r];
    for (size_t i = 0; i < site->class_count; i++)
        if (tq_room_covers(site->classes[i].capacity.of, &request->each))
            return TQ_REASON_TOO_FEW_NODES;
    return TQ_REASON_NO_SUCH_NODE;
}

enum tq_resolution tq_parts_resolve(const struct tq_site *site, const struct tq_request *request,
                                    tq_parts *parts, enum tq_reason *rejection)
{
    if (site->class_count == 0) {
        *rejection = TQ_REASON_NO_SUCH_FEATURES;
        return TQ_REJECTED;
    }
    enum tq_resolution result;
    if (!tq_request_has_total(request)) {
        /* Calling a lone vnode `apart` saves counting more than one slot a node. */
        struct tq_part part = { request->each, request->vnodes, request->vnodes,
                                request->apart || request->vnodes == 1, request->exclusive };
        result = judge(site, TQ_PUSH(*parts, part), parts);
    } else if (request->vnodes > 0) {
        result = share_over(site, request, request->vnodes, parts);
    } else {
        result = share_over_fewest(site, request, parts);
    }
    if (result == TQ_REJECTED)
        *rejection = why_not(site, request);
    return result;
}
