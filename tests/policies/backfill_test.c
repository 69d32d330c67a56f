/* One story for each rule that tells a backfill policy from the others. */
#include <stdio.h>

#include "tests/support/story.h"
#include "tests/support/test.h"

static struct story pool_of_ten(const char *policy)
{
    char site[200];
    snprintf(site, sizeof site, "nodes: {a: {cores: 10}}\npolicy: {%s}", policy);
    return story_begin(site);
}

/* Job 4 would delay job 3 but not job 2; job 5 delays neither. */
static void assert_who_passes(const char *policy, const char *expected)
{
    struct story story = pool_of_ten(policy);
    story_submit(&story, 1, story_vnodes(6, 1), 100);
    story_submit(&story, 2, story_vnodes(6, 1), 100);
    story_submit(&story, 3, story_vnodes(10, 1), 100);
    story_submit(&story, 4, story_vnodes(2, 1), 500);
    story_submit(&story, 5, story_vnodes(2, 1), 200);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), expected);
    story_end(&story);
}

TEST(each_policy_protects_its_own_share_of_the_queue)
{
    assert_who_passes("backfill: fcfs", "1:a1*6");
    assert_who_passes("backfill: easy", "1:a1*6 4:a1*2 5:a1*2");
    assert_who_passes("backfill: conservative", "1:a1*6 5:a1*2");
    assert_who_passes("backfill: guaranteed", "1:a1*6 5:a1*2");
    assert_who_passes("backfill: conservative, reservation_depth: 1", "1:a1*6 4:a1*2 5:a1*2");
    assert_who_passes("backfill: conservative, reservation_depth: 2", "1:a1*6 5:a1*2");
}

/* Job 4 is planned for 50, in a gap before job 3. Then both running jobs end at 10. */
static void assert_after_early_ends(const char *policy, const char *expected)
{
    struct story story = pool_of_ten(policy);
    story_submit(&story, 1, story_vnodes(5, 1), 100);
    story_submit(&story, 2, story_vnodes(5, 1), 50);
    story_submit(&story, 3, story_vnodes(10, 1), 100);
    story_submit(&story, 4, story_vnodes(5, 1), 50);
    story_pass(&story);
    story.now_s = 10;
    story_step(&story, TQ_EVENT_END, 1);
    story_step(&story, TQ_EVENT_END, 2);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), expected);
    story_end(&story);
}

TEST(only_guaranteed_keeps_a_later_jobs_promise)
{
    assert_after_early_ends("backfill: conservative", "3:a1*10");
    assert_after_early_ends("backfill: guaranteed", "4:a1*5");
}

static const char *const backfilling[] = { "backfill: easy, overrun: allow",
                                           "backfill: conservative, overrun: allow",
                                           "backfill: guaranteed, overrun: allow" };

TEST(a_job_past_its_limit_is_planned_as_about_to_end)
{
    for (int i = 0; i < 3; i++) {
        struct story story = pool_of_ten(backfilling[i]);
        story_submit(&story, 1, story_vnodes(6, 1), 100);
        story_submit(&story, 2, story_vnodes(8, 1), 100);
        story_pass(&story);
        story.now_s = 150;
        story_submit(&story, 3, story_vnodes(3, 1), 1);
        story_submit(&story, 4, story_vnodes(2, 1), 1);
        CU_ASSERT_STRING_EQUAL(story_pass(&story), "4:a1*2");
        story_end(&story);
    }
}

TEST(unlimited_jobs_do_not_starve_a_wide_one)
{
    for (int i = 0; i < 3; i++) {
        struct story story = pool_of_ten(backfilling[i]);
        story_submit(&story, 1, story_vnodes(6, 1), STORY_UNLIMITED);
        story_submit(&story, 2, story_vnodes(10, 1), STORY_UNLIMITED);
        story_pass(&story);
        story.now_s = 1;
        story_submit(&story, 3, story_vnodes(1, 1), STORY_UNLIMITED);
        story_submit(&story, 4, story_vnodes(1, 1), 1000000000);
        CU_ASSERT_STRING_EQUAL(story_pass(&story), "4:a1*1");
        story_end(&story);
    }
}

TEST(a_long_line_of_unlimited_jobs_overflows_no_plan)
{
    for (int i = 0; i < 3; i++) {
        struct story story = pool_of_ten(backfilling[i]);
        for (uint64_t job = 1; job < 9000; job++)
            story_submit(&story, job, story_vnodes(9, 1), STORY_UNLIMITED);
        story_submit(&story, 9000, story_vnodes(1, 1), STORY_UNLIMITED);
        CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*9 9000:a1*1");
        story_end(&story);
    }
}

TEST(an_uneven_exclusive_job_is_booked_on_nodes_large_enough)
{
    struct story story = story_begin("nodes: {small: {cores: 2}, large: {cores: 6}}\n"
                                     "policy: {backfill: conservative}");
    struct tq_request uneven = { .total.of[TQ_MILLICORES] = 8000, .exclusive = true };
    story_submit(&story, 1, story_vnodes(1, 6), 100);
    story_submit(&story, 2, uneven, 100);
    story_submit(&story, 3, story_vnodes(1, 1), 101);
    story_submit(&story, 4, story_vnodes(1, 1), 100);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:large1*6 4:small1*1");
    story_end(&story);
}
