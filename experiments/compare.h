/* Is an arm better than the baseline? docs/compare.md gives the rules. */
#ifndef TQ_EXPERIMENTS_COMPARE_H
#define TQ_EXPERIMENTS_COMPARE_H

#include "analysis/estimate.h"
#include "analysis/json.h"
#include "analysis/page.h"
#include "experiments/contest.h"
#include "experiments/model_error.h"

/* The groups of each sort that are compared: those with the most jobs. */
#define TQ_MOST_COMPARED_GROUPS 500

/* What `--fail-if` takes. */
struct tq_gate_rule {
    enum tq_gate_kind {
        TQ_FAIL_IF_WORSE,
        TQ_FAIL_IF_INCONCLUSIVE,
        TQ_FAIL_IF_NOT_BETTER,
        TQ_FAIL_IF_ANY_WORSE,
        TQ_FAIL_IF_GOAL, /* holds of an arm's mean */
    } kind;
    struct tq_goal goal;
    const char *text;
};

/* Borrows `text`. Returns 0, or -1 with `err` filled. */
int tq_gate_rule_parse(const char *text, struct tq_gate_rule *rule, struct tq_error *err);

struct tq_compare_options {
    TQ_ARRAY(const char *) arms; /* as tq_overlay's `word`; the first is the baseline */
    struct tq_gauge primary;
    bool by[TQ_GROUPING_COUNT];
    TQ_ARRAY(struct tq_gate_rule) gate;
    size_t replicates;
    double confidence;
    const double *loads; /* if there are several, each trace is compared at each */
    size_t load_count;
};

struct tq_gauge_range {
    size_t first, end;
};

/* The comparison on one trace, at one load. */
struct tq_bout {
    struct tq_source *source;
    bool is_further_load; /* the bout before it has the same source, and the first owns it */
    char *name;           /* the source's, with the load if there are several */
    struct tq_ensemble *ensemble;
    TQ_ARRAY(struct tq_arm *) arms;
    /* The primary one; then the `others`; then those of `groups`, which have the primary's metric
     * or, if no group has such a thing, the response time. */
    TQ_ARRAY(struct tq_gauge) gauges;
    struct tq_gauge_range others, groups[TQ_GROUPING_COUNT];
    struct tq_contrast *contrasts;     /* by arm, then by gauge */
    struct tq_model_error model_error; /* of the baseline; not known at a further load */
};

/* Under any arm. */
bool tq_bout_has_feedback(const struct tq_bout *bout);

struct tq_breach {
    size_t rule, arm;
    struct tq_sentence why;
};

/* Start from zero, but for `options`, which is borrowed. */
struct tq_comparison {
    const struct tq_compare_options *options;
    TQ_ARRAY(struct tq_bout) bouts;
    TQ_ARRAY(struct tq_contest) contests; /* for each bout */
    TQ_ARRAY(struct tq_breach) breaches;  /* of the gate */
};

void tq_comparison_free(struct tq_comparison *comparison);

/* Takes `source`, whose home is the baseline, and checks all that can be before a run. Returns 0,
 * or -1 with `err` filled. */
int tq_comparison_add(struct tq_comparison *comparison, struct tq_source *source,
                      const struct tq_config_sources *common,
                      const struct tq_ensemble_options *drawing, struct tq_error *err);

/* Returns as tq_lab_run does. */
int tq_comparison_run(struct tq_comparison *comparison, struct tq_lab *lab, struct tq_error *err);

/* The rest is for a comparison that has run. */

static inline const struct tq_contrast *tq_bout_contrast(const struct tq_bout *bout, size_t arm,
                                                         size_t gauge)
{
    return &bout->contrasts[arm * bout->gauges.count + gauge];
}

struct tq_estimate tq_comparison_level(const struct tq_comparison *comparison, size_t bout,
                                       size_t arm, size_t gauge);

/* On how many traces the arm's primary gauge has that finding. */
size_t tq_comparison_count(const struct tq_comparison *comparison, size_t arm,
                           enum tq_finding finding);

/* On all traces together. */
enum tq_finding tq_comparison_verdict(const struct tq_comparison *comparison, size_t arm);

/* Of the arms that are better, the one with the best mean change; 0 if there is none. */
size_t tq_comparison_best(const struct tq_comparison *comparison);

/* Fills `breaches`. False without memory. */
bool tq_comparison_test_gate(struct tq_comparison *comparison);

/* Writers, which take a comparison. Those that give a number return 0, or -1 with `err` filled. */
int tq_comparison_write_text(const void *self, FILE *out, struct tq_error *err);
int tq_comparison_write_replicates(const void *self, FILE *out, struct tq_error *err);
int tq_comparison_write_contrasts(const void *self, FILE *out, struct tq_error *err);
json_t *tq_comparison_json(const void *self);
void tq_comparison_fill_page(const void *self, struct tq_page *page);

#endif
