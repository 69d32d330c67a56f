#include "core/share_ranks.h"

#include <stdlib.h>

#define KEY_OF_NO_SHARES 1e300
#define MAX_PATH (TQ_MAX_ACCOUNT_DEPTH + 2)

struct slot {
    double key;
    uint32_t node;
    uint32_t members_so_far; /* of this slot and those before it */
};

struct place {
    double load;
    double key; /* load over shares */
    uint32_t above;
    uint32_t slot; /* if the key is not 0 */
    uint32_t members;
    uint32_t first_child, next_sibling, child_count;
    /* The children whose key is not 0, the last in rank first. The rest tie, ahead of them. */
    TQ_ARRAY(struct slot) slots;
};

struct tq_share_ranks {
    const struct tq_share_tree *tree;
    TQ_ARRAY(struct place) places; /* one for each node */
};

struct tq_share_ranks *tq_share_ranks_create(const struct tq_share_tree *tree)
{
    struct tq_share_ranks *ranks = calloc(1, sizeof *ranks);
    if (ranks)
        ranks->tree = tree;
    return ranks;
}

void tq_share_ranks_destroy(struct tq_share_ranks *ranks)
{
    if (!ranks)
        return;
    for (size_t i = 0; i < ranks->places.count; i++)
        free(ranks->places.items[i].slots.items);
    free(ranks->places.items);
    free(ranks);
}

/* The children of an account with `parent` shares take its place. */
static bool is_ranked(const struct tq_share_ranks *ranks, size_t node)
{
    const struct tq_share_node *own = &ranks->tree->nodes.items[node];
    return own->kind == TQ_SHARER_MEMBER ||
           (own->kind == TQ_SHARER_ACCOUNT && node != TQ_ROOT && !tq_has_parent_shares(own));
}

bool tq_share_ranks_reserve(struct tq_share_ranks *ranks)
{
    if (!TQ_RESERVE(ranks->places, ranks->tree->nodes.count))
        return false;
    for (size_t node = ranks->places.count; node < ranks->tree->nodes.count; node++) {
        size_t above = ranks->tree->nodes.items[node].above;
        struct place *account = &ranks->places.items[above];
        if (is_ranked(ranks, node)) {
            if (!TQ_RESERVE(account->slots, (size_t)account->child_count + 1))
                return false;
            account->child_count++;
        }
        ranks->places.items[ranks->places.count++] = (struct place){ .above = (uint32_t)above };
    }
    return true;
}

void tq_share_ranks_enter(struct tq_share_ranks *ranks, size_t node)
{
    if (!is_ranked(ranks, node))
        return;
    struct place *places = ranks->places.items;
    struct place *account = &places[places[node].above];
    places[node].next_sibling = account->first_child;
    account->first_child = (uint32_t)node;
    if (ranks->tree->nodes.items[node].kind != TQ_SHARER_MEMBER)
        return;
    for (; node != TQ_ROOT; node = places[node].above) {
        places[node].members++;
        account = &places[places[node].above];
        for (size_t i = places[node].slot; places[node].key > 0 && i < account->slots.count; i++)
            account->slots.items[i].members_so_far++;
    }
    places[TQ_ROOT].members++;
}

/* To 40 bits, so that loads in the proportion of their shares tie in spite of rounding. */
static double rounded(double value)
{
    double spread = value * (0x1p13 + 1);
    return spread - (spread - value);
}

static double key_of(const struct tq_share_ranks *ranks, size_t node, double load)
{
    int64_t shares = ranks->tree->nodes.items[node].share.shares;
    if (shares == TQ_PARENT_SHARES)
        return 0;
    return shares ? rounded(load / (double)shares) : KEY_OF_NO_SHARES;
}

void tq_share_ranks_set(struct tq_share_ranks *ranks, size_t node, double load)
{
    ranks->places.items[node].load = load;
    if (is_ranked(ranks, node))
        ranks->places.items[node].key = key_of(ranks, node, load);
}

static void put(struct place *places, struct slot *slots, uint32_t at, struct slot slot)
{
    slots[at] = slot;
    places[slot.node].slot = at;
}

/* Fills a slot, once those before it are right. */
static void seat(struct place *places, struct slot *slots, uint32_t at, uint32_t node)
{
    uint32_t before = at ? slots[at - 1].members_so_far : 0;
    put(places, slots, at, (struct slot){ places[node].key, node, before + places[node].members });
}

void tq_share_ranks_move(struct tq_share_ranks *ranks, size_t node, double load)
{
    struct place *places = ranks->places.items;
    struct place *own = &places[node];
    double old_key = own->key;
    tq_share_ranks_set(ranks, node, load);
    if (own->key == old_key)
        return;
    struct place *account = &places[own->above];
    struct slot *slots = account->slots.items;
    uint32_t at = old_key > 0 ? own->slot : (uint32_t)account->slots.count++;
    for (; at > 0 && slots[at - 1].key < own->key; at--) {
        slots[at - 1].members_so_far += own->members;
        put(places, slots, at, slots[at - 1]);
    }
    for (; at + 1 < account->slots.count && slots[at + 1].key > own->key; at++)
        seat(places, slots, at, slots[at + 1].node);
    seat(places, slots, at, (uint32_t)node);
    if (own->key == 0)
        account->slots.count--;
}

