/* The core against its naive twin. TWINQ_TEST_SEEDS sets how many histories each test plays; a
 * failure prints its seed. */
#include <stdio.h>

#include "policies/registry.h"
#include "tests/core/twin_history.h"
#include "tests/support/test.h"

static bool can_see(struct history_kind kind, enum twin_sight sight)
{
    bool promises = kind.backfill == &tq_guaranteed;
    bool backfills = kind.backfill != &tq_fcfs;
    switch (sight) {
    case TWIN_SAW_REJECTION:
        return true;
    case TWIN_SAW_PROMISE_BROKEN:
        return promises;
    case TWIN_SAW_SEVERAL_BOOKINGS:
        return kind.backfill == &tq_conservative || kind.backfill == &tq_easy_per_queue;
    case TWIN_SAW_PROMISE_LOST:
    case TWIN_SAW_WAKE_FOR_PROMISE:
        return kind.has_rules && promises;
    case TWIN_SAW_OVERTAKING_IN_A_PASS:
        return kind.has_rules && !promises;
    case TWIN_SAW_PASSING_OVER:
        return kind.has_rules && backfills;
    case TWIN_SAW_DEPTH_REACHED:
    case TWIN_SAW_BACKFILL_REORDERED:
        return kind.has_rules && backfills && !promises;
    default:
        return kind.has_rules;
    }
}

static void compare_with_twin(struct history_kind kind, long seeds)
{
    const char *wanted = getenv("TWINQ_TEST_SEEDS");
    seeds = wanted ? strtol(wanted, NULL, 10) : seeds;
    struct history_tally tally = { 0 };
    for (long seed = 0; seed < seeds; seed++)
        REQUIRE(history_agrees(kind, seed, &tally));
    CU_ASSERT_EQUAL(tally.backfilled > 0, kind.backfill != &tq_fcfs);
    for (enum twin_sight sight = 0; sight < TWIN_SIGHT_COUNT; sight++) {
        bool is_missed = can_see(kind, sight) && tally.saw[sight] == 0;
        if (is_missed)
            fprintf(stderr, "%s: no history met twin_sight %u\n", kind.backfill->name, sight);
        CU_ASSERT_FALSE(is_missed);
    }
}

TEST(fcfs_matches_its_twin)
{
    compare_with_twin((struct history_kind){ .backfill = &tq_fcfs }, 300);
}

TEST(easy_matches_its_twin)
{
    compare_with_twin((struct history_kind){ .backfill = &tq_easy }, 1000);
}

TEST(conservative_matches_its_twin)
{
    compare_with_twin((struct history_kind){ .backfill = &tq_conservative }, 200);
}

TEST(conservative_with_a_depth_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_conservative, .has_depth = true }, 300);
}

TEST(conservative_on_a_pool_matches_its_twin)
{
    const char *wanted = getenv("TWINQ_TEST_SEEDS");
    struct history_tally tally = { 0 };
    for (long seed = 0; seed < (wanted ? strtol(wanted, NULL, 10) : 300); seed++) {
        struct history_kind kind = { &tq_conservative, .has_depth = seed % 3 == 0,
                                     .has_rules = seed % 2, .is_pool = true };
        REQUIRE(history_agrees(kind, seed, &tally));
    }
    CU_ASSERT(tally.saw[TWIN_SAW_SEVERAL_BOOKINGS] > 0);
}

TEST(guaranteed_matches_its_twin)
{
    compare_with_twin((struct history_kind){ .backfill = &tq_guaranteed }, 200);
}

TEST(fcfs_with_rules_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_fcfs, .has_rules = true }, 400);
}

TEST(easy_with_rules_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_easy, .has_rules = true }, 800);
}

TEST(easy_per_queue_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_easy_per_queue, .has_rules = true }, 600);
}

TEST(conservative_with_rules_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_conservative, .has_rules = true }, 1000);
}

TEST(conservative_with_rules_and_a_depth_matches_its_twin)
{
    compare_with_twin(
        (struct history_kind){ &tq_conservative, .has_depth = true, .has_rules = true }, 1000);
}

TEST(guaranteed_with_rules_matches_its_twin)
{
    compare_with_twin((struct history_kind){ &tq_guaranteed, .has_rules = true }, 300);
}

TEST(ties_drawn_by_lot_match_the_twin)
{
    struct history_tally tally = { 0 };
    for (long seed = 0; seed < 200; seed++) {
        struct history_kind kind = { tq_backfills[seed % 5], .has_rules = true,
                                     .has_tie_seed = true };
        REQUIRE(history_agrees(kind, seed, &tally));
    }
}
