/* Makes jobs of the rows that joining leaves. */
#include <stdlib.h>
#include <string.h>

#include "workloads/format.h"
#include "workloads/huge_pages.h"
#include "workloads/links.h"
#include "workloads/parts.h"
#include "workloads/record_rows.h"

/* For a dump in which nothing has finished. */
#define FALLBACK_RUNTIME_MS TQ_HOUR_MS
/* A job that is further past its limit than this is not running: its end was never logged. */
#define LONGEST_OVERRUN_MS TQ_DAY_MS
/* The details of so many rows fill a small page. */
#define NEARBY_ROWS 64

struct finisher {
    struct tq_trace *trace;
    struct tq_error *err;
    int64_t first_end_ms, dump_ms; /* the latter is the last time of which any row tells */
    int64_t mean_runtime_ms;       /* of the finished jobs */
};

static void find_edges(struct finisher *finisher)
{
    const struct tq_trace *trace = finisher->trace;
    finisher->first_end_ms = TQ_NEVER_MS;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        int64_t end_ms = trace->store->marks.items[row].end_ms;
        if (end_ms == TQ_NO_TIME)
            end_ms = tq_max(job->submit_ms, job->recorded_start_ms) + job->runtime_ms;
        else
            finisher->first_end_ms = tq_min(finisher->first_end_ms, end_ms);
        finisher->dump_ms = tq_max(finisher->dump_ms, tq_max(end_ms, job->submit_ms));
    }
}

static int64_t mean_runtime_ms(const struct tq_trace *trace)
{
    tq_wide sum_ms = 0;
    size_t count = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_row_mark *mark = &trace->store->marks.items[row];
        if (!mark->is_dropped && mark->has_run && !tq_row_is_unfinished(mark)) {
            sum_ms += trace->jobs.items[row].runtime_ms;
            count++;
        }
    }
    int64_t mean_ms = count ? (int64_t)(sum_ms / (tq_wide)count) : FALLBACK_RUNTIME_MS;
    return tq_divide_up(tq_max(mean_ms, 1), TQ_SECOND_MS) * TQ_SECOND_MS;
}

static int note(const struct finisher *finisher, const struct tq_trace_job *job, const char *cause)
{
    const struct tq_request *request = &finisher->trace->requests.items[job->request];
    return tq_trace_add_note(finisher->trace,
                             tq_note_of_row(false, cause, request, job->runtime_ms), finisher->err);
}

/* Counts the job with the core time that it has had so far. */
static int assume_runtime(const struct finisher *finisher, struct tq_trace_job *job,
                          const struct tq_row_mark *mark)
{
    if (note(finisher, job,
             mark->state == TQ_ROW_RUNNING ? "still running, with an assumed run time"
                                           : "still waiting, with an assumed run time") < 0)
        return -1;
    int64_t so_far_ms = job->runtime_ms;
    int64_t most_ms = job->limit_ms == TQ_NO_TIME ? TQ_UNLIMITED_MS : job->limit_ms;
    if (mark->has_no_runtime && job->recorded_start_ms != TQ_NO_TIME)
        so_far_ms = tq_min(finisher->dump_ms - job->recorded_start_ms, most_ms);
    if (so_far_ms - most_ms <= LONGEST_OVERRUN_MS)
        most_ms = tq_max(most_ms, so_far_ms);
    job->runtime_ms = tq_min(tq_max(2 * so_far_ms, finisher->mean_runtime_ms), most_ms);
    job->recorded_outcome = TQ_OUTCOME_UNKNOWN;
    return 0;
}

/* Brings submission, eligibility and start into that order. */
static int mend_order(const struct finisher *finisher, struct tq_trace_job *job,
                      struct tq_trace_details *details)
{
    int64_t start_ms = details->first_start_ms ? details->first_start_ms : job->recorded_start_ms;
    if (job->recorded_start_ms != TQ_NO_TIME)
        start_ms = tq_min(start_ms, job->recorded_start_ms);
    if (start_ms != TQ_NO_TIME && start_ms < job->submit_ms) {
        job->submit_ms = start_ms;
        details->eligible_ms = tq_min(details->eligible_ms, start_ms);
        if (note(finisher, job, "start before submission, taken as submitted then") < 0)
            return -1;
    }
    if (start_ms != TQ_NO_TIME && details->eligible_ms > start_ms) {
        details->eligible_ms = start_ms;
        return note(finisher, job, "eligible time after start, taken as the start");
    }
    if (details->eligible_ms == TQ_NO_TIME || details->eligible_ms >= job->submit_ms)
        return 0;
    details->eligible_ms = job->submit_ms;
    return note(finisher, job, "eligible time before submission, taken as the submission");
}

static int withdraw(const struct finisher *finisher, struct tq_trace_job *job,
                    struct tq_trace_details *details, int64_t end_ms)
{
    details->extent = TQ_RECORD_WITHDRAWN;
    details->withdrawn_ms = tq_max(end_ms, job->submit_ms);
    details->eligible_ms = tq_min(details->eligible_ms, details->withdrawn_ms);
    details->hosts = 0;
    return end_ms < job->submit_ms
               ? note(finisher, job, "cancelled before submission, taken as cancelled then")
               : 0;
}

