#include "live/server/work.h"

#include <stdlib.h>

#include "core/base/table.h"
#include "core/base/units.h"
#include "live/server/attempt_records.h"
#include "live/server/job_rows.h"
#include "live/server/turn.h"

/* The values of the first three are addresses. */
struct tq_work {
    struct tq_table jobs, attempts, by_instance;
    struct tq_table job_counts; /* by uid */
    uint64_t last_attempt;
};

static void *at(size_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): the table holds numbers */
}

static uint64_t instance_key(uint64_t job, uint32_t task, uint32_t instance)
{
    return tq_hash_word(tq_hash_word(0, job), (uint64_t)task << 32 | instance);
}

struct tq_begun_job *tq_work_job(const struct tq_work *work, uint64_t job)
{
    return at(tq_table_get(&work->jobs, job));
}

struct tq_underway *tq_work_attempt(const struct tq_work *work, uint64_t attempt)
{
    return at(tq_table_get(&work->attempts, attempt));
}

struct tq_underway *tq_work_instance(const struct tq_work *work, uint64_t job, uint32_t task,
                                     uint32_t instance)
{
    uint64_t key = instance_key(job, task, instance);
    size_t probes = 0;
    struct tq_underway *found;
    while ((found = at(tq_table_next(&work->by_instance, key, &probes))))
        if (found->job->id == job && found->task == task && found->instance == instance)
            break;
    return found;
}

/* NULL without memory. */
static struct tq_begun_job *begin_job(struct tq_work *work, uint64_t id)
{
    struct tq_begun_job *job = tq_work_job(work, id);
    if (job || !(job = calloc(1, sizeof *job)))
        return job;
    job->id = id;
    if (tq_table_add(&work->jobs, id, (size_t)job))
        return job;
    free(job);
    return NULL;
}

const struct tq_live_job *tq_work_submission(struct tq_server *server, uint64_t job,
                                             struct tq_error *err)
{
    struct tq_begun_job *begun = begin_job(server->work, job);
    if (!begun) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    if (!begun->read) {
        json_t *submission = tq_stored_submission(server, job);
        begun->read = tq_live_job_read(submission, err);
        json_decref(submission);
    }
    return begun->read;
}

void tq_work_forget_submission(struct tq_work *work, uint64_t job)
{
    struct tq_begun_job *begun = tq_work_job(work, job);
    if (!begun)
        return;
    tq_live_job_destroy(begun->read);
    begun->read = NULL;
}

uint64_t tq_work_new_attempt_id(struct tq_work *work)
{
    return ++work->last_attempt;
}

static void free_attempt(struct tq_underway *attempt)
{
    json_decref(attempt->record);
    json_decref(attempt->orders);
    free(attempt);
}

struct tq_underway *tq_work_add(struct tq_work *work, json_t *record, json_t *orders)
{
    struct tq_begun_job *job = begin_job(work, (uint64_t)tq_json_get_number(record, "job", 0));
    struct tq_underway *attempt = calloc(1, sizeof *attempt);
    if (!job || !attempt || !record || !orders || !TQ_PUSH(job->attempts, attempt)) {
        json_decref(record);
        json_decref(orders);
        free(attempt);
        return NULL;
    }
    *attempt =
        (struct tq_underway){ .id = (uint64_t)tq_json_get_number(record, "id", 0),
                              .job = job,
                              .place = job->attempts.count - 1,
                              .task = (uint32_t)tq_json_get_number(record, "task", 0),
                              .instance = (uint32_t)tq_json_get_number(record, "instance", 0),
                              .record = record,
                              .orders = orders };
    uint64_t key = instance_key(job->id, attempt->task, attempt->instance);
    return tq_table_add(&work->by_instance, key, (size_t)attempt) &&
                   tq_table_add(&work->attempts, attempt->id, (size_t)attempt)
               ? attempt
               : NULL;
}

void tq_work_remove(struct tq_work *work, struct tq_underway *attempt)
{
    struct tq_begun_job *job = attempt->job;
    struct tq_underway *last = job->attempts.items[--job->attempts.count];
    job->attempts.items[last->place = attempt->place] = last;
    tq_table_remove(&work->attempts, attempt->id, (size_t)attempt);
    tq_table_remove(&work->by_instance, instance_key(job->id, attempt->task, attempt->instance),
                    (size_t)attempt);
    free_attempt(attempt);
}

static void free_job(struct tq_begun_job *job)
{
    for (size_t i = 0; i < job->attempts.count; i++)
        free_attempt(job->attempts.items[i]);
    tq_live_job_destroy(job->read);
    free(job->attempts.items);
    free(job);
}

