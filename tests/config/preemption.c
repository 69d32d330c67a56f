/* Preemption rules, pools and licences. */
#include "core/preemption_rule.h"
#include "tests/config/support.h"

#define SITE                                                                                       \
    "nodes: {std: {count: 8, cores: 4, features: ib}, gpu: {count: 2, cores: 8}}\n"                \
    "queues: {batch: {default: true}, urgent: {}}\n"                                               \
    "qos: {low: {}}\n"
#define RULES SITE "policy:\n preemption:\n"

static void assert_rules(const struct tq_config *config)
{
    const struct tq_preemption_rule *rules = config->rules.preemption;
    REQUIRE(config->rules.preemption_count == 3);
    CU_ASSERT_STRING_EQUAL(rules[0].by.of[TQ_QUEUE].names[0], "urgent");
    CU_ASSERT_STRING_EQUAL(rules[0].nodes.features, "ib&cores<=4");
    CU_ASSERT(rules[0].mode == TQ_PREEMPT_REQUEUE && !rules[0].takes_whole_job);
    CU_ASSERT(rules[0].grace_ms == 30000 && rules[0].least_run_ms == 600000);
    CU_ASSERT(rules[1].of.of[TQ_USER].count == 2 && rules[1].of.of[TQ_QOS].count == 1);
    CU_ASSERT(rules[1].most_preemptions == 3 && rules[1].takes_whole_job);
    assert_ranges(&rules[1].nodes, "1-3 9-10 ");
    CU_ASSERT(rules[2].mode == TQ_PREEMPT_GRACEFUL && tq_audience_is_empty(&rules[2].by));
}

TEST(rules_are_read_and_written)
{
    struct tq_config *config =
        load(RULES "  - {by: {queue: urgent}, features: ib&cores<=4, mode: requeue, grace: 30s,"
                   " min_run: 10m}\n"
                   "  - {of: {users: [u1, u2], qos: low}, nodes: 'std[2-3],gpu2', mode: suspend,"
                   " max_preemptions: 3, scope: job}\n"
                   "  - {mode: graceful}\n");
    struct tq_config *again = write_and_load(config);
    assert_rules(config);
    assert_rules(again);
    tq_config_destroy(config);
    tq_config_destroy(again);
}

TEST(a_mode_or_a_map_alone_is_one_rule)
{
    static const char *const settings[] = { "policy.preemption=cancel",
                                            "policy.preemption.mode=cancel" };
    for (size_t i = 0; i < TQ_COUNT_OF(settings); i++) {
        struct tq_config *config = load_layers((struct layers){
            .files = { RULES "  - {by: {user: u1}, mode: none}\n  - {mode: suspend}\n" },
            .settings = { settings[i] } });
        struct tq_config *again = write_and_load(config);
        CU_ASSERT(again->rules.preemption_count == 1 &&
                  again->rules.preemption->mode == TQ_PREEMPT_CANCEL);
        tq_config_destroy(config);
        tq_config_destroy(again);
    }
}

TEST(mistakes_in_a_rule_are_named)
{
    assert_refused(RULES "  - {by: {queue: urgent}}", 6, "gives no mode; use graceful, requeue");
    assert_refused(RULES "  - {mode: kill}", 6, "unknown mode \"kill\"");
    assert_refused(RULES "  - {mode: cancel, by: {queue: urgnet}}", 6, "did you mean \"urgent\"");
    assert_refused(RULES "  - {mode: cancel, of: {qos: lwo}}", 6, "did you mean \"low\"");
    assert_refused(RULES "  - {mode: cancel, by: urgent}", 6, "as in by: {queue: urgent}");
    assert_refused(RULES "  - {mode: cancel, of: {users: []}}", 6, "users is empty");
    assert_refused(RULES "  - {mode: cancel, features: gpus}", 6, "did you mean \"gpu\"");
    assert_refused(RULES "  - {mode: cancel, features: ib&gpu}", 6, "this preemption rule has no");
    assert_refused(RULES "  - {mode: cancel, nodes: std9}", 6, "the nearest is \"std8\"");
    assert_refused(RULES "  - {mode: cancel, grace_time: 1}", 6, "did you mean \"grace\"");
    assert_refused(RULES "  - {mode: cancel, max_preemptions: 0}", 6, "must be at least 1");
    assert_refused(RULES "  - {mode: suspend, grace: 1}", 6, "grace has no effect with mode susp");
    assert_refused(RULES "  - {mode: graceful, grace: 1}", 6, "grace has no effect");
    assert_refused(RULES "  - {mode: none, min_run: 1}", 6, "min_run has no effect");
    assert_refused(SITE "preemption: []", 4, "\"preemption\" belongs under policy");
    char *many = repeat(RULES, "  - {mode: cancel}\n", TQ_MAX_PREEMPTION_RULES + 1, "");
    assert_refused(many, 70, "more than 64 preemption rules");
    free(many);
}

