#include "live/server/endings.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/units.h"
#include "live/server/attempt_records.h"
#include "live/server/decisions.h"
#include "live/server/events.h"
#include "live/server/holds.h"
#include "live/server/job_facts.h"
#include "live/server/mail.h"
#include "live/server/turn.h"

static enum tq_outcome outcome_of(const struct tq_underway *attempt, const struct tq_ending *ending)
{
    enum tq_outcome of_stop = tq_json_get_outcome(attempt->orders, "stop_outcome");
    return ending->outcome == TQ_OUTCOME_CANCELLED && of_stop != TQ_OUTCOME_UNKNOWN
               ? of_stop
               : ending->outcome;
}

static void close_record(json_t *record, const struct tq_ending *ending, enum tq_outcome outcome,
                         int64_t now_ms)
{
    int64_t end_ms = tq_max(now_ms - ending->ago_ms, tq_json_get_number(record, "start_ms", 0));
    if (tq_attempt_is_suspended(record))
        tq_json_add(record, "suspended_ms",
                    tq_max(end_ms - tq_json_get_number(record, "suspended_since_ms", 0), 0));
    json_object_del(record, "suspended_since_ms");
    json_object_del(record, "remark");
    tq_json_put_text(record, "state", "finished");
    tq_json_put_number(record, "end_ms", end_ms);
    tq_json_put_number(record, "freed_ms", now_ms > end_ms ? now_ms : TQ_NO_TIME);
    tq_json_put_text(record, "outcome", tq_outcome_name(outcome));
    if (outcome == TQ_OUTCOME_COMPLETED)
        json_object_del(record, "message");
    if (outcome == ending->outcome || !json_object_get(record, "message"))
        tq_json_put_text(record, "message", ending->message);
    tq_json_put_number(record, "exit_code",
                       ending->exit_code >= 0 ? ending->exit_code : TQ_NO_TIME);
    tq_json_put_number(record, "signal", ending->signal ? ending->signal : TQ_NO_TIME);
    tq_add_use(record, &ending->use);
}

static bool is_dropped(const struct tq_decisions *decisions, const struct tq_event *end)
{
    for (size_t i = 0; i < decisions->count; i++) {
        const struct tq_decision *drop = &decisions->items[i];
        if (drop->kind == TQ_DECISION_DROP && drop->job == end->job && drop->task == end->task &&
            end->instance - drop->instance < drop->count)
            return true;
    }
    return false;
}

static void add_to_job(struct tq_server *server, struct tq_job_row *job, const json_t *record,
                       const struct tq_event *end)
{
    static const char *const verdict[] = { "exit_code", "signal", "message" };
    bool has_completed = end->outcome == TQ_OUTCOME_COMPLETED;
    bool is_ordinary = !json_object_get(record, "type");
    bool is_final = tq_json_get_flag(record, "is_final");
    if (!tq_json_get_flag(job->own, "has_failed") && (is_ordinary || !has_completed))
        for (size_t i = 0; i < TQ_COUNT_OF(verdict); i++)
            tq_json_copy_key(job->record, record, verdict[i]);
    tq_json_put_flag(job->own, "has_failed", is_ordinary && is_final && !has_completed);
    if (is_ordinary && is_final)
        tq_job_count_ends(server, job, end->task, has_completed, 1);
}

static void forget_attempt(struct tq_server *server, const struct tq_deed *deed)
{
    server->executor->forget(server->executor_self, deed->id);
}

