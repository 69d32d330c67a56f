#include "config/job_read.h"

#include <stdlib.h>
#include <string.h>

#include "config/job_include.h"
#include "config/job_order.h"
#include "config/job_running.h"
#include "config/keys.h"

/* What a task that prepares or releases nodes cannot have, and so takes from no default. */
#define ORDINARY_KEYS                                                                              \
    (TQ_KEY_BIT(TQ_KEY_SWEEP) | TQ_KEY_BIT(TQ_KEY_MAX_RUNNING) | TQ_KEY_BIT(TQ_KEY_TOGETHER) |     \
     TQ_KEY_BIT(TQ_KEY_LICENCES))

struct reader {
    const struct tq_job_reading *reading;
    struct tq_error *err;
    struct tq_job_tree_reader tree;
    struct tq_saved_tasks saved;
    uint64_t inherited_keys;
    size_t room;
    struct tq_arena *arena; /* the caller's, or else the next */
    /* Of the job in hand: */
    struct tq_arena own_arena;
    TQ_ARRAY(struct tq_task_spec) tasks;
    TQ_ARRAY(struct tq_task_work) work;
    TQ_ARRAY(const struct tq_value *) afters;
    tq_job_buffer after;
};

static int read_values(struct reader *reader, const struct tq_value *map, enum tq_job_place place,
                       struct tq_job_values *values)
{
    return tq_job_tree_read(&reader->tree, map, place, reader->arena, values) < 0
               ? -1
               : tq_saved_tasks_include(&reader->saved, reader->reading->path, values);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static size_t size_of_parts(const struct tq_task_spec *task, const struct tq_task_work *work)
{
    size_t size = length_of(task->name) + length_of(task->queue) + length_of(work->command) +
                  length_of(task->request.features) + length_of(task->request.prefer) +
                  work->memory_step_count * sizeof *work->memory_use +
                  tq_running_size(work->running);
    for (size_t i = 0; i < task->licence_count; i++)
        size += sizeof *task->licences + strlen(task->licences[i].name);
    return size;
}

static void blame(const struct reader *reader, enum tq_job_key key)
{
    if (reader->reading->key_at_fault)
        *reader->reading->key_at_fault = key;
}

/* `is_listed` unless the job is its own task. */
static int add_task(struct reader *reader, const struct tq_job_values *values,
                    const struct tq_value *source, bool is_listed)
{
    enum tq_job_key needed = reader->reading->needed;
    if (needed != TQ_KEY_COUNT && !tq_job_has(values, needed)) {
        blame(reader, needed);
        return tq_bad_value(reader->err, source, "the %s has no %s, which it needs to be %s",
                            is_listed ? "task" : "job", tq_job_keys[needed].name,
                            needed == TQ_KEY_RUNTIME ? "replayed" : "run");
    }
    struct tq_task_spec task;
    struct tq_task_work work;
    if (tq_job_values_to_task(values, reader->arena, &task, &work, reader->err) < 0) {
        blame(reader, tq_job_key_in_conflict(values));
        return tq_job_tree_blame(source, reader->err);
    }
    work.running = values->running;
    const struct tq_value *after = NULL;
    if (is_listed) {
        task.name = tq_job_text(values, TQ_KEY_NAME);
        task.queue = tq_job_text(values, TQ_KEY_QUEUE);
        after = tq_job_has(values, TQ_KEY_AFTER) ? values->sources[TQ_KEY_AFTER] : NULL;
    }
    size_t size = size_of_parts(&task, &work) + (is_listed ? sizeof task + sizeof work : 0);
    if (tq_job_take_room(&reader->room, size, source, reader->err) < 0)
        return -1;
    return TQ_PUSH(reader->tasks, task) && TQ_PUSH(reader->work, work) &&
                   TQ_PUSH(reader->afters, after)
               ? 0
               : tq_out_of_memory(reader->err);
}

static int add_listed_tasks(struct reader *reader, const struct tq_job_values *job)
{
    const struct tq_value *list = job->sources[TQ_KEY_TASKS];
    if (tq_check_list(list, "tasks", reader->err) < 0)
        return -1;
    if (list->count > TQ_MAX_TASKS)
        return tq_bad_value(reader->err, list, "a job may have at most 1,000,000 tasks");
    for (size_t i = 0; i < list->count; i++) {
        struct tq_job_values values;
        if (read_values(reader, list->entries[i].value, TQ_IN_TASK, &values) < 0)
            return -1;
        bool has_role = tq_job_number(&values, TQ_KEY_TYPE, TQ_TASK_ORDINARY) != TQ_TASK_ORDINARY;
        tq_job_values_inherit(&values, job,
                              reader->inherited_keys & ~(has_role ? ORDINARY_KEYS : 0));
        if (!tq_running_inherit(&values.running, job->running, reader->arena))
            return tq_out_of_memory(reader->err);
        if (add_task(reader, &values, list->entries[i].value, true) < 0)
            return -1;
    }
    return tq_job_order_tasks(&reader->tree, reader->tasks.items, reader->afters.items, list->count,
                              reader->arena, &reader->room);
}

static int add_dependency(void *self, enum tq_after kind, const char *name,
                          const struct tq_value *source)
{
    struct reader *reader = self;
    if (tq_job_take_room(&reader->room, strlen(name), source, reader->err) < 0)
        return -1;
    return tq_after_append(&reader->after, kind, name) ? 0 : tq_out_of_memory(reader->err);
}

static bool is_sound_alone(const struct tq_task_spec *task)
{
    struct tq_error err;
    return tq_job_spec_check(&(struct tq_job_spec){ .tasks = task, .task_count = 1 }, &err) == 0;
}

/* The first key without which, and those before it, the task would pass. */
static enum tq_job_key key_of_unsound(const struct tq_job_spec *spec, size_t at)
{
    if (at == spec->task_count)
        return TQ_KEY_COUNT;
    struct tq_task_spec task = spec->tasks[at];
    if (task.role != TQ_TASK_ORDINARY)
        return TQ_KEY_TYPE;
    task.after_count = 0;
    if (is_sound_alone(&task))
        return TQ_KEY_AFTER;
    task.sweep.step = 0;
    if (is_sound_alone(&task))
        return TQ_KEY_SWEEP;
    task.is_loose = false;
    return is_sound_alone(&task) ? TQ_KEY_TOGETHER : TQ_KEY_COUNT;
}

static int check_and_visit(struct reader *reader, const struct tq_file_job *job)
{
    const struct tq_job_spec *spec = &job->structure.spec;
    size_t task;
    if (tq_job_spec_find_fault(spec, &task, reader->err) < 0) {
        blame(reader, key_of_unsound(spec, task));
        return tq_job_tree_blame(tq_job_has(job->values, TQ_KEY_TASKS) && task < spec->task_count
                                     ? job->values->sources[TQ_KEY_TASKS]->entries[task].value
                                     : job->source,
                                 reader->err);
    }
    if (reader->reading->visit(reader->reading->self, job, reader->err) < 0)
        return tq_job_tree_blame(job->source, reader->err);
    return 0;
}

static int read_job(struct reader *reader, const struct tq_value *map, enum tq_job_place place,
                    struct tq_job_values *values)
{
    tq_arena_free(&reader->own_arena);
    reader->tasks.count = reader->work.count = reader->afters.count = reader->after.count = 0;
    if (read_values(reader, map, place, values) < 0)
        return -1;
    bool has_tasks = tq_job_has(values, TQ_KEY_TASKS);
    if ((has_tasks ? add_listed_tasks(reader, values) : add_task(reader, values, map, false)) < 0)
        return -1;
    if (tq_job_has(values, TQ_KEY_AFTER) &&
        tq_job_tree_visit_after(&reader->tree, values->sources[TQ_KEY_AFTER], add_dependency,
                                reader) < 0)
        return -1;
    struct tq_file_job job = { .source = map,
                               .values = values,
                               .structure = { tq_job_values_to_spec(values), reader->work.items },
                               .after = reader->after.count ? reader->after.items : "" };
    job.structure.spec.tasks = reader->tasks.items;
    job.structure.spec.task_count = reader->tasks.count;
    job.structure.spec.limit_ms = has_tasks ? tq_job_number(values, TQ_KEY_LIMIT, 0) : 0;
    return check_and_visit(reader, &job);
}

static int read_jobs(struct reader *reader, const struct tq_value *list)
{
    if (tq_check_list(list, TQ_JOBS_KEY, reader->err) < 0)
        return -1;
    for (size_t i = 0; i < list->count; i++) {
        struct tq_job_values values;
        if (read_job(reader, list->entries[i].value, TQ_IN_JOB, &values) < 0)
            return -1;
    }
    return 0;
}

/* `top` gets the keys of the whole file. */
static int read_root(struct reader *reader, const struct tq_value *root, struct tq_job_values *top)
{
    if (root->kind == TQ_VALUE_LIST)
        return read_jobs(reader, root);
    const struct tq_value *list = tq_value_get(root, TQ_JOBS_KEY);
    if (!list)
        return read_job(reader, root, TQ_IN_ONLY_JOB, top);
    return tq_job_tree_read(&reader->tree, root, TQ_BESIDE_JOBS, reader->arena, top) < 0
               ? -1
               : read_jobs(reader, list);
}

int tq_job_file_read(const struct tq_value *root, const struct tq_job_reading *reading,
                     struct tq_job_file_facts *facts, struct tq_error *err)
{
    struct reader reader = { .reading = reading,
                             .err = err,
                             .tree.err = err,
                             .tree.passed_over = reading->own_keys,
                             .saved.reader = &reader.tree,
                             .inherited_keys = tq_job_keys_at(TQ_INHERITED),
                             .room = TQ_MAX_EXPANDED_SIZE,
                             .arena = reading->arena ? reading->arena : &reader.own_arena };
    struct tq_job_values top = { 0 };
    int status = read_root(&reader, root, &top);
    *facts = (struct tq_job_file_facts){ tq_job_number(&top, TQ_KEY_MACHINE_CORES, 0),
                                         tq_job_number(&top, TQ_KEY_UNIX_START_TIME, TQ_NO_TIME),
                                         reader.tree.clock.is_dated };
    if (status == 0 && facts->is_dated && tq_job_number(&top, TQ_KEY_UNIX_START_TIME, 0) != 0)
        status = tq_bad_value(err, top.sources[TQ_KEY_UNIX_START_TIME],
                              "times are dates, so unix_start_time must be 0 or left out");
    tq_arena_free(&reader.own_arena);
    tq_saved_tasks_free(&reader.saved);
    free(reader.tree.buffer.items);
    free(reader.tasks.items);
    free(reader.work.items);
    free(reader.afters.items);
    free(reader.after.items);
    return status;
}
