/* Takes in a log's rows one by one, mending what can be told from a row alone. */
#include "workloads/record.h"

#include <stdio.h>
#include <stdlib.h>

#include "config/job_text.h"
#include "workloads/format.h"
#include "workloads/huge_pages.h"
#include "workloads/record_rows.h"

/* A few bytes of a range must not fill the memory. */
#define MOST_CONTINUATIONS 5000000

struct intake {
    struct tq_trace *trace;
    struct tq_error *err;
    struct tq_logged_row row; /* as mended so far */
    bool had_bad_text;
};

struct tq_logged_row tq_blank_row(void)
{
    return (struct tq_logged_row){ .submit_ms = TQ_NO_TIME,
                                   .eligible_ms = TQ_NO_TIME,
                                   .start_ms = TQ_NO_TIME,
                                   .end_ms = TQ_NO_TIME,
                                   .runtime_ms = TQ_NO_TIME,
                                   .limit_ms = TQ_NO_TIME };
}

int tq_record_dropped(struct tq_trace *trace, const char *cause, double core_ms,
                      struct tq_error *err)
{
    return tq_trace_drop_work(trace, cause, core_ms, err);
}

int tq_record_mended(struct tq_trace *trace, const char *cause, double core_ms,
                     struct tq_error *err)
{
    return tq_trace_add_note(trace, (struct tq_trace_note){ false, cause, 1, core_ms, 0 }, err);
}

static int note(const struct intake *intake, const char *cause)
{
    const struct tq_logged_row *row = &intake->row;
    return tq_trace_add_note(
        intake->trace, tq_note_of_row(false, cause, &row->request, row->runtime_ms), intake->err);
}

static int drop(const struct intake *intake, const char *cause)
{
    struct tq_trace_note work =
        tq_note_of_row(true, cause, &intake->row.request, intake->row.runtime_ms);
    work.rows = 0; /* it is counted as it is dropped */
    return tq_trace_drop_row(intake->trace, cause, intake->err) < 0
               ? -1
               : tq_trace_add_note(intake->trace, work, intake->err);
}

/* Logs write 0 for a time that they do not know. */
static int64_t known_time(int64_t time_ms)
{
    return time_ms > 0 && time_ms <= TQ_LAST_TIME_MS ? time_ms : TQ_NO_TIME;
}

/* Of start, end and run time, any two give the third. */
static void complete_times(struct tq_logged_row *row)
{
    row->submit_ms = known_time(row->submit_ms);
    if (row->eligible_ms != TQ_NEVER_MS)
        row->eligible_ms = known_time(row->eligible_ms);
    /* What an unfinished job shows for times still to come is the scheduler's guess. */
    row->start_ms = row->state == TQ_ROW_WAITING ? TQ_NO_TIME : known_time(row->start_ms);
    bool is_unfinished = row->state == TQ_ROW_WAITING || row->state == TQ_ROW_RUNNING;
    row->end_ms = is_unfinished ? TQ_NO_TIME : known_time(row->end_ms);
    if (row->runtime_ms < 0 || row->runtime_ms > TQ_LAST_TIME_MS || row->state == TQ_ROW_WAITING)
        row->runtime_ms = TQ_NO_TIME;
    if (row->start_ms == TQ_NO_TIME) {
        if (row->runtime_ms > 0 && row->end_ms > row->runtime_ms)
            row->start_ms = row->end_ms - row->runtime_ms;
    } else if (row->runtime_ms == TQ_NO_TIME) {
        if (row->end_ms >= row->start_ms)
            row->runtime_ms = row->end_ms - row->start_ms;
    } else if (row->end_ms < row->start_ms && !is_unfinished) {
        row->end_ms = row->start_ms + row->runtime_ms;
    }
}

static bool has_run(const struct tq_logged_row *row)
{
    return row->start_ms != TQ_NO_TIME || row->runtime_ms > 0 || row->state == TQ_ROW_RUNNING ||
           (row->runtime_ms == 0 && row->outcome == TQ_OUTCOME_COMPLETED);
}

