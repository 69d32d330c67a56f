/* Holds a job to its template's constraints. Each function that gives a bool and is named for what
 * it allows has rejected the job if it gives false. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/features.h"
#include "core/vetting_parts.h"

/* `task` is NULL for the job as a whole. */
TQ_PRINTF(4, 5)
static bool reject(struct tq_case *job, const struct tq_task_spec *task, const char *key,
                   const char *format, ...)
{
    char *message = job->vetting->message;
    int used =
        snprintf(message, TQ_MESSAGE_SIZE, "template \"%.*s\": ", TQ_CLIPPED(job->template->name));
    if (task && task->name && job->draft->spec.task_count > 1)
        used += snprintf(message + used, TQ_MESSAGE_SIZE - (size_t)used,
                         "task \"%.*s\": ", TQ_CLIPPED(task->name));
    else if (task && job->draft->spec.task_count > 1)
        used += snprintf(message + used, TQ_MESSAGE_SIZE - (size_t)used,
                         "task %td: ", task - job->draft->tasks + 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, TQ_MESSAGE_SIZE - (size_t)used, format, arguments);
    va_end(arguments);
    job->vetting->rejection = TQ_REASON_TEMPLATE_BOUND;
    job->vetting->key = key;
    if (task && job->draft->spec.task_count > 1)
        job->vetting->task = (uint32_t)(task - job->draft->tasks) + 1;
    return false;
}

struct shown {
    char text[TQ_NUMBER_TEXT_SIZE + 1];
};

static struct shown show_duration(int64_t time_ms)
{
    if (time_ms == TQ_UNLIMITED_MS)
        return (struct shown){ "unlimited" };
    struct shown shown = { "" };
    int64_t unit_s = time_ms % TQ_HOUR_MS == 0 ? 3600 : time_ms % TQ_MINUTE_MS == 0 ? 60 : 1;
    const char *unit = unit_s == 3600 ? "h" : unit_s == 60 ? "m" : "s";
    shown.text[tq_format_milli(shown.text, time_ms / unit_s)] = *unit;
    return shown;
}

static struct shown show(enum tq_bounded quantity, int64_t value)
{
    struct shown shown;
    if (quantity == TQ_BOUNDED_LIMIT_MS)
        return show_duration(value);
    if (quantity == TQ_BOUNDED_MEMORY_MIB)
        tq_format_size(shown.text, value);
    else if (quantity == TQ_BOUNDED_MILLICORES || quantity == TQ_BOUNDED_MILLIGPUS)
        tq_format_milli(shown.text, value);
    else
        tq_format_integer(shown.text, value);
    return shown;
}

static bool allows_as_much(struct tq_case *job, const struct tq_task_spec *task,
                           enum tq_bounded quantity, const char *property, int64_t value)
{
    const struct tq_allowed_span *span = &job->template->constraints.spans[quantity];
    bool is_of_size = strcmp(property, tq_bounded_names(quantity).property) != 0;
    return !span->has_most || value <= span->most ||
           reject(job, task, property, "%s%s %s is over %s %s", is_of_size ? "its " : "", property,
                  show(quantity, value).text, tq_bounded_names(quantity).most,
                  show(quantity, span->most).text);
}

static bool allows_amount(struct tq_case *job, const struct tq_task_spec *task,
                          enum tq_bounded quantity, int64_t value)
{
    const struct tq_allowed_span *span = &job->template->constraints.spans[quantity];
    struct tq_bounded_names names = tq_bounded_names(quantity);
    if (span->has_least && value < span->least)
        return reject(job, task, names.property, "%s %s is under %s %s", names.property,
                      show(quantity, value).text, names.least, show(quantity, span->least).text);
    return allows_as_much(job, task, quantity, names.property, value);
}

static bool allows_name(struct tq_case *job, const struct tq_task_spec *task, const char *property,
                        const char *name, const struct tq_name_list *list)
{
    if (tq_list_allows(list, name))
        return true;
    const char *second = list->count > 1 ? list->names[1] : "";
    return reject(job, task, property, "%s \"%.*s\" is not allowed; use %.*s%s%.*s%s", property,
                  TQ_CLIPPED(name), TQ_CLIPPED(list->names[0]), list->count > 1 ? " or " : "",
                  TQ_CLIPPED(second), list->count > 2 ? " or ..." : "");
}

static bool allows_flag(struct tq_case *job, const struct tq_task_spec *task, const char *property,
                        bool value, enum tq_insistence insistence)
{
    return insistence != (value ? TQ_MUST_NOT_BE : TQ_MUST_BE) ||
           reject(job, task, property, "%s is %s, and must be %s", property,
                  value ? "true" : "false", value ? "false" : "true");
}

