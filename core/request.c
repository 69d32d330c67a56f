#include "core/request.h"

#include <string.h>

#include "core/base/table.h"
#include "core/base/units.h"
#include "core/features.h"

const char *tq_request_fault(const struct tq_request *request)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t each = request->each.of[r];
        int64_t total = request->total.of[r];
        if (tq_min(each, total) < 0 || tq_max(each, total) > TQ_MAX_AMOUNT)
            return "an amount is negative or too large";
        if (each && total)
            return "a resource is given both for each vnode and in total";
    }
    if (!request->each.of[TQ_MILLICORES] && !request->total.of[TQ_MILLICORES])
        return "it asks for no cores";
    if (request->vnodes > TQ_MAX_VNODES || (!request->vnodes && !tq_request_has_total(request)))
        return "the number of vnodes is out of range";
    return request->features ? tq_features_fault(request->features) : NULL;
}

bool tq_request_has_total(const struct tq_request *request)
{
    int64_t any = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        any |= request->total.of[r];
    return any != 0;
}

int64_t tq_request_amount(const struct tq_request *request, enum tq_resource resource)
{
    int64_t amount = request->total.of[resource];
    if (!amount &&
        __builtin_mul_overflow(request->each.of[resource], tq_max(request->vnodes, 1), &amount))
        return INT64_MAX;
    return amount;
}

uint64_t tq_request_hash(const struct tq_request *request)
{
    uint64_t hash =
        (uint64_t)request->vnodes << 2 | (uint64_t)request->apart << 1 | request->exclusive;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        hash = hash * UINT64_C(0x100000001b3) + (uint64_t)request->each.of[r] -
               (uint64_t)request->total.of[r];
    return request->features ? tq_hash_bytes(hash, request->features, strlen(request->features))
                             : hash;
}

bool tq_request_equal(const struct tq_request *a, const struct tq_request *b)
{
    if (a->vnodes != b->vnodes || a->apart != b->apart || a->exclusive != b->exclusive ||
        memcmp(&a->each, &b->each, sizeof a->each) != 0 ||
        memcmp(&a->total, &b->total, sizeof a->total) != 0)
        return false;
    if (!a->features || !b->features)
        return a->features == b->features;
    return strcmp(a->features, b->features) == 0;
}
