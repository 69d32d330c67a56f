/* Today's site, and how the knobs of a plan bear on it. */
#ifndef TQ_EXPERIMENTS_CAPACITY_SITE_H
#define TQ_EXPERIMENTS_CAPACITY_SITE_H

#include "experiments/arm.h"
#include "experiments/capacity_space.h"

struct tq_capacity_site {
    struct tq_mix_space *space;
    struct tq_config_sources layers;
    const struct tq_config *today;
    struct tq_mix today_mix;
    size_t class_of[TQ_MOST_KNOBS];
    /* The first varied class that gives no `cost`; if there is one, nodes are counted instead. */
    const char *unpriced_class;
    bool has_unpriced_nodes; /* in a class that does not vary */
    bool has_elastic_nodes;
    /* Each knob at its highest, or at today's if that is higher. A mix must run every job that this
     * does, so it cannot win by rejecting what today's cluster has no node for. */
    struct tq_mix largest_mix;
    struct tq_arm *largest;
    struct tq_arena arena;
    const struct tq_value *nodes; /* as the layers give them */
};

/* Borrows all it is given, and sets the costs of the knobs. `today` is what `layers` load to.
 * Refuses a class that is unknown, or that no queue can use. Returns 0, or -1 with `err` filled.
 * Either way, free `site`. */
int tq_capacity_site_open(struct tq_capacity_site *site, struct tq_mix_space *space,
                          const struct tq_config_sources *layers, const struct tq_config *today,
                          struct tq_error *err);

void tq_capacity_site_free(struct tq_capacity_site *site);

/* What the layers give for a key of a class, or NULL. */
const struct tq_value *tq_capacity_site_given(const struct tq_capacity_site *site,
                                              size_t class_index, const char *key);

#endif
