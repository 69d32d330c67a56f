#include "experiments/capacity_search.h"

#include "core/base/tuples.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

/* Accepts a mix that has enough of each knob and enough in all, but for bumps, where it says the
 * opposite. */
struct oracle {
    uint32_t least[TQ_MOST_KNOBS], worth[TQ_MOST_KNOBS];
    uint64_t need, seed;
    uint64_t bump_odds; /* one mix in so many is a bump; 0 for none */
    struct tq_tuples asked;
    size_t asked_count;
    int status;
};

static bool accepts(const struct oracle *oracle, const struct tq_mix *mix)
{
    uint64_t worth = 0, hash = oracle->seed;
    bool has_enough = true;
    for (size_t k = 0; k < TQ_MOST_KNOBS; k++) {
        worth += (uint64_t)oracle->worth[k] * mix->of[k];
        has_enough &= mix->of[k] >= oracle->least[k];
        hash = tq_hash_word(hash, mix->of[k]);
    }
    bool is_bump = oracle->bump_odds && hash % oracle->bump_odds == 0;
    return (has_enough && worth >= oracle->need) != is_bump;
}

static int judge(void *self, const struct tq_mix *mixes, size_t count, bool *meets,
                 struct tq_error *err)
{
    (void)err;
    struct oracle *oracle = self;
    CU_ASSERT(count >= 1 && count <= TQ_MOST_MIXES_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        const size_t words[] = { mixes[i].of[0], mixes[i].of[1], mixes[i].of[2] };
        REQUIRE(tq_tuples_add(&oracle->asked, words, 3) == oracle->asked_count++);
        meets[i] = accepts(oracle, &mixes[i]);
    }
    return oracle->status;
}

/* A budget of 0 tries every mix. */
static struct tq_mix_choice search(const struct tq_mix_space *space, struct oracle oracle,
                                   size_t budget)
{
    struct tq_mix_choice choice;
    struct tq_error err;
    struct tq_mix_judge asking = { &oracle, judge };
    CU_ASSERT_EQUAL(budget ? tq_capacity_search(space, budget, asking, &choice, &err)
                           : tq_capacity_try_all(space, asking, &choice, &err),
                    oracle.status);
    CU_ASSERT_EQUAL(choice.judged_count, oracle.asked_count);
    CU_ASSERT(!budget || choice.judged_count <= budget);
    CU_ASSERT(!choice.is_found ||
              (accepts(&oracle, &choice.mix) && tq_mix_space_has(space, &choice.mix)));
    tq_tuples_free(&oracle.asked);
    return choice;
}

static void add_knob(struct tq_mix_space *space, int64_t first, int64_t count, int64_t step,
                     int64_t millicost)
{
    struct tq_knob *knob = &space->knobs[space->knob_count++];
    knob->millicost = millicost;
    for (int64_t i = 0; i < count; i++)
        REQUIRE(TQ_PUSH(knob->values, (uint32_t)(first + i * step)));
}

/* The rule for ties, written apart from the product's: one number that orders small mixes. */
static int64_t rank_of(const struct tq_mix_space *space, const struct tq_mix *mix)
{
    int64_t cost = 0, nodes = 0, digits = 0;
    for (size_t k = 0; k < 3; k++) {
        cost += mix->of[k] * space->knobs[k].millicost;
        nodes += mix->of[k];
        digits = digits * 100 + mix->of[k];
    }
    return (cost * 1000 + nodes) * 1000000 + digits;
}

/* INT64_MAX if no mix is accepted. */
static int64_t least_rank(const struct tq_mix_space *space, const struct oracle *oracle)
{
    int64_t least = INT64_MAX;
    for (size_t number = 0; number < (size_t)tq_mix_space_size(space); number++) {
        struct tq_mix mix = { 0 };
        for (size_t k = 0, rest = number; k < space->knob_count; k++) {
            mix.of[k] = space->knobs[k].values.items[rest % space->knobs[k].values.count];
            rest /= space->knobs[k].values.count;
        }
        if (accepts(oracle, &mix) && rank_of(space, &mix) < least)
            least = rank_of(space, &mix);
    }
    return least;
}

static int64_t rank_chosen(const struct tq_mix_space *space, struct tq_mix_choice choice)
{
    return choice.is_found ? rank_of(space, &choice.mix) : INT64_MAX;
}

