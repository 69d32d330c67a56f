/* The profile's twin is an array with an entry for every millisecond. */
#include "core/base/units.h"
#include "core/narrow.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define TICKS 120
#define WIDTH (TQ_RESOURCE_COUNT + 2)

static int64_t amounts_at[2 * TICKS][WIDTH];

static int64_t least_during(int at, int64_t from_ms, int64_t duration_ms)
{
    int64_t least = INT64_MAX;
    for (int64_t time_ms = from_ms; time_ms < from_ms + duration_ms; time_ms++)
        least = tq_min(least, amounts_at[time_ms][at]);
    return least;
}

static bool is_covered(const struct tq_resources *need, int64_t from_ms, int64_t duration_ms)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (least_during(r, from_ms, duration_ms) < need->of[r])
            return false;
    return true;
}

static void change_both(struct tq_profile *profile, struct dice *dice, int64_t now_ms)
{
    struct tq_resources amounts = { { 1 } };
    bool has_gpus = profile->width == WIDTH;
    /* Rows stay narrow until more than cores has changed. */
    if (has_gpus || now_ms > TICKS / 3)
        amounts.of[roll(dice, 0, TQ_RESOURCE_COUNT - 1)] = 1;
    struct tq_profile_change change = { .from_ms = roll(dice, now_ms, TICKS),
                                        .change = &amounts,
                                        .further = 1 };
    change.until_ms = tq_min(TICKS, change.from_ms + roll(dice, 0, 20));
    change.factor =
        least_during(TQ_MILLICORES, change.from_ms, 20) > 0 && !one_in(dice, 4) ? -1 : 1;
    change.which = has_gpus ? (uint64_t)roll(dice, 0, 3) : 0;
    REQUIRE(tq_profile_add(profile, &change));
    for (int64_t time_ms = change.from_ms; time_ms < change.until_ms; time_ms++)
        for (int at = 0; at < WIDTH; at++)
            amounts_at[time_ms][at] +=
                change.factor * (at < TQ_RESOURCE_COUNT
                                     ? amounts.of[at]
                                     : (int64_t)(change.which >> (at - TQ_RESOURCE_COUNT) & 1));
}

static void ask_both(const struct tq_profile *profile, struct dice *dice, int64_t now_ms)
{
    struct tq_resources need = { { roll(dice, 1, 8) } };
    need.of[TQ_MEMORY_MIB] = one_in(dice, 2) ? 0 : roll(dice, 5, 8);
    int64_t from_ms = roll(dice, now_ms, TICKS);
    int64_t duration_ms = roll(dice, 1, 30);
    int64_t fit_ms = from_ms;
    while (!is_covered(&need, fit_ms, duration_ms))
        fit_ms++;
    REQUIRE(tq_profile_next_fit(profile, &need, from_ms, duration_ms, INT64_MAX).time_ms == fit_ms);
    REQUIRE(tq_profile_next_fit(profile, &need, from_ms, duration_ms, fit_ms).time_ms >= fit_ms);
    REQUIRE(tq_profile_window(profile, &need, from_ms, duration_ms).is_covered ==
            (fit_ms == from_ms));
    int64_t least[WIDTH];
    tq_profile_least(profile, tq_profile_window(profile, &need, fit_ms, duration_ms), least);
    for (int at = 0; at < (int)profile->width; at++)
        REQUIRE(least[at] == least_during(at, fit_ms, duration_ms));
    int64_t copies = least[TQ_MILLICORES] / need.of[TQ_MILLICORES];
    if (need.of[TQ_MEMORY_MIB])
        copies = tq_min(copies, least[TQ_MEMORY_MIB] / need.of[TQ_MEMORY_MIB]);
    REQUIRE(tq_profile_copies(profile, &need, fit_ms, duration_ms) == copies);
}

TEST(a_profile_answers_as_an_array_of_every_instant_does)
{
    const int64_t full[WIDTH] = { 8, 8, 100, 100, 100, 100 };
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct dice dice = { seed };
        struct tq_profile profile = { 0 };
        REQUIRE(tq_profile_set(&profile, full, seed % 2 ? WIDTH : TQ_RESOURCE_COUNT));
        for (int time_ms = 0; time_ms < 2 * TICKS; time_ms++)
            memcpy(amounts_at[time_ms], full, sizeof full);
        for (int64_t now_ms = 0; now_ms < TICKS / 2; now_ms++) {
            tq_profile_forget_before(&profile, now_ms);
            change_both(&profile, &dice, now_ms);
            ask_both(&profile, &dice, now_ms);
        }
        tq_profile_free(&profile);
    }
}

static void add_cores(int64_t millicores, int64_t from_ms, int64_t until_ms)
{
    for (int64_t time_ms = from_ms; time_ms < until_ms; time_ms++)
        amounts_at[time_ms][TQ_MILLICORES] += millicores;
}

static void take_from_both(struct tq_profile *profile, struct dice *dice, int64_t now_ms)
{
    struct tq_narrow_need need = { roll(dice, 1, 8), roll(dice, 1, 8) };
    struct tq_resources amounts = { { need.millicores } };
    int64_t from_ms = now_ms + roll(dice, 0, 10);
    int64_t fit_ms = from_ms;
    while (!is_covered(&amounts, fit_ms, need.duration_ms))
        fit_ms++;
    REQUIRE(!tq_narrow_fits_before(profile, need, from_ms, fit_ms));
    REQUIRE(tq_narrow_fits_before(profile, need, from_ms, fit_ms + 1));
    REQUIRE((tq_narrow_lead(profile, need.millicores, from_ms + 1).until_ms > from_ms) ==
            is_covered(&amounts, now_ms, from_ms + 1 - now_ms));
    if (fit_ms > TICKS)
        return;
    int64_t most = roll(dice, 1, 3);
    int64_t least = least_during(TQ_MILLICORES, fit_ms, need.duration_ms);
    struct tq_narrow_taking taking = tq_narrow_take_first_fit(profile, need, from_ms, most);
    REQUIRE(taking.start_ms == fit_ms && taking.copies == tq_min(most, least / need.millicores));
    add_cores(-taking.copies * need.millicores, fit_ms, fit_ms + need.duration_ms);
}

TEST(the_short_ways_through_narrow_rows_answer_as_that_array_does)
{
    const int64_t full[WIDTH] = { 8 };
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct dice dice = { seed };
        struct tq_profile profile = { 0 };
        REQUIRE(tq_profile_set(&profile, full, TQ_RESOURCE_COUNT));
        for (int time_ms = 0; time_ms < 2 * TICKS; time_ms++)
            memcpy(amounts_at[time_ms], full, sizeof full);
        for (int64_t now_ms = 0; now_ms < TICKS / 2; now_ms++) {
            tq_profile_forget_before(&profile, now_ms);
            take_from_both(&profile, &dice, now_ms);
            int64_t until_ms = now_ms + roll(&dice, 1, 10);
            REQUIRE(tq_narrow_add_until(&profile, 1, until_ms));
            add_cores(1, now_ms, until_ms);
        }
        tq_profile_free(&profile);
    }
}
