#include "live/history.h"

#include <stdlib.h>
#include <string.h>

#include "config/job_after.h"
#include "config/job_values.h"
#include "core/base/table.h"
#include "live/history_tasks.h"
#include "live/job.h"
#include "workloads/structure.h"

struct historian {
    struct tq_client *client;
    const struct tq_history_query *query;
    struct tq_history_notes *notes;
    struct tq_trace *trace;
    int64_t now_ms;
    /* To a row, plus one: */
    struct tq_table by_id, by_end;
    TQ_ARRAY(int64_t) ends_ms; /* of each row; TQ_NO_TIME if it is unfinished */
    tq_job_buffer text;
};

/* One job on its way into the trace. */
struct entry {
    const json_t *record;
    const struct tq_job_spec *stated; /* may be NULL */
    struct tq_past_structure past;
    struct tq_trace_job row;
    struct tq_trace_details details;
    int64_t end_ms;
};

static int add_text(struct historian *historian, const char *text, tq_text *number,
                    struct tq_error *err)
{
    return tq_trace_add_text(historian->trace, text, strlen(text), number, err);
}

static int add_labels(struct historian *historian, struct entry *entry, struct tq_error *err)
{
    const struct {
        const char *key;
        tq_text *number;
    } labels[] = {
        { "name", &entry->details.name },   { "user", &entry->row.user },
        { "account", &entry->row.account }, { "queue", &entry->row.queue },
        { "qos", &entry->details.qos },     { "slurm_job", &entry->details.slurm_job },
    };
    historian->trace->has_slurm_jobs |= json_object_get(entry->record, "slurm_job") != NULL;
    for (size_t i = 0; i < TQ_COUNT_OF(labels); i++)
        if (add_text(historian, tq_json_get_text(entry->record, labels[i].key, ""),
                     labels[i].number, err) != 0)
            return -1;
    return 0;
}

/* "std1*32+std2*8" becomes "std1,std2". */
static int add_hosts(struct historian *historian, struct entry *entry, struct tq_error *err)
{
    historian->text.count = 0;
    if (!tq_job_buffer_add(&historian->text, tq_json_get_text(entry->record, "nodes", "")))
        return tq_out_of_memory(err);
    char *hosts = historian->text.items;
    size_t length = 0;
    bool is_name = true;
    for (size_t i = 0; i < historian->text.count; i++) {
        is_name = hosts[i] == '+' || (is_name && hosts[i] != '*');
        if (is_name)
            hosts[length++] = (char)(hosts[i] == '+' ? ',' : hosts[i]);
    }
    return tq_trace_add_text(historian->trace, hosts, length, &entry->details.hosts, err);
}

/* A trace has it for each vnode, as it has the request. */
static int add_peak(struct historian *historian, struct entry *entry,
                    const struct tq_request *request, struct tq_error *err)
{
    int64_t peak_mib =
        tq_json_get_number(json_object_get(entry->record, "used"), "peak_memory_mib", 0);
    int64_t parts = request->total.of[TQ_MEMORY_MIB] ? 1 : tq_max(request->vnodes, 1);
    char size[TQ_NUMBER_TEXT_SIZE] = "";
    if (peak_mib > 0)
        tq_format_size(size, tq_divide_up(peak_mib, parts));
    return add_text(historian, size, &entry->details.memory_use, err);
}

/* Returns when that let the job go, or TQ_NO_TIME without memory. A job that was cancelled or timed
 * out completes in a replay, so a wait for failure is one for the end. */
static int64_t wait_for(struct historian *historian, size_t row, enum tq_after kind)
{
    const struct tq_trace_job *other = &historian->trace->jobs.items[row];
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(id, other->id);
    if (!tq_after_append(&historian->text, kind == TQ_AFTER_FAILURE ? TQ_AFTER_END : kind, id))
        return TQ_NO_TIME;
    return tq_max(kind == TQ_AFTER_START ? other->recorded_start_ms : historian->ends_ms.items[row],
                  0);
}

/* A row with an eligible time would join the queue only then, at its back. The job had its place
 * from its submission, so it gets the dependencies that kept it, and a hold for the rest. Those of
 * a submission that cannot be seen show in its being let go just as a job of its user's ended. */
