/* Slurm's classic formula: 2^(-usage / shares / dampening), with both as parts of the whole. */
#include <math.h>

#include "core/share_tree.h"
#include "policies/registry.h"

struct parts {
    double shares;
    double usage; /* below the top level, drawn towards its account's by its part of the shares */
};

static struct parts parts_of(const struct tq_share_node *nodes, size_t number)
{
    const struct tq_share_node *node = &nodes[number];
    double all_usage = nodes[TQ_ROOT].usage;
    double usage = all_usage > 0 ? node->usage / all_usage : 0;
    if (number == TQ_ROOT)
        return (struct parts){ 1, usage };
    struct parts above = parts_of(nodes, node->above);
    if (tq_has_parent_shares(node))
        return above;
    if (node->share.shares == 0)
        return (struct parts){ 0, usage };
    double of_siblings = (double)node->share.shares / (double)nodes[node->above].shares_below;
    if (node->above != TQ_ROOT)
        usage += (above.usage - usage) * of_siblings;
    return (struct parts){ above.shares * of_siblings, usage };
}

static double factor(const struct tq_share_tree *tree, const struct tq_share_holder *holder)
{
    struct parts parts = parts_of(tree->nodes.items, holder->member);
    if (parts.shares == 0)
        return 0;
    return exp2(-parts.usage / parts.shares * TQ_MILLI / (double)tree->settings->millidampening);
}

const struct tq_fairshare tq_classic = { .name = "classic", .factor = factor };
