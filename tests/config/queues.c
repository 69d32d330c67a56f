#include "tests/config/support.h"

#define NODES                                                                                      \
    "nodes: {std: {count: 10, cores: 4, features: ib}, none: {count: 0, cores: 1, features: old}," \
    " gpu: {names: 'g[01-04]', cores: 4, gpus: 1, gpu_model: a100}}\n"

TEST(a_queue_has_bounds_defaults_and_lists)
{
    struct tq_config *config =
        load("queues:\n"
             "  a: {default: true, priority: -5, tier: 2, min_time: 1m, max_time: 3-00:00:00,\n"
             "      min_nodes: 2, max_nodes: 3, min_cores: 0.5, max_cores: 64, min_memory: 1G,\n"
             "      max_memory: 1T, min_gpus: 1, max_gpus: 2, default_time: 4h, default_cores: 2,\n"
             "      default_memory: 8G, user: u1, accounts: [x, 'y z'], qos: any, target: 20%+, "
             "usage: 1h}\n"
             "  b: {memory_per_core: 4G, max_gpus: 0, max_time: UNLIMITED}\n"
             "  c:\n");
    CU_ASSERT_PTR_EQUAL(config->policy.rules, &config->rules);
    REQUIRE(config->rules.queue_count == 3);
    const struct tq_queue_rules *a = config->rules.queues;
    struct tq_job_bounds bounds = { TQ_MINUTE_MS, 3 * TQ_DAY_MS, 2,       3,    500,
                                    64000,        1024,          1 << 20, 1000, 2000 };
    CU_ASSERT_EQUAL(memcmp(&a->service.bounds, &bounds, sizeof bounds), 0);
    CU_ASSERT(a->service.is_default && a->service.priority == -5 && a->tier == 2);
    CU_ASSERT(a->default_limit_ms == 4 * TQ_HOUR_MS && a->default_millicores == 2000);
    CU_ASSERT(a->default_memory_mib == 8192 && a->memory_mib_per_core == 0);
    CU_ASSERT_STRING_EQUAL(a->service.allowed.of[TQ_USER].names[0], "u1");
    CU_ASSERT_STRING_EQUAL(a->service.allowed.of[TQ_ACCOUNT].names[1], "y z");
    CU_ASSERT_STRING_EQUAL(a->service.allowed.of[TQ_QOS].names[0], "any");
    CU_ASSERT(a->service.share.target.kind == TQ_TARGET_FLOOR &&
              a->service.share.usage_ms == TQ_HOUR_MS);
    bounds = (struct tq_job_bounds){ .most_milligpus = -1 };
    CU_ASSERT_EQUAL(memcmp(&a[1].service.bounds, &bounds, sizeof bounds), 0);
    CU_ASSERT_EQUAL(a[1].memory_mib_per_core, 4096);
    CU_ASSERT(tq_audience_is_empty(&a[2].service.allowed));
    tq_config_destroy(config);
}

TEST(routes_and_lists_may_name_what_comes_later)
{
    struct tq_config *config = load_layers((struct layers){
        .files = { "queues: {gone: {}, any: {route: [b, a]}, a: {qos: high}, b: {}}\n"
                   "qos: {high: {priority: 9, queue: a, max_time: 1h}}" },
        .settings = { "queues.gone=null" } });
    const struct tq_rules *rules = &config->rules;
    REQUIRE(rules->queue_count == 3 && rules->queues[0].route_count == 2 && rules->qos_count == 1);
    CU_ASSERT_PTR_EQUAL(rules->queues[0].routes[0], &rules->queues[2]);
    CU_ASSERT_PTR_EQUAL(rules->queues[0].routes[1], &rules->queues[1]);
    CU_ASSERT(rules->qos->priority == 9 && rules->qos->bounds.most_limit_ms == TQ_HOUR_MS);
    CU_ASSERT_STRING_EQUAL(rules->qos->allowed.of[TQ_QUEUE].names[0], "a");
    tq_config_destroy(config);
}

TEST(named_nodes_become_ranges_in_order)
{
    struct tq_config *config =
        load(NODES "queues:\n"
                   "  a: {nodes: ['g[02-03]', 'std[7,1-3,2-4]', std10, g01]}\n"
                   "  b: {features: '(ib & std) | old | a100'}\n");
    assert_ranges(&config->rules.queues[0].nodes, "0-4 6-7 9-13 ");
    CU_ASSERT_PTR_NULL(config->rules.queues[0].nodes.features);
    assert_ranges(&config->rules.queues[1].nodes, "");
    CU_ASSERT_STRING_EQUAL(config->rules.queues[1].nodes.features, "(ib & std) | old | a100");
    tq_config_destroy(config);
}

