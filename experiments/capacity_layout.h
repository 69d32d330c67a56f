/* What today's site becomes with another mix of nodes. */
#ifndef TQ_EXPERIMENTS_CAPACITY_LAYOUT_H
#define TQ_EXPERIMENTS_CAPACITY_LAYOUT_H

#include "experiments/capacity_site.h"

/* A mix, with more nodes in one class besides. */
struct tq_layout {
    struct tq_mix mix;
    uint32_t extra_class, extra_nodes;
};

/* How many nodes a class may have, with those that are off until needed. */
uint32_t tq_layout_class_nodes(const struct tq_capacity_site *site, const struct tq_layout *layout,
                               size_t class_index);

/* Of the whole cluster, with every node up. Costs are NAN where the plan counts nodes instead. */
size_t tq_layout_nodes(const struct tq_capacity_site *site, const struct tq_layout *layout);
double tq_layout_hourly_cost(const struct tq_capacity_site *site, const struct tq_layout *layout);
double tq_layout_cost_over_today(const struct tq_capacity_site *site,
                                 const struct tq_layout *layout);

/* The cost where the plan minimises it, and otherwise the nodes. */
double tq_layout_price(const struct tq_capacity_site *site, const struct tq_layout *layout);

/* `mix` with more nodes in a class. */
struct tq_layout tq_layout_with(const struct tq_capacity_site *site, struct tq_mix mix,
                                size_t class_index, uint32_t nodes);

/* A site file that turns today's site into the layout. Returns 0, or -1 with `err` filled. */
int tq_layout_write(const struct tq_capacity_site *site, const struct tq_layout *layout, FILE *out,
                    struct tq_error *err);

/* Today's site with that file laid over it; `arena` must outlast it. Returns NULL and fills `err`
 * on failure, as when the layout leaves a queue without nodes. */
struct tq_arm *tq_layout_create_arm(const struct tq_capacity_site *site,
                                    const struct tq_layout *layout, struct tq_arena *arena,
                                    struct tq_error *err);

#endif
