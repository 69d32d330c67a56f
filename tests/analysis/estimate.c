#include "analysis/estimate.h"

#include <math.h>

#include "tests/support/test.h"

TEST(a_mean_has_students_interval)
{
    const double values[] = { 1, 2, 3, 4, NAN, 5, 6, 7, 8, 9, 10 };
    struct tq_estimate estimate = tq_estimate_mean(values, 11, 0.95);
    CU_ASSERT_EQUAL(estimate.count, 10);
    CU_ASSERT_DOUBLE_EQUAL(estimate.mean, 5.5, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(estimate.high - 5.5, 2.26216 * sqrt(82.5 / 9 / 10), 1e-4);
    CU_ASSERT(isnan(tq_estimate_mean(values, 1, 0.95).low));
    CU_ASSERT(isnan(tq_estimate_mean(values, 0, 0.95).mean));
}

TEST(a_chance_has_wilsons_interval)
{
    struct tq_estimate estimate = tq_estimate_chance(8, 10, 0.95);
    CU_ASSERT_DOUBLE_EQUAL(estimate.low, 0.4902, 1e-4);
    CU_ASSERT_DOUBLE_EQUAL(estimate.high, 0.9433, 1e-4);
    CU_ASSERT_EQUAL(tq_estimate_chance(10, 10, 0.95).high, 1);
}

TEST(pairing_finds_a_small_difference_in_much_noise)
{
    const double baseline[] = { 100, 300, 200, 400, 250 }, arm[] = { 99, 298, 199, 398, 249 };
    struct tq_contrast contrast = tq_contrast_of(baseline, arm, 5, false, 0.95);
    CU_ASSERT_EQUAL(contrast.finding, TQ_BETTER);
    CU_ASSERT_EQUAL(contrast.won_share, 1);
    CU_ASSERT_DOUBLE_EQUAL(contrast.change.mean, -1.4 / 250, 1e-12);
    CU_ASSERT(contrast.change.high < 0);
    CU_ASSERT_EQUAL(tq_contrast_of(baseline, arm, 5, true, 0.95).finding, TQ_WORSE);
    double strict = tq_confidence_for_each(0.95, 100);
    CU_ASSERT_EQUAL(tq_contrast_of(baseline, arm, 5, false, strict).finding, TQ_INCONCLUSIVE);
}

TEST(a_change_in_proportion_is_known_exactly)
{
    const double baseline[] = { 100, 120, 110, 90 }, arm[] = { 1, 1.2, 1.1, 0.9 };
    struct tq_estimate change = tq_contrast_of(baseline, arm, 4, false, 0.95).change;
    CU_ASSERT_DOUBLE_EQUAL(change.low, -0.99, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(change.high, -0.99, 1e-6);
}

TEST(identical_replicates_give_no_finding)
{
    const double baseline[] = { 5, 5, 5 }, arm[] = { 1, 1, 1 };
    struct tq_contrast contrast = tq_contrast_of(baseline, arm, 3, false, 0.95);
    CU_ASSERT(contrast.is_degenerate);
    CU_ASSERT_EQUAL(contrast.finding, TQ_INCONCLUSIVE);
    CU_ASSERT(isnan(contrast.difference.low) && isnan(contrast.change.low));
}

TEST(rounding_is_no_difference)
{
    const double baseline[] = { 1, 2, 3 }, arm[] = { 1 + 1e-15, 2 + 1e-15, 3 + 1e-15 };
    CU_ASSERT_EQUAL(tq_contrast_of(baseline, arm, 3, false, 0.95).finding, TQ_INCONCLUSIVE);
}
