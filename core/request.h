/* What one instance of a job asks for, whatever the site. */
#ifndef TQ_CORE_REQUEST_H
#define TQ_CORE_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#include "core/resources.h"

#define TQ_MAX_VNODES INT32_MAX

/* Each resource is given in `each` or in `total`, not both, and cores in one of them. Amounts lie
 * between 0 and TQ_MAX_AMOUNT. A vnode's GPUs are whole devices, or a fraction of one. */
struct tq_request {
    struct tq_resources each;  /* for each vnode */
    struct tq_resources total; /* shared out over the vnodes; any total implies `apart` */
    const char *features;      /* an expression (core/features.h), or NULL */
    uint32_t vnodes;           /* 0 only with a total: over the fewest nodes that hold it */
    bool apart;                /* each vnode on a different node: `nodes` rather than `vnodes` */
    bool exclusive;            /* starts only on empty nodes, and nobody joins it */
    bool has_default_cores;    /* it named none, so a queue's default replaces those in `each` */
    const char *prefer;        /* an expression for the nodes to try first, or NULL */
};

/* Returns NULL if `request` keeps to the above, or else a constant text that says what is wrong. */
const char *tq_request_fault(const struct tq_request *request);

bool tq_request_has_total(const struct tq_request *request);

/* The sum over all vnodes, counting an open number of them as one. Clamped to INT64_MAX. */
int64_t tq_request_amount(const struct tq_request *request, enum tq_resource resource);

/* The copy has texts of its own, for tq_request_free to free, even if it fails for lack of
 * memory. */
bool tq_request_copy(struct tq_request *copy, const struct tq_request *original);
void tq_request_free(struct tq_request *copy);

/* Both look at the texts of the expressions, not at their addresses. `has_default_cores` is no part
 * of what is asked for, and does not count. */
uint64_t tq_request_hash(const struct tq_request *request);
bool tq_request_equal(const struct tq_request *a, const struct tq_request *b);

#endif
