#include "experiments/gauge.h"

#include "tests/support/test.h"

TEST(goals_are_read_as_people_type_them)
{
    static const char *const cases[][2] = {
        { "wait.p95<4h", "wait.p95<4h" },
        { " Wait.P95 [ queue = a>b ] <= 1.5h ", "wait.p95[queue=a>b]<=90m" },
        { "wait_p50<00:00:30", "wait.median<30s" },
        { "use.gpus>=0.6", "use.gpus>=60%" },
        { "bounded_slowdown>+5 %", "slowdown>+5%" },
        { "response<-2.5%", "response<-2.5%" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct tq_goal goal;
        struct tq_error err;
        REQUIRE(tq_goal_parse(cases[i][0], &goal, &err) == 0);
        CU_ASSERT_STRING_EQUAL(tq_goal_name(&goal).text, cases[i][1]);
    }
}

TEST(a_bad_goal_names_its_fault)
{
    static const char *const cases[][2] = {
        { "delay<4h", "cost or energy" }, { "wait.p95", "no < or >" },
        { "wait.p95<", "duration" },      { "wait.p95<5%", "+5%" },
        { "use.cores>60", "60%" },        { "wait.p95[gpu]<4h", "[kind=gpu]" },
        { "wait.p95[kind=gpu<4h", "]" },  { "use.gpus[kind=gpu]>5%", "whole replay" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct tq_goal goal;
        struct tq_error err;
        REQUIRE(tq_goal_parse(cases[i][0], &goal, &err) < 0);
        ASSERT_CONTAINS(err.cause, cases[i][1]);
    }
}

TEST(an_undefined_value_meets_no_goal)
{
    struct tq_goal goal = { .is_upper = true, .bound = 10 };
    CU_ASSERT(tq_goal_holds(&goal, 9));
    CU_ASSERT_FALSE(tq_goal_holds(&goal, 10));
    CU_ASSERT_FALSE(tq_goal_holds(&goal, NAN));
    goal.allows_equal = true;
    CU_ASSERT(tq_goal_holds(&goal, 10));
}
