/* The operations that only look at jobs and attempts. */
#include <string.h>

#include "core/base/units.h"
#include "live/blocking.h"
#include "live/server/attempt_records.h"
#include "live/server/job_facts.h"
#include "live/server/job_view.h"
#include "live/server/operations.h"

/* Up to so many finished jobs are found by their ends and sorted. More are met by walking all. */
#define FEW_FINISHED_JOBS 5000
/* A page ends once so much has been read for it. */
#define PAGE_BYTES ((int64_t)8 << 20)
/* To look at a task in the core is counted as to read so much. */
#define BYTES_A_TASK 16
/* The samples of a running attempt grow with its nodes, as its record does, by about this factor.
 */
#define SAMPLE_BYTES_A_BYTE 8

struct listing {
    struct tq_server *server;
    const struct tq_caller *caller;
    const json_t *request;
    json_t *jobs;
    int64_t bytes;
};

static bool is_asked_for(struct listing *listing, const char *list, const char *value)
{
    const json_t *wanted = json_object_get(listing->request, list);
    listing->bytes += (int64_t)json_array_size(wanted);
    return !wanted || tq_json_lists(wanted, value);
}

/* Gives the job's `pbs` and `submission` to those objects, of which the second may be NULL. Returns
 * how many bytes it read. */
static int64_t put_private(struct tq_store *store, uint64_t job, json_t *of_pbs,
                           json_t *of_submission)
{
    sqlite3_stmt *row = tq_store_query(
        store, "SELECT pbs, CASE WHEN ? THEN submission END FROM submissions WHERE job = ?", "ii",
        (int64_t)(of_submission != NULL), (int64_t)job);
    if (!tq_store_next(store, row))
        return 0;
    json_object_set_new(of_pbs, "pbs", tq_column_json(row, 0));
    json_object_set_new(of_submission, "submission", tq_column_json(row, 1));
    int64_t bytes = sqlite3_column_bytes(row, 0) + sqlite3_column_bytes(row, 1);
    sqlite3_reset(row);
    return bytes;
}

/* False if the job is not known. */
static bool list_job(struct listing *listing, int64_t id)
{
    const json_t *request = listing->request;
    struct tq_job_row row;
    if (!tq_job_load(listing->server, (uint64_t)id, &row))
        return false;
    listing->bytes += row.size + BYTES_A_TASK * tq_json_get_number(row.record, "task_count", 0);
    const char *name = tq_json_get_text(row.record, "name", "");
    if (is_asked_for(listing, "users", tq_json_get_text(row.record, "user", "")) &&
        is_asked_for(listing, "queues", tq_json_get_text(row.record, "queue", "")) &&
        strcmp(name, tq_json_get_text(request, "name", name)) == 0) {
        tq_job_view(listing->server, &row);
        if (!tq_may_handle(listing->caller, &row))
            tq_hide_paths(row.record);
        if (is_asked_for(listing, "states", tq_json_get_text(row.record, "state", ""))) {
            if (tq_may_handle(listing->caller, &row))
                listing->bytes +=
                    put_private(listing->server->store, row.id, row.record,
                                tq_json_get_flag(request, "with_submissions") ? row.record : NULL);
            json_array_append(listing->jobs, row.record);
        }
    }
    json_decref(row.record);
    return true;
}

/* Here the cursor is a place in the list. */
static void list_by_id(struct listing *listing, const json_t *ids, json_t *reply)
{
    json_t *unknown = json_array();
    size_t first = (size_t)tq_max(tq_json_get_number(listing->request, "after", 0), 0), at = first;
    for (; at < json_array_size(ids) && at - first < TQ_PAGE_LENGTH && listing->bytes < PAGE_BYTES;
         at++)
        if (!list_job(listing, json_integer_value(json_array_get(ids, at))))
            json_array_append(unknown, json_array_get(ids, at));
    json_object_set_new(reply, "unknown", unknown);
    if (at < json_array_size(ids))
        tq_json_put_number(reply, "next", (int64_t)at);
}