static int add_delay(struct historian *historian, struct entry *entry, struct tq_error *err)
{
    int64_t eligible_ms = tq_json_get_number(entry->record, "eligible_ms", TQ_NO_TIME);
    if (eligible_ms == TQ_NO_TIME) {
        entry->details.eligible_ms =
            entry->end_ms == TQ_NO_TIME ? historian->now_ms : entry->end_ms;
        return 0;
    }
    int64_t free_ms = entry->row.submit_ms, let_go_ms = 0;
    historian->text.count = 0;
    for (size_t i = 0; entry->stated && i < entry->stated->after_count && let_go_ms >= 0; i++) {
        size_t found = tq_table_get(&historian->by_id, entry->stated->after[i].on);
        let_go_ms = found ? wait_for(historian, found - 1, entry->stated->after[i].kind) : 0;
        free_ms = tq_max(free_ms, let_go_ms);
    }
    size_t found = entry->stated ? 0 : tq_table_get(&historian->by_end, (uint64_t)eligible_ms);
    if (found && eligible_ms > free_ms &&
        historian->trace->jobs.items[found - 1].user == entry->row.user)
        free_ms = let_go_ms = wait_for(historian, found - 1, TQ_AFTER_END);
    if (let_go_ms == TQ_NO_TIME)
        return tq_out_of_memory(err);
    if (eligible_ms > free_ms)
        entry->past.structure.spec.hold_until_ms = eligible_ms;
    return add_text(historian, historian->text.count ? historian->text.items : "",
                    &entry->details.after, err);
}

static void set_times(struct entry *entry)
{
    const struct tq_job_structure *structure = &entry->past.structure;
    int64_t first_ms = tq_json_get_number(entry->record, "start_ms", TQ_NO_TIME);
    int64_t last_ms = tq_json_get_number(entry->record, "last_start_ms", first_ms);
    bool is_one_instance = structure->spec.task_count == 1 && !entry->past.is_averaged;
    entry->row.submit_ms = tq_json_get_number(entry->record, "submit_ms", 0);
    entry->row.runtime_ms = structure->work[entry->past.first_task].runtime_ms;
    entry->row.limit_ms = structure->spec.tasks[entry->past.first_task].limit_ms;
    entry->row.recorded_start_ms = is_one_instance ? last_ms : first_ms;
    entry->details.first_start_ms = entry->row.recorded_start_ms > first_ms ? first_ms : 0;
    entry->details.predicted_ms = structure->spec.tasks[entry->past.first_task].predicted_ms;
    if (entry->end_ms == TQ_NO_TIME) {
        entry->details.extent = first_ms == TQ_NO_TIME ? TQ_RECORD_WAITING : TQ_RECORD_RUNNING;
    } else if (first_ms == TQ_NO_TIME) {
        entry->details.extent = TQ_RECORD_WITHDRAWN;
        entry->details.withdrawn_ms = tq_max(entry->end_ms, entry->row.submit_ms);
    }
}

static int add_row(struct historian *historian, struct entry *entry, struct tq_error *err)
{
    struct tq_trace *trace = historian->trace;
    const struct tq_job_structure *structure = &entry->past.structure;
    const struct tq_request *request = &structure->spec.tasks[entry->past.first_task].request;
    set_times(entry);
    if (add_labels(historian, entry, err) != 0 || add_hosts(historian, entry, err) != 0 ||
        add_peak(historian, entry, request, err) != 0 || add_delay(historian, entry, err) != 0 ||
        tq_trace_add_request(trace, request, &entry->row.request, err) != 0 ||
        (!tq_job_fits_a_row(structure) &&
         tq_trace_add_structure(trace, structure, &entry->details.structure, err) != 0) ||
        tq_trace_add_details(trace, &entry->details, &entry->row.details, err) != 0 ||
        tq_trace_add_job(trace, &entry->row, err) != 0)
        return -1;
    historian->notes->averaged += entry->past.is_averaged;
    bool is_first_to_end_then =
        entry->end_ms != TQ_NO_TIME && !tq_table_get(&historian->by_end, (uint64_t)entry->end_ms);
    if (!TQ_PUSH(historian->ends_ms, entry->end_ms) ||
        !tq_table_add(&historian->by_id, (uint64_t)entry->row.id, trace->jobs.count) ||
        (is_first_to_end_then &&
         !tq_table_add(&historian->by_end, (uint64_t)entry->end_ms, trace->jobs.count)))
        return tq_out_of_memory(err);
    return 0;
}

