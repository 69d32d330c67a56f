/* Of the rows that share an id, tells repeats, attempts, sizes and other jobs apart. */
#include <stdlib.h>

#include "workloads/record_rows.h"

/* An id that comes back later than this after an interruption has been given to another job. */
#define LONGEST_SILENCE_MS (30 * TQ_DAY_MS)
/* How many rows ahead the index of ids is fetched. */
#define LOOKAHEAD_ROWS 16

static const char repeated[] = "repeat of another row";
static const char outdated[] = "unfinished, and followed by a later row";

struct joiner {
    struct tq_trace *trace;
    struct tq_trace_job *jobs;
    struct tq_row_mark *marks;
    struct tq_error *err;
    TQ_ARRAY(uint32_t) rows; /* of the id in hand */
};

/* The row, counted as dropped for that cause. */
static struct tq_trace_note note_of(const struct joiner *joiner, size_t row, const char *cause)
{
    const struct tq_trace_job *job = &joiner->jobs[row];
    return tq_note_of_row(true, cause, &joiner->trace->requests.items[job->request],
                          job->runtime_ms);
}

static int drop(const struct joiner *joiner, size_t row, const char *cause)
{
    joiner->marks[row].is_dropped = true;
    return tq_trace_add_note(joiner->trace, note_of(joiner, row, cause), joiner->err);
}

/* A row that waits comes before those that show what became of it, and one that was cancelled
 * while it waited comes after those that ran. */
static int64_t place_of(const struct joiner *joiner, size_t row)
{
    const struct tq_row_mark *mark = &joiner->marks[row];
    if (mark->has_run)
        return tq_max(joiner->jobs[row].recorded_start_ms, 0);
    return mark->state == TQ_ROW_WAITING ? -1 : TQ_NEVER_MS;
}

/* Of two accounts of one attempt, the one that knows more comes last. */
static int compare_rows(const void *left, const void *right, void *self)
{
    static const int finality[] = { [TQ_ROW_WAITING] = 0,
                                    [TQ_ROW_RUNNING] = 1,
                                    [TQ_ROW_RESIZED] = 2,
                                    [TQ_ROW_INTERRUPTED] = 3,
                                    [TQ_ROW_ENDED] = 4 };
    const struct joiner *joiner = self;
    int64_t keys[2][8];
    for (int side = 0; side < 2; side++) {
        size_t row = *(const uint32_t *)(side ? right : left);
        const struct tq_trace_job *job = &joiner->jobs[row];
        const struct tq_trace_details *details = tq_row_details(joiner->trace, row);
        int64_t *key = keys[side];
        *key++ = job->submit_ms;
        *key++ = place_of(joiner, row);
        *key++ = finality[joiner->marks[row].state];
        *key++ = job->runtime_ms;
        *key++ = details->eligible_ms == TQ_NEVER_MS ? 0 : details->eligible_ms;
        *key++ = job->limit_ms;
        *key++ = !!job->user + !!job->account + !!job->queue + !!details->name + !!details->qos +
                 !!details->hosts + !!details->memory_use;
        *key = (int64_t)row;
    }
    size_t at = 0;
    while (at + 1 < TQ_COUNT_OF(keys[0]) && keys[0][at] == keys[1][at])
        at++;
    return (keys[0][at] > keys[1][at]) - (keys[0][at] < keys[1][at]);
}

static bool is_same_attempt(const struct joiner *joiner, size_t row, size_t next)
{
    const struct tq_row_mark *mark = &joiner->marks[row];
    if (joiner->jobs[row].submit_ms != joiner->jobs[next].submit_ms)
        return false;
    if (mark->state == TQ_ROW_WAITING)
        return true;
    /* The sizes of a job may all have its first start. */
    return place_of(joiner, row) == place_of(joiner, next) &&
           (mark->state != TQ_ROW_RESIZED || mark->end_ms == joiner->marks[next].end_ms);
}

static bool is_same_job(const struct joiner *joiner, size_t row, size_t next)
{
    const struct tq_trace_job *job = &joiner->jobs[row], *later = &joiner->jobs[next];
    const struct tq_row_mark *mark = &joiner->marks[row];
    if (job->user && later->user && job->user != later->user)
        return false;
    if (job->submit_ms == later->submit_ms)
        return true;
    int64_t last_seen_ms =
        tq_max(mark->end_ms, tq_max(job->submit_ms, job->recorded_start_ms) + job->runtime_ms);
    return mark->state != TQ_ROW_ENDED && later->submit_ms - last_seen_ms <= LONGEST_SILENCE_MS;
}

