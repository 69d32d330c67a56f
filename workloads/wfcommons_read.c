/* A WfCommons instance, as one job with dependent tasks. From WfFormat 1.5 on, the graph is under
 * `specification` and the measurements under `execution`, joined by id. Before that there is one
 * list, whose tasks refer to each other by name. */
#include <math.h>
#include <stdlib.h>

#include "config/arena.h"
#include "workloads/format.h"
#include "workloads/json_file.h"
#include "workloads/structure.h"

#define BYTES_A_MIB 1048576.0
#define BYTES_A_KB 1000.0 /* as WfCommons' own migration tool takes the old `memory` */

struct edge {
    size_t child, parent;
};

struct reader {
    struct tq_trace *trace;
    struct tq_error *err;
    struct tq_arena arena;
    const json_t *graph;
    json_t *numbers; /* of the tasks, by what others may call them */
    size_t count;
    struct tq_task_spec *tasks;
    struct tq_task_work *work;
    TQ_ARRAY(struct edge) edges;
};

static bool find_task(const struct reader *reader, const json_t *name, size_t *task)
{
    const json_t *number = json_object_get(reader->numbers, tq_json_span(name).text);
    *task = (size_t)json_integer_value(number);
    return number != NULL;
}

/* The first task that has a value under `key` is found by it, and is named so if it has no name. */
static int index_by(struct reader *reader, const char *key)
{
    for (size_t task = 0, other; task < reader->count; task++) {
        const json_t *name = json_object_get(json_array_get(reader->graph, task), key);
        if (json_string_length(name) == 0 || find_task(reader, name, &other))
            continue;
        if (json_object_set_new(reader->numbers, json_string_value(name),
                                json_integer((json_int_t)task)) < 0)
            return tq_out_of_memory(reader->err);
        if (!reader->tasks[task].name)
            reader->tasks[task].name = json_string_value(name);
    }
    return 0;
}

static void measure(struct reader *reader, size_t task, const json_t *source)
{
    int64_t millicores = tq_json_thousandths(tq_json_first(source, "coreCount", "cores", NULL));
    const json_t *bytes = json_object_get(source, "memoryInBytes");
    double memory_mib =
        (double)tq_json_thousandths(bytes ? bytes : json_object_get(source, "memory")) / TQ_MILLI *
        (bytes ? 1 : BYTES_A_KB) / BYTES_A_MIB;
    int64_t *each = reader->tasks[task].request.each.of;
    each[TQ_MILLICORES] = millicores > 0 ? tq_min(millicores, TQ_MAX_AMOUNT) : TQ_MILLI;
    each[TQ_MEMORY_MIB] = (int64_t)fmin(ceil(fmax(memory_mib, 0)), (double)TQ_MAX_AMOUNT);
    reader->work[task].runtime_ms =
        tq_json_thousandths(tq_json_first(source, "runtimeInSeconds", "runtime", NULL));
}

static int read_measurements(struct reader *reader, const json_t *executed)
{
    for (size_t task = 0; task < reader->count; task++) {
        reader->tasks[task].request.vnodes = 1;
        reader->tasks[task].is_limit_missing = true;
        measure(reader, task, json_array_get(reader->graph, task));
    }
    for (size_t i = 0, task; i < json_array_size(executed); i++) {
        const json_t *source = json_array_get(executed, i);
        if (find_task(reader, json_object_get(source, "id"), &task))
            measure(reader, task, source);
        else if (tq_note_mended(reader->trace, "executed task that the workflow lacks, left out",
                                reader->err) < 0)
            return -1;
    }
    size_t untimed = 0;
    for (size_t task = 0; task < reader->count; task++) {
        untimed += reader->work[task].runtime_ms < 0;
        reader->work[task].runtime_ms = tq_max(reader->work[task].runtime_ms, 0);
    }
    if (untimed == reader->count)
        return tq_bad_input(reader->err, "no task has a run time, so the workflow cannot be "
                                         "replayed; use an instance that has an `execution`");
    struct tq_trace_note note = { .cause = "task with no run time, taken as 0", .rows = untimed };
    return tq_trace_add_note(reader->trace, note, reader->err);
}

static int gather_edges(struct reader *reader, size_t task, bool is_parent)
{
    const json_t *others =
        json_object_get(json_array_get(reader->graph, task), is_parent ? "children" : "parents");
    for (size_t i = 0, other; i < json_array_size(others); i++) {
        if (!find_task(reader, json_array_get(others, i), &other)) {
            if (tq_note_mended(reader->trace, "link to a task that the workflow lacks, left out",
                               reader->err) < 0)
                return -1;
        } else if (!TQ_PUSH(reader->edges, is_parent ? (struct edge){ other, task }
                                                     : (struct edge){ task, other })) {
            return tq_out_of_memory(reader->err);
        }
    }
    return 0;
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->child != b->child ? (a->child > b->child) - (a->child < b->child)
                                : (a->parent > b->parent) - (a->parent < b->parent);
}

