/* Elastic classes, locations, events and failures. */
#include "tests/config/support.h"

#define SITE                                                                                       \
    "nodes: {std: {count: 8, cores: 4, features: batch},"                                          \
    " gpu: {count: 2, cores: 8, gpu_model: a100}}\n"
#define EVENTS SITE "events:\n"
#define FAILURES SITE "sim:\n failures:\n"

/* Runs the check on a site, and on what is written of it. */
static void check_twice(const char *yaml, void (*check)(const struct tq_config *))
{
    struct tq_config *config = load(yaml);
    struct tq_config *again = write_and_load(config);
    check(config);
    check(again);
    tq_config_destroy(config);
    tq_config_destroy(again);
}

static void check_cloud(const struct tq_config *config)
{
    const struct tq_node_class *classes = config->site.classes;
    CU_ASSERT(classes[0].count == 5 && classes[0].elastic_count == 3);
    CU_ASSERT(classes[0].boot_ms == 120000 && classes[0].idle_timeout_ms == 0);
    CU_ASSERT_EQUAL(classes[0].billing_step_ms, 3600000);
    CU_ASSERT(classes[0].idle_milliwatts == 90500 && classes[0].busy_milliwatts == 400000);
    CU_ASSERT(classes[1].count == 2 && classes[1].elastic_count == 2);
    CU_ASSERT(classes[1].idle_timeout_ms == 600000 && classes[1].busy_milliwatts == 7000);
    CU_ASSERT_STRING_EQUAL(classes[1].location, "west");
    CU_ASSERT_STRING_EQUAL(classes[2].location, "east");
    char *names = all_node_names(config);
    CU_ASSERT_STRING_EQUAL(names, "a1 a2 a3 a4 a5 x y ");
    free(names);
}

TEST(a_class_grows_up_to_its_max)
{
    check_twice("nodes:\n"
                " a: {count: 2, max: 5, cores: 1, boot: 2m, idle_timeout: 0, billing_step: 1h,\n"
                "     idle_watts: 90.5, busy_watts: 400, location: east}\n"
                " b: {max: 2, names: 'x,y', cores: 1, idle_watts: 7, location: west}\n"
                " template: {count: 0, cores: 1}\n"
                "queues: {far: {features: location=west}}\n",
                check_cloud);
}

TEST(mistakes_in_a_class_are_named)
{
    assert_refused("nodes: {a: {cores: 1, count: 3, max: 2}}", 1, "count is 3, which is above max");
    assert_refused("nodes: {a: {cores: 1, count: 1, max: 2, names: x}}", 1, "every node up to max");
    assert_refused("nodes: {a: {cores: 1, max: 1000001}}", 1, "more than 1,000,000 nodes");
    assert_refused("nodes: {a: {cores: 1, idle_watts: 2, busy_watts: 1}}", 1, "above busy_watts");
    assert_refused("nodes: {a: {cores: 1, location: far away}}", 1, "may not hold a space");
    assert_refused("nodes:\n a: {cores: 1}\n b: {cores: 1, location: x}", 2, "to all or to none");
    assert_refused("nodes: {a: {cores: 1, location: east}}\nqueues: {q: {features: location=est}}",
                   2, "did you mean \"location=east\"");
    char yaml[4096] = "nodes:\n";
    for (int i = 0; i <= TQ_MAX_LOCATIONS; i++)
        snprintf(yaml + strlen(yaml), 60, " c%dx: {cores: 1, location: l%d}\n", i, i);
    assert_refused(yaml, 66, "more than 64 locations");
}

TEST(only_what_changes_a_schedule_brings_rules)
{
    static const char *const with[] = {
        "nodes.std.max=9",        "nodes={std: {location: x}, gpu: {location: x}}",
        "policy.preemption=none", "pools.a.weight=1",
        "licences.a=1",           "events=[{at: 1, up: std1}]",
        "sim.launch_delay=1",     "sim.failures={mtbf: 1, repair: 1}",
        "sim.checkpoint_every=1",
    };
    static const char *const without[] = {
        "nodes.std={max: 8, boot: 1, cost: 1, billing_step: 1, idle_watts: 1}",
        "sim={seed: 5, failures: [], launch_delay: 0}",
        "events=[]",
        "policy.preemption=[]",
    };
    for (size_t i = 0; i < TQ_COUNT_OF(with) + TQ_COUNT_OF(without); i++) {
        bool has_rules = i < TQ_COUNT_OF(with);
        struct tq_config *config = load_layers((struct layers){
            .files = { SITE },
            .settings = { has_rules ? with[i] : without[i - TQ_COUNT_OF(with)] } });
        CU_ASSERT_EQUAL(config->policy.rules != NULL, has_rules);
        tq_config_destroy(config);
    }
}