static int drop_repeats(struct joiner *joiner)
{
    uint32_t *rows = joiner->rows.items;
    size_t kept = 0;
    for (size_t at = 0; at < joiner->rows.count; at++) {
        size_t row = rows[at];
        if (at + 1 == joiner->rows.count || !is_same_job(joiner, row, rows[at + 1]) ||
            !is_same_attempt(joiner, row, rows[at + 1])) {
            rows[kept++] = rows[at];
            continue;
        }
        const struct tq_row_mark *mark = &joiner->marks[row];
        bool is_outdated =
            tq_row_is_unfinished(mark) && mark->state != joiner->marks[rows[at + 1]].state;
        if (drop(joiner, row, is_outdated ? outdated : repeated) < 0)
            return -1;
    }
    joiner->rows.count = kept;
    return 0;
}

/* How long it ran at the size of `rows[at]`, whose times may count from its first start. */
static int64_t time_at_size_ms(const struct joiner *joiner, const uint32_t *rows, size_t at)
{
    const struct tq_trace_job *job = &joiner->jobs[rows[at]];
    int64_t resized_ms = at > 0 ? joiner->marks[rows[at - 1]].end_ms : TQ_NO_TIME;
    if (job->recorded_start_ms == TQ_NO_TIME || resized_ms <= job->recorded_start_ms)
        return job->runtime_ms;
    return tq_max(job->runtime_ms - (resized_ms - job->recorded_start_ms), 0);
}

/* The last row gets the size that lasted longest, for all the time, but no more core time than
 * the job had. The others are dropped with the rest of what the rows recorded. */
static int join_sizes(const struct joiner *joiner, const uint32_t *rows, size_t count)
{
    const struct tq_request *requests = joiner->trace->requests.items;
    struct tq_trace_note rest = { true, "other size of a resized job", count - 1, 0, 0 };
    double held_core_ms = 0;
    int64_t runtime_ms = 0, longest_ms = -1;
    size_t longest = 0;
    for (size_t at = 0; at < count; at++) {
        int64_t time_ms = time_at_size_ms(joiner, rows, at);
        struct tq_trace_note recorded = note_of(joiner, rows[at], rest.cause);
        rest.core_ms += recorded.core_ms;
        rest.gpu_ms += recorded.gpu_ms;
        joiner->marks[rows[at]].is_dropped = at + 1 < count;
        held_core_ms += tq_core_ms(&requests[joiner->jobs[rows[at]].request], time_ms);
        runtime_ms = tq_min(runtime_ms + time_ms, TQ_LAST_TIME_MS);
        if (time_ms >= longest_ms) {
            longest_ms = time_ms;
            longest = rows[at];
        }
    }
    size_t last = rows[count - 1];
    struct tq_trace_job *job = &joiner->jobs[last];
    job->request = joiner->jobs[longest].request;
    job->recorded_start_ms = joiner->jobs[rows[0]].recorded_start_ms;
    job->runtime_ms = runtime_ms;
    tq_row_details(joiner->trace, last)->hosts = tq_row_details(joiner->trace, longest)->hosts;
    const struct tq_request *request = &requests[job->request];
    if (tq_core_ms(request, runtime_ms) > held_core_ms)
        job->runtime_ms = (int64_t)(held_core_ms / tq_core_ms(request, 1));
    rest.core_ms -= tq_core_ms(request, job->runtime_ms);
    rest.gpu_ms -= tq_gpu_ms(request, job->runtime_ms);
    return tq_trace_add_note(joiner->trace, rest, joiner->err);
}

static const char *cause_of_attempt(const struct joiner *joiner, size_t row)
{
    if (tq_row_is_unfinished(&joiner->marks[row]))
        return outdated;
    switch (joiner->jobs[row].recorded_outcome) {
    case TQ_OUTCOME_PREEMPTED:
        return "earlier attempt, preempted";
    case TQ_OUTCOME_NODE_FAILED:
        return "earlier attempt, lost with its node";
    default:
        return "earlier attempt, requeued";
    }
}

