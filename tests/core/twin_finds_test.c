/* Faults that the twin has found in the core, each cut down to a case that needs no luck. */
#include "core/state.h"
#include "core/usage.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

#define POOL "nodes: {a: {count: 1, cores: 8, memory: 64G}}\n"

static void submit(struct story *story, uint64_t job, int64_t cores, int64_t memory_gib,
                   int64_t limit_s)
{
    struct tq_request request = story_vnodes(1, cores);
    request.each.of[TQ_MEMORY_MIB] = 1024 * memory_gib;
    CU_ASSERT_STRING_EQUAL(story_submit(story, job, request, limit_s), "");
}

TEST(a_qos_need_not_list_the_routing_queue)
{
    struct story story = story_begin(POOL "queues: {any: {route: [q1]}, q1: {}}\n"
                                          "qos: {s1: {default: true, queues: q1}}");
    submit(&story, 1, 1, 1, 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*1");
    story_end(&story);
}

TEST(a_reservation_closes_a_lone_node_beside_an_empty_class)
{
    struct story story =
        story_begin("nodes: {a: {count: 1, cores: 8}, b: {count: 0, cores: 8}}\n"
                    "reservations: [{name: r, features: a, start: 5, duration: 10}]");
    submit(&story, 1, 1, 0, 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "");
    story_end(&story);
}

/* Job 2 waits for job 1, and job 3 fits but would delay it. */
static struct story begin_with_job_3_in_the_way(const char *site_yaml)
{
    struct story story = story_begin(site_yaml);
    submit(&story, 1, 4, 4, 100);
    submit(&story, 2, 6, 1, 100);
    submit(&story, 3, 3, 1, 200);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*4");
    return story;
}

TEST(a_start_ahead_of_the_search_frees_what_a_job_over_a_limit_had_booked)
{
    struct story story = begin_with_job_3_in_the_way(
        POOL "policy: {backfill: conservative, backfill_order: shortest,"
             " limits: [{max_cores: 10}]}");
    submit(&story, 4, 1, 1, 50);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "4:a1*1 3:a1*3");
    story_end(&story);
}

TEST(easy_per_queue_forgets_a_refusal_with_its_plan)
{
    struct story story = begin_with_job_3_in_the_way(
        POOL "policy: {backfill: easy-per-queue, limits: [{max_memory: {soft: 10G}}]}");
    submit(&story, 4, 1, 7, 50);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "4:a1*1 3:a1*3");
    story_end(&story);
}

TEST(an_overrun_does_not_wake_guaranteed_at_every_millisecond)
{
    struct story story =
        story_begin(POOL "policy: {backfill: guaranteed, overrun: allow, limits: [{max_jobs: 9}]}");
    submit(&story, 1, 8, 1, 10);
    submit(&story, 2, 8, 1, 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*8");
    struct tq_event at_the_limit = { .kind = TQ_EVENT_PASS, .time_ms = 10 * TQ_SECOND_MS };
    struct tq_decisions decisions;
    struct tq_error err;
    REQUIRE(tq_sched_step(story.sched, &at_the_limit, &decisions, &err) == 0);
    CU_ASSERT_EQUAL(decisions.wake_ms, TQ_NEVER_MS);
    story_end(&story);
}

TEST(given_usage_dates_from_the_first_job_under_guaranteed_too)
{
    struct story story = story_begin(POOL "policy: {backfill: guaranteed, priority: {fairshare: 1},"
                                          " fairshare: {algorithm: fair-tree}}");
    story_pass(&story);
    story.now_s = 3600;
    submit(&story, 1, 1, 1, 10);
    struct tq_error err;
    struct tq_state *state = tq_sched_export(story.sched, &err);
    REQUIRE(state && state->usage);
    CU_ASSERT_EQUAL(state->usage->origin_ms, TQ_HOUR_MS);
    tq_state_destroy(state);
    story_end(&story);
}

static const struct tq_request one_gpu = {
    .each.of = { [TQ_MILLICORES] = 1000, [TQ_MILLIGPUS] = 1000 }, .vnodes = 1
};
static const struct tq_request uneven = {
    .total.of = { [TQ_MILLICORES] = 2000, [TQ_MILLIGPUS] = 1000 }, .vnodes = 2
};

TEST(gpu_pack_sees_gpus_that_not_every_vnode_has)
{
    struct story story = story_begin("nodes: {a: {count: 3, cores: 8, gpus: 2}}\n"
                                     "policy: {placement: gpu-pack}");
    story_submit(&story, 1, one_gpu, 10);
    submit(&story, 2, 8, 0, 10);
    submit(&story, 3, 7, 0, 10);
    submit(&story, 4, 4, 0, 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*1/gpus=1 2:a2*8 3:a1*7 4:a3*4");
    story_step(&story, TQ_EVENT_END, 2);
    story_step(&story, TQ_EVENT_END, 3);
    story_submit(&story, 5, uneven, 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "5:a1*1/gpus=2+a3*1");
    story_end(&story);
}

/* Job 2 is booked on b1, for so many of its three GPUs, while `later` would still run. */
static void check_gpu_pack_beside_a_booking(const char *site_yaml, int64_t booked_gpus,
                                            struct tq_request later, const char *expected)
{
    struct story story = story_begin(site_yaml);
    struct tq_request booked = story_vnodes(1, 6);
    booked.each.of[TQ_MILLIGPUS] = booked_gpus * TQ_MILLI;
    submit(&story, 1, 4, 0, 100);
    story_submit(&story, 2, booked, 100);
    story_submit(&story, 3, later, 200);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), expected);
    story_end(&story);
}

#define GPU_NODES "nodes: {a: {count: 2, cores: 2, gpus: 2}, b: {count: 1, cores: 8, gpus: 3}}\n"

TEST(gpu_pack_is_drawn_by_a_booking_that_is_not_in_its_way)
{
    check_gpu_pack_beside_a_booking(GPU_NODES
                                    "policy: {placement: gpu-pack, backfill: conservative}",
                                    2, one_gpu, "1:b1*4 3:b1*1/gpus=4");
}

TEST(gpu_pack_counts_bookings_for_a_vnode_without_gpus)
{
    check_gpu_pack_beside_a_booking(GPU_NODES "policy: {placement: gpu-pack, backfill: guaranteed}",
                                    3, uneven, "1:b1*4 3:a1*1/gpus=1+b1*1");
}
