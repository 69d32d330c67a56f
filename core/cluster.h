/* What is free on each node now, indexed in placement order. */
#ifndef TQ_CORE_CLUSTER_H
#define TQ_CORE_CLUSTER_H

#include "core/change_log.h"
#include "core/policy.h"
#include "core/shape.h"

/* The best that a node, or any node of a subtree, could give one vnode. */
struct tq_node_summary {
    struct tq_resources most;
    uint64_t classes, empty_classes; /* digests, as in a shape, of nodes in use and of the rest */
};

struct tq_node {
    struct tq_link link;
    struct tq_node_summary subtree, own;
    const struct tq_node_class *node_class;
    int64_t *room;
    int64_t tier_key;
    uint32_t number, class_index;
};

struct tq_cluster {
    const struct tq_site *site;
    const struct tq_placement *placement;
    struct tq_node *nodes;
    size_t node_count;
    int64_t *rooms; /* all of them, node after node */
    size_t room_amounts;
    int64_t idle_millicores;
    struct tq_tree index;
    struct tq_change_log releases;
};

/* False without memory; call tq_cluster_free all the same. */
bool tq_cluster_init(struct tq_cluster *cluster, const struct tq_site *site,
                     const struct tq_placement *placement);
void tq_cluster_free(struct tq_cluster *cluster);

void tq_cluster_apply(struct tq_cluster *cluster, const tq_runs *runs, enum tq_direction direction);

/* Where a node would stand in placement order with that many idle cores. */
static inline struct tq_key tq_cluster_key(const struct tq_cluster *cluster, uint32_t node,
                                           int64_t idle_millicores)
{
    int64_t score = cluster->placement->score(idle_millicores);
    return (struct tq_key){ cluster->nodes[node].tier_key + score,
                            cluster->placement->takes_last ? -(int64_t)node : node };
}

/* The next node after `after` (NULL: the first), in placement order, where a vnode fits now; or
 * NULL. */
const struct tq_node *tq_cluster_next_fit(const struct tq_cluster *cluster,
                                          const struct tq_shape *shape, const struct tq_part *part,
                                          const struct tq_node *after);

/* The same, but it passes over the empty nodes of the classes in the digest `spurned`. */
const struct tq_node *tq_cluster_next_fit_but(const struct tq_cluster *cluster,
                                              const struct tq_shape *shape,
                                              const struct tq_part *part,
                                              const struct tq_node *after, uint64_t spurned);

/* How many vnodes of `part` fit now. Counting stops once there are `enough`. */
int64_t tq_cluster_slots(const struct tq_cluster *cluster, const struct tq_shape *shape,
                         const struct tq_part *part, int64_t enough);

static inline struct tq_offer tq_node_offer(const struct tq_node *node)
{
    return (struct tq_offer){ node->number, node->node_class, node->room,
                              node->room[TQ_MILLICORES] };
}

#endif
