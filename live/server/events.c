#include "live/server/events.h"

#include <string.h>

#include <string.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/server/job_rows.h"
#include "live/server/operations.h"
#include "live/server/turn.h"

/* For one reply, however few of them are asked for. */
#define EVENTS_LOOKED_AT 20000

int64_t tq_last_event(const struct tq_server *server)
{
    return tq_max(0, tq_store_number(server->store,
                                     "SELECT seq FROM sqlite_sequence WHERE name = 'events'", ""));
}

void tq_server_tell(struct tq_server *server, const char *kind, json_t *details)
{
    if (!tq_turn_stall(server))
        tq_store_write(server->store, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", "itij",
                       tq_server_now_ms(server), kind,
                       tq_json_get_number(details, "job", TQ_NO_TIME), details);
    json_decref(details);
}

void tq_tell_of(struct tq_server *server, const char *kind, const json_t *job,
                const json_t *attempt)
{
    static const char *const keys[] = { "task",    "index",     "attempt", "count",  "nodes",
                                        "outcome", "exit_code", "signal",  "message" };
    json_t *details = json_pack("{s:O, s:O}", "job", json_object_get(job, "id"), "user",
                                json_object_get(job, "user"));
    /* What an unfinished job has of these is left over from its attempts. */
    const json_t *subject = attempt ? attempt : strcmp(kind, "finished") == 0 ? job : NULL;
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++) {
        json_t *value = json_object_get(subject, keys[i]);
        if (value)
            json_object_set_nocheck(details, keys[i], value);
    }
    tq_server_tell(server, kind, details);
}

static bool lists_number(const json_t *list, int64_t number)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_integer_value(json_array_get(list, i)) == number)
            return true;
    return false;
}

static json_t *event_in(sqlite3_stmt *row, const struct tq_caller *caller)
{
    json_t *event =
        json_pack("{s:I, s:I, s:s}", "id", (json_int_t)tq_column_number(row, 0), "time_ms",
                  (json_int_t)tq_column_number(row, 1), "kind", tq_column_text(row, 2));
    json_object_update_new(event, tq_column_json(row, 4));
    if (!caller->is_operator && !tq_json_says(event, "user", caller->user))
        tq_hide_paths(event);
    return event;
}

int tq_op_events(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    const json_t *ids = json_object_get(request, "ids"), *kinds = json_object_get(request, "kinds");
    int64_t last = tq_last_event(server);
    int64_t next = tq_min(tq_json_get_number(request, "after", last), last);
    json_t *events = json_array();
    if (json_object_set_new(reply, "events", events) != 0)
        return tq_out_of_memory(&refusal->error);
    sqlite3_stmt *row =
        tq_store_query(server->store, "SELECT * FROM events WHERE id > ? ORDER BY id", "i", next);
    size_t effort = 0;
    bool is_full = false;
    while (!is_full && tq_store_next(server->store, row)) {
        next = tq_column_number(row, 0);
        if ((!kinds || tq_json_lists(kinds, tq_column_text(row, 2))) &&
            (!ids || lists_number(ids, tq_column_number(row, 3))))
            json_array_append_new(events, event_in(row, caller));
        effort += 1 + (json_array_size(ids) + json_array_size(kinds)) / 100;
        is_full = json_array_size(events) == TQ_PAGE_LENGTH || effort >= EVENTS_LOOKED_AT;
    }
    sqlite3_reset(row);
    tq_json_put_number(reply, "next", is_full ? next : last);
    tq_json_put_flag(reply, "has_more", is_full && next < last);
    return 0;
}