TEST(a_rule_that_an_earlier_one_hides_is_refused)
{
    static const struct {
        const char *earlier, *later;
        bool is_hidden;
    } pairs[] = {
        { "", "by: {queue: urgent}", true },
        { "by: {queue: urgent}", "", false },
        { "by: {queue: urgent}", "of: {queue: urgent}", false },
        { "of: {users: [u1, u2]}", "of: {user: u2, qos: low}, features: ib", true },
        { "of: {users: [u1, u2]}", "of: {users: [u2, u3]}", false },
        { "features: ib", "features: ib, nodes: std1", true },
        { "features: ib", "features: gpu", false },
        { "nodes: 'std[1-3,5-8]'", "nodes: 'std[2,5-8]'", true },
        { "nodes: 'std[1-3,5-8]'", "nodes: 'std[3-5]'", false },
        { "nodes: std1", "features: ib", false },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(pairs); i++) {
        char yaml[512];
        snprintf(yaml, sizeof yaml, RULES "  - {mode: cancel, %s}\n  - {mode: none, %s}\n",
                 pairs[i].earlier, pairs[i].later);
        if (pairs[i].is_hidden)
            assert_refused(yaml, 7, "rule 2 never applies, since rule 1");
        else
            tq_config_destroy(load(yaml));
    }
}

TEST(queues_belong_to_pools)
{
    struct tq_config *config =
        load_layers((struct layers){ .files = { "pools: {old: {}, a: {weight: 3}, b: }\n"
                                                "queues: {qa: {pool: a}, qb: {pool: b}, qc: {}}" },
                                     .settings = { "pools.old=null" } });
    struct tq_config *again = write_and_load(config);
    const struct tq_rules *rules = again->policy.rules;
    REQUIRE(rules && rules->pool_count == 2);
    CU_ASSERT(rules->queues[0].pool == &rules->pools[0] && rules->pools[0].weight == 3);
    CU_ASSERT(rules->queues[1].pool == &rules->pools[1] && rules->pools[1].weight == 1);
    CU_ASSERT_PTR_NULL(rules->queues[2].pool);
    CU_ASSERT_STRING_EQUAL(config->rules.queues[1].pool->name, "b");
    tq_config_destroy(config);
    tq_config_destroy(again);
}

TEST(mistakes_in_pools_are_named)
{
    assert_refused("pools: {research: {}}\nqueues: {q: {pool: reserch}}", 2,
                   "unknown pool \"reserch\"; did you mean \"research\"");
    assert_refused("queues: {q: {pool: a}}", 1, "unknown pool \"a\"; the site lists none");
    assert_refused("pools: {a: 3}", 1, "NAME: {weight: 3}");
    assert_refused("pools: {a: {shares: 3}}", 1, "did you mean \"weight\"");
    assert_refused("pools: {a: {weight: -1}}", 1, "at least 0");
    assert_refused("pools: {a: {}}\nqueues: {q: {}, r: {route: q, pool: a}}", 2, "routing queue");
}

TEST(both_spellings_of_licences_are_one_section)
{
    struct tq_config *config = load_layers(
        (struct layers){ .files = { "licenses: {a: 1, b: 2, c: 3}", "licences: {b: 0}" },
                         .settings = { "licenses.a=null", "licenses.d=4" } });
    struct tq_config *again = write_and_load(config);
    REQUIRE(again->policy.rules && again->rules.licence_count == 3);
    const struct tq_licence *licences = again->rules.licences;
    CU_ASSERT(*licences[0].name == 'b' && licences[0].count == 0);
    CU_ASSERT(*licences[2].name == 'd' && licences[2].count == 4);
    tq_config_destroy(config);
    tq_config_destroy(again);
    config = load_layers(
        (struct layers){ .files = { "licences: {a: 1}" }, .settings = { "licenses=null" } });
    CU_ASSERT_PTR_NULL(config->policy.rules);
    tq_config_destroy(config);
    assert_refused("licences: {a: 1}\nlicenses: {b: 1}", 2, "both given");
    assert_refused("licences:\n  solver: many", 2, "solver \"many\" is not a whole number");
    assert_refused("licences:\n  solver:", 2, "solver lacks a value");
}
