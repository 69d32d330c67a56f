/* One replay of a contest: one arm on one replicate. */
#ifndef TQ_EXPERIMENTS_HEAT_H
#define TQ_EXPERIMENTS_HEAT_H

#include "experiments/contest.h"

/* Rows of a source, rising. */
struct tq_row_set {
    const uint32_t *rows;
    size_t count;
};

struct tq_heat {
    const struct tq_contest *contest;
    size_t arm, replicate;      /* the latter counts from the contest's first */
    struct tq_row_set unscored; /* besides those that do not run in it */
};

/* The bytes of a result. The values of the contest's gauges follow, then the dropped rows, and
 * then warnings, as a showing has them. */
struct tq_heat_result {
    uint64_t workload_hash;
    double load_error;
    uint32_t is_unstable;
    uint32_t dropped_count; /* rows of the source of which a copy did not run */
    double values[];
};

/* What every heat of that arm has in common. */
struct tq_fingerprint tq_arm_key(const struct tq_contest *contest, size_t arm);

struct tq_fingerprint tq_heat_key(const struct tq_heat *heat, struct tq_fingerprint arm_key);

/* Returns 0, or -1 with `err` filled. */
int tq_heat_run(const struct tq_heat *heat, FILE *out, struct tq_error *err);

static inline struct tq_row_set tq_heat_dropped(const struct tq_heat_result *result,
                                                size_t gauge_count)
{
    return (struct tq_row_set){ (const uint32_t *)(const void *)(result->values + gauge_count),
                                result->dropped_count };
}

static inline const char *tq_heat_warnings(const struct tq_heat_result *result, size_t gauge_count)
{
    return (const char *)(tq_heat_dropped(result, gauge_count).rows + result->dropped_count);
}

#endif
