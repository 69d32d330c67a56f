/* Slurm's Fair Tree (Cox and Morrison, 2014): members are ranked down the tree, by usage over
 * shares. */
#include "core/share_ranks.h"
#include "policies/registry.h"

const struct tq_fairshare tq_fair_tree = {
    .name = "fair-tree",
    .reads_ranks = true,
    .factor = tq_share_rank,
};
