#include "live/server/executors.h"

#include "live/server/adoption.h"
#include "live/server/attempt_records.h"
#include "live/server/endings.h"
#include "live/server/job_facts.h"
#include "live/server/node_orders.h"
#include "live/server/orders.h"
#include "live/server/turn.h"

static const struct tq_executor *const executors[] = {
    [TQ_EXECUTOR_LOCAL] = &tq_local_executor, [TQ_EXECUTOR_SLURM] = &tq_slurm_executor
};

static void on_ended(void *self, const struct tq_ending *ending)
{
    tq_take_up_ending(self, ending);
}

static void tell_that_it_is_kept(struct tq_server *server, const struct tq_deed *deed)
{
    if (tq_work_attempt(server->work, deed->id))
        server->executor->kept(server->executor_self, deed->id,
                               (int)json_integer_value(deed->details));
}

static void keep(void *self, uint64_t id, const json_t *note, int revision)
{
    struct tq_server *server = self;
    struct tq_underway *attempt = tq_work_attempt(server->work, id);
    if (!attempt || tq_turn_stall(server) ||
        !tq_turn_had_memory(
            server, json_object_set_new(attempt->orders, "note", json_deep_copy(note)) == 0))
        return;
    tq_json_copy_key(attempt->record, note, "slurm_id");
    tq_json_copy_key(attempt->record, note, "remark");
    tq_attempt_save(server, attempt);
    tq_turn_put_off(server, (struct tq_deed){ .act = tell_that_it_is_kept,
                                              .id = id,
                                              .details = json_integer(revision) });
}

static const json_t *recall(void *self, uint64_t id)
{
    const struct tq_underway *attempt = tq_work_attempt(((struct tq_server *)self)->work, id);
    return attempt ? json_object_get(attempt->orders, "note") : NULL;
}

static int describe(void *self, uint64_t id, struct tq_launch *launch, struct tq_arena *arena,
                    struct tq_error *err)
{
    struct tq_server *server = self;
    const struct tq_underway *attempt = tq_work_attempt(server->work, id);
    return attempt ? tq_compose_attempt(server, attempt, launch, arena, err)
                   : tq_failure(err, "the attempt has ended");
}

static bool waits_again(void *self, uint64_t id, enum tq_outcome outcome)
{
    struct tq_server *server = self;
    const struct tq_underway *attempt = tq_work_attempt(server->work, id);
    struct tq_error err;
    const struct tq_live_job *job =
        attempt ? tq_work_submission(server, attempt->job->id, &err) : NULL;
    if (!job || job->structure.spec.tasks[attempt->task].is_not_rerunnable)
        return false;
    if (json_object_get(attempt->orders, "stop_ms"))
        outcome = tq_json_get_outcome(attempt->orders, "stop_outcome");
    return (outcome == TQ_OUTCOME_PREEMPTED || outcome == TQ_OUTCOME_NODE_FAILED) &&
           !tq_instance_is_stopped_for_good(server, attempt->job->id, attempt->task,
                                            attempt->instance);
}

int tq_choose_executor(struct tq_server *server, enum tq_executor_kind kind, struct tq_error *err)
{
    if (server->executor == executors[kind])
        return 0;
    struct tq_executor_listener listener = { .self = server,
                                             .ended = on_ended,
                                             .notice = tq_pass_on_notice,
                                             .keep = keep,
                                             .recall = recall,
                                             .describe = describe,
                                             .waits_again = waits_again,
                                             .nodes_seen = tq_take_up_node_reports,
                                             .nodes_ordered = tq_take_up_done_node_orders,
                                             .listed = tq_take_up_sight };
    void *made = executors[kind]->create(
        &(struct tq_executor_setting){ server->loop, server->folder, listener }, err);
    if (!made)
        return -1;
    if (server->executor)
        server->executor->destroy(server->executor_self);
    server->executor = executors[kind];
    server->executor_self = made;
    return 0;
}

void tq_deploy_executor(struct tq_server *server)
{
    struct tq_error err;
    /* It differs only when a change of executor is taken back. */
    if (tq_choose_executor(server, tq_server_settings(server)->executor, &err) != 0)
        tq_server_notice(server, "the executor stays %s: %s", server->executor->name, err.cause);
    server->executor->deploy(server->executor_self, tq_engine_deployment(server->engine));
}

int tq_deploy_with_executor(struct tq_server *server, json_t *description, struct tq_error *err)
{
    struct tq_deployment *trial = tq_deployment_create(description, NULL, err);
    if (!trial)
        return -1;
    enum tq_executor_kind kind = trial->config->server.executor;
    tq_deployment_destroy(trial);
    size_t count = tq_work_attempt_count(server->work);
    if (server->executor == executors[kind])
        return tq_server_deploy(server, description, err);
    if (count)
        return tq_bad_input(err,
                            "the executor cannot change from %s to %s while %zu %s under way; "
                            "drain the nodes, and wait or cancel",
                            server->executor->name, executors[kind]->name, count,
                            count == 1 ? "attempt is" : "attempts are");
    if (tq_choose_executor(server, kind, err) != 0)
        return -1;
    int status = tq_server_deploy(server, description, err);
    if (status != 0)
        tq_deploy_executor(server);
    else
        tq_forget_node_orders(server);
    server->executor->adopted_all(server->executor_self);
    return status;
}