TEST(an_unknown_node_or_feature_points_to_the_nearest)
{
    assert_refused(NODES "queues: {a: {nodes: 'std[9-11]'}}", 2,
                   "unknown node \"std11\"; the nearest is \"std10\"");
    assert_refused(NODES "queues: {a: {nodes: sdt7}}", 2, "the nearest is \"std7\"");
    assert_refused(NODES "queues: {a: {nodes: g3}}", 2, "the nearest is \"g03\"");
    assert_refused(NODES "queues: {a: {nodes: std01}}", 2, "the nearest is \"std1\"");
    assert_refused(NODES "queues: {a: {nodes: gpu}}", 2,
                   "is a class, not a node; write features: gpu");
    assert_refused(NODES "queues: {a: {nodes: 4}}", 2, "nodes takes names");
    assert_refused(NODES "queues: {a: {nodes: ALL}}", 2, "leave nodes out");
    assert_refused(NODES "queues: {a: {features: 'ib&(std|A100)'}}", 2,
                   "unknown feature \"A100\"; did you mean \"a100\"?");
    assert_refused(NODES "queues: {a: {features: 'ib&'}}", 2, "a name is missing");
    assert_refused(NODES "queues: {a: {features: [ib, std]}}", 2, "write ib&std for both");
    assert_refused(NODES "queues: {a: {features: 'ib,std'}}", 2, "join names by &");
}

TEST(a_queue_must_have_nodes)
{
    assert_refused(NODES "queues: {a: {features: ib&gpu}}", 2, "the queue \"a\" has no nodes");
    assert_refused(NODES "queues: {a: {features: old}}", 2, "none matches \"old\"");
    assert_refused(NODES "queues: {a: {features: gpu, nodes: std1}}", 2,
                   "none that it names matches");
    assert_refused(NODES "queues: {a: {nodes: []}}", 2, "has no nodes");
    assert_refused("queues: {a: {features: ib}}", 1,
                   "picks among the site's nodes, but it has none");
}

TEST(contradictions_are_refused)
{
    assert_refused("queues:\n  a: {default: true}\n  b: {default: on}", 3,
                   "\"a\" and \"b\" are both the default queue");
    assert_refused("qos: {a: {default: true}, b: {default: true}}", 1, "both the default QOS");
    assert_refused("queues:\n  a: {route: b}\n  b: {route: c}\n  c:", 2,
                   "routes to \"b\", which is a routing queue");
    assert_refused("queues: {a: {route: a}}", 1, "a routing queue");
    assert_refused("queues: {a: {route: b, limits: [{max_jobs: 1}]}, b: {}}", 1, "never apply");
    assert_refused("queues: {a: {route: [bach]}, batch: {}}", 1,
                   "unknown queue \"bach\"; did you mean \"batch\"?");
    assert_refused("queues: {a: {qos: z}}\nqos: {high: {}}", 1,
                   "unknown QOS \"z\"; the nearest is \"high\"");
    assert_refused("qos: {a: {min_cores: 8, max_cores: 4}}", 1,
                   "min_cores is 8, which is above max_cores, 4");
    assert_refused("queues: {a: {min_gpus: 1, max_gpus: 0}}", 1, "above max_gpus");
    assert_refused("queues: {a: {default_time: 2h, max_time: 1h}}", 1,
                   "default_time is 2h, which is above max_time, 1h");
    assert_refused("queues: {a: {default_time: 1h, min_time: 2h}}", 1, "above default_time");
    assert_refused("queues: {a: {default_cores: 9, max_cores: 8}}", 1, "above max_cores");
    assert_refused("queues: {a: {default_memory: 1G, memory_per_core: 1G}}", 1, "both given");
    assert_refused("queues: {a: {user: u1, users: [u2]}}", 1, "users and user are both given");
}

TEST(what_could_be_misread_is_refused)
{
    assert_refused("queues:\n  a:\n    users: u1, u2\n", 3, "could be one name or several");
    assert_refused("queues: {a: {users: [\"u1\\u00a0\"]}}", 1, "may not hold a typographic space");
    assert_refused("queues: {\"a\\e\": {}}", 1, "a control character");
    assert_refused("queues: {a: {max_time: '1:30'}}", 1, "is not a duration such as");
    assert_refused("queues: {a: {max_cores: 0}}", 1, "must be at least 0.001");
    assert_refused("queues: {default: batch}", 1, "\"default\" belongs in a queue");
    assert_refused("queues: [a, b]", 1, "not a list");
}

TEST(the_keys_of_other_systems_get_a_pointer)
{
    assert_refused("partitions: {}", 1, "did you mean \"queues\"?");
    assert_refused("queue: {}", 1, "did you mean \"queues\"?");
    assert_refused("queues: {a: {MaxTime: 1h}}", 1, "did you mean \"max_time\"?");
    assert_refused("queues: {a: {DefMemPerCPU: 1G}}", 1, "did you mean \"memory_per_core\"?");
    assert_refused("queues: {a: {max_jobs: 1}}", 1, "\"max_jobs\" belongs in a limit");
    assert_refused("accounts: {a: {fairshare: 1}}", 1, "did you mean \"shares\"?");
    assert_refused("policy: {limits: [{MAXPROC: 1}]}", 1, "did you mean \"max_cores\"?");
    assert_refused("policy: {priority: {partition: 1}}", 1, "did you mean \"queue\"?");
    assert_refused("policy: {half_life: 1d}", 1, "belongs under policy.fairshare");
    assert_refused("limits: []", 1, "\"limits\" belongs under policy");
}

TEST(too_much_work_on_nodes_is_refused)
{
    char *features = repeat("nodes: {a: {cores: 1, features: [", "f,", 20000, "]}}\n");
    char *queue = repeat("\nqueues: {q: {features: ", "f|", 80000, "f}}");
    assert_layers_refused((struct layers){ .files = { features, queue } }, "2.yaml", 2,
                          "more than 20,000,000 steps");
    free(features);
    free(queue);
}
