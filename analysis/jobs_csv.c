#include "analysis/jobs_csv.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/demand.h"
#include "analysis/instance.h"
#include "analysis/ruled.h"
#include "workloads/csv_field.h"
#include "workloads/kind.h"

static const char header[] =
    "job,task,index,attempt,submit,eligible,start,end,outcome,nodes,"
    "wait,limit,cores,memory,gpus,disk,name,user,account,queue,kind,reason,qos,predicted,"
    "launch,suspended,lost,stop_reason,message\n";

/* What a row says of a request. */
struct need {
    struct tq_resources amount;
    enum tq_kind kind;
};

struct tq_jobs_csv {
    const struct tq_trace *trace;
    const struct tq_config *config;
    FILE *out;
    const char *path;
    bool is_plain;
    struct tq_label label;
    struct tq_ruled ruled;       /* only where there are queues, or the replay is not plain */
    TQ_ARRAY(struct need) needs; /* by request: of `ruled` if it is in use, else of the trace */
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

static void write_text(const struct tq_jobs_csv *csv, const char *text)
{
    putc_unlocked(',', csv->out);
    if (*text)
        tq_csv_write_text(csv->out, text);
}

static void write_times(const struct tq_jobs_csv *csv, const struct tq_trace_job *job,
                        const struct tq_attempt *attempt)
{
    struct plain_fields fields;
    fields.length = 0;
    if (csv->is_plain) {
        add_word(&fields, ",,1");
    } else {
        /* NOLINTNEXTLINE(misc-redundant-expression): that they are equal is the point */
        _Static_assert(TQ_NO_INDEX == TQ_NO_TIME, "either leaves its field empty");
        write_text(csv, csv->label.task);
        add_number(&fields, tq_format_integer, csv->label.index);
        add_number(&fields, tq_format_integer, tq_max(attempt->number, 1));
    }
    add_number(&fields, tq_format_milli, job->submit_ms + attempt->put_off_ms);
    add_number(&fields, tq_format_milli, attempt->eligible_ms);
    add_number(&fields, tq_format_milli, attempt->start_ms);
    add_number(&fields, tq_format_milli, attempt->end_ms);
    add_word(&fields, tq_outcome_name(attempt->outcome));
    fwrite_unlocked(fields.text, 1, fields.length, csv->out);
}

static void write_request(const struct tq_jobs_csv *csv, const struct tq_trace_job *job,
                          const struct tq_attempt *attempt, const int64_t *amount)
{
    int64_t limit_ms = tq_attempt_limit_ms(job, attempt);
    struct plain_fields fields;
    fields.length = 0;
    add_number(&fields, tq_format_milli,
               attempt->start_ms == TQ_NO_TIME
                   ? TQ_NO_TIME
                   : attempt->start_ms - tq_max(attempt->eligible_ms, job->submit_ms));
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

static void write_durations(const struct tq_jobs_csv *csv, const struct tq_attempt *attempt)
{
    struct plain_fields fields;
    fields.length = 0;
    add_number(&fields, tq_format_milli, tq_attempt_predicted_ms(csv->config, attempt));
    if (attempt->start_ms == TQ_NO_TIME) {
        add_word(&fields, ",,");
    } else if ((attempt->launch_ms | attempt->suspended_ms | attempt->lost_ms) == 0) {
        add_word(&fields, "0,0,0");
    } else {
        add_number(&fields, tq_format_milli, attempt->launch_ms);
        add_number(&fields, tq_format_milli, attempt->suspended_ms);
        add_number(&fields, tq_format_milli, attempt->lost_ms);
    }
    fwrite_unlocked(fields.text, 1, fields.length, csv->out);
}

/* A template, a filter or a retry may have changed the request, which only the allocation shows. An
 * exclusive one shows no more than its cores, and none shows what the site does not schedule. */
static struct tq_resources amount_placed(const struct tq_attempt *attempt,
                                         struct tq_resources amount, bool is_exclusive)
{
    int64_t millicores = tq_attempt_millicores(attempt);
    if (!is_exclusive && millicores == attempt->held.of[TQ_MILLICORES])
        for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
            if (attempt->held.of[resource] > 0)
                amount.of[resource] = attempt->held.of[resource];
    amount.of[TQ_MILLICORES] = millicores;
    return amount;
}

/* Describes the requests of `trace` that are new. False without memory. */
static bool add_needs(struct tq_jobs_csv *csv, const struct tq_trace *trace)
{
    size_t known = csv->needs.count;
    if (known == trace->requests.count)
        return true;
    struct tq_trace added = { .requests = { .items = trace->requests.items + known,
                                            .count = trace->requests.count - known } };
    struct tq_resources *amounts = tq_request_amounts(&added);
    enum tq_kind *kinds = tq_request_kinds(&added, &csv->config->site);
    bool is_done = amounts && kinds;
    for (size_t i = 0; is_done && i < added.requests.count; i++)
        is_done = TQ_PUSH(csv->needs, (struct need){ amounts[i], kinds[i] });
    free(amounts);
    free(kinds);
    return is_done;
}

static void write_row(const struct tq_jobs_csv *csv, const struct tq_attempt *attempt,
                      const struct need *need, const char *nodes)
{
    const struct tq_trace *trace = csv->trace;
    const struct tq_trace_job *job = &trace->jobs.items[attempt->row];
    const struct tq_trace_details *details = &trace->details.items[job->details];
    struct tq_credentials names = tq_attempt_credentials(trace, attempt);
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_csv_write_text(csv->out, tq_trace_job_id(trace, job, id));
    write_times(csv, job, attempt);
    write_text(csv, nodes);
    write_request(csv, job, attempt, need->amount.of);
    write_text(csv, tq_trace_text(trace, details->name));
    write_text(csv, names.of[TQ_USER]);
    write_text(csv, names.of[TQ_ACCOUNT]);
    write_text(csv, names.of[TQ_QUEUE]);
    write_text(csv, tq_trace_text(trace, details->kind));
    if (!details->kind)
        fputs_unlocked(tq_kind_name(need->kind), csv->out);
    write_text(csv, tq_reason_text(attempt->reason));
    write_text(csv, names.of[TQ_QOS]);
    write_durations(csv, attempt);
    write_text(csv, tq_attempt_stop_text(attempt));
    write_text(csv, attempt->message ? attempt->message : "");
    putc_unlocked('\n', csv->out);
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_jobs_csv *csv = self;
    const struct tq_trace *trace = csv->trace;
    uint32_t request = trace->jobs.items[attempt->row].request;
    if (csv->ruled.trace && tq_ruled_add_request(&csv->ruled, attempt, &request, err) < 0)
        return -1;
    const char *nodes = list_nodes(csv, attempt);
    if (!nodes || !add_needs(csv, csv->ruled.trace ? csv->ruled.trace : trace))
        return tq_out_of_memory(err);
    struct need need = csv->needs.items[request];
    if (!csv->is_plain) {
        if (!tq_label_set(&csv->label, tq_attempt_structure(trace, attempt), attempt->task,
                          attempt->instance))
            return tq_out_of_memory(err);
        if (attempt->start_ms != TQ_NO_TIME)
            need.amount = amount_placed(attempt, need.amount,
                                        csv->ruled.trace->requests.items[request].exclusive);
    }
    write_row(csv, attempt, &need, nodes);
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
                                     .is_plain = tq_replay_is_plain(trace, config) };
    if (!csv || ((config->rules.queue_count > 0 || !csv->is_plain) &&
                 !tq_ruled_init(&csv->ruled, trace, &config->rules))) {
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
    tq_ruled_free(&csv->ruled);
    free(csv->needs.items);
    free(csv->nodes.items);
    free(csv->label.buffer.items);
    free(csv);
}
