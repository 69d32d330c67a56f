#include "core/job_spec.h"

#include <stdlib.h>
#include <string.h>

/* A copy is made in two rounds. In the first there is no block, and it is only measured. */
struct block {
    char *bytes;
    size_t used;
};

static void *put(struct block *block, const void *items, size_t size)
{
    if (size == 0)
        return NULL;
    void *copy = block->bytes ? memcpy(block->bytes + block->used, items, size) : NULL;
    block->used += (size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
    return copy;
}

static const char *put_text(struct block *block, const char *text)
{
    return text ? put(block, text, strlen(text) + 1) : NULL;
}

static const struct tq_licence_need *put_licences(struct block *block,
                                                  const struct tq_task_spec *task)
{
    struct tq_licence_need *needs = put(block, task->licences, task->licence_count * sizeof *needs);
    for (size_t i = 0; i < task->licence_count; i++) {
        const char *name = put_text(block, task->licences[i].name);
        if (needs)
            needs[i].name = name;
    }
    return needs;
}

static struct tq_task_spec put_parts(struct block *block, const struct tq_task_spec *task)
{
    struct tq_task_spec copy = *task;
    copy.name = put_text(block, task->name);
    copy.queue = put_text(block, task->queue);
    copy.request.features = put_text(block, task->request.features);
    copy.request.prefer = put_text(block, task->request.prefer);
    copy.after = put(block, task->after, task->after_count * sizeof *task->after);
    copy.licences = put_licences(block, task);
    return copy;
}

static struct tq_job_spec *put_job(struct block *block, const struct tq_job_spec *spec)
{
    struct tq_job_spec *head = put(block, spec, sizeof *spec);
    struct tq_task_spec *tasks = put(block, spec->tasks, spec->task_count * sizeof *tasks);
    for (size_t i = 0; i < spec->task_count; i++) {
        struct tq_task_spec task = put_parts(block, &spec->tasks[i]);
        if (tasks)
            tasks[i] = task;
    }
    struct tq_job_spec copy = *spec;
    copy.tasks = tasks;
    copy.name = put_text(block, spec->name);
    copy.template_name = put_text(block, spec->template_name);
    copy.location = put_text(block, spec->location);
    copy.after = put(block, spec->after, spec->after_count * sizeof *spec->after);
    if (head)
        *head = copy;
    return head;
}

struct tq_job_spec *tq_job_spec_copy(const struct tq_job_spec *spec)
{
    struct block measured = { NULL, 0 };
    put_job(&measured, spec);
    struct block block = { calloc(1, measured.used), 0 };
    return block.bytes ? put_job(&block, spec) : NULL;
}

/* With one instance and no retries, its cap, its factors and `fails_job` have no effect. */
static bool is_plain_task(const struct tq_task_spec *task)
{
    return task->role == TQ_TASK_ORDINARY && !task->queue && !task->sweep.step && !task->is_loose &&
           !task->after_count && !task->retries && !task->licence_count && !task->is_not_rerunnable;
}

bool tq_job_spec_is_plain(const struct tq_job_spec *spec)
{
    return spec->task_count == 1 && is_plain_task(spec->tasks) && !spec->location &&
           !spec->after_count && !spec->limit_ms && !spec->least_millicores &&
           !spec->most_millicores && !spec->least_nodes && !spec->most_nodes && !spec->is_held &&
           !spec->hold_until_ms && !spec->is_not_preemptible;
}
