/* Everybody that fairshare counts, with their shares and usage. This is what an algorithm reads. */
#ifndef TQ_CORE_SHARE_TREE_H
#define TQ_CORE_SHARE_TREE_H

#include "core/base/names.h"
#include "core/rules.h"
#include "core/usage.h"

/* Nodes are numbered as they join, each after its parent. In a link to any other, it means none. */
#define TQ_ROOT 0

struct tq_share_node {
    enum tq_sharer kind;
    const char *name;
    struct tq_share share;
    size_t parent; /* of an account or a member; of the others, the root */
    size_t above;  /* the nearest ancestor that does not have `parent` shares */
    size_t user;   /* of a member */
    /* As of the last update. Usage includes all below, on a scale that all nodes have in common. */
    double usage;
    int64_t shares_below;     /* of the nodes that have this one `above` them */
    struct tq_resources held; /* only for an algorithm with an `instant_load` */
    double given;             /* the usage that it started with */
    double unplaced;          /* the part of a user's that is in no account yet */
};

/* The nodes that a job is billed to, with the ancestors of the first. */
struct tq_share_holder {
    size_t member;
    size_t queue, qos; /* only where usage is kept in windows */
};

struct tq_share_tree {
    const struct tq_fairshare_settings *settings;
    struct tq_resources capacity; /* of the site */
    TQ_ARRAY(struct tq_share_node) nodes;
    struct tq_names names;
    struct tq_table by_name;
    struct tq_share_ranks *ranks; /* NULL unless the algorithm reads them */
};

static inline bool tq_is_in_share_tree(enum tq_sharer kind)
{
    return kind == TQ_SHARER_MEMBER || kind == TQ_SHARER_ACCOUNT;
}

static inline bool tq_has_parent_shares(const struct tq_share_node *node)
{
    return node->share.shares == TQ_PARENT_SHARES;
}

/* Adds all that the rules list, and gives them their usage. False without memory; call
 * tq_share_tree_free all the same. */
bool tq_share_tree_init(struct tq_share_tree *tree, const struct tq_rules *rules,
                        const struct tq_site *site);
void tq_share_tree_free(struct tq_share_tree *tree);

/* Finds a node, or adds it with one share. `parent` is a member's account; a new account goes at
 * the top, and the account "" is the root. TQ_NO_NAME without memory. */
size_t tq_share_tree_join(struct tq_share_tree *tree, enum tq_sharer kind, const char *name,
                          size_t parent);

/* Adds to the given usage of a node, and of those whose usage includes it. */
void tq_share_tree_give(struct tq_share_tree *tree, size_t node, double usage);

#endif
