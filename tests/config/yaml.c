#include "config/yaml_read.h"
#include "tests/config/support.h"

static int64_t count_cores(const char *yaml)
{
    struct tq_config *config = load(yaml);
    int64_t cores = tq_site_capacity(&config->site).of[TQ_MILLICORES] / 1000;
    tq_config_destroy(config);
    return cores;
}

TEST(files_load_as_editors_save_them)
{
    CU_ASSERT_EQUAL(count_cores("\xef\xbb\xbfnodes:\r\n  a:\r\n    cores: 3\r\n"), 3);
    CU_ASSERT_EQUAL(count_cores("nodes:\r  a:\r    cores: 3"), 3);
    CU_ASSERT_EQUAL(count_cores("---\nnodes:  \n  a:\n    cores:\t'3'\t# x\n\n---\n"), 3);
    CU_ASSERT_EQUAL(count_cores("{\n\t\"nodes\": {\"a\": {\"cores\": 3}}\n}"), 3);
}

TEST(mistakes_in_the_text_are_named_with_their_line)
{
    assert_refused("nodes:\n\ta: {cores: 1}\n", 2, "indent with spaces");
    assert_refused("nodes:\n  a:\n    cores: 1\n\tcount: 2\n", 4, "indent with spaces");
    assert_refused("nodes:\r\n\r\n  # caf\xe9 noir\r\n  a: 1\r\n", 3, "save it as UTF-8");
    assert_refused("nodes:\n  a: {cores: 1, names: n[1-4]}\n", 2, "in quotes");
    assert_refused("nodes:\n  a:\n    cores: 1\n     count: 2\n", 4, "check the indentation");
    assert_refused("nodes:\n  a: {cores: 1\n  b: {cores: 1}\n", 3, "starts on line 2");
    assert_refused("nodes: {}\n---\npolicy: {}\n", 3, "a second YAML document");
    assert_refused("nodes: !include more.yaml\n", 1, "the tag !include");
    assert_refused("nodes: {\"a\\0b\": {cores: 1}}\n", 1, "NUL");
    assert_refused("```yaml\nnodes: {}\n```\n", 1, "'`' cannot start a key");
    assert_refused("[a]: 1\n", 1, "a key must be a name");
    assert_refused("job,submit,runtime\n1,0,5\n", 1, "a site file must hold");
}

TEST(a_key_may_not_be_given_twice)
{
    assert_refused("nodes:\n  a: {cores: 1}\n  b: {cores: 1}\n  'a': {cores: 2}\n", 4,
                   "the key \"a\" is given twice; it is also on line 2");
}

TEST(anchors_and_merges_work)
{
    CU_ASSERT_EQUAL(count_cores("nodes:\n"
                                "  a: &a {cores: &four 4, count: 2}\n"  /* 8 */
                                "  b: &b {count: 10, <<: *a}\n"         /* 40 */
                                "  c: {<<: [{cores: 100}, *b, *a]}\n"   /* 1000 */
                                "  d: &a {cores: *four, count: 2500}\n" /* 10000 */
                                "  e: *a\n"),                           /* 10000 */
                    21048);
    assert_refused("nodes:\n  a: *b\n", 2, "the alias *b has no anchor");
    assert_refused("nodes: &a {b: *a}\n", 1, "the alias *a has no anchor");
    assert_refused("nodes: {a: {<<: 3}}\n", 1, "<< takes a map");
}

TEST(overriding_one_user_of_an_anchor_leaves_the_others)
{
    struct tq_config *config = load_layers((struct layers){
        .files = { "nodes: {a: &a {cores: 4}, b: *a}" }, .settings = { "nodes.a.cores=1" } });
    CU_ASSERT_EQUAL(tq_site_capacity(&config->site).of[TQ_MILLICORES], 5000);
    tq_config_destroy(config);
}

TEST(an_alias_bomb_is_refused)
{
    char yaml[1024] = "k0: &k0 [x, x, x]\n";
    for (int i = 1; i < 25; i++)
        sprintf(yaml + strlen(yaml), "k%d: &k%d [*k%d, *k%d, *k%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_refused(yaml, 14, "aliases expand to more than 10,000,000 values");
}

TEST(nesting_stops_at_64)
{
    struct tq_arena arena = { 0 };
    struct tq_error err;
    char *opening = repeat("", "[", 64, "");
    char *deepest = repeat(opening, "]", 64, "");
    CU_ASSERT_PTR_NOT_NULL(tq_yaml_read_text(&arena, "", deepest, &err));
    char *deeper = repeat("a: ", deepest, 1, "");
    assert_refused(deeper, 1, "nested more than 64 deep");
    deepest[127] = '\0';
    char *through_alias = repeat("a: &a ", deepest + 1, 1, "\nb: [*a]\n");
    assert_refused(through_alias, 2, "nested more than 64 deep");
    free(opening);
    free(deepest);
    free(deeper);
    free(through_alias);
    tq_arena_free(&arena);
}

TEST(a_line_stops_at_4_mib)
{
    char *yaml = repeat("nodes: {a: {cores: 3}}\n#", "x", (4 << 20) - 1, "\n");
    CU_ASSERT_EQUAL(count_cores(yaml), 3);
    free(yaml);
    yaml = repeat("nodes: {a: {cores: 3}}\n#", "x", 4 << 20, "\n");
    assert_refused(yaml, 2, "longer than 4 MiB");
    free(yaml);
}

TEST(a_file_that_cannot_be_read_is_bad_input)
{
    struct tq_arena arena = { 0 };
    struct tq_error err;
    CU_ASSERT_PTR_NULL(tq_yaml_read_file(&arena, "no-such-site.yaml", &err));
    ASSERT_CONTAINS(err.cause, "No such file");
    CU_ASSERT_PTR_NULL(tq_yaml_read_file(&arena, ".", &err));
    ASSERT_CONTAINS(err.cause, "Is a directory");
    CU_ASSERT_EQUAL(err.kind, TQ_ERROR_INPUT);
    tq_arena_free(&arena);
}
