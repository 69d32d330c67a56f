/* An ordered set of links that lie inside the caller's records: a treap, which allocates nothing.
 * Appending, removing and stepping take constant expected time; other insertions, logarithmic.
 * A zeroed tree is empty. */
#ifndef TQ_CORE_BASE_TREE_H
#define TQ_CORE_BASE_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tq_key {
    int64_t major, minor; /* `major` is below INT64_MAX; `minor` is unique within a tree */
};

static inline bool tq_key_before(struct tq_key a, struct tq_key b)
{
    /* The outcome is hard to predict, and this takes no branch. */
    return a.major < b.major + (a.minor < b.minor);
}

enum {
    TQ_LEFT,
    TQ_RIGHT
};

struct tq_link {
    struct tq_link *child[2], *parent;
    struct tq_key key;
    uint64_t
        weight; /* no child is heavier; 0 in the list at the end, where none has a left child */
};

struct tq_tree {
    struct tq_link *root, *first, *last;
    /* Optional. Recomputes what a record says of its subtree, from the record and its two children,
     * and tells whether that changed. */
    bool (*summarize)(struct tq_link *link);
};

static inline void *tq_link_owner(const struct tq_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* The record that holds `link` as its `member`; NULL for NULL. */
#define TQ_OWNER(link, type, member) ((type *)tq_link_owner((link), offsetof(type, member)))

void tq_tree_insert(struct tq_tree *tree, struct tq_link *link, struct tq_key key);

/* The same, for a tree without summaries. Links that come last stay a plain list, which is cheaper
 * to join and to leave, until tq_tree_balance or another insertion. Meanwhile a search by key, or
 * a step beyond the last link, may go through all of that list. */
void tq_tree_insert_lazily(struct tq_tree *tree, struct tq_link *link, struct tq_key key);
void tq_tree_balance(struct tq_tree *tree);

void tq_tree_remove(struct tq_tree *tree, struct tq_link *link);

/* Spares the search where the link's place is known: right behind `ahead`, which may be NULL if it
 * is not. */
void tq_tree_insert_behind(struct tq_tree *tree, struct tq_link *link, struct tq_key key,
                           struct tq_link *ahead);

/* Fills a tree anew, with links in their order. The first call forgets all that it held, and
 * returns true. Nothing else may use the tree until tq_tree_end_refill. */
bool tq_tree_refill(struct tq_tree *tree, struct tq_link *link, struct tq_key key);
void tq_tree_end_refill(struct tq_tree *tree);

/* Call after changing what a record contributes to the summaries. */
void tq_tree_refresh(struct tq_tree *tree, struct tq_link *link);

/* The last link whose major key is at most `major`, or NULL. */
struct tq_link *tq_tree_last_up_to(const struct tq_tree *tree, int64_t major);

/* The first link whose key is after `key`, or NULL. */
struct tq_link *tq_tree_first_after(const struct tq_tree *tree, struct tq_key key);

/* The neighbour on that side, or NULL. */
static inline struct tq_link *tq_link_step(const struct tq_link *link, int side)
{
    struct tq_link *next = link->child[side];
    if (next) {
        while (next->child[!side])
            next = next->child[!side];
        return next;
    }
    while (link->parent && link->parent->child[side] == link)
        link = link->parent;
    return link->parent;
}

/* The same to the right, and quick also in the list at the end. */
static inline struct tq_link *tq_link_next(const struct tq_link *link)
{
    return link->weight == 0 ? link->child[TQ_RIGHT] : tq_link_step(link, TQ_RIGHT);
}

#endif
