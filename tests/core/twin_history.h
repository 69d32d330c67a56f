/* A seeded random history, played to the core, to its naive twin, and to a core that is rebuilt
 * from its exported state at random steps. */
#ifndef TQ_TESTS_CORE_TWIN_HISTORY_H
#define TQ_TESTS_CORE_TWIN_HISTORY_H

#include "tests/core/twin.h"

struct history_kind {
    const struct tq_backfill *backfill;
    bool has_depth; /* a `reservation_depth` */
    bool has_rules;
    bool has_tie_seed; /* among its rules */
    bool is_pool;
};

/* In how many histories each thing happened. */
struct history_tally {
    long saw[TWIN_SIGHT_COUNT];
    long backfilled;
};

/* Whether all three agreed on every decision, allocation and wake. If not, it prints where. */
bool history_agrees(struct history_kind kind, long seed, struct history_tally *tally);

#endif
