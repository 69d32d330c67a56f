#include <stdio.h>

#include "tests/support/story.h"
#include "tests/support/test.h"

static void assert_placed(const char *placement, const char *expected)
{
    char site[300];
    snprintf(site, sizeof site,
             "nodes: {gpu: {cores: 4, memory: 8, gpus: 1}, fat: {cores: 6, memory: 64},\n"
             "        std: {count: 2, cores: 4, memory: 8}}\npolicy: {placement: %s}",
             placement);
    struct story story = story_begin(site);
    story_submit(&story, 1, story_vnodes(1, 3), 10);
    story_submit(&story, 2, story_vnodes(6, 1), 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), expected);
    story_end(&story);
}

TEST(each_placement_has_its_own_order)
{
    assert_placed("best-fit", "1:std1*3 2:fat1*1+std1*1+std2*4");
    assert_placed("first-fit", "1:gpu1*3 2:gpu1*1+fat1*5");
    assert_placed("spread", "1:fat1*3 2:gpu1*2+fat1*1+std1*2+std2*1");
}

TEST(a_fraction_goes_to_the_fullest_gpu_that_fits)
{
    struct story story = story_begin("nodes: {g: {cores: 8, gpus: 3}}");
    const int64_t milligpus[] = { 500, 700, 300, 1000, 600 };
    for (uint64_t job = 0; job < 5; job++) {
        struct tq_request request = story_vnodes(1, 1);
        request.each.of[TQ_MILLIGPUS] = milligpus[job];
        story_submit(&story, job, request, 10);
    }
    CU_ASSERT_STRING_EQUAL(story_pass(&story),
                           "0:g1*1/gpus=1 1:g1*1/gpus=2 2:g1*1/gpus=2 3:g1*1/gpus=4");
    story_end(&story);
}

TEST(an_exclusive_job_joins_nobody_and_nobody_joins_it)
{
    struct story story = story_begin("nodes: {a: {count: 2, cores: 4}}");
    struct tq_request exclusive = story_vnodes(2, 1);
    exclusive.exclusive = true;
    story_submit(&story, 1, story_vnodes(1, 1), 10);
    story_submit(&story, 2, exclusive, 10);
    story_submit(&story, 3, story_vnodes(4, 1), 10);
    CU_ASSERT_STRING_EQUAL(story_pass(&story), "1:a1*1 2:a2*2");
    story_end(&story);
}