void tq_take_up_ending(struct tq_server *server, const struct tq_ending *ending)
{
    struct tq_underway *attempt = tq_work_attempt(server->work, ending->attempt);
    if (!attempt || tq_turn_stall(server))
        return;
    struct tq_event end = { .kind = TQ_EVENT_END,
                            .job = attempt->job->id,
                            .task = attempt->task,
                            .instance = attempt->instance,
                            .outcome = outcome_of(attempt, ending) };
    struct tq_decisions decisions = { 0 };
    struct tq_error err;
    if (tq_turn_step(server, &end, &decisions, &err) != 0)
        tq_server_notice(server, "the core refuses the end of attempt %" PRIu64 ": %s", attempt->id,
                         err.cause);
    json_t *record = attempt->record;
    close_record(record, ending, end.outcome, tq_server_now_ms(server));
    tq_json_put_flag(record, "is_final",
                     end.outcome == TQ_OUTCOME_COMPLETED ||
                         (!is_dropped(&decisions, &end) &&
                          !tq_instance_waits_again(server, end.job, end.task, end.instance)));
    tq_attempt_save_ended(server, record, ending->samples);
    struct tq_job_row job;
    if (tq_job_load(server, end.job, &job)) {
        add_to_job(server, &job, record, &end);
        tq_add_use(job.record, &ending->use);
        tq_job_save(server, &job);
        tq_tell_of(server, "ended", job.record, record);
        json_decref(job.record);
    }
    tq_turn_put_off(server, (struct tq_deed){ .act = forget_attempt, .id = attempt->id });
    tq_work_remove(server->work, attempt);
    tq_take_up_decisions(server, &decisions);
    if (ending->holds_job)
        tq_hold_for_cause(server, end.job, ending->message);
}

static const char *cause_of(const struct tq_decision *decision)
{
    return decision->message ? decision->message : tq_reason_text(decision->reason);
}

void tq_take_up_drop(struct tq_server *server, struct tq_job_row *job,
                     const struct tq_decision *drop)
{
    json_t *record = tq_new_attempt(server, job, drop);
    tq_json_put_number(record, "count", drop->count);
    tq_json_put_text(record, "outcome", tq_outcome_name(TQ_OUTCOME_CANCELLED));
    tq_json_put_text(record, "message", cause_of(drop));
    tq_json_put_flag(record, "is_final", true);
    tq_attempt_save_ended(server, record, NULL);
    if (!json_object_get(record, "type"))
        tq_job_count_ends(server, job, drop->task, false, drop->count);
    if (!tq_json_get_flag(job->own, "has_failed"))
        tq_json_put_text(job->own, "drop_cause", cause_of(drop));
    tq_tell_of(server, "dropped", job->record, record);
    json_decref(record);
}

static void close_job(struct tq_server *server, const struct tq_deed *deed)
{
    server->executor->close_job(server->executor_self, deed->id);
}

void tq_take_up_finish(struct tq_server *server, struct tq_job_row *job,
                       const struct tq_decision *finish)
{
    bool is_rejected = finish->kind == TQ_DECISION_REJECT;
    enum tq_outcome outcome = is_rejected ? TQ_OUTCOME_REJECTED : finish->outcome;
    json_t *record = job->record, *instances = json_object_get(record, "instances");
    tq_json_put_text(record, "state", "finished");
    tq_json_put_text(record, "outcome", tq_outcome_name(outcome));
    tq_json_put_number(record, "end_ms", tq_server_now_ms(server));
    json_object_del(record, "holds");
    if (outcome == TQ_OUTCOME_COMPLETED)
        json_object_del(record, "message");
    else if (is_rejected)
        tq_json_put_text(record, "message", cause_of(finish));
    else if (outcome == TQ_OUTCOME_CANCELLED && json_object_get(job->own, "cancellation"))
        json_object_set(record, "message", json_object_get(job->own, "cancellation"));
    else if (!tq_json_get_flag(job->own, "has_failed"))
        json_object_set(record, "message", json_object_get(job->own, "drop_cause"));
    tq_json_put_number(instances, "failed",
                       tq_json_get_number(instances, "total", 0) -
                           tq_json_get_number(instances, "completed", 0));
    tq_tell_of(server, "finished", record, NULL);
    tq_mail_of_end(server, job, outcome);
    if (json_object_get(record, "start_ms"))
        tq_turn_put_off(server, (struct tq_deed){ .act = close_job, .id = job->id });
    (void)tq_work_count_jobs(server->work, job->uid, -1);
    tq_work_remove_job(server->work, job->id);
}
