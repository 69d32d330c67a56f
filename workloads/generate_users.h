/* The people behind generated jobs: who submits, when, for how long, and with what limit. */
#ifndef TQ_WORKLOADS_GENERATE_USERS_H
#define TQ_WORKLOADS_GENERATE_USERS_H

#include <gsl/gsl_randist.h>

#include "workloads/generate.h"

struct tq_user {
    uint32_t number, account; /* counted from 1 */
    enum tq_kind favourite_kind;
    int hours_late; /* of the working day; may be negative */
    double size_taste;
    double runtime_factor;
    double padding;
};

struct tq_population {
    struct tq_user *users; /* from the most active to the least */
    gsl_ran_discrete_t *submitters[TQ_KIND_COUNT];
};

/* Returns 0, or -1 with `err` filled. Start from zero, and free it even after a failure. */
int tq_population_create(struct tq_population *population, size_t user_count, gsl_rng *rng,
                         struct tq_error *err);
void tq_population_free(struct tq_population *population);

const struct tq_user *tq_draw_user(const struct tq_population *population, enum tq_kind kind,
                                   gsl_rng *rng);

/* A whole second before `span_s`, on a clock that starts at midnight before a Monday. */
int64_t tq_draw_submit_s(const struct tq_user *user, int64_t span_s, gsl_rng *rng);

/* From 0, for the smallest job, up to 1. */
double tq_draw_size_quantile(const struct tq_user *user, gsl_rng *rng);

/* Over all users, the mean is close to `mean_s`. */
double tq_draw_runtime_s(const struct tq_user *user, double mean_s, gsl_rng *rng);

/* How many times the run time the user asks for: at least 1. */
double tq_draw_padding(const struct tq_user *user, gsl_rng *rng);

/* Rounds the run time to a second, and the limit up to the next round value: 5 minutes, ...,
 * 4 hours, ..., then whole days. */
void tq_round_times(struct tq_trace_job *job);

#endif
