#include "live/server/job_view.h"

#include "config/job_after.h"
#include "live/blocking.h"
#include "live/node_facts.h"
#include "live/server/attempt_records.h"
#include "live/server/job_facts.h"

const char *tq_job_state(const struct tq_server *server, uint64_t id, bool is_held)
{
    const struct tq_begun_job *job = tq_work_job(server->work, id);
    if (!job || job->attempts.count == 0)
        return is_held ? "held" : "waiting";
    for (size_t i = 0; i < job->attempts.count; i++)
        if (!tq_attempt_is_suspended(job->attempts.items[i]->record))
            return "running";
    return "suspended";
}

static void put_open_dependencies(json_t *record, const struct tq_job_spec *spec)
{
    json_t *after = NULL;
    for (size_t i = 0; i < spec->after_count; i++) {
        if (spec->after[i].prospect != TQ_PROSPECT_OPEN)
            continue;
        if (!after)
            after = json_array();
        json_array_append_new(after,
                              json_pack("{s:s, s:I}", "kind", tq_after_name(spec->after[i].kind),
                                        "job", (json_int_t)spec->after[i].on));
    }
    json_object_set_new(record, "after", after);
}

static void put_standing(struct tq_server *server, const struct tq_job_row *row)
{
    struct tq_job_facts facts;
    int64_t now_ms = tq_server_now_ms(server);
    bool is_known = tq_job_facts_take(server, row->id, &facts);
    bool is_held = tq_flow_fact_is_held(facts.flow, now_ms);
    tq_json_put_text(row->record, "state", tq_job_state(server, row->id, is_held));
    if (!is_known)
        return;
    tq_json_put_flag(row->record, "is_ending", facts.progress.is_ending);
    if (facts.progress.hold_until_ms > now_ms)
        tq_json_put_number(row->record, "hold_until_ms", facts.progress.hold_until_ms);
    if (!is_held && !json_object_get(row->record, "eligible_ms"))
        tq_json_put_number(
            row->record, "eligible_ms",
            tq_max(facts.progress.eligible_ms, tq_json_get_number(row->record, "submit_ms", 0)));
    put_open_dependencies(row->record, facts.spec);
    tq_job_facts_free(&facts);
}

static void put_attempts(struct tq_server *server, const struct tq_begun_job *job, json_t *record)
{
    json_t *cores = json_object();
    for (size_t i = 0; i < job->attempts.count; i++) {
        const struct tq_underway *attempt = job->attempts.items[i];
        struct tq_use use;
        if (server->executor->measure(server->executor_self, attempt->id, &use, NULL))
            tq_add_use(record, &use);
        if (!json_object_get(attempt->record, "type"))
            tq_json_add(json_object_get(record, "instances"), "running", 1);
        tq_add_cores_by_node(cores, attempt->record);
        json_object_set(record, "message", json_object_get(attempt->record, "remark"));
        const json_t *held = json_object_get(attempt->record, "held");
        tq_json_add(record, "held_millicores",
                    tq_attempt_is_suspended(attempt->record)
                        ? 0
                        : tq_json_get_number(held, "millicores", 0));
    }
    tq_put_nodes(record, cores);
}

void tq_job_view(struct tq_server *server, struct tq_job_row *row)
{
    json_t *hold_cause = json_incref(json_object_get(row->own, "hold_cause"));
    json_object_del(row->record, "own");
    row->own = NULL;
    if (tq_job_is_finished(row)) {
        json_decref(hold_cause);
        return;
    }
    json_object_del(row->record, "message");
    json_object_set_new(row->record, "message", hold_cause);
    json_object_del(row->record, "exit_code");
    json_object_del(row->record, "signal");
    put_standing(server, row);
    const struct tq_begun_job *job = tq_work_job(server->work, row->id);
    if (job && job->attempts.count > 0)
        put_attempts(server, job, row->record);
}
