/* Seeded random numbers for property tests. */
#ifndef TQ_TESTS_SUPPORT_RANDOM_H
#define TQ_TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/table.h"

struct dice {
    uint64_t state;
};

/* From `least` to `most`, both included. */
static inline int64_t roll(struct dice *dice, int64_t least, int64_t most)
{
    dice->state = dice->state * UINT64_C(6364136223846793005) + 1;
    uint64_t mixed = tq_hash_word(0, tq_hash_word(0, dice->state));
    return least + (int64_t)(mixed % (uint64_t)(most - least + 1));
}

static inline bool one_in(struct dice *dice, int64_t chances)
{
    return roll(dice, 1, chances) == 1;
}

#endif