static sqlite3_stmt *query_jobs(struct tq_store *store, int64_t after, int64_t since_ms)
{
    if (tq_store_number(store,
                        "SELECT count(*) FROM (SELECT 1 FROM jobs WHERE end_ms >= ? LIMIT ?)", "ii",
                        since_ms, (int64_t)FEW_FINISHED_JOBS) == FEW_FINISHED_JOBS)
        return tq_store_query(store,
                              "SELECT id FROM jobs NOT INDEXED WHERE id > ? AND "
                              "(end_ms IS NULL OR end_ms >= ?) ORDER BY id",
                              "ii", after, since_ms);
    return tq_store_query(store,
                          "SELECT id FROM jobs INDEXED BY jobs_by_end WHERE end_ms IS NULL AND "
                          "id > ?1 UNION ALL SELECT id FROM jobs INDEXED BY jobs_by_end WHERE "
                          "end_ms >= ?2 AND id > ?1 ORDER BY id",
                          "ii", after, since_ms);
}

/* A page looks at a bounded number of jobs, so it may have none that were asked for. */
static void list_in_order(struct listing *listing, json_t *reply)
{
    struct tq_store *store = listing->server->store;
    int64_t id = tq_max(tq_json_get_number(listing->request, "after", 0), 0);
    sqlite3_stmt *row = query_jobs(
        store, id, tq_max(tq_json_get_number(listing->request, "finished_since_ms", INT64_MAX), 0));
    for (size_t count = 0; tq_store_next(store, row); count++) {
        if (count == TQ_PAGE_LENGTH || listing->bytes >= PAGE_BYTES) {
            tq_json_put_number(reply, "next", id);
            break;
        }
        id = tq_column_number(row, 0);
        (void)list_job(listing, id);
    }
    sqlite3_reset(row);
}

int tq_op_jobs(struct tq_server *server, const struct tq_caller *caller, json_t *request,
               json_t *reply, struct tq_refusal *refusal)
{
    struct listing listing = { server, caller, request, json_array(), 0 };
    if (json_object_set_new(reply, "jobs", listing.jobs) != 0)
        return tq_out_of_memory(&refusal->error);
    const json_t *ids = json_object_get(request, "ids");
    if (ids)
        list_by_id(&listing, ids, reply);
    else
        list_in_order(&listing, reply);
    return 0;
}

static json_t *counts_of_task(const json_t *tasks, int64_t task)
{
    return json_object_get(json_array_get(tasks, (size_t)task), "instances");
}

/* SQLite cuts a list short far sooner than it could be read. */
static json_t *first_tasks(struct tq_store *store, uint64_t job, int64_t count)
{
    return tq_store_json(store,
                         "SELECT json_group_array(value) FROM submissions, json_each(tasks) "
                         "WHERE job = ? AND key < ?",
                         "ii", (int64_t)job, count);
}

static json_t *submission_with_first_tasks(struct tq_store *store, uint64_t job, int64_t count)
{
    return tq_store_json(
        store,
        "SELECT json_replace(submission, '$.job.tasks', json((SELECT json_group_array(value) FROM "
        "json_each(submission, '$.job.tasks') WHERE key < ?))) FROM submissions WHERE job = ?",
        "ii", count, (int64_t)job);
}

/* Returns `tasks`, which may be only the first of the job's. */
static json_t *with_counts(struct tq_server *server, const struct tq_job_row *job, json_t *tasks)
{
    static const char *const ends[] = { "completed", "failed" };
    json_t *first = counts_of_task(tasks, 0);
    for (int e = 0; e < 2; e++)
        tq_json_add(first, ends[e],
                    tq_json_get_number(json_object_get(job->record, "instances"), ends[e], 0));
    sqlite3_stmt *row = tq_store_query(
        server->store, "SELECT task, completed, failed FROM task_counts WHERE job = ?", "i",
        (int64_t)job->id);
    while (tq_store_next(server->store, row)) {
        for (int e = 0; e < 2; e++) {
            int64_t count = tq_column_number(row, 1 + e);
            tq_json_add(counts_of_task(tasks, tq_column_number(row, 0)), ends[e], count);
            tq_json_add(first, ends[e], -count);
        }
    }
    for (size_t i = 0; tq_job_is_finished(job) && i < json_array_size(tasks); i++) {
        json_t *counts = counts_of_task(tasks, (int64_t)i);
        tq_json_put_number(counts, "failed",
                           tq_json_get_number(counts, "total", 0) -
                               tq_json_get_number(counts, "completed", 0));
    }
    const struct tq_begun_job *begun = tq_work_job(server->work, job->id);
    for (size_t i = 0; begun && i < begun->attempts.count; i++)
        tq_json_add(counts_of_task(tasks, begun->attempts.items[i]->task), "running", 1);
    return tasks;
}

