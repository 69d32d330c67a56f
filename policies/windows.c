/* Maui's fairshare: how far the user, account, queue and QOS are from their targets, in percentage
 * points of the usage in the last few windows. */
#include "core/share_tree.h"
#include "policies/registry.h"

#define PERCENT 100

static double gap_of(const struct tq_share_node *node, double all_usage)
{
    struct tq_target target = node->share.target;
    if (target.kind == TQ_TARGET_NONE)
        return 0;
    double used = node->usage < all_usage ? PERCENT * node->usage / all_usage : PERCENT;
    double gap = (double)target.millipercent / TQ_MILLI - used;
    return target.kind == (gap < 0 ? TQ_TARGET_FLOOR : TQ_TARGET_CEILING) ? 0 : gap;
}

static bool has_target(const struct tq_share_node *node)
{
    return node->share.target.kind != TQ_TARGET_NONE;
}

static double within_reach(double factor)
{
    if (factor > TQ_MAX_FACTOR)
        return TQ_MAX_FACTOR;
    return factor < -TQ_MAX_FACTOR ? -TQ_MAX_FACTOR : factor;
}

static double factor(const struct tq_share_tree *tree, const struct tq_share_holder *holder)
{
    const struct tq_share_node *nodes = tree->nodes.items;
    if (nodes[TQ_ROOT].usage == 0)
        return 0;
    const struct tq_share_node *member = &nodes[holder->member];
    size_t account = member->parent;
    while (account != TQ_ROOT && !has_target(&nodes[account]))
        account = nodes[account].parent;
    const size_t judged[TQ_CREDENTIAL_COUNT] = {
        [TQ_USER] = has_target(member) ? holder->member : member->user,
        [TQ_ACCOUNT] = account,
        [TQ_QUEUE] = holder->queue,
        [TQ_QOS] = holder->qos,
    };
    double sum = 0;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        sum += (double)tree->settings->gap_weights[c] *
               gap_of(&nodes[judged[c]], nodes[TQ_ROOT].usage);
    return within_reach(sum);
}

static double reach(const struct tq_fairshare_settings *settings)
{
    double sum = 0;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        sum += (double)settings->gap_weights[c] * PERCENT;
    return within_reach(sum);
}

const struct tq_fairshare tq_windows = {
    .name = "windows",
    .usage_kind = TQ_USAGE_IN_WINDOWS,
    .factor = factor,
    .reach = reach,
};