void tq_work_remove_job(struct tq_work *work, uint64_t job)
{
    struct tq_begun_job *begun = tq_work_job(work, job);
    if (!begun || begun->attempts.count > 0)
        return;
    tq_table_remove(&work->jobs, job, (size_t)begun);
    free_job(begun);
}

int64_t tq_work_count_jobs(struct tq_work *work, uid_t uid, int64_t more)
{
    size_t before = tq_table_get(&work->job_counts, uid);
    int64_t count = tq_max((int64_t)before + more, 0);
    if (before)
        tq_table_remove(&work->job_counts, uid, before);
    return count == 0 || tq_table_add(&work->job_counts, uid, (size_t)count) ? count : -1;
}

size_t tq_work_attempt_count(const struct tq_work *work)
{
    return work->attempts.count;
}

void tq_work_visit(const struct tq_work *work, void (*visit)(void *, struct tq_underway *),
                   void *self)
{
    for (size_t i = 0; i < work->attempts.room; i++)
        if (work->attempts.entries[i].value)
            visit(self, at(work->attempts.entries[i].value));
}

static void renumber_duty(void *self, struct tq_underway *attempt)
{
    struct tq_server *server = self;
    const json_t *run = json_array_get(json_object_get(attempt->record, "runs"), 0);
    uint32_t node;
    if (!json_object_get(attempt->record, "type") ||
        !tq_find_node(tq_engine_deployment(server->engine)->config,
                      tq_json_get_text(run, "node", ""), &node))
        return;
    struct tq_table *table = &server->work->by_instance;
    tq_table_remove(table, instance_key(attempt->job->id, attempt->task, attempt->instance),
                    (size_t)attempt);
    attempt->instance = node;
    tq_turn_had_memory(
        server,
        tq_table_add(table, instance_key(attempt->job->id, attempt->task, node), (size_t)attempt));
    tq_json_put_number(attempt->record, "instance", node);
    tq_attempt_save(server, attempt);
}

void tq_work_renumber_duties(struct tq_server *server)
{
    tq_work_visit(server->work, renumber_duty, server);
}

struct holding_visit {
    tq_holding_visitor *visit;
    void *self;
};

static void visit_runs(void *self, struct tq_underway *attempt)
{
    const struct holding_visit *holding = self;
    const json_t *runs = json_object_get(attempt->record, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        struct tq_run run = tq_run_in_record(json_array_get(runs, i));
        if (tq_attempt_is_suspended(attempt->record))
            run.held.of[TQ_MILLICORES] = 0;
        holding->visit(holding->self, attempt->job->id, attempt->id,
                       tq_json_get_text(json_array_get(runs, i), "node", ""), &run);
    }
}

void tq_work_visit_holdings(const struct tq_server *server, tq_holding_visitor *visit, void *self)
{
    tq_work_visit(server->work, visit_runs, &(struct holding_visit){ visit, self });
}

/* False without memory. */
static bool fill(struct tq_work *work, struct tq_store *store)
{
    bool had_memory = true;
    work->last_attempt = (uint64_t)tq_max(
        0, tq_store_number(store, "SELECT seq FROM sqlite_sequence WHERE name = 'attempts'", ""));
    sqlite3_stmt *row =
        tq_store_query(store, "SELECT record, orders FROM attempts WHERE end_ms IS NULL", "");
    while (tq_store_next(store, row))
        had_memory &= tq_work_add(work, tq_column_json(row, 0), tq_column_json(row, 1)) != NULL;
    row = tq_store_query(store, "SELECT uid FROM jobs WHERE end_ms IS NULL", "");
    while (tq_store_next(store, row))
        had_memory &= tq_work_count_jobs(work, (uid_t)tq_column_number(row, 0), 1) > 0;
    return had_memory;
}

struct tq_work *tq_work_load(struct tq_store *store, struct tq_error *err)
{
    struct tq_work *work = calloc(1, sizeof *work);
    int status = work && fill(work, store) ? 0 : tq_out_of_memory(err);
    if (status == 0 && tq_store_commit(store, err) == 0)
        return work;
    tq_work_destroy(work);
    return NULL;
}

void tq_work_destroy(struct tq_work *work)
{
    if (!work)
        return;
    for (size_t i = 0; i < work->jobs.room; i++)
        if (work->jobs.entries[i].value)
            free_job(at(work->jobs.entries[i].value));
    tq_table_free(&work->jobs);
    tq_table_free(&work->attempts);
    tq_table_free(&work->by_instance);
    tq_table_free(&work->job_counts);
    free(work);
}