/* What stands in for a submit time that is missing. */
static int64_t first_sign_ms(const struct tq_logged_row *row)
{
    return known_time(row->eligible_ms) != TQ_NO_TIME ? row->eligible_ms : row->start_ms;
}

/* NULL if it can be replayed. */
static const char *cause_to_drop(const struct tq_logged_row *row)
{
    int64_t since_ms = tq_max(tq_max(row->submit_ms, row->start_ms), first_sign_ms(row));
    if (since_ms == TQ_NO_TIME)
        return "no submit or start time";
    if (row->runtime_ms > TQ_LAST_TIME_MS - since_ms)
        return "would end beyond the year 9999";
    if (tq_request_fault(&row->request) ||
        (row->request.apart && row->request.vnodes > TQ_MOST_LOGGED_NODES))
        return "impossible request";
    if (row->state == TQ_ROW_RUNNING || row->state == TQ_ROW_WAITING)
        return NULL;
    if (!has_run(row))
        return row->end_ms == TQ_NO_TIME ? "never started, and has no end time" : NULL;
    if (row->runtime_ms != TQ_NO_TIME)
        return NULL;
    return row->end_ms == TQ_NO_TIME ? "no end or run time" : "end before start";
}

static bool is_plain_expression(const char *text)
{
    for (const char *byte = text; *byte; byte++)
        if ((unsigned char)*byte >= 0x80)
            return false;
    return !tq_job_features_fault(text);
}

static int mend_expression(const struct intake *intake, const char **text)
{
    if (!*text || is_plain_expression(*text))
        return 0;
    bool is_blank = !**text;
    *text = NULL;
    return is_blank ? 0 : note(intake, "features that cannot be read, left out");
}

static int mend_request(struct intake *intake)
{
    struct tq_request *request = &intake->row.request;
    bool has_cores = request->each.of[TQ_MILLICORES] || request->total.of[TQ_MILLICORES];
    if (!request->vnodes && !tq_request_has_total(request))
        request->vnodes = 1;
    request->apart |= tq_request_has_total(request);
    if (!has_cores)
        request->each.of[TQ_MILLICORES] = TQ_MILLI;
    if (!has_cores && note(intake, "no cores, taken as one a node") < 0)
        return -1;
    return mend_expression(intake, &request->features) < 0
               ? -1
               : mend_expression(intake, &request->prefer);
}

/* Writes each byte beyond ASCII as \xNN, so that names which differ still do. */
static int add_escaped_text(struct intake *intake, struct tq_span text, tq_text *number)
{
    char *escaped = malloc(text.length * 4 + 1);
    if (!escaped)
        return tq_out_of_memory(intake->err);
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        unsigned char byte = (unsigned char)text.text[at];
        length += (size_t)sprintf(escaped + length, byte < 0x80 ? "%c" : "\\x%02X", byte);
    }
    int status = tq_trace_add_text(intake->trace, escaped, length, number, intake->err);
    free(escaped);
    intake->had_bad_text = true;
    return status;
}

static int add_text(struct intake *intake, struct tq_span text, tq_text *number)
{
    if (tq_trace_add_text(intake->trace, text.text, text.length, number, intake->err) == 0)
        return 0;
    return intake->err->kind == TQ_ERROR_INPUT ? add_escaped_text(intake, text, number) : -1;
}

/* A row with no id is a job of its own, named for its place. */
static int add_id(struct intake *intake, int64_t *id)
{
    struct tq_span text = intake->row.id;
    char place[TQ_NUMBER_TEXT_SIZE + 4] = "row-";
    if (text.length == 0)
        text = (struct tq_span){ place, 4 + tq_format_integer(
                                                place + 4, (int64_t)intake->trace->rows_read + 1) };
    if (tq_parse_job_number(text.text, text.length, id))
        return 0;
    tq_text name;
    if (add_text(intake, text, &name) < 0)
        return -1;
    *id = -(int64_t)name;
    return 0;
}

