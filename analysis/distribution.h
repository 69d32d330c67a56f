/* Exact order statistics, found by selection in linear time. */
#ifndef TQ_ANALYSIS_DISTRIBUTION_H
#define TQ_ANALYSIS_DISTRIBUTION_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Every figure is NAN when `count` is 0. Percentiles interpolate linearly between the two nearest
 * values, as NumPy's and GSL's do. */
struct tq_distribution {
    size_t count;
    double mean, median, p95, p99, max;
};

/* Reorders `values`. */
struct tq_distribution tq_distribution_of(int64_t *values, size_t count);

/* One percentile of some values, which it reorders. NAN if there are none. */
double tq_percentile_of(int64_t *values, size_t count, size_t percent);

/* `part` over `whole`, or NAN if there is no whole. NAN is "undefined" throughout analysis/. */
static inline double tq_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

#endif
