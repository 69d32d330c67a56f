/* The tables of what was run. */
#include "analysis/result_cells.h"

/* Makes the rows of the origin's tables, which may point into `buffer` until the next is made. */
struct row_maker {
    const struct tq_result_origin *origin;
    char buffer[TQ_NODE_NAME_SIZE];
    size_t node_class, class_first_node;
};

static const struct tq_h5_layout command_layout = {
    "/command",
    { { "word", TQ_H5_TEXT, NULL, "The command line, with fixed names for its output files" } },
};

static struct tq_h5_row command_row(void *context, size_t row)
{
    struct row_maker *maker = context;
    return (struct tq_h5_row){ { TEXT(maker->origin->command[row]) } };
}

static const struct tq_h5_layout inputs_layout = {
    "/inputs",
    {
        { "role", TQ_H5_TEXT, NULL, "trace or site" },
        { "path", TQ_H5_TEXT, NULL, "As given on the command line" },
        { "sha256", TQ_H5_TEXT, NULL, "Of the content, after unpacking; empty for a piped site" },
    },
};

static struct tq_h5_row input_row(void *context, size_t row)
{
    struct row_maker *maker = context;
    const struct tq_result_input *input = &maker->origin->inputs[row];
    return (struct tq_h5_row){ { TEXT(input->role), TEXT(input->path), TEXT(input->sha256) } };
}

static const struct tq_h5_layout nodes_layout = {
    "/nodes",
    {
        { "name", TQ_H5_TEXT, NULL, "The node's name" },
        { "class", TQ_H5_TEXT, NULL, "Its class in the site file" },
        RESOURCE_COLUMNS("", "that it has"),
        { "elastic", TQ_H5_INTEGER, NULL, "1 if it is off until a job needs it" },
    },
};

static struct tq_h5_row node_row(void *context, size_t row)
{
    struct row_maker *maker = context;
    const struct tq_node_class *classes = maker->origin->config->site.classes;
    if (row == 0)
        maker->node_class = maker->class_first_node = 0;
    while (row >= maker->class_first_node + classes[maker->node_class].count)
        maker->class_first_node += classes[maker->node_class++].count;
    const struct tq_node_class *own = &classes[maker->node_class];
    tq_config_node_name(maker->origin->config, (uint32_t)row, maker->buffer);
    return (struct tq_h5_row){ {
        TEXT(maker->buffer),
        TEXT(own->name),
        RESOURCE_CELLS(own->capacity),
        NUMBER(row - maker->class_first_node >= own->count - own->elastic_count),
    } };
}

static const struct tq_h5_layout requests_layout = {
    "/workload/requests",
    {
        { "vnodes", TQ_H5_INTEGER, NULL, "How many vnodes; 0 for the fewest that hold the totals" },
        { "apart", TQ_H5_INTEGER, NULL, "1 if each vnode needs a different node" },
        { "exclusive", TQ_H5_INTEGER, NULL, "1 if the job shares no node" },
        { "features", TQ_H5_TEXT, NULL, "The features that its nodes must have" },
        RESOURCE_COLUMNS("", "for each vnode"),
        RESOURCE_COLUMNS("total_", "to share out over the vnodes"),
        { "prefer", TQ_H5_TEXT, NULL, "The features of the nodes to try first" },
        { "default_cores", TQ_H5_INTEGER, NULL,
          "1 if it named no cores, so a queue's default applies" },
    },
};

static struct tq_h5_row request_row(void *context, size_t row)
{
    struct row_maker *maker = context;
    const struct tq_request *request = &maker->origin->trace->requests.items[row];
    return (struct tq_h5_row){ {
        NUMBER(request->vnodes),
        NUMBER(request->apart),
        NUMBER(request->exclusive),
        TEXT(request->features ? request->features : ""),
        RESOURCE_CELLS(request->each),
        RESOURCE_CELLS(request->total),
        TEXT(request->prefer ? request->prefer : ""),
        NUMBER(request->has_default_cores),
    } };
}

