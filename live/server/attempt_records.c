#include "live/server/attempt_records.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/units.h"
#include "live/node_facts.h"

static json_t *describe_run(const struct tq_config *config, const struct tq_run *run)
{
    char name[TQ_NODE_NAME_SIZE];
    tq_config_node_name(config, run->node, name);
    json_t *described =
        json_pack("{s:s, s:I, s:I}", "node", name, "vnodes", (json_int_t)run->vnodes,
                  "vnode_millicores", (json_int_t)run->vnode_millicores);
    tq_json_put_resources(described, &run->held);
    json_t *gpus = run->devices ? json_array() : NULL;
    for (uint64_t left = run->devices; left; left &= left - 1)
        json_array_append_new(gpus, json_integer(__builtin_ctzll(left)));
    json_object_set_new(described, "gpus", gpus);
    return described;
}

struct tq_run tq_run_in_record(const json_t *run)
{
    struct tq_run read = { .vnodes = (uint32_t)tq_json_get_number(run, "vnodes", 0),
                           .vnode_millicores = tq_json_get_number(run, "vnode_millicores", 0),
                           .held = tq_json_resources(run) };
    const json_t *gpus = json_object_get(run, "gpus");
    for (size_t i = 0; i < json_array_size(gpus); i++)
        read.devices |= UINT64_C(1) << json_integer_value(json_array_get(gpus, i));
    return read;
}

bool tq_attempt_is_suspended(const json_t *record)
{
    return json_object_get(record, "suspended_since_ms") != NULL;
}

void tq_add_cores_by_node(json_t *cores, const json_t *record)
{
    const json_t *runs = json_object_get(record, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *node = tq_json_get_text(run, "node", "");
        tq_json_put_number(cores, node,
                           tq_json_get_number(cores, node, 0) +
                               tq_json_get_number(run, "vnodes", 0) *
                                   tq_json_get_number(run, "vnode_millicores", 0));
    }
}

static void put_allocation(json_t *record, const struct tq_config *config,
                           const struct tq_decision *start)
{
    json_t *runs = json_array(), *held = json_object(), *cores = json_object();
    for (size_t i = 0; i < start->run_count; i++)
        json_array_append_new(runs, describe_run(config, &start->runs[i]));
    json_object_set_new(record, "runs", runs);
    struct tq_resources sum = tq_runs_held(start->runs, start->run_count);
    tq_json_put_resources(held, &sum);
    json_object_set_new(record, "held", held);
    tq_add_cores_by_node(cores, record);
    tq_put_nodes(record, cores);
}

json_t *tq_attempt_record(struct tq_server *server, const struct tq_decision *decision)
{
    bool is_start = decision->kind == TQ_DECISION_START;
    json_t *record = json_pack(
        "{s:I, s:I, s:I, s:I, s:i, s:s, s:s}", "id",
        (json_int_t)tq_work_new_attempt_id(server->work), "job", (json_int_t)decision->job, "task",
        (json_int_t)decision->task, "instance", (json_int_t)decision->instance, "attempt",
        decision->attempt > 0 ? decision->attempt : 1, "state", is_start ? "running" : "finished",
        "reason", tq_reason_text(decision->reason));
    tq_json_put_number(record, is_start ? "start_ms" : "end_ms", tq_server_now_ms(server));
    if (decision->limit_ms != TQ_UNLIMITED_MS)
        tq_json_put_number(record, "limit_ms", decision->limit_ms);
    if (is_start)
        put_allocation(record, tq_engine_deployment(server->engine)->config, decision);
    return record;
}

void tq_add_use(json_t *record, const struct tq_use *use)
{
    const json_t *used = json_object_get(record, "used");
    json_object_set_new(record, "used",
                        json_pack("{s:I, s:I, s:I}", "ran_ms",
                                  (json_int_t)tq_json_get_number(used, "ran_ms", 0) + use->ran_ms,
                                  "cpu_ms",
                                  (json_int_t)tq_json_get_number(used, "cpu_ms", 0) + use->cpu_ms,
                                  "peak_memory_mib",
                                  (json_int_t)tq_max(tq_json_get_number(used, "peak_memory_mib", 0),
                                                     use->peak_memory_mib)));
}

static void save(struct tq_server *server, const json_t *record, const json_t *orders,
                 const json_t *samples)
{
    tq_store_write(server->store, "REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?)", "iiijjj",
                   tq_json_get_number(record, "id", 0), tq_json_get_number(record, "job", 0),
                   tq_json_get_number(record, "end_ms", TQ_NO_TIME), record, orders, samples);
}

void tq_attempt_save(struct tq_server *server, const struct tq_underway *attempt)
{
    save(server, attempt->record, attempt->orders, NULL);
}

void tq_attempt_save_ended(struct tq_server *server, const json_t *record, const json_t *samples)
{
    save(server, record, NULL, samples);
}
