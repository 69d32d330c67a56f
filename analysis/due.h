/* Divides usage, as it is delivered, down a tree of claims. At each level the claims that are awake
 * share it by weight; those of no weight share it evenly, but only while no other is awake. A claim
 * is awake while any leaf below it is. Delivery takes constant time, and waking the tree's depth.
 */
#ifndef TQ_ANALYSIS_DUE_H
#define TQ_ANALYSIS_DUE_H

#include <stdint.h>

#include "core/base/array.h"

#define TQ_DUE_ROOT 0

/* A zeroed tree has only its root; free `claims.items` when done. */
struct tq_due_tree {
    TQ_ARRAY(struct tq_claim) claims;
    double delivered; /* and not yet passed down */
};

/* Returns the new claim, which is asleep; or TQ_DUE_ROOT without memory. */
size_t tq_due_add(struct tq_due_tree *tree, size_t parent, int64_t weight);

/* A leaf is awake while it has been woken more often than rested. */
void tq_due_wake(struct tq_due_tree *tree, size_t leaf);
void tq_due_rest(struct tq_due_tree *tree, size_t leaf);

static inline void tq_due_deliver(struct tq_due_tree *tree, double usage)
{
    tree->delivered += usage;
}

/* Visits every claim once, and closes a period. */
void tq_due_settle(struct tq_due_tree *tree);

/* Of the period that was closed last. */
double tq_due_of(const struct tq_due_tree *tree, size_t claim);

#endif