static const struct tq_h5_layout jobs_layout = {
    "/workload/jobs",
    {
        { "job", TQ_H5_TEXT, NULL, "The job's id in the trace" },
        { "submit_ms", TQ_H5_INTEGER, "ms", "When it was submitted" },
        { "runtime_ms", TQ_H5_INTEGER, "ms", "How long it runs if no limit stops it" },
        { "limit_ms", TQ_H5_OPTIONAL, "ms", "Its time limit; 2^63-1 for unlimited" },
        { "request_row", TQ_H5_INTEGER, NULL, "Row of /workload/requests" },
        { "priority", TQ_H5_INTEGER, NULL, "Higher goes first" },
        { "name", TQ_H5_TEXT, NULL, "As in the trace" },
        { "user", TQ_H5_TEXT, NULL, "As in the trace" },
        { "account", TQ_H5_TEXT, NULL, "As in the trace" },
        { "queue", TQ_H5_TEXT, NULL, "As in the trace" },
        { "qos", TQ_H5_TEXT, NULL, "As in the trace" },
        { "kind", TQ_H5_TEXT, NULL, "As in the trace" },
        { "after", TQ_H5_TEXT, NULL, "As in the trace" },
        { "memory_use", TQ_H5_TEXT, NULL, "As in the trace" },
        { "recorded_eligible_ms", TQ_H5_OPTIONAL, "ms", "When it became eligible in the record" },
        { "recorded_start_ms", TQ_H5_OPTIONAL, "ms", "When it started in the record" },
        { "recorded_outcome", TQ_H5_TEXT, NULL, "How it ended in the record" },
        { "predicted_ms", TQ_H5_OPTIONAL, "ms", "The run time that the trace predicts" },
    },
};

static struct tq_h5_row job_row(void *context, size_t row)
{
    struct row_maker *maker = context;
    const struct tq_trace *trace = maker->origin->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    const struct tq_trace_details *details = &trace->details.items[job->details];
    return (struct tq_h5_row){ {
        TEXT(tq_trace_job_id(trace, job, maker->buffer)),
        NUMBER(job->submit_ms),
        NUMBER(job->runtime_ms),
        TIME(tq_stored_limit_ms(job->limit_ms)),
        NUMBER(job->request),
        NUMBER(job->priority),
        TEXT(tq_trace_text(trace, details->name)),
        TEXT(tq_trace_text(trace, job->user)),
        TEXT(tq_trace_text(trace, job->account)),
        TEXT(tq_trace_text(trace, job->queue)),
        TEXT(tq_trace_text(trace, details->qos)),
        TEXT(tq_trace_text(trace, details->kind)),
        TEXT(tq_trace_text(trace, details->after)),
        TEXT(tq_trace_text(trace, details->memory_use)),
        TIME(details->eligible_ms),
        TIME(job->recorded_start_ms),
        TEXT(tq_outcome_name(job->recorded_outcome)),
        NUMBER(details->predicted_ms ? details->predicted_ms : TQ_H5_MISSING),
    } };
}

bool tq_write_provenance_tables(hid_t file, const struct tq_result_origin *origin)
{
    struct row_maker maker = { .origin = origin };
    return tq_h5_write_table(file, &command_layout, origin->word_count, command_row, &maker) &&
           tq_h5_write_table(file, &inputs_layout, origin->input_count, input_row, &maker);
}

bool tq_write_origin_tables(hid_t file, const struct tq_result_origin *origin)
{
    struct row_maker maker = { .origin = origin };
    size_t node_count = tq_site_node_count(&origin->config->site);
    return tq_h5_add_group(file, "/workload") && tq_write_provenance_tables(file, origin) &&
           tq_h5_write_table(file, &nodes_layout, node_count, node_row, &maker) &&
           tq_h5_write_table(file, &requests_layout, origin->trace->requests.count, request_row,
                             &maker) &&
           tq_h5_write_table(file, &jobs_layout, origin->trace->jobs.count, job_row, &maker);
}
