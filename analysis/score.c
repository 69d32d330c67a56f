#include "analysis/score.h"

#include <stdlib.h>

#include "analysis/demand.h"
#include "analysis/metrics.h"
#include "analysis/ruled.h"
#include "analysis/text.h"
#include "sim/speeds.h"

struct tq_score {
    struct tq_summary summary;
    struct tq_score_options options;
    struct tq_resources *amounts; /* by request */
    struct tq_speeds speeds;
    struct tq_scored scored;
    struct tq_sums all;
    /* Only where there are groups, which a route can settle as late as a job's attempt: */
    TQ_ARRAY(struct tq_job_terms) terms;
    struct tq_ruled ruled;        /* where there are rules too */
    struct tq_division *division; /* only if it will be shown */
    int64_t from_ms, last_end_ms; /* the period over which use is measured */
    double held_ms[TQ_RESOURCE_COUNT];
    double recorded_area, area_cut;
};

static void count_use(struct tq_score *score, const struct tq_attempt *attempt)
{
    int64_t held_ms = tq_max(0, attempt->end_ms - tq_max(attempt->start_ms, score->from_ms));
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        score->held_ms[resource] += (double)attempt->held.of[resource] * (double)held_ms;
    score->last_end_ms = tq_max(score->last_end_ms, attempt->end_ms);
}

/* A queue's default may have replaced the trace's. */
static int64_t millicores_asked(const struct tq_score *score, const struct tq_trace_job *job,
                                const struct tq_attempt *attempt)
{
    if (!attempt->credentials)
        return score->amounts[job->request].of[TQ_MILLICORES];
    int64_t millicores = 0;
    for (size_t i = 0; i < attempt->run_count; i++)
        millicores += attempt->runs[i].vnodes * attempt->runs[i].vnode_millicores;
    return millicores;
}

/* The part of its work that a job had left, whatever the speed of its nodes. */
static double part_cut(const struct tq_score *score, const struct tq_trace_job *job,
                       const struct tq_attempt *attempt)
{
    int64_t needed_ms =
        score->speeds.by_node
            ? tq_speeds_runtime_ms(&score->speeds, job, attempt->runs, attempt->run_count)
            : job->runtime_ms;
    return (double)(needed_ms - (attempt->end_ms - attempt->start_ms)) / (double)needed_ms;
}

static void score_prediction(struct tq_summary *summary, const struct tq_attempt *attempt)
{
    int64_t predicted_ms = tq_attempt_predicted_ms(summary->config, attempt);
    if (predicted_ms == TQ_NO_TIME)
        return;
    double error_ms = (double)(predicted_ms - (attempt->end_ms - attempt->start_ms));
    summary->predictions.jobs++;
    summary->predictions.outlived += error_ms < 0;
    summary->predictions.error_ms += error_ms;
    summary->predictions.absolute_error_ms += fabs(error_ms);
}

static void score_start(struct tq_score *score, const struct tq_trace_job *job,
                        const struct tq_attempt *attempt, struct tq_job_terms *terms)
{
    int64_t wait_ms = attempt->start_ms - job->submit_ms;
    int64_t run_ms = attempt->end_ms - attempt->start_ms;
    int64_t bound_ms = tq_max(run_ms, TQ_SLOWDOWN_TAU_MS);
    double millicores = (double)millicores_asked(score, job, attempt);
    double recorded_area = millicores * (double)job->runtime_ms;
    terms->recorded = job->recorded_start_ms != TQ_NO_TIME;
    terms->slowdown = (double)tq_max(wait_ms + run_ms, bound_ms) / (double)bound_ms;
    terms->area = millicores * (double)run_ms;
    terms->area_response = terms->area * (double)(wait_ms + run_ms);
    score->recorded_area += recorded_area;
    if (attempt->outcome == TQ_OUTCOME_TIMEOUT)
        score->area_cut += recorded_area * part_cut(score, job, attempt);
    score->summary.waited += wait_ms > 0;
    score->scored.wait_ms[attempt->row] = wait_ms;
    if (attempt->credentials)
        score_prediction(&score->summary, attempt);
}

