/* The results of a tuning that has run. Each function that takes `err` returns 0, or -1 with it
 * filled. A failed write is left in the stream's error flag. */
#ifndef TQ_EXPERIMENTS_TUNE_REPORT_H
#define TQ_EXPERIMENTS_TUNE_REPORT_H

#include "analysis/json.h"
#include "analysis/page.h"
#include "experiments/tune.h"

int tq_tuning_write_text(const struct tq_tuning *tuning, FILE *out, struct tq_error *err);
void tq_tuning_fill_page(const struct tq_tuning *tuning, struct tq_page *page);

/* NULL without memory. */
json_t *tq_tuning_json(const struct tq_tuning *tuning);

/* A row for each setting that was tried. */
int tq_tuning_write_csv(const struct tq_tuning *tuning, FILE *out, struct tq_error *err);

/* Needs a chosen setting. */
void tq_tuning_write_site(const struct tq_tuning *tuning, FILE *out);

/* What those are made from. */

enum tq_advice {
    TQ_ADVICE_DEPLOY,
    TQ_ADVICE_KEEP, /* today's policy */
    TQ_ADVICE_NONE, /* nothing is feasible */
};

enum tq_advice tq_tuning_advice(const struct tq_tuning *tuning);

/* These are of the later period, and need a chosen setting. */
struct tq_estimate tq_tuning_later(const struct tq_tuning *tuning, bool of_chosen, size_t gauge);
bool tq_tuning_holds_later(const struct tq_tuning *tuning, bool of_chosen, size_t goal);
/* The intervals of the gauges after the objective hold together. */
struct tq_contrast tq_tuning_contrast(const struct tq_tuning *tuning, size_t gauge);

/* "feasible", "breaks-constraint", "beaten-early", "drops-jobs" or "invalid" */
const char *tq_candidate_status_name(enum tq_candidate_status status);

/* Each gives its sentences in turn, after a label that is the same for those that go together. */
typedef void tq_tuning_listener(void *self, const char *label, const char *sentence);

void tq_tuning_tell_answer(const struct tq_tuning *tuning, tq_tuning_listener *listen, void *self);
void tq_tuning_tell_warnings(const struct tq_tuning *tuning, tq_tuning_listener *listen,
                             void *self);
void tq_tuning_tell_method(const struct tq_tuning *tuning, tq_tuning_listener *listen, void *self);

/* The tables for people, each of which may be left with no rows. */
void tq_tuning_tabulate_settings(const struct tq_tuning *tuning, struct tq_sheet *sheet);
void tq_tuning_tabulate_later(const struct tq_tuning *tuning, struct tq_sheet *sheet);
void tq_tuning_tabulate_goals(const struct tq_tuning *tuning, struct tq_sheet *sheet);

/* Today's, then the `most` best that were tried. */
void tq_tuning_tabulate_candidates(const struct tq_tuning *tuning, size_t most, bool is_for_people,
                                   struct tq_sheet *sheet);

/* The chosen setting if it is not today's; if none is feasible, the nearest. May be NULL. */
const struct tq_candidate *tq_tuning_featured(const struct tq_tuning *tuning);

#endif
