#include "tests/config/support.h"

TEST(every_key_of_a_class_is_read)
{
    struct tq_config *config =
        load("nodes:\n"
             "  gpu: {count: 8, cores: 64, memory: 1.5t, disk: 200 GiB,\n"
             "        gpus: 4, gpu_model: a100, features: [ib, no], cost: 1.2}\n"
             "  small: {cores: 0.5, memory: 300, features: old}\n");
    REQUIRE(config->site.class_count == 2);
    const struct tq_node_class *gpu = &config->site.classes[0];
    const struct tq_node_class *small = &config->site.classes[1];
    CU_ASSERT_STRING_EQUAL(gpu->name, "gpu");
    CU_ASSERT_EQUAL(gpu->count, 8);
    CU_ASSERT_EQUAL(gpu->capacity.of[TQ_MILLICORES], 64000);
    CU_ASSERT_EQUAL(gpu->capacity.of[TQ_MEMORY_MIB], 1572864);
    CU_ASSERT_EQUAL(gpu->capacity.of[TQ_DISK_MIB], 204800);
    CU_ASSERT_EQUAL(gpu->capacity.of[TQ_MILLIGPUS], 4000);
    CU_ASSERT_STRING_EQUAL(gpu->gpu_model, "a100");
    CU_ASSERT_EQUAL(gpu->millicost_per_hour, 1200);
    REQUIRE(gpu->feature_count == 2 && small->feature_count == 1);
    CU_ASSERT_STRING_EQUAL(gpu->features[1], "no");
    CU_ASSERT_EQUAL(small->count, 1);
    CU_ASSERT_EQUAL(small->capacity.of[TQ_MILLICORES], 500);
    CU_ASSERT_EQUAL(small->capacity.of[TQ_MEMORY_MIB], 300);
    CU_ASSERT_STRING_EQUAL(small->features[0], "old");
    CU_ASSERT_PTR_NULL(small->gpu_model);
    tq_config_destroy(config);
}

TEST(bad_amounts_are_refused_by_name)
{
    assert_refused("nodes:\n  a:\n    cores: 0\n", 3, "cores is 0, but must be at least 0.001");
    assert_refused("nodes: {a: {cores: 1e30}}", 1, "must be at most 1000000000");
    assert_refused("nodes: {a: {cores: many}}", 1, "cores \"many\" is not a number");
    assert_refused("nodes: {a: {cores: 1, count: -1}}", 1, "count is -1, but must be at least 0");
    assert_refused("nodes: {a: {cores: 1, count: 2.5}}", 1, "is not a whole number");
    assert_refused("nodes: {a: {cores: 1, memory: -4G}}", 1, "memory is -4G");
    assert_refused("nodes: {a: {cores: 1, disk: 9999P}}", 1, "disk is 9999P, but must be at most");
    assert_refused("nodes: {a: {cores: 1, memory: 4X}}", 1, "is not a size");
    assert_refused("nodes: {a: {cores: 1, gpus: 0.5}}", 1, "gpus \"0.5\" is not a whole number");
    assert_refused("nodes: {a: {cores: 1, gpus: 65}}", 1, "must be at most 64");
    assert_refused("nodes: {a: {cores: 1, cost: -1}}", 1, "cost is -1");
}

TEST(a_decimal_comma_is_never_guessed_at)
{
    assert_refused("nodes:\n  a:\n    cores: 1\n    cost: 1,20\n", 4, "decimals with a point");
    assert_refused("nodes: {a: {cores: 1, cost: 1,20}}", 1, "cannot hold a comma");
    assert_refused("nodes: {a: {cores: 1, memory: 1,5T}}", 1, "cannot hold a comma");
}

TEST(values_of_the_wrong_form_are_refused)
{
    assert_refused("nodes:\n  a: {memory: 4G}\n", 2, "the class \"a\" gives no cores");
    assert_refused("nodes:\n  a:\n    cores:\n", 3, "cores lacks a value");
    assert_refused("nodes: {a: {cores: [1]}}", 1, "cores has a list");
    assert_refused("nodes: {a: {cores: 1, features: {b: c}}}", 1, "features has a map");
    assert_refused("nodes:\n  - a: {cores: 1}\n", 2, "nodes must hold \"key: value\" pairs");
    assert_refused("nodes: {a: 4}", 1, "a must hold \"key: value\" pairs, not \"4\"");
    assert_refused("nodes:\n  count: 4\n  cores: 8\n", 2, "\"count\" belongs in a node class");
}

TEST(a_site_has_at_most_a_million_nodes)
{
    struct tq_config *config = load("nodes: {a: {cores: 1, count: 999999}, b: {cores: 1}}");
    char name[TQ_NODE_NAME_SIZE];
    CU_ASSERT_EQUAL(tq_config_node_name(config, 999998, name), 7);
    CU_ASSERT_STRING_EQUAL(name, "a999999");
    tq_config_destroy(config);
    assert_refused("nodes:\n  a: {cores: 1, count: 1000000}\n  b: {cores: 1}\n", 3,
                   "more than 1,000,000 nodes");
    assert_refused("nodes: {a: {cores: 1, count: 1e99}}", 1, "more than 1,000,000 nodes");
    assert_refused("nodes:\n  a: {cores: 1, count: 999000}\n"
                   "  b: {cores: 1, names: 'n[1-999999999]x[1-999999999]'}\n",
                   3, "more than 1,000,000 nodes");
}

TEST(a_pool_is_one_node)
{
    struct tq_error err;
    struct tq_config *config = load("policy: {backfill: fcfs}");
    CU_ASSERT_EQUAL(tq_config_use_pool(config, 0, &err), -1);
    REQUIRE(tq_config_use_pool(config, 80000, &err) == 0);
    CU_ASSERT_EQUAL(tq_site_capacity(&config->site).of[TQ_MILLICORES], 80000000);
    char *names = all_node_names(config);
    CU_ASSERT_STRING_EQUAL(names, "pool1 ");
    free(names);
    tq_config_destroy(config);
}

TEST(a_class_may_be_kept_and_have_a_weight_and_a_speed)
{
    struct tq_config *config =
        load("nodes: {a: {cores: 1}, b: {cores: 1, kept: Yes, weight: 0, speed: 1.5}}");
    const struct tq_node_class *classes = config->site.classes;
    CU_ASSERT(!classes[0].is_kept && classes[0].weight == 1 && classes[0].millispeed == 1000);
    CU_ASSERT(classes[1].is_kept && classes[1].weight == 0 && classes[1].millispeed == 1500);
    tq_config_destroy(config);
    assert_refused("nodes: {a: {cores: 1, speed: 0}}", 1, "must be at least 0.001");
    assert_refused("nodes: {a: {cores: 1, weight: -1}}", 1, "must be at least 0");
    assert_refused("nodes: {a: {cores: 1, kept: gpu}}", 1, "must be true or false");
}