static int add_details(struct intake *intake, uint32_t *number)
{
    const struct tq_logged_row *row = &intake->row;
    struct tq_trace *trace = intake->trace;
    struct tq_trace_details details = { .eligible_ms = row->eligible_ms };
    char size[TQ_NUMBER_TEXT_SIZE];
    struct tq_span peak = { size, 0 };
    int64_t parts = row->request.total.of[TQ_MEMORY_MIB] ? 1 : tq_max(row->request.vnodes, 1);
    if (row->peak_memory_mib > 0)
        peak.length = tq_format_size(size, tq_divide_up(row->peak_memory_mib, parts));
    if (add_text(intake, row->name, &details.name) < 0 ||
        add_text(intake, row->qos, &details.qos) < 0 ||
        add_text(intake, row->hosts, &details.hosts) < 0 ||
        add_text(intake, row->after, &details.after) < 0 ||
        add_text(intake, peak, &details.memory_use) < 0)
        return -1;
    trace->store->has_after |= details.after != 0;
    *number = (uint32_t)trace->details.count;
    return TQ_HUGE_PUSH(trace->details, details) ? 0 : tq_out_of_memory(intake->err);
}

static int add_row(struct intake *intake)
{
    const struct tq_logged_row *row = &intake->row;
    struct tq_trace *trace = intake->trace;
    struct tq_trace_job job = { .submit_ms = row->submit_ms,
                                .runtime_ms = tq_max(row->runtime_ms, 0),
                                .limit_ms = row->limit_ms,
                                .recorded_start_ms = row->start_ms,
                                .priority = row->priority,
                                .recorded_outcome = row->outcome };
    struct tq_row_mark mark = { .end_ms = row->end_ms,
                                .state = (uint8_t)row->state,
                                .has_run = has_run(row),
                                .has_no_runtime = row->runtime_ms == TQ_NO_TIME };
    if (add_id(intake, &job.id) < 0 || add_text(intake, row->user, &job.user) < 0 ||
        add_text(intake, row->account, &job.account) < 0 ||
        add_text(intake, row->queue, &job.queue) < 0 || add_details(intake, &job.details) < 0 ||
        tq_trace_add_request(trace, &row->request, &job.request, intake->err) < 0 ||
        tq_mend_limit(trace, &job, intake->err) < 0 ||
        tq_trace_add_job(trace, &job, intake->err) < 0)
        return -1;
    if (!TQ_HUGE_PUSH(trace->store->marks, mark))
        return tq_out_of_memory(intake->err);
    return intake->had_bad_text ? note(intake, "name that is not UTF-8, escaped") : 0;
}

static int take_row(struct intake *intake)
{
    struct tq_logged_row *row = &intake->row;
    complete_times(row);
    if (mend_request(intake) < 0)
        return -1;
    const char *cause = cause_to_drop(row);
    if (cause)
        return drop(intake, cause);
    if (row->submit_ms == TQ_NO_TIME) {
        row->submit_ms = first_sign_ms(row);
        if (note(intake, "no submit time, taken as its eligible time or start") < 0)
            return -1;
    }
    return add_row(intake);
}

int tq_record_row(struct tq_trace *trace, const struct tq_logged_row *row, struct tq_error *err)
{
    struct intake intake = { .trace = trace, .err = err, .row = *row };
    if (row->is_continuation && trace->store->continuations >= MOST_CONTINUATIONS)
        return tq_bad_input(err, "ranges of arrays may stand for at most 5,000,000 jobs in all; "
                                 "take out the largest, whose tasks never ran");
    if (take_row(&intake) < 0)
        return -1;
    /* Until the end it counts among the rows, so that their limit holds for it too. */
    trace->store->continuations += row->is_continuation;
    return 0;
}
