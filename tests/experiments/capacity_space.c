#include "experiments/capacity_space.h"

#include <stdio.h>

#include "tests/support/test.h"

static void check_values(const char *text, const char *name, const char *expected)
{
    struct tq_mix_space space = { 0 };
    struct tq_error err;
    REQUIRE(tq_mix_space_add(&space, text, &err) == 0);
    char values[128] = "";
    for (size_t i = 0; i < space.knobs[0].values.count; i++)
        snprintf(values + strlen(values), sizeof values - strlen(values), "%u ",
                 space.knobs[0].values.items[i]);
    CU_ASSERT_STRING_EQUAL(values, expected);
    CU_ASSERT_STRING_EQUAL(space.knobs[0].class_name, name);
    tq_mix_space_free(&space);
}

TEST(a_knob_takes_ranges_steps_and_lists)
{
    check_values("nodes.gpu.count=4..7", "gpu", "4 5 6 7 ");
    check_values("nodes.gpu.count=4..17:4", "gpu", "4 8 12 16 ");
    check_values("nodes.c5.large.max=16,0,4..5,4", "c5.large", "0 4 5 16 ");
    check_values(" nodes.count.count = [ 2 .. 6 : 2, 9 ] ", "count", "2 4 6 9 ");
    check_values("nodes.a.count=1000000", "a", "1000000 ");
    check_values("nodes.a.count=3..9:99999999999999999999", "a", "3 ");
}

TEST(a_bad_knob_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        { "nodes.gpu.count", "KEY=RANGE" },        { "nodes.gpu.cores=1..2", "nodes.CLASS.max" },
        { "policy.backfill=easy", "unknown key" }, { "nodes..count=1", "unknown key" },
        { "nodes.gpu.count=", "whole numbers" },   { "nodes.gpu.count=4-32", "(4..32)" },
        { "nodes.gpu.count=1..", "whole" },        { "nodes.gpu.count=1,,2", "whole" },
        { "nodes.gpu.count=-1..2", "whole" },      { "nodes.gpu.count=1..9:0", "whole" },
        { "nodes.gpu.count=1.5", "whole" },        { "nodes.gpu.count=[1,2", "whole" },
        { "nodes.gpu.count=9..1", "smaller" },     { "nodes.gpu.count=0..1000001", "1,000,000" },
        { "nodes.std.count=1", "already varied" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct tq_mix_space space = { 0 };
        struct tq_error err;
        REQUIRE(tq_mix_space_add(&space, "nodes.std.count=1..2", &err) == 0);
        REQUIRE(tq_mix_space_add(&space, cases[i][0], &err) == -1);
        ASSERT_CONTAINS(err.cause, cases[i][1]);
        tq_mix_space_free(&space);
    }
}
