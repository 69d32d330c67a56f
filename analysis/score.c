#include "analysis/score.h"

#include <stdlib.h>

#include "analysis/demand.h"
#include "analysis/instance.h"
#include "analysis/score_state.h"
#include "analysis/text.h"
#include "workloads/huge_pages.h"

/* A queue's default may have replaced the trace's. */
static int64_t millicores_asked(const struct tq_score *score, const struct tq_trace_job *job,
                                const struct tq_attempt *attempt)
{
    return TQ_SELDOM(attempt->credentials) ? tq_attempt_millicores(attempt)
                                           : score->amounts[job->request].of[TQ_MILLICORES];
}

/* The part of its work that a job had left, whatever the speed of its nodes. */
static double part_cut(const struct tq_score *score, const struct tq_trace_job *job,
                       const struct tq_attempt *attempt)
{
    int64_t needed_ms = tq_score_needed_ms(score, job, attempt);
    return (double)(needed_ms - (attempt->end_ms - attempt->start_ms)) / (double)needed_ms;
}

void tq_score_tail(struct tq_score *score, const struct tq_resources *held, int64_t from_ms,
                   int64_t to_ms)
{
    double held_ms = (double)(to_ms - tq_max(from_ms, score->last_submit_ms));
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        score->tail_ms[resource] += (double)held->of[resource] * held_ms;
}

void tq_score_gpu_work(struct tq_score *score, const struct tq_attempt *attempt, int64_t worked_ms,
                       int64_t lost_ms)
{
    struct tq_gpu_work *work = &score->scored.gpu_work[attempt->row];
    double gpus = (double)attempt->held.of[TQ_MILLIGPUS] / TQ_MILLI;
    work->useful_ms += gpus * (double)(worked_ms - lost_ms);
    work->lost_ms += gpus * (double)lost_ms;
}

static void score_start(struct tq_score *score, const struct tq_trace_job *job,
                        const struct tq_attempt *attempt, struct tq_job_terms *terms)
{
    int64_t wait_ms = attempt->start_ms - attempt->eligible_ms;
    int64_t run_ms = attempt->end_ms - attempt->start_ms;
    double millicores = (double)millicores_asked(score, job, attempt);
    double recorded_area = millicores * (double)job->runtime_ms;
    terms->recorded = job->recorded_start_ms != TQ_NO_TIME;
    terms->area = millicores * (double)run_ms;
    tq_score_times(score, terms, wait_ms, run_ms, wait_ms + run_ms);
    score->recorded_area += recorded_area;
    if (attempt->outcome == TQ_OUTCOME_TIMEOUT)
        score->area_cut += recorded_area * part_cut(score, job, attempt);
    if (TQ_SELDOM(attempt->credentials))
        tq_score_prediction(&score->summary, attempt);
    if (TQ_SELDOM(score->scored.gpu_work))
        tq_score_gpu_work(score, attempt, run_ms,
                          attempt->outcome == TQ_OUTCOME_COMPLETED ? 0 : run_ms);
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
    if (TQ_SELDOM(attempt->outcome == TQ_OUTCOME_REJECTED))
        summary->rejections[attempt->reason]++;
    summary->missing_limits += tq_attempt_lacks_limit(job, attempt);
    tq_score_add_job(score, &terms);
}

/* The rows of a history do not enter the queue in their order, as whole spells would have to. False
 * without memory. */
static bool divide(struct tq_score *score, const struct tq_attempt *attempt)
{
    const struct tq_trace *trace = score->summary.trace;
    if (!tq_trace_has_history(trace))
        return tq_division_see(score->division, attempt);
    return tq_job_extent(trace, &trace->jobs.items[attempt->row]) == TQ_RECORD_WITHDRAWN ||
           (tq_division_see_stint(score->division, attempt, attempt->start_ms, attempt->end_ms,
                                  &attempt->held) &&
            (attempt->eligible_ms == attempt->start_ms ||
             tq_division_see_stint(score->division, attempt, attempt->eligible_ms, attempt->end_ms,
                                   &(struct tq_resources){ { 0 } })));
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_score *score = self;
    struct tq_summary *summary = &score->summary;
    if (tq_summary_scores(summary, attempt->row))
        score_job(score, attempt);
    tq_score_terms_given(summary, attempt);
    tq_score_history(summary, attempt);
    if (attempt->start_ms != TQ_NO_TIME) {
        tq_score_use(score, &attempt->held, attempt->start_ms, attempt->end_ms);
        if (TQ_SELDOM(score->division) && !divide(score, attempt))
            return tq_out_of_memory(err);
    }
    return TQ_SELDOM(score->ruled.trace) ? tq_ruled_add_job(&score->ruled, attempt, err) : 0;
}

/* Where nodes draw power, it matters which of them a job held. */
static int metered_attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_score *score = self;
    if (attempt->start_ms != TQ_NO_TIME && attempt->end_ms > score->from_ms)
        tq_fleet_hold(score->fleet, attempt,
                      attempt->end_ms - tq_max(attempt->start_ms, score->from_ms));
    return attempt_ended(self, attempt, err);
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
    struct tq_observer observer = { .self = score, .attempt_ended = attempt_ended };
    if (score->courses)
        observer = tq_course_score_observer(score);
    else if (tq_site_has_watts(&score->summary.config->site))
        observer.attempt_ended = metered_attempt_ended;
    observer.instant_ended = instant_ended;
    return observer;
}

