#include "live/snapshot.h"

#include <time.h>

#include "live/facts.h"

static int read_reply(struct tq_live_snapshot *snapshot, const struct tq_config_sources *layers,
                      struct tq_error *err)
{
    struct tq_state *state = &snapshot->state;
    snapshot->deployment =
        tq_deployment_create(json_object_get(snapshot->reply, "deployment"), layers, err);
    if (!snapshot->deployment || tq_state_from_json(json_object_get(snapshot->reply, "state"),
                                                    &snapshot->arena, state, err) != 0)
        return -1;
    state->now_ms = tq_max(state->now_ms, tq_json_get_number(snapshot->reply, "now_ms", 0));
    return 0;
}

int tq_live_snapshot_take(struct tq_live_snapshot *snapshot, struct tq_client *client,
                          struct tq_refusal *refusal)
{
    *snapshot = (struct tq_live_snapshot){
        .reply = tq_client_call(client, json_pack("{s:s}", "op", "state"), refusal)
    };
    return snapshot->reply ? read_reply(snapshot, NULL, &refusal->error) : -1;
}

int tq_live_snapshot_vary(struct tq_live_snapshot *varied, const struct tq_live_snapshot *served,
                          const struct tq_config_sources *layers, struct tq_error *err)
{
    *varied = (struct tq_live_snapshot){ .reply = json_incref(served->reply) };
    if (read_reply(varied, layers, err) != 0)
        return -1;
    varied->state.cycle.alarm_ms = 0;
    return tq_state_redeploy(&varied->state, served->deployment, varied->deployment, err);
}

void tq_live_snapshot_free(struct tq_live_snapshot *snapshot)
{
    json_decref(snapshot->reply);
    tq_deployment_destroy(snapshot->deployment);
    tq_arena_free(&snapshot->arena);
}

struct tq_phrase tq_live_hold_by(const struct tq_why *why, const char *job_ahead)
{
    char until[32];
    time_t seconds = tq_max(tq_why_until_ms(why), 0) / TQ_SECOND_MS;
    struct tm local;
    strftime(until, sizeof until, "%F %T", localtime_r(&seconds, &local));
    return tq_own_hold(why, job_ahead, until);
}

struct tq_phrase tq_live_hold(const struct tq_why *why)
{
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(id, (int64_t)why->job_ahead);
    return tq_live_hold_by(why, id);
}
