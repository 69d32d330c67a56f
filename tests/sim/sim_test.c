/* What the simulator tells its observers. */
#include "sim/sim.h"
#include "tests/support/test.h"
#include "workloads/read.h"

#define NODE "nodes: {a: {count: 1, cores: 4}}\n"

struct seen {
    char attempts[256]; /* "row queue limit/planned", with a ? if the limit is missing */
    char samples[256];  /* "time:running" */
    char counts[256];   /* "time:waiting/running/cores" */
    char changes[256];  /* of jobs, nodes and suspensions */
    const struct tq_credentials *first_credentials;
    char first_queue; /* its initial, as read at the last sample */
};

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static int seconds(int64_t time_ms)
{
    return time_ms == TQ_NO_TIME ? -1 : (int)(time_ms / TQ_SECOND_MS);
}

static int see_attempt(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    struct seen *seen = self;
    APPEND(seen->attempts, "%zu %s %d%s/%d, ", attempt->row,
           attempt->credentials ? attempt->credentials->of[TQ_QUEUE] : "-",
           seconds(attempt->limit_ms), attempt->is_limit_missing ? "?" : "",
           seconds(attempt->planned_ms));
    if (!seen->first_credentials)
        seen->first_credentials = attempt->credentials;
    return 0;
}

static int see_sample(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct seen *seen = self;
    APPEND(seen->samples, "%d:%zu ", seconds(sample->time_ms), sample->running);
    APPEND(seen->counts, "%d:%zu/%zu/%d ", seconds(sample->time_ms), sample->waiting,
           sample->running, (int)(sample->held.of[TQ_MILLICORES] / TQ_MILLI));
    if (seen->first_credentials)
        seen->first_queue = *seen->first_credentials->of[TQ_QUEUE];
    return 0;
}

static int see_job(void *self, const struct tq_job_end *job, struct tq_error *err)
{
    (void)err;
    APPEND(((struct seen *)self)->changes, "%d: job %zu from %d %s%s, ", seconds(job->end_ms),
           job->row, seconds(job->first_start_ms), tq_outcome_name(job->outcome),
           job->is_stranded ? " stranded" : "");
    return 0;
}

static int see_node(void *self, const struct tq_node_change *change, struct tq_error *err)
{
    (void)err;
    static const char *const healths[] = { "", " drained", " down" };
    static const char *const powers[] = { "on", "off", "booting" };
    APPEND(((struct seen *)self)->changes, "%d: node %u %s%s, ", seconds(change->time_ms),
           change->node, powers[change->power], healths[change->health]);
    return 0;
}

static int see_suspension(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                          bool is_suspended, struct tq_error *err)
{
    (void)err;
    APPEND(((struct seen *)self)->changes, "%d: job %zu %s, ", seconds(time_ms), attempt->row,
           is_suspended ? "suspended" : "resumed");
    return 0;
}

static struct seen replay(const char *site_yaml, const char *trace_text)
{
    struct seen seen = { .first_credentials = NULL };
    struct tq_error err;
    const char *path = test_text_file("site.yaml", site_yaml);
    struct tq_config *config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &err);
    struct tq_trace *trace =
        tq_trace_read(test_text_file("trace", trace_text), &(struct tq_read_options){ 0 }, &err);
    REQUIRE(config && trace);
    struct tq_observer observer = { &seen,   see_attempt, see_sample,
                                    see_job, see_node,    see_suspension };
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

TEST(a_plain_replay_tells_of_attempts_alone)
{
    CU_ASSERT_STRING_EQUAL(replay(NODE, "job,submit,runtime\n1,0,5\n").changes, "");
}

TEST(a_job_runs_while_any_of_its_instances_does)
{
    struct seen seen = replay(NODE, "jobs: [{submit: 0, runtime: 10, sweep: 1-6},\n"
                                    "       {submit: 1, runtime: 5, cores: 9}]");
    CU_ASSERT_STRING_EQUAL(seen.counts, "0:0/1/4 1:0/1/4 10:0/1/2 20:0/0/0 ");
    CU_ASSERT_STRING_EQUAL(seen.changes, "1: job 1 from -1 rejected, 20: job 0 from 0 completed, ");
}

TEST(a_suspended_job_waits_and_holds_no_cores)
{
    const char *trace = "job,submit,runtime,cores,priority\nlow,0,20,4,0\nhigh,5,10,1,1\n";
    struct seen seen = replay(NODE "policy: {preemption: [{mode: suspend}]}\n"
                                   "events: [{at: 8, cancel: low}]",
                              trace);
    CU_ASSERT_STRING_EQUAL(seen.counts, "0:0/1/4 5:1/1/1 8:0/1/1 15:0/0/0 ");
    CU_ASSERT_STRING_EQUAL(seen.changes, "5: job 0 suspended, 8: job 0 resumed, "
                                         "8: job 0 from 0 cancelled, 15: job 1 from 5 completed, ");
}

TEST(a_change_of_nodes_gives_a_sample_only_if_it_touches_a_job_and_none_follows_the_last_job)
{
    struct seen seen =
        replay(NODE "events: [{at: 1, drain: a1, duration: 1}, {at: 99, down: a1},\n"
                    "  {at: 3, down: a1, duration: 2}, {at: 5, down: a1, duration: 2}]",
               "job,submit,runtime\n1,0,10\n");
    CU_ASSERT_STRING_EQUAL(seen.counts, "0:0/1/1 3:1/0/0 7:0/1/1 17:0/0/0 ");
    CU_ASSERT_STRING_EQUAL(seen.changes, "1: node 0 on drained, 2: node 0 on, 3: node 0 on down, "
                                         "7: node 0 on, 17: job 0 from 0 completed, ");
}

TEST(an_elastic_node_runs_out_its_idle_timeout_after_the_last_job)
{
    struct seen seen = replay("nodes: {a: {count: 0, max: 2, cores: 1, boot: 5, idle_timeout: 30}}",
                              "job,submit,runtime\n1,0,10\n");
    CU_ASSERT_STRING_EQUAL(seen.samples, "0:0 5:1 15:0 ");
    CU_ASSERT_STRING_EQUAL(seen.changes, "0: node 0 booting, 5: node 0 on, "
                                         "15: job 0 from 5 completed, 45: node 0 off, ");
}

TEST(a_job_is_stranded_at_the_instant_after_which_nothing_can_happen)
{
    const char *trace = "jobs: [{submit: 0, runtime: 10}, {submit: 0, runtime: 1, hold: true}]";
    const char *sites[] = { NODE, NODE "sim: {failures: [{mtbf: 9999d, repair: 1}]}" };
    for (size_t i = 0; i < TQ_COUNT_OF(sites); i++) {
        struct seen seen = replay(sites[i], trace);
        CU_ASSERT_STRING_EQUAL(seen.counts, "0:1/1/1 10:0/0/0 ");
        CU_ASSERT_STRING_EQUAL(seen.changes, "10: job 0 from 0 completed, "
                                             "10: job 1 from -1 cancelled stranded, ");
    }
}

TEST(credentials_outlast_a_move)
{
    struct seen seen = replay(NODE "queues: {q: {}}\nevents: [{at: 7, move: a1, to: x}]",
                              "job,submit,runtime\n1,0,5\n2,0,10\n");
    CU_ASSERT_STRING_EQUAL(seen.attempts, "0 q 5?/5, 1 q 10?/10, ");
    CU_ASSERT_EQUAL(seen.first_queue, 'q');
}