static void check_events(const struct tq_config *config)
{
    const struct tq_scripted_event *events = config->happenings.events;
    REQUIRE(config->happenings.event_count == 6);
    CU_ASSERT(events[0].kind == TQ_SCRIPTED_DOWN && !events[0].is_dated);
    CU_ASSERT(events[0].at_ms == 7200000 && events[0].duration_ms == 1800000);
    assert_ranges(&events[0].change.nodes, "0-4 9-10 ");
    CU_ASSERT(events[1].kind == TQ_SCRIPTED_DRAIN && events[1].is_dated);
    CU_ASSERT(events[1].at_ms == 86400000 && events[1].duration_ms == 0);
    assert_ranges(&events[1].change.nodes, "8-10 ");
    assert_ranges(&events[2].change.nodes, "0-10 ");
    CU_ASSERT(events[4].kind == TQ_SCRIPTED_MOVE && events[4].change.joins.count == 2);
    CU_ASSERT_STRING_EQUAL(events[4].change.leaves.names[0], "batch");
    CU_ASSERT_EQUAL(events[5].kind, TQ_SCRIPTED_REQUEUE);
    CU_ASSERT_STRING_EQUAL(events[5].job, "007");
    CU_ASSERT_STRING_EQUAL(config->rules.queues->nodes.features, "course&cores>=4");
}

TEST(events_are_read_and_written)
{
    check_twice(EVENTS " - {at: 2h, down: ['std[1-4]', gpu2], duration: 30m}\n"
                       " - {at: 1970-01-02, drain: gpu}\n"
                       " - {at: 0, up: all}\n"
                       " - {at: 9, move: std5, from: course}\n"
                       " - {at: 3, move: 'std[5-8]', from: batch, to: [course, lab]}\n"
                       " - {at: 5h, requeue: 007}\n"
                       "queues: {q: {features: course&cores>=4}}\n"
                       "reservations: [{name: r, start: 0, duration: 1, features: lab}]\n"
                       "policy: {preemption: [{features: lab, mode: cancel}]}\n",
                check_events);
}

TEST(mistakes_in_an_event_are_named)
{
    assert_refused(EVENTS " - {down: std1}", 3, "gives no time");
    assert_refused(EVENTS " - {at: 1}", 3, "does nothing; give it one of down, drain");
    assert_refused(EVENTS " - {at: 1, down: std1, up: std2}", 3, "both down and up");
    assert_refused(EVENTS " - {at: 1, down: sdt1}", 3, "the nearest is \"std1\"");
    assert_refused(EVENTS " - {at: 1, down: []}", 3, "down names no nodes");
    assert_refused(EVENTS " - {at: 1, cancel: }", 3, "cancel lacks a value");
    assert_refused(EVENTS " - {at: 1, up: std1, duration: 1}", 3, "has no effect with up");
    assert_refused(EVENTS " - {at: 1, down: std1, duration: 0}", 3, "must be at least");
    assert_refused(EVENTS " - {from: 1, to: 2, down: std1}", 3, "use at and duration");
    assert_refused(EVENTS " - {time: 1, down: std1}", 3, "did you mean \"at\"");
    assert_refused(EVENTS " - {at: 1, move: std1}", 3, "give from, to or both");
    assert_refused(EVENTS " - {at: 1, move: std1, from: bacth}", 3, "did you mean \"batch\"");
    assert_refused(EVENTS " - {at: 1, move: std1, to: a|b}", 3, "may not hold '|'");
    assert_refused(EVENTS " - {at: 1, move: std1, from: std, to: a}", 3, "which is their class");
    assert_refused(EVENTS " - {at: 1, move: all, from: a100}", 3, "which is their GPU model");
    assert_refused(SITE "events: {at: 1, down: std1}", 2, "events must be a list");
    tq_config_destroy(load(EVENTS " - {at: 1, move: std1, to: gpu}\n"
                                  " - {at: 2, move: std1, from: gpu}"));
}

