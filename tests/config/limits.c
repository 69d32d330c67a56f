#include "tests/config/support.h"

TEST(a_number_is_hard_and_soft_is_never_above_it)
{
    struct tq_config *config = load(
        "policy:\n  limits:\n"
        "    - {per: [user, queue], max_jobs: 5, max_nodes: {soft: 2}, max_cores: {soft: 0, hard: "
        "8},\n"
        "       max_memory: {hard: 1G}, max_gpus: 0.5, max_core_time: 1000h}\n"
        "    - {max_waiting: 3, max_submitted: 4, account: a, except: {user: u1, qos: [x, y]}}\n");
    REQUIRE(config->rules.limit_count == 2);
    const struct tq_limit *limit = config->rules.limits;
    const int64_t soft[] = { 5, 2, 0, 1024, 500, 1000 * TQ_HOUR_MS };
    const int64_t hard[] = { 5, TQ_NO_BOUND, 8000, 1024, 500, 1000 * TQ_HOUR_MS };
    CU_ASSERT_EQUAL(memcmp(limit->soft, soft, sizeof soft), 0);
    CU_ASSERT_EQUAL(memcmp(limit->hard, hard, sizeof hard), 0);
    CU_ASSERT_EQUAL(limit->per, 1U << TQ_USER | 1U << TQ_QUEUE);
    CU_ASSERT(limit->most_waiting == TQ_NO_BOUND && limit->most_submitted == TQ_NO_BOUND);
    limit++;
    CU_ASSERT(limit->most_waiting == 3 && limit->most_submitted == 4 && limit->per == 0);
    CU_ASSERT_EQUAL(limit->soft[TQ_MEASURE_JOBS], TQ_NO_BOUND);
    CU_ASSERT(limit->only.of[TQ_ACCOUNT].count == 1 && limit->except.of[TQ_QOS].count == 2);
    tq_config_destroy(config);
}

TEST(nested_limits_join_the_list_and_each_has_a_name_of_its_own)
{
    static const char *const names[] = {
        "per user",
        "per user (3)",
        "all jobs of users u1, u2 and 2 more except account a or QOS high",
        "per account and QOS for accounts a and b",
        "per user in queue batch",
        "per user (2)",
        "all jobs with QOS high",
    };
    struct tq_config *config = load(
        "qos: {high: {limits: {max_cores: 4}}}\n"
        "queues: {batch: {limits: [{per: user, max_jobs: 1}, {name: per user (2), max_jobs: 9}]}}\n"
        "policy:\n  limits:\n"
        "    - {per: user, max_jobs: 1}\n"
        "    - {per: users, max_cores: 1}\n"
        "    - {users: [u1, u2, u3, u4], except: {accounts: a, qos: high}, max_jobs: 1}\n"
        "    - {per: [qos, account], accounts: [a, b], max_jobs: 1}\n");
    REQUIRE(config->rules.limit_count == TQ_COUNT_OF(names));
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        CU_ASSERT_STRING_EQUAL(config->rules.limits[i].name, names[i]);
    CU_ASSERT_STRING_EQUAL(config->rules.limits[5].only.of[TQ_QUEUE].names[0], "batch");
    CU_ASSERT_STRING_EQUAL(config->rules.limits[6].only.of[TQ_QOS].names[0], "high");
    tq_config_destroy(config);
}

TEST(a_blank_keeps_a_lower_layers_limits_and_an_empty_list_ends_them)
{
    static const char site[] = "policy: {limits: [{max_jobs: 1}]}";
    struct tq_config *kept =
        load_layers((struct layers){ .files = { site, "policy:\n  limits:\n" } });
    struct tq_config *ended =
        load_layers((struct layers){ .files = { site, "policy: {limits: []}" } });
    CU_ASSERT_EQUAL(kept->rules.limit_count, 1);
    CU_ASSERT_PTR_NULL(ended->policy.rules);
    tq_config_destroy(kept);
    tq_config_destroy(ended);
}

TEST(mistakes_in_limits)
{
    assert_refused("policy:\n  limits:\n    - {per: user}", 3, "a limit gives no maximum");
    assert_refused("policy: {limits: [{max_jobs: {}}]}", 1, "gives no maximum");
    assert_refused("policy: {limits: [{max_jobs: {soft: 9, hard: 3}}]}", 1,
                   "soft is 9, which is above hard, 3");
    assert_refused("policy: {limits: [{max_jobs: [2, 8]}]}", 1, "{soft: N, hard: M}");
    assert_refused("policy: {limits: [{max_jobs: -1}]}", 1, "must be at least 0");
    assert_refused("policy: {limits: [{max_waiting: 0}]}", 1, "must be at least 1");
    assert_refused("policy: {limits: [{per: group, max_jobs: 1}]}", 1,
                   "use user, account, queue or qos");
    assert_refused("policy: {limits: [{except: u1, max_jobs: 1}]}", 1, "except must hold");
    assert_refused("policy: {limits: 5}", 1, "limits must be a list");
    assert_refused("policy: {limits: [{name: a, max_jobs: 1}, {name: a, max_jobs: 1}]}", 1,
                   "two limits are named \"a\"");
    assert_refused("queues: {batch: {}}\npolicy: {limits: [{queue: Batch, max_jobs: 1}]}", 2,
                   "did you mean \"batch\"?");
    assert_refused("queues: {a: {limits: [{queues: a, max_jobs: 1}]}}", 1,
                   "move it to policy.limits");
}

TEST(the_number_of_limits_is_limited)
{
    char *yaml = repeat("policy: {limits: [&a {max_jobs: 1}", ",*a", 100000, "]}");
    assert_refused(yaml, 1, "more than 100,000 limits");
    free(yaml);
}
