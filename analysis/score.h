/* The observer that scores a replay. It needs 16 bytes a job. Groups take 32 more, 4 for each
 * grouping, 16 with GPUs, and under rules a second copy of the jobs; shares take 32. A replay that
 * is not plain takes 24 more, and 8 an attempt. */
#ifndef TQ_ANALYSIS_SCORE_H
#define TQ_ANALYSIS_SCORE_H

#include "analysis/metrics.h"

struct tq_score_options {
    int64_t warmup_ms; /* jobs submitted less than this after the first are not scored */
    bool by[TQ_GROUPING_COUNT];
    bool wants_shares; /* even where the text would show none */
    bool wants_terms;  /* for tq_score_terms */
    /* A job with no `after` and no hold of its own waits from its submission, even if the site
     * then holds it. */
    bool counts_site_holds;
    const struct tq_site *kind_site; /* by which kinds of job go; NULL for that of the replay */
};

struct tq_score;

/* Borrows `trace` and `config` for its life. Returns NULL and fills `err` on failure, as when the
 * warm-up leaves no job to score. */
struct tq_score *tq_score_create(const struct tq_trace *trace, const struct tq_config *config,
                                 const struct tq_score_options *options, struct tq_error *err);

/* Accepts NULL. */
void tq_score_destroy(struct tq_score *score);

struct tq_observer tq_score_observer(struct tq_score *score);

/* Call once, after the whole replay. The summary lasts as long as `score`. Returns NULL and fills
 * `err` on failure. */
const struct tq_summary *tq_score_finish(struct tq_score *score, struct tq_error *err);

/* After the replay: the terms of each scored job, in any order, and the waits by row. */
const struct tq_job_terms *tq_score_terms(const struct tq_score *score, size_t *count);
const struct tq_scored *tq_score_waits(const struct tq_score *score);

#endif
