/* What the simulator tells its observers. */
#include "sim/sim.h"
#include "tests/support/test.h"
#include "workloads/read.h"

#define NODE "nodes: {a: {count: 1, cores: 4}}\n"

struct seen {
    char attempts[256]; /* "row queue limit/planned", with a ? if the limit is missing */
    char samples[256];  /* "time:running" */
};

static int see_attempt(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    struct seen *seen = self;
    size_t used = strlen(seen->attempts);
    snprintf(seen->attempts + used, sizeof seen->attempts - used, "%zu %s %d%s/%d, ", attempt->row,
             attempt->credentials ? attempt->credentials->of[TQ_QUEUE] : "-",
             (int)(attempt->limit_ms / TQ_SECOND_MS), attempt->is_limit_missing ? "?" : "",
             (int)(attempt->planned_ms / TQ_SECOND_MS));
    return 0;
}

static int see_sample(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct seen *seen = self;
    size_t used = strlen(seen->samples);
    snprintf(seen->samples + used, sizeof seen->samples - used, "%d:%zu ",
             (int)(sample->time_ms / TQ_SECOND_MS), sample->running);
    return 0;
}

static struct seen replay(const char *site_yaml, const char *trace_csv)
{
    struct seen seen = { "", "" };
    struct tq_error err;
    const char *path = test_text_file("site.yaml", site_yaml);
    struct tq_config *config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &err);
    struct tq_trace *trace =
        tq_trace_read(test_text_file("trace.csv", trace_csv), &(struct tq_read_options){ 0 }, &err);
    REQUIRE(config && trace);
    struct tq_observer observer = { &seen, see_attempt, see_sample };
    struct tq_replay asked = {
        .trace = trace, .config = config, .observers = &observer, .observer_count = 1, .check = true
    };
    CU_ASSERT_EQUAL(tq_simulate(&asked, &err), 0);
    tq_trace_destroy(trace);
    tq_config_destroy(config);
    return seen;
}

TEST(an_attempt_has_the_terms_that_the_rules_gave_it)
{
    const char *trace = "job,submit,runtime,limit,predicted,cores,queue\n"
                        "1,0,5,50,20,1,\n2,0,6,,,1,\n3,0,7,,,1,open\n4,0,8,,,9,\n";
    CU_ASSERT_STRING_EQUAL(replay(NODE, trace).attempts,
                           "3 - 8?/8, 0 - 50/50, 1 - 6?/6, 2 - 7?/7, ");
    const char *site = NODE "queues: {q: {default_time: 30}, open: {}}\npolicy: {predictor: trace}";
    CU_ASSERT_STRING_EQUAL(replay(site, trace).attempts,
                           "3 q 30/30, 0 q 50/20, 1 q 30/30, 2 open 7?/7, ");
}

TEST(a_pass_that_the_core_asks_for_gives_a_sample_only_if_a_job_starts)
{
    const char *site =
        NODE "reservations: [{name: x, start: 1, duration: 9}, {name: y, start: 11, duration: 9}]";
    CU_ASSERT_STRING_EQUAL(replay(site, "job,submit,runtime\n1,0,5\n").samples, "0:0 20:1 25:0 ");
}
