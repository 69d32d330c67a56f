/* Nodes' health under Slurm. Slurm's word holds, but for a node with an operator's order that Slurm
 * has yet to take. Such orders are stored, so none is lost to an outage or a restart. */
#ifndef TQ_LIVE_SERVER_NODE_ORDERS_H
#define TQ_LIVE_SERVER_NODE_ORDERS_H

#include "live/server/server.h"

/* The first two do nothing under the local executor, and take effect after the commit. */

/* For a list of nodes whose health `user` has just set, or else whose note. */
void tq_order_nodes(struct tq_server *server, const json_t *names, bool sets_health,
                    const char *user);
void tq_pass_on_node_orders(struct tq_server *server);

void tq_forget_node_orders(struct tq_server *server);

/* For the executor's listener, whose `self` is the server. */
void tq_take_up_node_reports(void *self, const struct tq_node_report *reports);
void tq_take_up_done_node_orders(void *self, json_t *done);

#endif
