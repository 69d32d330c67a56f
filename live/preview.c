#include "live/preview.h"

#include <stdlib.h>

#include "live/facts.h"
#include "live/forecast.h"
#include "live/node_terms.h"
#include "live/rejection.h"
#include "live/snapshot.h"

#define MOST_CPU_MS (2 * TQ_SECOND_MS)
/* Somebody waits for the answer, and wants the start more than the end. */
#define CPU_AFTER_START_MS 200

struct rehearsal {
    const json_t *request;
    struct tq_event event;
    struct tq_deployment *deployment; /* with the nodes that the job names */
    struct tq_sched *core;
    enum tq_reason last_drop; /* of the job; TQ_REASON_COUNT if there was none */
};

/* The id that a job would have got may since have gone to another. */
static uint64_t unused_id(const struct tq_state *state, uint64_t id)
{
    for (size_t i = 0; i < state->job_count; i++)
        id = state->jobs[i].id >= id ? state->jobs[i].id + 1 : id;
    for (size_t i = 0; i < state->flow_count; i++)
        id = state->flows[i].id >= id ? state->flows[i].id + 1 : id;
    return id;
}

static int restore(struct rehearsal *rehearsal, const struct tq_deployment *served,
                   const struct tq_state *state, struct tq_refusal *refusal)
{
    if (tq_event_needs_terms(&rehearsal->event, served, &refusal->error) < 0) {
        struct tq_offer offer = { &rehearsal->event, json_object_get(rehearsal->request, "job"),
                                  served, NULL };
        return tq_refuse_failed_step(&offer, refusal);
    }
    struct tq_deployment like = *served, *deployment = &like;
    json_t *terms = tq_list_node_terms(state, &rehearsal->event, NULL);
    rehearsal->core = tq_restore_with_terms(&deployment, terms, state, &refusal->error);
    json_decref(terms);
    if (!rehearsal->core)
        return -1;
    rehearsal->deployment = deployment;
    return 0;
}

static int offer(struct rehearsal *rehearsal, bool *is_over, struct tq_refusal *refusal)
{
    struct tq_decisions decisions;
    struct tq_offer offered = { &rehearsal->event, json_object_get(rehearsal->request, "job"),
                                rehearsal->deployment, rehearsal->core };
    if (tq_sched_step(rehearsal->core, &rehearsal->event, &decisions, &refusal->error) != 0)
        return tq_refuse_failed_step(&offered, refusal);
    for (size_t i = 0; i < decisions.count; i++) {
        const struct tq_decision *decision = &decisions.items[i];
        if (decision->job != rehearsal->event.job)
            continue;
        if (decision->kind == TQ_DECISION_DROP)
            rehearsal->last_drop = decision->reason;
        *is_over |= decision->kind == TQ_DECISION_FINISH;
    }
    return tq_refuse_if_rejected(&offered, &decisions, refusal);
}

static int change_hold(const struct rehearsal *rehearsal, enum tq_event_kind kind, int64_t until_ms,
                       struct tq_error *err)
{
    struct tq_decisions decisions;
    struct tq_event event = { kind, rehearsal->event.time_ms, rehearsal->event.job,
                              .until_ms = until_ms };
    return tq_sched_step(rehearsal->core, &event, &decisions, err);
}

static int hold_as_asked(const struct rehearsal *rehearsal, struct tq_error *err)
{
    int64_t until_ms = tq_json_get_number(rehearsal->request, "hold_until_ms", 0);
    if (tq_json_get_flag(rehearsal->request, "is_held"))
        return change_hold(rehearsal, TQ_EVENT_HOLD, 0, err);
    return until_ms > rehearsal->event.time_ms
               ? change_hold(rehearsal, TQ_EVENT_HOLD, until_ms, err)
               : 0;
}

