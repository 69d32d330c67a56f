/* How far a site's model can be trusted, and what may be wrong with it. docs/validate.md gives the
 * rules. */
#ifndef TQ_EXPERIMENTS_VALIDATION_H
#define TQ_EXPERIMENTS_VALIDATION_H

#include "experiments/fidelity.h"
#include "experiments/provenance.h"
#include "experiments/sentence.h"

#define TQ_VALIDATED_GROUPINGS 3

extern const enum tq_grouping tq_validated_groupings[TQ_VALIDATED_GROUPINGS];

struct tq_overall_gap {
    enum tq_metric metric;
    struct tq_gap gap;
};

/* Of some paired jobs. */
struct tq_wait_tally {
    size_t jobs;
    struct tq_gap total_s;
};

struct tq_gap tq_mean_wait_s(const struct tq_wait_tally *tally);

/* The waits are of the jobs that were submitted in it. */
struct tq_period_gaps {
    int64_t from_ms;
    struct tq_wait_tally waits;
    struct tq_gap queue, cores, gpus;
};

struct tq_hint {
    const char *code; /* stable, for programs */
    struct tq_sentence message;
};

/* A stretch in which the record has half the machine idle beside jobs that fit, and the model not.
 */
struct tq_lull {
    int64_t from_ms, to_ms;
    enum tq_resource resource;
    double idle_share, waiting; /* means */
};

/* A job's start in the model, less that in the record. */
struct tq_start_gap {
    size_t row;
    int64_t error_ms;
};

/* Start from zero, but for the first three, which are borrowed. */
struct tq_validation {
    const struct tq_fidelity *fidelity;
    const struct tq_provenance *provenance;
    const char *trace_name;

    TQ_ARRAY(struct tq_overall_gap) overall; /* the mean wait first */
    struct tq_distribution start_error;      /* in milliseconds, either way */
    size_t same_starts;
    /* Only if some start differs. The first goes by the earlier of a job's two starts. */
    struct tq_start_gap first_gap, widest_gap;
    TQ_ARRAY(struct tq_wait_tally) periods;
    double correlation; /* of the periods' mean waits; may be NAN */
    struct tq_wait_tally *groups[TQ_VALIDATED_GROUPINGS]; /* as the cohorts list them */
    TQ_ARRAY(struct tq_lull) lulls;                       /* the worst first */
    TQ_ARRAY(struct tq_hint) hints;
    TQ_ARRAY(char *) omissions; /* lines of the site files, on what an import did not honour */
};

/* Returns 0, or -1 with `err` filled. Either way, free it. */
int tq_validate(struct tq_validation *validation, struct tq_error *err);
void tq_validation_free(struct tq_validation *validation);

static inline int64_t tq_validation_period_ms(const struct tq_validation *validation)
{
    return validation->fidelity->slicing.slice_ms * TQ_SLICES_A_PERIOD;
}

/* Of `count` periods together, from `first`. */
struct tq_period_gaps tq_validation_periods(const struct tq_validation *validation, size_t first,
                                            size_t count);

/* "1996-10-01 14:00"; or, with no date, the time since the scored period began. */
struct tq_figure tq_validation_time(const struct tq_validation *validation, int64_t time_ms);

/* Steps of tq_validate. Each is false without memory. */
bool tq_find_lulls(struct tq_validation *validation);
bool tq_find_hints(struct tq_validation *validation);

/* Says which users never ran more than some number of jobs, if the model lets them. */
bool tq_find_user_caps(const struct tq_fidelity *fidelity, struct tq_sentence *message);

/* Each writer but the page's returns 0, or -1 with `err` filled. */
int tq_validation_write_text(const struct tq_validation *validation, FILE *out,
                             struct tq_error *err);
int tq_validation_write_json(const struct tq_validation *validation, FILE *out,
                             struct tq_error *err);
void tq_validation_fill_page(const struct tq_validation *validation, struct tq_page *page);

#endif
