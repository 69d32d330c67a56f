/* Sorts jobs by where they stand, for when so many have moved that mending the order costs more. */
#ifndef TQ_CORE_SPOTS_H
#define TQ_CORE_SPOTS_H

#include "core/base/array.h"
#include "core/base/units.h"

struct tq_job;

struct tq_spot {
    tq_wide priority;
    int64_t number;
    int64_t tier;
    struct tq_job *job;
};

static inline bool tq_spot_before(const struct tq_spot *a, const struct tq_spot *b)
{
    if (a->tier != b->tier)
        return a->tier > b->tier;
    return a->priority + (a->number < b->number) > b->priority;
}

/* Merges the stretches that are still in order, so few of those cost little. `spare` has room for
 * as many. Returns whichever of the two then holds the result. */
struct tq_spot *tq_sort_spots(struct tq_spot *spots, struct tq_spot *spare, size_t count);

#endif
