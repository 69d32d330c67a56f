#include "core/base/array.h"
#include "core/why.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

static struct tq_why why_of(const struct story *story, uint64_t job)
{
    struct tq_error err;
    struct tq_waiting waiting;
    struct tq_state *state = tq_sched_export(story->sched, &err);
    REQUIRE(state && tq_explain_waiting(&story->config->site, &story->config->policy, state,
                                        &waiting, &err) == 0);
    size_t at = 0;
    while (at < waiting.count && waiting.jobs[at].job != job)
        at++;
    REQUIRE(at < waiting.count);
    struct tq_why why = waiting.jobs[at];
    free(waiting.jobs);
    tq_state_destroy(state);
    return why;
}

static struct tq_request sized(int64_t cores, int64_t memory_mib, int64_t milligpus)
{
    return (struct tq_request){ .each = { { cores * TQ_MILLI, memory_mib, 0, milligpus } },
                                .vnodes = 1 };
}

TEST(the_resource_that_is_lacking_is_named)
{
    struct story story = story_begin("{nodes: {n: {count: 2, cores: 4, memory: 8, gpus: 1}}}");
    struct tq_request exclusive = sized(1, 1, 0);
    exclusive.exclusive = true;
    const struct tq_request requests[] = { sized(3, 1, 600), sized(1, 7, 600), sized(1, 1, 500),
                                           sized(4, 8, 0),   sized(2, 2, 0),   sized(1, 8, 1000),
                                           exclusive };
    for (uint64_t job = 0; job < TQ_COUNT_OF(requests); job++)
        story_submit(&story, job, requests[job], 100);
    story_pass(&story);
    CU_ASSERT_EQUAL(why_of(&story, 2).cause, TQ_CAUSE_RESOURCES);
    CU_ASSERT_EQUAL(why_of(&story, 2).lacking, 1U << TQ_MILLIGPUS);
    /* Enough cores and memory are free in all, but no node has both. */
    CU_ASSERT_EQUAL(why_of(&story, 3).lacking, 1U << TQ_MILLICORES | 1U << TQ_MEMORY_MIB);
    CU_ASSERT_EQUAL(why_of(&story, 4).lacking, 1U << TQ_MILLICORES | 1U << TQ_MEMORY_MIB);
    CU_ASSERT_EQUAL(why_of(&story, 5).lacking, 1U << TQ_MILLIGPUS);
    CU_ASSERT(why_of(&story, 6).lacks_empty_nodes);
    story_end(&story);
}

TEST(a_job_that_fits_waits_for_another_under_every_policy)
{
    const char *const backfills[] = { "fcfs", "easy", "conservative", "guaranteed",
                                      "easy-per-queue" };
    for (size_t i = 0; i < TQ_COUNT_OF(backfills); i++) {
        char site[128];
        snprintf(site, sizeof site, "{nodes: {n: {cores: 4}}, policy: {backfill: %s}}",
                 backfills[i]);
        struct story story = story_begin(site);
        story_submit(&story, 1, story_vnodes(3, 1), 100);
        CU_ASSERT_EQUAL(why_of(&story, 1).cause, TQ_CAUSE_NONE);
        story_submit(&story, 2, story_vnodes(4, 1), 100);
        story_submit(&story, 3, story_vnodes(1, 1), 500);
        story_pass(&story);
        struct tq_why why = why_of(&story, 3);
        CU_ASSERT(why.cause == TQ_CAUSE_PRIORITY && why.has_job_ahead && why.job_ahead == 2);
        story_end(&story);
    }
}

TEST(the_job_to_blame_is_the_one_whose_booking_is_in_the_way)
{
    const char *const policies[] = { "backfill: conservative", "backfill: guaranteed",
                                     "backfill_depth: 1" };
    for (size_t i = 0; i < TQ_COUNT_OF(policies); i++) {
        char site[128];
        snprintf(site, sizeof site, "{nodes: {n: {cores: 4}}, policy: {%s}}", policies[i]);
        struct story story = story_begin(site);
        story_submit(&story, 1, story_vnodes(3, 1), 100);
        story_submit(&story, 2, story_vnodes(3, 1), 100);
        story_submit(&story, 3, story_vnodes(4, 1), 100);
        story_submit(&story, 4, story_vnodes(1, 1), 500);
        story_pass(&story);
        struct tq_why why = why_of(&story, 4);
        CU_ASSERT_EQUAL(why.cause, TQ_CAUSE_PRIORITY);
        CU_ASSERT_EQUAL(why.is_beyond_depth, i == 2);
        CU_ASSERT_EQUAL(why.job_ahead, i == 2 ? 2 : 3);
        story_end(&story);
    }
}

TEST(a_limit_and_a_reservation_are_named)
{
    struct story story =
        story_begin("nodes: {n: {count: 2, cores: 4}}\n"
                    "reservations: [{name: far, start: 900, duration: 1}, {name: near, start: 200, "
                    "duration: 9, nodes: n2}]\n"
                    "policy: {limits: [{name: wide, max_cores: 7}, {name: few, max_waiting: 2}]}");
    story_submit(&story, 1, story_vnodes(4, 1), 100);
    story_submit(&story, 2, story_vnodes(4, 1), 100);
    story_submit(&story, 3, story_vnodes(1, 1), 300);
    story_submit(&story, 4, story_vnodes(1, 1), 1);
    story_pass(&story);
    struct tq_why why = why_of(&story, 2);
    CU_ASSERT(why.cause == TQ_CAUSE_LIMIT && why.measure == TQ_MEASURE_MILLICORES && !why.is_soft);
    CU_ASSERT_STRING_EQUAL(why.name, "wide");
    why = why_of(&story, 3);
    CU_ASSERT_EQUAL(why.cause, TQ_CAUSE_RESERVATION);
    CU_ASSERT_STRING_EQUAL(why.name, "near");
    why = why_of(&story, 4);
    CU_ASSERT(why.measure == TQ_MEASURE_COUNT && why.eligible_ms == TQ_NO_TIME);
    CU_ASSERT_STRING_EQUAL(why.name, "few");
    story_end(&story);
}
