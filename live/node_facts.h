/* Nodes, as docs/protocol.md tells of them. */
#ifndef TQ_LIVE_NODE_FACTS_H
#define TQ_LIVE_NODE_FACTS_H

#include <jansson.h>

#include "core/state.h"

/* The protocol's word for each enum tq_health or enum tq_power, and then NULL. */
const char *tq_health_word(size_t health);
const char *tq_power_word(size_t power);

/* A fact for each node from `first` on, and before `end`; free it. NULL without memory. */
struct tq_node_fact *tq_node_facts(const struct tq_site *site, const struct tq_state *state,
                                   uint32_t first, uint32_t end);

/* Takes over a map from nodes' names to millicores, and writes it as "std1*32+std2*8" under
 * `nodes`. */
void tq_put_nodes(json_t *record, json_t *cores);

#endif
