#include "core/base/tree.h"

#include "core/base/table.h"

static void replace(struct tq_tree *tree, const struct tq_link *old, struct tq_link *link)
{
    struct tq_link *parent = old->parent;
    if (parent)
        parent->child[parent->child[TQ_RIGHT] == old] = link;
    else
        tree->root = link;
    if (link)
        link->parent = parent;
}

static void rotate_up(struct tq_tree *tree, struct tq_link *link)
{
    struct tq_link *parent = link->parent;
    int side = parent->child[TQ_RIGHT] == link;
    struct tq_link *moved = link->child[!side];
    replace(tree, parent, link);
    parent->child[side] = moved;
    if (moved)
        moved->parent = parent;
    link->child[!side] = parent;
    parent->parent = link;
    if (tree->summarize) {
        tree->summarize(parent);
        tree->summarize(link);
    }
}

void tq_tree_refresh(struct tq_tree *tree, struct tq_link *link)
{
    while (tree->summarize && link && tree->summarize(link))
        link = link->parent;
}

static void attach_leaf(struct tq_tree *tree, struct tq_link *link)
{
    struct tq_link *parent = tree->last;
    int side = TQ_RIGHT;
    if (tq_key_before(parent->key, link->key)) {
        tree->last = link;
    } else {
        for (struct tq_link *at = tree->root; at; at = at->child[side]) {
            parent = at;
            side = tq_key_before(at->key, link->key);
        }
        if (parent == tree->first && side == TQ_LEFT)
            tree->first = link;
    }
    parent->child[side] = link;
    link->parent = parent;
}

void tq_tree_insert(struct tq_tree *tree, struct tq_link *link, struct tq_key key)
{
    /* A hash stands in for the treap's random weight, so equal input gives an equal tree. */
    uint64_t weight = tq_hash_word(0, tq_hash_word(1, (uint64_t)key.minor));
    *link = (struct tq_link){ .key = key, .weight = weight };
    if (tree->summarize)
        tree->summarize(link);
    if (!tree->root) {
        tree->root = tree->first = tree->last = link;
        return;
    }
    attach_leaf(tree, link);
    tq_tree_refresh(tree, link->parent);
    while (link->parent && link->parent->weight < weight)
        rotate_up(tree, link);
}

void tq_tree_remove(struct tq_tree *tree, struct tq_link *link)
{
    if (tree->first == link)
        tree->first = tq_link_step(link, TQ_RIGHT);
    if (tree->last == link)
        tree->last = tq_link_step(link, TQ_LEFT);
    struct tq_link **child = link->child;
    while (child[TQ_LEFT] && child[TQ_RIGHT])
        rotate_up(tree, child[child[TQ_LEFT]->weight < child[TQ_RIGHT]->weight]);
    replace(tree, link, child[child[TQ_LEFT] == NULL]);
    tq_tree_refresh(tree, link->parent);
}

struct tq_link *tq_tree_last_up_to(const struct tq_tree *tree, int64_t major)
{
    struct tq_link *found = NULL;
    for (struct tq_link *at = tree->root; at; at = at->child[at->key.major <= major])
        if (at->key.major <= major)
            found = at;
    return found;
}

struct tq_link *tq_tree_first_after(const struct tq_tree *tree, struct tq_key key)
{
    if (!tree->first || tq_key_before(key, tree->first->key))
        return tree->first;
    struct tq_link *found = NULL;
    for (struct tq_link *at = tree->root; at; at = at->child[found != at])
        if (tq_key_before(key, at->key))
            found = at;
    return found;
}
