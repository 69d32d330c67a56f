/* Ranks the members of a tree as Fair Tree does. Siblings go by load over shares, the least first,
 * and all the members below one come before all those below the next. Tied members share a rank,
 * the children of tied accounts are compared with each other, and a member that ties with an
 * account shares the rank of its first.
 *
 * A change costs as much as the node moves among its siblings, and a rank is worked out only when
 * it is asked for. */
#ifndef TQ_CORE_SHARE_RANKS_H
#define TQ_CORE_SHARE_RANKS_H

#include "core/share_tree.h"

/* Borrows `tree`. NULL without memory. */
struct tq_share_ranks *tq_share_ranks_create(const struct tq_share_tree *tree);

/* Accepts NULL. */
void tq_share_ranks_destroy(struct tq_share_ranks *ranks);

/* Makes room for the nodes that the tree has gained. False without memory. */
bool tq_share_ranks_reserve(struct tq_share_ranks *ranks);

/* Lets a node count, with no load. Call for each in turn. */
void tq_share_ranks_enter(struct tq_share_ranks *ranks, size_t node);

void tq_share_ranks_move(struct tq_share_ranks *ranks, size_t node, double load);

/* To move many at once: set their loads, then sort. */
void tq_share_ranks_set(struct tq_share_ranks *ranks, size_t node, double load);
void tq_share_ranks_sort(struct tq_share_ranks *ranks);

/* The holder's rank over the number of members: 1 for the first. */
double tq_share_rank(const struct tq_share_tree *tree, const struct tq_share_holder *holder);

#endif
