#include "workloads/sacct_job.h"

#include <stdlib.h>

/* The most that Slurm's MaxArraySize allows. */
#define LAST_TASK 4000000
#define MOST_BAD_TIMES_AT_FIRST 1000

static int mend(const struct tq_sacct_jobs *jobs, const char *cause)
{
    return tq_record_mended(jobs->trace, cause,
                            tq_core_ms(&jobs->held.request, jobs->held.runtime_ms), jobs->err);
}

static int drop(const struct tq_sacct_jobs *jobs, const char *cause)
{
    return tq_record_dropped(jobs->trace, cause,
                             tq_core_ms(&jobs->held.request, jobs->held.runtime_ms), jobs->err);
}

static struct tq_span either(struct tq_span first, struct tq_span second)
{
    return first.length > 0 ? first : second;
}

struct tasks {
    int64_t first, last, step;
};

/* Takes "7", "1-9" or "1-9:2" off a list. False unless they are higher than those before. */
static bool take_tasks(struct tq_span *list, struct tasks *tasks)
{
    struct tq_span step = tq_log_cut(list, ','), last = tq_log_cut(&step, ':');
    int64_t before = tasks->last;
    tasks->first = tq_log_count(tq_log_cut(&last, '-'));
    tasks->last = last.length > 0 ? tq_log_count(last) : tasks->first;
    tasks->step = step.length > 0 ? tq_log_count(step) : 1;
    return before < tasks->first && tasks->first <= tasks->last && tasks->last <= LAST_TASK &&
           tasks->step > 0;
}

static int record_task(struct tq_sacct_jobs *jobs, int64_t task)
{
    char number[TQ_NUMBER_TEXT_SIZE];
    jobs->task_id.count = 0;
    if (!tq_sacct_append(&jobs->task_id, jobs->held.id) ||
        !tq_sacct_append(&jobs->task_id,
                         (struct tq_span){ number, tq_format_integer(number, task) }))
        return tq_out_of_memory(jobs->err);
    struct tq_logged_row row = jobs->held;
    row.id = (struct tq_span){ jobs->task_id.items, jobs->task_id.count };
    jobs->held.is_continuation = true;
    return tq_record_row(jobs->trace, &row, jobs->err);
}

/* A list may end in "%3", which says how many may run at once, or be cut short by "...". */
static int record_tasks(struct tq_sacct_jobs *jobs)
{
    struct tq_span list = tq_log_cut(&jobs->held_range, ']');
    list = tq_log_cut(&list, '%');
    struct tasks tasks = { .last = -1 };
    bool is_whole = list.length > 0;
    while (is_whole && list.length > 0) {
        is_whole = take_tasks(&list, &tasks);
        for (int64_t task = tasks.first; is_whole && task <= tasks.last; task += tasks.step)
            if (record_task(jobs, task) < 0)
                return -1;
    }
    if (is_whole)
        return 0;
    if (!jobs->held.is_continuation)
        return drop(jobs, "range of an array that cannot be read");
    return mend(jobs, "range of an array cut short, its later tasks left out");
}

static int release(struct tq_sacct_jobs *jobs)
{
    if (!jobs->is_holding)
        return 0;
    jobs->is_holding = false;
    return jobs->held_range.text ? record_tasks(jobs)
                                 : tq_record_row(jobs->trace, &jobs->held, jobs->err);
}

/* Returns 1 if it is read, 0 if not, or -1. */
static int read_time(struct tq_sacct_jobs *jobs, struct tq_span text, int64_t *time_ms)
{
    enum tq_sacct_time_form form = tq_sacct_time(text, jobs->date_order, time_ms);
    if (form == TQ_SACCT_TIME_TWO_WAYS)
        return tq_bad_input(jobs->err,
                            "the date \"%s\" can be read two ways; give --date-order dmy or mdy",
                            tq_span_excerpt(text).text);
    if (form != TQ_SACCT_TIME_READ && jobs->bad_times++ == 0) {
        jobs->first_bad_time = tq_span_excerpt(text);
        jobs->is_relative = form == TQ_SACCT_TIME_RELATIVE;
    }
    return form == TQ_SACCT_TIME_READ;
}

