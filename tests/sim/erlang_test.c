/* Generated M/M/c workloads, replayed, against queueing theory. */
#include <math.h>

#include "sim/sim.h"
#include "tests/support/test.h"
#include "workloads/recipe.h"

#define CORES 4
#define LOAD 0.6
#define RUNTIME_MS 10000.0
#define JOBS 4000
#define REPLICATES 10

static double erlang_c_wait_ms(void)
{
    double blocking = 1; /* Erlang B, core by core */
    for (int cores = 1; cores <= CORES; cores++)
        blocking = CORES * LOAD * blocking / (cores + CORES * LOAD * blocking);
    double chance_of_waiting = blocking / (1 - LOAD * (1 - blocking));
    return chance_of_waiting * RUNTIME_MS / (CORES * (1 - LOAD));
}

static int add_wait(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    *(double *)self += (double)(attempt->start_ms - attempt->eligible_ms) / JOBS;
    return attempt->outcome == TQ_OUTCOME_COMPLETED ? 0 : -1;
}

static double load_of(const struct tq_trace *trace)
{
    double work_ms = 0;
    for (size_t row = 0; row < JOBS; row++)
        work_ms += (double)trace->jobs.items[row].runtime_ms;
    return work_ms / (CORES * (double)trace->jobs.items[JOBS - 1].submit_ms);
}

TEST(the_mean_wait_is_erlangs_and_the_load_is_left_to_chance)
{
    struct tq_error err;
    struct tq_config *config = tq_config_load(&(struct tq_config_sources){ 0 }, &err);
    struct tq_recipe *recipe =
        tq_recipe_create("generate:model=mmc,jobs=4000,load=0.6,runtime=10s", &err);
    REQUIRE(config && recipe && tq_config_use_pool(config, CORES, &err) == 0);
    double waits_ms = 0, load_squares = 0;
    for (uint64_t seed = 0; seed < REPLICATES; seed++) {
        struct tq_trace *trace = tq_recipe_make(recipe, &config->site, seed, 0, 0, &err);
        REQUIRE(trace && trace->jobs.count == JOBS);
        struct tq_observer observer = { .self = &waits_ms, .attempt_ended = add_wait };
        struct tq_replay replay = {
            .trace = trace, .config = config, .observers = &observer, .observer_count = 1
        };
        CU_ASSERT_EQUAL(tq_simulate(&replay, &err), 0);
        load_squares += pow(load_of(trace) / LOAD - 1, 2);
        tq_trace_destroy(trace);
    }
    /* The standard error is about 4%. Fixed run times would halve the wait. */
    CU_ASSERT_DOUBLE_EQUAL(waits_ms / REPLICATES / erlang_c_wait_ms(), 1, 0.12);
    CU_ASSERT_DOUBLE_EQUAL(sqrt(load_squares / REPLICATES) / sqrt(2.0 / JOBS), 1, 0.6);
    tq_recipe_destroy(recipe);
    tq_config_destroy(config);
}
