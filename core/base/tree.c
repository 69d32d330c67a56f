#include "core/base/tree.h"

#include "core/base/table.h"

/* Whether a child exists is hard to predict. So here and below, a store that is meant for a missing
 * one goes to a link that it cannot harm. */
static void replace(struct tq_tree *tree, struct tq_link *old, struct tq_link *link)
{
    struct tq_link *parent = old->parent;
    if (parent)
        parent->child[parent->child[TQ_RIGHT] == old] = link;
    else
        tree->root = link;
    (link ? link : old)->parent = parent;
}

/* Leaves the summaries as they are. */
static void rotate_up(struct tq_tree *tree, struct tq_link *link)
{
    struct tq_link *parent = link->parent;
    int side = parent->child[TQ_RIGHT] == link;
    struct tq_link *moved = link->child[!side];
    replace(tree, parent, link);
    parent->child[side] = moved;
    (moved ? moved : parent)->parent = parent;
    link->child[!side] = parent;
    parent->parent = link;
}

static void summarize(const struct tq_tree *tree, struct tq_link *link)
{
    if (tree->summarize)
        tree->summarize(link);
}

void tq_tree_refresh(struct tq_tree *tree, struct tq_link *link)
{
    while (tree->summarize && link && tree->summarize(link))
        link = link->parent;
}

/* A hash stands in for the treap's random weight, so equal input gives an equal tree. */
static uint64_t weight_of(struct tq_key key)
{
    return tq_hash_word(0, tq_hash_word(1, (uint64_t)key.minor)) | 1;
}

static void give_weight(struct tq_tree *tree, struct tq_link *link)
{
    link->weight = weight_of(link->key);
    for (struct tq_link *parent; (parent = link->parent) && parent->weight < link->weight;) {
        rotate_up(tree, link);
        summarize(tree, parent);
    }
    summarize(tree, link);
}

static void attach(struct tq_link *link, struct tq_link *parent, int side)
{
    parent->child[side] = link;
    link->parent = parent;
}

void tq_tree_balance(struct tq_tree *tree)
{
    struct tq_link *link = tree->last;
    if (!link || link->weight > 0)
        return;
    while (link->parent && link->parent->weight == 0)
        link = link->parent;
    for (; link; link = link->child[TQ_RIGHT])
        give_weight(tree, link);
}

/* A link that is appended weighs nothing until the next insertion. It is often gone by then, as a
 * job is that starts on arrival, and has cost no rotation. */
__attribute__((noinline)) static void join_others(struct tq_tree *tree, struct tq_link *link)
{
    tq_tree_balance(tree);
    if (tq_key_before(tree->last->key, link->key)) {
        attach(link, tree->last, TQ_RIGHT);
        summarize(tree, link);
        tq_tree_refresh(tree, tree->last);
        tree->last = link;
        return;
    }
    bool is_first = tq_key_before(link->key, tree->first->key);
    struct tq_link *parent = is_first ? tree->first : tree->root;
    int side;
    while (parent->child[side = tq_key_before(parent->key, link->key)])
        parent = parent->child[side];
    tree->first = is_first ? link : tree->first;
    attach(link, parent, side);
    give_weight(tree, link);
    tq_tree_refresh(tree, link->parent);
}

void tq_tree_insert(struct tq_tree *tree, struct tq_link *link, struct tq_key key)
{
    *link = (struct tq_link){ .key = key };
    if (tree->root) {
        join_others(tree, link);
        return;
    }
    tree->root = tree->first = tree->last = link;
    summarize(tree, link);
}

void tq_tree_insert_behind(struct tq_tree *tree, struct tq_link *link, struct tq_key key,
                           struct tq_link *ahead)
{
    if (!ahead || ahead == tree->last) {
        tq_tree_insert(tree, link, key);
        return;
    }
    tq_tree_balance(tree);
    *link = (struct tq_link){ .key = key };
    if (ahead->child[TQ_RIGHT])
        attach(link, tq_link_step(ahead, TQ_RIGHT), TQ_LEFT);
    else
        attach(link, ahead, TQ_RIGHT);
    give_weight(tree, link);
    tq_tree_refresh(tree, link->parent);
}

/* While it is refilled, a tree has links and no root. A link is summarized once, when a heavier one
 * takes it off the right edge. */
bool tq_tree_refill(struct tq_tree *tree, struct tq_link *link, struct tq_key key)
{
    bool is_first = tree->root || !tree->last;
    if (is_first)
        *tree = (struct tq_tree){ .first = link, .summarize = tree->summarize };
    uint64_t weight = weight_of(key);
    struct tq_link *below = NULL;
    struct tq_link *above = tree->last;
    for (; above && above->weight < weight; above = above->parent)
        summarize(tree, below = above);
    (below ? below : link)->parent = link;
    (above ? above : link)->child[TQ_RIGHT] = link;
    *link = (struct tq_link){ { below, NULL }, above, key, weight };
    tree->last = link;
    return is_first;
}

void tq_tree_end_refill(struct tq_tree *tree)
{
    for (struct tq_link *link = tree->last; link; link = link->parent)
        summarize(tree, tree->root = link);
}

void tq_tree_insert_lazily(struct tq_tree *tree, struct tq_link *link, struct tq_key key)
{
    struct tq_link *last = tree->last;
    *link = (struct tq_link){ .key = key };
    if (!last) {
        tree->root = tree->first = tree->last = link;
    } else if (tq_key_before(last->key, key)) {
        attach(link, last, TQ_RIGHT);
        tree->last = link;
    } else {
        join_others(tree, link);
    }
}

static void leave_list(struct tq_tree *tree, const struct tq_link *link)
{
    struct tq_link *before = link->parent, *after = link->child[TQ_RIGHT];
    *(before ? &before->child[TQ_RIGHT] : &tree->root) = after;
    *(after ? &after->parent : &tree->last) = before;
    tree->first = before ? tree->first : after;
}

__attribute__((noinline)) static void leave_others(struct tq_tree *tree, struct tq_link *link)
{
    if (tree->first == tree->last) {
        tree->root = tree->first = tree->last = NULL;
        return;
    }
    if (tree->first == link)
        tree->first = tq_link_step(link, TQ_RIGHT);
    else if (tree->last == link)
        tree->last = tq_link_step(link, TQ_LEFT);
    struct tq_link *above = link->parent;
    struct tq_link **child = link->child;
    while ((child[TQ_LEFT] != NULL) & (child[TQ_RIGHT] != NULL))
        rotate_up(tree, child[child[TQ_LEFT]->weight < child[TQ_RIGHT]->weight]);
    replace(tree, link, child[child[TQ_LEFT] == NULL]);
    for (struct tq_link *at = link->parent; tree->summarize && at != above; at = at->parent)
        tree->summarize(at);
    tq_tree_refresh(tree, above);
}

void tq_tree_remove(struct tq_tree *tree, struct tq_link *link)
{
    if (link->weight == 0 && !tree->summarize)
        leave_list(tree, link);
    else
        leave_others(tree, link);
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
