/* Dominant-resource fairness (Ghodsi and others, 2011): members are ranked down the tree, by the
 * largest part that they now hold of the site's cores, memory or GPUs, over their shares. */
#include "core/share_ranks.h"
#include "policies/registry.h"

static double dominant_share(const struct tq_share_tree *tree, const struct tq_share_node *node)
{
    double largest = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        if (r == TQ_DISK_MIB || tree->capacity.of[r] == 0)
            continue;
        double part = (double)node->held.of[r] / (double)tree->capacity.of[r];
        largest = part > largest ? part : largest;
    }
    return largest;
}

const struct tq_fairshare tq_drf = {
    .name = "drf",
    .instant_load = dominant_share,
    .reads_ranks = true,
    .factor = tq_share_rank,
};
