/* What a request means on a site: how totals are shared out, and why a job is rejected. */
#include "tests/support/story.h"
#include "tests/support/test.h"

static const char *const mixed_site = "nodes:\n"
                                      "  a: {count: 3, cores: 16, memory: 64, disk: 10}\n"
                                      "  big: {cores: 32, memory: 64}\n"
                                      "  fat: {cores: 4, memory: 1000}\n"
                                      "  gpu: {count: 2, cores: 8, memory: 100, gpus: 4}\n";

static void assert_alone_gets(const char *site, struct tq_request request, const char *expected)
{
    struct story story = story_begin(site);
    if (!*story_submit(&story, 1, request, 10))
        story_pass(&story);
    if (strcmp(story.told, expected) != 0)
        fprintf(stderr, "got %s, not %s\n", story.told, expected);
    CU_ASSERT_STRING_EQUAL(story.told, expected);
    story_end(&story);
}

static struct tq_request totals(uint32_t nodes, int64_t cores, int64_t memory_mib, int64_t gpus)
{
    return (struct tq_request){ .total = { { cores * 1000, memory_mib, 0, gpus * 1000 } },
                                .vnodes = nodes };
}

TEST(totals_are_shared_as_evenly_as_whole_cores_and_gpus_allow)
{
    assert_alone_gets(mixed_site, totals(3, 20, 0, 0), "1:a1*7+a2*7+a3*6");
    assert_alone_gets(mixed_site, totals(2, 1, 0, 0), "1:a1*0.5+a2*0.5");
    assert_alone_gets(mixed_site, totals(2, 4, 0, 5), "1:gpu1*2/gpus=7+gpu2*2/gpus=3");
    assert_alone_gets(mixed_site, totals(2, 4, 0, 1), "1:a1*2+gpu1*2/gpus=1");
}

TEST(totals_follow_the_nodes_sizes_when_even_shares_could_never_run)
{
    assert_alone_gets(mixed_site, totals(2, 48, 0, 0), "1:a1*16+big1*32");
    assert_alone_gets(mixed_site, totals(3, 55, 0, 0), "1:a1*16+a2*16+big1*23");
    assert_alone_gets(mixed_site, totals(2, 49, 0, 0),
                      "1:rejected(too few nodes can hold its vnodes)");
}

TEST(totals_alone_take_the_fewest_nodes)
{
    assert_alone_gets(mixed_site, totals(0, 10, 0, 0), "1:a1*10");
    assert_alone_gets(mixed_site, totals(0, 30, 0, 0), "1:big1*30");
    assert_alone_gets(mixed_site, totals(0, 2, 900, 0), "1:fat1*2");
    assert_alone_gets(mixed_site, totals(0, 12, 0, 6), "1:gpu1*6/gpus=7+gpu2*6/gpus=7");
    assert_alone_gets("nodes: {a: {count: 9, cores: 32}}", totals(0, 65, 0, 0),
                      "1:a1*22+a2*22+a3*21");
}

TEST(a_rejection_names_its_cause)
{
    struct tq_request request = story_vnodes(1, 33);
    assert_alone_gets(mixed_site, request, "1:rejected(more cores than its nodes have)");
    request = story_vnodes(1, 8);
    request.each.of[TQ_MEMORY_MIB] = 1001;
    assert_alone_gets(mixed_site, request, "1:rejected(more memory than its nodes have)");
    request.each.of[TQ_MEMORY_MIB] = 1000;
    assert_alone_gets(mixed_site, request, "1:rejected(no one node has all that a vnode needs)");
    request = story_vnodes(1, 1);
    request.each.of[TQ_DISK_MIB] = 11;
    assert_alone_gets(mixed_site, request, "1:rejected(more disk than its nodes have)");
    request = story_vnodes(1, 1);
    request.each.of[TQ_MILLIGPUS] = 1500;
    assert_alone_gets(mixed_site, request, "1:rejected(GPUs must be whole or a fraction of one)");
    request.each.of[TQ_MILLIGPUS] = 1000;
    request.features = "a";
    assert_alone_gets(mixed_site, request, "1:rejected(more GPUs than its nodes have)");
    request.features = "a&gpu";
    assert_alone_gets(mixed_site, request, "1:rejected(no node has its features)");
    assert_alone_gets(mixed_site, story_vnodes(7, 12),
                      "1:rejected(too few nodes can hold its vnodes)");
}

TEST(the_largest_requests_overflow_nothing)
{
    struct tq_request request = story_vnodes(TQ_MAX_VNODES, TQ_MAX_AMOUNT / 1000);
    assert_alone_gets(mixed_site, request, "1:rejected(more cores than its nodes have)");
    assert_alone_gets(mixed_site, totals(TQ_MAX_VNODES, TQ_MAX_AMOUNT / 1000, TQ_MAX_AMOUNT, 0),
                      "1:rejected(more cores than its nodes have)");
    assert_alone_gets("nodes: {a: {cores: 1000000000}}\npolicy: {placement: spread}",
                      story_vnodes(1000000000, 1), "1:a1*1000000000");
}

TEST(memory_is_ignored_where_no_node_has_any)
{
    struct tq_request request = story_vnodes(2, 1);
    request.each.of[TQ_MEMORY_MIB] = 4096;
    assert_alone_gets("nodes: {a: {cores: 2}}", request, "1:a1*2");
    assert_alone_gets("nodes: {a: {cores: 2}}", totals(0, 2, 4096, 0), "1:a1*2");
}

TEST(a_node_may_have_64_gpus)
{
    struct tq_request request = story_vnodes(1, 1);
    request.each.of[TQ_MILLIGPUS] = 64000;
    assert_alone_gets("nodes: {a: {cores: 2, gpus: 64}}", request, "1:a1*1/gpus=ffffffffffffffff");
}
