#include "live/cluster/cluster.h"
#include "tests/support/test.h"

static bool is_outage(const char *errors)
{
    return tq_cluster_is_outage(
        &(struct tq_program_result){ .exit_code = 1, .errors = errors, .failure = errors });
}

TEST(slurms_passing_faults_are_not_taken_for_refusals)
{
    static const char *const passing[] = {
        "Unexpected missing socket error",
        "Message receive failure",
        "Rate limit exceeded, please retry later",
        "Authentication credential expired",
        "Job can not be altered now, try again later",
    };
    for (size_t i = 0; i < TQ_COUNT_OF(passing); i++)
        CU_ASSERT_TRUE(is_outage(passing[i]));
    CU_ASSERT_FALSE(is_outage("Invalid feature specification"));
    CU_ASSERT_FALSE(is_outage("Access/permission denied"));
}
