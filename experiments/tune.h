/* Searches policy settings on the earlier part of a workload, and tests the best on the later. */
#ifndef TQ_EXPERIMENTS_TUNE_H
#define TQ_EXPERIMENTS_TUNE_H

#include "analysis/estimate.h"
#include "experiments/contest.h"
#include "experiments/tune_search.h"

#define TQ_MAX_CONSTRAINTS 16
#define TQ_MAX_BUDGET 10000
#define TQ_MAX_TUNING_GAUGES (TQ_MAX_CONSTRAINTS + 8)

/* From the best to the worst. */
enum tq_candidate_status {
    TQ_CANDIDATE_FEASIBLE,
    TQ_CANDIDATE_BREAKS,  /* a constraint */
    TQ_CANDIDATE_BEATEN,  /* so clearly, on the first replicates, that it got no more */
    TQ_CANDIDATE_DROPS,   /* jobs that today's policy runs */
    TQ_CANDIDATE_INVALID, /* its values do not go together */
    TQ_CANDIDATE_STATUS_COUNT
};

/* A setting, and how it did on the earlier period. */
struct tq_candidate {
    struct tq_grid_point point;
    enum tq_candidate_status status;
    size_t replicate_count;
    const double *objective;            /* for each of those */
    double means[TQ_MAX_TUNING_GAUGES]; /* may be NAN */
    double excess;                      /* over the constraints, as a share of their bounds */
    const char *cause;                  /* why it is invalid, or which jobs it drops; else NULL */
};

enum tq_period {
    TQ_EARLIER,
    TQ_LATER,
    TQ_PERIOD_COUNT
};

/* Start from zero, and fill in the first part. */
struct tq_tuning {
    const struct tq_source *source; /* its home is today's policy */
    struct tq_config_sources layers;
    struct tq_ensemble_options options;
    struct tq_bound split; /* or, if that is open, */
    double earlier_share;  /* of the jobs */
    struct tq_gauge objective;
    struct tq_goal goals[TQ_MAX_CONSTRAINTS];
    size_t goal_count, budget;
    size_t replicates[TQ_PERIOD_COUNT];
    double confidence;

    struct tq_arena arena;
    struct tq_factor factors[TQ_MAX_VARIED_KEYS];
    size_t factor_count;
    /* The objective, then those of the goals, then others to watch; each only once. */
    struct tq_gauge gauges[TQ_MAX_TUNING_GAUGES];
    size_t gauge_count, goal_gauges[TQ_MAX_CONSTRAINTS];
    int64_t split_ms;                   /* not for a recipe */
    size_t job_counts[TQ_PERIOD_COUNT]; /* likewise */
    struct tq_ensemble *ensembles[TQ_PERIOD_COUNT];
    const char *today_values[TQ_MAX_VARIED_KEYS]; /* NULL where the site leaves it to a default */

    struct tq_candidate today;
    TQ_ARRAY(struct tq_candidate) candidates; /* in the order tried */
    size_t replay_count;                      /* asked for by the search */
    const struct tq_candidate *chosen;        /* may be `today`; NULL if none is feasible */
    struct tq_arm *arms[2];                   /* today's, and the chosen if that is another */
    struct tq_contest check;                  /* of those, on the later period */
    char *site_text;                          /* of the chosen, without a pool that was made up */
};

/* Each returns 0, or -1 with `err` filled. */

/* Takes the argument of --vary. */
int tq_tuning_vary(struct tq_tuning *tuning, const char *text, struct tq_error *err);

/* Varies what usually matters, and leaves alone what the site has decided for itself. */
int tq_tuning_vary_usual(struct tq_tuning *tuning, struct tq_error *err);

/* Splits the workload, and checks every value. */
int tq_tuning_prepare(struct tq_tuning *tuning, struct tq_error *err);

/* Returns as tq_lab_run does. */
int tq_tuning_run(struct tq_tuning *tuning, struct tq_lab *lab, struct tq_error *err);

void tq_tuning_free(struct tq_tuning *tuning);

/* Returns NULL and fills `err` on failure. */
struct tq_arm *tq_tuning_arm(struct tq_tuning *tuning, const struct tq_grid_point *point,
                             int64_t pool_cores, struct tq_error *err);

/* A contest of `arms` on all the replicates of one period. */
struct tq_contest tq_tuning_contest(const struct tq_tuning *tuning, enum tq_period period,
                                    struct tq_arm *const *arms, size_t arm_count);

/* Whether the grid is small enough to be tried whole. */
bool tq_tuning_is_exhaustive(const struct tq_tuning *tuning);

/* By status, then by excess, then by the objective. */
bool tq_candidate_is_better(const struct tq_tuning *tuning, const struct tq_candidate *candidate,
                            const struct tq_candidate *than);

/* What a goal bounds: the mean, or for a relative one, its change from today's. */
double tq_goal_measure(const struct tq_goal *goal, double mean, double today_mean);

#endif
