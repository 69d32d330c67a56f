#include "live/server/submit.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/server/decisions.h"
#include "live/server/events.h"
#include "live/server/holds.h"
#include "live/server/operations.h"
#include "live/server/people.h"
#include "live/server/terms.h"
#include "live/server/turn.h"
#include "live/server/upkeep.h"
#include "live/server/work.h"

static int check_caller(struct tq_server *server, const struct tq_caller *caller,
                        struct tq_refusal *refusal)
{
    int64_t most_jobs = tq_server_settings(server)->most_jobs_per_user;
    if (!server->is_shared && caller->uid != geteuid())
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "this is another user's personal server, which cannot run jobs as %s",
                         caller->user);
    if (tq_work_count_jobs(server->work, caller->uid, 0) >= most_jobs)
        return tq_refuse(refusal, TQ_REFUSED_TOO_MANY,
                         "%s already has %" PRId64 " unfinished jobs, as many as "
                         "server.max_jobs_per_user allows",
                         caller->user, most_jobs);
    return tq_upkeep_check_room(server, refusal);
}

static struct tq_job_row new_row(struct tq_server *server, const struct tq_caller *caller)
{
    int64_t last =
        tq_store_number(server->store, "SELECT seq FROM sqlite_sequence WHERE name = 'jobs'", "");
    struct tq_job_row row = { .id = (uint64_t)tq_max(last, 0) + 1, .uid = caller->uid };
    row.record = json_pack("{s:I, s:{s:I}}", "id", (json_int_t)row.id, "own", "gid",
                           (json_int_t)caller->gid);
    row.own = json_object_get(row.record, "own");
    tq_json_put_text(row.record, "user", caller->user);
    tq_json_put_text(row.record, "group", tq_person_of(server, caller->uid, caller->gid).group);
    return row;
}

static void accept_job(struct tq_server *server, struct tq_job_row *row,
                       const struct tq_application *application)
{
    tq_json_put_number(row->record, "submit_ms",
                       tq_server_now_ms(server) - application->submission.waited_ms);
    tq_json_put_number(row->record, "attempts", 0);
    tq_json_put_text(row->record, "holds", application->spec.is_held ? "u" : NULL);
    if (application->spec.hold_until_ms)
        tq_json_put_number(row->own, "hold_until_ms", application->spec.hold_until_ms);
    tq_store_terms(server, row, application);
    (void)tq_turn_had_memory(server, tq_work_count_jobs(server->work, row->uid, 1) > 0);
    tq_tell_of(server, "submitted", row->record, NULL);
}

static struct tq_event event_of(const struct tq_job_row *row,
                                const struct tq_application *application)
{
    return (struct tq_event){ .kind = TQ_EVENT_SUBMIT,
                              .job = row->id,
                              .submission = application->submission };
}

static int offer(struct tq_server *server, struct tq_job_row *row,
                 const struct tq_application *application, struct tq_refusal *refusal)
{
    struct tq_event event = event_of(row, application);
    struct tq_decisions decisions;
    int status = tq_turn_step(server, &event, &decisions, &refusal->error);
    struct tq_offer offered = tq_application_offer(application, server, &event);
    if (status != 0)
        return tq_refuse_failed_step(&offered, refusal);
    if ((status = tq_refuse_if_rejected(&offered, &decisions, refusal)) == 0)
        accept_job(server, row, application);
    tq_take_up_decisions(server, &decisions);
    return status;
}

/* Takes from the application the holds that are to be set only once it is accepted. */
static struct tq_own_holds put_off_holds(const struct tq_server *server,
                                         struct tq_application *application)
{
    struct tq_own_holds own = { application->spec.is_held, application->spec.hold_until_ms };
    if (!(own.is_held || own.until_ms) || !tq_filters_may_hold(server))
        return (struct tq_own_holds){ 0 };
    application->spec.is_held = false;
    application->spec.hold_until_ms = 0;
    return own;
}

static int offer_and_hold(struct tq_server *server, struct tq_job_row *row,
                          struct tq_application *application, struct tq_refusal *refusal)
{
    struct tq_own_holds own = put_off_holds(server, application);
    if (offer(server, row, application, refusal) != 0)
        return -1;
    return own.is_held || own.until_ms ? tq_set_own_holds(server, row->id, own, &refusal->error)
                                       : 0;
}

/* All that is judged before the core is asked. Free the application and the row either way. */
static int apply(struct tq_server *server, const struct tq_caller *caller, json_t *submission,
                 struct tq_job_origin origin, struct tq_job_row *row,
                 struct tq_application *application, json_t *reply, struct tq_refusal *refusal)
{
    if (!submission)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the request has no \"submission\"");
    if (!origin.is_vouched && check_caller(server, caller, refusal) != 0)
        return -1;
    *row = new_row(server, caller);
    tq_json_put_text(row->record, "slurm_job", origin.slurm_job);
    if (tq_application_make(application, server, row, submission, reply, refusal) != 0)
        return -1;
    application->submission.waited_ms = origin.waited_ms;
    application->submission.is_vouched = origin.is_vouched;
    if (!origin.is_vouched && tq_check_priority(server, caller, application, refusal) != 0)
        return -1;
    return tq_check_kill_delays(server, caller, application->job, refusal);
}

int tq_submit_job(struct tq_server *server, const struct tq_caller *caller, json_t *submission,
                  struct tq_job_origin origin, json_t *reply, struct tq_refusal *refusal)
{
    struct tq_job_row row = { 0 };
    struct tq_application application = { 0 };
    int status = apply(server, caller, submission, origin, &row, &application, reply, refusal);
    if (status == 0)
        status = offer_and_hold(server, &row, &application, refusal);
    if (row.record)
        tq_json_put_number(reply, "id", (int64_t)row.id);
    tq_application_free(&application);
    json_decref(row.record);
    return status;
}

int tq_op_submit(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    return tq_submit_job(server, caller, json_object_get(request, "submission"),
                         (struct tq_job_origin){ 0 }, reply, refusal);
}

static int rehearse_submission(struct tq_server *server, const struct tq_caller *caller,
                               json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    struct tq_job_row row = { 0 };
    struct tq_application application = { 0 };
    int status = apply(server, caller, json_object_get(request, "submission"),
                       (struct tq_job_origin){ 0 }, &row, &application, reply, refusal);
    if (status == 0) {
        tq_rehearse_own_holds(server, NULL, put_off_holds(server, &application), reply);
        struct tq_event event = event_of(&row, &application);
        tq_application_rehearse(&application, server, &event, reply);
    }
    tq_application_free(&application);
    json_decref(row.record);
    return status;
}

int tq_op_rehearse(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                   json_t *reply, struct tq_refusal *refusal)
{
    return (json_object_get(request, "id") ? tq_rehearse_modification : rehearse_submission)(
        server, caller, request, reply, refusal);
}
