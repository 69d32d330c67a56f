/* The checker's own account of what is free on each node. It has no index and remembers
 * no answer. */
#ifndef TQ_SIM_LEDGER_H
#define TQ_SIM_LEDGER_H

#include "core/request.h"
#include "core/room.h"

struct tq_ledger_node {
    const struct tq_node_class *node_class;
    int64_t *room;
};

struct tq_ledger {
    const struct tq_site *site;
    struct tq_resources capacity;
    struct tq_ledger_node *nodes;
    size_t node_count;
};

/* False without memory; call tq_ledger_free all the same. */
bool tq_ledger_init(struct tq_ledger *ledger, const struct tq_site *site);
void tq_ledger_free(struct tq_ledger *ledger);

/* Takes the runs, and returns NULL if they are free and are what `request` asks for. Otherwise it
 * returns a constant text that says what is wrong, and the ledger is of no further use. */
const char *tq_ledger_take(struct tq_ledger *ledger, const struct tq_request *request,
                           const struct tq_run *runs, size_t run_count);
void tq_ledger_give(struct tq_ledger *ledger, const struct tq_run *runs, size_t run_count);

/* Whether the ledger can count a request's slots. It cannot where there are totals to share out. */
bool tq_ledger_can_count(const struct tq_request *request);

/* How many of the request's vnodes fit now, or on the empty cluster. */
int64_t tq_ledger_slots_now(const struct tq_ledger *ledger, const struct tq_request *request);
int64_t tq_ledger_slots_when_empty(const struct tq_ledger *ledger,
                                   const struct tq_request *request);

/* Gives or takes runs unchecked, and returns the change in the request's slots. */
int64_t tq_ledger_suppose(struct tq_ledger *ledger, const struct tq_request *request,
                          const struct tq_run *runs, size_t run_count, enum tq_direction direction);

#endif
