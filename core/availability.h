/* Which nodes take work. One that does not is closed: all its cores are taken from its room, beside
 * whatever still runs there, so that nothing else need know. */
#ifndef TQ_CORE_AVAILABILITY_H
#define TQ_CORE_AVAILABILITY_H

#include "core/cluster.h"

struct tq_life;

struct tq_node_state {
    enum tq_health health;
    enum tq_power power;
};

struct tq_availability {
    struct tq_node_state *states;
    struct tq_node_class *classes;  /* the site's, counting only the open nodes */
    struct tq_site open;            /* has those classes */
    struct tq_shape *closure_shape; /* for the record by which a policy hears of a closed node */
    size_t closed_count;
    int64_t open_millicores;
    bool has_closed, has_opened; /* any node, since core/parking.c last looked */
};

/* Every node is open. False without memory; call tq_availability_free all the same. */
bool tq_availability_init(struct tq_life *life);
void tq_availability_free(struct tq_availability *nodes);

static inline bool tq_node_is_open(struct tq_node_state state)
{
    return state.health == TQ_HEALTHY && state.power == TQ_POWER_ON;
}

/* It stops nothing that runs there. */
void tq_node_set_state(struct tq_life *life, uint32_t node, struct tq_node_state state);

/* Opens a closed node, or closes it again, for a trial of which no policy hears. */
void tq_node_pretend(struct tq_life *life, uint32_t node, enum tq_direction direction);

/* The node's cores that nothing holds, even if it is closed. */
int64_t tq_unused_millicores(const struct tq_life *life, const struct tq_node *node);

#endif