static bool allows_limit(struct tq_case *job, const struct tq_task_spec *task)
{
    int64_t limit_ms = tq_stated_limit_ms(&job->draft->spec, task);
    if (task->role != TQ_TASK_ORDINARY)
        return allows_as_much(job, task, TQ_BOUNDED_LIMIT_MS, "limit", limit_ms);
    return limit_ms == 0 || allows_amount(job, task, TQ_BOUNDED_LIMIT_MS, limit_ms);
}

static bool allows_task(struct tq_case *job, const struct tq_task_spec *task)
{
    const struct tq_template_constraints *allowed = &job->template->constraints;
    if (task->role != TQ_TASK_ORDINARY)
        return allows_limit(job, task);
    struct tq_bulk bulk = tq_case_bulk(job, task);
    return (!tq_is_named(task->queue) ||
            allows_name(job, task, "queue", task->queue, &allowed->queues)) &&
           allows_limit(job, task) &&
           allows_amount(job, task, TQ_BOUNDED_MILLICORES, bulk.asked.of[TQ_MILLICORES]) &&
           allows_amount(job, task, TQ_BOUNDED_NODES, bulk.nodes) &&
           allows_amount(job, task, TQ_BOUNDED_MEMORY_MIB, bulk.asked.of[TQ_MEMORY_MIB]) &&
           allows_amount(job, task, TQ_BOUNDED_MILLIGPUS, bulk.asked.of[TQ_MILLIGPUS]) &&
           allows_amount(job, task, TQ_BOUNDED_RETRIES, task->retries) &&
           allows_flag(job, task, "exclusive", task->request.exclusive, allowed->exclusive);
}

static bool allows_job(struct tq_case *job)
{
    const struct tq_template_constraints *allowed = &job->template->constraints;
    const struct tq_job_spec *spec = &job->draft->spec;
    struct tq_credentials names = tq_case_identity(job, NULL).names;
    if (!allows_name(job, NULL, "queue", names.of[TQ_QUEUE], &allowed->queues) ||
        !allows_name(job, NULL, "qos", names.of[TQ_QOS], &allowed->qos) ||
        (tq_is_named(spec->location) &&
         !allows_name(job, NULL, "location", spec->location, &allowed->locations)) ||
        !allows_amount(job, NULL, TQ_BOUNDED_PRIORITY, job->draft->priority) ||
        !allows_flag(job, NULL, "preemptible", !spec->is_not_preemptible, allowed->preemptible))
        return false;
    for (size_t i = 0; i < spec->task_count; i++)
        if (!allows_task(job, &spec->tasks[i]))
            return false;
    return allows_as_much(job, NULL, TQ_BOUNDED_MILLICORES, "min_cores", spec->least_millicores) &&
           allows_as_much(job, NULL, TQ_BOUNDED_NODES, "min_nodes", spec->least_nodes) &&
           allows_as_much(job, NULL, TQ_BOUNDED_MILLICORES, "max_cores", spec->most_millicores) &&
           allows_as_much(job, NULL, TQ_BOUNDED_NODES, "max_nodes", spec->most_nodes);
}

/* `location=a|location=b`, for a list with names. NULL without memory. */
static const char *any_location(struct tq_draft *draft, const struct tq_name_list *locations)
{
    size_t size = 0;
    for (size_t i = 0; i < locations->count; i++)
        size += sizeof TQ_LOCATION_TERM + strlen(locations->names[i]);
    char *expression = tq_draft_allocate(draft, size);
    for (size_t i = 0, used = 0; expression && i < locations->count; i++)
        used += (size_t)snprintf(expression + used, size - used, "%s" TQ_LOCATION_TERM "%s",
                                 i ? "|" : "", locations->names[i]);
    return expression;
}

/* False without memory. */
static bool require_features(struct tq_case *job, const char *required)
{
    struct tq_draft *draft = job->draft;
    for (size_t i = 0; i < draft->spec.task_count; i++) {
        struct tq_task_spec *task = &draft->tasks[i];
        if (task->role != TQ_TASK_ORDINARY)
            continue;
        const char *joined = tq_draft_join_features(draft, task->request.features, required);
        if (!joined)
            return false;
        const char *fault = tq_features_fault(joined);
        if (fault) {
            reject(job, task, "features", "with the required features, %s", fault);
            break;
        }
        task->request.features = joined;
    }
    return true;
}

bool tq_apply_constraints(struct tq_case *job)
{
    const struct tq_template_constraints *allowed = &job->template->constraints;
    const char *required = allowed->features;
    if (!allows_job(job))
        return true;
    if (allowed->locations.count && !tq_is_named(job->draft->spec.location)) {
        const char *anywhere = any_location(job->draft, &allowed->locations);
        required = anywhere ? tq_draft_join_features(job->draft, required, anywhere) : NULL;
        if (!required)
            return false;
    }
    return !required || require_features(job, required);
}
