/* Hands the checker decisions that break a site's rules, beside the like that keep them. */
#include <stdio.h>

#include "sim/checker.h"
#include "sim/unlisted.h"
#include "tests/support/test.h"
#include "workloads/read.h"

#define TWO_NODES "nodes: {a: {count: 2, cores: 4, memory: 8G}}\n"
#define ONE_NODE "nodes: {a: {count: 1, cores: 4, memory: 8G}}\n"
#define SOUND NULL
#define MOST_STARTS 4

/* A job of one vnode. A `queue` is given where the job does not name the one that it ends in. */
struct start {
    uint64_t job; /* counted from 1; 0 ends a list */
    uint32_t node;
    bool is_first;
    const char *queue;
    int64_t limit_s, planned_s, memory_mib; /* 0: the trace's */
};

struct scene {
    struct tq_config *config;
    struct tq_trace *trace;
    struct tq_checker *checker;
    uint64_t rejected_job; /* counted from 1 */
    size_t submitted;
    int status;
    struct tq_error err;
};

static struct scene begin(const char *site_yaml, const char *trace_csv)
{
    struct scene scene = { 0 };
    const char *path = test_text_file("site.yaml", site_yaml);
    scene.config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &scene.err);
    REQUIRE(scene.config);
    path = test_text_file("trace.csv", trace_csv);
    REQUIRE(scene.trace = tq_trace_read(path, &(struct tq_read_options){ 0 }, &scene.err));
    REQUIRE(scene.checker = tq_checker_create(scene.trace, scene.config));
    return scene;
}

static void show(struct scene *scene, struct tq_event event, const struct tq_decision *items,
                 size_t count)
{
    struct tq_decisions decisions = { .items = items, .count = count };
    if (scene->status == 0)
        scene->status = tq_checker_step(scene->checker, &event, &decisions, &scene->err);
}

static struct tq_credentials credentials_of(const struct scene *scene, size_t row)
{
    return tq_unlisted_credentials(&(struct tq_unlisted){ 0 }, scene->trace,
                                   &scene->trace->jobs.items[row]);
}

static void submit_until(struct scene *scene, int64_t time_ms)
{
    for (; scene->submitted < scene->trace->jobs.count; scene->submitted++) {
        size_t row = scene->submitted;
        const struct tq_trace_job *job = &scene->trace->jobs.items[row];
        if (job->submit_ms > time_ms)
            return;
        struct tq_credentials credentials = credentials_of(scene, row);
        struct tq_submission submission = { .limit_ms = tq_trace_job_limit_ms(job),
                                            .credentials = &credentials };
        struct tq_decision rejection = { .kind = TQ_DECISION_REJECT, .job = row };
        show(scene,
             (struct tq_event){ .kind = TQ_EVENT_SUBMIT,
                                .time_ms = job->submit_ms,
                                .job = row,
                                .submission = submission },
             &rejection, scene->rejected_job == row + 1);
    }
}

static void pass(struct scene *scene, int64_t time_s, const struct start *starts)
{
    struct tq_decision decisions[MOST_STARTS];
    struct tq_run runs[MOST_STARTS];
    struct tq_credentials credentials[MOST_STARTS];
    int64_t now_ms = time_s * TQ_SECOND_MS;
    size_t count = 0;
    submit_until(scene, now_ms);
    for (const struct start *start = starts; start->job; start++, count++) {
        const struct tq_trace_job *job = &scene->trace->jobs.items[start->job - 1];
        struct tq_resources each = scene->trace->requests.items[job->request].each;
        each.of[TQ_MEMORY_MIB] += start->memory_mib;
        runs[count] = (struct tq_run){ start->node, 1, each.of[TQ_MILLICORES], each, 0 };
        credentials[count] = credentials_of(scene, start->job - 1);
        if (start->queue)
            credentials[count].of[TQ_QUEUE] = start->queue;
        int64_t limit_ms =
            start->limit_s ? start->limit_s * TQ_SECOND_MS : tq_trace_job_limit_ms(job);
        decisions[count] = (struct tq_decision){
            .reason = start->is_first ? TQ_REASON_FIRST_IN_QUEUE : TQ_REASON_BACKFILLED,
            .job = start->job - 1,
            .runs = &runs[count],
            .run_count = 1,
            .deadline_ms = now_ms + limit_ms,
            .planned_ms = start->planned_s ? start->planned_s * TQ_SECOND_MS : limit_ms,
            .limit_ms = limit_ms,
            .credentials = &credentials[count],
        };
    }
    show(scene, (struct tq_event){ .kind = TQ_EVENT_PASS, .time_ms = now_ms }, decisions, count);
}

