/* A job's minimum size. It waits as one record with room for the instances that must start at once,
 * so that every policy reserves for it as for a wide job. */
#ifndef TQ_CORE_OPENING_H
#define TQ_CORE_OPENING_H

#include "core/terms.h"

struct tq_opening_size {
    const struct tq_task *lead; /* the first task that depends on no other */
    int64_t vnodes, instances;
    int64_t nodes;               /* the fewest, were no two instances to share one */
    struct tq_resources largest; /* of any of the vnodes */
    int64_t limit_ms;            /* the longest */
    bool has_apart;
};

/* For a flow of which nothing has started, and whose tasks have their owners. */
struct tq_opening_size tq_opening_size(struct tq_life *life, const struct tq_flow *flow);
struct tq_admission tq_opening_terms(struct tq_life *life, const struct tq_flow *flow,
                                     size_t location);

bool tq_opening_includes(const struct tq_task *lead, const struct tq_task *task);

#endif
