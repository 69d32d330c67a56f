#include "analysis/survey.h"

#include <stdlib.h>

#include "analysis/demand.h"

/* Each gives one job's value, or TQ_NO_TIME to leave the job out. */
typedef int64_t job_measure(const struct tq_trace_job *job);

static int64_t runtime_of(const struct tq_trace_job *job)
{
    return job->runtime_ms;
}

static int64_t recorded_wait_of(const struct tq_trace_job *job)
{
    return job->recorded_start_ms == TQ_NO_TIME ? TQ_NO_TIME
                                                : job->recorded_start_ms - job->submit_ms;
}

static int64_t finite_limit_of(const struct tq_trace_job *job)
{
    return job->limit_ms == TQ_UNLIMITED_MS ? TQ_NO_TIME : job->limit_ms;
}

static int64_t limit_use_of(const struct tq_trace_job *job)
{
    int64_t limit_ms = finite_limit_of(job);
    if (limit_ms == TQ_NO_TIME)
        return TQ_NO_TIME;
    return llround(TQ_LIMIT_PARTS * (double)tq_min(job->runtime_ms, limit_ms) / (double)limit_ms);
}

static struct tq_distribution measure(const struct tq_trace *trace, job_measure *value_of,
                                      int64_t *scratch)
{
    size_t count = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        scratch[count] = value_of(&trace->jobs.items[row]);
        count += scratch[count] != TQ_NO_TIME;
    }
    return tq_distribution_of(scratch, count);
}

static void survey_times(struct tq_survey *survey, int64_t *scratch)
{
    const struct tq_trace *trace = survey->trace;
    size_t count = trace->jobs.count;
    survey->first_submit_ms = count ? (double)trace->jobs.items[0].submit_ms : NAN;
    survey->last_submit_ms = count ? (double)trace->jobs.items[count - 1].submit_ms : NAN;
    survey->runtime = measure(trace, runtime_of, scratch);
    survey->recorded_wait = measure(trace, recorded_wait_of, scratch);
    survey->limit = measure(trace, finite_limit_of, scratch);
    survey->limit_use = measure(trace, limit_use_of, scratch);
    for (size_t row = 0; row < count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        survey->missing_limits += job->limit_ms == TQ_NO_TIME;
        survey->unlimited += job->limit_ms == TQ_UNLIMITED_MS;
        survey->over_limit += job->runtime_ms > tq_trace_job_limit_ms(job);
        survey->recorded_outcomes[job->recorded_outcome]++;
    }
}

static int survey_resource(struct tq_survey *survey, enum tq_resource resource,
                           const struct tq_resources *amounts, int64_t *scratch,
                           struct tq_error *err)
{
    const struct tq_trace *trace = survey->trace;
    size_t count = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        int64_t amount = scratch[count] = amounts[job->request].of[resource];
        count += amount > 0;
        survey->work[resource] += (double)amount * (double)job->runtime_ms;
    }
    survey->amount[resource] = tq_distribution_of(scratch, count);
    survey->mean_demand[resource] =
        tq_ratio(survey->work[resource], survey->last_submit_ms - survey->first_submit_ms);
    survey->load[resource] = tq_ratio(survey->mean_demand[resource],
                                      (double)tq_site_capacity(survey->site).of[resource]);
    return tq_recorded_peak(trace, amounts, resource, &survey->recorded_peak[resource], err);
}

static int survey_groups(struct tq_survey *survey, enum tq_grouping by,
                         const struct tq_resources *amounts, struct tq_error *err)
{
    const struct tq_trace *trace = survey->trace;
    const struct tq_groups *groups = survey->groups[by] =
        tq_groups_create(trace, survey->site, by, 0, err);
    if (!groups)
        return -1;
    double *work = survey->group_work[by] = calloc(groups->list.count + 1, sizeof *work);
    if (!work)
        return tq_out_of_memory(err);
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        work[groups->of_row[row]] +=
            (double)amounts[job->request].of[TQ_MILLICORES] * (double)job->runtime_ms;
    }
    return 0;
}

static int fill_survey(struct tq_survey *survey, const struct tq_resources *amounts,
                       int64_t *scratch, struct tq_error *err)
{
    survey_times(survey, scratch);
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        if (survey_resource(survey, resource, amounts, scratch, err) < 0)
            return -1;
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (survey_groups(survey, by, amounts, err) < 0)
            return -1;
    return 0;
}

struct tq_survey *tq_survey_create(const struct tq_trace *trace, const struct tq_site *site,
                                   struct tq_error *err)
{
    struct tq_survey *survey = malloc(sizeof *survey);
    struct tq_resources *amounts = tq_request_amounts(trace);
    int64_t *scratch = calloc(trace->jobs.count + 1, sizeof *scratch);
    if (survey)
        *survey = (struct tq_survey){ .trace = trace, .site = site };
    int status = survey && amounts && scratch ? fill_survey(survey, amounts, scratch, err)
                                              : tq_out_of_memory(err);
    free(scratch);
    free(amounts);
    if (status == 0)
        return survey;
    tq_survey_destroy(survey);
    return NULL;
}

void tq_survey_destroy(struct tq_survey *survey)
{
    if (!survey)
        return;
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        tq_groups_destroy(survey->groups[by]);
        free(survey->group_work[by]);
    }
    free(survey);
}