static int add_job(void *self, json_t *record, struct tq_refusal *refusal)
{
    struct historian *historian = self;
    struct entry entry = {
        .record = record,
        .row = { .id = tq_json_get_number(record, "id", 0),
                 .priority = (int32_t)tq_json_get_number(record, "priority", 0),
                 .recorded_outcome = tq_json_get_outcome(record, "outcome") },
        .details = { .eligible_ms = TQ_NO_TIME },
        .end_ms = tq_json_get_number(record, "end_ms", TQ_NO_TIME),
    };
    if (entry.end_ms == TQ_NO_TIME && !historian->query->with_unfinished) {
        historian->notes->unfinished++;
        return 0;
    }
    struct tq_error unreadable; /* as one of another release may be; the job's record will do */
    json_t *submission = json_object_get(record, "submission");
    struct tq_live_job *job = submission ? tq_live_job_read(submission, &unreadable) : NULL;
    entry.stated = job ? &job->structure.spec : NULL;
    int status = tq_past_structure_fetch(&entry.past, historian->client, record, entry.stated,
                                         historian->now_ms, refusal);
    if (status == 0)
        status = add_row(historian, &entry, &refusal->error);
    else if (refusal->kind == TQ_REFUSED_UNKNOWN_JOB) /* it has just been pruned */
        status = 0;
    tq_arena_free(&entry.past.arena);
    tq_live_job_destroy(job);
    return status;
}

static int count_cores(void *self, json_t *node, struct tq_refusal *refusal)
{
    (void)refusal;
    struct tq_trace *trace = self;
    trace->header_cores += tq_divide_up(
        tq_json_get_number(json_object_get(node, "capacity"), "millicores", 0), TQ_MILLI);
    return 0;
}

static int fill_trace(struct historian *historian, struct tq_refusal *refusal)
{
    struct tq_trace *trace = historian->trace;
    json_t *info = tq_client_call(historian->client, json_pack("{s:s}", "op", "info"), refusal);
    if (!info)
        return -1;
    historian->now_ms = tq_json_get_number(info, "now_ms", 0);
    json_decref(info);
    trace->format = "csv";
    trace->is_record = trace->has_unix_clock = true;
    trace->epoch_ms = 0;
    if (historian->query->since_ms > 0 && historian->query->since_ms <= historian->now_ms) {
        trace->covered_from_ms = historian->query->since_ms;
        trace->covered_to_ms = historian->now_ms + 1;
    }
    json_t *request = json_pack("{s:s, s:I, s:b}", "op", "jobs", "finished_since_ms",
                                (json_int_t)historian->query->since_ms, "with_submissions", true);
    if (tq_client_list(historian->client, request, "jobs", add_job, historian, refusal) != 0 ||
        tq_client_list(historian->client, json_pack("{s:s}", "op", "nodes"), "nodes", count_cores,
                       trace, refusal) != 0)
        return -1;
    return tq_trace_sort(trace, &refusal->error);
}

struct tq_trace *tq_history_fetch(struct tq_client *client, const struct tq_history_query *query,
                                  struct tq_history_notes *notes, struct tq_refusal *refusal)
{
    struct historian historian = { client, query, notes, .trace = tq_trace_create() };
    *notes = (struct tq_history_notes){ 0 };
    int status =
        historian.trace ? fill_trace(&historian, refusal) : tq_out_of_memory(&refusal->error);
    tq_table_free(&historian.by_id);
    tq_table_free(&historian.by_end);
    free(historian.ends_ms.items);
    free(historian.text.items);
    if (status == 0)
        return historian.trace;
    tq_trace_destroy(historian.trace);
    return NULL;
}
