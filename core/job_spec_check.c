/* Each function that looks for a fault returns NULL, or a constant text. */
#include <stdlib.h>
#include <string.h>

#include "core/base/names.h"
#include "core/job_spec.h"
#include "core/job_spec_cycle.h"

/* Up to so many licences are compared in pairs. */
#define FEW_LICENCES 16

static bool is_within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static bool is_limit(int64_t limit_ms)
{
    return is_within(limit_ms, 1, TQ_LAST_TIME_MS) || limit_ms == TQ_UNLIMITED_MS;
}

static bool is_factor(int64_t millifactor)
{
    return millifactor == 0 || is_within(millifactor, TQ_MILLI, TQ_MAX_RETRY_MILLIFACTOR);
}

static const char *instances_fault(const struct tq_task_spec *task)
{
    static const char too_many[] = "a task may have at most 1,000,000 instances";
    const struct tq_sweep *sweep = &task->sweep;
    int64_t width;
    if (task->is_loose && (task->request.apart || tq_request_has_total(&task->request)))
        return "together: false goes with vnodes, and not with nodes or a total";
    if (sweep->step < 0)
        return "the step of its sweep is negative";
    if (sweep->step && (sweep->last < sweep->first || sweep->first == TQ_NO_INDEX))
        return "its sweep ends before it starts";
    if (sweep->step && (__builtin_sub_overflow(sweep->last, sweep->first, &width) ||
                        width / sweep->step >= TQ_MAX_INSTANCES))
        return too_many;
    if (tq_task_instance_count(task) > TQ_MAX_INSTANCES)
        return too_many;
    return task->most_running < 0 ? "max_running is negative" : NULL;
}

static const char *role_fault(const struct tq_task_spec *task)
{
    if (task->role != TQ_TASK_PREPARE && task->role != TQ_TASK_RELEASE)
        return "its type is unknown";
    return task->sweep.step || task->is_loose || task->after_count || task->licence_count
               ? "a task that prepares or releases nodes runs once on each, so it can have no "
                 "sweep, after, licences or together: false"
               : NULL;
}

static const char *after_fault(const struct tq_job_spec *spec, const struct tq_task_spec *task)
{
    for (size_t i = 0; i < task->after_count; i++) {
        const struct tq_dependency *after = &task->after[i];
        if (after->on >= spec->task_count || (unsigned)after->kind >= TQ_AFTER_COUNT)
            return "it waits for a task that the job does not have, or in an unknown way";
        if (spec->tasks[after->on].role != TQ_TASK_ORDINARY)
            return "it waits for a task that prepares or releases nodes, which nothing may";
    }
    return NULL;
}

static const char *task_fault(const struct tq_job_spec *spec, const struct tq_task_spec *task)
{
    if (!is_limit(task->limit_ms))
        return "its limit is out of range";
    if (!is_within(task->retries, 0, TQ_MAX_RETRIES))
        return "retries must be from 0 to 1,000";
    if (!is_factor(task->retry_memory_millifactor) || !is_factor(task->retry_time_millifactor))
        return "a retry factor must be from 1 to 1,000";
    if (task->role != TQ_TASK_ORDINARY)
        return role_fault(task);
    for (size_t i = 0; i < task->licence_count; i++) {
        const struct tq_licence_need *need = &task->licences[i];
        if (!need->name || !*need->name || !is_within(need->count, 1, TQ_MAX_LICENCE_COUNT))
            return "a licence needs a name, and a count from 1 to 1,000,000,000";
    }
    const char *fault = tq_request_fault(&task->request);
    fault = fault ? fault : instances_fault(task);
    return fault ? fault : after_fault(spec, task);
}

/* 1 if a name is repeated, 0 if not, and -1 without memory. */
static int repeats_a_licence(const struct tq_task_spec *task)
{
    int answer = 0;
    if (task->licence_count <= FEW_LICENCES) {
        for (size_t i = 0; i < task->licence_count; i++)
            for (size_t j = 0; j < i; j++)
                answer |= strcmp(task->licences[i].name, task->licences[j].name) == 0;
        return answer;
    }
    struct tq_names seen = { 0 };
    for (size_t i = 0; i < task->licence_count && answer == 0; i++) {
        size_t number = tq_names_add(&seen, task->licences[i].name);
        answer = number == TQ_NO_NAME ? -1 : number != i;
    }
    tq_names_free(&seen);
    return answer;
}

