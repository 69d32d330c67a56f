#include "analysis/score.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/demand.h"
#include "analysis/text.h"

#define NEVER_STARTED (-1)

/* Running sums over a set of jobs. */
struct tally {
    size_t outcomes[TQ_OUTCOME_COUNT];
    size_t recorded; /* started here and in the record */
    double slowdown, area, area_response;
};

struct tq_score {
    struct tq_summary summary;
    struct tq_resources *amounts; /* by request */
    int64_t *wait_ms;             /* by row; or NEVER_STARTED */
    int64_t *scratch;             /* as long */
    struct tally all;
    struct tally *of_group[TQ_GROUPING_COUNT];
    bool has_groups;
    int64_t from_ms, last_end_ms; /* the period over which use is measured */
    double held_ms[TQ_RESOURCE_COUNT];
    double area_cut;
};

/* One job's terms of the sums. */
struct terms {
    enum tq_outcome outcome;
    bool recorded;
    double slowdown, area, area_response;
};

static void tally_add(struct tally *tally, const struct terms *terms)
{
    tally->outcomes[terms->outcome]++;
    tally->recorded += terms->recorded;
    tally->slowdown += terms->slowdown;
    tally->area += terms->area;
    tally->area_response += terms->area_response;
}

static void count_use(struct tq_score *score, const struct tq_attempt *attempt)
{
    int64_t held_ms = tq_max(0, attempt->end_ms - tq_max(attempt->start_ms, score->from_ms));
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        score->held_ms[resource] += (double)attempt->held.of[resource] * (double)held_ms;
    score->last_end_ms = tq_max(score->last_end_ms, attempt->end_ms);
}

static void score_start(struct tq_score *score, const struct tq_attempt *attempt,
                        struct terms *terms)
{
    const struct tq_trace_job *job = &score->summary.trace->jobs.items[attempt->row];
    int64_t wait_ms = attempt->start_ms - job->submit_ms;
    int64_t run_ms = attempt->end_ms - attempt->start_ms;
    int64_t bound_ms = tq_max(run_ms, TQ_SLOWDOWN_TAU_MS);
    double millicores = (double)score->amounts[job->request].of[TQ_MILLICORES];
    terms->recorded = job->recorded_start_ms != TQ_NO_TIME;
    terms->slowdown = (double)tq_max(wait_ms + run_ms, bound_ms) / (double)bound_ms;
    terms->area = millicores * (double)run_ms;
    terms->area_response = terms->area * (double)(wait_ms + run_ms);
    score->area_cut += millicores * (double)(job->runtime_ms - run_ms);
    score->summary.waited += wait_ms > 0;
    score->wait_ms[attempt->row] = wait_ms;
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    struct tq_score *score = self;
    struct tq_summary *summary = &score->summary;
    bool started = attempt->start_ms != TQ_NO_TIME;
    if (started)
        count_use(score, attempt);
    if (attempt->row < summary->warmup_jobs)
        return 0;

