#include "core/base/array.h"
#include "core/features.h"
#include "tests/support/test.h"

TEST(a_class_has_its_name_and_gpu_model_as_features)
{
    const char *const features[] = { "ib", "avx512" };
    struct tq_node_class gpu = {
        .name = "gpu", .gpu_model = "a100", .features = features, .feature_count = 2
    };
    CU_ASSERT(tq_features_match(NULL, &gpu));
    CU_ASSERT(tq_features_match("gpu & a100&ib", &gpu));
    CU_ASSERT(tq_features_match("ib|h100&slow", &gpu));
    CU_ASSERT_FALSE(tq_features_match("(ib|h100)&slow", &gpu));
    CU_ASSERT_FALSE(tq_features_match("avx", &gpu));
    CU_ASSERT_FALSE(tq_features_match("IB", &gpu));
}

TEST(a_malformed_expression_is_named)
{
    CU_ASSERT_PTR_NULL(tq_features_fault(" (a | b) & c "));
    ASSERT_CONTAINS(tq_features_fault("a&"), "name is missing");
    ASSERT_CONTAINS(tq_features_fault("a b"), "joined");
    ASSERT_CONTAINS(tq_features_fault("(a"), "not closed");
    ASSERT_CONTAINS(tq_features_fault("a)"), "not opened");
    char deep[100000] = { 0 };
    memset(deep, '(', sizeof deep - 1);
    ASSERT_CONTAINS(tq_features_fault(deep), "64 deep");
}

TEST(comparisons_go_by_what_a_node_has_installed)
{
    struct tq_node_class big = {
        .name = "big",
        .capacity.of = { [TQ_MILLICORES] = 32000, [TQ_MEMORY_MIB] = 262144, [TQ_MILLIGPUS] = 4000 }
    };
    static const char *const holding[] = { "cores>=32",    "cores<=32",     "cores=32",
                                           "cores>31.5",   "cores<33",      "memory>=256G",
                                           "memory<0.5TB", "memory=262144", "gpus>0&(disk=0)" };
    static const char *const failing[] = { "cores>32",    "cores<32",  "cores=3",   "cores>=33",
                                           "memory>256G", "disk>=1",   "gpus<=3",   "cores>=",
                                           "cores>=lots", "cores=>32", "core>=1",   "cores",
                                           "cores>=1G",   ">=1",       "cores<>32", "cores<|big2" };
    for (size_t i = 0; i < TQ_COUNT_OF(holding); i++)
        CU_ASSERT(tq_features_match(holding[i], &big));
    for (size_t i = 0; i < TQ_COUNT_OF(failing); i++) {
        CU_ASSERT_PTR_NULL(tq_features_fault(failing[i]));
        CU_ASSERT_FALSE(tq_features_match(failing[i], &big));
    }
}

TEST(a_feature_that_looks_like_a_comparison_still_counts)
{
    const char *const features[] = { "cores>=99", "node=a[1-2,5]", "location=west" };
    struct tq_node_class small = {
        .name = "a", .features = features, .feature_count = 3, .location = "east"
    };
    CU_ASSERT(tq_features_match("cores>=99&node=a[1-2,5]&location=west&location=east", &small));
    CU_ASSERT_FALSE(tq_features_match("cores>=98|node=a1|east|location=eas|location=", &small));
    small.location = NULL;
    CU_ASSERT_FALSE(tq_features_match("location=east", &small));
}

TEST(spaces_in_a_comparison_are_named)
{
    ASSERT_CONTAINS(tq_features_fault("cores >= 32"), "without spaces");
    ASSERT_CONTAINS(tq_features_fault("ib&memory<= 1T"), "without spaces");
}

TEST(terms_can_be_listed)
{
    size_t length;
    const char *term = tq_features_next_term(" (cores>=4|ib)", &length);
    CU_ASSERT(length == 8 && tq_features_is_comparison(term, length));
    term = tq_features_next_term(term + length, &length);
    CU_ASSERT(length == 2 && *term == 'i' && !tq_features_is_comparison(term, length));
    CU_ASSERT_PTR_NULL(tq_features_next_term(term + length, &length));
}
