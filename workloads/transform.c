#include "workloads/transform.h"

#include <stdlib.h>

#include "workloads/history.h"
#include "workloads/structure.h"
#include "workloads/transform_structure.h"
#include "workloads/window.h"

#define YEAR_1980_MS (3652 * TQ_DAY_MS)

int64_t tq_trace_epoch_ms(const struct tq_trace *trace, int64_t given_ms)
{
    return given_ms == TQ_NO_TIME || trace->has_unix_clock ? trace->epoch_ms : given_ms;
}

static int resolve_bound(int64_t epoch_ms, struct tq_bound bound, int64_t *time_ms,
                         struct tq_error *err)
{
    if (bound.kind == TQ_BOUND_ON_CLOCK)
        *time_ms = bound.time_ms;
    if (bound.kind != TQ_BOUND_DATE)
        return 0;
    if (epoch_ms == TQ_NO_TIME)
        return tq_bad_input(err, "the trace does not say on what date its clock starts, so give "
                                 "--from and --to as seconds or durations on that clock");
    *time_ms = bound.time_ms - epoch_ms;
    return 0;
}

struct submit_range {
    int64_t first_ms, last_ms;
};

static struct submit_range submit_range(const struct tq_trace *trace)
{
    struct submit_range range = { TQ_LAST_TIME_MS, 0 };
    for (size_t row = 0; row < trace->jobs.count; row++) {
        range.first_ms = tq_min(range.first_ms, trace->jobs.items[row].submit_ms);
        range.last_ms = tq_max(range.last_ms, trace->jobs.items[row].submit_ms);
    }
    return range;
}

