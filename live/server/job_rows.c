#include "live/server/job_rows.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/units.h"

static const char *const credential_keys[TQ_CREDENTIAL_COUNT] = { "user", "account", "queue",
                                                                  "qos" };

void tq_put_credentials(json_t *object, const struct tq_credentials *credentials)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        json_object_del(object, credential_keys[c]);
        tq_json_put_text(object, credential_keys[c], credentials->of[c]);
    }
}

struct tq_credentials tq_credentials_in(const json_t *object)
{
    struct tq_credentials credentials;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        credentials.of[c] = tq_json_get_text(object, credential_keys[c], "");
    return credentials;
}

void tq_json_add(json_t *object, const char *key, int64_t more)
{
    tq_json_put_number(object, key, tq_json_get_number(object, key, 0) + more);
}

bool tq_job_load(const struct tq_server *server, uint64_t id, struct tq_job_row *row)
{
    sqlite3_stmt *query = tq_store_query(server->store, "SELECT uid, record FROM jobs WHERE id = ?",
                                         "i", (int64_t)id);
    *row = (struct tq_job_row){ .id = id };
    if (!tq_store_next(server->store, query))
        return false;
    row->uid = (uid_t)tq_column_number(query, 0);
    row->record = tq_column_json(query, 1);
    row->own = json_object_get(row->record, "own");
    row->size = sqlite3_column_bytes(query, 1);
    sqlite3_reset(query);
    return row->record != NULL;
}

void tq_job_save(struct tq_server *server, const struct tq_job_row *row)
{
    tq_store_write(server->store, "REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)", "iitij",
                   (int64_t)row->id, (int64_t)row->uid, tq_json_get_text(row->record, "user", ""),
                   tq_json_get_number(row->record, "end_ms", TQ_NO_TIME), row->record);
}

bool tq_job_is_finished(const struct tq_job_row *row)
{
    return json_object_get(row->record, "end_ms") != NULL;
}

bool tq_job_is_unfinished(const struct tq_server *server, uint64_t id)
{
    return tq_store_number(server->store, "SELECT 1 FROM jobs WHERE id = ? AND end_ms IS NULL", "i",
                           (int64_t)id) == 1;
}

bool tq_may_handle(const struct tq_caller *caller, const struct tq_job_row *row)
{
    return caller->is_operator || caller->uid == row->uid;
}

void tq_hide_paths(json_t *record)
{
    json_object_del(record, "outputs");
    if (tq_json_says(record, "outcome", tq_outcome_name(TQ_OUTCOME_FAILED)))
        json_object_del(record, "message");
}

int tq_job_load_named(const struct tq_server *server, const json_t *request, struct tq_job_row *row,
                      struct tq_refusal *refusal)
{
    if (!json_object_get(request, "id"))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the request has no job's \"id\"");
    int64_t id = tq_json_get_number(request, "id", 0);
    if (!tq_job_load(server, (uint64_t)id, row))
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "job %" PRId64 " is not known", id);
    return 0;
}

int tq_job_load_to_change(const struct tq_server *server, const struct tq_caller *caller,
                          const json_t *request, struct tq_job_row *row, struct tq_refusal *refusal)
{
    if (tq_job_load_named(server, request, row, refusal) != 0)
        return -1;
    if (!tq_may_handle(caller, row))
        (void)tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                        "job %" PRIu64
                        " belongs to %s; only its owner or an operator may change it",
                        row->id, tq_json_get_text(row->record, "user", ""));
    else if (tq_job_is_finished(row))
        (void)tq_refuse(refusal, TQ_REFUSED_WRONG_STATE, "job %" PRIu64 " has finished", row->id);
    else
        return 0;
    json_decref(row->record);
    return -1;
}

json_t *tq_stored_submission(const struct tq_server *server, uint64_t id)
{
    return tq_store_json(server->store, "SELECT submission FROM submissions WHERE job = ?", "i",
                         (int64_t)id);
}

void tq_job_count_ends(struct tq_server *server, struct tq_job_row *row, uint32_t task,
                       bool have_completed, int64_t count)
{
    tq_json_add(json_object_get(row->record, "instances"), have_completed ? "completed" : "failed",
                count);
    /* The first task has what the others leave of the job's counts. */
    if (task > 0)
        tq_store_write(server->store,
                       "INSERT INTO task_counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
                       "SET completed = completed + ?3, failed = failed + ?4",
                       "iiii", (int64_t)row->id, (int64_t)task, have_completed ? count : 0,
                       have_completed ? 0 : count);
}