static int refuse_times(const struct tq_sacct_jobs *jobs)
{
    return tq_bad_input(
        jobs->err, "its times, such as \"%s\", %s" TQ_SACCT_ADVICE, jobs->first_bad_time.text,
        jobs->is_relative ? "are relative to a day that it does not give" : "cannot be read");
}

static int64_t runtime_ms_of(const struct tq_span *of, const struct tq_logged_row *row)
{
    int64_t runtime_ms = tq_sacct_duration_ms(
        either(of[TQ_SACCT_ELAPSED_SECONDS], of[TQ_SACCT_ELAPSED]), TQ_SECOND_MS);
    if (runtime_ms != TQ_NO_TIME)
        return runtime_ms;
    int64_t suspended_ms = tq_max(tq_sacct_duration_ms(of[TQ_SACCT_SUSPENDED], TQ_SECOND_MS), 0);
    if (row->start_ms != TQ_NO_TIME && row->end_ms >= row->start_ms + suspended_ms)
        return row->end_ms - row->start_ms - suspended_ms;
    int64_t cpu_ms = tq_sacct_duration_ms(of[TQ_SACCT_CPU_TIME], TQ_SECOND_MS);
    int64_t cpus = tq_sacct_count(of[TQ_SACCT_CPUS]);
    return cpu_ms != TQ_NO_TIME && cpus > 0 ? cpu_ms / cpus : TQ_NO_TIME;
}

/* Planned is the wait from the eligible time, and stands in for the column at either end. */
static void use_planned(const struct tq_span *of, struct tq_logged_row *row)
{
    int64_t wait_ms = tq_sacct_duration_ms(of[TQ_SACCT_PLANNED], TQ_SECOND_MS);
    if (wait_ms == TQ_NO_TIME)
        return;
    int64_t since_ms = of[TQ_SACCT_ELIGIBLE].text ? row->eligible_ms : row->submit_ms;
    if (!of[TQ_SACCT_START].text && !of[TQ_SACCT_END].text && since_ms != TQ_NO_TIME)
        row->start_ms = since_ms + wait_ms;
    else if (!of[TQ_SACCT_ELIGIBLE].text && row->start_ms != TQ_NO_TIME)
        row->eligible_ms = row->start_ms - wait_ms;
}

/* As read_time. */
static int read_times(struct tq_sacct_jobs *jobs, const struct tq_span *of)
{
    struct tq_logged_row *row = &jobs->held;
    int64_t *times[] = { &row->submit_ms, &row->eligible_ms, &row->start_ms, &row->end_ms };
    int are_read = 1;
    for (size_t at = 0; at < TQ_COUNT_OF(times); at++) {
        int status = read_time(jobs, of[TQ_SACCT_SUBMIT + at], times[at]);
        if (status < 0)
            return -1;
        are_read &= status;
    }
    row->runtime_ms = runtime_ms_of(of, row);
    use_planned(of, row);
    if (of[TQ_SACCT_ELIGIBLE].length > 0 && row->eligible_ms == TQ_NO_TIME)
        row->eligible_ms = TQ_NEVER_MS;
    struct tq_span limit = either(of[TQ_SACCT_LIMIT_MINUTES], of[TQ_SACCT_LIMIT]);
    row->limit_ms =
        tq_log_is(limit, "UNLIMITED") ? TQ_UNLIMITED_MS : tq_sacct_duration_ms(limit, TQ_MINUTE_MS);
    return are_read;
}

/* In older versions, a job that was cancelled while it waited has its end for a start. */
static bool has_started(const struct tq_span *of, const struct tq_logged_row *row)
{
    if (row->state == TQ_ROW_WAITING)
        return false;
    if (row->runtime_ms > 0 || row->state == TQ_ROW_RUNNING)
        return true;
    if (of[TQ_SACCT_START].text && row->start_ms == TQ_NO_TIME)
        return false;
    if (of[TQ_SACCT_HOSTS].length > 0)
        return !tq_log_starts(of[TQ_SACCT_HOSTS], "None assig");
    return of[TQ_SACCT_ALLOC_TRES].length > 0 || row->outcome != TQ_OUTCOME_CANCELLED;
}

