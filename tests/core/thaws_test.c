/* The twin of the thaws is a search of the profile itself. */
#include "core/thaws.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static void run_something(struct tq_profile *profile, struct dice *dice)
{
    struct tq_resources held = { { roll(dice, 1, 4), roll(dice, 0, 10) } };
    struct tq_profile_change change = {
        .from_ms = INT64_MIN, .until_ms = roll(dice, 1, 50), .factor = -1, .change = &held
    };
    REQUIRE(tq_profile_add(profile, &change));
}

TEST(a_node_thaws_by_its_first_fit_and_just_then_for_whole_eighths)
{
    const struct tq_resources capacity = { { 16, 40 } };
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct dice dice = { seed };
        struct tq_profile profile = { 0 };
        struct tq_thaws thaws;
        REQUIRE(tq_profile_set(&profile, capacity.of, TQ_RESOURCE_COUNT));
        REQUIRE(tq_thaws_init(&thaws, 1));
        for (int job = 0; job < 4; job++) {
            run_something(&profile, &dice);
            tq_thaws_doubt(&thaws, 0);
            tq_thaws_read_last_doubted(&thaws, &profile, &capacity);
            struct tq_resources need = { { roll(&dice, 1, 16), roll(&dice, 0, 40) } };
            int64_t fit_ms = tq_profile_next_fit(&profile, &need, 0, 1, INT64_MAX).time_ms;
            struct tq_thaw_view view = tq_thaws_for(&thaws, &need, &capacity);
            REQUIRE(tq_thaws_next(view, 0, 1, fit_ms + 1) == 0);
            if (fit_ms > 0 && need.of[TQ_MILLICORES] % 2 == 0 && need.of[TQ_MEMORY_MIB] % 5 == 0)
                REQUIRE(tq_thaws_next(view, 0, 1, fit_ms) == 1);
        }
        tq_thaws_free(&thaws);
        tq_profile_free(&profile);
    }
}