TEST(a_proven_choice_is_that_of_brute_force_however_bumpy_the_judge)
{
    size_t proven_on_less = 0;
    for (uint64_t seed = 1; seed <= 150; seed++) {
        struct dice dice = { seed };
        struct tq_mix_space space = { 0 };
        struct oracle oracle = { .seed = seed,
                                 .need = (uint64_t)roll(&dice, 0, 50),
                                 .bump_odds = (uint64_t)roll(&dice, 0, 3) * 7 };
        for (int64_t k = 0, knobs = roll(&dice, 1, 3); k < knobs; k++) {
            int64_t first = roll(&dice, 0, 3), count = roll(&dice, 1, 24 / knobs);
            int64_t step = roll(&dice, 1, 3);
            add_knob(&space, first, count, step, roll(&dice, 0, 3));
            oracle.least[k] = (uint32_t)roll(&dice, 0, 4);
            oracle.worth[k] = (uint32_t)roll(&dice, 0, 3);
        }
        size_t size = (size_t)tq_mix_space_size(&space);
        int64_t least = least_rank(&space, &oracle);
        struct tq_mix_choice all = search(&space, oracle, 0), ample = search(&space, oracle, size);
        CU_ASSERT_EQUAL(all.judged_count, size);
        CU_ASSERT_EQUAL(rank_chosen(&space, all), least);
        CU_ASSERT(ample.is_proven);
        CU_ASSERT_EQUAL(rank_chosen(&space, ample), least);
        struct tq_mix_choice short_of = search(&space, oracle, size / 2 + 1);
        CU_ASSERT(!short_of.is_proven || rank_chosen(&space, short_of) == least);
        proven_on_less += short_of.is_proven && size > 2;
        tq_mix_space_free(&space);
    }
    CU_ASSERT(proven_on_less > 50);
}

TEST(the_search_stops_soon_after_the_answer)
{
    struct tq_mix_space space = { 0 };
    add_knob(&space, 4, 29, 1, 12000);
    struct tq_mix_choice choice = search(&space, (struct oracle){ .least = { 10 } }, 400);
    CU_ASSERT(choice.is_proven && choice.mix.of[0] == 10);
    CU_ASSERT_EQUAL(choice.judged_count, 8);
    tq_mix_space_free(&space);
}

TEST(a_long_range_is_proven_if_the_answer_is_low_in_it)
{
    struct tq_mix_space space = { 0 };
    add_knob(&space, 0, 100000, 1, 0);
    struct tq_mix_choice choice = search(&space, (struct oracle){ .least = { 130 } }, 400);
    CU_ASSERT(choice.is_proven && choice.mix.of[0] == 130);
    choice = search(&space, (struct oracle){ .least = { 54321 } }, 400);
    CU_ASSERT(!choice.is_proven && choice.mix.of[0] == 54321);
    CU_ASSERT(choice.judged_count < 60);
    tq_mix_space_free(&space);
}

/* Beyond the least of each, the rest is best bought in the knob with the most worth for its cost.
 */
static double cost_in_theory(const struct tq_mix_space *space, const struct oracle *oracle)
{
    double cost = 0, lacking = (double)oracle->need, best_rate = 1e9;
    for (size_t k = 0; k < space->knob_count; k++) {
        double rate = (double)space->knobs[k].millicost / oracle->worth[k];
        cost += (double)(oracle->least[k] * space->knobs[k].millicost);
        lacking -= oracle->least[k] * oracle->worth[k];
        best_rate = rate < best_rate ? rate : best_rate;
    }
    return cost + (lacking > 0 ? lacking * best_rate : 0);
}

TEST(a_billion_mixes_give_a_choice_near_the_cheapest_within_the_budget)
{
    size_t near_count = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct dice dice = { seed };
        struct tq_mix_space space = { 0 };
        struct oracle oracle = { .need = (uint64_t)roll(&dice, 300, 1000) };
        for (size_t k = 0; k < 3; k++) {
            add_knob(&space, 0, 1001, 1, roll(&dice, 1000, 12000));
            oracle.least[k] = (uint32_t)roll(&dice, 0, 60);
            oracle.worth[k] = (uint32_t)roll(&dice, 1, 4);
        }
        struct tq_mix_choice choice = search(&space, oracle, 400);
        double cost = 0;
        for (size_t k = 0; k < 3; k++)
            cost += (double)(choice.mix.of[k] * space.knobs[k].millicost);
        CU_ASSERT(choice.is_found && !choice.is_proven);
        CU_ASSERT(cost <= 1.15 * cost_in_theory(&space, &oracle));
        near_count += cost <= 1.01 * cost_in_theory(&space, &oracle);
        tq_mix_space_free(&space);
    }
    CU_ASSERT(near_count >= 16);
}

TEST(finding_nothing_among_too_many_proves_nothing)
{
    struct tq_mix_space space = { 0 };
    add_knob(&space, 0, 1000, 1, 1);
    add_knob(&space, 0, 1000, 1, 1);
    struct tq_mix_choice choice = search(&space, (struct oracle){ .need = 1 }, 400);
    CU_ASSERT(!choice.is_found && !choice.is_proven);
    tq_mix_space_free(&space);
}

TEST(a_judge_that_fails_is_not_asked_again)
{
    struct tq_mix_space space = { 0 };
    add_knob(&space, 0, 80, 1, 1);
    CU_ASSERT_EQUAL(search(&space, (struct oracle){ .status = -1 }, 400).judged_count, 10);
    CU_ASSERT_EQUAL(search(&space, (struct oracle){ .status = -1 }, 40).judged_count, 4);
    tq_mix_space_free(&space);
}