/* Where the dump names no state, the times tell it. */
static void read_state(const struct tq_sacct_record *record, const struct tq_sacct_state *state,
                       struct tq_logged_row *row)
{
    const struct tq_span *of = record->of;
    if (state) {
        row->state = state->state;
        row->outcome = state->outcome;
    } else if (row->end_ms == TQ_NO_TIME) {
        if (of[TQ_SACCT_START].text && row->start_ms == TQ_NO_TIME)
            row->state = TQ_ROW_WAITING;
        else if (of[TQ_SACCT_END].text)
            row->state = row->runtime_ms > 0 || row->start_ms > 0 ? TQ_ROW_RUNNING : TQ_ROW_WAITING;
    }
    bool has_run = has_started(of, row);
    row->request = tq_sacct_request(record, has_run);
    if (has_run) {
        row->hosts = of[TQ_SACCT_HOSTS];
        return;
    }
    if (row->end_ms == TQ_NO_TIME)
        row->end_ms = row->start_ms;
    row->start_ms = row->runtime_ms = TQ_NO_TIME;
}

/* Clusters number their jobs apart, so the ids of all but the first get its name. */
static int note_cluster(struct tq_sacct_jobs *jobs, struct tq_span cluster)
{
    if (cluster.length == 0)
        return 0;
    if (jobs->cluster.count == 0 && !tq_sacct_append(&jobs->cluster, cluster))
        return tq_out_of_memory(jobs->err);
    if (tq_log_is(cluster, jobs->cluster.items))
        return 0;
    if (jobs->held.id.length > 0 && (!tq_sacct_append(&jobs->texts, cluster) ||
                                     !tq_sacct_append(&jobs->texts, tq_log_span("-"))))
        return tq_out_of_memory(jobs->err);
    return mend(jobs, "job of another cluster, replayed with the first");
}

/* Copies the row's texts after any that `texts` has, which then begin its id. */
static int hold(struct tq_sacct_jobs *jobs)
{
    struct tq_logged_row *row = &jobs->held;
    struct tq_span *spans[] = { &row->id,    &row->name, &row->user, &row->account,
                                &row->queue, &row->qos,  &row->hosts };
    size_t prefix_length = jobs->texts.count, size = prefix_length + 1;
    for (size_t at = 0; at < TQ_COUNT_OF(spans); at++)
        size += spans[at]->length;
    if (!TQ_RESERVE(jobs->texts, size))
        return tq_out_of_memory(jobs->err);
    char *copy = jobs->texts.items + prefix_length;
    for (size_t at = 0; at < TQ_COUNT_OF(spans); copy += spans[at++]->length)
        spans[at]->text =
            spans[at]->length ? memcpy(copy, spans[at]->text, spans[at]->length) : copy;
    row->id = (struct tq_span){ jobs->texts.items, prefix_length + row->id.length };
    jobs->held_range = (struct tq_span){ 0 };
    if (tq_log_has(row->id, '[')) {
        jobs->held_range = row->id;
        row->id = tq_log_cut(&jobs->held_range, '[');
    }
    const struct tq_span *varied[] = { &row->id, &row->name, &row->hosts };
    for (size_t at = 0; at < TQ_COUNT_OF(varied); at++)
        tq_trace_expect_text(jobs->trace, varied[at]->text, varied[at]->length);
    jobs->is_holding = jobs->has_taken_job = true;
    return 0;
}

static int read_texts(struct tq_sacct_jobs *jobs, const struct tq_sacct_record *record)
{
    const struct tq_span *of = record->of;
    struct tq_logged_row *row = &jobs->held;
    struct tq_span other_queues = of[TQ_SACCT_PARTITION], other_qos = of[TQ_SACCT_QOS];
    row->name = of[TQ_SACCT_NAME];
    row->user = either(of[TQ_SACCT_USER], of[TQ_SACCT_UID]);
    row->account = of[TQ_SACCT_ACCOUNT];
    row->queue = tq_log_cut(&other_queues, ',');
    row->qos = tq_log_cut(&other_qos, ',');
    int lost_constraints = tq_sacct_features(record, &jobs->features);
    if (lost_constraints < 0)
        return tq_out_of_memory(jobs->err);
    row->request.features = jobs->features.count > 0 ? jobs->features.items : NULL;
    jobs->texts.count = 0;
    if ((lost_constraints && mend(jobs, "constraint that counts nodes, left out") < 0) ||
        (other_queues.length > 0 && mend(jobs, "several partitions, taken as the first") < 0) ||
        (tq_log_has(row->id, '+') && mend(jobs, "part of a heterogeneous job, run alone") < 0))
        return -1;
    if (tq_log_has(row->hosts, '[') && tq_sacct_count_hosts(row->hosts) > TQ_MOST_LOGGED_NODES) {
        row->hosts.length = 0;
        if (mend(jobs, "list of over a million hosts, left out") < 0)
            return -1;
    }
    return note_cluster(jobs, of[TQ_SACCT_CLUSTER]);
}

