/* An event only says which job to read again, so it does no harm that a later query may see more
 * than the events have told. */
#include "live/survey/roster.h"

#include <stdlib.h>

#include "core/base/table.h"
#include "live/survey/clocks.h"

#define ROWS_AT_A_TIME 1000
/* With more events to read for each job than this, it is quicker to read the jobs. */
#define MOST_EVENTS_A_JOB 50

int64_t tq_stored_last_event(struct tq_store *store)
{
    return tq_max(
        0, tq_store_number(store, "SELECT seq FROM sqlite_sequence WHERE name = 'events'", ""));
}

static int compare_to_job(const void *id, const void *job)
{
    int64_t left = *(const int64_t *)id, right = ((const struct tq_listed_job *)job)->id;
    return (left > right) - (left < right);
}

struct tq_listed_job *tq_job_roster_find(const struct tq_job_roster *roster, int64_t id)
{
    return roster->jobs.count == 0 ? NULL
                                   : bsearch(&id, roster->jobs.items, roster->jobs.count,
                                             sizeof *roster->jobs.items, compare_to_job);
}

static void drop_notes(const struct tq_job_roster *roster, struct tq_listed_job *job)
{
    job->version = roster->version;
    job->cause = NULL;
    job->forecast = NULL;
}

/* False if some have been pruned. */
static bool read_events(struct tq_job_roster *roster, struct tq_store *store, int64_t last)
{
    for (int64_t at = roster->last_event; at < last;) {
        int64_t end = tq_min(at + ROWS_AT_A_TIME, last), count = 0;
        sqlite3_stmt *row = tq_store_query(
            store, "SELECT job, kind = 'modified' FROM events WHERE id > ? AND id <= ?", "ii", at,
            end);
        for (; tq_store_next(store, row); count++) {
            struct tq_listed_job *job = tq_job_roster_find(roster, tq_column_number(row, 0));
            if (job)
                job->is_in_doubt = true;
            if (job && tq_column_number(row, 1))
                drop_notes(roster, job);
        }
        if (count != end - at)
            return false;
        at = end;
    }
    return true;
}

static void raise_doubts(struct tq_job_roster *roster, struct tq_store *store, int64_t last)
{
    int64_t count = last - roster->last_event;
    if (count > MOST_EVENTS_A_JOB * (int64_t)roster->jobs.count ||
        !read_events(roster, store, last))
        for (size_t i = 0; i < roster->jobs.count; i++)
            roster->jobs.items[i].is_in_doubt = true;
}

static bool stands_alike(const struct tq_listed_job *a, const struct tq_listed_job *b)
{
    return a->state == b->state && a->held_until_ms == b->held_until_ms && a->awaited == b->awaited;
}

static int read_again(const struct tq_job_roster *roster, struct tq_listed_job *job,
                      struct tq_store *store, struct tq_error *err)
{
    sqlite3_stmt *row =
        tq_store_query(store, TQ_LISTED_JOB_QUERY "WHERE id = ? AND end_ms IS NULL", "i", job->id);
    if (!tq_store_next(store, row)) {
        job->state = TQ_LISTED_FINISHED;
        return 0;
    }
    struct tq_listed_job now;
    int status = tq_listed_job_read(&now, row, err);
    sqlite3_reset(row);
    if (status != 0)
        return -1;
    now.version = job->version;
    now.cause = job->cause;
    now.forecast = job->forecast;
    if (!stands_alike(job, &now))
        drop_notes(roster, &now);
    free(job->words);
    *job = now;
    return 0;
}

/* No event tells that a dependency is met. */
static bool may_be_let_go(const struct tq_job_roster *roster, const struct tq_listed_job *job)
{
    if (!job->awaited)
        return false;
    const struct tq_listed_job *other = tq_job_roster_find(roster, job->awaited);
    return !other || other->state == TQ_LISTED_FINISHED ||
           (job->awaits_start && other->state != TQ_LISTED_WAITING);
}

static int settle_doubts(struct tq_job_roster *roster, struct tq_store *store, struct tq_error *err)
{
    for (size_t i = 0; i < roster->jobs.count; i++) {
        struct tq_listed_job *job = &roster->jobs.items[i];
        if (job->is_in_doubt && read_again(roster, job, store, err) != 0)
            return -1;
    }
    for (size_t i = 0; i < roster->jobs.count; i++) {
        struct tq_listed_job *job = &roster->jobs.items[i];
        if (may_be_let_go(roster, job) && read_again(roster, job, store, err) != 0)
            return -1;
    }
    roster->has_doubts = false;
    return 0;
}

