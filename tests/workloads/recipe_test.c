#include "workloads/recipe.h"

#include "tests/workloads/generated.h"

static struct tq_trace *make(const char *text, uint64_t seed, double growth)
{
    struct tq_error err;
    struct tq_recipe *recipe = tq_recipe_create(text, &err);
    REQUIRE(recipe);
    struct tq_trace *trace = tq_recipe_make(recipe, &mixed, seed, 0, growth, &err);
    REQUIRE(trace);
    tq_recipe_destroy(recipe);
    return trace;
}

static int64_t last_submit_ms(struct tq_trace *trace)
{
    int64_t submit_ms = trace->jobs.items[trace->jobs.count - 1].submit_ms;
    tq_trace_destroy(trace);
    return submit_ms;
}

TEST(a_recipe_takes_the_generators_keys)
{
    struct tq_trace *trace = make("generate: jobs = 400, load=90%,mix=gpu:1+serial:3,", 1, 0);
    size_t gpu_jobs = 0;
    for (size_t row = 0; row < trace->jobs.count; row++)
        gpu_jobs += tq_request_amount(&trace->requests.items[trace->jobs.items[row].request],
                                      TQ_MILLIGPUS) > 0;
    CU_ASSERT(trace->jobs.count == 400);
    CU_ASSERT(gpu_jobs >= 99 && gpu_jobs <= 101);
    tq_trace_destroy(trace);
}

TEST(both_seeds_of_a_recipe_count)
{
    int64_t first_ms = last_submit_ms(make("generate:jobs=50", 1, 0));
    CU_ASSERT(last_submit_ms(make("generate:jobs=50", 1, 0)) == first_ms);
    CU_ASSERT(last_submit_ms(make("generate:jobs=50", 2, 0)) != first_ms);
    CU_ASSERT(last_submit_ms(make("generate:jobs=50,seed=2", 1, 0)) != first_ms);
}

TEST(growth_adds_jobs_in_the_same_time)
{
    struct tq_trace *grown = make("generate:jobs=1000", 1, 0.5);
    CU_ASSERT(grown->jobs.count == 1500);
    CU_ASSERT_DOUBLE_EQUAL((double)last_submit_ms(grown) /
                               (double)last_submit_ms(make("generate:jobs=1000", 1, 0)),
                           1, 0.05);
}

TEST(a_bad_recipe_says_why)
{
    static const char *const cases[][2] = {
        { "generate:job=5", "unknown key \"job\"; use jobs, duration" },
        { "generate:jobs", "jobs needs a value" },
        { "generate:jobs=0", "jobs takes a whole number" },
        { "generate:jobs=5,duration=1d", "give jobs or duration" },
        { "generate:mix=gpu=1,serial=3", "with +" },
        { "generate:cores=8", "--cores N" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct tq_error err;
        REQUIRE(!tq_recipe_create(cases[i][0], &err));
        ASSERT_CONTAINS(err.cause, cases[i][1]);
    }
}