int tq_op_job(struct tq_server *server, const struct tq_caller *caller, json_t *request,
              json_t *reply, struct tq_refusal *refusal)
{
    struct tq_store *store = server->store;
    struct tq_job_row row;
    int64_t most = tq_json_get_number(request, "most_tasks", INT64_MAX);
    if (most < 1)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"most_tasks\" must be at least 1");
    if (tq_job_load_named(server, request, &row, refusal) != 0)
        return -1;
    tq_job_view(server, &row);
    bool is_cut = tq_json_get_number(row.record, "task_count", 0) > most;
    json_t *tasks = is_cut ? first_tasks(store, row.id, most)
                           : tq_store_json(store, "SELECT tasks FROM submissions WHERE job = ?",
                                           "i", (int64_t)row.id);
    json_object_set_new(reply, "tasks", with_counts(server, &row, tasks));
    if (tq_may_handle(caller, &row)) {
        (void)put_private(store, row.id, row.record, is_cut ? NULL : reply);
        if (is_cut)
            json_object_set_new(reply, "submission",
                                submission_with_first_tasks(store, row.id, most));
    } else {
        tq_hide_paths(row.record);
    }
    json_object_set_new(reply, "job", row.record);
    return 0;
}

static void count_job(json_t *queues, const struct tq_credentials *credentials, const char *state)
{
    const char *queue = credentials->of[TQ_QUEUE] ? credentials->of[TQ_QUEUE] : "";
    if (!json_object_get(queues, queue))
        json_object_set_new(queues, queue, json_object());
    tq_json_add(json_object_get(queues, queue), state, 1);
}

int tq_op_counts(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    (void)caller, (void)request;
    struct tq_state *state = tq_sched_export(tq_engine_core(server->engine), &refusal->error);
    if (!state)
        return -1;
    json_t *queues = json_object();
    for (size_t i = 0; i < state->job_count; i++)
        count_job(queues, &state->jobs[i].credentials,
                  tq_job_state(server, state->jobs[i].id, false));
    for (size_t i = 0; i < state->flow_count; i++) {
        const struct tq_flow_fact *flow = &state->flows[i];
        bool is_held = tq_flow_fact_is_held(flow, tq_server_now_ms(server));
        count_job(queues, &flow->credentials, tq_job_state(server, flow->id, is_held));
    }
    json_object_set_new(reply, "queues", queues);
    tq_state_destroy(state);
    return 0;
}

#define ATTEMPT_FIELDS                                                                             \
    "SELECT id, (SELECT uid FROM jobs WHERE jobs.id = job), end_ms, record, samples"
#define ATTEMPT_COLUMNS ATTEMPT_FIELDS " FROM attempts "

static sqlite3_stmt *query_attempts(struct tq_store *store, const json_t *request)
{
    int64_t after = tq_max(tq_json_get_number(request, "after", 0), 0);
    int64_t job = tq_json_get_number(request, "job", TQ_NO_TIME);
    if (json_object_get(request, "ids"))
        return tq_store_query(store,
                              ATTEMPT_COLUMNS "WHERE id IN (SELECT value FROM json_each(?)) AND "
                                              "id > ? ORDER BY id",
                              "ji", json_object_get(request, "ids"), after);
    if (tq_json_get_flag(request, "is_unfinished"))
        return tq_store_query(store,
                              ATTEMPT_COLUMNS "INDEXED BY unfinished_attempts WHERE end_ms IS NULL "
                                              "AND id > ?1 AND job = coalesce(?2, job) ORDER BY id",
                              "ii", after, job);
    if (job == TQ_NO_TIME)
        return tq_store_query(store, ATTEMPT_COLUMNS "WHERE id > ? ORDER BY id", "i", after);
    return tq_store_query(store, ATTEMPT_COLUMNS "WHERE id > ? AND job = ? ORDER BY id", "ii",
                          after, job);
}

