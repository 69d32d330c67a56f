/* Nodes that go down, drain, boot and are released. */
#ifndef TQ_SIM_CHECK_NODES_H
#define TQ_SIM_CHECK_NODES_H

#include "sim/roll.h"

const char *tq_check_node_event(struct tq_roll *roll, const struct tq_event *event);

/* A boot or a release. */
const char *tq_check_power(struct tq_roll *roll, const struct tq_decision *decision);

/* After the step in which the node went down. */
const char *tq_check_evacuation(struct tq_roll *roll, uint32_t node);

/* Whether an attempt may start or resume there. Work that a node already has goes on while it is
 * drained. */
const char *tq_check_nodes_take(const struct tq_roll *roll, const struct tq_run *runs,
                                size_t run_count, bool is_new_work);

bool tq_check_is_on_down_node(const struct tq_roll *roll, const struct tq_stint *stint);
bool tq_check_is_booting(const struct tq_roll *roll);

#endif
