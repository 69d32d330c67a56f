/* Something that a study or a tuning varies, and the values that it takes. */
#ifndef TQ_EXPERIMENTS_STUDY_FACTOR_H
#define TQ_EXPERIMENTS_STUDY_FACTOR_H

#include "experiments/arm.h"

#define TQ_MAX_VARIED_KEYS 16
#define TQ_MAX_LEVELS 10000

enum tq_factor_scale {
    TQ_FACTOR_NAMES, /* the levels have no order */
    TQ_FACTOR_NUMBERS,
    TQ_FACTOR_SECONDS,
    TQ_FACTOR_MIB,
};

struct tq_level {
    const char *label; /* the value, as one line of YAML */
    double number;     /* in the scale's unit; NAN among names */
    const struct tq_value *value;
};

/* All that it points to lives in an arena. */
struct tq_factor {
    const char *key; /* "policy.priority.age" */
    enum tq_factor_scale scale;
    struct tq_level *levels;
    size_t count;
};

/* What a range that has no step stands for. */
enum tq_range_use {
    TQ_RANGE_FOR_GRID,   /* every whole number; else about ten round values */
    TQ_RANGE_FOR_SEARCH, /* up to about forty round values; logarithmic if it spans 100-fold */
};

/* Each returns 0, or -1 with `err` filled. */

/* `values` is a list, a range such as "4..32 step 4", or one value. Borrows `key`. */
int tq_factor_read(struct tq_factor *factor, const char *key, const struct tq_value *values,
                   enum tq_range_use use, struct tq_arena *arena, struct tq_error *err);

/* The argument of --vary: KEY=LOW..HIGH or KEY=a,b,c. */
int tq_factor_parse(struct tq_factor *factor, const char *text, enum tq_range_use use,
                    struct tq_arena *arena, struct tq_error *err);

/* `value` as one line of YAML, or NULL without memory. */
const char *tq_value_line(const struct tq_value *value, struct tq_arena *arena);

/* One level of each of some factors, over an overlay that has at most one tree. */
struct tq_treatment {
    struct tq_overlay overlay;
    const struct tq_factor *factors;
    const size_t *levels;
    size_t count; /* at most TQ_MAX_VARIED_KEYS */
};

/* Room for the trees of a treatment's overlay. */
struct tq_treatment_trees {
    const struct tq_value *items[TQ_MAX_VARIED_KEYS + 1];
};

/* Gives the whole treatment as one overlay, which points into `trees` and `arena`. */
int tq_treatment_overlay(const struct tq_treatment *treatment,
                         const struct tq_config_sources *common, struct tq_treatment_trees *trees,
                         struct tq_overlay *overlay, struct tq_arena *arena, struct tq_error *err);

/* As tq_arm_create. `arena` must outlast the arm. */
struct tq_arm *tq_treatment_arm(const struct tq_treatment *treatment, const char *name,
                                const struct tq_config_sources *common, int64_t pool_cores,
                                struct tq_arena *arena, struct tq_error *err);

#endif
