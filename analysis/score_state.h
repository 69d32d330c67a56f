/* What the observers of plain replays (score.c) and of others (score_courses.c) have in common. */
#ifndef TQ_ANALYSIS_SCORE_STATE_H
#define TQ_ANALYSIS_SCORE_STATE_H

#include "analysis/metrics.h"
#include "analysis/ruled.h"
#include "analysis/score.h"
#include "core/base/seldom.h"
#include "sim/speeds.h"

struct tq_score {
    struct tq_summary summary;
    struct tq_score_options options;
    struct tq_resources *amounts; /* by request */
    struct tq_speeds speeds;
    struct tq_scored scored;
    bool *is_unscored; /* by row; only for a record */
    struct tq_sums all;
    /* Only where there are groups, which a route can settle as late as a job's attempt: */
    TQ_ARRAY(struct tq_job_terms) terms;
    struct tq_ruled ruled;        /* where there are rules too, or the replay is not plain */
    struct tq_division *division; /* only if it will be shown */
    int64_t from_ms, last_end_ms; /* the period over which use is measured */
    double held_ms[TQ_RESOURCE_COUNT];
    int64_t last_submit_ms;
    double tail_ms[TQ_RESOURCE_COUNT]; /* the part of `held_ms` after that */
    double recorded_area, area_cut;
    struct tq_fleet *fleet;
    struct tq_course_score *courses; /* only where the replay is not plain */
};

/* Sets `courses`, which is to be destroyed even if it fails. Returns 0, or -1 with `err` filled. */
int tq_course_score_start(struct tq_score *score, struct tq_error *err);

void tq_course_score_finish(struct tq_score *score);

/* Accepts NULL. */
void tq_course_score_destroy(struct tq_course_score *courses);

struct tq_observer tq_course_score_observer(struct tq_score *score);

void tq_score_tail(struct tq_score *score, const struct tq_resources *held, int64_t from_ms,
                   int64_t to_ms);

/* Only where `scored` has `gpu_work`. The attempt lost `lost_ms` of `worked_ms`. */
void tq_score_gpu_work(struct tq_score *score, const struct tq_attempt *attempt, int64_t worked_ms,
                       int64_t lost_ms);

/* So much was held between those times. Returns how much of that time counts. */
static inline int64_t tq_score_use(struct tq_score *score, const struct tq_resources *held,
                                   int64_t from_ms, int64_t to_ms)
{
    int64_t held_ms = tq_max(0, to_ms - tq_max(from_ms, score->from_ms));
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        score->held_ms[resource] += (double)held->of[resource] * (double)held_ms;
    score->last_end_ms = tq_max(score->last_end_ms, to_ms);
    if (TQ_SELDOM(to_ms > score->last_submit_ms))
        tq_score_tail(score, held, from_ms, to_ms);
    return held_ms;
}

/* What the warnings of rules need to know of any attempt. */
static inline void tq_score_terms_given(struct tq_summary *summary,
                                        const struct tq_attempt *attempt)
{
    for (int c = 0; TQ_SELDOM(attempt->credentials) && c < TQ_CREDENTIAL_COUNT; c++)
        summary->any_job_has[c] |= *attempt->credentials->of[c] != '\0';
    if (attempt->start_ms != TQ_NO_TIME)
        summary->horizon_ms = tq_max(summary->horizon_ms, attempt->start_ms + attempt->limit_ms);
}

/* What a summary counts of a history, from the first attempt of any job. */
static inline void tq_score_history(struct tq_summary *summary, const struct tq_attempt *attempt)
{
    const struct tq_trace *trace = summary->trace;
    if (!TQ_SELDOM(tq_trace_has_history(trace)) || attempt->number > 1 || attempt->task ||
        attempt->instance)
        return;
    summary->waived[attempt->waived] += attempt->waived != 0;
    summary->displaced_jobs += tq_job_ran_ms(trace, &trace->jobs.items[attempt->row]) > 0 &&
                               attempt->start_ms != trace->true_start_ms;
}

/* How long the job's run time takes on the attempt's nodes. */
static inline int64_t tq_score_needed_ms(const struct tq_score *score,
                                         const struct tq_trace_job *job,
                                         const struct tq_attempt *attempt)
{
    return score->speeds.by_node
               ? tq_speeds_runtime_ms(&score->speeds, job, attempt->runs, attempt->run_count)
               : job->runtime_ms;
}

static inline void tq_score_prediction(struct tq_summary *summary, const struct tq_attempt *attempt)
{
    int64_t predicted_ms = tq_attempt_predicted_ms(summary->config, attempt);
    if (predicted_ms == TQ_NO_TIME)
        return;
    double error_ms = (double)(predicted_ms - tq_attempt_worked_ms(attempt));
    summary->predictions.jobs++;
    summary->predictions.outlived += error_ms < 0;
    summary->predictions.error_ms += error_ms;
    summary->predictions.absolute_error_ms += fabs(error_ms);
}

/* Of a job that started, and whose terms have their area. */
static inline void tq_score_times(struct tq_score *score, struct tq_job_terms *terms,
                                  int64_t wait_ms, int64_t run_ms, int64_t response_ms)
{
    int64_t bound_ms = tq_max(run_ms, TQ_SLOWDOWN_TAU_MS);
    terms->slowdown = (double)tq_max(response_ms, bound_ms) / (double)bound_ms;
    terms->area_response = terms->area * (double)response_ms;
    score->summary.waited += wait_ms > 0;
    score->scored.wait_ms[terms->row] = wait_ms;
}

static inline void tq_score_add_job(struct tq_score *score, const struct tq_job_terms *terms)
{
    tq_sums_add(&score->all, terms);
    if (TQ_SELDOM(score->terms.count < score->terms.room))
        score->terms.items[score->terms.count++] = *terms;
}

#endif