static const char *size_fault(const struct tq_job_spec *spec)
{
    if (tq_min(tq_min(spec->least_millicores, spec->most_millicores),
               tq_min(spec->least_nodes, spec->most_nodes)) < 0)
        return "the job's size is negative";
    if (tq_max(spec->least_millicores, spec->most_millicores) > TQ_MAX_AMOUNT ||
        tq_max(spec->least_nodes, spec->most_nodes) > TQ_MAX_VNODES)
        return "the job's size is too large";
    if (spec->most_millicores && spec->least_millicores > spec->most_millicores)
        return "min_cores is more than max_cores";
    return spec->most_nodes && spec->least_nodes > spec->most_nodes
               ? "min_nodes is more than max_nodes"
               : NULL;
}

static const char *job_fault(const struct tq_job_spec *spec)
{
    if (spec->task_count > TQ_MAX_TASKS)
        return "a job may have at most 1,000,000 tasks";
    if (spec->limit_ms && !is_limit(spec->limit_ms))
        return "the job's limit is out of range";
    if (!is_within(spec->hold_until_ms, 0, TQ_LAST_TIME_MS))
        return "hold_until is out of range";
    for (size_t i = 0; i < spec->after_count; i++)
        if ((unsigned)spec->after[i].kind >= TQ_AFTER_COUNT ||
            (unsigned)spec->after[i].prospect > TQ_PROSPECT_BROKEN)
            return "the job waits for another in an unknown way";
    return size_fault(spec);
}

static const struct tq_dependency *task_after(const void *self, size_t task, size_t *count)
{
    const struct tq_job_spec *spec = self;
    *count = spec->tasks[task].after_count;
    return spec->tasks[task].after;
}

/* One without a name goes by its number, from 1. */
static const char *task_name(const void *self, size_t task, char buffer[TQ_NUMBER_TEXT_SIZE])
{
    const char *name = ((const struct tq_job_spec *)self)->tasks[task].name;
    if (name && *name)
        return name;
    tq_format_integer(buffer, (int64_t)task + 1);
    return buffer;
}

static int check_task(const struct tq_job_spec *spec, size_t at, bool *has_role,
                      struct tq_error *err)
{
    const struct tq_task_spec *task = &spec->tasks[at];
    const char *fault = task_fault(spec, task);
    int repeats = fault ? 0 : repeats_a_licence(task);
    if (repeats < 0)
        return tq_out_of_memory(err);
    if (repeats)
        fault = "it names a licence twice";
    if (!fault && task->role != TQ_TASK_ORDINARY && has_role[task->role])
        fault = "a job may have only one task that prepares nodes, and one that releases them";
    if (!fault) {
        has_role[task->role] = true;
        return 0;
    }
    char buffer[TQ_NUMBER_TEXT_SIZE];
    if (spec->task_count == 1 && !task->name)
        return tq_bad_input(err, "%s", fault);
    return tq_bad_input(err, "task %.60s: %s", task_name(spec, at, buffer), fault);
}

int tq_job_spec_find_fault(const struct tq_job_spec *spec, size_t *task, struct tq_error *err)
{
    *task = spec->task_count;
    const char *fault = job_fault(spec);
    if (fault)
        return tq_bad_input(err, "%s", fault);
    bool has_role[TQ_TASK_RELEASE + 1] = { false };
    for (*task = 0; *task < spec->task_count; ++*task)
        if (check_task(spec, *task, has_role, err) < 0)
            return -1;
    if (!has_role[TQ_TASK_ORDINARY])
        return tq_bad_input(err, "a job needs a task%s",
                            spec->task_count ? " that neither prepares nor releases nodes" : "");
    struct tq_waiters tasks = { "task", spec->task_count, spec, task_after, task_name };
    return tq_refuse_cycles(&tasks, task, err);
}

int tq_job_spec_check(const struct tq_job_spec *spec, struct tq_error *err)
{
    size_t task;
    return tq_job_spec_find_fault(spec, &task, err);
}
