/* Hands the checker decisions that no sound core would make. */
#include "policies/registry.h"
#include "sim/checker.h"
#include "tests/support/test.h"

static const struct tq_node_class classes[] = {
    { .name = "gpu", .count = 2, .capacity = { { 4000, 100, 0, 2000 } } },
    { .name = "plain", .count = 1, .capacity = { { 4000, 100 } } },
};

static const struct tq_request request = {
    .each = { { 1000, 40, 0, 600 } }, .features = "gpu", .vnodes = 2, .apart = true
};

/* Two jobs wait, the first with that request. */
struct watched {
    struct tq_config config;
    struct tq_trace *trace;
    struct tq_checker *checker;
    struct tq_run runs[2];
    struct tq_decision start; /* a sound one, of the first job */
    struct tq_error err;
};

static int show(struct watched *watched, enum tq_event_kind kind, uint64_t job,
                size_t decision_count)
{
    struct tq_decisions decisions = { .items = &watched->start, .count = decision_count };
    return tq_checker_step(watched->checker, &(struct tq_event){ .kind = kind, .job = job },
                           &decisions, &watched->err);
}

static struct watched *watch_with(const struct tq_request *second)
{
    static struct watched watched;
    watched =
        (struct watched){ .config = { .site = { classes, 2 }, .policy = tq_default_policy() } };
    struct tq_trace_job job = { .limit_ms = 5000 };
    REQUIRE(watched.trace = tq_trace_create());
    for (job.id = 1; job.id <= 2; job.id++) {
        REQUIRE(tq_trace_add_request(watched.trace, job.id == 1 ? &request : second, &job.request,
                                     &watched.err) == 0);
        REQUIRE(tq_trace_add_job(watched.trace, &job, &watched.err) == 0);
    }
    REQUIRE(watched.checker = tq_checker_create(watched.trace, &watched.config));
    for (uint32_t i = 0; i < 2; i++) {
        REQUIRE(show(&watched, TQ_EVENT_SUBMIT, i, 0) == 0);
        watched.runs[i] = (struct tq_run){ i, 1, 1000, request.each, 1 };
    }
    watched.start = (struct tq_decision){ .kind = TQ_DECISION_START,
                                          .reason = TQ_REASON_FIRST_IN_QUEUE,
                                          .runs = watched.runs,
                                          .run_count = 2,
                                          .deadline_ms = 5000 };
    return &watched;
}

static struct watched *watch(void)
{
    return watch_with(&request);
}

static void assert_breach(struct watched *watched, int result, const char *cause)
{
    REQUIRE(result == -1);
    CU_ASSERT_EQUAL(watched->err.kind, TQ_ERROR_FAILURE);
    ASSERT_CONTAINS(watched->err.cause, cause);
    tq_checker_destroy(watched->checker);
    tq_trace_destroy(watched->trace);
}

#define ASSERT_CAUGHT(change, cause)                                                               \
    do {                                                                                           \
        struct watched *watched = watch();                                                         \
        change;                                                                                    \
        assert_breach(watched, show(watched, TQ_EVENT_PASS, 0, 1), cause);                         \
    } while (0)

TEST(a_start_must_be_what_was_asked_for)
{
    ASSERT_CAUGHT(watched->start.run_count = 1, "number of vnodes");
    ASSERT_CAUGHT(watched->start.deadline_ms = 4999, "deadline");
    ASSERT_CAUGHT(watched->start.job = 1, "job 2: it started as the first");
    ASSERT_CAUGHT(watched->start.job = 2, "does not exist");
    ASSERT_CAUGHT(watched->start.kind = TQ_DECISION_REJECT, "fits the empty cluster");
    ASSERT_CAUGHT(watched->runs[1].node = 2, "features");
    ASSERT_CAUGHT(watched->runs[1].node = 3, "no node");
    ASSERT_CAUGHT(watched->runs[1].devices = 4, "does not have");
    ASSERT_CAUGHT(watched->runs[1].devices = 3, "do not lie on");
    ASSERT_CAUGHT(watched->runs[1].held.of[TQ_MEMORY_MIB] = 39, "other amounts");
    ASSERT_CAUGHT(watched->runs[1].vnode_millicores = 500, "other cores");
    ASSERT_CAUGHT((watched->runs[1].node = 0, watched->runs[1].devices = 2), "apart");
}

/* Under a policy that may leave the second job waiting, though it fits. */
static struct watched *with_first_started(void)
{
    struct watched *watched = watch();
    watched->config.policy.backfill = &tq_guaranteed;
    REQUIRE(show(watched, TQ_EVENT_PASS, 0, 1) == 0);
    return watched;
}

TEST(nothing_is_given_out_twice)
{
    struct watched *watched = with_first_started();
    assert_breach(watched, show(watched, TQ_EVENT_PASS, 0, 1), "not waiting");
    watched = with_first_started();
    watched->start.job = 1;
    assert_breach(watched, show(watched, TQ_EVENT_PASS, 0, 1), "over-allocated");
}

TEST(a_later_job_may_not_delay_the_first)
{
    struct tq_request hog = request;
    hog.each.of[TQ_MEMORY_MIB] = 100;
    struct watched *watched = watch_with(&hog);
    watched->runs[0].held = watched->runs[1].held = hog.each;
    watched->start.job = 1;
    watched->start.reason = TQ_REASON_BACKFILLED;
    assert_breach(watched, show(watched, TQ_EVENT_PASS, 0, 1),
                  "job 1: it is first in the queue, and a later");
}

TEST(no_job_is_left_behind)
{
    struct watched *watched = watch();
    assert_breach(watched, show(watched, TQ_EVENT_PASS, 0, 0), "was not started");
    watched = watch();
    assert_breach(watched, show(watched, TQ_EVENT_END, 0, 0), "without running");
    watched = with_first_started();
    REQUIRE(show(watched, TQ_EVENT_END, 0, 0) == 0);
    assert_breach(watched, tq_checker_finish(watched->checker, &watched->err), "job 2: it never");
}