static int put_cause(const struct rehearsal *rehearsal, const struct tq_state *state, json_t *reply,
                     struct tq_error *err)
{
    struct tq_waiting waiting = { 0 };
    int status = tq_explain_waiting(rehearsal->deployment->site, &rehearsal->deployment->policy,
                                    state, &waiting, err);
    for (size_t i = 0; status == 0 && i < waiting.count; i++) {
        const struct tq_why *why = &waiting.jobs[i];
        if (why->job == rehearsal->event.job) {
            tq_json_put_text(reply, "cause", tq_cause_key(why->cause));
            tq_json_put_text(reply, "held_by", tq_live_hold(why).text);
            break;
        }
    }
    free(waiting.jobs);
    return status;
}

static void put_refusal(json_t *reply, enum tq_reason reason)
{
    if (reason != TQ_REASON_COUNT)
        tq_json_put_text(reply, "refusal", tq_reason_text(reason));
}

static int put_times(const struct rehearsal *rehearsal, const struct tq_state *state, json_t *reply,
                     struct tq_error *err)
{
    const struct tq_forecast_subject subject = { .job = rehearsal->event.job };
    const struct tq_forecast_query query = { .subjects = &subject,
                                             .subject_count = 1,
                                             .most_cpu_ms = MOST_CPU_MS,
                                             .cpu_after_start_ms = CPU_AFTER_START_MS };
    struct tq_forecast forecast;
    int status = tq_forecast_run(rehearsal->deployment->site, &rehearsal->deployment->policy, state,
                                 &query, &forecast, err);
    const struct tq_job_forecast *job = status == 0 ? tq_forecast_of(&forecast, subject.job) : NULL;
    if (job && job->start_ms != TQ_NO_TIME) {
        tq_json_put_number(reply, "start_ms", job->start_ms);
        tq_json_put_number(reply, "end_ms", job->end_ms);
    } else if (job) {
        tq_json_put_flag(reply, "is_cut_short", forecast.is_cut_short);
        put_refusal(reply, job->refusal);
    }
    tq_forecast_free(&forecast);
    return status;
}

static int foresee(const struct rehearsal *rehearsal, json_t *reply, struct tq_error *err)
{
    struct tq_state *state = tq_sched_export(rehearsal->core, err);
    int status = state ? put_times(rehearsal, state, reply, err) : -1;
    if (status == 0 && tq_json_get_number(reply, "start_ms", TQ_NEVER_MS) > state->now_ms)
        status = put_cause(rehearsal, state, reply, err);
    tq_state_destroy(state);
    return status;
}

static int rehearse(struct rehearsal *rehearsal, json_t *reply, struct tq_refusal *refusal)
{
    bool is_over = false;
    /* The request tells of all the holds that stay. A filter may then add its own. */
    if (rehearsal->event.kind == TQ_EVENT_MODIFY &&
        change_hold(rehearsal, TQ_EVENT_RELEASE, 0, &refusal->error) != 0) {
        refusal->kind = TQ_REFUSED_WRONG_STATE;
        return -1;
    }
    if (offer(rehearsal, &is_over, refusal) != 0)
        return -1;
    tq_json_put_number(reply, "now_ms", rehearsal->event.time_ms);
    if (is_over) {
        put_refusal(reply, rehearsal->last_drop);
        return 0;
    }
    return hold_as_asked(rehearsal, &refusal->error) == 0
               ? foresee(rehearsal, reply, &refusal->error)
               : -1;
}

int tq_preview(const struct tq_deployment *deployment, const struct tq_state *state,
               json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    struct tq_arena arena = { 0 };
    struct rehearsal rehearsal = { .request = request, .last_drop = TQ_REASON_COUNT };
    struct tq_event *event = &rehearsal.event;
    int status =
        tq_event_from_json(json_object_get(request, "event"), &arena, event, &refusal->error);
    event->time_ms = tq_max(state->now_ms, tq_json_get_number(request, "now_ms", 0));
    if (event->kind == TQ_EVENT_SUBMIT)
        event->job = unused_id(state, event->job);
    if (status == 0)
        status = restore(&rehearsal, deployment, state, refusal);
    if (status == 0)
        status = rehearse(&rehearsal, reply, refusal);
    tq_sched_destroy(rehearsal.core);
    tq_deployment_destroy(rehearsal.deployment);
    tq_arena_free(&arena);
    return status;
}
