/* Feature expressions: `a&b` needs both, `a|b` either; `&` binds tighter; brackets group.
 * A term is any run of characters other than those four and spaces, and its case counts. It holds
 * for a class that has it as a feature, and also where it is true as one of these:
 * - `cores`, `memory`, `disk` or `gpus`, then one of `>= <= > < =`, then an amount of one node;
 * - `location=NAME`. */
#ifndef TQ_CORE_FEATURES_H
#define TQ_CORE_FEATURES_H

#include <stdbool.h>

#include "core/site.h"

#define TQ_MAX_FEATURE_DEPTH 64

#define TQ_LOCATION_TERM "location="
/* `node=std[1-4]` is a feature like any other. A driver gives it to those nodes: core/regroup.h. */
#define TQ_NODE_TERM "node="

/* Returns NULL if `expression` is well formed, or else a constant text that says what is wrong. */
const char *tq_features_fault(const char *expression);

/* Whether the nodes of `node_class` satisfy a well-formed expression. NULL asks for nothing. */
bool tq_features_match(const char *expression, const struct tq_node_class *node_class);

/* The first term from `at` on, with its length, or NULL if there is none. */
const char *tq_features_next_term(const char *at, size_t *length);

/* Whether a term compares a resource with an amount, as `cores>=32` does. */
bool tq_features_is_comparison(const char *term, size_t length);

#endif
