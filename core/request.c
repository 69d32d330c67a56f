#include "core/request.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/seldom.h"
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
    const char *fault = request->features ? tq_features_fault(request->features) : NULL;
    return !fault && request->prefer ? tq_features_fault(request->prefer) : fault;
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

bool tq_request_copy(struct tq_request *copy, const struct tq_request *original)
{
    *copy = *original;
    copy->features = original->features ? strdup(original->features) : NULL;
    copy->prefer = original->prefer ? strdup(original->prefer) : NULL;
    return !copy->features == !original->features && !copy->prefer == !original->prefer;
}

void tq_request_free(struct tq_request *copy)
{
    free((char *)copy->features);
    free((char *)copy->prefer);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? tq_hash_text(hash, text) : hash;
}

uint64_t tq_request_hash(const struct tq_request *request)
{
    uint64_t hash =
        (uint64_t)request->vnodes << 2 | (uint64_t)request->apart << 1 | request->exclusive;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        hash = hash * UINT64_C(0x100000001b3) + (uint64_t)request->each.of[r] -
               (uint64_t)request->total.of[r];
    return hash_text(hash_text(hash, request->features), request->prefer);
}

static bool are_same_text(const char *a, const char *b)
{
    return !TQ_SELDOM(a != b) || (a && b && strcmp(a, b) == 0);
}

bool tq_request_equal(const struct tq_request *a, const struct tq_request *b)
{
    int64_t difference = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        difference |= (a->each.of[r] ^ b->each.of[r]) | (a->total.of[r] ^ b->total.of[r]);
    return difference == 0 && a->vnodes == b->vnodes && a->apart == b->apart &&
           a->exclusive == b->exclusive && are_same_text(a->features, b->features) &&
           are_same_text(a->prefer, b->prefer);
}
