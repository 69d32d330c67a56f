#include "live/maui/survey.h"

#include <stdlib.h>
#include <string.h>

#include "live/pbs/commands.h"

static const struct tq_maui_standing no_standing = { NULL, TQ_NO_TIME, TQ_NO_TIME, 0 };

int tq_maui_run(tq_maui_action *act, void *self)
{
    struct tq_maui_survey survey = { 0 };
    struct tq_refusal refusal = { 0 };
    bool has_failed =
        tq_pbs_contact_open(&survey.contact, &refusal) != 0 ||
        tq_live_snapshot_take(&survey.snapshot, survey.contact.client, &refusal) != 0 ||
        act(self, &survey, &refusal) != 0;
    fflush(stdout);
    if (has_failed)
        tq_pbs_say("%s", refusal.error.cause);
    free(survey.waiting.jobs);
    free(survey.standings.items);
    tq_table_free(&survey.by_id);
    tq_live_snapshot_free(&survey.snapshot);
    tq_pbs_contact_close(&survey.contact);
    if (!has_failed)
        return 0;
    return refusal.kind == TQ_REFUSED_BAD_REQUEST && refusal.error.kind == TQ_ERROR_INPUT
               ? TQ_PBS_EXIT_BAD_USAGE
               : TQ_PBS_EXIT_FAILURE;
}

static int64_t left_of(int64_t limit_ms, int64_t ran_ms)
{
    return limit_ms == TQ_UNLIMITED_MS ? limit_ms : limit_ms - ran_ms;
}

static struct tq_maui_standing stand_plain(const struct tq_job_fact *job, int64_t now_ms)
{
    struct tq_maui_standing standing = no_standing;
    standing.passed_over = job->passed_over;
    if (job->is_running)
        standing.left_ms = left_of(job->limit_ms, now_ms - job->start_ms);
    else
        standing.promised_ms = job->start_ms;
    return standing;
}

static struct tq_maui_standing stand_flow(const struct tq_flow_fact *flow, int64_t now_ms)
{
    struct tq_maui_standing standing = no_standing;
    for (size_t i = 0; i < flow->instance_count; i++) {
        const struct tq_instance_fact *instance = &flow->instances[i];
        if (instance->progress.phase >= TQ_PHASE_RUNNING)
            standing.left_ms = tq_max(
                standing.left_ms,
                left_of(instance->seat.limit_ms,
                        instance->progress.is_suspended ? 0 : now_ms - instance->seat.start_ms));
    }
    if (flow->head_count > 0) {
        standing.promised_ms = flow->heads->seat.start_ms;
        standing.passed_over = flow->heads->passed_over;
    }
    return standing;
}

static bool add_standing(struct tq_maui_survey *survey, uint64_t id,
                         struct tq_maui_standing standing)
{
    return TQ_PUSH(survey->standings, standing) &&
           tq_table_add(&survey->by_id, id, survey->standings.count);
}

int tq_maui_explain(struct tq_maui_survey *survey, struct tq_error *err)
{
    const struct tq_deployment *deployment = survey->snapshot.deployment;
    const struct tq_state *state = &survey->snapshot.state;
    if (tq_explain_waiting(deployment->site, &deployment->policy, state, &survey->waiting, err) !=
        0)
        return -1;
    for (size_t i = 0; i < state->job_count; i++)
        if (!add_standing(survey, state->jobs[i].id, stand_plain(&state->jobs[i], state->now_ms)))
            return tq_out_of_memory(err);
    for (size_t i = 0; i < state->flow_count; i++)
        if (!add_standing(survey, state->flows[i].id, stand_flow(&state->flows[i], state->now_ms)))
            return tq_out_of_memory(err);
    for (size_t i = survey->waiting.count; i-- > 0;) {
        const struct tq_why *why = &survey->waiting.jobs[i];
        survey->standings.items[tq_table_get(&survey->by_id, why->job) - 1].why = why;
    }
    return 0;
}

struct tq_maui_standing tq_maui_standing_of(const struct tq_maui_survey *survey, int64_t job)
{
    size_t found = tq_table_get(&survey->by_id, (uint64_t)job);
    return found ? survey->standings.items[found - 1] : no_standing;
}

json_t *tq_maui_find_job(struct tq_maui_survey *survey, const char *text, struct tq_pbs_id *id,
                         struct tq_refusal *refusal)
{
    struct tq_refusal cause = { 0 };
    json_t *job = tq_pbs_find_job(&survey->contact, text, id, &cause);
    if (!job)
        (void)tq_refuse(refusal, cause.kind, "cannot locate job '%.64s': %.400s", text,
                        cause.error.cause);
    return job;
}

json_t *tq_maui_nodes(struct tq_maui_survey *survey, struct tq_refusal *refusal)
{
    return tq_client_gather(survey->contact.client, json_pack("{s:s}", "op", "nodes"), "nodes",
                            refusal);
}

bool tq_maui_is_up(const json_t *node)
{
    return strcmp(tq_json_get_text(node, "health", "up"), "down") != 0 &&
           strcmp(tq_json_get_text(node, "power", "on"), "on") == 0;
}

const char *tq_maui_state(const json_t *job, const struct tq_why *why)
{
    const char *state = tq_json_get_text(job, "state", ""),
               *holds = tq_json_get_text(job, "holds", "");
    if (strcmp(state, "finished") == 0)
        return tq_json_says(job, "outcome", "cancelled") ? "Removed" : "Completed";
    if (strcmp(state, "running") == 0)
        return "Running";
    if (strcmp(state, "suspended") == 0)
        return "Suspended";
    if (strcmp(state, "held") == 0)
        return strpbrk(holds, "os") ? "SystemHold" : *holds ? "UserHold" : "Hold";
    return why && (why->cause == TQ_CAUSE_NODES_DOWN || why->cause == TQ_CAUSE_FILTER) ? "Deferred"
                                                                                       : "Idle";
}