TEST(mistakes_in_a_comparison_are_named)
{
    assert_refused(SITE "queues: {q: {features: cores>=64}}", 2, "none matches \"cores>=64\"");
    assert_refused(SITE "queues: {q: {features: mem>=1G}}", 2, "nor a comparison such as");
    assert_refused(SITE "queues: {q: {features: cores >= 4}}", 2, "without spaces");
    assert_refused(SITE "queues: {q: {features: 'node=std[1,2]'}}", 2, "nodes: \"std[1,2]\"");
}

static void check_failures(const struct tq_config *config)
{
    const struct tq_happenings *happenings = &config->happenings;
    REQUIRE(happenings->failure_count == 2);
    CU_ASSERT(happenings->seed == UINT64_C(5000000000) && happenings->launch_delay_ms == 1500);
    CU_ASSERT_EQUAL(happenings->checkpoint_every_ms, 3600000);
    CU_ASSERT_PTR_NULL(happenings->failures[0].nodes.features);
    assert_ranges(&happenings->failures[0].nodes, "8-10 ");
    CU_ASSERT(happenings->failures[0].mean_up_ms == 86400000 &&
              happenings->failures[0].mean_repair_ms == 60000);
    assert_ranges(&happenings->failures[1].nodes, "0-10 ");
}

TEST(failures_are_read_and_written)
{
    check_twice(FAILURES "  - {features: a100, mtbf: 1d, repair: 1m}\n"
                         "  - {mtbf: 365d, repair: 1d}\n"
                         " seed: 5000000000\n launch_delay: 1.5\n checkpoint_every: 1h\n",
                check_failures);
    assert_refused(FAILURES "  - {mtbf: 1d}", 4, "gives no repair");
    assert_refused(FAILURES "  - {mtbf: 0, repair: 1}", 4, "at least 1s");
    assert_refused(FAILURES "  - {mtbf: 1d, mttr: 1}", 4, "did you mean \"repair\"");
    assert_refused(FAILURES "  - {mtbf: 1, repair: 1}\n  - {nodes: gpu1, mtbf: 1, repair: 1}", 5,
                   "never applies");
    assert_refused(FAILURES "  - {features: x, mtbf: 1, repair: 1}\n"
                            "events: [{at: 1, move: std1, to: x}]",
                   4, "that nodes have at first");
}

TEST(a_pool_goes_down_and_fails_as_one_node)
{
    struct tq_error err;
    struct tq_config *config = load("events: [{at: 1, down: all}, {at: 2, up: pool1}]\n"
                                    "sim: {failures: {mtbf: 1d, repair: 1h}}");
    REQUIRE(tq_config_use_pool(config, 64, &err) == 0);
    struct tq_config *again = write_and_load(config);
    for (int i = 0; i < 2; i++) {
        const struct tq_happenings *happenings = &(i ? again : config)->happenings;
        assert_ranges(&happenings->events[0].change.nodes, "0-1 ");
        assert_ranges(&happenings->events[1].change.nodes, "0-1 ");
        assert_ranges(&happenings->failures->nodes, "0-1 ");
    }
    tq_config_destroy(config);
    tq_config_destroy(again);
    assert_refused("events: [{at: 1, down: std1}]", 1, "write all for the whole machine");
    assert_refused("events: [{at: 1, move: all, from: a}]", 1, "the site lists none");
}

TEST(a_pattern_finds_its_nodes)
{
    struct tq_error err;
    struct tq_node_set nodes;
    struct tq_config *config = load(SITE);
    REQUIRE(tq_config_find_nodes(config, "gpu1,std[7-8,2],std7", &nodes, &err) == 0);
    assert_ranges(&nodes, "1-2 6-9 ");
    free((void *)nodes.ranges);
    static const char *const mistakes[][2] = { { "std[1-9]", "the nearest is \"std8\"" },
                                               { "std[1", "not closed" },
                                               { "gpu", "is a class" },
                                               { "", "unknown node" } };
    for (size_t i = 0; i < TQ_COUNT_OF(mistakes); i++) {
        CU_ASSERT_EQUAL(tq_config_find_nodes(config, mistakes[i][0], &nodes, &err), -1);
        ASSERT_CONTAINS(err.cause, mistakes[i][1]);
    }
    tq_config_destroy(config);
}
