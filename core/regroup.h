/* Gives some nodes other features. Features belong to classes, so this makes a new site, in which a
 * class is split wherever its nodes come to differ. A core is moved to it through core/state.h. */
#ifndef TQ_CORE_REGROUP_H
#define TQ_CORE_REGROUP_H

#include "core/rules.h"

struct tq_regrouping {
    struct tq_node_set nodes; /* its features are those before any of the changes */
    /* A class's name, GPU model and location cannot be left. */
    struct tq_name_list leaves, joins;
};

/* Applies the changes in order. Nodes keep their numbers, and neighbouring pieces of a class that
 * have become alike are joined again. The result borrows the texts of both arguments, but none of
 * their arrays. It is one block: give it to free(). NULL without memory. */
struct tq_site *tq_site_regroup(const struct tq_site *site, const struct tq_regrouping *changes,
                                size_t change_count);

#endif
