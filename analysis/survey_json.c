#include "analysis/survey.h"

#include "analysis/context.h"
#include "analysis/coverage.h"
#include "analysis/demand.h"
#include "analysis/survey_tasks.h"
#include "core/version.h"

static json_t *json_date(const struct tq_survey *survey, double time_ms)
{
    struct tq_figure date = tq_show_date(survey->source, time_ms);
    return *date.text ? json_string(date.text) : json_null();
}

static json_t *json_span(const struct tq_survey *survey)
{
    double first_ms = survey->first_submit_ms, last_ms = survey->last_submit_ms;
    return json_pack("{so so so so so}", "span_s", tq_json_seconds(last_ms - first_ms),
                     "first_submit_s", tq_json_seconds(first_ms), "last_submit_s",
                     tq_json_seconds(last_ms), "first_submit_date", json_date(survey, first_ms),
                     "last_submit_date", json_date(survey, last_ms));
}

/* A distribution, with the number of jobs that it covers. */
static json_t *json_values(const struct tq_distribution *values, double unit)
{
    return tq_json_merge(json_pack("{so}", "jobs", tq_json_count(values->count)),
                         tq_json_distribution(values, unit));
}

static json_t *json_sizes(const struct tq_survey *survey)
{
    json_t *object = json_object();
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        const struct tq_resource_label *label = &tq_resource_labels[resource];
        object = tq_json_set(object, label->unit_key,
                             json_values(&survey->amount[resource], label->per_unit));
    }
    return object;
}

static json_t *json_core_hours(double work)
{
    return tq_json_number(work / TQ_MILLI / TQ_HOUR_MS);
}

static json_t *json_groups(const struct tq_survey *survey, enum tq_grouping by)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < survey->groups[by]->list.count; i++) {
        const struct tq_group *group = &survey->groups[by]->list.items[i];
        array = tq_json_append(array, json_pack("{ss so so}", "name", group->name, "jobs",
                                                tq_json_count(group->jobs), "core_hours",
                                                json_core_hours(survey->group_work[by][i])));
    }
    return array;
}

static json_t *json_defaults(const struct tq_survey *survey)
{
    return json_pack("{so so so}", "limit", tq_json_count(survey->default_limits), "cores",
                     tq_json_count(survey->default_cores), "memory",
                     tq_json_count(survey->default_memory));
}

static json_t *json_first_tasks(const struct tq_survey *survey)
{
    struct tq_task_listing listings[TQ_MOST_TASKS_LISTED];
    size_t count = tq_survey_list_tasks(survey, listings);
    json_t *array = json_array();
    for (size_t i = 0; array && i < count && i < TQ_MOST_TASKS_LISTED; i++) {
        const struct tq_task_listing *task = &listings[i];
        array = tq_json_append(
            array, json_pack("{ss ss ss so so ss ss}", "job", task->job, "task", task->name, "type",
                             task->type, "instances", tq_json_count((size_t)task->instances),
                             "core_hours", tq_json_number(task->core_hours), "first_command",
                             task->first_command, "last_command", task->last_command));
    }
    return array;
}

json_t *tq_survey_json(const struct tq_survey *survey)
{
    json_t *by_grouping = json_object();
    for (enum tq_grouping by = 0; by < TQ_SURVEYED_GROUPINGS; by++)
        by_grouping = tq_json_set(by_grouping, tq_grouping_names[by], json_groups(survey, by));
    json_t *machine = survey->site->class_count > 0 ? tq_json_machine(survey->site) : json_null();

    json_t *root = json_pack("{ss}", "twinq_version", TQ_VERSION);
    root = tq_json_set(root, "trace", tq_json_trace_rows(survey->source));
    root = tq_json_set(root, "machine", machine);
    root = tq_json_set(root, "jobs", tq_json_count(survey->trace->jobs.count));
    root = tq_json_set(root, "tasks", tq_json_count(survey->tasks));
    root = tq_json_set(root, "instances", tq_json_count(survey->instances));
    root = tq_json_merge(root, json_span(survey));
    root = tq_json_set(root, "core_hours", json_core_hours(survey->work[TQ_MILLICORES]));
    root = tq_json_set(root, "offered_load", tq_json_shares(survey->load));
    root = tq_json_set(root, "mean_demand", tq_json_amounts(survey->mean_demand));
    root = tq_json_set(root, "recorded_peak", tq_json_amounts(survey->recorded_peak));
    root = tq_json_set(root, "size", json_sizes(survey));
    root = tq_json_set(root, "runtime_s", json_values(&survey->runtime, TQ_SECOND_MS));
    root = tq_json_set(root, "limit_s", json_values(&survey->limit, TQ_SECOND_MS));
    root = tq_json_set(root, "limit_used_share", json_values(&survey->limit_use, TQ_LIMIT_PARTS));
    root = tq_json_set(root, "missing_limit_jobs", tq_json_count(survey->missing_limits));
    root = tq_json_set(root, "unlimited_jobs", tq_json_count(survey->unlimited));
    root = tq_json_set(root, "over_limit_jobs", tq_json_count(survey->over_limit));
    root = tq_json_set(root, "recorded_wait_s", json_values(&survey->recorded_wait, TQ_SECOND_MS));
    root = tq_json_set(root, "recorded_outcomes", tq_json_outcomes(survey->recorded_outcomes));
    root = tq_json_set(root, "default_jobs", json_defaults(survey));
    root = tq_json_set(root, "record", tq_json_coverage(survey->source));
    root = tq_json_set(root, "flurries", tq_json_flurries(survey->source, &survey->flurries));
    root = tq_json_set(root, "by", by_grouping);
    return tq_json_set(root, "first_tasks", json_first_tasks(survey));
}
