/* Sorts jobs by where they stand, for when so many have moved that mending the order costs more. */
#ifndef TQ_CORE_SPOTS_H
#define TQ_CORE_SPOTS_H

#include "core/base/table.h"
#include "core/job.h"

struct tq_spot {
    tq_wide priority;
    uint64_t lot;
    int64_t tier;
    struct tq_job *job;
    struct tq_ruled *ruled;
};

/* From exported facts alone. A job's instances share it, and so keep their order. */
static inline uint64_t tq_draw_lot(int64_t seed, uint64_t id, int64_t submit_ms)
{
    uint64_t hash = tq_hash_word(tq_hash_word(1, (uint64_t)seed), 0);
    hash = tq_hash_word(tq_hash_word(hash, (uint64_t)submit_ms), id);
    return tq_hash_word(hash, 0); /* so that neighbouring ids are mixed as well as the rest */
}

static inline bool tq_spot_before(const struct tq_spot *a, const struct tq_spot *b)
{
    if (a->tier != b->tier)
        return a->tier > b->tier;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->lot != b->lot ? a->lot < b->lot : a->job->number < b->job->number;
}

/* Stretches that are still in order cost little. `spare` has room for half as many. */
void tq_sort_spots(struct tq_spot *spots, struct tq_spot *spare, size_t count);

#endif