static int64_t bytes_to_view(sqlite3_stmt *row, const json_t *request)
{
    int64_t bytes = sqlite3_column_bytes(row, 3);
    if (!tq_json_get_flag(request, "with_samples"))
        return bytes;
    return tq_column_number(row, 2) == TQ_NO_TIME ? bytes * SAMPLE_BYTES_A_BYTE
                                                  : bytes + sqlite3_column_bytes(row, 4);
}

static json_t *view_attempt(struct tq_server *server, const struct tq_caller *caller,
                            sqlite3_stmt *row, bool with_samples)
{
    json_t *record = tq_column_json(row, 3);
    json_t *samples = with_samples ? tq_column_json(row, 4) : NULL;
    struct tq_use use;
    if (!caller->is_operator && caller->uid != tq_column_number(row, 1))
        tq_hide_paths(record);
    if (tq_column_number(row, 2) == TQ_NO_TIME &&
        server->executor->measure(server->executor_self, (uint64_t)tq_column_number(row, 0), &use,
                                  with_samples ? &samples : NULL)) {
        tq_add_use(record, &use);
        json_t *used = json_object_get(record, "used");
        tq_json_put_number(used, "memory_mib", use.memory_mib);
        tq_json_put_number(used, "pid", use.pid ? use.pid : TQ_NO_TIME);
    }
    if (json_is_object(samples))
        json_object_update_new(record, samples);
    else
        json_object_set_new(record, "samples", samples);
    return record;
}

/* The sixth column says whether the row is asked for. */
static sqlite3_stmt *query_latest_attempts(struct tq_store *store, const json_t *request)
{
    return tq_store_query(store,
                          ATTEMPT_FIELDS
                          ", (?4 IS NULL OR json_extract(record, '$.task') = ?4) AND "
                          "NOT (?5 AND json_extract(record, '$.outcome') IS 'completed') "
                          "FROM attempts WHERE job = ?1 AND id > ?2 AND id < ?3 ORDER BY id DESC",
                          "iiiii", tq_json_get_number(request, "job", 0),
                          tq_max(tq_json_get_number(request, "after", 0), 0),
                          tq_json_get_number(request, "before", INT64_MAX),
                          tq_json_get_number(request, "task", TQ_NO_TIME),
                          (int64_t)tq_json_get_flag(request, "without_completed"));
}

/* A page looks at a bounded number of attempts, so it may have none that were asked for. */
static int list_latest_attempts(struct tq_server *server, const struct tq_caller *caller,
                                const json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    int64_t most = tq_json_get_number(request, "latest", 0), bytes = 0, id = 0;
    if (most < 1 || !json_object_get(request, "job"))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                         "\"latest\" must be at least 1, and needs a \"job\"");
    json_t *attempts = json_object_get(reply, "attempts");
    sqlite3_stmt *row = query_latest_attempts(server->store, request);
    for (size_t seen = 0; tq_store_next(server->store, row); seen++) {
        if ((int64_t)json_array_size(attempts) == most || seen == TQ_PAGE_LENGTH ||
            bytes >= PAGE_BYTES) {
            tq_json_put_number(reply, "next", id);
            break;
        }
        id = tq_column_number(row, 0);
        bytes += bytes_to_view(row, request);
        if (seen == 0)
            tq_json_put_number(reply, "newest", id);
        if (tq_column_number(row, 5))
            json_array_append_new(
                attempts,
                view_attempt(server, caller, row, tq_json_get_flag(request, "with_samples")));
    }
    sqlite3_reset(row);
    return 0;
}

int tq_op_attempts(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                   json_t *reply, struct tq_refusal *refusal)
{
    json_t *attempts = json_array();
    if (json_object_set_new(reply, "attempts", attempts) != 0)
        return tq_out_of_memory(&refusal->error);
    if (json_object_get(request, "latest"))
        return list_latest_attempts(server, caller, request, reply, refusal);
    sqlite3_stmt *row = query_attempts(server->store, request);
    int64_t bytes = 0;
    for (int64_t last = 0; tq_store_next(server->store, row); last = tq_column_number(row, 0)) {
        if (json_array_size(attempts) == TQ_PAGE_LENGTH || bytes >= PAGE_BYTES) {
            tq_json_put_number(reply, "next", last);
            break;
        }
        bytes += bytes_to_view(row, request);
        json_array_append_new(
            attempts, view_attempt(server, caller, row, tq_json_get_flag(request, "with_samples")));
    }
    sqlite3_reset(row);
    return 0;
}