/* Leaves the last of one job's rows. */
static int join_attempts(const struct joiner *joiner, const uint32_t *rows, size_t count)
{
    size_t last = rows[count - 1], first_size = count - 1;
    while (first_size > 0 && joiner->marks[last].has_run &&
           joiner->marks[rows[first_size - 1]].state == TQ_ROW_RESIZED)
        first_size--;
    if (first_size + 1 < count && join_sizes(joiner, rows + first_size, count - first_size) < 0)
        return -1;
    struct tq_trace_details *details = tq_row_details(joiner->trace, last);
    for (size_t at = 0; at < first_size; at++) {
        if (!details->first_start_ms)
            details->first_start_ms = tq_max(joiner->jobs[rows[at]].recorded_start_ms, 0);
        if (drop(joiner, rows[at], cause_of_attempt(joiner, rows[at])) < 0)
            return -1;
    }
    const struct tq_trace_details *first = tq_row_details(joiner->trace, rows[0]);
    joiner->jobs[last].submit_ms = joiner->jobs[rows[0]].submit_ms;
    if (first->eligible_ms != TQ_NEVER_MS)
        details->eligible_ms = first->eligible_ms;
    if (first->after)
        details->after = first->after;
    return 0;
}

static int join_namesakes(struct joiner *joiner, size_t first)
{
    joiner->rows.count = 0;
    for (size_t link = first + 1; link;) {
        if (!TQ_PUSH(joiner->rows, (uint32_t)(link - 1)))
            return tq_out_of_memory(joiner->err);
        struct tq_row_mark *mark = &joiner->marks[link - 1];
        link = mark->namesake;
        mark->namesake = 0;
    }
    const uint32_t *rows = joiner->rows.items;
    qsort_r(joiner->rows.items, joiner->rows.count, sizeof *rows, compare_rows, joiner);
    if (drop_repeats(joiner) < 0)
        return -1;
    for (size_t from = 0, to = 1; from < joiner->rows.count; from = to++) {
        while (to < joiner->rows.count && is_same_job(joiner, rows[to - 1], rows[to]))
            to++;
        if (join_attempts(joiner, rows + from, to - from) < 0)
            return -1;
    }
    return 0;
}

static uint32_t hash_of_id(int64_t id)
{
    return (uint32_t)tq_hash_word(0, (uint64_t)id);
}

/* One more than the first row with that id, or 0. */
static uint32_t find_first(const struct joiner *joiner, const struct tq_hash_index *firsts,
                           int64_t id)
{
    size_t probes = 0;
    uint32_t first;
    do
        first = tq_index_next(firsts, hash_of_id(id), &probes);
    while (first && joiner->jobs[first - 1].id != id);
    return first;
}

/* Chains the rows of each id, from the first of them. False without memory. */
static bool link_namesakes(const struct joiner *joiner)
{
    size_t count = joiner->trace->jobs.count;
    struct tq_hash_index firsts = { 0 };
    bool has_room = tq_index_reserve(&firsts, count);
    for (uint32_t row = 0; has_room && row < count; row++) {
        if (row + LOOKAHEAD_ROWS < count)
            tq_index_expect(&firsts, hash_of_id(joiner->jobs[row + LOOKAHEAD_ROWS].id));
        uint32_t first = find_first(joiner, &firsts, joiner->jobs[row].id);
        if (!first) {
            has_room = tq_index_add(&firsts, hash_of_id(joiner->jobs[row].id), row + 1);
            continue;
        }
        joiner->marks[row].namesake = joiner->marks[first - 1].namesake;
        joiner->marks[first - 1].namesake = row + 1;
    }
    free(firsts.entries);
    return has_room;
}

int tq_record_join(struct tq_trace *trace, struct tq_error *err)
{
    struct joiner joiner = { trace, trace->jobs.items, trace->store->marks.items, err, { 0 } };
    int status = link_namesakes(&joiner) ? 0 : tq_out_of_memory(err);
    for (size_t row = 0; status == 0 && row < trace->jobs.count; row++)
        if (joiner.marks[row].namesake)
            status = join_namesakes(&joiner, row);
    free(joiner.rows.items);
    return status;
}
