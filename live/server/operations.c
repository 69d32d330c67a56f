#include "live/server/operations.h"

#include <string.h>

#include "core/base/array.h"
#include "live/server/people.h"
#include "live/server/turn.h"

enum {
    CHANGES = 1,
    NEEDS_OPERATOR = 2,
    SIGNALS = 4,
};

/* Those on one job see for themselves that the caller owns it. */
static const struct operation {
    const char *name;
    tq_operation *run;
    unsigned traits;
} operations[] = {
    { "submit", tq_op_submit, CHANGES },
    { "jobs", tq_op_jobs, 0 },
    { "job", tq_op_job, 0 },
    { "events", tq_op_events, 0 },
    { "info", tq_op_info, 0 },
    { "counts", tq_op_counts, 0 },
    { "attempts", tq_op_attempts, 0 },
    { "cancel", tq_op_cancel, CHANGES },
    { "hold", tq_op_hold, CHANGES },
    { "release", tq_op_release, CHANGES },
    { "requeue", tq_op_requeue, CHANGES },
    { "signal", tq_op_signal, SIGNALS },
    { "modify", tq_op_modify, CHANGES },
    { "rehearse", tq_op_rehearse, 0 },
    { "site", tq_op_site, 0 },
    { "nodes", tq_op_nodes, 0 },
    { "state", tq_op_state, 0 },
    { "bearer", tq_op_bearer, 0 },
    { "sign-in", tq_op_sign_in, CHANGES },
    { "sign-out", tq_op_sign_out, CHANGES },
    { "set-nodes", tq_op_set_nodes, CHANGES | NEEDS_OPERATOR },
    { "reserve", tq_op_reserve, CHANGES | NEEDS_OPERATOR },
    { "reload", tq_op_reload, CHANGES | NEEDS_OPERATOR },
    { "journal", tq_op_journal, NEEDS_OPERATOR },
};

/* The keys that mean the same in every operation. One of another type is never taken as missing,
 * which could make a request on one member into one on the whole job. */
static const struct {
    const char *key, *expected;
    json_type type;
} common_keys[] = {
    { "id", "a whole number", JSON_INTEGER },
    { "job", "a whole number", JSON_INTEGER },
    { "signal", "a whole number", JSON_INTEGER },
    { "until_ms", "a whole number", JSON_INTEGER },
    { "kill_delay_ms", "a whole number", JSON_INTEGER },
    { "finished_since_ms", "a whole number", JSON_INTEGER },
    { "after", "a whole number", JSON_INTEGER },
    { "before", "a whole number", JSON_INTEGER },
    { "latest", "a whole number", JSON_INTEGER },
    { "most_tasks", "a whole number", JSON_INTEGER },
    { "task", "a whole number", JSON_INTEGER },
    { "for_ms", "a whole number", JSON_INTEGER },
    { "uid", "a whole number", JSON_INTEGER },
    { "token", "a text", JSON_STRING },
    { "name", "a text", JSON_STRING },
    { "holds", "a text", JSON_STRING },
    { "ids", "a list", JSON_ARRAY },
    { "users", "a list", JSON_ARRAY },
    { "queues", "a list", JSON_ARRAY },
    { "states", "a list", JSON_ARRAY },
    { "kinds", "a list", JSON_ARRAY },
    { "member", "a map", JSON_OBJECT },
    { "submission", "a map", JSON_OBJECT },
};

static int check_types(const json_t *request, struct tq_refusal *refusal)
{
    for (size_t i = 0; i < TQ_COUNT_OF(common_keys); i++) {
        const json_t *value = json_object_get(request, common_keys[i].key);
        if (value && json_typeof(value) != common_keys[i].type)
            return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"%s\" must be %s",
                             common_keys[i].key, common_keys[i].expected);
    }
    return 0;
}

/* NULL if there is none. */
static const struct operation *operation_of(const json_t *request)
{
    for (size_t i = 0; i < TQ_COUNT_OF(operations); i++)
        if (tq_json_says(request, "op", operations[i].name))
            return &operations[i];
    return NULL;
}

bool tq_request_only_looks(const json_t *request)
{
    const struct operation *operation = operation_of(request);
    return operation && !(operation->traits & (CHANGES | SIGNALS));
}

static int carry_out(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                     json_t *reply, struct tq_refusal *refusal)
{
    const struct operation *operation = operation_of(request);
    if (!operation)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "this server has no operation \"%.64s\"",
                         tq_json_get_text(request, "op", ""));
    if ((operation->traits & NEEDS_OPERATOR) && !caller->is_operator)
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "only an operator may do that, and %s is none", caller->user);
    if ((operation->traits & CHANGES) && tq_turn_stall(server))
        return tq_refuse(refusal, TQ_REFUSED_UNAVAILABLE, "%.500s", tq_turn_stall(server));
    if (check_types(request, refusal) != 0)
        return -1;
    int status = operation->run(server, caller, request, reply, refusal);
    /* A row that could not be read is no job that is unknown. */
    return tq_request_only_looks(request) && tq_store_check(server->store, &refusal->error) != 0
               ? -1
               : status;
}

json_t *tq_operate(struct tq_server *server, uid_t uid, gid_t gid, json_t *request)
{
    struct tq_caller caller = tq_caller_of(server, uid, gid);
    char user[LOGIN_NAME_MAX];
    snprintf(user, sizeof user, "%s", caller.user);
    caller.user = user;
    struct tq_refusal refusal = { 0 };
    json_t *reply = json_pack("{s:b}", "ok", true);
    if (carry_out(server, &caller, request, reply, &refusal) == 0)
        return reply;
    json_decref(reply);
    return tq_refusal_to_reply(&refusal);
}
