#include "experiments/report_levels.h"

#include "tests/support/random.h"
#include "tests/support/test.h"

#define SPELLS 20

struct spell {
    int64_t from_ms, to_ms, amount;
};

/* The twin: each spell's overlap with the period. */
static double mean_between(const struct spell *spells, int64_t from_ms, int64_t to_ms)
{
    int64_t area = 0;
    for (const struct spell *spell = spells; spell < spells + SPELLS; spell++)
        area += spell->amount *
                tq_max(0, tq_min(spell->to_ms, to_ms) - tq_max(spell->from_ms, from_ms));
    return (double)area / (double)(to_ms - from_ms);
}

TEST(means_are_exact_in_any_order_and_however_wrong_the_expected_length)
{
    struct dice dice = { 1 };
    for (int round = 0; round < 100; round++) {
        int64_t span_ms = INT64_C(1) << roll(&dice, 2, 36), from_ms = roll(&dice, 0, span_ms / 2);
        struct tq_levels levels;
        REQUIRE(tq_levels_init(&levels, 2, from_ms, roll(&dice, 0, span_ms) >> roll(&dice, 0, 8)));
        struct spell spells[SPELLS];
        int64_t end_ms = from_ms;
        for (struct spell *spell = spells; spell < spells + SPELLS; spell++) {
            spell->from_ms = roll(&dice, 0, span_ms);
            spell->to_ms = roll(&dice, spell->from_ms, span_ms);
            spell->amount = roll(&dice, 1, 100000);
            tq_levels_change(&levels, 1, spell->to_ms, -spell->amount);
            tq_levels_change(&levels, 1, spell->from_ms, spell->amount);
            end_ms = tq_max(end_ms, spell->to_ms);
        }
        double means[TQ_MOST_PERIODS], untouched[TQ_MOST_PERIODS];
        REQUIRE(tq_levels_period_count(&levels) <= TQ_MOST_PERIODS);
        tq_levels_means(&levels, 0, untouched);
        tq_levels_means(&levels, 1, means);
        for (size_t period = 0; period < tq_levels_period_count(&levels); period++) {
            int64_t to_ms = from_ms + tq_levels_period_ms(&levels, period);
            REQUIRE(means[period] == mean_between(spells, from_ms, to_ms) &&
                    untouched[period] == 0);
            from_ms = to_ms;
        }
        CU_ASSERT_EQUAL(from_ms, end_ms);
        tq_levels_free(&levels);
    }
}