static int settle(const struct finisher *finisher, size_t row)
{
    struct tq_trace_job *job = &finisher->trace->jobs.items[row];
    struct tq_trace_details *details = tq_row_details(finisher->trace, row);
    const struct tq_row_mark *mark = &finisher->trace->store->marks.items[row];
    if (details->eligible_ms == TQ_NEVER_MS)
        details->eligible_ms = mark->has_run ? TQ_NO_TIME : finisher->dump_ms;
    if (mend_order(finisher, job, details) < 0)
        return -1;
    if (tq_row_is_unfinished(mark)) {
        details->extent = mark->state == TQ_ROW_RUNNING ? TQ_RECORD_RUNNING : TQ_RECORD_WAITING;
        if (assume_runtime(finisher, job, mark) < 0)
            return -1;
    } else if (!mark->has_run) {
        return withdraw(finisher, job, details, mark->end_ms);
    }
    job->runtime_ms =
        tq_min(job->runtime_ms, TQ_LAST_TIME_MS - tq_max(job->submit_ms, job->recorded_start_ms));
    return 0;
}

static void remove_dropped_rows(struct tq_trace *trace)
{
    size_t kept = 0;
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (!trace->store->marks.items[row].is_dropped)
            trace->jobs.items[kept++] = trace->jobs.items[row];
    trace->jobs.count = kept;
    free(trace->store->marks.items);
    memset(&trace->store->marks, 0, sizeof trace->store->marks);
}

/* 9 comes before 10, and 7_9 before 7_10. */
static int compare_ids(const void *left, const void *right, void *trace)
{
    const struct tq_trace_job *a = left, *b = right;
    if (a->id >= 0 && b->id >= 0)
        return (a->id > b->id) - (a->id < b->id);
    char a_id[TQ_NUMBER_TEXT_SIZE], b_id[TQ_NUMBER_TEXT_SIZE];
    return strverscmp(tq_trace_job_id(trace, a, a_id), tq_trace_job_id(trace, b, b_id));
}

/* Jobs of one second queue by id, as schedulers have it, whatever the order of the rows. */
static void order_ties(struct tq_trace *trace)
{
    struct tq_trace_job *jobs = trace->jobs.items;
    for (size_t from = 0, to = 1; from < trace->jobs.count; from = to++) {
        bool is_sorted = true;
        for (; to < trace->jobs.count && jobs[to].submit_ms == jobs[from].submit_ms; to++)
            is_sorted = is_sorted && compare_ids(&jobs[to - 1], &jobs[to], trace) <= 0;
        if (!is_sorted)
            qsort_r(jobs + from, to - from, sizeof *jobs, compare_ids, trace);
    }
}

static bool are_details_scattered(const struct tq_trace *trace)
{
    const struct tq_trace_job *jobs = trace->jobs.items;
    size_t leaps = 0;
    for (size_t row = 1; row < trace->jobs.count; row++)
        leaps += llabs((int64_t)jobs[row].details - jobs[row - 1].details) > NEARBY_ROWS;
    return leaps > trace->jobs.count / 8;
}

/* Puts the details in the order of the jobs. Else every pass over a dump that was in another order
 * would wait for memory at each job. */
static int gather_details(struct tq_trace *trace, struct tq_error *err)
{
    size_t count = trace->jobs.count + 1;
    struct tq_trace_details *details = tq_huge_calloc(count, sizeof *details);
    if (!details)
        return tq_out_of_memory(err);
    details[0] = trace->details.items[0];
    for (uint32_t row = 0; row < trace->jobs.count; row++) {
        details[row + 1] = *tq_row_details(trace, row);
        trace->jobs.items[row].details = row + 1;
    }
    free(trace->details.items);
    trace->details.items = details;
    trace->details.count = trace->details.room = count;
    return 0;
}

static int count_continuations(struct tq_trace *trace, struct tq_error *err)
{
    struct tq_trace_note note = { false, TQ_RANGE_NOTE, trace->store->continuations, 0, 0 };
    trace->rows_read -= note.rows;
    trace->store->continuations = 0;
    return tq_trace_add_note(trace, note, err);
}

static int add_pending_rows(struct tq_trace *trace, struct tq_error *err)
{
    struct tq_pending_rows pending = trace->store->pending;
    if (!pending.self)
        return 0;
    trace->store->pending.self = NULL;
    int status = pending.finish(pending.self, trace, err);
    pending.destroy(pending.self);
    return status;
}

int tq_record_finish(struct tq_trace *trace, struct tq_error *err)
{
    if (add_pending_rows(trace, err) < 0 || count_continuations(trace, err) < 0)
        return -1;
    if (trace->store->marks.count == 0)
        return 0;
    if (trace->store->marks.count != trace->jobs.count)
        return tq_bad_input(err, "only some of the files are accounting logs; " TQ_OF_ONE_KIND);
    struct finisher finisher = { .trace = trace, .err = err };
    find_edges(&finisher);
    if (tq_record_join(trace, err) < 0)
        return -1;
    finisher.mean_runtime_ms = mean_runtime_ms(trace);
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (!trace->store->marks.items[row].is_dropped && settle(&finisher, row) < 0)
            return -1;
    tq_record_cover(trace, finisher.first_end_ms);
    remove_dropped_rows(trace);
    trace->is_record = trace->has_unix_clock = true;
    trace->epoch_ms = 0;
    if (tq_trace_sort(trace, err) < 0)
        return -1;
    order_ties(trace);
    if (are_details_scattered(trace) && gather_details(trace, err) < 0)
        return -1;
    return tq_note_missing_links(trace, err);
}
