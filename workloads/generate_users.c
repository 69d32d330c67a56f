#include "workloads/generate_users.h"

#include <math.h>
#include <stdlib.h>

#define USERS_PER_ACCOUNT 6
#define FAVOURITE_WEIGHT 10
/* Standard deviations of the logarithm of the run time. */
#define RUNTIME_SPREAD_OF_USERS 0.5
#define RUNTIME_SPREAD_OF_JOBS 1.2
#define LONGEST_OVER_MEAN 16
/* Users pad a limit no further than this, unless the job needs it. */
#define LONGEST_PADDED_LIMIT_MS (3 * TQ_DAY_MS)

static double draw_with_mean_one(double spread, gsl_rng *rng)
{
    return gsl_ran_lognormal(rng, -spread * spread / 2, spread);
}

static struct tq_user draw_habits(size_t index, size_t user_count, gsl_rng *rng)
{
    size_t account_count = (user_count + USERS_PER_ACCOUNT - 1) / USERS_PER_ACCOUNT;
    /* One draw a statement: within an initializer, their order would be up to the compiler. */
    struct tq_user user = { .number = (uint32_t)index + 1 };
    user.account = (uint32_t)gsl_rng_uniform_int(rng, account_count) + 1;
    user.favourite_kind = (enum tq_kind)gsl_rng_uniform_int(rng, TQ_KIND_COUNT);
    user.hours_late = (int)gsl_rng_uniform_int(rng, 6) - 2;
    user.size_taste = gsl_rng_uniform(rng);
    user.runtime_factor = draw_with_mean_one(RUNTIME_SPREAD_OF_USERS, rng);
    user.padding = gsl_ran_lognormal(rng, 0, 0.8);
    return user;
}

/* Activity follows Zipf's law. Returns NULL without memory. */
static gsl_ran_discrete_t *weigh_users(const struct tq_user *users, size_t user_count,
                                       enum tq_kind kind)
{
    double *weights = malloc(user_count * sizeof *weights);
    if (!weights)
        return NULL;
    for (size_t i = 0; i < user_count; i++)
        weights[i] = (users[i].favourite_kind == kind ? FAVOURITE_WEIGHT : 1) / (double)(i + 3);
    gsl_ran_discrete_t *table = gsl_ran_discrete_preproc(user_count, weights);
    free(weights);
    return table;
}

int tq_population_create(struct tq_population *population, size_t user_count, gsl_rng *rng,
                         struct tq_error *err)
{
    population->users = malloc(user_count * sizeof *population->users);
    if (!population->users)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < user_count; i++)
        population->users[i] = draw_habits(i, user_count, rng);
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++) {
        population->submitters[kind] = weigh_users(population->users, user_count, kind);
        if (!population->submitters[kind])
            return tq_out_of_memory(err);
    }
    return 0;
}

void tq_population_free(struct tq_population *population)
{
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        gsl_ran_discrete_free(population->submitters[kind]);
    free(population->users);
}

const struct tq_user *tq_draw_user(const struct tq_population *population, enum tq_kind kind,
                                   gsl_rng *rng)
{
    return &population->users[gsl_ran_discrete(rng, population->submitters[kind])];
}

/* In percent of the busiest hour. */
static unsigned long activity(const struct tq_user *user, int64_t time_s)
{
    static const unsigned char by_hour[24] = { 35, 30, 25,  25,  25, 25, 30, 45, 70, 90, 100, 100,
                                               90, 95, 100, 100, 95, 85, 70, 55, 50, 45, 40,  35 };
    static const unsigned char by_day[7] = { 100, 100, 100, 100, 95, 60, 60 };
    int64_t hour = time_s / 3600 - user->hours_late + INT64_C(7) * 24;
    return (unsigned long)by_hour[hour % 24] * by_day[hour / 24 % 7] / 100;
}

int64_t tq_draw_submit_s(const struct tq_user *user, int64_t span_s, gsl_rng *rng)
{
    for (;;) {
        int64_t time_s = (int64_t)(gsl_rng_uniform(rng) * (double)span_s);
        if (gsl_rng_uniform_int(rng, 100) < activity(user, time_s))
            return time_s;
    }
}

double tq_draw_size_quantile(const struct tq_user *user, gsl_rng *rng)
{
    /* Wrapping around keeps the quantile uniform over all users. */
    double reach = gsl_rng_uniform(rng) < 0.5 ? 0.3 : 1;
    return fmod(user->size_taste + reach * gsl_rng_uniform(rng), 1);
}

double tq_draw_runtime_s(const struct tq_user *user, double mean_s, gsl_rng *rng)
{
    double factor = 0;
    do
        factor = user->runtime_factor * draw_with_mean_one(RUNTIME_SPREAD_OF_JOBS, rng);
    while (factor > LONGEST_OVER_MEAN);
    return factor * mean_s;
}

double tq_draw_padding(const struct tq_user *user, gsl_rng *rng)
{
    return 1 + gsl_ran_exponential(rng, user->padding);
}

static int64_t round_limit_ms(int64_t wanted_ms)
{
    static const int64_t minutes[] = { 5, 10, 15, 30, 60, 120, 240, 360, 480, 720 };
    for (size_t i = 0; i < TQ_COUNT_OF(minutes); i++)
        if (wanted_ms <= minutes[i] * TQ_MINUTE_MS)
            return minutes[i] * TQ_MINUTE_MS;
    return tq_divide_up(wanted_ms, TQ_DAY_MS) * TQ_DAY_MS;
}

void tq_round_times(struct tq_trace_job *job)
{
    job->runtime_ms = tq_max((job->runtime_ms + TQ_SECOND_MS / 2) / TQ_SECOND_MS, 1) * TQ_SECOND_MS;
    job->limit_ms =
        round_limit_ms(tq_max(job->runtime_ms, tq_min(job->limit_ms, LONGEST_PADDED_LIMIT_MS)));
}
