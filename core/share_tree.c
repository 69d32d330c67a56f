#include "core/share_tree.h"

#include <stdlib.h>

static const struct tq_share one_share = { .shares = 1 };

/* `share` is read only if the node is new. */
static size_t find_or_add(struct tq_share_tree *tree, enum tq_sharer kind, const char *name,
                          size_t parent, const struct tq_share *share)
{
    size_t number = tq_names_add(&tree->names, name);
    if (number == TQ_NO_NAME)
        return TQ_NO_NAME;
    uint64_t key = (uint64_t)number << 32 | (kind + (kind == TQ_SHARER_MEMBER ? parent : 0));
    size_t found = tq_table_get(&tree->by_name, key);
    if (found)
        return found - 1;
    struct tq_share_node node = { .kind = kind,
                                  .name = tree->names.texts.items[number],
                                  .share = *share,
                                  .parent = parent,
                                  .above = parent };
    if (parent != TQ_ROOT && tq_has_parent_shares(&tree->nodes.items[parent]))
        node.above = tree->nodes.items[parent].above;
    size_t count = tree->nodes.count;
    if (!TQ_RESERVE(tree->nodes, count + 1) || !tq_table_add(&tree->by_name, key, count + 1))
        return TQ_NO_NAME;
    tree->nodes.items[tree->nodes.count++] = node;
    return count;
}

static void give_below_root(struct tq_share_tree *tree, size_t node, double usage)
{
    for (; node != TQ_ROOT; node = tree->nodes.items[node].parent)
        tree->nodes.items[node].given += usage;
}

void tq_share_tree_give(struct tq_share_tree *tree, size_t node, double usage)
{
    struct tq_share_node *nodes = tree->nodes.items;
    give_below_root(tree, node, usage);
    if (nodes[node].kind == TQ_SHARER_QUEUE || nodes[node].kind == TQ_SHARER_QOS)
        return;
    nodes[TQ_ROOT].given += usage;
    if (nodes[node].kind == TQ_SHARER_USER)
        nodes[node].unplaced += usage;
    if (nodes[node].kind == TQ_SHARER_MEMBER)
        nodes[nodes[node].user].given += usage;
}

/* The usage given for a user goes to the first member that has none of its own. */
static void place_user_usage(struct tq_share_tree *tree, size_t member)
{
    const struct tq_share_node *node = &tree->nodes.items[member];
    struct tq_share_node *user = &tree->nodes.items[node->user];
    if (node->given == 0) {
        give_below_root(tree, member, user->unplaced);
        user->unplaced = 0;
    }
}

/* With no `share`, it has the user's. */
static size_t add_member(struct tq_share_tree *tree, const char *name, size_t account,
                         const struct tq_share *share)
{
    size_t user = find_or_add(tree, TQ_SHARER_USER, name, TQ_ROOT, &one_share);
    if (user == TQ_NO_NAME)
        return TQ_NO_NAME;
    struct tq_share unlisted = { .shares = tree->nodes.items[user].share.shares };
    size_t member = find_or_add(tree, TQ_SHARER_MEMBER, name, account, share ? share : &unlisted);
    if (member != TQ_NO_NAME)
        tree->nodes.items[member].user = user;
    return member;
}

size_t tq_share_tree_join(struct tq_share_tree *tree, enum tq_sharer kind, const char *name,
                          size_t parent)
{
    if (kind != TQ_SHARER_MEMBER)
        return find_or_add(tree, kind, name, TQ_ROOT, &one_share);
    size_t member = add_member(tree, name, parent, NULL);
    if (member != TQ_NO_NAME)
        place_user_usage(tree, member);
    return member;
}

static double given_usage(const struct tq_share *share)
{
    return (double)share->usage_ms * TQ_RATE_OF_A_CORE;
}

static bool add_with_usage(struct tq_share_tree *tree, enum tq_sharer kind, const char *name,
                           const struct tq_share *share)
{
    size_t node = find_or_add(tree, kind, name, TQ_ROOT, share);
    if (node != TQ_NO_NAME)
        tq_share_tree_give(tree, node, given_usage(share));
    return node != TQ_NO_NAME;
}

