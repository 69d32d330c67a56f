#include <stdio.h>

#include "live/cluster/runner.h"
#include "tests/support/test.h"

struct heard {
    struct tq_runner runner;
    size_t most_running;
    char results[4][200];
};

static void on_ended(void *self, const struct tq_program_result *result)
{
    struct heard *heard = self;
    if (heard->runner.children.running_count > heard->most_running)
        heard->most_running = heard->runner.children.running_count;
    snprintf(heard->results[result->id], sizeof *heard->results, "%d%s|%s|%s", result->exit_code,
             result->is_overdue ? " overdue" : "", result->output,
             result->failure ? result->failure : "");
}

static void add(struct heard *heard, uint64_t id, const char *program, const char *script,
                int64_t limit_ms)
{
    struct tq_program_call call = { .words = (const char *[]){ program, "-c", script, NULL },
                                    .variables = (const char *[]){ "GIVEN=yes", NULL },
                                    .input = "fed",
                                    .input_size = 3,
                                    .limit_ms = limit_ms,
                                    .ended = on_ended,
                                    .self = heard,
                                    .id = id };
    REQUIRE(tq_runner_add(&heard->runner, &call));
}

TEST(programs_run_a_few_at_a_time_and_each_end_is_told)
{
    uv_loop_t loop;
    struct heard heard = { 0 };
    REQUIRE(uv_loop_init(&loop) == 0 && setenv("SBATCH_PARTITION", "other", 1) == 0);
    tq_runner_init(&heard.runner, &loop, 2);
    add(&heard, 0, "sh", "cat; printf ' %s' $GIVEN $SBATCH_PARTITION", 600000);
    add(&heard, 1, "sh", "echo first >&2; echo last >&2; exit 3", 600000);
    add(&heard, 2, "sh", "sleep 600", 50);
    add(&heard, 3, "no-such-program", "", 600000);
    CU_ASSERT_FALSE(tq_runner_has_room(&heard.runner));
    uv_run(&loop, UV_RUN_DEFAULT);
    CU_ASSERT_EQUAL(heard.most_running, 2);
    CU_ASSERT_STRING_EQUAL(heard.results[0], "0|fed yes|");
    CU_ASSERT_STRING_EQUAL(heard.results[1], "3||last");
    CU_ASSERT_STRING_EQUAL(heard.results[2], "-1 overdue||sh gave no answer within 0.05 s");
    ASSERT_CONTAINS(heard.results[3], "cannot run no-such-program: ");
    tq_runner_close(&heard.runner);
    unsetenv("SBATCH_PARTITION");
    CU_ASSERT_EQUAL(uv_loop_close(&loop), 0);
}

TEST(closing_the_runner_ends_what_runs_and_tells_nothing)
{
    uv_loop_t loop;
    struct heard heard = { 0 };
    REQUIRE(uv_loop_init(&loop) == 0);
    tq_runner_init(&heard.runner, &loop, 1);
    add(&heard, 0, "sh", "sleep 600", 600000);
    add(&heard, 1, "sh", "true", 600000);
    uv_run(&loop, UV_RUN_NOWAIT);
    tq_runner_close(&heard.runner);
    uv_run(&loop, UV_RUN_DEFAULT);
    CU_ASSERT(!*heard.results[0] && !*heard.results[1]);
    CU_ASSERT_EQUAL(uv_loop_close(&loop), 0);
}
