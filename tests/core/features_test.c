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
