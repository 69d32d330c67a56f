/* Cases that random histories found, cut down. */
#include "core/base/units.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

static void submit_urgent(struct story *story, uint64_t job)
{
    struct tq_request request = story_vnodes(1, 1);
    story_submit_as(story, job,
                    (struct tq_submission){ &request, 10 * TQ_SECOND_MS, .priority = 1 });
}

TEST(each_taker_of_a_pass_takes_only_its_own_victim)
{
    struct story story =
        story_begin("nodes: {n: {cores: 6}}\npolicy: {preemption: [{mode: requeue}]}");
    for (uint64_t job = 1; job <= 6; job++)
        story_submit(&story, job, story_vnodes(1, 1), 100);
    story_pass(&story);
    for (uint64_t job = 7; job <= 9; job++)
        submit_urgent(&story, job);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "6:stop 5:stop 4:stop");
    story_end(&story);
}

TEST(takers_share_a_victim_that_is_under_notice)
{
    struct story story =
        story_begin("nodes: {n: {cores: 4}}\npolicy: {preemption: [{mode: requeue, grace: 30}]}");
    story_submit(&story, 1, story_vnodes(2, 1), 100);
    story_submit(&story, 2, story_vnodes(2, 1), 100);
    story_pass(&story);
    submit_urgent(&story, 3);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "2:stop");
    story.now_s = 10;
    submit_urgent(&story, 4);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "");
    story.now_s = 30;
    story_step(&story, TQ_EVENT_END, 2);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "3:n1*1 4:n1*1");
    story_end(&story);
}

TEST(a_job_counts_once_as_waiting_in_however_many_locations)
{
    struct story story =
        story_begin("nodes: {a: {cores: 2, location: east}, b: {cores: 2, location: west}}\n"
                    "policy: {limits: [{max_waiting: 1}]}");
    story_submit(&story, 1, story_vnodes(2, 1), 100);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*2");
    story_submit(&story, 2, story_vnodes(2, 1), 100);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "2:b1*2");
    story_end(&story);
}

TEST(a_preparation_does_not_count_as_core_time)
{
    struct story story = story_begin(
        "nodes: {n: {cores: 2}}\npolicy: {limits: [{max_core_time: {soft: 35, hard: 40}}]}");
    const struct tq_task_spec tasks[] = {
        { .request = story_vnodes(2, 1), .limit_ms = 19 * TQ_SECOND_MS },
        { .role = TQ_TASK_PREPARE, .limit_ms = 4 * TQ_SECOND_MS },
    };
    const struct tq_job_spec spec = { .tasks = tasks, .task_count = 2 };
    story_submit_as(&story, 1, (struct tq_submission){ .spec = &spec });
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:n1*2");
    story_end(&story);
}

TEST(the_larger_part_of_an_exclusive_job_is_planned_on_a_node_that_holds_it)
{
    struct story story = story_begin(
        "nodes: {b: {count: 2, cores: 2}, c: {cores: 8}}\npolicy: {backfill: guaranteed}");
    struct tq_request uneven = { .total = { { 5 * TQ_MILLI } }, .vnodes = 2, .exclusive = true };
    story_submit(&story, 1, story_vnodes(1, 8), 30);
    story_submit(&story, 2, uneven, 30);
    story_submit(&story, 3, story_vnodes(2, 2), 100);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:c1*8");
    story.now_s = 30;
    story_step(&story, TQ_EVENT_END, 1);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "2:b1*2+c1*3");
    story_end(&story);
}
