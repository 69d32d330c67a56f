#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/batch/batch.h"
#include "live/batch/node_sums.h"
#include "live/batch/post.h"
#include "live/batch/post_nodes.h"
#include "tests/support/test.h"

static struct tq_node_samples found[TQ_MOST_SAMPLED_NODES];

/* Node n uses n + 1 cores and so many GiB, and tells of that only once in `told_ms`. The last node
 * is sampled first. */
static void run_nodes(struct tq_node_sums *sums, size_t count, int64_t whole_ms, int64_t look_ms,
                      int64_t told_ms)
{
    tq_node_sums_init(sums, count, 5000);
    for (size_t n = 2 * count; n-- > 0;)
        tq_node_sums_sample_apart(sums, n % count);
    for (int64_t ran_ms = look_ms; ran_ms <= whole_ms; ran_ms += look_ms) {
        for (int64_t n = 0; n < (int64_t)count; n++)
            tq_node_sums_take(
                sums, (size_t)n,
                &(struct tq_launcher_report){
                    .use = { ran_ms, ran_ms / told_ms * told_ms * (n + 1), 1024 * (n + 1) } });
        tq_node_sums_sample(sums);
    }
}

static size_t post_and_read(struct tq_node_sums *sums, struct tq_launcher_report *read)
{
    char post[TQ_POST_SIZE];
    tq_post_write_by_node(post, &sums->total, sums->sampled, sums->sampled_count);
    free(sums->nodes);
    free(sums->sampled);
    CU_ASSERT_PTR_NULL(strpbrk(post, " |'\"\n$`\\;"));
    CU_ASSERT(tq_post_read(post, read));
    return tq_post_nodes_read(post, read, found);
}

TEST(a_post_has_fewer_samples_and_then_fewer_nodes)
{
    static const size_t cases[][3] = { /* nodes; the least nodes and samples that are posted */
                                       { 2, 2, 30 },
                                       { 8, 8, 18 },
                                       { 16, 16, 12 },
                                       { 500, 12, 12 }
    };
    for (size_t c = 0; c < TQ_COUNT_OF(cases); c++) {
        struct tq_node_sums sums;
        struct tq_launcher_report read;
        run_nodes(&sums, cases[c][0], TQ_DAY_MS, 10 * TQ_MINUTE_MS, 1);
        size_t count = post_and_read(&sums, &read);
        REQUIRE(count >= cases[c][1] && count <= cases[c][0] && read.sample_count >= cases[c][2]);
        for (size_t i = 0; i < count; i++) {
            int64_t cores = (int64_t)(cases[c][0] - i);
            struct tq_use_sample last = found[i].items[read.sample_count - 1];
            CU_ASSERT(last.ran_ms == TQ_DAY_MS && last.memory_mib == 1024 * cores);
            CU_ASSERT_EQUAL(last.cpu_ms, TQ_DAY_MS * cores);
        }
    }
}

TEST(one_node_has_no_samples_of_its_own_and_a_message_goes_before_any)
{
    struct tq_node_sums sums;
    struct tq_launcher_report read;
    run_nodes(&sums, 1, 9000, 1000, 1);
    CU_ASSERT_EQUAL(post_and_read(&sums, &read), 0);
    run_nodes(&sums, 4, TQ_DAY_MS, TQ_HOUR_MS, 1);
    memset(sums.total.message, 'x', 740);
    CU_ASSERT_EQUAL(post_and_read(&sums, &read), 0);
    CU_ASSERT(strlen(read.message) == 740 && read.sample_count > 1);
}

TEST(cpu_time_that_is_told_late_makes_no_spike)
{
    struct tq_node_sums sums;
    struct tq_launcher_report read;
    run_nodes(&sums, 2, 3000, 250, 1000);
    REQUIRE(post_and_read(&sums, &read) == 2 && read.sample_count == 12);
    for (size_t i = 0; i < read.sample_count; i++) {
        CU_ASSERT_EQUAL(read.samples[i].cpu_ms, 3 * read.samples[i].ran_ms);
        CU_ASSERT_EQUAL(found[1].items[i].cpu_ms, read.samples[i].ran_ms);
    }
}

static bool has_node_samples(const char *nodes)
{
    char post[TQ_POST_SIZE];
    struct tq_ending ending = { 0 };
    snprintf(post, sizeof post, "%stwinq1:2,0,0,0,1,2,3,4,5,::1000,500,4,", nodes);
    CU_ASSERT(tq_batch_read_post(post, &ending, NULL));
    bool has_some = json_object_get(ending.samples, "node_samples");
    CU_ASSERT(has_some || json_array_size(ending.samples) == 1);
    json_decref(ending.samples);
    return has_some;
}

TEST(a_post_whose_nodes_are_missing_or_damaged_keeps_its_sums)
{
    static const char *const damaged[] = { "",
                                           "nodes1:",
                                           "nodes1:5,5,_,:",
                                           "nodes1:5,5,___,:",
                                           "nodes1:-5,5,__,:",
                                           "nodes1:5,5,_*,:",
                                           "nodes1:5,5,__," };
    CU_ASSERT(has_node_samples("nodes1:5,5,__,:"));
    for (size_t i = 0; i < TQ_COUNT_OF(damaged); i++)
        CU_ASSERT_FALSE(has_node_samples(damaged[i]));
    char many[TQ_POST_SIZE / 2], *end = stpcpy(many, "nodes1:");
    for (int i = 0; i <= TQ_MOST_SAMPLED_NODES; i++)
        end = stpcpy(end, "5,5,__,");
    stpcpy(end, ":");
    CU_ASSERT_FALSE(has_node_samples(many));
}

TEST(memory_that_grows_after_the_last_sample_is_not_lost)
{
    struct tq_node_sums sums;
    struct tq_launcher_report read;
    run_nodes(&sums, 2, 7000, 1000, 1);
    tq_node_sums_take(&sums, 0, &(struct tq_launcher_report){ .use = { 8000, 8000, 5000 } });
    tq_node_sums_sample(&sums);
    tq_node_sums_close(&sums);
    REQUIRE(post_and_read(&sums, &read) == 2 && read.sample_count == 5);
    CU_ASSERT(read.samples[4].ran_ms == 8000 && read.samples[4].memory_mib == 5000 + 2048);
    CU_ASSERT(found[1].items[4].memory_mib == 5000 && found[0].items[4].memory_mib == 2048);
}
