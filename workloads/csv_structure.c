#include "workloads/csv_structure.h"

#include <stdio.h>
#include <string.h>

#include "config/job_text.h"
#include "workloads/csv_field.h"
#include "workloads/format.h"
#include "workloads/structure.h"

/* From `nodes` to `total_gpus`, and these two. */
#define PLAIN_NUMBERS                                                                              \
    ((TQ_KEY_BIT(TQ_KEY_FEATURES) - TQ_KEY_BIT(TQ_KEY_NODES)) | TQ_KEY_BIT(TQ_KEY_EXCLUSIVE) |     \
     TQ_KEY_BIT(TQ_KEY_PRIORITY))

struct builder {
    struct tq_trace *trace;
    struct tq_error *err;
    struct tq_arena arena;
    struct tq_job_values values;
};

/* The cause is kept among the trace's texts, which last as long as its notes. */
static int note_unread(const struct builder *builder, enum tq_job_key key)
{
    char cause[64];
    int length =
        snprintf(cause, sizeof cause, "%s that cannot be read, left out", tq_job_keys[key].name);
    tq_text text;
    if (tq_trace_add_text(builder->trace, cause, (size_t)length, &text, builder->err) < 0)
        return -1;
    return tq_note_mended(builder->trace, tq_trace_text(builder->trace, text), builder->err);
}

static int read_cell(struct builder *builder, const struct tq_csv_row *row, enum tq_job_key key)
{
    if (tq_form_is_number(tq_job_keys[key].form)) {
        if (row->values[key] == TQ_NO_TIME)
            return note_unread(builder, key);
        tq_job_set_number(&builder->values, key, row->values[key]);
        return 0;
    }
    struct tq_span cell = row->cells[key];
    if (tq_csv_is_guarded(cell.text, cell.length))
        cell = tq_span_after(cell, 1);
    tq_text text;
    if (tq_trace_add_text(builder->trace, cell.text, cell.length, &text, builder->err) == 0 &&
        (!text || tq_job_parse_text(&builder->values, key, tq_trace_text(builder->trace, text),
                                    &builder->arena, builder->err) == 0))
        return 0;
    return builder->err->kind == TQ_ERROR_INPUT ? note_unread(builder, key) : -1;
}

/* Any other text under `memory_use` is only a record, and stays one. */
static int read_memory_steps(struct builder *builder, tq_text memory_use)
{
    const char *text = tq_trace_text(builder->trace, memory_use);
    if (!strchr(text, ':') || tq_job_parse_text(&builder->values, TQ_KEY_MEMORY_USE, text,
                                                &builder->arena, builder->err) == 0)
        return 0;
    if (builder->err->kind != TQ_ERROR_INPUT)
        return -1;
    return tq_note_mended(builder->trace, "memory_use whose steps cannot be read, not replayed",
                          builder->err);
}

static void add_plain_part(struct builder *builder, const struct tq_csv_row *row,
                           const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    struct tq_job_values *values = &builder->values;
    const struct tq_request *request = &builder->trace->requests.items[job->request];
    for (uint64_t keys = row->filled & PLAIN_NUMBERS; keys; keys &= keys - 1)
        tq_job_set_number(values, tq_first_key(keys), row->values[tq_first_key(keys)]);
    tq_job_set_text(values, TQ_KEY_FEATURES, request->features);
    tq_job_set_text(values, TQ_KEY_PREFER, request->prefer);
    tq_job_set_text(values, TQ_KEY_NAME, tq_trace_text(builder->trace, details->name));
    tq_job_set_number(values, TQ_KEY_RUNTIME, job->runtime_ms);
    if (job->limit_ms > 0)
        tq_job_set_number(values, TQ_KEY_LIMIT,
                          job->limit_ms > TQ_LAST_TIME_MS ? TQ_UNLIMITED_MS : job->limit_ms);
    if (details->predicted_ms)
        tq_job_set_number(values, TQ_KEY_PREDICTED, details->predicted_ms);
}

static int add_to_job(struct builder *builder, struct tq_trace_job *job,
                      struct tq_trace_details *details)
{
    struct tq_trace *trace = builder->trace;
    struct tq_task_spec task;
    struct tq_task_work work;
    struct tq_job_structure structure = { tq_job_values_to_spec(&builder->values), &work };
    structure.spec.tasks = &task;
    structure.spec.task_count = 1;
    if (tq_job_values_to_task(&builder->values, &builder->arena, &task, &work, builder->err) < 0 ||
        tq_job_spec_check(&structure.spec, builder->err) < 0 ||
        tq_trace_add_request(trace, &task.request, &job->request, builder->err) < 0)
        return -1;
    if (work.memory_step_count > 0)
        details->memory_use = 0;
    if (!tq_job_fits_a_row(&structure))
        return tq_trace_add_structure(trace, &structure, &details->structure, builder->err);
    details->command =
        work.command ? tq_trace_find_text(trace, work.command, strlen(work.command)) : 0;
    return 0;
}

static int build(struct builder *builder, const struct tq_csv_row *row, struct tq_trace_job *job,
                 struct tq_trace_details *details)
{
    for (uint64_t keys = row->filled & TQ_CSV_STRUCTURE; keys; keys &= keys - 1)
        if (read_cell(builder, row, tq_first_key(keys)) < 0)
            return -1;
    if (read_memory_steps(builder, details->memory_use) < 0)
        return -1;
    if (!builder->values.given)
        return 0;
    add_plain_part(builder, row, job, details);
    if (add_to_job(builder, job, details) == 0)
        return 0;
    if (builder->err->kind != TQ_ERROR_INPUT)
        return -1;
    return tq_note_mended(builder->trace,
                          "cells that contradict each other, as a minimum above its maximum does; "
                          "replayed as a plain job",
                          builder->err);
}

int tq_csv_add_structure(struct tq_trace *trace, const struct tq_csv_row *row,
                         struct tq_trace_job *job, struct tq_trace_details *details,
                         struct tq_error *err)
{
    struct builder builder = { .trace = trace, .err = err };
    int status = build(&builder, row, job, details);
    tq_arena_free(&builder.arena);
    return status;
}