static int take_job(struct tq_sacct_jobs *jobs, const struct tq_sacct_record *record,
                    struct tq_span id)
{
    const struct tq_span *of = record->of;
    jobs->held = tq_blank_row();
    jobs->held.id = id;
    int are_times_read = read_times(jobs, of);
    if (are_times_read < 0)
        return -1;
    const struct tq_sacct_state *state = tq_sacct_state(of[TQ_SACCT_STATE]);
    read_state(record, state, &jobs->held);
    jobs->held.peak_memory_mib = tq_sacct_peak_memory_mib(record);
    if (!are_times_read && !jobs->has_taken_job && jobs->bad_times > MOST_BAD_TIMES_AT_FIRST)
        return refuse_times(jobs);
    if (!are_times_read)
        return drop(jobs, "time that cannot be read");
    if (state && strcmp(state->name, "REVOKED") == 0)
        return drop(jobs, "ran on another cluster of a federation");
    if (!state && of[TQ_SACCT_STATE].text && mend(jobs, "unknown state, told from the times") < 0)
        return -1;
    return read_texts(jobs, record) < 0 ? -1 : hold(jobs);
}

static bool is_step(const struct tq_span *of, struct tq_span id)
{
    if (id.length > 0)
        return tq_log_has(tq_log_cut(&id, '['), '.');
    static const enum tq_sacct_field blank_in_steps[] = { TQ_SACCT_USER, TQ_SACCT_PARTITION,
                                                          TQ_SACCT_LIMIT, TQ_SACCT_LIMIT_MINUTES };
    for (size_t at = 0; at < TQ_COUNT_OF(blank_in_steps); at++)
        if (of[blank_in_steps[at]].text)
            return of[blank_in_steps[at]].length == 0;
    return false;
}

/* The held id may begin with a cluster's name. */
static bool is_held(const struct tq_sacct_jobs *jobs, struct tq_span id)
{
    struct tq_span held = jobs->held.id;
    if (held.length < id.length)
        return false;
    size_t skipped = held.length - id.length;
    return (skipped == 0 || held.text[skipped - 1] == '-') &&
           memcmp(held.text + skipped, id.text, id.length) == 0;
}

/* A step follows its job, unless the rows were filtered or sorted. */
static int take_step(struct tq_sacct_jobs *jobs, const struct tq_sacct_record *record,
                     struct tq_span id)
{
    struct tq_logged_row *row = &jobs->held;
    struct tq_span job = tq_log_cut(&id, '.');
    if (jobs->is_holding && (job.length == 0 || is_held(jobs, job)))
        row->peak_memory_mib = tq_max(row->peak_memory_mib, tq_sacct_peak_memory_mib(record));
    return tq_record_dropped(jobs->trace, "step of a job", 0, jobs->err);
}

int tq_sacct_take(struct tq_sacct_jobs *jobs, const struct tq_sacct_record *record)
{
    struct tq_span id = either(record->of[TQ_SACCT_ID], record->of[TQ_SACCT_RAW_ID]);
    if (is_step(record->of, id))
        return take_step(jobs, record, id);
    return release(jobs) < 0 ? -1 : take_job(jobs, record, id);
}

int tq_sacct_finish(struct tq_sacct_jobs *jobs)
{
    return jobs->bad_times > 0 && !jobs->has_taken_job ? refuse_times(jobs) : release(jobs);
}

void tq_sacct_jobs_free(struct tq_sacct_jobs *jobs)
{
    free(jobs->texts.items);
    free(jobs->features.items);
    free(jobs->task_id.items);
    free(jobs->cluster.items);
}
