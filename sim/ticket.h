/* What the checker makes of one job under a site's rules. */
#ifndef TQ_SIM_TICKET_H
#define TQ_SIM_TICKET_H

#include "core/directory.h"

/* The checker does not share out totals, so some questions stay open. The lesser of two answers is
 * their "and". */
enum tq_answer {
    TQ_NO,
    TQ_UNSURE,
    TQ_YES
};

static inline enum tq_answer tq_both(enum tq_answer a, enum tq_answer b)
{
    return a < b ? a : b;
}

static inline enum tq_answer tq_answer_of(bool surely, bool possibly)
{
    if (surely)
        return TQ_YES;
    return possibly ? TQ_UNSURE : TQ_NO;
}

struct tq_ticket {
    size_t row;
    struct tq_identity who;
    int64_t limit_ms;
    /* What it counts for lies between these. Core time follows from its cores. */
    int64_t least[TQ_MEASURE_CORE_MS], most[TQ_MEASURE_CORE_MS];
    TQ_ARRAY(size_t) tallies; /* of the limits that apply to it */
};

#endif
