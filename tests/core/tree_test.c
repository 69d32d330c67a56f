#include "core/base/tree.h"
#include "core/base/units.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define ITEMS 200

struct item {
    struct tq_link link;
    bool is_in;
    int64_t value, least;
};

static bool summarize(struct tq_link *link)
{
    struct item *item = TQ_OWNER(link, struct item, link);
    int64_t before = item->least;
    item->least = item->value;
    for (int side = TQ_LEFT; side <= TQ_RIGHT; side++)
        if (link->child[side])
            item->least =
                tq_min(item->least, TQ_OWNER(link->child[side], struct item, link)->least);
    return item->least != before;
}

static void assert_like_a_scan(const struct tq_tree *tree, const struct item *items, int64_t bound)
{
    int count = 0;
    int64_t least = INT64_MAX;
    const struct tq_link *last_in_bound = NULL;
    for (const struct item *item = items; item < items + ITEMS; item++) {
        if (!item->is_in)
            continue;
        count++;
        least = tq_min(least, item->value);
        if (item->link.key.major <= bound &&
            (!last_in_bound || tq_key_before(last_in_bound->key, item->link.key)))
            last_in_bound = &item->link;
    }
    const struct tq_link *previous = NULL;
    for (const struct tq_link *link = tree->first; link; link = tq_link_step(link, TQ_RIGHT)) {
        REQUIRE(tq_link_step(link, TQ_LEFT) == previous);
        REQUIRE(tq_link_next(link) == tq_link_step(link, TQ_RIGHT));
        REQUIRE(!previous || tq_key_before(previous->key, link->key));
        previous = link;
        count--;
    }
    REQUIRE(count == 0 && tree->last == previous);
    REQUIRE(!tree->root || !tree->summarize ||
            TQ_OWNER(tree->root, struct item, link)->least == least);
    REQUIRE(tq_tree_last_up_to(tree, bound) == last_in_bound);
}

TEST(a_tree_keeps_its_order_and_summaries)
{
    struct item items[ITEMS] = { 0 };
    struct tq_tree tree = { .summarize = summarize };
    struct dice dice = { 1 };
    for (int step = 0; step < 3000; step++) {
        struct item *item = &items[roll(&dice, 0, ITEMS - 1)];
        if (item->is_in) {
            tq_tree_remove(&tree, &item->link);
        } else {
            item->value = roll(&dice, 0, 1000);
            tq_tree_insert(&tree, &item->link,
                           (struct tq_key){ roll(&dice, -20, 20), item - items });
        }
        item->is_in = !item->is_in;
        assert_like_a_scan(&tree, items, roll(&dice, -21, 21));
    }
}

TEST(a_lazy_tree_keeps_its_order)
{
    struct item items[ITEMS] = { 0 };
    struct tq_tree tree = { 0 };
    struct dice dice = { 2 };
    for (int step = 0; step < 3000; step++) {
        struct item *item = &items[roll(&dice, 0, step < 1000 ? 3 : ITEMS - 1)];
        int64_t major = roll(&dice, 0, 15) == 0 ? roll(&dice, 0, step) : step;
        if (item->is_in)
            tq_tree_remove(&tree, &item->link);
        else
            tq_tree_insert_lazily(&tree, &item->link, (struct tq_key){ major, step });
        item->is_in = !item->is_in;
        if (roll(&dice, 0, 100) == 0)
            tq_tree_balance(&tree);
        assert_like_a_scan(&tree, items, roll(&dice, 0, step));
    }
}

TEST(a_tree_takes_links_at_known_places_and_is_refilled)
{
    struct item items[ITEMS] = { 0 };
    struct tq_tree tree = { .summarize = summarize };
    struct dice dice = { 2 };
    for (int step = 1; step <= 1000; step++) {
        struct item *item = &items[roll(&dice, 0, ITEMS - 1)];
        int64_t at = item - items;
        item->value = roll(&dice, 0, 1000);
        if (item->is_in)
            tq_tree_remove(&tree, &item->link);
        else
            tq_tree_insert_behind(&tree, &item->link, (struct tq_key){ at, at },
                                  tq_tree_last_up_to(&tree, at));
        item->is_in = !item->is_in;
        int64_t count = 0;
        for (at = 0; step % 100 == 0 && at < ITEMS; at++) {
            items[at].is_in = at == ITEMS / 2 || one_in(&dice, step / 100);
            if (items[at].is_in)
                REQUIRE(tq_tree_refill(&tree, &items[at].link, (struct tq_key){ at, at }) ==
                        (count++ == 0));
        }
        if (count > 0)
            tq_tree_end_refill(&tree);
        assert_like_a_scan(&tree, items, roll(&dice, -1, ITEMS));
    }
}

static int64_t height(const struct tq_link *link)
{
    return link ? 1 + tq_max(height(link->child[TQ_LEFT]), height(link->child[TQ_RIGHT])) : 0;
}

TEST(a_tree_filled_in_order_stays_shallow)
{
    static struct tq_link links[1 << 16];
    struct tq_tree tree = { 0 };
    for (int i = 0; i < 1 << 16; i++)
        tq_tree_insert(&tree, &links[i], (struct tq_key){ 0, i });
    CU_ASSERT(height(tree.root) < 64);
}

TEST(a_lazy_tree_is_shallow_once_balanced)
{
    static struct tq_link links[1 << 12];
    struct tq_tree tree = { 0 };
    for (int i = 0; i < 1 << 12; i++)
        tq_tree_insert_lazily(&tree, &links[i], (struct tq_key){ 0, i });
    tq_tree_balance(&tree);
    CU_ASSERT(height(tree.root) < 64);
}