static int by_falling_key(const void *a, const void *b)
{
    double first = ((const struct slot *)a)->key;
    double second = ((const struct slot *)b)->key;
    return (first < second) - (first > second);
}

void tq_share_ranks_sort(struct tq_share_ranks *ranks)
{
    struct place *places = ranks->places.items;
    for (struct place *account = places; account < places + ranks->places.count; account++) {
        struct slot *slots = account->slots.items;
        size_t count = 0;
        for (uint32_t child = account->first_child; child; child = places[child].next_sibling)
            if (places[child].key > 0)
                slots[count++] = (struct slot){ places[child].key, child, 0 };
        if (count > 1)
            qsort(slots, count, sizeof *slots, by_falling_key);
        for (uint32_t at = 0; at < count; at++)
            seat(places, slots, at, slots[at].node);
        account->slots.count = count;
    }
}

/* The members below those of its siblings that have a lower key. */
static uint32_t members_ahead(const struct place *account, const struct place *own)
{
    if (own->key == 0)
        return 0;
    const struct slot *slots = account->slots.items;
    size_t last_tied = own->slot;
    size_t end = account->slots.count;
    for (size_t next = last_tied + 1; next < end; next = (last_tied + end + 1) / 2) {
        if (slots[next].key == own->key)
            last_tied = next;
        else
            end = next;
    }
    return account->members - slots[last_tied].members_so_far;
}

static bool may_be_tied(const struct place *account, const struct place *own)
{
    const struct slot *slots = account->slots.items;
    return own->key == 0 || (own->slot > 0 && slots[own->slot - 1].key == own->key) ||
           (own->slot + 1 < account->slots.count && slots[own->slot + 1].key == own->key);
}

/* The way down from a tied account to a member, and whom it meets among all that tie with it. */
struct descent {
    size_t length;
    struct step {
        double level;
        uint32_t ahead, tied; /* members */
    } steps[MAX_PATH];        /* the deepest first */
};

/* As the key, for nodes that need not be siblings: their part of the load over that of shares. */
static double level_of(const struct tq_share_ranks *ranks, size_t node)
{
    const struct place *own = &ranks->places.items[node];
    if (own->key == 0 || own->key == KEY_OF_NO_SHARES)
        return own->key;
    const struct tq_share_node *nodes = ranks->tree->nodes.items;
    double all = ranks->places.items[own->above].load;
    return rounded((own->load < all ? own->load / all : 1) *
                   ((double)nodes[own->above].shares_below / (double)nodes[node].share.shares));
}

static void descend(const struct tq_share_ranks *ranks, size_t account, struct descent *descent,
                    size_t height)
{
    const struct place *places = ranks->places.items;
    struct step *step = &descent->steps[height];
    for (uint32_t child = places[account].first_child; child; child = places[child].next_sibling) {
        double level = height + 1 == descent->length ? places[child].key : level_of(ranks, child);
        if (level < step->level)
            step->ahead += places[child].members;
        else if (level == step->level && ranks->tree->nodes.items[child].kind == TQ_SHARER_MEMBER)
            step->tied++;
        else if (level == step->level && height > 0)
            descend(ranks, child, descent, height - 1);
    }
}

/* The members below `tied` and its siblings that come before the first below `deepest`. */
static uint32_t members_ahead_in_tie(const struct tq_share_ranks *ranks, size_t tied,
                                     size_t deepest)
{
    const struct place *places = ranks->places.items;
    struct descent descent;
    descent.length = 0;
    for (size_t node = deepest; node != tied; node = places[node].above)
        descent.steps[descent.length++] = (struct step){ .level = level_of(ranks, node) };
    descent.steps[descent.length++] = (struct step){ .level = places[tied].key };
    descend(ranks, places[tied].above, &descent, descent.length - 1);
    uint32_t ahead = 0;
    for (size_t i = 0; i < descent.length; i++)
        ahead += descent.steps[i].ahead + (ahead ? descent.steps[i].tied : 0);
    return ahead;
}

double tq_share_rank(const struct tq_share_tree *tree, const struct tq_share_holder *holder)
{
    const struct place *places = tree->ranks->places.items;
    size_t deepest = holder->member;
    while (deepest != TQ_ROOT && places[deepest].key == 0)
        deepest = places[deepest].above;
    uint32_t ahead = 0;
    for (size_t node = deepest; node != TQ_ROOT; node = places[node].above) {
        const struct place *account = &places[places[node].above];
        if (node != deepest && may_be_tied(account, &places[node]))
            ahead = members_ahead_in_tie(tree->ranks, node, deepest);
        else
            ahead += members_ahead(account, &places[node]);
    }
    return (double)(places[TQ_ROOT].members - ahead) / (double)places[TQ_ROOT].members;
}
