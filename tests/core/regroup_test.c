#include "core/regroup.h"

#include "core/base/array.h"
#include "core/features.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define MOST_NODES 32
#define MOST_CHANGES 6

static const char *const letters[] = { "a", "b", "c", "d" };

struct random_regrouping {
    struct tq_node_class classes[4];
    struct tq_site site;
    struct tq_regrouping changes[MOST_CHANGES];
    struct tq_node_range ranges[MOST_CHANGES][MOST_NODES];
    size_t change_count;
};

static struct tq_name_list roll_letters(struct dice *dice)
{
    int64_t first = roll(dice, 0, 3);
    return (struct tq_name_list){ letters + first, (size_t)roll(dice, 0, first < 3 ? 2 : 1) };
}

static void roll_case(struct dice *dice, struct random_regrouping *made)
{
    static const char *const names[] = { "w", "x", "y", "z" };
    static const char *const expressions[] = { NULL, NULL, NULL, "a", "x|b", "cores>=2" };
    *made = (struct random_regrouping){ .site = { made->classes, (size_t)roll(dice, 1, 4) } };
    for (size_t i = 0; i < made->site.class_count; i++) {
        struct tq_name_list own = roll_letters(dice);
        struct tq_node_class *node_class = &made->classes[i];
        *node_class = (struct tq_node_class){ .name = names[i],
                                              .features = own.names,
                                              .feature_count = own.count };
        node_class->count = (uint32_t)roll(dice, 0, MOST_NODES / 4);
        node_class->elastic_count = (uint32_t)roll(dice, 0, node_class->count);
        node_class->capacity.of[TQ_MILLICORES] = roll(dice, 1, 2) * 1000;
    }
    uint32_t node_count = (uint32_t)tq_site_node_count(&made->site);
    made->change_count = (size_t)roll(dice, 0, MOST_CHANGES);
    for (size_t i = 0; i < made->change_count; i++) {
        struct tq_regrouping *change = &made->changes[i];
        change->leaves = roll_letters(dice);
        change->joins = roll_letters(dice);
        change->nodes = (struct tq_node_set){ expressions[roll(dice, 0, 5)], made->ranges[i], 0 };
        for (uint32_t node = (uint32_t)roll(dice, 0, 12); node < node_count;) {
            uint32_t end = (uint32_t)roll(dice, node + 1, node_count);
            made->ranges[i][change->nodes.range_count++] = (struct tq_node_range){ node, end };
            node = end + (uint32_t)roll(dice, 0, 3);
        }
    }
}

static const struct tq_node_class *class_of(const struct tq_site *site, uint32_t node,
                                            bool *is_elastic)
{
    const struct tq_node_class *node_class = site->classes;
    for (; node >= node_class->count; node_class++)
        node -= node_class->count;
    *is_elastic = node >= node_class->count - node_class->elastic_count;
    return node_class;
}

static unsigned bits_of(struct tq_name_list list)
{
    unsigned bits = 0;
    for (size_t i = 0; i < list.count; i++)
        bits |= 1U << (*list.names[i] - 'a');
    return bits;
}

static unsigned features_of(const struct tq_node_class *node_class)
{
    return bits_of((struct tq_name_list){ node_class->features, node_class->feature_count });
}

/* The naive twin: one node, through every change. */
static unsigned features_after(const struct random_regrouping *made, uint32_t node,
                               const struct tq_node_class *node_class)
{
    unsigned features = features_of(node_class);
    for (size_t i = 0; i < made->change_count; i++) {
        const struct tq_regrouping *change = &made->changes[i];
        bool is_named = !change->nodes.range_count;
        for (size_t r = 0; r < change->nodes.range_count; r++)
            is_named |= made->ranges[i][r].first <= node && node < made->ranges[i][r].end;
        if (is_named && tq_features_match(change->nodes.features, node_class))
            features = (features & ~bits_of(change->leaves)) | bits_of(change->joins);
    }
    return features;
}

static void assert_fewest_pieces(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *piece = &site->classes[i];
        CU_ASSERT_EQUAL(piece->feature_count, (size_t)__builtin_popcount(features_of(piece)));
        CU_ASSERT(i == 0 || piece->name != piece[-1].name ||
                  features_of(piece) != features_of(piece - 1));
    }
}

TEST(each_node_ends_as_if_it_were_changed_by_itself)
{
    struct dice dice = { 1 };
    for (int round = 0; round < 3000; round++) {
        struct random_regrouping made;
        roll_case(&dice, &made);
        struct tq_site *site = tq_site_regroup(&made.site, made.changes, made.change_count);
        REQUIRE(site && tq_site_node_count(site) == tq_site_node_count(&made.site));
        for (uint32_t node = 0; node < tq_site_node_count(site); node++) {
            bool was_elastic;
            bool is_elastic;
            const struct tq_node_class *before = class_of(&made.site, node, &was_elastic);
            const struct tq_node_class *after = class_of(site, node, &is_elastic);
            CU_ASSERT(after->name == before->name && is_elastic == was_elastic);
            CU_ASSERT_EQUAL(features_of(after), features_after(&made, node, before));
        }
        assert_fewest_pieces(site);
        free(site);
    }
}

TEST(undoing_a_move_joins_the_pieces_again)
{
    struct tq_node_class whole = {
        .name = "n", .count = 9, .elastic_count = 5, .features = letters, .feature_count = 1
    };
    struct tq_regrouping move = { { NULL, &(struct tq_node_range){ 3, 6 }, 1 },
                                  { letters, 1 },
                                  { letters + 1, 1 } };
    struct tq_site *moved = tq_site_regroup(&(struct tq_site){ &whole, 1 }, &move, 1);
    REQUIRE(moved && moved->class_count == 3);
    move = (struct tq_regrouping){ move.nodes, move.joins, move.leaves };
    struct tq_site *back = tq_site_regroup(moved, &move, 1);
    free(moved);
    REQUIRE(back && back->class_count == 1);
    CU_ASSERT(back->classes->count == 9 && back->classes->elastic_count == 5);
    CU_ASSERT(tq_features_match("a&n", back->classes) && !tq_features_match("b", back->classes));
    free(back);
}

TEST(neighbours_that_differ_in_more_than_features_stay_apart)
{
    struct tq_node_class classes[] = { { .name = "n", .count = 2, .elastic_count = 1 },
                                       { .name = "n", .count = 2 },
                                       { .name = "n", .count = 2, .weight = 2 } };
    struct tq_site *site = tq_site_regroup(&(struct tq_site){ classes, 3 }, NULL, 0);
    REQUIRE(site);
    CU_ASSERT_EQUAL(site->class_count, 3);
    free(site);
}

TEST(twenty_thousand_nested_changes_leave_a_piece_for_each_edge)
{
    enum {
        CHANGES = 20000,
        NODES = 100000
    };
    static struct tq_node_range ranges[CHANGES];
    static struct tq_regrouping changes[CHANGES];
    for (uint32_t i = 0; i < CHANGES; i++) {
        ranges[i] = (struct tq_node_range){ i, NODES - i };
        changes[i] = (struct tq_regrouping){ { NULL, &ranges[i], 1 },
                                             { letters + i % 2, 1 },
                                             { letters + !(i % 2), 1 } };
    }
    struct tq_node_class whole = { .name = "n", .count = NODES };
    struct tq_site *site = tq_site_regroup(&(struct tq_site){ &whole, 1 }, changes, CHANGES);
    REQUIRE(site);
    CU_ASSERT_EQUAL(site->class_count, 2 * CHANGES - 1);
    free(site);
}
