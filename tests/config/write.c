#include "tests/config/support.h"

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void assert_same_class(const struct tq_node_class *a, const struct tq_node_class *b)
{
    CU_ASSERT_STRING_EQUAL(a->name, b->name);
    CU_ASSERT_EQUAL(a->count, b->count);
    CU_ASSERT_EQUAL(memcmp(&a->capacity, &b->capacity, sizeof a->capacity), 0);
    CU_ASSERT(is_same_text(a->gpu_model, b->gpu_model));
    CU_ASSERT_EQUAL(a->millicost_per_hour, b->millicost_per_hour);
    REQUIRE(a->feature_count == b->feature_count);
    for (size_t i = 0; i < a->feature_count; i++)
        CU_ASSERT_STRING_EQUAL(a->features[i], b->features[i]);
}

static struct tq_config *write_and_load(const struct tq_config *config)
{
    char *yaml = NULL;
    size_t size;
    struct tq_error err;
    FILE *out = open_memstream(&yaml, &size);
    REQUIRE(out && tq_config_write(config, out, &err) == 0 && fclose(out) == 0);
    struct tq_config *loaded = load(yaml);
    free(yaml);
    return loaded;
}

/* Destroys `a`. */
static void assert_round_trip(struct tq_config *a)
{
    struct tq_config *b = write_and_load(a);
    REQUIRE(a->site.class_count == b->site.class_count);
    for (size_t i = 0; i < a->site.class_count; i++)
        assert_same_class(&a->site.classes[i], &b->site.classes[i]);
    char *a_names = all_node_names(a);
    char *b_names = all_node_names(b);
    CU_ASSERT_STRING_EQUAL(a_names, b_names);
    CU_ASSERT_PTR_EQUAL(a->policy.backfill, b->policy.backfill);
    for (size_t i = 0; i < TQ_MAX_POLICY_KEYS; i++)
        CU_ASSERT_EQUAL(a->policy.backfill_settings[i], b->policy.backfill_settings[i]);
    CU_ASSERT_PTR_EQUAL(a->policy.placement, b->policy.placement);
    CU_ASSERT_EQUAL(a->policy.overrun, b->policy.overrun);
    CU_ASSERT_EQUAL(a->passes, b->passes);
    free(a_names);
    free(b_names);
    tq_config_destroy(a);
    tq_config_destroy(b);
}

TEST(every_key_is_written)
{
    assert_round_trip(load(
        "nodes:\n"
        "  z: {cores: 0.25, memory: 1.5T, disk: 1001, gpus: 64, gpu_model: a100, cost: 0.001,\n"
        "      features: [a, b], names: ['n[01-03,7]', x]}\n"
        "  a: {count: 0, cores: 1000000000}\n"
        "policy: {backfill: conservative, reservation_depth: 9, placement: spread, overrun: "
        "allow}\n"
        "sim: {passes: per-event}\n"));
}

TEST(awkward_names_are_quoted)
{
    assert_round_trip(
        load("nodes:\n"
             "  'null': {cores: 1, gpu_model: '~', names: 'null'}\n"
             "  '#a:': {cores: 1, features: ['*x', '{', \"it's\", '!', 'NULL', '<<']}\n"
             "  n\u0153ud: {cores: 1, features: ['-']}\n"
             "  'b': {cores: 1}\n"));
}

TEST(the_defaults_and_a_pool_are_written)
{
    assert_round_trip(load(""));
    struct tq_error err;
    struct tq_config *config = load("");
    REQUIRE(tq_config_use_pool(config, 128, &err) == 0);
    assert_round_trip(config);
}

TEST(a_failed_write_gives_its_cause)
{
    struct tq_error err;
    struct tq_config *config = load("");
    FILE *full = fopen("/dev/full", "w");
    REQUIRE(full && setvbuf(full, NULL, _IONBF, 0) == 0);
    CU_ASSERT_EQUAL(tq_config_write(config, full, &err), -1);
    ASSERT_CONTAINS(err.cause, "No space left");
    fclose(full);
    tq_config_destroy(config);
}