    struct terms terms = { .outcome = attempt->outcome };
    if (started)
        score_start(score, attempt, &terms);
    else
        score->wait_ms[attempt->row] = NEVER_STARTED;
    if (attempt->outcome == TQ_OUTCOME_REJECTED)
        summary->rejections[attempt->reason]++;
    summary->missing_limits += summary->trace->jobs.items[attempt->row].limit_ms == TQ_NO_TIME;
    tally_add(&score->all, &terms);
    for (enum tq_grouping by = 0; score->has_groups && by < TQ_GROUPING_COUNT; by++)
        if (summary->by[by].groups)
            tally_add(&score->of_group[by][summary->by[by].groups->of_row[attempt->row]], &terms);
    return 0;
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

/* Rows `list[first]` to `list[first + count - 1]`; or, with no list, those rows themselves. */
struct rows {
    const uint32_t *list;
    size_t first, count;
};

enum wait_source {
    SIMULATED,
    SIMULATED_IF_RECORDED,
    RECORDED
};

static struct tq_distribution waits_of(struct tq_score *score, struct rows rows,
                                       enum wait_source source)
{
    size_t count = 0;
    for (size_t i = rows.first; i < rows.first + rows.count; i++) {
        size_t row = rows.list ? rows.list[i] : i;
        const struct tq_trace_job *job = &score->summary.trace->jobs.items[row];
        if (score->wait_ms[row] == NEVER_STARTED ||
            (source != SIMULATED && job->recorded_start_ms == TQ_NO_TIME))
            continue;
        score->scratch[count++] =
            source == RECORDED ? job->recorded_start_ms - job->submit_ms : score->wait_ms[row];
    }
    return tq_distribution_of(score->scratch, count);
}

static struct tq_metrics metrics_of(struct tq_score *score, const struct tally *tally,
                                    struct rows rows)
{
    struct tq_metrics metrics = { .jobs = rows.count, .wait = waits_of(score, rows, SIMULATED) };
    memcpy(metrics.outcomes, tally->outcomes, sizeof metrics.outcomes);
    metrics.bounded_slowdown = tq_ratio(tally->slowdown, (double)metrics.wait.count);
    metrics.area_response_ms = tq_ratio(tally->area_response, tally->area);
    metrics.core_ms = tally->area / TQ_MILLI;
    if (tally->recorded == 0)
        rows.count = 0;
    metrics.recorded_wait = waits_of(score, rows, RECORDED);
    metrics.paired_wait = tally->recorded == metrics.wait.count
                              ? metrics.wait
                              : waits_of(score, rows, SIMULATED_IF_RECORDED);
    return metrics;
}

/* Lists the rows group after group, by a counting sort, and measures each group. */
static int finish_breakdown(struct tq_score *score, enum tq_grouping by, struct tq_error *err)
{
    const struct tq_summary *summary = &score->summary;
    const struct tq_groups *groups = summary->by[by].groups;
    uint32_t *list = calloc(summary->trace->jobs.count + 1, sizeof *list);
    size_t *next = calloc(groups->list.count + 1, sizeof *next);
    int status = list && next ? 0 : tq_out_of_memory(err);
    if (status == 0) {
        for (size_t i = 0; i < groups->list.count; i++)
            next[i + 1] = next[i] + groups->list.items[i].jobs;
        for (size_t row = summary->warmup_jobs; row < summary->trace->jobs.count; row++)
            list[next[groups->of_row[row]]++] = (uint32_t)row;
        for (size_t i = 0; i < groups->list.count; i++) {
            size_t jobs = groups->list.items[i].jobs;
            summary->by[by].metrics[i] = metrics_of(score, &score->of_group[by][i],
                                                    (struct rows){ list, next[i] - jobs, jobs });
        }
    }
    free(list);
    free(next);
    return status;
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
    struct rows scored = { NULL, summary->warmup_jobs,
                           summary->trace->jobs.count - summary->warmup_jobs };
    summary->all = metrics_of(score, &score->all, scored);
    summary->work_cut = tq_ratio(score->area_cut, score->all.area + score->area_cut);
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (summary->by[by].groups && finish_breakdown(score, by, err) < 0)
            return NULL;
    return finish_resources(score, err) < 0 ? NULL : summary;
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

static int start_breakdown(struct tq_score *score, enum tq_grouping by, struct tq_error *err)
{
    struct tq_summary *summary = &score->summary;
    struct tq_breakdown *breakdown = &summary->by[by];
    breakdown->groups =
        tq_groups_create(summary->trace, &summary->config->site, by, summary->warmup_jobs, err);
    if (!breakdown->groups)
        return -1;
    breakdown->metrics = calloc(breakdown->groups->list.count + 1, sizeof *breakdown->metrics);
    score->of_group[by] = calloc(breakdown->groups->list.count + 1, sizeof(struct tally));
    score->has_groups = true;
    return breakdown->metrics && score->of_group[by] ? 0 : tq_out_of_memory(err);
}

static int start_score(struct tq_score *score, const struct tq_score_options *options,
                       struct tq_error *err)
{
    const struct tq_trace *trace = score->summary.trace;
    if (choose_period(score, err) < 0)
        return -1;
    score->amounts = tq_request_amounts(trace);
    score->wait_ms = calloc(trace->jobs.count + 1, sizeof *score->wait_ms);
    score->scratch = calloc(trace->jobs.count + 1, sizeof *score->scratch);
    if (!score->amounts || !score->wait_ms || !score->scratch)
        return tq_out_of_memory(err);
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (options->by[by] && start_breakdown(score, by, err) < 0)
            return -1;
    return 0;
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
    if (start_score(score, options, err) < 0) {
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
        free(score->of_group[by]);
    }
    free(score->amounts);
    free(score->wait_ms);
    free(score->scratch);
    free(score);
}
