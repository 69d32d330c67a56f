/* A state that is restored under other rules than it was exported under. */
#include "core/state.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

#define NODES "nodes: {n: {cores: 4, memory: 8G}}\n"

static void change_site(struct story *story, const char *site_yaml)
{
    struct tq_error err;
    struct story changed = story_begin(site_yaml);
    struct tq_state *state = tq_sched_export(story->sched, &err);
    REQUIRE(state);
    tq_sched_destroy(changed.sched);
    changed.sched = tq_sched_restore(&changed.config->site, &changed.config->policy, state, &err);
    REQUIRE(changed.sched);
    changed.now_s = story->now_s;
    tq_state_destroy(state);
    story_end(story);
    *story = changed;
}

TEST(a_restored_job_does_not_take_new_defaults)
{
    struct story story = story_begin(NODES);
    story_submit(&story, 1, story_vnodes(1, 1), 100);
    story_submit(&story, 2, story_vnodes(1, 1), 100);
    change_site(&story, NODES "queues: {q: {default_memory: 8G}}");
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:n1*1 2:n1*1");
    story_end(&story);
}

TEST(stricter_rules_reject_waiting_jobs_and_spare_running_ones)
{
    struct story story = story_begin(NODES "policy: {backfill: guaranteed}");
    story_submit(&story, 1, story_vnodes(4, 1), 100);
    story_submit(&story, 2, story_vnodes(4, 1), 100);
    story_submit(&story, 3, story_vnodes(4, 1), 50);
    story_pass(&story);
    change_site(&story, NODES "queues: {q: {max_time: 60}}\npolicy: {backfill: guaranteed}");
    story.now_s = 10;
    CU_ASSERT_STRING_EQUAL(story_step(&story, TQ_EVENT_END, 1),
                           "2:rejected(its queue does not take its time limit)");
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "3:n1*4");
    story_end(&story);
}
