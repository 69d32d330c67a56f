#include "analysis/groups.h"

#include "tests/analysis/fixture.h"
#include "workloads/kind.h"

/* The commonest node has 4 GiB a core, although `big` is the largest single class. */
static const char site[] = "nodes:\n"
                           "  big: {count: 3, cores: 32, memory: 1T}\n"
                           "  a: {count: 2, cores: 8, memory: 32G}\n"
                           "  b: {count: 2, cores: 8, memory: 32G}\n";

static enum tq_kind kind_on(const struct tq_site *nodes, struct tq_request request)
{
    struct tq_trace *trace = fixture_trace();
    uint32_t number;
    struct tq_error err;
    REQUIRE(tq_trace_add_request(trace, &request, &number, &err) == 0);
    enum tq_kind *kinds = tq_request_kinds(trace, nodes);
    REQUIRE(kinds);
    enum tq_kind kind = kinds[number];
    free(kinds);
    tq_trace_destroy(trace);
    return kind;
}

TEST(the_first_kind_that_applies_is_given)
{
    const struct {
        struct tq_request request;
        enum tq_kind kind;
    } cases[] = {
        { { .each = { { 1000, 0, 0, 250 } }, .vnodes = 2, .apart = true }, TQ_KIND_GPU },
        { { .each = { { 1000, 99999 } }, .vnodes = 2, .apart = true }, TQ_KIND_WIDE },
        { { .each = { { 1000 } }, .vnodes = 33 }, TQ_KIND_WIDE },
        { { .each = { { 1000 } }, .vnodes = 9, .features = "a" }, TQ_KIND_WIDE },
        { { .total = { { 33000 } }, .apart = true }, TQ_KIND_WIDE },
        { { .total = { { 32000 } }, .apart = true }, TQ_KIND_HIGH_CPU },
        { { .each = { { 1000 } }, .vnodes = 32 }, TQ_KIND_HIGH_CPU },
        { { .each = { { 64000 } }, .vnodes = 1 }, TQ_KIND_HIGH_CPU },
        { { .each = { { 2000, 8193 } }, .vnodes = 1 }, TQ_KIND_HIGH_MEMORY },
        { { .each = { { 2000, 8192 } }, .vnodes = 1 }, TQ_KIND_HIGH_CPU },
        { { .each = { { 1000, 4096 } }, .vnodes = 1 }, TQ_KIND_SERIAL },
        { { .each = { { 500 } }, .vnodes = 1 }, TQ_KIND_SERIAL },
    };
    struct tq_config *config = fixture_site(site);
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++)
        CU_ASSERT_EQUAL(kind_on(&config->site, cases[i].request), cases[i].kind);
    tq_config_destroy(config);
}

TEST(memory_makes_no_kind_where_it_is_not_scheduled)
{
    struct tq_request request = { .each = { { 1000, 1 << 20 } }, .vnodes = 4 };
    struct tq_config *pool = fixture_pool(4);
    CU_ASSERT_EQUAL(kind_on(&pool->site, request), TQ_KIND_HIGH_CPU);
    CU_ASSERT_EQUAL(kind_on(&(struct tq_site){ 0 }, request), TQ_KIND_HIGH_CPU);
    tq_config_destroy(pool);
}

/* Checks the groups, written as "name:jobs ...", and that each row's group has room for it. */
static void expect_groups(const struct tq_trace *trace, enum tq_grouping by, size_t first_row,
                          const char *expected)
{
    struct tq_error err;
    struct tq_groups *groups = tq_groups_create(trace, &(struct tq_site){ 0 }, by, first_row, &err);
    REQUIRE(groups);
    char text[256] = "";
    for (size_t i = 0; i < groups->list.count; i++) {
        size_t members = 0;
        for (size_t row = first_row; row < trace->jobs.count; row++)
            members += groups->of_row[row] == i;
        CU_ASSERT_EQUAL(members, groups->list.items[i].jobs);
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s:%zu", i ? " " : "",
                 groups->list.items[i].name, members);
    }
    CU_ASSERT_STRING_EQUAL(text, expected);
    tq_groups_destroy(groups);
}

TEST(sizes_rise_in_powers_of_two)
{
    struct tq_trace *trace = fixture_trace();
    const uint32_t cores[] = { 1025, 8, 5, 4, 3, 2, 1, 5 };
    for (size_t i = 0; i < TQ_COUNT_OF(cores); i++)
        fixture_job(trace, 0, 1, cores[i]);
    expect_groups(trace, TQ_BY_SIZE, 0, "1:1 2:1 3-4:2 5-8:3 1025-2048:1");
    tq_trace_destroy(trace);
}

TEST(names_go_by_number_of_jobs_then_by_name)
{
    struct tq_trace *trace = fixture_trace();
    const char *const users[] = { "early", "zoe", "", "max", "max", "ann" };
    for (size_t i = 0; i < TQ_COUNT_OF(users); i++)
        fixture_job(trace, 0, 1, 1)->user = fixture_text(trace, users[i]);
    expect_groups(trace, TQ_BY_USER, 1, "max:2 :1 ann:1 zoe:1");
    expect_groups(trace, TQ_BY_QUEUE, 0, ":6");
    tq_trace_destroy(trace);
}

TEST(a_named_kind_joins_the_default_of_that_name)
{
    struct tq_trace *trace = fixture_trace();
    const char *const kinds[] = { "serial", "mpi" };
    for (size_t i = 0; i < TQ_COUNT_OF(kinds); i++) {
        struct tq_trace_details details = { TQ_NO_TIME, .kind = fixture_text(trace, kinds[i]) };
        struct tq_error err;
        REQUIRE(tq_trace_add_details(trace, &details, &fixture_job(trace, 0, 1, 4)->details,
                                     &err) == 0);
    }
    fixture_job(trace, 0, 1, 1);
    fixture_job(trace, 0, 1, 2);
    expect_groups(trace, TQ_BY_KIND, 0, "serial:2 high-cpu:1 mpi:1");
    tq_trace_destroy(trace);
}
