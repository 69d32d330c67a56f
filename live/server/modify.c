#include <inttypes.h>

#include "core/base/units.h"
#include "live/job_field.h"
#include "live/server/decisions.h"
#include "live/server/events.h"
#include "live/server/holds.h"
#include "live/server/job_facts.h"
#include "live/server/operations.h"
#include "live/server/submit.h"
#include "live/server/terms.h"
#include "live/server/turn.h"
#include "live/server/upkeep.h"
#include "live/server/work.h"

static bool changes(const json_t *request, const char *key)
{
    return json_object_get(json_object_get(request, "changes"), key) != NULL;
}

static int64_t or_unlimited(int64_t limit_ms)
{
    return limit_ms ? limit_ms : TQ_UNLIMITED_MS;
}

/* Backfill started it on the promise of its limit. */
static bool lengthens_what_runs(struct tq_server *server, uint64_t id,
                                const struct tq_job_spec *spec)
{
    const struct tq_begun_job *begun = tq_work_job(server->work, id);
    struct tq_error err;
    const struct tq_live_job *former =
        begun && begun->attempts.count ? tq_work_submission(server, id, &err) : NULL;
    if (!former)
        return false;
    const struct tq_job_spec *before = &former->structure.spec;
    bool is_longer = or_unlimited(spec->limit_ms) > or_unlimited(before->limit_ms);
    for (size_t i = 0; i < begun->attempts.count; i++) {
        const struct tq_underway *attempt = begun->attempts.items[i];
        if (attempt->task >= spec->task_count)
            continue;
        int64_t limit_ms = spec->tasks[attempt->task].limit_ms;
        is_longer |= limit_ms != before->tasks[attempt->task].limit_ms &&
                     limit_ms > tq_json_get_number(attempt->record, "limit_ms", TQ_UNLIMITED_MS);
    }
    return is_longer;
}

static int check_privilege(struct tq_server *server, const struct tq_caller *caller,
                           const json_t *request, const struct tq_job_row *row,
                           const struct tq_application *application, struct tq_refusal *refusal)
{
    if (!caller->is_operator && lengthens_what_runs(server, row->id, &application->spec)) {
        (void)tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                        "job %" PRIu64 " is running, so only an operator may raise its limit",
                        row->id);
        refusal->field = tq_field_at(0, "limit");
        return -1;
    }
    /* What an operator gave stands, while it is left where it is. */
    bool changes_tasks = changes(request, "tasks") || json_object_get(request, "add_tasks");
    if ((changes_tasks || changes(request, "kill_delay")) &&
        tq_check_kill_delays(server, caller, application->job, refusal) != 0)
        return -1;
    bool could_pass_a_cap = changes_tasks || changes(request, "priority") ||
                            changes(request, "queue") || changes(request, "template");
    return could_pass_a_cap ? tq_check_priority(server, caller, application, refusal) : 0;
}

/* What runs has its resources, its files and its environment already. */
static void warn_of_later_effect(const struct tq_server *server, json_t *request, uint64_t id,
                                 json_t *reply)
{
    static const char *const immediate[] = { "name",      "priority",  "limit",       "retries",
                                             "hold",      "mail_on",   "mail_to",     "hold_until",
                                             "max_cores", "max_nodes", "max_running", "tasks" };
    const struct tq_begun_job *begun = tq_work_job(server->work, id);
    size_t count = json_object_size(json_object_get(request, "changes")) +
                   json_object_size(json_object_get(request, "environment"));
    for (size_t i = 0; i < TQ_COUNT_OF(immediate); i++)
        count -= changes(request, immediate[i]);
    if (count > 0 && begun && begun->attempts.count > 0)
        json_array_append_new(json_object_get(reply, "warnings"),
                              json_sprintf("what runs of job %" PRIu64 " goes on as it began; the "
                                           "change is for later attempts",
                                           id));
}

static bool has_begun(const struct tq_job_row *row)
{
    return tq_json_get_number(row->record, "attempts", 0) > 0;
}

static bool comes_too_late(const json_t *request, const struct tq_job_row *row)
{
    static const char *const fixed_once_begun[] = { "queue",      "account",  "qos",
                                                    "rerunnable", "after",    "sweep",
                                                    "template",   "location", "preemptible" };
    for (size_t i = 0; has_begun(row) && i < TQ_COUNT_OF(fixed_once_begun); i++)
        if (changes(request, fixed_once_begun[i]))
            return true;
    return false;
}

/* Holds are changed apart, since the submission does not know of later ones. The event points to
 * `spec`. */
static struct tq_event event_of(const struct tq_job_row *row,
                                const struct tq_application *application, struct tq_job_spec *spec)
{
    *spec = application->spec;
    spec->is_held = false;
    spec->hold_until_ms = 0;
    struct tq_event event = { .kind = TQ_EVENT_MODIFY,
                              .job = row->id,
                              .submission = application->submission };
    event.submission.spec = spec;
    return event;
}

static int offer(struct tq_server *server, const json_t *request, struct tq_job_row *row,
                 const struct tq_application *application, struct tq_refusal *refusal)
{
    struct tq_job_spec spec;
    struct tq_event event = event_of(row, application, &spec);
    struct tq_decisions decisions;
    if (tq_turn_step(server, &event, &decisions, &refusal->error) != 0) {
        struct tq_offer offered = tq_application_offer(application, server, &event);
        (void)tq_refuse_failed_step(&offered, refusal);
        if (refusal->kind == TQ_REFUSED_REJECTED && comes_too_late(request, row))
            refusal->kind = TQ_REFUSED_WRONG_STATE;
        return -1;
    }
    tq_store_terms(server, row, application);
    tq_work_forget_submission(server->work, row->id);
    tq_tell_of(server, "modified", row->record, NULL);
    tq_take_up_decisions(server, &decisions);
    return 0;
}

