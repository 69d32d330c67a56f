/* Why each node is down, drained, off or booting. Changes go to the observers and the core. */
#ifndef TQ_SIM_NODES_H
#define TQ_SIM_NODES_H

#include "core/base/heap.h"
#include "sim/sim.h"

struct tq_world;

struct tq_node_state {
    int64_t down_until_ms, drained_until_ms; /* by scripted events */
    int64_t booted_ms;                       /* while it is booting */
    bool has_failed;
    uint8_t health, power; /* an enum tq_health and an enum tq_power, as last told */
};

struct tq_nodes {
    struct tq_node_state *states;
    size_t count;
    struct tq_heap boots; /* nodes by the end of their boot, then by number */
    bool has_memory;      /* the site schedules it */
};

/* False without memory; call tq_nodes_free all the same. */
bool tq_nodes_init(struct tq_nodes *nodes, const struct tq_site *site);
void tq_nodes_free(struct tq_nodes *nodes);

static inline int64_t tq_nodes_next_boot_ms(const struct tq_nodes *nodes)
{
    return nodes->boots.count > 0 ? nodes->boots.items[0].key.major : TQ_NEVER_MS;
}

/* The event that gives a node the health that it has at that time, failures apart. */
enum tq_event_kind tq_node_scripted_event(const struct tq_node_state *state, int64_t time_ms);

/* The rest return 0, or -1 with the world's error filled. */

/* For after a change to the node's first four fields, or once one of those times has come. */
int tq_nodes_review_health(struct tq_world *world, uint32_t node);

/* These two carry out decisions. */
int tq_nodes_boot(struct tq_world *world, uint32_t node);
int tq_nodes_release(struct tq_world *world, uint32_t node);

/* Turns on the nodes whose boot is over. */
int tq_nodes_end_boots(struct tq_world *world);

#endif
