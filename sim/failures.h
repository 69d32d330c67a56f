/* When nodes fail and are repaired. Each node draws from a stream of its own, which only the seed
 * and its name decide. */
#ifndef TQ_SIM_FAILURES_H
#define TQ_SIM_FAILURES_H

#include "config/config.h"
#include "core/base/heap.h"
#include "core/base/units.h"

struct tq_failure_stream {
    uint64_t state;
    const struct tq_failure_model *model; /* NULL if the node never fails */
};

/* In a zeroed one, no node fails. */
struct tq_failures {
    struct tq_failure_stream *streams; /* by node */
    struct tq_heap changes;            /* nodes by their next change, then by number */
};

/* All nodes are up at `from_ms`. False without memory; call tq_failures_free all the same. */
bool tq_failures_init(struct tq_failures *failures, const struct tq_config *config,
                      int64_t from_ms);
void tq_failures_free(struct tq_failures *failures);

static inline int64_t tq_failures_next_ms(const struct tq_failures *failures)
{
    return failures->changes.count > 0 ? failures->changes.items[0].key.major : TQ_NEVER_MS;
}

/* Takes the next change, which there must be. Returns whether it is a failure, or a repair. */
bool tq_failures_take(struct tq_failures *failures, uint32_t *node);

#endif
