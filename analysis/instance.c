#include "analysis/instance.h"

#include <string.h>

#include "core/draft.h"

struct tq_request tq_task_request(const struct tq_task_spec *task)
{
    if (task->role != TQ_TASK_ORDINARY)
        return (struct tq_request){ .each.of[TQ_MILLICORES] = TQ_MILLI, .vnodes = 1 };
    return tq_instance_request(task);
}

struct tq_request tq_attempt_request(const struct tq_trace *trace, const struct tq_attempt *attempt)
{
    const struct tq_job_structure *structure = tq_attempt_structure(trace, attempt);
    return structure ? tq_task_request(&structure->spec.tasks[attempt->task])
                     : trace->requests.items[trace->jobs.items[attempt->row].request];
}

uint32_t tq_main_task(const struct tq_job_structure *structure)
{
    uint32_t found = 0;
    double most = -1;
    for (uint32_t t = 0; t < structure->spec.task_count; t++) {
        const struct tq_task_spec *task = &structure->spec.tasks[t];
        if (task->role != TQ_TASK_ORDINARY)
            continue;
        struct tq_request request = tq_task_request(task);
        double area = (double)tq_request_amount(&request, TQ_MILLICORES) *
                      (double)tq_task_instance_count(task) * (double)structure->work[t].runtime_ms;
        if (area > most) {
            most = area;
            found = t;
        }
    }
    return found;
}

const char *tq_task_title(const struct tq_job_spec *spec, uint32_t task,
                          char buffer[TQ_NUMBER_TEXT_SIZE])
{
    const char *name = spec->tasks[task].name;
    if (name && *name)
        return name;
    if (spec->task_count == 1)
        return "";
    tq_format_integer(buffer, (int64_t)task + 1);
    return buffer;
}

bool tq_label_set(struct tq_label *label, const struct tq_job_structure *structure, uint32_t task,
                  uint32_t instance)
{
    label->task = "";
    label->index = TQ_NO_INDEX;
    if (!structure)
        return true;
    if (structure->spec.tasks[task].role == TQ_TASK_ORDINARY)
        label->index = tq_task_index(&structure->spec.tasks[task], instance);
    label->task = tq_task_title(&structure->spec, task, label->number);
    if (!strchr(label->task, '*'))
        return true;
    size_t size = tq_put_index(NULL, 0, label->task, label->index) + 1;
    if (!TQ_RESERVE(label->buffer, size))
        return false;
    tq_put_index(label->buffer.items, size, label->task, label->index);
    label->task = label->buffer.items;
    return true;
}