static size_t add_account(struct tq_share_tree *tree, const struct tq_account *account)
{
    size_t parent = account->parent ? add_account(tree, account->parent) : TQ_ROOT;
    if (parent == TQ_NO_NAME)
        return TQ_NO_NAME;
    return find_or_add(tree, TQ_SHARER_ACCOUNT, account->name, parent, &account->share);
}

static bool add_with_members(struct tq_share_tree *tree, const struct tq_account *account)
{
    size_t node = add_account(tree, account);
    for (size_t i = 0; node != TQ_NO_NAME && i < account->member_count; i++) {
        const struct tq_member *listed = &account->members[i];
        size_t member = add_member(tree, listed->user, node, &listed->share);
        if (member == TQ_NO_NAME)
            return false;
        tq_share_tree_give(tree, member, given_usage(&listed->share));
    }
    return node != TQ_NO_NAME;
}

static bool join_own_account(struct tq_share_tree *tree, const struct tq_user *user)
{
    if (!user->account || !*user->account)
        return true;
    size_t account = tq_share_tree_join(tree, TQ_SHARER_ACCOUNT, user->account, TQ_ROOT);
    return account != TQ_NO_NAME &&
           tq_share_tree_join(tree, TQ_SHARER_MEMBER, user->name, account) != TQ_NO_NAME;
}

static bool add_listed(struct tq_share_tree *tree, const struct tq_rules *rules)
{
    bool has_memory = add_with_usage(tree, TQ_SHARER_ACCOUNT, "", &one_share);
    for (size_t i = 0; has_memory && i < rules->user_count; i++)
        has_memory =
            add_with_usage(tree, TQ_SHARER_USER, rules->users[i].name, &rules->users[i].share);
    for (size_t i = 0; has_memory && i < rules->account_count; i++)
        has_memory = add_with_members(tree, &rules->accounts[i]);
    for (size_t i = 0; has_memory && i < rules->user_count; i++)
        has_memory = join_own_account(tree, &rules->users[i]);
    const struct tq_fairshare *algorithm = rules->fairshare.algorithm;
    if (!algorithm || algorithm->usage_kind != TQ_USAGE_IN_WINDOWS)
        return has_memory;
    for (size_t i = 0; has_memory && i < rules->queue_count; i++) {
        const struct tq_service *queue = &rules->queues[i].service;
        has_memory = add_with_usage(tree, TQ_SHARER_QUEUE, queue->name, &queue->share);
    }
    for (size_t i = 0; has_memory && i < rules->qos_count; i++)
        has_memory = add_with_usage(tree, TQ_SHARER_QOS, rules->qos[i].name, &rules->qos[i].share);
    return has_memory;
}

static void raise_to(struct tq_share_tree *tree, size_t node, double usage)
{
    if (usage > tree->nodes.items[node].given)
        tq_share_tree_give(tree, node, usage - tree->nodes.items[node].given);
}

/* The usage given for an account includes that below it, and the root's that of all queues. */
static void settle_given_usage(struct tq_share_tree *tree)
{
    const struct tq_share_node *nodes = tree->nodes.items;
    double sums[TQ_SHARER_MEMBER + 1] = { 0 };
    for (size_t i = 0; i < tree->nodes.count; i++) {
        sums[nodes[i].kind] += nodes[i].given;
        if (nodes[i].kind == TQ_SHARER_MEMBER)
            place_user_usage(tree, i);
    }
    for (size_t i = tree->nodes.count; i-- > 0;)
        if (nodes[i].kind == TQ_SHARER_ACCOUNT)
            raise_to(tree, i, given_usage(&nodes[i].share));
    raise_to(tree, TQ_ROOT, sums[TQ_SHARER_QUEUE]);
    raise_to(tree, TQ_ROOT, sums[TQ_SHARER_QOS]);
}

bool tq_share_tree_init(struct tq_share_tree *tree, const struct tq_rules *rules,
                        const struct tq_site *site)
{
    *tree =
        (struct tq_share_tree){ .settings = &rules->fairshare, .capacity = tq_site_capacity(site) };
    if (!add_listed(tree, rules))
        return false;
    settle_given_usage(tree);
    return true;
}

void tq_share_tree_free(struct tq_share_tree *tree)
{
    free(tree->nodes.items);
    tq_names_free(&tree->names);
    tq_table_free(&tree->by_name);
}
