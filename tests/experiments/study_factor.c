#include "experiments/study_factor.h"

#include "experiments/sentence.h"
#include "tests/support/test.h"

/* The labels, or the error. */
static struct tq_sentence levels_of(const char *text, enum tq_range_use use)
{
    struct tq_arena arena = { 0 };
    struct tq_factor factor;
    struct tq_error err;
    struct tq_sentence labels = { "" };
    if (tq_factor_parse(&factor, text, use, &arena, &err) < 0)
        tq_sentence_add(&labels, "%s", err.cause);
    else
        for (size_t i = 0; i < factor.count; i++)
            tq_sentence_add(&labels, "%s%s", i ? " " : "", factor.levels[i].label);
    tq_arena_free(&arena);
    return labels;
}

TEST(ranges_and_lists_give_their_levels)
{
    static const char *const cases[][2] = {
        { "k=1..4", "1 2 3 4" },
        { "k=-1..1", "-1 0 1" },
        { "k=4..14 step 4", "4 8 12 14" },
        { "k=50%..90%:20%", "0.5 0.7 0.9" },
        { "k=0.5..0.7", "0.5 0.52 0.54 0.56 0.58 0.6 0.62 0.64 0.66 0.68 0.7" },
        { "k=0..100:log", "0 1 2 5 10 20 50 100" },
        { "k=1h..7d log", "1h 2h 4h 8h 12h 1d 2d 4d 7d" },
        { "k=0..01:00:00 step 30m", "0s 30m 1h" },
        { "memory=1G..4G:log", "1G 2G 4G" },
        { "k = [a, b]", "a b" },
        { "k=null,2..3,{a: [1, 'x,y']}", "null 2 3 {a: [1, \"x,y\"]}" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++)
        CU_ASSERT_STRING_EQUAL(levels_of(cases[i][0], TQ_RANGE_FOR_GRID).text, cases[i][1]);
}

TEST(a_wide_range_is_searched_on_a_logarithmic_scale)
{
    CU_ASSERT_STRING_EQUAL(levels_of("k=10..1000", TQ_RANGE_FOR_SEARCH).text,
                           "10 20 50 100 200 500 1000");
    ASSERT_CONTAINS(levels_of("k=10..1000 linear", TQ_RANGE_FOR_SEARCH).text, "10 50 100 150 ");
}

TEST(bad_values_are_refused)
{
    static const char *const cases[][2] = {
        { "k", "KEY=LOW..HIGH" },          { "k=", "no values" },
        { "k=4..1", "low end" },           { "k=1..x", "not a range" },
        { "k=1..4:0", "not a range" },     { "k=1..1e30", "too large" },
        { "k=1..1000000", "over 10,000" }, { "k=a,b,a", "twice" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++)
        ASSERT_CONTAINS(levels_of(cases[i][0], TQ_RANGE_FOR_GRID).text, cases[i][1]);
}
