#include "analysis/survey.h"

#include <stdlib.h>

#include "analysis/demand.h"
#include "analysis/survey_tasks.h"
#include "workloads/history.h"
#include "workloads/huge_pages.h"

/* A pass over a large trace is mostly a wait for memory, so each measures several things. */
#define COLUMN_COUNT TQ_RESOURCE_COUNT

/* Has room for a value of each task. */
struct column {
    int64_t *values;
    size_t count;
};

static void add_value(struct column *column, int64_t value)
{
    column->values[column->count++] = value;
}

/* Empties the column. */
static struct tq_distribution take_distribution(struct column *column)
{
    struct tq_distribution distribution = tq_distribution_of(column->values, column->count);
    column->count = 0;
    return distribution;
}

static int64_t limit_use_of(const struct tq_surveyed_task *task)
{
    return llround(TQ_LIMIT_PARTS * (double)tq_min(task->runtime_ms, task->limit_ms) /
                   (double)task->limit_ms);
}

static void count_task(struct tq_survey *survey, const struct tq_surveyed_task *task)
{
    survey->tasks++;
    survey->instances += (size_t)task->instances;
    survey->missing_limits += task->limit_ms == TQ_NO_TIME;
    survey->unlimited += task->limit_ms == TQ_UNLIMITED_MS;
    survey->over_limit += task->limit_ms != TQ_NO_TIME && task->runtime_ms > task->limit_ms;
}

static void survey_tasks(struct tq_survey *survey, struct column columns[COLUMN_COUNT])
{
    struct column *runtimes = &columns[0], *limits = &columns[1], *uses = &columns[2];
    for (struct tq_surveyed_task task = { 0 }; tq_survey_next_task(survey, &task);) {
        if (task.instances == 0)
            continue;
        count_task(survey, &task);
        if (task.runtime_ms != TQ_NO_TIME)
            add_value(runtimes, task.runtime_ms);
        if (task.limit_ms != TQ_NO_TIME && task.limit_ms != TQ_UNLIMITED_MS) {
            add_value(limits, task.limit_ms);
            add_value(uses, limit_use_of(&task));
        }
    }
    survey->runtime = take_distribution(runtimes);
    survey->limit = take_distribution(limits);
    survey->limit_use = take_distribution(uses);
}

static void survey_jobs(struct tq_survey *survey, struct column *waits)
{
    const struct tq_trace *trace = survey->trace;
    size_t count = trace->jobs.count;
    survey->first_submit_ms = count ? (double)trace->jobs.items[0].submit_ms : NAN;
    survey->last_submit_ms = count ? (double)trace->jobs.items[count - 1].submit_ms : NAN;
    for (size_t row = 0; row < count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        if (job->recorded_start_ms != TQ_NO_TIME)
            add_value(waits, tq_job_recorded_wait_ms(trace, job));
        survey->recorded_outcomes[job->recorded_outcome]++;
    }
    survey->recorded_wait = take_distribution(waits);
}

static void add_work(struct tq_survey *survey, const struct tq_surveyed_task *task,
                     struct column amounts[TQ_RESOURCE_COUNT])
{
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        int64_t amount = tq_request_amount(&task->request, resource);
        if (task->instances > 0 && amount > 0)
            add_value(&amounts[resource], amount);
        survey->work[resource] += tq_surveyed_work(task, resource);
    }
    double core_work = tq_surveyed_work(task, TQ_MILLICORES);
    for (enum tq_grouping by = 0; by < TQ_SURVEYED_GROUPINGS; by++)
        survey->group_work[by][survey->groups[by]->of_row[task->row]] += core_work;
}

/* Needs the groups, and the span of submissions. */
static void survey_work(struct tq_survey *survey, struct column amounts[TQ_RESOURCE_COUNT])
{
    for (struct tq_surveyed_task task = { 0 }; tq_survey_next_task(survey, &task);)
        add_work(survey, &task, amounts);
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        survey->amount[resource] = take_distribution(&amounts[resource]);
        survey->mean_demand[resource] =
            tq_ratio(survey->work[resource], survey->last_submit_ms - survey->first_submit_ms);
        survey->load[resource] = tq_ratio(survey->mean_demand[resource],
                                          (double)tq_site_capacity(survey->site).of[resource]);
    }
}

