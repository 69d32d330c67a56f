#include "workloads/record.h"

#include "tests/support/random.h"
#include "tests/workloads/traces.h"
#include "workloads/write.h"

#define T0_S 1700000000
#define NONE (-1)

/* Times are seconds after T0_S. */
struct attempt {
    int id;
    int64_t submit, start, end, cores;
    enum tq_row_state state;
    enum tq_outcome outcome;
};

static int64_t ms_of(int64_t seconds)
{
    return seconds == NONE ? TQ_NO_TIME : (T0_S + seconds) * TQ_SECOND_MS;
}

/* Every attempt has one GPU and a limit of a day. */
static struct tq_trace *joined(const struct attempt *attempts, size_t count)
{
    struct tq_error err;
    struct tq_trace *trace = tq_trace_create();
    REQUIRE(trace);
    for (const struct attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        char id[TQ_NUMBER_TEXT_SIZE];
        struct tq_logged_row row = tq_blank_row();
        row.id = (struct tq_span){ id, tq_format_integer(id, attempt->id) };
        row.hosts = (struct tq_span){ "n[1-2],m", 8 };
        row.submit_ms = ms_of(attempt->submit);
        row.start_ms = ms_of(attempt->start);
        row.end_ms = ms_of(attempt->end);
        if (attempt->state == TQ_ROW_RUNNING)
            row.runtime_ms = row.end_ms - row.start_ms;
        row.limit_ms = TQ_DAY_MS;
        row.request.each.of[TQ_MILLICORES] = attempt->cores * TQ_MILLI;
        row.request.each.of[TQ_MILLIGPUS] = TQ_MILLI;
        row.state = attempt->state;
        row.outcome = attempt->outcome;
        REQUIRE(tq_record_row(trace, &row, &err) == 0);
    }
    REQUIRE(tq_record_finish(trace, &err) == 0);
    return trace;
}

static const struct tq_trace_details *details_of(const struct tq_trace *trace, size_t row)
{
    return &trace->details.items[trace->jobs.items[row].details];
}

