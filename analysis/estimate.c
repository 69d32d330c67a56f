#include "analysis/estimate.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Welford's running mean, and sum of squared deviations. */
struct moments {
    size_t count;
    double mean, squares;
};

static void add_value(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / (double)++moments->count;
    moments->squares += step * (value - moments->mean);
}

static struct tq_estimate estimate_of(const struct moments *moments, double confidence)
{
    struct tq_estimate estimate = { moments->count, moments->count ? moments->mean : NAN, NAN,
                                    NAN };
    if (moments->count < 2)
        return estimate;
    double freedom = (double)(moments->count - 1);
    double margin = gsl_cdf_tdist_Qinv((1 - confidence) / 2, freedom) *
                    sqrt(moments->squares / freedom / (double)moments->count);
    estimate.low = estimate.mean - margin;
    estimate.high = estimate.mean + margin;
    return estimate;
}

struct tq_estimate tq_estimate_mean(const double *values, size_t count, double confidence)
{
    struct moments moments = { 0 };
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            add_value(&moments, values[i]);
    return estimate_of(&moments, confidence);
}

struct tq_estimate tq_estimate_chance(size_t hits, size_t count, double confidence)
{
    if (count == 0)
        return (struct tq_estimate){ 0, NAN, NAN, NAN };
    double n = (double)count, share = (double)hits / n;
    if (count < 2)
        return (struct tq_estimate){ count, share, NAN, NAN };
    double z = gsl_cdf_ugaussian_Qinv((1 - confidence) / 2), pull = z * z / n;
    double centre = (share + pull / 2) / (1 + pull);
    double margin = z * sqrt((share * (1 - share) + pull / 4) / n) / (1 + pull);
    return (struct tq_estimate){ count, share, hits == 0 ? 0 : centre - margin,
                                 hits == count ? 1 : centre + margin };
}

double tq_confidence_for_each(double confidence, size_t interval_count)
{
    return interval_count > 1 ? 1 - (1 - confidence) / (double)interval_count : confidence;
}

const char *tq_finding_name(enum tq_finding finding)
{
    return (const char *const[]){ "inconclusive", "better", "worse" }[finding];
}

static struct tq_estimate relative_to(struct tq_estimate estimate, double whole)
{
    double scale = whole != 0 ? fabs(whole) : NAN;
    return (struct tq_estimate){ estimate.count, estimate.mean / scale, estimate.low / scale,
                                 estimate.high / scale };
}

/* The same terms, summed in another order, may differ by this share. */
#define ROUNDING 1e-12

struct tq_contrast tq_contrast_of(const double *baseline, const double *arm, size_t count,
                                  bool is_higher_better, double confidence)
{
    struct moments of_baseline = { 0 }, of_arm = { 0 }, differences = { 0 };
    size_t won = 0;
    for (size_t i = 0; i < count; i++) {
        double difference = arm[i] - baseline[i];
        if (isnan(difference))
            continue;
        if (fabs(difference) <= ROUNDING * fabs(baseline[i]))
            difference = 0;
        add_value(&of_baseline, baseline[i]);
        add_value(&of_arm, arm[i]);
        add_value(&differences, difference);
        won += is_higher_better ? difference > 0 : difference < 0;
    }
    struct tq_contrast contrast = {
        .difference = estimate_of(&differences, confidence),
        .won_share = differences.count ? (double)won / (double)differences.count : NAN,
        .is_degenerate = of_baseline.squares == 0 && of_arm.squares == 0,
    };
    if (contrast.is_degenerate)
        contrast.difference.low = contrast.difference.high = NAN;
    contrast.change = relative_to(contrast.difference, of_baseline.mean);
    if (contrast.difference.low > 0 || contrast.difference.high < 0)
        contrast.finding =
            (contrast.difference.mean > 0) == is_higher_better ? TQ_BETTER : TQ_WORSE;
    return contrast;
}
