#include "analysis/jobs_csv.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/demand.h"
#include "workloads/csv_field.h"
#include "workloads/kind.h"

static const char header[] =
    "job,task,index,attempt,submit,eligible,start,end,outcome,nodes,"
    "wait,limit,cores,memory,gpus,disk,name,user,account,queue,kind,reason\n";

struct tq_jobs_csv {
    const struct tq_trace *trace;
    const struct tq_config *config;
    FILE *out;
    const char *path;
    struct tq_resources *amounts; /* by request */
    enum tq_kind *kinds;          /* by request */
    TQ_ARRAY(char) nodes;
};

/* Fields that need no quoting are gathered here and written at once. Each follows a comma. */
struct plain_fields {
    char text[8 * (TQ_NUMBER_TEXT_SIZE + 1)];
    size_t length;
};

static void add_word(struct plain_fields *fields, const char *word)
{
    fields->text[fields->length++] = ',';
    fields->length = (size_t)(stpcpy(fields->text + fields->length, word) - fields->text);
}

/* TQ_NO_TIME leaves the field empty. */
static void add_number(struct plain_fields *fields, size_t (*format)(char *, int64_t),
                       int64_t value)
{
    fields->text[fields->length++] = ',';
    if (value != TQ_NO_TIME)
        fields->length += format(fields->text + fields->length, value);
}

static void write_times(const struct tq_jobs_csv *csv, const struct tq_trace_job *job,
                        const struct tq_attempt *attempt)
{
    struct plain_fields fields;
    fields.length = 0;
    add_word(&fields, ",,1"); /* a plain job has no task or index, and one attempt */
    add_number(&fields, tq_format_milli, job->submit_ms);
    add_number(&fields, tq_format_milli, attempt->eligible_ms);
    add_number(&fields, tq_format_milli, attempt->start_ms);
    add_number(&fields, tq_format_milli, attempt->end_ms);
    add_word(&fields, tq_outcome_name(attempt->outcome));
    fwrite_unlocked(fields.text, 1, fields.length, csv->out);
}

static void write_request(const struct tq_jobs_csv *csv, const struct tq_trace_job *job,
                          const struct tq_attempt *attempt)
{
    const int64_t *amount = csv->amounts[job->request].of;
    int64_t limit_ms = tq_trace_job_limit_ms(job);
    struct plain_fields fields;
    fields.length = 0;
    add_number(&fields, tq_format_milli,
               attempt->start_ms == TQ_NO_TIME ? TQ_NO_TIME : attempt->start_ms - job->submit_ms);
    add_number(&fields, tq_format_milli, limit_ms == TQ_UNLIMITED_MS ? TQ_NO_TIME : limit_ms);
    add_number(&fields, tq_format_milli, amount[TQ_MILLICORES]);
    add_number(&fields, tq_format_integer, amount[TQ_MEMORY_MIB]);
    add_number(&fields, tq_format_milli, amount[TQ_MILLIGPUS]);
    add_number(&fields, tq_format_integer, amount[TQ_DISK_MIB]);
    fwrite_unlocked(fields.text, 1, fields.length, csv->out);
}

/* "std1*32+std2*8", or NULL without memory. */
static const char *list_nodes(struct tq_jobs_csv *csv, const struct tq_attempt *attempt)
{
    size_t length = 0;
    int64_t millicores = 0;
    for (size_t i = 0; i < attempt->run_count; i++) {
        const struct tq_run *run = &attempt->runs[i];
        millicores += run->vnodes * run->vnode_millicores;
        if (i + 1 < attempt->run_count && run[1].node == run->node)
            continue;
        if (!TQ_RESERVE(csv->nodes, length + 1 + TQ_NODE_NAME_SIZE + TQ_NUMBER_TEXT_SIZE))
            return NULL;
        char *text = csv->nodes.items;
        if (length > 0)
            text[length++] = '+';
        length += tq_config_node_name(csv->config, run->node, text + length);
        text[length++] = '*';
        length += tq_format_milli(text + length, millicores);
        millicores = 0;
    }
    return length > 0 ? csv->nodes.items : "";
}

static void write_text(const struct tq_jobs_csv *csv, const char *text)
{
    putc_unlocked(',', csv->out);
    if (*text)
        tq_csv_write_text(csv->out, text);
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_jobs_csv *csv = self;
    const struct tq_trace *trace = csv->trace;
    const struct tq_trace_job *job = &trace->jobs.items[attempt->row];
    const struct tq_trace_details *details = &trace->details.items[job->details];
    const char *nodes = list_nodes(csv, attempt);
    if (!nodes)
        return tq_out_of_memory(err);
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_csv_write_text(csv->out, tq_trace_job_id(trace, job, id));
    write_times(csv, job, attempt);
    write_text(csv, nodes);
    write_request(csv, job, attempt);
    write_text(csv, tq_trace_text(trace, details->name));
    write_text(csv, tq_trace_text(trace, job->user));
    write_text(csv, tq_trace_text(trace, job->account));
    write_text(csv, tq_trace_text(trace, job->queue));
    write_text(csv, details->kind ? tq_trace_text(trace, details->kind)
                                  : tq_kind_name(csv->kinds[job->request]));
    write_text(csv, tq_reason_text(attempt->reason));
    putc_unlocked('\n', csv->out);
    if (!ferror_unlocked(csv->out))
        return 0;
    tq_error_fill(err, TQ_ERROR_FAILURE, csv->path, 0, "cannot write: %s", strerror(errno));
    return -1;
}

struct tq_observer tq_jobs_csv_observer(struct tq_jobs_csv *csv)
{
    return (struct tq_observer){ .self = csv, .attempt_ended = attempt_ended };
}

struct tq_jobs_csv *tq_jobs_csv_create(const struct tq_trace *trace, const struct tq_config *config,
                                       FILE *out, const char *path, struct tq_error *err)
{
    struct tq_jobs_csv *csv = malloc(sizeof *csv);
    if (csv)
        *csv = (struct tq_jobs_csv){ .trace = trace,
                                     .config = config,
                                     .out = out,
                                     .path = path,
                                     .amounts = tq_request_amounts(trace),
                                     .kinds = tq_request_kinds(trace, &config->site) };
    if (!csv || !csv->amounts || !csv->kinds) {
        (void)tq_out_of_memory(err);
        tq_jobs_csv_destroy(csv);
        return NULL;
    }
    fputs(header, out);
    return csv;
}

void tq_jobs_csv_destroy(struct tq_jobs_csv *csv)
{
    if (!csv)
        return;
    free(csv->amounts);
    free(csv->kinds);
    free(csv->nodes.items);
    free(csv);
}
