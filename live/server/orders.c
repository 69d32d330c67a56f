#include "live/server/orders.h"

#include <stdlib.h>
#include <string.h>

#include "config/image_stores.h"
#include "core/base/units.h"
#include "live/server/attempt_records.h"
#include "live/server/endings.h"
#include "live/server/people.h"
#include "live/server/turn.h"

json_t *tq_orders_to_start(const struct tq_job_row *job, const struct tq_decision *start,
                           int64_t now_ms)
{
    json_t *orders = json_pack("{s:I, s:I}", "uid", (json_int_t)job->uid, "gid",
                               (json_int_t)tq_json_get_number(job->own, "gid", 0));
    tq_put_credentials(orders, start->credentials);
    tq_json_copy_key(orders, job->record, "slurm_job");
    if (start->deadline_ms != TQ_NEVER_MS)
        tq_json_put_number(orders, "allowed_ms", start->deadline_ms - now_ms);
    return orders;
}

static int read_runs(const struct tq_server *server, const json_t *listed, struct tq_launch *launch,
                     struct tq_arena *arena, struct tq_error *err)
{
    size_t count = launch->run_count = json_array_size(listed);
    struct tq_run *runs = tq_arena_alloc(arena, count * sizeof *runs);
    const char **names = tq_arena_alloc(arena, count * sizeof *names);
    if (!runs || !names)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        runs[i] = tq_run_in_record(json_array_get(listed, i));
        names[i] = tq_json_get_text(json_array_get(listed, i), "node", "");
        if (!tq_find_node(tq_engine_deployment(server->engine)->config, names[i], &runs[i].node))
            return tq_bad_input(err, "the site has no node \"%s\"", names[i]);
    }
    launch->runs = runs;
    launch->node_names = names;
    if (count)
        launch->image_store =
            tq_image_store_of(tq_engine_deployment(server->engine)->config, runs[0].node);
    return 0;
}

int tq_compose_attempt(struct tq_server *server, const struct tq_underway *attempt,
                       struct tq_launch *launch, struct tq_arena *arena, struct tq_error *err)
{
    const json_t *record = attempt->record, *orders = attempt->orders;
    *launch = (struct tq_launch){
        .id = attempt->id,
        .job = attempt->job->id,
        .task = attempt->task,
        .instance = attempt->instance,
        .attempt = (int32_t)tq_json_get_number(record, "attempt", 1),
        .owner = tq_person_of(server, (uid_t)tq_json_get_number(orders, "uid", -1),
                              (gid_t)tq_json_get_number(orders, "gid", -1)),
        .credentials = tq_credentials_in(orders),
        .server_name = tq_server_name(server),
        .state_folder = server->folder,
        .limit_ms = tq_json_get_number(record, "limit_ms", TQ_UNLIMITED_MS),
        .allowed_ms = tq_json_get_number(orders, "allowed_ms", TQ_NEVER_MS),
        .kill_delay_ms = tq_server_settings(server)->kill_delay_ms,
    };
    const struct tq_live_job *job = tq_work_submission(server, launch->job, err);
    if (!job || read_runs(server, json_object_get(record, "runs"), launch, arena, err) != 0)
        return -1;
    const char *slurm_job = tq_json_get_text(orders, "slurm_job", NULL);
    if (!slurm_job)
        return tq_launch_compose(launch, job, arena, err);
    launch->slurm_id = strtoll(slurm_job, NULL, 10);
    launch->slurm_member = strchr(slurm_job, '_') ? slurm_job : NULL;
    return 0;
}

void tq_name_outputs(struct tq_server *server, struct tq_underway *attempt)
{
    struct tq_arena arena = { 0 };
    struct tq_launch launch;
    struct tq_error err;
    json_t *outputs = json_array();
    bool is_composed = tq_compose_attempt(server, attempt, &launch, &arena, &err) == 0;
    for (size_t i = 0; is_composed && i < launch.process_count && *launch.processes[i].command;
         i++) {
        json_t *output = json_pack("{s:I}", "vnode", (json_int_t)launch.processes[i].vnode);
        tq_json_put_text(output, "stdout", launch.processes[i].output);
        tq_json_put_text(output, "stderr", launch.processes[i].error);
        json_array_append_new(outputs, output);
    }
    json_object_set_new(attempt->record, "outputs", outputs);
    tq_arena_free(&arena);
}

static void pass_on(struct tq_server *server, const struct tq_deed *deed)
{
    const struct tq_underway *attempt = tq_work_attempt(server->work, deed->id);
    if (!attempt)
        return;
    const struct tq_executor *executor = server->executor;
    const json_t *orders = attempt->orders;
    int64_t stop_ms = tq_json_get_number(orders, "stop_ms", TQ_NO_TIME);
    executor->allow(server->executor_self, deed->id,
                    tq_json_get_number(orders, "allowed_ms", TQ_NEVER_MS));
    executor->set_suspended(server->executor_self, deed->id,
                            tq_attempt_is_suspended(attempt->record));
    if (stop_ms != TQ_NO_TIME)
        executor->stop(server->executor_self, deed->id,
                       tq_max(stop_ms - tq_server_now_ms(server), 0),
                       tq_json_get_number(orders, "kill_delay_ms", -1),
                       tq_json_get_flag(orders, "checkpoints"));
}

void tq_pass_on_orders(struct tq_server *server, const struct tq_underway *attempt)
{
    tq_turn_put_off(server, (struct tq_deed){ .act = pass_on, .id = attempt->id });
}

static void launch(struct tq_server *server, const struct tq_deed *deed)
{
    const struct tq_underway *attempt = tq_work_attempt(server->work, deed->id);
    if (!attempt)
        return;
    struct tq_ending ending = { .attempt = deed->id, .exit_code = -1 };
    struct tq_arena arena = { 0 };
    struct tq_launch composed;
    struct tq_error err;
    if (json_object_get(attempt->orders, "stop_ms") &&
        !json_object_get(attempt->orders, "slurm_job")) { /* which may run already */
        ending.outcome = TQ_OUTCOME_CANCELLED;
        tq_take_up_ending(server, &ending);
    } else if (tq_compose_attempt(server, attempt, &composed, &arena, &err) != 0) {
        ending.outcome = TQ_OUTCOME_FAILED;
        ending.message = err.cause;
        tq_take_up_ending(server, &ending);
    } else {
        server->executor->start(server->executor_self, &composed);
        if (tq_attempt_is_suspended(attempt->record) || composed.slurm_id)
            pass_on(server, deed);
    }
    tq_arena_free(&arena);
}

void tq_order_launch(struct tq_server *server, const struct tq_underway *attempt)
{
    tq_turn_put_off(server, (struct tq_deed){ .act = launch, .id = attempt->id });
}
