#include "analysis/survey_tasks.h"

#include <string.h>

#include "analysis/instance.h"
#include "config/job_text.h"
#include "config/utf8.h"

static struct tq_request with_defaults(const struct tq_survey *survey,
                                       const struct tq_trace_job *job,
                                       const struct tq_task_spec *spec)
{
    if (survey->trace == survey->source)
        return tq_task_request(spec);
    struct tq_credentials names = { {
        [TQ_USER] = "",
        [TQ_ACCOUNT] = "",
        [TQ_QUEUE] = spec->queue ? spec->queue : tq_trace_text(survey->trace, job->queue),
        [TQ_QOS] = "",
    } };
    return tq_request_in_queue(tq_task_request(spec),
                               tq_directory_identify(&survey->ruled.directory, &names).queue);
}

bool tq_survey_next_task(const struct tq_survey *survey, struct tq_surveyed_task *task)
{
    const struct tq_trace *source = survey->source;
    if (task->next_row == source->jobs.count)
        return false;
    size_t row = task->row = task->next_row, number = task->number = task->next_number;
    const struct tq_trace_job *job = &survey->trace->jobs.items[row];
    const struct tq_job_structure *structure = tq_trace_structure(source, &source->jobs.items[row]);
    bool is_last = !structure || number + 1 == structure->spec.task_count;
    task->next_row += is_last;
    task->next_number = is_last ? 0 : number + 1;
    task->limit_ms = job->limit_ms;
    if (!structure) {
        tq_text command = source->details.items[source->jobs.items[row].details].command;
        task->spec = NULL;
        task->command = command ? tq_trace_text(source, command) : NULL;
        task->request = survey->trace->requests.items[job->request];
        task->instances = 1;
        task->runtime_ms = job->runtime_ms;
        return true;
    }
    const struct tq_task_spec *spec = task->spec = &structure->spec.tasks[number];
    task->command = structure->work[number].command;
    task->request = with_defaults(survey, job, spec);
    task->instances = spec->role == TQ_TASK_ORDINARY ? tq_task_instance_count(spec) : 0;
    task->runtime_ms = structure->work[number].runtime_ms;
    if (!spec->is_limit_missing)
        task->limit_ms = spec->limit_ms;
    else if (structure->spec.limit_ms)
        task->limit_ms = structure->spec.limit_ms;
    else if (structure->spec.task_count > 1)
        task->limit_ms = TQ_NO_TIME;
    return true;
}

size_t tq_survey_count_tasks(const struct tq_survey *survey)
{
    if (!tq_trace_has_structure(survey->source))
        return survey->source->jobs.count;
    size_t count = 0;
    for (struct tq_surveyed_task task = { 0 }; tq_survey_next_task(survey, &task);)
        count++;
    return count;
}

/* A text that does not fit is cut between characters, and ends in dots. */
static void put_text(char *out, size_t size, const char *text, int64_t index)
{
    static const char dots[] = "...";
    if (tq_put_index(out, size, text ? text : "", index) < size)
        return;
    size_t length = tq_utf8_cut(out, size - sizeof dots);
    memcpy(out + length, dots, sizeof dots);
}

static int64_t index_of(const struct tq_surveyed_task *task, int64_t instance)
{
    return task->spec && task->instances > 0 ? tq_task_index(task->spec, (uint32_t)instance)
                                             : TQ_NO_INDEX;
}

static void describe(const struct tq_survey *survey, const struct tq_surveyed_task *task,
                     struct tq_task_listing *listing)
{
    const struct tq_trace_job *job = &survey->source->jobs.items[task->row];
    const struct tq_job_structure *structure = tq_trace_structure(survey->source, job);
    char number[TQ_NUMBER_TEXT_SIZE];
    put_text(listing->job, sizeof listing->job, tq_trace_job_id(survey->source, job, number),
             TQ_NO_INDEX);
    put_text(listing->name, sizeof listing->name,
             structure ? tq_task_title(&structure->spec, (uint32_t)task->number, number) : "",
             TQ_NO_INDEX);
    listing->type = tq_task_role_name(task->spec ? task->spec->role : TQ_TASK_ORDINARY);
    listing->instances = task->instances;
    listing->core_hours = tq_surveyed_work(task, TQ_MILLICORES) / TQ_MILLI / TQ_HOUR_MS;
    put_text(listing->first_command, sizeof listing->first_command, task->command,
             index_of(task, 0));
    put_text(listing->last_command, sizeof listing->last_command, task->command,
             index_of(task, task->instances - 1));
}

size_t tq_survey_list_tasks(const struct tq_survey *survey,
                            struct tq_task_listing listings[TQ_MOST_TASKS_LISTED])
{
    size_t count = 0;
    for (struct tq_surveyed_task task = { 0 }; tq_survey_next_task(survey, &task);) {
        bool is_listed = task.instances != 1 || task.command || (task.spec && task.spec->name) ||
                         task.number > 0 || task.next_number > 0;
        if (is_listed && count++ < TQ_MOST_TASKS_LISTED)
            describe(survey, &task, &listings[count - 1]);
    }
    return count;
}