/* An edge may be stated at either end, or at both. */
static int link_tasks(struct reader *reader)
{
    for (size_t task = 0; task < reader->count; task++)
        if (gather_edges(reader, task, false) < 0 || gather_edges(reader, task, true) < 0)
            return -1;
    if (reader->edges.count == 0)
        return 0;
    struct edge *edges = reader->edges.items;
    qsort(edges, reader->edges.count, sizeof *edges, compare_edges);
    struct tq_dependency *next = tq_arena_alloc(&reader->arena, reader->edges.count * sizeof *next);
    if (!next)
        return tq_out_of_memory(reader->err);
    for (size_t i = 0; i < reader->edges.count; i++) {
        struct tq_task_spec *child = &reader->tasks[edges[i].child];
        if (i > 0 && compare_edges(&edges[i - 1], &edges[i]) == 0)
            continue;
        if (child->after_count++ == 0)
            child->after = next;
        *next++ = (struct tq_dependency){ .on = edges[i].parent };
    }
    return 0;
}

static int add_job(struct reader *reader, struct tq_span name)
{
    struct tq_trace *trace = reader->trace;
    struct tq_job_structure structure = {
        .spec = { .name = name.length ? name.text : NULL,
                  .tasks = reader->tasks,
                  .task_count = reader->count },
        .work = reader->work,
    };
    struct tq_trace_details details = { .eligible_ms = TQ_NO_TIME };
    struct tq_trace_job job = { .id = (int64_t)trace->jobs.count + 1,
                                .runtime_ms = reader->work->runtime_ms,
                                .limit_ms = TQ_NO_TIME,
                                .recorded_start_ms = TQ_NO_TIME };
    if (tq_trace_add_structure(trace, &structure, &details.structure, reader->err) < 0 ||
        tq_trace_add_text(trace, name.text, name.length, &details.name, reader->err) < 0 ||
        tq_trace_add_details(trace, &details, &job.details, reader->err) < 0 ||
        tq_trace_add_request(trace, &reader->tasks->request, &job.request, reader->err) < 0)
        return -1;
    return tq_add_recorded_job(trace, &job, reader->err);
}

static int64_t count_cores(const json_t *machines)
{
    int64_t cores = 0;
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const json_t *cpu = json_object_get(json_array_get(machines, i), "cpu");
        int64_t millicores = tq_json_thousandths(tq_json_first(cpu, "coreCount", "count", NULL));
        cores = tq_min(cores + tq_max(millicores, 0) / TQ_MILLI, TQ_MAX_MACHINE_CORES);
    }
    return cores;
}

static int read_tasks(struct reader *reader, const json_t *root, bool is_split)
{
    const json_t *workflow = json_object_get(root, "workflow");
    const json_t *execution = is_split ? json_object_get(workflow, "execution") : workflow;
    reader->trace->header_cores =
        tq_max(reader->trace->header_cores, count_cores(json_object_get(execution, "machines")));
    if (index_by(reader, is_split ? "id" : "name") < 0 ||
        index_by(reader, is_split ? "name" : "id") < 0 ||
        read_measurements(reader, is_split ? json_object_get(execution, "tasks") : NULL) < 0 ||
        link_tasks(reader) < 0)
        return -1;
    return add_job(reader, tq_json_span(json_object_get(root, "name")));
}

static int read_instance(json_t *root, struct tq_trace *trace, struct tq_error *err)
{
    const json_t *workflow = json_object_get(root, "workflow");
    const json_t *specification = json_object_get(workflow, "specification");
    struct reader reader = { .trace = trace, .err = err };
    reader.graph = tq_json_first(specification ? specification : workflow, "tasks", "jobs", NULL);
    reader.count = json_array_size(reader.graph);
    if (reader.count == 0 || reader.count > TQ_MAX_TASKS)
        return tq_bad_input(err, "a WfCommons workflow needs a list of 1 to 1,000,000 tasks, under "
                                 "workflow.specification.tasks, workflow.tasks or workflow.jobs");
    reader.numbers = json_object();
    reader.tasks = calloc(reader.count, sizeof *reader.tasks);
    reader.work = calloc(reader.count, sizeof *reader.work);
    int status = reader.numbers && reader.tasks && reader.work
                     ? read_tasks(&reader, root, specification != NULL)
                     : tq_out_of_memory(err);
    json_decref(reader.numbers);
    free(reader.tasks);
    free(reader.work);
    free(reader.edges.items);
    tq_arena_free(&reader.arena);
    return status;
}

static int read_wfcommons(struct tq_input *input, const struct tq_read_options *options,
                          struct tq_trace *trace, struct tq_error *err)
{
    (void)options;
    return tq_json_file_read(input, read_instance, trace, err);
}

static bool recognises_wfcommons(struct tq_span head)
{
    return tq_json_head_has_key(head, 1, "workflow") ||
           tq_json_head_has_key(head, 1, "schemaVersion");
}

const struct tq_trace_format tq_wfcommons_format = { "wfcommons", recognises_wfcommons,
                                                     read_wfcommons };
