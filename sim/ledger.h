/* The checker's own account of what is free on each node. It has no index and remembers
 * no answer. */
#ifndef TQ_SIM_LEDGER_H
#define TQ_SIM_LEDGER_H

#include "core/request.h"
#include "core/room.h"
#include "core/rules.h"

struct tq_ledger_node {
    const struct tq_node_class *node_class;
    int64_t *room;
    bool is_outside, is_elsewhere, is_kept_back, is_reserved; /* each bars it */
    enum tq_health health;
    enum tq_power power;
    bool is_elastic;
    int64_t since_ms; /* when it began to boot, came on, or was last given anything back */
    uint64_t failures;
};

static inline bool tq_ledger_node_is_up(const struct tq_ledger_node *node)
{
    return node->health == TQ_HEALTHY && node->power == TQ_POWER_ON;
}

struct tq_ledger {
    const struct tq_site *site;
    struct tq_resources capacity;
    struct tq_ledger_node *nodes;
    size_t node_count;
    int64_t taken_millicores;
};

/* False without memory; call tq_ledger_free all the same. */
bool tq_ledger_init(struct tq_ledger *ledger, const struct tq_site *site);
void tq_ledger_free(struct tq_ledger *ledger);

/* The same nodes, in other classes. */
void tq_ledger_regroup(struct tq_ledger *ledger, const struct tq_site *site);

enum tq_kept_use {
    TQ_KEPT_USE_NONE,
    TQ_KEPT_USE_WITHOUT_GPUS,
    TQ_KEPT_USE_ALL,
    TQ_KEPT_USE_COUNT
};

/* A barred node has no slots and may not be taken. The first of these lifts all earlier bars. */
void tq_ledger_allow_only(struct tq_ledger *ledger, const struct tq_node_set *set);
void tq_ledger_allow_location(struct tq_ledger *ledger, const char *location);
void tq_ledger_allow_kept(struct tq_ledger *ledger, enum tq_kept_use use);
void tq_ledger_reserve(struct tq_ledger *ledger, const struct tq_node_set *set);

/* Takes the runs, which lie on nodes of the site, and returns NULL if they are free and are what
 * `request`, unless that is NULL, asks for. Otherwise it returns a constant text that says what is
 * wrong, and the ledger is of no further use. */
const char *tq_ledger_take(struct tq_ledger *ledger, const struct tq_request *request,
                           const struct tq_run *runs, size_t run_count);
void tq_ledger_give(struct tq_ledger *ledger, const struct tq_run *runs, size_t run_count);

/* Gives or takes only their cores. False if that over-allocates a node. */
bool tq_ledger_move_cores(struct tq_ledger *ledger, const struct tq_run *runs, size_t run_count,
                          enum tq_direction direction);

bool tq_ledger_set_has(const struct tq_ledger *ledger, const struct tq_node_set *set,
                       uint32_t node);

/* Whether the ledger can count a request's slots. It cannot where there are totals to share out. */
bool tq_ledger_can_count(const struct tq_request *request);

enum tq_ledger_view {
    TQ_NOW,
    TQ_UP_AND_EMPTY, /* the nodes that are up now */
    TQ_ALL_EMPTY,
};

/* How many of the request's vnodes fit. */
int64_t tq_ledger_slots(const struct tq_ledger *ledger, const struct tq_request *request,
                        enum tq_ledger_view view);

/* For a request that fits the empty cluster. `smallest` gets the least of each resource that any
 * node has on which a vnode fits. */
int64_t tq_ledger_fewest_nodes(const struct tq_ledger *ledger, const struct tq_request *request,
                               struct tq_resources *smallest);

/* Gives or takes runs unchecked, and returns the change in the request's slots. */
int64_t tq_ledger_suppose(struct tq_ledger *ledger, const struct tq_request *request,
                          const struct tq_run *runs, size_t run_count, enum tq_direction direction);

#endif
