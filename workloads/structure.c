#include "workloads/structure.h"

#include <string.h>

#include "config/job_running.h"
#include "workloads/trace_store.h"

const struct tq_job_structure *tq_trace_structure(const struct tq_trace *trace,
                                                  const struct tq_trace_job *job)
{
    uint32_t number = trace->details.items[job->details].structure;
    return number ? trace->store->structures.items[number - 1] : NULL;
}

bool tq_trace_has_structure(const struct tq_trace *trace)
{
    return trace->store->structures.count > 0 || trace->store->has_after;
}

struct keeper {
    struct tq_trace *trace;
    struct tq_error *err;
    bool has_failed; /* and `err` says why */
};

/* NULL for no items, and after a failure. */
static void *keep_items(struct keeper *keeper, const void *items, size_t count, size_t item_size)
{
    if (count == 0 || keeper->has_failed)
        return NULL;
    void *copy = tq_arena_copy(&keeper->trace->store->arena, items, count * item_size);
    keeper->has_failed = !copy && tq_out_of_memory(keeper->err);
    return copy;
}

static void keep_text(struct keeper *keeper, const char **text)
{
    keeper->has_failed = keeper->has_failed || tq_trace_keep_text(keeper->trace, text, keeper->err);
}

/* A variable may be empty, which a trace's text cannot. */
static void keep_bytes(struct keeper *keeper, const char **text)
{
    *text = *text ? keep_items(keeper, *text, strlen(*text) + 1, 1) : NULL;
}

static void keep_mounts(struct keeper *keeper, struct tq_mounts *mounts)
{
    struct tq_mount *items = keep_items(keeper, mounts->items, mounts->count, sizeof *items);
    for (size_t i = 0; items && i < mounts->count; i++)
        for (enum tq_mount_key key = 0; key < TQ_MOUNT_KEY_COUNT; key++)
            keep_bytes(keeper, &items[i].of[key]);
    mounts->items = items;
}

static const struct tq_running *keep_running(struct keeper *keeper, const struct tq_running *source)
{
    struct tq_running *running = keep_items(keeper, source, source ? 1 : 0, sizeof *source);
    if (!running)
        return NULL;
    for (size_t i = 0; i < TQ_RUNNING_PATH_COUNT; i++)
        keep_bytes(keeper, &running->paths[i]);
    keep_bytes(keeper, &running->mail_to);
    keep_bytes(keeper, &running->image);
    keep_mounts(keeper, &running->mounts);
    struct tq_variable *variables =
        keep_items(keeper, running->variables, running->variable_count, sizeof *variables);
    for (size_t i = 0; variables && i < running->variable_count; i++) {
        keep_bytes(keeper, &variables[i].name);
        keep_bytes(keeper, &variables[i].value);
    }
    running->variables = variables;
    return running;
}

static void keep_task(struct keeper *keeper, struct tq_task_spec *task, struct tq_task_work *work)
{
    keep_text(keeper, &task->name);
    keep_text(keeper, &task->queue);
    keep_text(keeper, &task->request.features);
    keep_text(keeper, &task->request.prefer);
    keep_text(keeper, &work->command);
    work->running = keep_running(keeper, work->running);
    task->after = keep_items(keeper, task->after, task->after_count, sizeof *task->after);
    work->memory_use =
        keep_items(keeper, work->memory_use, work->memory_step_count, sizeof *work->memory_use);
    struct tq_licence_need *needs =
        keep_items(keeper, task->licences, task->licence_count, sizeof *needs);
    for (size_t i = 0; needs && i < task->licence_count; i++)
        keep_text(keeper, &needs[i].name);
    task->licences = needs;
    if (task->is_limit_missing)
        task->limit_ms = tq_max(work->runtime_ms, TQ_SECOND_MS);
}

static void keep_parts(struct keeper *keeper, struct tq_job_structure *structure)
{
    struct tq_job_spec *spec = &structure->spec;
    struct tq_task_spec *tasks = keep_items(keeper, spec->tasks, spec->task_count, sizeof *tasks);
    struct tq_task_work *work = keep_items(keeper, structure->work, spec->task_count, sizeof *work);
    for (size_t i = 0; tasks && work && i < spec->task_count; i++)
        keep_task(keeper, &tasks[i], &work[i]);
    keep_text(keeper, &spec->name);
    keep_text(keeper, &spec->template_name);
    keep_text(keeper, &spec->location);
    spec->tasks = tasks;
    spec->after = NULL;
    spec->after_count = 0;
    structure->work = work;
}

static bool is_sound(const struct tq_task_work *work)
{
    for (size_t i = 0; i < work->memory_step_count; i++) {
        const struct tq_memory_step *step = &work->memory_use[i];
        if (step->from_ms < 0 || step->memory_mib < 0 || (i && step->from_ms <= step[-1].from_ms))
            return false;
    }
    return work->runtime_ms >= 0 && work->runtime_ms <= TQ_LAST_TIME_MS &&
           work->failing_attempts >= 0 && work->checkpoint_every_ms >= 0;
}

int tq_trace_add_structure(struct tq_trace *trace, const struct tq_job_structure *structure,
                           uint32_t *number, struct tq_error *err)
{
    struct keeper keeper = { trace, err, false };
    struct tq_job_structure *copy = keep_items(&keeper, structure, 1, sizeof *structure);
    if (copy)
        keep_parts(&keeper, copy);
    if (!copy || keeper.has_failed || tq_job_spec_check(&copy->spec, err) < 0)
        return -1;
    for (size_t i = 0; i < copy->spec.task_count; i++)
        if (!is_sound(&copy->work[i]))
            return tq_bad_input(err, "task %zu: its run time or memory use is out of range", i + 1);
    if (!TQ_PUSH(trace->store->structures, copy))
        return tq_out_of_memory(err);
    *number = (uint32_t)trace->store->structures.count;
    return 0;
}