static void score_job(struct tq_score *score, const struct tq_attempt *attempt)
{
    struct tq_summary *summary = &score->summary;
    const struct tq_trace_job *job = &summary->trace->jobs.items[attempt->row];
    struct tq_job_terms terms = { .row = (uint32_t)attempt->row,
                                  .outcome = (uint8_t)attempt->outcome };
    if (attempt->start_ms != TQ_NO_TIME)
        score_start(score, job, attempt, &terms);
    else
        score->scored.wait_ms[attempt->row] = TQ_NEVER_STARTED;
    if (attempt->outcome == TQ_OUTCOME_REJECTED)
        summary->rejections[attempt->reason]++;
    summary->missing_limits += tq_attempt_lacks_limit(job, attempt);
    tq_sums_add(&score->all, &terms);
    if (score->terms.count < score->terms.room)
        score->terms.items[score->terms.count++] = terms;
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_score *score = self;
    struct tq_summary *summary = &score->summary;
    if (attempt->row >= summary->warmup_jobs)
        score_job(score, attempt);
    for (int c = 0; attempt->credentials && c < TQ_CREDENTIAL_COUNT; c++)
        summary->any_job_has[c] |= *attempt->credentials->of[c] != '\0';
    if (attempt->start_ms != TQ_NO_TIME) {
        count_use(score, attempt);
        summary->horizon_ms = tq_max(summary->horizon_ms, attempt->start_ms + attempt->limit_ms);
        if (score->division && !tq_division_see(score->division, attempt))
            return tq_out_of_memory(err);
    }
    return score->ruled.trace ? tq_ruled_add_job(&score->ruled, attempt, err) : 0;
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct tq_score *score = self;
    tq_backlog_see(&score->summary.backlog, sample->time_ms, sample->waiting);
    return 0;
}

struct tq_observer tq_score_observer(struct tq_score *score)
{
    return (struct tq_observer){ score, attempt_ended, instant_ended };
}

static int finish_breakdown(struct tq_score *score, enum tq_grouping by, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    struct tq_breakdown *breakdown = &summary->by[by];
    breakdown->groups = tq_groups_create(score->ruled.trace ? score->ruled.trace : summary->trace,
                                         &summary->config->site, by, summary->warmup_jobs, err);
    if (!breakdown->groups)
        return -1;
    breakdown->metrics = tq_metrics_by_group(&score->scored, score->terms.items, breakdown->groups);
    return breakdown->metrics ? 0 : tq_out_of_memory(err);
}

static int finish_fairness(struct tq_score *score, struct tq_error *err)
{
    const struct tq_scored *scored = &score->scored;
    score->summary.division = score->division;
    bool is_done = tq_user_waits_of(scored->trace, scored->wait_ms, scored->first_row,
                                    scored->scratch, &score->summary.user_waits) &&
                   (!score->division || tq_division_finish(score->division));
    return is_done ? 0 : tq_out_of_memory(err);
}

static int finish_resources(struct tq_score *score, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    struct tq_resources capacity = tq_site_capacity(&summary->config->site);
    summary->makespan_ms =
        score->last_end_ms >= score->from_ms ? (double)(score->last_end_ms - score->from_ms) : NAN;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        summary->use[resource] = tq_ratio(score->held_ms[resource],
                                          (double)capacity.of[resource] * summary->makespan_ms);
        summary->recorded_peak[resource] = NAN;
        if (score->all.recorded > 0 && capacity.of[resource] > 0 &&
            tq_recorded_peak(summary->trace, score->amounts, resource,
                             &summary->recorded_peak[resource], err) < 0)
            return -1;
    }
    return 0;
}