static int create_groups(struct tq_survey *survey, struct tq_error *err)
{
    for (enum tq_grouping by = 0; by < TQ_SURVEYED_GROUPINGS; by++) {
        survey->groups[by] = tq_groups_create(survey->trace, survey->site, by, 0, err);
        if (!survey->groups[by])
            return -1;
        survey->group_work[by] = calloc(survey->groups[by]->list.count + 1, sizeof(double));
        if (!survey->group_work[by])
            return tq_out_of_memory(err);
    }
    return 0;
}

/* The record is of what the trace says, whatever the defaults. */
static int survey_record(struct tq_survey *survey, struct tq_error *err)
{
    struct tq_resources *amounts = tq_request_amounts(survey->source);
    int status = amounts ? 0 : tq_out_of_memory(err);
    for (enum tq_resource resource = 0; status == 0 && resource < TQ_RESOURCE_COUNT; resource++)
        status = tq_recorded_peak(survey->source, amounts, resource,
                                  &survey->recorded_peak[resource], err);
    free(amounts);
    return status;
}

static int fill_survey(struct tq_survey *survey, struct tq_error *err)
{
    if (!tq_find_flurries(survey->source, &survey->flurries))
        return tq_out_of_memory(err);
    if (survey_record(survey, err) < 0 || create_groups(survey, err) < 0)
        return -1;
    size_t room = tq_survey_count_tasks(survey) + 1;
    int64_t *values = tq_huge_calloc(room, COLUMN_COUNT * sizeof *values);
    if (!values)
        return tq_out_of_memory(err);
    struct column columns[COLUMN_COUNT];
    for (size_t at = 0; at < COLUMN_COUNT; at++)
        columns[at] = (struct column){ values + at * room, 0 };
    survey_tasks(survey, columns);
    survey_jobs(survey, columns);
    survey_work(survey, columns);
    free(values);
    return 0;
}

static int apply_defaults(struct tq_survey *survey, const struct tq_config *config,
                          struct tq_error *err)
{
    const struct tq_trace *source = survey->source;
    if (!tq_ruled_init(&survey->ruled, source, &config->rules))
        return tq_out_of_memory(err);
    if (tq_ruled_add_all(&survey->ruled, config, err) < 0)
        return -1;
    const struct tq_trace *trace = survey->trace = survey->ruled.trace;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *given = &source->jobs.items[row], *job = &trace->jobs.items[row];
        const struct tq_request *before = &source->requests.items[given->request];
        const struct tq_request *after = &trace->requests.items[job->request];
        survey->default_limits += job->limit_ms != given->limit_ms;
        survey->default_cores += after->each.of[TQ_MILLICORES] != before->each.of[TQ_MILLICORES];
        survey->default_memory +=
            tq_request_amount(after, TQ_MEMORY_MIB) != tq_request_amount(before, TQ_MEMORY_MIB);
    }
    return 0;
}

/* `config` is NULL where no defaults apply. */
static struct tq_survey *create(const struct tq_trace *trace, const struct tq_site *site,
                                const struct tq_config *config, struct tq_error *err)
{
    struct tq_survey *survey = malloc(sizeof *survey);
    if (!survey) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *survey = (struct tq_survey){ .trace = trace, .site = site, .source = trace };
    if ((!config || apply_defaults(survey, config, err) == 0) && fill_survey(survey, err) == 0)
        return survey;
    tq_survey_destroy(survey);
    return NULL;
}

struct tq_survey *tq_survey_create_under(const struct tq_trace *trace,
                                         const struct tq_config *config, struct tq_error *err)
{
    const struct tq_rules *rules = &config->rules;
    size_t listed =
        rules->queue_count + rules->qos_count + rules->account_count + rules->user_count;
    bool has_defaults = listed > 0 && config->site.class_count > 0;
    return create(trace, &config->site, has_defaults ? config : NULL, err);
}

void tq_survey_destroy(struct tq_survey *survey)
{
    if (!survey)
        return;
    for (enum tq_grouping by = 0; by < TQ_SURVEYED_GROUPINGS; by++) {
        tq_groups_destroy(survey->groups[by]);
        free(survey->group_work[by]);
    }
    free(survey->flurries.items);
    tq_ruled_free(&survey->ruled);
    free(survey);
}