#define PASS(scene, time_s, ...) pass(scene, time_s, (const struct start[]){ __VA_ARGS__, { 0 } })
#define NO_START                                                                                   \
    {                                                                                              \
        0                                                                                          \
    }

static void finish(struct scene *scene, const char *cause)
{
    bool is_as_expected =
        cause ? scene->status == -1 && strstr(scene->err.cause, cause) : scene->status == 0;
    if (!is_as_expected)
        fprintf(stderr, "wanted: %s\ngot: %s\n", cause ? cause : "no breach",
                scene->status ? scene->err.cause : "no breach");
    CU_ASSERT(is_as_expected);
    tq_checker_destroy(scene->checker);
    tq_trace_destroy(scene->trace);
    tq_config_destroy(scene->config);
}

static void expect(const char *cause, const char *site, const char *trace, int64_t time_s,
                   const struct start *starts)
{
    struct scene scene = begin(site, trace);
    pass(&scene, time_s, starts);
    finish(&scene, cause);
}

/* What the checker says of one pass. */
#define EXPECT(cause, site, trace, time_s, ...)                                                    \
    expect(cause, site, trace, time_s, (const struct start[]){ __VA_ARGS__, { 0 } })

static void expect_of_rejection(const char *cause, const char *site, const char *trace,
                                uint64_t job)
{
    struct scene scene = begin(site, trace);
    scene.rejected_job = job;
    submit_until(&scene, 0);
    finish(&scene, cause);
}

static const char one_job[] = "job,submit,runtime,limit,cores,user,queue,qos\n1,0,5,100,2,u1,q,s\n";

TEST(a_job_keeps_to_its_queues_nodes)
{
    const char *site = TWO_NODES "queues: {q: {nodes: a2}}";
    EXPECT(SOUND, site, one_job, 0, { .job = 1, .node = 1 });
    EXPECT("not one of its queue's", site, one_job, 0, { .job = 1, .node = 0 });
    site = "nodes: {a: {count: 1, cores: 4}, b: {count: 1, cores: 4}}\nqueues: {q: {features: a}}";
    EXPECT(SOUND, site, one_job, 0, { .job = 1, .node = 0 });
    EXPECT("not one of its queue's", site, one_job, 0, { .job = 1, .node = 1 });
}