static const struct attempt of_every_kind[] = {
    { 1, 60, 200, 300, 2, TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED },
    { 1, 0, 10, 60, 2, TQ_ROW_INTERRUPTED, TQ_OUTCOME_PREEMPTED },
    { 2, 5, NONE, 50, 1, TQ_ROW_ENDED, TQ_OUTCOME_CANCELLED },
    { 3, 6, 10, 20, 4, TQ_ROW_RESIZED, TQ_OUTCOME_UNKNOWN },
    { 3, 20, 10, 110, 2, TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED },
    { 4, 7, 100, 400, 1, TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
    { 5, 8, NONE, NONE, 1, TQ_ROW_WAITING, TQ_OUTCOME_UNKNOWN },
    { 1, 350, 350, 360, 1, TQ_ROW_ENDED, TQ_OUTCOME_FAILED },
    { 6, 9, 30, 20, 1, TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED },
};

TEST(rows_become_jobs)
{
    struct tq_trace *trace = joined(of_every_kind, TQ_COUNT_OF(of_every_kind));
    const struct tq_trace_job *jobs = trace->jobs.items;
    REQUIRE(trace->jobs.count == 6);
    CU_ASSERT(jobs[0].submit_ms == ms_of(0) && jobs[0].runtime_ms == 100 * TQ_SECOND_MS);
    CU_ASSERT(jobs[0].recorded_start_ms == ms_of(200));
    CU_ASSERT(details_of(trace, 0)->first_start_ms == ms_of(10));
    CU_ASSERT(details_of(trace, 1)->withdrawn_ms == ms_of(50));
    CU_ASSERT(jobs[2].submit_ms == ms_of(6) && tq_trace_job_core_ms(trace, &jobs[2]) == 200000);
    CU_ASSERT(details_of(trace, 3)->extent == TQ_RECORD_RUNNING);
    CU_ASSERT(jobs[3].runtime_ms == 600 * TQ_SECOND_MS);
    CU_ASSERT(details_of(trace, 4)->extent == TQ_RECORD_WAITING);
    CU_ASSERT(jobs[4].runtime_ms == 70 * TQ_SECOND_MS);
    CU_ASSERT(jobs[5].id == 1 && jobs[5].recorded_outcome == TQ_OUTCOME_FAILED);
    CU_ASSERT(rows_noted(trace, true, "preempted") == 1 && rows_noted(trace, true, "resized") == 1);
    CU_ASSERT(rows_noted(trace, true, "end before start") == 1);
    tq_trace_destroy(trace);
}

TEST(a_written_record_is_read_back_whole)
{
    struct tq_trace *trace = joined(of_every_kind, TQ_COUNT_OF(of_every_kind));
    char *csv = written_by(tq_trace_write_csv, trace);
    char *yaml = written_by(tq_trace_write_yaml, trace);
    ASSERT_CONTAINS(csv, "withdrawn,,1700000050,,1700000000,1700000351\n");
    ASSERT_CONTAINS(csv, "finished,\"n[1-2],m\",,1700000010,");
    CU_ASSERT(reads_as(csv, csv));
    CU_ASSERT(reads_as(yaml, csv));
    free(csv);
    free(yaml);
    tq_trace_destroy(trace);
}

TEST(a_written_record_must_make_sense)
{
    CU_ASSERT(is_refused("job,submit,runtime,record_extent\n1,5,9,withdrawn\n", 2, "runtime of 0"));
    CU_ASSERT(is_refused("job,submit,runtime,record_extent\n1,5,9,gone\n2,5,9,running\n", 2,
                         "\"gone\" is not finished"));
    CU_ASSERT(is_refused("job,submit,runtime,record_extent,record_to\n1,5,9,running,7\n"
                         "2,5,9,running,8\n",
                         3, "record_to differs"));
}

#define JOBS 40
#define MOST_TRIES 3
#define DUMPS 3

/* Adds the rows of one job, each attempt submitted as the last was interrupted. */
static size_t add_history(struct attempt *rows, int id, struct dice *dice)
{
    size_t tries = (size_t)roll(dice, 1, MOST_TRIES);
    int64_t submit = roll(dice, 0, 1000), cores = roll(dice, 1, 8);
    for (size_t at = 0; at < tries; at++) {
        int64_t start = submit + roll(dice, 0, 300);
        int64_t end = start + 1 + roll(dice, 0, 300);
        rows[at] = at + 1 < tries
                       ? (struct attempt){ id,
                                           submit,
                                           start,
                                           end,
                                           cores,
                                           TQ_ROW_INTERRUPTED,
                                           TQ_OUTCOME_PREEMPTED }
                       : (struct attempt){
                             id, submit, start, end, cores, TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED
                         };
        submit = end;
    }
    return tries;
}

/* Adds the rows as a dump taken at `now` shows them. */
static size_t add_dump(struct attempt *dump, const struct attempt *rows, size_t count, int64_t now)
{
    size_t shown = 0;
    for (size_t at = 0; at < count; at++) {
        struct attempt row = rows[at];
        if (row.end > now) {
            row.state = row.start > now ? TQ_ROW_WAITING : TQ_ROW_RUNNING;
            row.outcome = TQ_OUTCOME_UNKNOWN;
            row.end = now;
        }
        if (row.submit <= now)
            dump[shown++] = row;
    }
    return shown;
}

static void check_ledger(const struct tq_trace *trace, const struct attempt *rows, size_t count)
{
    double core_ms = 0, gpu_ms = 0;
    size_t rows_left = count - trace->jobs.count;
    for (size_t at = 0; at < count; at++) {
        int64_t ran_ms = tq_max(rows[at].end - rows[at].start, 0) * TQ_SECOND_MS;
        core_ms += (double)(rows[at].cores * ran_ms);
        gpu_ms += (double)ran_ms;
    }
    for (size_t at = 0; at < trace->jobs.count; at++) {
        core_ms -= tq_trace_job_core_ms(trace, &trace->jobs.items[at]);
        gpu_ms -= (double)trace->jobs.items[at].runtime_ms;
    }
    for (size_t at = 0; at < trace->notes.count; at++) {
        REQUIRE(trace->notes.items[at].dropped);
        rows_left -= trace->notes.items[at].rows;
        core_ms -= trace->notes.items[at].core_ms;
        gpu_ms -= trace->notes.items[at].gpu_ms;
    }
    CU_ASSERT(trace->rows_read == count && rows_left == 0 && core_ms == 0 && gpu_ms == 0);
}

TEST(overlapping_dumps_in_any_order_give_the_same_jobs_and_lose_no_work)
{
    static struct attempt history[JOBS * MOST_TRIES], rows[DUMPS * JOBS * MOST_TRIES];
    struct dice dice = { 1 };
    for (int round = 0; round < 30; round++) {
        size_t history_count = 0, count = 0;
        for (int id = 1; id <= JOBS; id++)
            history_count += add_history(history + history_count, id, &dice);
        for (int dump = 0; dump < DUMPS; dump++)
            count += add_dump(rows + count, history, history_count,
                              dump ? roll(&dice, 0, 3000) : INT32_MAX);
        for (size_t at = count; at > 1; at--) {
            size_t other = (size_t)roll(&dice, 0, (int64_t)at - 1);
            struct attempt moved = rows[other];
            rows[other] = rows[at - 1];
            rows[at - 1] = moved;
        }
        struct tq_trace *once = joined(history, history_count), *trace = joined(rows, count);
        char *csv = written_by(tq_trace_write_csv, once);
        CU_ASSERT(once->jobs.count == JOBS && writes_as(trace, csv));
        check_ledger(trace, rows, count);
        free(csv);
        tq_trace_destroy(once);
        tq_trace_destroy(trace);
    }
}

/* A job every five minutes for a week, of a minute to 14 hours, of which a dump has those that end
 * in a period. */
static struct tq_trace *dump_of_ends(int64_t from, int64_t to)
{
    static struct attempt rows[7 * 24 * 12];
    size_t count = 0;
    struct dice dice = { 1 };
    for (int id = 0; id < (int)TQ_COUNT_OF(rows); id++) {
        int64_t submit = 300 * (int64_t)id;
        int64_t end = submit + (roll(&dice, 60, 100) << roll(&dice, 0, 9));
        if (end >= from && end < to)
            rows[count++] =
                (struct attempt){ id, submit, submit, end, 1, TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED };
    }
    return joined(rows, count);
}

TEST(the_covered_period_leaves_out_a_dumps_thin_edges)
{
    const int64_t hour = 3600, day = 24 * hour;
    struct tq_trace *whole = dump_of_ends(0, INT32_MAX), *cut = dump_of_ends(2 * day, 5 * day);
    CU_ASSERT(whole->covered_from_ms == ms_of(0) && whole->covered_to_ms > ms_of(7 * day - 300));
    CU_ASSERT(cut->covered_from_ms >= ms_of(2 * day) &&
              cut->covered_from_ms < ms_of(2 * day + hour));
    CU_ASSERT(cut->covered_to_ms < ms_of(5 * day - 10 * hour) &&
              cut->covered_to_ms > ms_of(4 * day));
    tq_trace_destroy(whole);
    tq_trace_destroy(cut);
}

TEST(rows_that_are_far_out_of_order_keep_their_own_details)
{
    struct attempt attempts[500];
    for (size_t at = 0; at < TQ_COUNT_OF(attempts); at++) {
        int id = (int)(at * 211 % TQ_COUNT_OF(attempts));
        attempts[at] =
            (struct attempt){ id, id, NONE, 2 * id + 1, 1, TQ_ROW_ENDED, TQ_OUTCOME_CANCELLED };
    }
    struct tq_trace *trace = joined(attempts, TQ_COUNT_OF(attempts));
    REQUIRE(trace->jobs.count == TQ_COUNT_OF(attempts));
    for (size_t row = 0; row < trace->jobs.count; row++) {
        REQUIRE(trace->jobs.items[row].id == (int64_t)row);
        REQUIRE(details_of(trace, row)->withdrawn_ms == ms_of(2 * (int64_t)row + 1));
    }
    tq_trace_destroy(trace);
}
