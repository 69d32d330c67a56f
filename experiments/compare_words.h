/* The sentences and tables that a comparison's text, page and JSON share. */
#ifndef TQ_EXPERIMENTS_COMPARE_WORDS_H
#define TQ_EXPERIMENTS_COMPARE_WORDS_H

#include "experiments/compare.h"

/* One arm on one trace. */
struct tq_corner {
    const struct tq_comparison *comparison;
    size_t bout, arm;
};

static inline const struct tq_bout *tq_corner_bout(struct tq_corner corner)
{
    return &corner.comparison->bouts.items[corner.bout];
}

/* The arm's word, made safe to show. */
struct tq_figure tq_arm_title(const struct tq_comparison *comparison, size_t arm);

/* For a column on a terminal. */
struct tq_sentence tq_bout_brief_name(const struct tq_comparison *comparison,
                                      const struct tq_bout *bout);

/* What one group is called: "account", "GPU count". */
const char *tq_grouping_noun(enum tq_grouping by);

/* "+5.2%"; or, where the baseline is 0, the difference. */
struct tq_figure tq_show_contrast(const struct tq_contrast *contrast, enum tq_metric metric);

struct tq_sentence tq_verdict_sentence(const struct tq_comparison *comparison, size_t arm);

/* Each is empty if it has nothing to say. */

/* The other metrics that got worse. */
struct tq_sentence tq_worse_sentence(struct tq_corner corner);

/* The groups with that finding, led by those with most at stake. */
struct tq_sentence tq_groups_sentence(struct tq_corner corner, enum tq_finding finding);

/* How far the baseline is from what the trace records. */
struct tq_sentence tq_model_sentence(const struct tq_comparison *comparison, size_t bout);

/* How the bout's trace is drawn, at all its loads. */
struct tq_sentence tq_method_sentence(const struct tq_comparison *comparison, size_t bout);

/* How the intervals are corrected. */
struct tq_sentence tq_correction_sentence(const struct tq_comparison *comparison);

/* Each fills an empty sheet. A brief one fits a terminal. */

/* The primary gauge on each trace. */
void tq_traces_sheet(const struct tq_comparison *comparison, size_t arm, bool is_brief,
                     struct tq_sheet *sheet);

/* The primary gauge and the others; with `is_brief`, only the main ones and those that differ. */
void tq_metrics_sheet(struct tq_corner corner, bool is_brief, struct tq_sheet *sheet);

/* One condition of the gate, for one arm on one trace. The figures are of the goal's gauge, or else
 * of the verdict's. */
struct tq_gate_test {
    const struct tq_gate_rule *rule;
    struct tq_corner corner;
    enum tq_metric metric;
    double baseline, value;
    const struct tq_contrast *contrast;
    struct tq_sentence failure; /* empty if it passes */
};

/* Gives them one a call, then false. Start with `*cursor` at 0. */
bool tq_next_gate_test(const struct tq_comparison *comparison, size_t *cursor,
                       struct tq_gate_test *test);

/* Fills an empty sheet with them all. */
void tq_gate_sheet(const struct tq_comparison *comparison, bool is_brief, struct tq_sheet *sheet);

struct tq_caveat {
    const char *code; /* stable, for programs */
    struct tq_sentence message;
};

/* Gives the reasons not to take the verdicts at face value, one a call, then false. Start with
 * `*cursor` at 0. */
bool tq_next_caveat(const struct tq_comparison *comparison, size_t *cursor,
                    struct tq_caveat *caveat);

#endif
