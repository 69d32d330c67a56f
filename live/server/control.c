/* The operations that cancel, requeue and signal a job. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

#include "core/base/units.h"
#include "live/blocking.h"
#include "live/server/attempt_records.h"
#include "live/server/job_facts.h"
#include "live/server/operations.h"
#include "live/server/orders.h"
#include "live/server/submit.h"
#include "live/server/terms.h"
#include "live/server/turn.h"

/* Each takes a step of the core. */
#define MOST_STRETCHES 100

/* Some instances of one task, or else the whole job. */
struct members {
    bool are_all;
    uint32_t task;
    int64_t first_index, last_index;
};

/* What cannot be read is not taken as missing, which would make one member into all. */
static int read_members(const json_t *request, struct members *members, struct tq_error *err)
{
    json_t *member = json_object_get(request, "member");
    json_int_t task = 0, first = 0, last = 0;
    if (member && (json_unpack(member, "{s?I, s?I, s?I !}", "task", &task, "first", &first, "last",
                               &last) != 0 ||
                   task < 0 || first == TQ_NO_INDEX))
        return tq_bad_input(err, "a \"member\" has the whole numbers \"task\", from 0, "
                                 "\"first\" and \"last\"");
    if (!json_object_get(member, "first") && json_object_get(member, "last"))
        return tq_bad_input(err, "a \"member\" with \"last\" needs \"first\"");
    first = tq_json_get_number(member, "first", TQ_NO_INDEX);
    *members = (struct members){ !member, (uint32_t)tq_min(task, UINT32_MAX), first,
                                 tq_json_get_number(member, "last", first) };
    return 0;
}

static bool has_index(const struct members *members, int64_t index)
{
    return members->first_index == TQ_NO_INDEX ||
           (members->first_index <= index && index <= members->last_index);
}

static bool includes(const struct members *members, const struct tq_underway *attempt)
{
    return members->are_all ||
           (attempt->task == members->task &&
            has_index(members, tq_json_get_number(attempt->record, "index", TQ_NO_INDEX)));
}

static int cancel_members(struct tq_server *server, uint64_t id, const struct members *members,
                          struct tq_refusal *refusal)
{
    const struct tq_live_job *job = tq_work_submission(server, id, &refusal->error);
    if (!job)
        return -1;
    const struct tq_job_spec *spec = &job->structure.spec;
    int64_t count =
        members->task < spec->task_count ? tq_task_instance_count(&spec->tasks[members->task]) : 0;
    /* A step may finish the job, and so free what was read of it. */
    TQ_ARRAY(struct tq_event) events = { 0 };
    int status = 0;
    for (uint32_t i = 0; status == 0 && i < count; i++) {
        if (!has_index(members, tq_live_job_index(job, members->task, i)))
            continue;
        struct tq_event *last = events.count ? &events.items[events.count - 1] : NULL;
        if (last && last->instance + last->count == i)
            last->count++;
        else if (events.count == MOST_STRETCHES)
            status = tq_bad_input(&refusal->error,
                                  "those members lie in more than %d stretches of the array; "
                                  "cancel fewer at a time",
                                  MOST_STRETCHES);
        else if (!TQ_PUSH(events, (struct tq_event){ .kind = TQ_EVENT_CANCEL_INSTANCES,
                                                     .job = id,
                                                     .task = members->task,
                                                     .instance = i,
                                                     .count = 1 }))
            status = tq_out_of_memory(&refusal->error);
    }
    if (status == 0 && events.count == 0)
        status =
            tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "job %" PRIu64 " has no such member", id);
    for (size_t i = 0; status == 0 && i < events.count && tq_job_is_unfinished(server, id); i++)
        status = tq_server_step(server, &events.items[i], &refusal->error);
    free(events.items);
    return status;
}

/* A history must know whether a job that never started had been in the queue. */
static void note_eligibility(struct tq_server *server, json_t *record, uint64_t id)
{
    struct tq_job_facts facts;
    if (json_object_get(record, "eligible_ms") || !tq_job_facts_take(server, id, &facts))
        return;
    if (!tq_flow_fact_is_held(facts.flow, tq_server_now_ms(server)))
        tq_json_put_number(
            record, "eligible_ms",
            tq_max(facts.progress.eligible_ms, tq_json_get_number(record, "submit_ms", 0)));
    tq_job_facts_free(&facts);
}

