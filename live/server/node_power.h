/* Boots and releases elastic nodes, one command at a time for each. */
#ifndef TQ_LIVE_SERVER_NODE_POWER_H
#define TQ_LIVE_SERVER_NODE_POWER_H

#include "core/base/names.h"
#include "live/server/command_lane.h"
#include "live/server/server.h"

struct tq_node_power {
    struct tq_server *server;
    struct tq_child_queue lane;
    struct tq_names names; /* of the nodes that have ever been switched */
    TQ_ARRAY(struct tq_switch *) switches;
};

void tq_node_power_init(struct tq_node_power *power, struct tq_server *server);

/* As tq_child_queue_close. */
size_t tq_node_power_close(struct tq_node_power *power);

/* It does nothing for a node whose boot is already under way. One that failed is tried at once. */
void tq_node_power_boot(struct tq_node_power *power, const char *name);
void tq_node_power_release(struct tq_node_power *power, const char *name);

#endif
