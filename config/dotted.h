/* Keys such as "policy.preemption.0.grace", which may lead into a list. */
#ifndef TQ_CONFIG_DOTTED_H
#define TQ_CONFIG_DOTTED_H

#include "config/tree.h"

/* The layer that sets `key`, in which dots join the levels, to `value`. A number in the key picks
 * an item of a list in `site`, which may be NULL. Returns NULL and fills `err` on failure. */
const struct tq_value *tq_dotted_layer(const char *key, const struct tq_value *value,
                                       const struct tq_value *site, struct tq_arena *arena,
                                       struct tq_error *err);

/* Whether any level of `key` is a number. */
bool tq_key_has_index(const char *key);

/* Whether `key` picks from a list of maps in `site`. Elsewhere a number may be somebody's name. */
bool tq_key_picks_item(const char *key, const struct tq_value *site);

#endif
