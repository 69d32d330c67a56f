/* Feature expressions: `a&b` needs both, `a|b` either; `&` binds tighter; brackets group.
 * A name is any run of characters other than those four and spaces, and its case counts. */
#ifndef TQ_CORE_FEATURES_H
#define TQ_CORE_FEATURES_H

#include <stdbool.h>

#include "core/site.h"

#define TQ_MAX_FEATURE_DEPTH 64

/* Returns NULL if `expression` is well formed, or else a constant text that says what is wrong. */
const char *tq_features_fault(const char *expression);

/* Whether the nodes of `node_class` satisfy a well-formed expression. NULL asks for nothing. */
bool tq_features_match(const char *expression, const struct tq_node_class *node_class);

#endif
