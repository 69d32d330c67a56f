#include "analysis/distribution.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

#include "tests/analysis/fixture.h"

#define MOST_VALUES 700

TEST(no_values_give_no_figures)
{
    struct tq_distribution none = tq_distribution_of(NULL, 0);
    CU_ASSERT(none.count == 0 && isnan(none.mean) && isnan(none.median) && isnan(none.max));
}

TEST(percentiles_interpolate)
{
    struct tq_distribution found = tq_distribution_of((int64_t[]){ 400, 100, 300, 200 }, 4);
    CU_ASSERT_EQUAL(found.mean, 250);
    CU_ASSERT_EQUAL(found.median, 250);
    CU_ASSERT_EQUAL(found.p95, 385);
    CU_ASSERT_EQUAL(found.p99, 397);
    CU_ASSERT_EQUAL(found.max, 400);
}

TEST(extreme_values_do_not_overflow)
{
    int64_t high[] = { INT64_MAX, INT64_MAX, INT64_MAX };
    int64_t low[] = { INT64_MIN, INT64_MIN, INT64_MIN };
    CU_ASSERT_EQUAL(tq_distribution_of(high, 3).mean, (double)INT64_MAX);
    CU_ASSERT_EQUAL(tq_distribution_of(low, 3).p95, (double)INT64_MIN);
}

TEST(selection_agrees_with_sorting)
{
    for (uint64_t seed = 0; seed < 600; seed++) {
        uint64_t state = seed << 32;
        size_t count = 1 + (size_t)fixture_draw(&state, seed % 2 ? 8 : MOST_VALUES);
        int64_t spread = INT64_C(1) << fixture_draw(&state, 24);
        int64_t slope = fixture_draw(&state, 3) - 1;
        int64_t values[MOST_VALUES];
        double sorted[MOST_VALUES];
        for (size_t i = 0; i < count; i++) {
            values[i] = fixture_draw(&state, spread) + slope * (int64_t)i;
            sorted[i] = (double)values[i];
        }
        gsl_sort(sorted, 1, count);
        struct tq_distribution found = tq_distribution_of(values, count);
        const double figures[][2] = {
            { found.median, 0.5 }, { found.p95, 0.95 }, { found.p99, 0.99 }, { found.max, 1 }
        };
        for (size_t i = 0; i < TQ_COUNT_OF(figures); i++)
            REQUIRE(fabs(figures[i][0] - gsl_stats_quantile_from_sorted_data(
                                             sorted, 1, count, figures[i][1])) < 1e-4);
        REQUIRE(fabs(found.mean - gsl_stats_mean(sorted, 1, count)) < 1e-4);
    }
}