static int add_row(tq_listed_jobs *jobs, sqlite3_stmt *row, uint64_t version, struct tq_error *err)
{
    if (!TQ_RESERVE(*jobs, jobs->count + 1))
        return tq_out_of_memory(err);
    if (tq_listed_job_read(&jobs->items[jobs->count], row, err) != 0)
        return -1;
    jobs->items[jobs->count++].version = version;
    return 0;
}

static int add_new_jobs(struct tq_job_roster *roster, struct tq_store *store, struct tq_error *err)
{
    for (int64_t count = ROWS_AT_A_TIME; count == ROWS_AT_A_TIME;) {
        sqlite3_stmt *row = tq_store_query(
            store,
            TQ_LISTED_JOB_QUERY
            "INDEXED BY jobs_by_end WHERE end_ms IS NULL AND id > ? ORDER BY id LIMIT ?",
            "ii", roster->last_job, (int64_t)ROWS_AT_A_TIME);
        for (count = 0; tq_store_next(store, row); count++) {
            roster->last_job = tq_column_number(row, 0);
            if (add_row(&roster->jobs, row, roster->version, err) != 0)
                return -1;
        }
    }
    return 0;
}

static void free_jobs(tq_listed_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        free(jobs->items[i].words);
    free(jobs->items);
}

/* `known` leads from an id to its place among the former finished jobs, from 1. */
static int add_finished(struct tq_job_roster *roster, struct tq_store *store, int64_t id,
                        tq_listed_jobs *former, const struct tq_table *known, struct tq_error *err)
{
    size_t found = tq_table_get(known, (uint64_t)id);
    if (found) {
        if (!TQ_PUSH(roster->finished, former->items[found - 1]))
            return tq_out_of_memory(err);
        former->items[found - 1].words = NULL;
        return 0;
    }
    struct tq_listed_job *unfinished = tq_job_roster_find(roster, id);
    if (unfinished)
        unfinished->state = TQ_LISTED_FINISHED;
    sqlite3_stmt *row = tq_store_query(store, TQ_LISTED_JOB_QUERY "WHERE id = ?", "i", id);
    int status = tq_store_next(store, row) ? add_row(&roster->finished, row, 0, err) : 0;
    sqlite3_reset(row);
    return status;
}

/* No event tells of pruning, so their ids are always listed anew. */
static int renew_finished(struct tq_job_roster *roster, struct tq_store *store,
                          struct tq_error *err)
{
    tq_listed_jobs former = roster->finished;
    struct tq_table known = { 0 };
    roster->finished = (tq_listed_jobs){ 0 };
    int status = 0;
    for (size_t i = 0; status == 0 && i < former.count; i++)
        if (!tq_table_add(&known, (uint64_t)former.items[i].id, i + 1))
            status = tq_out_of_memory(err);
    sqlite3_stmt *row = tq_store_query(
        store, "SELECT id FROM jobs WHERE end_ms IS NOT NULL ORDER BY end_ms DESC, id DESC LIMIT ?",
        "i", (int64_t)TQ_FINISHED_JOBS_LISTED);
    while (status == 0 && tq_store_next(store, row))
        status = add_finished(roster, store, tq_column_number(row, 0), &former, &known, err);
    tq_table_free(&known);
    free_jobs(&former);
    return status;
}

static void weed(tq_listed_jobs *jobs)
{
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->items[i].state == TQ_LISTED_FINISHED)
            free(jobs->items[i].words);
        else if (kept++ < i)
            jobs->items[kept - 1] = jobs->items[i];
    }
    jobs->count = kept;
}

int tq_job_roster_follow(struct tq_job_roster *roster, struct tq_store *store, struct tq_error *err)
{
    int64_t last = tq_stored_last_event(store);
    if (last != roster->last_event || roster->has_doubts) {
        roster->version++;
        raise_doubts(roster, store, last);
        roster->last_event = last;
        if (settle_doubts(roster, store, err) != 0 || add_new_jobs(roster, store, err) != 0)
            return -1;
    }
    if (renew_finished(roster, store, err) != 0)
        return -1;
    weed(&roster->jobs);
    roster->now_ms = tq_survey_now_ms(
        tq_store_number(store, "SELECT time_ms FROM events WHERE id = ?", "i", last));
    return tq_store_check(store, err);
}

void tq_job_roster_free(struct tq_job_roster *roster)
{
    free_jobs(&roster->jobs);
    free_jobs(&roster->finished);
    *roster = (struct tq_job_roster){ 0 };
}
