/* Replays mixes of nodes against a plan's targets, at one growth. */
#ifndef TQ_EXPERIMENTS_CAPACITY_RACE_H
#define TQ_EXPERIMENTS_CAPACITY_RACE_H

#include "core/base/tuples.h"
#include "experiments/capacity_layout.h"
#include "experiments/contest.h"

#define TQ_MOST_TARGETS 16
#define TQ_MOST_NAMED_JOBS 100

/* A mix *meets* the targets if it drops no job, and *passes* in `needed_count` replicates: its
 * queue is stable and every target holds. */
struct tq_capacity_rule {
    const struct tq_goal *targets;
    size_t target_count;
    size_t replicate_count, needed_count;
    /* Those of the targets, then the use of each resource, then the cost as it was billed. */
    struct tq_gauge gauges[TQ_MOST_TARGETS + TQ_RESOURCE_COUNT + 1];
    size_t gauge_count;
};

/* `chance` is the share of the replicates that must pass. Borrows `targets`. */
struct tq_capacity_rule tq_capacity_rule_of(const struct tq_goal *targets, size_t target_count,
                                            size_t replicate_count, double chance);

/* What is known of a layout. */
struct tq_candidate {
    struct tq_layout layout;
    char *fault;            /* why it is no valid site, or NULL */
    size_t replicate_count; /* the first so many have been replayed */
    double *values;         /* gauge after gauge, with so many each */
    size_t unstable_count, pass_count;
    size_t hit_counts[TQ_MOST_TARGETS]; /* stable replicates in which each target held */
    /* For each target, the mean excess over its bound, as a share of that; below 0 if within it. */
    double excesses[TQ_MOST_TARGETS];
    /* Jobs that the largest mix ran and this did not: how many, in words, and the first by name. */
    size_t dropped_count;
    struct tq_sentence dropped_text;
    TQ_ARRAY(char *) dropped_jobs;
    bool meets;
};

static inline const double *tq_candidate_values(const struct tq_candidate *candidate, size_t gauge)
{
    return candidate->values + gauge * candidate->replicate_count;
}

/* The target that it misses most often, or else comes nearest to missing. */
size_t tq_candidate_tightest(const struct tq_candidate *candidate,
                             const struct tq_capacity_rule *rule);

/* Whether `a` comes nearer to meeting the targets than `b`. */
bool tq_candidate_is_nearer(const struct tq_candidate *a, const struct tq_candidate *b,
                            const struct tq_capacity_rule *rule);

struct tq_race {
    /* Borrowed: */
    const struct tq_capacity_site *site;
    const struct tq_capacity_rule *rule;

    struct tq_ensemble *ensemble;
    TQ_ARRAY(struct tq_candidate *) candidates; /* in the order of their entry */
    struct tq_tuples numbers;
    /* Of the replicates so far, as in a contest: */
    size_t replicate_count, unscored_count, distinct_count;
    double load_error;
};

/* Refuses a target's group that no job is in. Returns NULL and fills `err` on failure. */
struct tq_race *tq_race_create(const struct tq_capacity_site *site,
                               const struct tq_capacity_rule *rule, const struct tq_source *source,
                               const struct tq_ensemble_options *options, struct tq_error *err);

/* Accepts NULL. */
void tq_race_destroy(struct tq_race *race);

/* The layout's candidate, which lasts as long as the race. NULL without memory. */
struct tq_candidate *tq_race_enter(struct tq_race *race, struct tq_layout layout);

enum tq_race_length {
    TQ_UNTIL_DECIDED, /* a candidate leaves as soon as no further replicate could save it */
    TQ_EVERY_REPLICATE,
};

/* Settles `meets` for each. Candidates may repeat. Returns as tq_lab_run does. */
int tq_race_run(struct tq_race *race, struct tq_lab *lab, struct tq_candidate *const *candidates,
                size_t count, enum tq_race_length length, struct tq_error *err);

/* How many pairs of a layout and a replicate have been replayed, with the largest mix's. */
size_t tq_race_replay_count(const struct tq_race *race);

#endif
