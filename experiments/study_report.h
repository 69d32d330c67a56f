/* The results of a study that has run. Each function that takes `err` returns 0, or -1 with it
 * filled. A failed write is left in the stream's error flag. */
#ifndef TQ_EXPERIMENTS_STUDY_REPORT_H
#define TQ_EXPERIMENTS_STUDY_REPORT_H

#include "experiments/provenance.h"
#include "experiments/study.h"

/* Raised only when a name changes its meaning or goes away. */
#define TQ_STUDY_FORMAT_VERSION 1

/* The tidy table: a row for each point and replicate. */
int tq_study_write_csv(const struct tq_study *study, FILE *out, struct tq_error *err);
int tq_study_write_hdf5(const struct tq_study *study, const struct tq_provenance *provenance,
                        const char *path, struct tq_error *err);

/* The name of a metric's column, which ends in its unit: "wait.p95_s". */
struct tq_sentence tq_study_metric_column(const struct tq_gauge *gauge);

int tq_study_write_text(const struct tq_study *study, FILE *out, struct tq_error *err);

/* NULL without memory. */
json_t *tq_study_json(const struct tq_study *study);

void tq_study_fill_page(const struct tq_study *study, struct tq_page *page);

/* Charts of one metric. */
void tq_study_add_charts(const struct tq_study *study, size_t gauge, struct tq_page *page);

/* What the text and the page both say, a sentence at a time. */
typedef void tq_study_listener(void *self, const char *sentence);

void tq_study_tell_answer(const struct tq_study *study, tq_study_listener *listen, void *self);
void tq_study_tell_warnings(const struct tq_study *study, tq_study_listener *listen, void *self);
void tq_study_tell_method(const struct tq_study *study, tq_study_listener *listen, void *self);

struct tq_study_excerpt {
    size_t point_count; /* the first so many */
    size_t first_gauge, gauge_count;
};

/* Means and intervals, for people. The table that has the first metric has remarks too. */
void tq_study_summarise(const struct tq_study *study, struct tq_study_excerpt excerpt,
                        struct tq_sheet *sheet);

#endif
