/* Compares a replay with the attempts of a result file, job by job. */
#include <stdlib.h>
#include <string.h>

#include "analysis/text.h"
#include "core/base/table.h"
#include "core/version.h"
#include "experiments/rerun_store.h"

struct stored_attempt {
    size_t row;
    uint64_t hash;
};

struct reader {
    const struct tq_rerun *rerun;
    TQ_ARRAY(struct stored_attempt) attempts;
};

static void clear_prints(struct tq_job_print *prints, size_t count)
{
    for (size_t row = 0; row < count; row++)
        prints[row] = (struct tq_job_print){ .first_start_ms = TQ_NEVER_MS };
}

/* A time that does not apply is negative. Gives the attempt's hash. */
static uint64_t add_times(struct tq_job_print *print, int64_t start_ms, int64_t end_ms)
{
    uint64_t hash =
        tq_hash_word(tq_hash_word(1, (uint64_t)tq_max(start_ms, -1)), (uint64_t)tq_max(end_ms, -1));
    print->hash += hash;
    if (start_ms >= 0)
        print->first_start_ms = tq_min(print->first_start_ms, start_ms);
    return hash;
}

static void add_run(struct tq_job_print *print, uint64_t attempt_hash, int64_t node, int64_t vnodes)
{
    print->hash += tq_hash_word(tq_hash_word(attempt_hash, (uint64_t)node), (uint64_t)vnodes);
}

static int take_attempt(void *self, const union tq_h5_cell *cells, struct tq_error *err)
{
    struct reader *reader = self;
    size_t row = (size_t)cells[0].number;
    if (row >= reader->rerun->trace->jobs.count)
        return tq_bad_input(err, "job_row is no row of /workload/jobs");
    uint64_t hash = add_times(&reader->rerun->store->stored[row], cells[1].number, cells[2].number);
    return TQ_PUSH(reader->attempts, (struct stored_attempt){ row, hash }) ? 0
                                                                           : tq_out_of_memory(err);
}

static int take_allocation(void *self, const union tq_h5_cell *cells, struct tq_error *err)
{
    struct reader *reader = self;
    if ((size_t)cells[0].number >= reader->attempts.count)
        return tq_bad_input(err, "attempt_row is no row of /attempts");
    struct stored_attempt attempt = reader->attempts.items[cells[0].number];
    add_run(&reader->rerun->store->stored[attempt.row], attempt.hash, cells[1].number,
            cells[2].number);
    return 0;
}

static const struct tq_h5_query attempts_query = {
    "/attempts",
    {
        { "job_row", TQ_H5_INTEGER, false },
        { "start_ms", TQ_H5_OPTIONAL, false },
        { "end_ms", TQ_H5_OPTIONAL, false },
    },
    take_attempt,
};

static const struct tq_h5_query allocations_query = {
    "/allocations",
    {
        { "attempt_row", TQ_H5_INTEGER, false },
        { "node_row", TQ_H5_INTEGER, false },
        { "vnodes", TQ_H5_INTEGER, false },
    },
    take_allocation,
};

int tq_rerun_read_attempts(struct tq_rerun *rerun, hid_t file, struct tq_error *err)
{
    struct tq_rerun_store *store = rerun->store;
    size_t job_count = rerun->trace->jobs.count;
    store->stored = calloc(job_count, sizeof *store->stored);
    store->replayed = calloc(job_count, sizeof *store->replayed);
    if (!store->stored || !store->replayed)
        return tq_out_of_memory(err);
    clear_prints(store->stored, job_count);
    struct reader reader = { .rerun = rerun };
    int status = tq_h5_read_table(file, &attempts_query, &reader, err);
    if (status == 0)
        status = tq_h5_read_table(file, &allocations_query, &reader, err);
    free(reader.attempts.items);
    return status;
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    struct tq_rerun_store *store = self;
    struct tq_job_print *print = &store->replayed[attempt->row];
    uint64_t hash = add_times(print, attempt->start_ms, attempt->end_ms);
    for (size_t i = 0; i < attempt->run_count; i++)
        add_run(print, hash, attempt->runs[i].node, attempt->runs[i].vnodes);
    return 0;
}

struct tq_observer tq_rerun_observer(struct tq_rerun *rerun)
{
    clear_prints(rerun->store->replayed, rerun->trace->jobs.count);
    return (struct tq_observer){ .self = rerun->store, .attempt_ended = attempt_ended };
}

static int64_t earlier_start_ms(const struct tq_rerun_store *store, size_t row)
{
    return tq_min(store->stored[row].first_start_ms, store->replayed[row].first_start_ms);
}

const char *tq_rerun_mismatch(const struct tq_rerun *rerun)
{
    struct tq_rerun_store *store = rerun->store;
    size_t count = 0, first = 0;
    for (size_t row = 0; row < rerun->trace->jobs.count; row++)
        if (store->stored[row].hash != store->replayed[row].hash &&
            (count++ == 0 || earlier_start_ms(store, row) < earlier_start_ms(store, first)))
            first = row;
    if (count == 0)
        return NULL;
    char buffer[TQ_NUMBER_TEXT_SIZE];
    const char *id = tq_trace_job_id(rerun->trace, &rerun->trace->jobs.items[first], buffer);
    snprintf(store->mismatch, sizeof store->mismatch,
             "The replay differs from the stored schedule in %s job%s, first in job %s: the file "
             "was changed, or the twinq that wrote it (%s) scheduled otherwise than this one "
             "(" TQ_VERSION ").",
             tq_show_count(count).text, tq_plural(count), tq_show_name(id).text,
             tq_show_name(rerun->twinq_version).text);
    return store->mismatch;
}