static struct tq_own_holds as_changed(struct tq_own_holds own, const json_t *request,
                                      const struct tq_application *application)
{
    if (changes(request, "hold"))
        own.is_held = application->spec.is_held;
    if (changes(request, "hold_until"))
        own.until_ms = application->spec.hold_until_ms;
    return own;
}

static int offer_and_hold(struct tq_server *server, const json_t *request, struct tq_job_row *row,
                          const struct tq_application *application, struct tq_refusal *refusal)
{
    struct tq_own_holds own = tq_own_holds_of(row);
    if (tq_filters_may_hold(server) &&
        tq_change_own_holds(server, row, (struct tq_own_holds){ 0 }, &refusal->error) != 0)
        return -1;
    int status = offer(server, request, row, application, refusal);
    if (status == 0)
        own = as_changed(own, request, application);
    return tq_set_own_holds(server, row->id, own, &refusal->error) == 0 ? status : -1;
}

static int rehearse(struct tq_server *server, const json_t *request, const struct tq_job_row *row,
                    const struct tq_application *application, json_t *reply)
{
    struct tq_job_spec spec;
    struct tq_event event = event_of(row, application, &spec);
    tq_rehearse_own_holds(server, row, as_changed(tq_own_holds_of(row), request, application),
                          reply);
    tq_application_rehearse(application, server, &event, reply);
    return 0;
}

static int check_not_begun(const json_t *request, const struct tq_job_row *row,
                           struct tq_refusal *refusal)
{
    return tq_json_get_flag(request, "unless_begun") && has_begun(row)
               ? tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                           "job %" PRIu64 " has begun, so its tasks cannot be replaced; cancel "
                           "it and submit a copy",
                           row->id)
               : 0;
}

static int modify(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  bool is_rehearsal, json_t *reply, struct tq_refusal *refusal)
{
    struct tq_job_row row;
    if (tq_upkeep_check_room(server, refusal) != 0 ||
        tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    struct tq_application application = { .keeps_dependencies = !changes(request, "after") };
    json_t *former = tq_stored_submission(server, row.id);
    json_t *submission = tq_submission_modified(former, request, &refusal->error);
    bool is_done =
        submission && check_not_begun(request, &row, refusal) == 0 &&
        tq_application_make(&application, server, &row, submission, reply, refusal) == 0 &&
        check_privilege(server, caller, request, &row, &application, refusal) == 0 &&
        (is_rehearsal ? rehearse(server, request, &row, &application, reply)
                      : offer_and_hold(server, request, &row, &application, refusal)) == 0;
    warn_of_later_effect(server, request, row.id, reply);
    tq_application_free(&application);
    json_decref(submission);
    json_decref(former);
    json_decref(row.record);
    return is_done ? 0 : -1;
}

int tq_modify_job(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    return modify(server, caller, request, false, reply, refusal);
}

/* Slurm runs a job that was sent to it as it has it, so only what orders the queue can change. */
static int check_adopted(const struct tq_server *server, json_t *request,
                         struct tq_refusal *refusal)
{
    static const char *const keys[] = { "name", "priority", "limit", "hold", "hold_until" };
    size_t count = json_object_size(json_object_get(request, "changes")) +
                   json_object_size(json_object_get(request, "environment")) +
                   json_array_size(json_object_get(request, "add_tasks"));
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        count -= changes(request, keys[i]);
    struct tq_job_row row;
    if (!count || !tq_job_load(server, (uint64_t)tq_json_get_number(request, "id", 0), &row))
        return 0;
    const char *id = tq_json_get_text(row.record, "slurm_job", NULL);
    int status = id ? tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                                "job %" PRIu64 " was sent to Slurm, so only its name, priority, "
                                "limit and holds change here; use `scontrol update JobId=%s`",
                                row.id, id)
                    : 0;
    json_decref(row.record);
    return status;
}

int tq_op_modify(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    return check_adopted(server, request, refusal) == 0
               ? tq_modify_job(server, caller, request, reply, refusal)
               : -1;
}

/* A new request to `modify`, or NULL. */
static json_t *as_modification(const struct tq_server *server, const struct tq_caller *caller,
                               const json_t *request, struct tq_refusal *refusal)
{
    struct tq_job_row row;
    if (tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return NULL;
    json_t *former = tq_stored_submission(server, row.id);
    json_t *job = json_object_get(json_object_get(request, "submission"), "job"), *keys = NULL;
    if (json_is_object(job))
        keys = tq_job_changes(json_object_get(former, "job"), job, &refusal->error);
    else
        (void)tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "a submission needs a job, as a map");
    json_decref(former);
    json_decref(row.record);
    return json_pack("{s:I, s:o, s:b}", "id", (json_int_t)row.id, "changes", keys, "unless_begun",
                     true);
}

int tq_rehearse_modification(struct tq_server *server, const struct tq_caller *caller,
                             json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    json_t *asked = as_modification(server, caller, request, refusal);
    int status = asked && check_adopted(server, asked, refusal) == 0
                     ? modify(server, caller, asked, true, reply, refusal)
                     : -1;
    json_decref(asked);
    return status;
}