static int finish_breakdown(struct tq_score *score, enum tq_grouping by, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    struct tq_breakdown *breakdown = &summary->by[by];
    breakdown->groups = tq_groups_create_without(
        score->ruled.trace ? score->ruled.trace : summary->trace,
        score->options.kind_site ? score->options.kind_site : &summary->config->site, by,
        summary->first_row, score->is_unscored, err);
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
        double capacity_ms = score->courses ? tq_fleet_capacity_ms(score->fleet, resource)
                                            : (double)capacity.of[resource] * summary->makespan_ms;
        summary->use[resource] = tq_ratio(score->held_ms[resource], capacity_ms);
        summary->allocated[resource] =
            tq_ratio(score->held_ms[resource] - score->tail_ms[resource],
                     (double)capacity.of[resource] * summary->arrivals_ms);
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
    if (score->courses)
        tq_course_score_finish(score);
    if (score->courses || summary->trace->is_record)
        summary->held = tq_held_times(&score->scored);
    if (score->fleet)
        tq_fleet_finish(score->fleet, score->last_end_ms);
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

const struct tq_job_terms *tq_score_terms(const struct tq_score *score, size_t *count)
{
    *count = score->terms.count;
    return score->terms.items;
}

const struct tq_scored *tq_score_waits(const struct tq_score *score)
{
    return &score->scored;
}

static int choose_period(struct tq_score *score, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    const struct tq_trace_job *jobs = summary->trace->jobs.items;
    score->last_end_ms = TQ_NO_TIME;
    if (summary->trace->jobs.count == 0)
        return 0;
    int64_t first_ms = tq_trace_scored_from_ms(summary->trace, 0);
    int64_t last_ms = tq_max(first_ms, jobs[summary->trace->jobs.count - 1].submit_ms);
    if (summary->warmup_ms > last_ms - first_ms)
        return tq_bad_input(err, "the warm-up leaves no job to score: all are submitted within %s",
                            tq_show_duration((double)(last_ms - first_ms)).text);
    summary->from_ms = score->from_ms = first_ms + summary->warmup_ms;
    score->last_submit_ms = last_ms;
    summary->arrivals_ms = (double)(last_ms - score->from_ms);
    while (summary->first_row < summary->trace->jobs.count &&
           jobs[summary->first_row].submit_ms < score->from_ms)
        summary->first_row++;
    summary->backlog = tq_backlog_over(first_ms, last_ms);
    return 0;
}

/* Each is false without memory. */

static bool mark_unscored(struct tq_score *score)
{
    struct tq_summary *summary = &score->summary;
    const struct tq_trace *trace = summary->trace;
    if (trace->is_record && !(score->is_unscored = calloc(trace->jobs.count + 1, sizeof(bool))))
        return false;
    for (size_t row = 0; row < (trace->is_record ? trace->jobs.count : summary->first_row); row++) {
        enum tq_job_scoring scoring =
            tq_job_scoring(trace, &trace->jobs.items[row], score->from_ms);
        if (scoring == TQ_SCORED)
            continue;
        summary->unscored[scoring]++;
        score->scored.wait_ms[row] = TQ_NEVER_STARTED;
        if (score->is_unscored)
            score->is_unscored[row] = true;
    }
    summary->warmup_jobs = summary->unscored[TQ_UNSCORED_WARMUP];
    return true;
}

static bool start_terms(struct tq_score *score)
{
    size_t count = score->summary.trace->jobs.count;
    if (tq_site_capacity(&score->summary.config->site).of[TQ_MILLIGPUS] > 0 &&
        !(score->scored.gpu_work = calloc(count + 1, sizeof *score->scored.gpu_work)))
        return false;
    return TQ_RESERVE(score->terms, count);
}

static bool start_groups(struct tq_score *score, bool is_plain)
{
    const struct tq_summary *summary = &score->summary;
    bool has_groups = false;
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        has_groups |= score->options.by[by];
    const struct tq_rules *rules = summary->config->policy.rules;
    if (!rules && !is_plain)
        rules = &summary->config->rules;
    if ((has_groups || score->options.wants_terms) && !start_terms(score))
        return false;
    return !has_groups || !rules || tq_ruled_init(&score->ruled, summary->trace, rules);
}

static bool start_fleet(struct tq_score *score, bool is_plain)
{
    const struct tq_site *site = &score->summary.config->site;
    if (is_plain && !tq_site_has_costs(site) && !tq_site_has_watts(site))
        return true;
    score->summary.fleet = score->fleet = tq_fleet_create(site, score->from_ms);
    return score->fleet;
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
        .first_row = score->summary.first_row,
        .wait_ms = tq_huge_calloc_aligned(trace->jobs.count + 1, sizeof(int64_t)),
        .scratch = tq_huge_calloc_aligned(trace->jobs.count + 1, sizeof(int64_t)),
    };
    bool is_plain = tq_replay_is_plain(trace, score->summary.config);
    bool is_ready =
        score->amounts && score->scored.wait_ms && score->scored.scratch && mark_unscored(score) &&
        tq_speeds_init(&score->speeds, &score->summary.config->site, trace) &&
        start_groups(score, is_plain) && start_fleet(score, is_plain) && start_division(score);
    if (!is_ready)
        return tq_out_of_memory(err);
    return is_plain ? 0 : tq_course_score_start(score, err);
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
    free(score->is_unscored);
    tq_speeds_free(&score->speeds);
    free(score->scored.wait_ms);
    free(score->scored.scratch);
    free(score->scored.extras);
    free(score->scored.gpu_work);
    tq_course_score_destroy(score->courses);
    tq_fleet_destroy(score->fleet);
    tq_refusals_free(&score->summary.refusals);
    free(score->terms.items);
    tq_ruled_free(&score->ruled);
    tq_division_destroy(score->division);
    free(score);
}