TEST(a_job_is_rejected_just_when_the_rules_forbid_it)
{
    static const char *const forbidding_and_not[][2] = {
        { "queues: {other: {}}", "queues: {other: {}, q: {}}" },
        { "qos: {other: {}}", "qos: {other: {}, s: {}}" },
        { "queues: {q: {users: u2}}", "queues: {q: {users: u1}}" },
        { "qos: {s: {users: u2}}", "qos: {s: {users: u2, queues: q}}" },
        { "queues: {q: {max_time: 99}}", "queues: {q: {max_time: 100}}" },
        { "qos: {s: {min_time: 101}}", "qos: {s: {min_time: 100}}" },
        { "queues: {q: {min_nodes: 2}}", "queues: {q: {min_nodes: 1}}" },
        { "qos: {s: {max_cores: 1}}", "qos: {s: {max_cores: 2}}" },
        { "queues: {q: {max_memory: 1G, memory_per_core: 1G}}",
          "queues: {q: {max_memory: 2G, memory_per_core: 1G}}" },
        { "policy: {limits: [{max_cores: 1}]}", "policy: {limits: [{max_cores: {soft: 1}}]}" },
        { "queues: {q: {route: [r]}, r: {max_cores: 1}}", "queues: {q: {route: [r]}, r: {}}" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(forbidding_and_not); i++) {
        char site[256];
        snprintf(site, sizeof site, TWO_NODES "%s", forbidding_and_not[i][0]);
        expect_of_rejection(SOUND, site, one_job, 1);
        expect_of_rejection("should have been rejected", site, one_job, 0);
        snprintf(site, sizeof site, TWO_NODES "%s", forbidding_and_not[i][1]);
        expect_of_rejection("it was rejected", site, one_job, 1);
        expect_of_rejection(SOUND, site, one_job, 0);
    }
}

TEST(an_exclusive_job_counts_for_the_fewest_whole_nodes)
{
    const char *trace = "job,submit,runtime,vnodes,exclusive\n1,0,5,5,true\n";
    expect_of_rejection(SOUND, TWO_NODES "queues: {q: {max_cores: 8, max_nodes: 2}}", trace, 0);
    expect_of_rejection("should have been", TWO_NODES "queues: {q: {max_cores: 7}}", trace, 0);
    expect_of_rejection("should have been", TWO_NODES "queues: {q: {max_nodes: 1}}", trace, 0);
    /* It fits on one large node, and asks for more than a small one has. */
    const char *site = "nodes: {a: {count: 1, cores: 2}, b: {count: 1, cores: 8}}\n"
                       "queues: {q: {max_cores: 4}}";
    expect_of_rejection(SOUND, site, trace, 1);
}

TEST(a_job_gets_its_queues_defaults)
{
    const char *site = ONE_NODE "queues: {q: {default_time: 60, memory_per_core: 1G}}";
    const char *trace = "job,submit,runtime,cores\n1,0,5,2\n";
    EXPECT(SOUND, site, trace, 0, { .job = 1, .queue = "q", .limit_s = 60, .memory_mib = 2048 });
    EXPECT("another user, account, queue", site, trace, 0,
           { .job = 1, .limit_s = 60, .memory_mib = 2048 });
    EXPECT("its limit is not", site, trace, 0, { .job = 1, .queue = "q", .memory_mib = 2048 });
    EXPECT("other amounts", site, trace, 0, { .job = 1, .queue = "q", .limit_s = 60 });
    EXPECT("more than its limit", site, trace, 0,
           { .job = 1, .queue = "q", .limit_s = 60, .planned_s = 61, .memory_mib = 2048 });
}

TEST(a_job_goes_to_the_first_queue_on_its_route_that_takes_it)
{
    const char *site = ONE_NODE "queues: {q: {route: [small, large, any]}, small: {max_cores: 1}, "
                                "large: {}, any: {}, other: {}}";
    EXPECT(SOUND, site, one_job, 0, { .job = 1, .queue = "large" });
    EXPECT("another user, account, queue", site, one_job, 0, { .job = 1, .queue = "any" });
    /* The checker cannot tell whether a standing reservation leaves the job enough time. */
    site = ONE_NODE "queues: {q: {route: [r, small]}, r: {}, small: {max_cores: 1}, other: {}}\n"
                    "reservations: [{name: x, days: daily, start: '12:00', duration: 1h}]";
    EXPECT(SOUND, site, one_job, 0, { .job = 1, .queue = "r" });
    EXPECT("not on its route", site, one_job, 0, { .job = 1, .queue = "other" });
    EXPECT("out of its queue's bounds", site, one_job, 0, { .job = 1, .queue = "small" });
}

static const char three_jobs[] = "job,submit,runtime,limit,cores,memory,user,account\n"
                                 "1,0,5,100,1,1G,u1,x\n2,0,5,100,1,1G,u1,y\n3,0,5,100,1,1G,u2,y\n";

TEST(no_hard_limit_is_passed)
{
    static const char *const limits[] = { "max_jobs: 1", "max_nodes: 1", "max_cores: 1.5",
                                          "max_memory: 1500M", "max_core_time: 199" };
    for (size_t i = 0; i < TQ_COUNT_OF(limits); i++) {
        char site[256];
        snprintf(site, sizeof site, ONE_NODE "policy: {limits: [{per: user, %s}]}", limits[i]);
        EXPECT(SOUND, site, three_jobs, 0, { .job = 1 }, { .job = 3, .is_first = true });
        EXPECT("job 2: it started over a hard limit", site, three_jobs, 0, { .job = 1 },
               { .job = 2 });
        EXPECT("job 3: it is first in the queue and fits", site, three_jobs, 0, { .job = 1 });
    }
    const char *site = ONE_NODE "policy: {limits: [{per: user, max_jobs: {soft: 1}}]}";
    EXPECT(SOUND, site, three_jobs, 0, { .job = 1 }, { .job = 3 }, { .job = 2 });
}

TEST(a_limit_counts_those_that_it_names)
{
    const char *site = ONE_NODE
        "accounts: {top: {}, x: {parent: top}, y: {parent: top}}\n"
        "policy: {limits: [{per: account, accounts: top, max_jobs: 1, except: {users: u2}}]}";
    EXPECT(SOUND, site, three_jobs, 0, { .job = 1 }, { .job = 3 });
    EXPECT("over a hard limit", site, three_jobs, 0, { .job = 1 }, { .job = 2 });
    site = ONE_NODE "policy: {limits: [{max_submitted: 2}]}";
    expect_of_rejection(SOUND, site, three_jobs, 3);
    expect_of_rejection("job 3: it should have been rejected", site, three_jobs, 0);
}

TEST(core_time_falls_as_jobs_run)
{
    for (int64_t time_s = 49; time_s <= 50; time_s++) {
        struct scene scene = begin(ONE_NODE "policy: {limits: [{max_core_time: 150}]}", three_jobs);
        PASS(&scene, 0, { .job = 1 });
        PASS(&scene, time_s, { .job = 2 });
        finish(&scene, time_s == 49 ? "over a hard limit" : SOUND);
    }
}

TEST(no_job_starts_in_the_way_of_a_reservation)
{
    const char *site = TWO_NODES "reservations: [{name: x, start: 200, duration: 50, nodes: a1}]";
    EXPECT(SOUND, site, one_job, 100, { .job = 1 });
    EXPECT("does not admit it", site, one_job, 101, { .job = 1 });
    EXPECT("does not admit it", site, one_job, 101, { .job = 1, .planned_s = 5 });
    EXPECT("does not admit it", site, one_job, 249, { .job = 1 });
    EXPECT(SOUND, site, one_job, 249, { .job = 1, .node = 1 });
    EXPECT(SOUND, site, one_job, 250, { .job = 1 });
    site = ONE_NODE "reservations: [{name: x, start: 50, duration: 50, users: u1}]";
    EXPECT(SOUND, site, one_job, 0, { .job = 1 });
    EXPECT("fits, and was not started", site, one_job, 0, NO_START);
    EXPECT(SOUND, ONE_NODE "reservations: [{name: x, start: 50, duration: 50}]", one_job, 0,
           NO_START);
}

TEST(reservations_go_by_the_epoch)
{
    const int64_t day_s = TQ_DAY_MS / TQ_SECOND_MS;
    /* The clock starts on a Monday. */
    const char *site = ONE_NODE "sim: {epoch: 2024-01-01}\n"
                                "reservations: [{name: x, days: [tue], duration: 1h},\n"
                                "               {name: y, start: 2024-01-05, duration: 1h}]";
    EXPECT(SOUND, site, one_job, 0, { .job = 1 });
    EXPECT("does not admit it", site, one_job, day_s - 99, { .job = 1 });
    EXPECT(SOUND, site, one_job, 2 * day_s, { .job = 1 });
    EXPECT("does not admit it", site, one_job, 4 * day_s, { .job = 1 });
    EXPECT("does not admit it", site, one_job, 8 * day_s, { .job = 1 });
}

TEST(a_kept_node_is_for_jobs_that_need_it)
{
    const char *site = "nodes: {a: {count: 1, cores: 1}, b: {count: 1, cores: 2, kept: true},\n"
                       "        c: {count: 1, cores: 4, gpus: 1, kept: true}}";
    EXPECT("took a kept node", site, "job,submit,runtime,cores\n1,0,5,1\n", 0,
           { .job = 1, .node = 1 });
    EXPECT(SOUND, site, one_job, 0, { .job = 1, .node = 1 });
    EXPECT("took a kept node", site, one_job, 0, { .job = 1, .node = 2 });
    EXPECT(SOUND, site, "job,submit,runtime,cores\n1,0,5,3\n", 0, { .job = 1, .node = 2 });
}

TEST(the_first_job_is_known_by_rank_or_else_by_tier)
{
    static const char trace[] =
        "job,submit,runtime,cores,priority,queue,qos\n1,0,5,4,9,q,s\n2,0,5,4,0,r,t\n";
    static const char *const second_goes_first[] = {
        ONE_NODE "queues: {q: {priority: 5}, r: {tier: 1}}",
        ONE_NODE "queues: {q: {}, r: {priority: 1}}\nqos: {s: {priority: 5}, t: {}}",
        ONE_NODE "qos: {s: {priority: -1}, t: {}}",
        ONE_NODE "queues: {q: {}, r: {tier: 1}}\npolicy: {priority: {job: 1}}",
    };
    for (size_t i = 0; i < TQ_COUNT_OF(second_goes_first); i++) {
        EXPECT(SOUND, second_goes_first[i], trace, 0, { .job = 2, .is_first = true });
        EXPECT("started as the first", second_goes_first[i], trace, 0,
               { .job = 1, .is_first = true });
    }
    EXPECT(SOUND, ONE_NODE "policy: {priority: wfp}", trace, 0, { .job = 2, .is_first = true });
}

TEST(the_first_job_is_protected_by_predicted_times)
{
    static const char trace[] =
        "job,submit,runtime,limit,cores\n1,0,5,100,3\n2,0,5,100,4\n3,1,5,200,1\n";
    static const struct {
        int64_t time_s, planned_s;
        const char *cause;
    } cases[] = {
        { 1, 9, SOUND }, { 1, 10, "delays it" }, { 10, 90, SOUND }, { 10, 91, "delays it" }
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct scene scene = begin(ONE_NODE "policy: {predictor: trace}", trace);
        PASS(&scene, 0, { .job = 1, .planned_s = 10 });
        PASS(&scene, cases[i].time_s, { .job = 3, .planned_s = cases[i].planned_s });
        finish(&scene, cases[i].cause);
    }
}