int tq_cancel_for_cause(struct tq_server *server, struct tq_job_row *row, const char *cause,
                        struct tq_error *err)
{
    tq_json_put_text(row->own, "cancellation", cause);
    note_eligibility(server, row->record, row->id);
    tq_job_save(server, row);
    return tq_server_step(server, &(struct tq_event){ .kind = TQ_EVENT_CANCEL, .job = row->id },
                          err);
}

static int cancel_all(struct tq_server *server, const struct tq_caller *caller,
                      struct tq_job_row *row, struct tq_error *err)
{
    char cause[sizeof "cancelled by " + LOGIN_NAME_MAX];
    snprintf(cause, sizeof cause, "cancelled by %s", caller->user);
    tq_json_put_flag(row->own, "is_given_up", caller->uid == row->uid);
    return tq_cancel_for_cause(server, row, cause, err);
}

static void set_kill_delay(struct tq_server *server, uint64_t id, const struct members *members,
                           int64_t delay_ms)
{
    const struct tq_begun_job *job = tq_work_job(server->work, id);
    for (size_t i = 0; job && i < job->attempts.count; i++) {
        struct tq_underway *attempt = job->attempts.items[i];
        if (!includes(members, attempt) || !json_object_get(attempt->orders, "stop_ms"))
            continue;
        tq_json_put_number(attempt->orders, "kill_delay_ms", delay_ms);
        tq_attempt_save(server, attempt);
        tq_pass_on_orders(server, attempt);
    }
}

int tq_op_cancel(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    int64_t delay_ms = tq_json_get_number(request, "kill_delay_ms", 0);
    if (delay_ms < 0 || delay_ms > TQ_HOUR_MS)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                         "the delay before the kill may be at most an hour");
    struct members members;
    struct tq_job_row row;
    if (read_members(request, &members, &refusal->error) != 0 ||
        tq_check_kill_delay(server, caller, delay_ms, refusal) != 0 ||
        tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    int status = members.are_all ? cancel_all(server, caller, &row, &refusal->error)
                                 : cancel_members(server, row.id, &members, refusal);
    if (status == 0 && json_object_get(request, "kill_delay_ms"))
        set_kill_delay(server, row.id, &members, delay_ms);
    json_decref(row.record);
    return status;
}

static int refuse_as_not_running(uint64_t id, struct tq_refusal *refusal)
{
    return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE, "job %" PRIu64 " is not running", id);
}

int tq_op_requeue(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    struct tq_job_row row;
    if (tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    bool is_rerunnable = tq_json_get_flag(row.record, "is_rerunnable");
    json_decref(row.record);
    const struct tq_begun_job *job = tq_work_job(server->work, row.id);
    if (!job || job->attempts.count == 0)
        return refuse_as_not_running(row.id, refusal);
    if (!is_rerunnable)
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE, "job %" PRIu64 " is not rerunnable",
                         row.id);
    return tq_server_step(server, &(struct tq_event){ .kind = TQ_EVENT_REQUEUE, .job = row.id },
                          &refusal->error);
}

static void send_signal(struct tq_server *server, const struct tq_deed *deed)
{
    server->executor->signal(server->executor_self, deed->id, deed->signal);
}

int tq_op_signal(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    int64_t number = tq_json_get_number(request, "signal", SIGTERM);
    if (number < 0 || number > SIGRTMAX)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "there is no signal %" PRId64, number);
    struct members members;
    struct tq_job_row row;
    if (read_members(request, &members, &refusal->error) != 0 ||
        tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    json_decref(row.record);
    const struct tq_begun_job *job = tq_work_job(server->work, row.id);
    size_t count = 0;
    for (size_t i = 0; job && i < job->attempts.count; i++) {
        const struct tq_underway *attempt = job->attempts.items[i];
        /* A CONT must not wake what has given up its cores. */
        if (!includes(&members, attempt) || tq_attempt_is_suspended(attempt->record))
            continue;
        tq_turn_put_off(server, (struct tq_deed){
                                    .act = send_signal, .id = attempt->id, .signal = (int)number });
        count++;
    }
    return count ? 0 : refuse_as_not_running(row.id, refusal);
}