const struct tq_summary *tq_score_finish(struct tq_score *score, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    summary->all = tq_metrics_of_all(&score->scored, &score->all);
    summary->work_cut = tq_ratio(score->area_cut, score->recorded_area);
    summary->horizon_ms = tq_max(summary->horizon_ms, score->last_end_ms);
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (score->options.by[by] && finish_breakdown(score, by, err) < 0)
            return NULL;
    if (!tq_strangers_find(&summary->config->rules, summary->trace, &summary->strangers)) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    return finish_fairness(score, err) < 0 || finish_resources(score, err) < 0 ? NULL : summary;
}

static int choose_period(struct tq_score *score, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    const struct tq_trace_job *jobs = summary->trace->jobs.items;
    score->last_end_ms = TQ_NO_TIME;
    if (summary->trace->jobs.count == 0)
        return 0;
    int64_t first_ms = jobs[0].submit_ms, last_ms = jobs[summary->trace->jobs.count - 1].submit_ms;
    if (summary->warmup_ms > last_ms - first_ms)
        return tq_bad_input(err, "the warm-up leaves no job to score: all are submitted within %s",
                            tq_show_duration((double)(last_ms - first_ms)).text);
    score->from_ms = first_ms + summary->warmup_ms;
    while (jobs[summary->warmup_jobs].submit_ms < score->from_ms)
        summary->warmup_jobs++;
    summary->backlog = tq_backlog_over(first_ms, last_ms);
    return 0;
}

/* Each is false without memory. */

static bool start_groups(struct tq_score *score)
{
    const struct tq_summary *summary = &score->summary;
    bool has_groups = false;
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        has_groups |= score->options.by[by];
    const struct tq_rules *rules = summary->config->policy.rules;
    return !has_groups || (TQ_RESERVE(score->terms, summary->trace->jobs.count) &&
                           (!rules || tq_ruled_init(&score->ruled, summary->trace, rules)));
}

static bool start_division(struct tq_score *score)
{
    const struct tq_score_options *options = &score->options;
    const struct tq_rules *rules = &score->summary.config->rules;
    if (!options->wants_shares && !options->by[TQ_BY_USER] && !options->by[TQ_BY_ACCOUNT] &&
        !tq_rules_divide_usage(rules))
        return true;
    score->division = tq_division_create(score->summary.trace, rules, score->from_ms);
    return score->division;
}

static int start_score(struct tq_score *score, struct tq_error *err)
{
    const struct tq_trace *trace = score->summary.trace;
    if (choose_period(score, err) < 0)
        return -1;
    score->amounts = tq_request_amounts(trace);
    score->scored = (struct tq_scored){
        .trace = trace,
        .first_row = score->summary.warmup_jobs,
        .wait_ms = calloc(trace->jobs.count + 1, sizeof(int64_t)),
        .scratch = calloc(trace->jobs.count + 1, sizeof(int64_t)),
    };
    bool is_ready = score->amounts && score->scored.wait_ms && score->scored.scratch &&
                    tq_speeds_init(&score->speeds, &score->summary.config->site, trace) &&
                    start_groups(score) && start_division(score);
    return is_ready ? 0 : tq_out_of_memory(err);
}

struct tq_score *tq_score_create(const struct tq_trace *trace, const struct tq_config *config,
                                 const struct tq_score_options *options, struct tq_error *err)
{
    struct tq_score *score = calloc(1, sizeof *score);
    if (!score) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    score->summary =
        (struct tq_summary){ .trace = trace, .config = config, .warmup_ms = options->warmup_ms };
    score->options = *options;
    if (start_score(score, err) < 0) {
        tq_score_destroy(score);
        return NULL;
    }
    return score;
}

void tq_score_destroy(struct tq_score *score)
{
    if (!score)
        return;
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        tq_groups_destroy(score->summary.by[by].groups);
        free(score->summary.by[by].metrics);
    }
    free(score->amounts);
    tq_speeds_free(&score->speeds);
    free(score->scored.wait_ms);
    free(score->scored.scratch);
    free(score->terms.items);
    tq_ruled_free(&score->ruled);
    tq_division_destroy(score->division);
    free(score);
}
