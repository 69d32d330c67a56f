#include "analysis/due.h"

enum tier {
    WEIGHTED,
    WEIGHTLESS,
    TIER_COUNT
};

/* Nothing is handed to each child. A parent instead counts up what one unit of weight has earned,
 * and a child takes the rise since it last looked. */
struct tq_claim {
    size_t parent;
    enum tier tier;
    int64_t weight; /* within its tier */
    size_t awake;   /* children; or, of a leaf, wakings */
    double seen;    /* of its parent's `earned` */
    double due, settled;
    int64_t awake_weight[TIER_COUNT]; /* of its children */
    double earned[TIER_COUNT];
};

size_t tq_due_add(struct tq_due_tree *tree, size_t parent, int64_t weight)
{
    if (tree->claims.count == 0 && !TQ_PUSH(tree->claims, (struct tq_claim){ 0 }))
        return TQ_DUE_ROOT;
    struct tq_claim claim = { .parent = parent,
                              .tier = weight > 0 ? WEIGHTED : WEIGHTLESS,
                              .weight = weight > 0 ? weight : 1 };
    return TQ_PUSH(tree->claims, claim) ? tree->claims.count - 1 : TQ_DUE_ROOT;
}

/* Its parent must be up to date. */
static void collect(struct tq_due_tree *tree, size_t index)
{
    struct tq_claim *claim = &tree->claims.items[index];
    double usage = tree->delivered;
    if (index == TQ_DUE_ROOT) {
        tree->delivered = 0;
    } else {
        double earned = tree->claims.items[claim->parent].earned[claim->tier];
        usage = claim->awake ? (double)claim->weight * (earned - claim->seen) : 0;
        claim->seen = earned;
    }
    claim->due += usage;
    enum tier tier = claim->awake_weight[WEIGHTED] > 0 ? WEIGHTED : WEIGHTLESS;
    if (claim->awake_weight[tier] > 0)
        claim->earned[tier] += usage / (double)claim->awake_weight[tier];
}

static void collect_down_to(struct tq_due_tree *tree, size_t index)
{
    if (index != TQ_DUE_ROOT)
        collect_down_to(tree, tree->claims.items[index].parent);
    collect(tree, index);
}

void tq_due_wake(struct tq_due_tree *tree, size_t leaf)
{
    struct tq_claim *claims = tree->claims.items;
    if (claims[leaf].awake == 0)
        collect_down_to(tree, leaf);
    for (size_t at = leaf; at != TQ_DUE_ROOT && claims[at].awake++ == 0; at = claims[at].parent)
        claims[claims[at].parent].awake_weight[claims[at].tier] += claims[at].weight;
}

void tq_due_rest(struct tq_due_tree *tree, size_t leaf)
{
    struct tq_claim *claims = tree->claims.items;
    if (claims[leaf].awake == 1)
        collect_down_to(tree, leaf);
    for (size_t at = leaf; at != TQ_DUE_ROOT && --claims[at].awake == 0; at = claims[at].parent)
        claims[claims[at].parent].awake_weight[claims[at].tier] -= claims[at].weight;
}

/* The counts start again from 0, so that a long replay does not wear down their precision. */
void tq_due_settle(struct tq_due_tree *tree)
{
    for (size_t i = 0; i < tree->claims.count; i++)
        collect(tree, i);
    for (size_t i = 0; i < tree->claims.count; i++) {
        struct tq_claim *claim = &tree->claims.items[i];
        claim->settled = claim->due;
        claim->due = claim->seen = claim->earned[WEIGHTED] = claim->earned[WEIGHTLESS] = 0;
    }
}

double tq_due_of(const struct tq_due_tree *tree, size_t claim)
{
    return tree->claims.items[claim].settled;
}
