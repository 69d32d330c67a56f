#include "experiments/tune_search.h"

#include "tests/support/test.h"

#define AXES 3
#define MOST_TRIED 200

/* A loss that rises with the distance from one point. */
struct bowl {
    struct tq_grid_point bottom, tried[MOST_TRIED];
    size_t count;
};

static long loss_at(const struct bowl *bowl, size_t number)
{
    long loss = 0;
    for (size_t axis = 0; axis < AXES; axis++)
        loss += labs((long)bowl->tried[number].levels[axis] - (long)bowl->bottom.levels[axis]);
    return loss;
}

static bool is_lower(void *self, size_t number, size_t than)
{
    return loss_at(self, number) < loss_at(self, than);
}

static int note_points(void *self, const struct tq_grid_point *points, size_t count,
                       struct tq_error *err)
{
    (void)err;
    struct bowl *bowl = self;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(bowl->count < MOST_TRIED);
        for (size_t earlier = 0; earlier < bowl->count; earlier++)
            REQUIRE(memcmp(&bowl->tried[earlier], &points[i], sizeof *points) != 0);
        bowl->tried[bowl->count++] = points[i];
    }
    return 0;
}

/* Of a grid of `side` by `side` by 3 names. Gives the least loss found. */
static long search_bowl(struct bowl *bowl, size_t side, size_t budget, uint64_t seed)
{
    const struct tq_factor factors[AXES] = { { .scale = TQ_FACTOR_NUMBERS, .count = side },
                                             { .scale = TQ_FACTOR_SECONDS, .count = side },
                                             { .scale = TQ_FACTOR_NAMES, .count = 3 } };
    *bowl = (struct bowl){ .bottom.levels = { seed * 7 % side, seed * 13 % side, seed % 3 } };
    struct tq_grid_search search = { factors, AXES, budget, seed, bowl, note_points, is_lower };
    struct tq_error err;
    REQUIRE(tq_grid_search_run(&search, &err) == 0);
    size_t best = 0;
    for (size_t number = 0; number < bowl->count; number++)
        best = is_lower(bowl, number, best) ? number : best;
    return loss_at(bowl, best);
}

TEST(a_small_grid_is_tried_whole_and_a_larger_one_up_to_the_budget)
{
    struct bowl bowl;
    for (size_t budget = 1; budget <= 50; budget++) {
        search_bowl(&bowl, 4, budget, budget);
        CU_ASSERT_EQUAL(bowl.count, budget < 48 ? budget : 48);
    }
}

TEST(the_search_finds_the_bottom_of_a_bowl_in_a_fortieth_of_the_grid)
{
    struct bowl bowl;
    for (uint64_t seed = 0; seed < 50; seed++)
        CU_ASSERT_EQUAL(search_bowl(&bowl, 40, 120, seed), 0);
}