static int refuse_empty_window(const struct tq_trace *trace, struct tq_error *err)
{
    struct submit_range range = submit_range(trace);
    char first[TQ_NUMBER_TEXT_SIZE];
    char last[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(first, range.first_ms);
    tq_format_milli(last, range.last_ms);
    return tq_bad_input(err,
                        "no job is submitted between --from and --to; on the trace's clock, "
                        "submissions run from %s s to %s s",
                        first, last);
}

/* On a Unix clock, --from 30d is a day in 1970, and would quietly keep every job. */
static bool is_meant_as_an_offset(const struct tq_trace *trace, struct tq_bound from)
{
    return from.kind == TQ_BOUND_ON_CLOCK && from.time_ms > 0 && from.time_ms < YEAR_1980_MS &&
           submit_range(trace).first_ms >= YEAR_1980_MS;
}

static bool has_job_in(const struct tq_trace *trace, const struct tq_window *window)
{
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (trace->jobs.items[row].submit_ms >= window->from_ms &&
            trace->jobs.items[row].submit_ms < window->to_ms)
            return true;
    return false;
}

static int resolve_window(const struct tq_trace *trace, const struct tq_transform *transform,
                          struct tq_window *window, struct tq_error *err)
{
    if (is_meant_as_an_offset(trace, transform->from))
        return tq_bad_input(err,
                            "the trace's clock is Unix time, on which a duration counts from "
                            "1970; give --from as %s",
                            trace->epoch_ms == TQ_NO_TIME ? "a Unix time" : "a date");
    int64_t epoch_ms =
        tq_trace_epoch_ms(trace, transform->has_epoch ? transform->epoch_ms : TQ_NO_TIME);
    if (resolve_bound(epoch_ms, transform->from, &window->from_ms, err) < 0 ||
        resolve_bound(epoch_ms, transform->to, &window->to_ms, err) < 0)
        return -1;
    return has_job_in(trace, window) ? 0 : refuse_empty_window(trace, err);
}

/* Before the period that it covers, a record has only the jobs that lasted into that. */
static bool begin_where_covered(const struct tq_trace *trace, struct tq_window *window)
{
    struct tq_window covered = *window;
    covered.from_ms = trace->covered_from_ms;
    if (!window->carries_over || !trace->covered_to_ms || covered.from_ms <= window->from_ms ||
        covered.from_ms <= submit_range(trace).first_ms || !has_job_in(trace, &covered))
        return false;
    *window = covered;
    return true;
}

bool tq_starts_true(const struct tq_trace *trace, const struct tq_transform *transform)
{
    return transform->start == TQ_START_USUAL ? trace->is_record
                                              : transform->start == TQ_START_TRUE;
}

static int keep_window(struct tq_trace *trace, const struct tq_transform *transform,
                       struct tq_error *err)
{
    bool is_asked = transform->from.kind || transform->to.kind;
    struct tq_window window = { INT64_MIN, INT64_MAX,
                                transform->is_for_replay && tq_starts_true(trace, transform),
                                is_asked ? "outside --from and --to"
                                         : "over before the period that the record fully covers" };
    if (transform->start == TQ_START_TRUE && !tq_trace_has_starts(trace))
        return tq_bad_input(err,
                            "the trace does not record when its jobs started, so nothing is known "
                            "of what ran at --from; drop --true-start, and try --warmup");
    if (is_asked && resolve_window(trace, transform, &window, err) < 0)
        return -1;
    return begin_where_covered(trace, &window) || is_asked
               ? tq_trace_keep_window(trace, &window, err)
               : 0;
}

/* Clamped to just beyond the last time. */
static int64_t scaled_ms(int64_t submit_ms, double factor)
{
    double seconds = (double)submit_ms / (double)TQ_SECOND_MS * factor;
    const int64_t too_late_s = TQ_LAST_TIME_MS / TQ_SECOND_MS + 1;
    return (seconds < (double)too_late_s ? (int64_t)seconds : too_late_s) * TQ_SECOND_MS;
}

/* What came before a true start is as it was. */
static int64_t moved_ms(const struct tq_trace *trace, int64_t time_ms, double factor)
{
    int64_t start_ms = trace->true_start_ms;
    return time_ms < start_ms ? time_ms : start_ms + scaled_ms(time_ms - start_ms, factor);
}

static int scale_arrivals(struct tq_trace *trace, double factor, struct tq_error *err)
{
    int64_t first_ms = submit_range(trace).first_ms;
    bool has_structure = tq_trace_has_structure(trace);
    for (size_t row = 0; row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        int64_t shift_ms = moved_ms(trace, job->submit_ms, factor) - job->submit_ms;
        int is_too_late = has_structure ? tq_shift_hold(trace, job, shift_ms, err) : 0;
        if (is_too_late < 0)
            return -1;
        if (is_too_late || !tq_trace_shift_job(trace, job, shift_ms))
            return tq_bad_input(err, "--arrival-factor %g moves jobs beyond the year 9999", factor);
    }
    if (trace->epoch_ms != TQ_NO_TIME && !trace->true_start_ms)
        trace->epoch_ms += first_ms - scaled_ms(first_ms, factor);
    trace->covered_from_ms = moved_ms(trace, trace->covered_from_ms, factor);
    if (trace->covered_to_ms)
        trace->covered_to_ms = moved_ms(trace, trace->covered_to_ms - 1, factor) + TQ_SECOND_MS;
    trace->arrival_factor *= factor;
    return 0;
}

static void make_limits_exact(struct tq_trace *trace)
{
    for (size_t row = 0; row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        job->limit_ms = tq_max(job->runtime_ms, TQ_SECOND_MS);
    }
    tq_make_task_limits_exact(trace);
    trace->has_exact_limits = true;
}

int tq_trace_transform(struct tq_trace *trace, const struct tq_transform *transform,
                       struct tq_error *err)
{
    /* So `convert` writes dates. With early times, a start of 0 only means that none is known. */
    trace->has_unix_clock |= trace->epoch_ms == 0 && submit_range(trace).first_ms >= YEAR_1980_MS;
    if (transform->is_for_replay && transform->scores_all)
        trace->covered_from_ms = trace->covered_to_ms = 0;
    if (keep_window(trace, transform, err) < 0)
        return -1;
    if (transform->arrival_factor > 0 && scale_arrivals(trace, transform->arrival_factor, err) < 0)
        return -1;
    if (transform->exact_limits)
        make_limits_exact(trace);
    return tq_trace_sort(trace, err);
}

struct replacement {
    struct tq_request request;
    uint32_t number;
    bool loses_something;
};

static int replace_requests(struct tq_trace *trace, struct replacement *replacements, size_t count,
                            struct tq_error *err)
{
    bool changes_jobs = false;
    tq_trace_clear_requests(trace);
    for (size_t at = 0; at < count; at++) {
        struct replacement *replacement = &replacements[at];
        if (tq_trace_add_request(trace, &replacement->request, &replacement->number, err) < 0)
            return -1;
        changes_jobs |= replacement->number != at || replacement->loses_something;
    }
    struct tq_trace_note note = { .cause = TQ_POOL_NOTE };
    for (size_t row = 0; changes_jobs && row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        note.rows += replacements[job->request].loses_something;
        job->request = replacements[job->request].number;
    }
    return tq_trace_add_note(trace, note, err);
}

int tq_trace_flatten(struct tq_trace *trace, struct tq_error *err)
{
    size_t count = trace->requests.count;
    if (count == 0)
        return 0;
    if (tq_flatten_structures(trace, err) < 0)
        return -1;
    struct replacement *replacements = calloc(count, sizeof *replacements);
    if (!replacements)
        return tq_out_of_memory(err);
    for (size_t at = 0; at < count; at++) {
        const struct tq_request *request = &trace->requests.items[at];
        replacements[at].request = tq_flat_request(request);
        replacements[at].loses_something = tq_loses_something_on_a_pool(request);
    }
    int status = replace_requests(trace, replacements, count, err);
    free(replacements);
    return status;
}
