/* Places a shape's vnodes one at a time, each on the first node in placement order that will take
 * it. The cost is that of the nodes used, not of the vnodes, wherever the order allows. */
#ifndef TQ_CORE_PLACER_H
#define TQ_CORE_PLACER_H

#include "core/base/heap.h"
#include "core/cluster.h"

/* Where the nodes come from. */
struct tq_supply {
    void *self;
    /* Gives the nodes that `part` fits on, in placement order, starting over when `restart` is set.
     * The offer's room need only last until the next call. NULL: the cluster as it is now. */
    bool (*next)(void *self, const struct tq_part *part, bool restart, struct tq_offer *offer);
    /* Optional. The node has been given `taken` vnodes and has slots for `wanted` in all. Returns
     * how many it may have in all, from `taken` to `wanted`; they will be placed there. */
    int64_t (*allow)(void *self, const struct tq_offer *offer, const struct tq_part *part,
                     int64_t taken, int64_t wanted);
    /* Both optional, and both go before placement order: first come the nodes of these classes, and
     * then the lowest cost. */
    const uint64_t *preferred;
    int64_t (*cost)(const void *cost_self, const struct tq_offer *offer);
    const void *cost_self;
    /* Once `allow` has given an empty node no vnode of a part, it would give the empty nodes of
     * that class none. They are then not offered. */
    bool spurns_alike;
};

/* A node that has taken some vnodes and may take more. */
struct tq_open_node {
    struct tq_offer offer;
    size_t room_at;
    int64_t slots, taken;
};

/* Offers with copies of their rooms, in some order. */
struct tq_open_nodes {
    TQ_ARRAY(struct tq_open_node) nodes;
    TQ_ARRAY(int64_t) rooms;
    struct tq_heap by_key;
};

/* Scratch space. */
struct tq_placer {
    const struct tq_cluster *cluster;
    tq_runs runs; /* the result, in the order of the nodes */
    bool out_of_memory;
    struct tq_open_nodes open, costed;
    struct tq_shape *narrowed; /* to the classes that are preferred, or to the others */
};

/* True if the whole shape was placed. */
bool tq_place(struct tq_placer *placer, const struct tq_shape *shape,
              const struct tq_supply *supply);

void tq_placer_free(struct tq_placer *placer);

/* Whether `runs`, which are in the order of their nodes, use `node`. */
bool tq_runs_use_node(const struct tq_run *runs, size_t count, uint32_t node);

#endif
