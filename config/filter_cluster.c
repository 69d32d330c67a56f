/* The cluster and the jobs that the core has, of which the one that `activate` is given is one. */
#include <stddef.h>

#include "config/filter_values.h"
#include "core/directory.h"

#define STEPS_TO_MEASURE 1000
/* So that the holds of one call take bounded memory. */
#define STEPS_TO_HOLD 20

static const struct tq_scale whole_scale = { .kind = TQ_NUMBER_WHOLE };

/* The index of a handle of amounts is that of their owner, and then which of these they are. */
enum amounts {
    IDLE,
    CAPACITY,
    HELD,
    OFFERED,
    AMOUNTS_COUNT
};

static const struct tq_glance *glance_at(const struct tq_filter_call *call, size_t index)
{
    return index == TQ_STARTING_JOB ? &call->activation->job : &call->jobs[index];
}

static const struct tq_resources *amounts_at(const struct tq_filter_call *call, size_t index)
{
    size_t owner = index / AMOUNTS_COUNT;
    switch (index % AMOUNTS_COUNT) {
    case IDLE:
        return &call->measured.items[owner].idle;
    case CAPACITY:
        return &call->measured.items[owner].capacity;
    case HELD:
        return &glance_at(call, owner)->held;
    default:
        return &call->activation->offered;
    }
}

static void read_amount(const struct tq_access *access)
{
    size_t r = access->field->part;
    tq_push_scaled(access->lua, tq_resource_scale(r),
                   amounts_at(access->call, access->index)->of[r]);
}

static const struct tq_field amounts_fields[] = {
    { "cores", read_amount, .part = TQ_MILLICORES },
    { "memory", read_amount, .part = TQ_MEMORY_MIB },
    { "disk", read_amount, .part = TQ_DISK_MIB },
    { "gpus", read_amount, .part = TQ_MILLIGPUS },
    { 0 },
};

const struct tq_record tq_amounts_record = { .noun = "a set of resources",
                                             .fields = { amounts_fields } };

static void push_amounts(const struct tq_access *access, size_t owner)
{
    tq_push_handle(access->lua, TQ_HANDLE_AMOUNTS, owner * AMOUNTS_COUNT + access->field->part);
}

static void read_amounts(const struct tq_access *access)
{
    push_amounts(access, access->index);
}

static const struct tq_field nodes_fields[] = {
    { "idle", read_amounts, .part = IDLE },
    { "capacity", read_amounts, .part = CAPACITY },
    { 0 },
};

const struct tq_record tq_nodes_record = { .noun = "a group of nodes", .fields = { nodes_fields } };

/* Each expression is measured once a call. Returns its number. */
static size_t measure(lua_State *lua, const char *expression)
{
    struct tq_filter_call *call = tq_sandbox_host(lua);
    size_t number = tq_names_find(&call->expressions, expression);
    if (number != TQ_NO_NAME)
        return number;
    struct tq_measured measured = { 0 };
    tq_sandbox_charge(lua, STEPS_TO_MEASURE);
    call->outlook->measure(call->outlook->self, *expression ? expression : NULL, &measured.idle,
                           &measured.capacity);
    tq_demand_memory(lua, TQ_PUSH(call->measured, measured) &&
                              tq_names_add(&call->expressions, expression) != TQ_NO_NAME);
    return call->measured.count - 1;
}

static void read_whole_cluster(const struct tq_access *access)
{
    push_amounts(access, measure(access->lua, ""));
}

static int pick_nodes(lua_State *lua)
{
    tq_check_self(lua, TQ_HANDLE_CLUSTER, "on");
    bool is_every_node = lua_type(lua, 2) == LUA_TSTRING && lua_rawlen(lua, 2) == 0;
    tq_push_handle(lua, TQ_HANDLE_NODES,
                   measure(lua, is_every_node ? "" : tq_check_features(lua, 2, "on")));
    return 1;
}

static void read_now(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &tq_time_scale, access->call->outlook->now_ms);
}

static void read_jobs(const struct tq_access *access)
{
    struct tq_filter_call *call = access->call;
    size_t count = 0;
    if (!call->has_listed_jobs) {
        call->jobs = call->outlook->jobs(call->outlook->self, &count);
        tq_demand_memory(access->lua, call->jobs);
    }
    tq_push_handle_list(access->lua, TQ_HANDLE_OTHER, count, &call->has_listed_jobs);
}

static const struct tq_field cluster_fields[] = {
    { "now", .read = read_now },
    { "idle", read_whole_cluster, .part = IDLE },
    { "capacity", read_whole_cluster, .part = CAPACITY },
    { "on", .method = pick_nodes },
    { "jobs", .read = read_jobs },
    { 0 },
};

const struct tq_record tq_cluster_record = { .noun = "the cluster", .fields = { cluster_fields } };

static const struct tq_glance *glance_of(const struct tq_access *access)
{
    return glance_at(access->call, access->index);
}

static void read_id(const struct tq_access *access)
{
    lua_pushinteger(access->lua, (lua_Integer)glance_of(access)->id);
}

static void read_name(const struct tq_access *access)
{
    tq_push_name(access->lua, glance_of(access)->name);
}

static void read_template(const struct tq_access *access)
{
    tq_push_name(access->lua, glance_of(access)->template_name);
}

static void read_credential(const struct tq_access *access)
{
    tq_push_name(access->lua, glance_of(access)->who->names.of[access->field->part]);
}

static void read_priority(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &whole_scale, glance_of(access)->priority);
}

static void read_submit(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &tq_time_scale, glance_of(access)->submit_ms);
}

static void read_state(const struct tq_access *access)
{
    static const char *const names[] = {
        [TQ_JOB_IS_WAITING] = "waiting",
        [TQ_JOB_IS_HELD] = "held",
        [TQ_JOB_IS_RUNNING] = "running",
    };
    lua_pushstring(access->lua, names[glance_of(access)->state]);
}

static void read_preemptible(const struct tq_access *access)
{
    lua_pushboolean(access->lua, glance_of(access)->is_preemptible);
}

static void read_asked(const struct tq_access *access)
{
    size_t r = access->field->part;
    tq_push_scaled(access->lua, tq_resource_scale(r), glance_of(access)->asked.of[r]);
}

static const struct tq_field glance_fields[] = {
    { "id", .read = read_id },
    { "name", .read = read_name },
    { "template", .read = read_template },
    { "user", read_credential, .part = TQ_USER },
    { "account", read_credential, .part = TQ_ACCOUNT },
    { "queue", read_credential, .part = TQ_QUEUE },
    { "qos", read_credential, .part = TQ_QOS },
    { "priority", .read = read_priority },
    { "submit", .read = read_submit },
    { "state", .read = read_state },
    { "preemptible", .read = read_preemptible },
    { "cores", read_asked, .part = TQ_MILLICORES },
    { "memory", read_asked, .part = TQ_MEMORY_MIB },
    { "disk", read_asked, .part = TQ_DISK_MIB },
    { "gpus", read_asked, .part = TQ_MILLIGPUS },
    { "using", read_amounts, .part = HELD },
    { 0 },
};

static int act_on_job(lua_State *lua, const char *method, bool (*act)(void *, uint64_t, int64_t))
{
    const struct tq_filter_call *call = tq_sandbox_host(lua);
    size_t index = tq_check_self(lua, TQ_HANDLE_OTHER, method);
    int64_t hold_ms = tq_check_delay_ms(lua, 2, method);
    tq_sandbox_charge(lua, STEPS_TO_HOLD);
    tq_demand_memory(lua, act(call->outlook->self, call->jobs[index].id, hold_ms));
    return 0;
}

static int hold_job(lua_State *lua)
{
    const struct tq_filter_call *call = tq_sandbox_host(lua);
    return act_on_job(lua, "hold", call->outlook->hold);
}

static int requeue_job(lua_State *lua)
{
    const struct tq_filter_call *call = tq_sandbox_host(lua);
    if (lua_gettop(lua) == 1)
        lua_pushinteger(lua, 0);
    return act_on_job(lua, "requeue", call->outlook->requeue);
}

static const struct tq_field other_fields[] = {
    { "hold", .method = hold_job },
    { "requeue", .method = requeue_job },
    { 0 },
};

const struct tq_record tq_other_record = { .noun = "a job of cluster.jobs",
                                           .fields = { glance_fields, other_fields } };

static void read_task(const struct tq_access *access)
{
    tq_push_handle(access->lua, TQ_HANDLE_TASK, 0);
}

static void read_limit(const struct tq_access *access)
{
    tq_push_optional(access->lua, &tq_limit_scale,
                     tq_stated_limit_ms(NULL, access->call->activation->task));
}

static void read_nodes(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &whole_scale, access->call->activation->node_count);
}

static void read_growing(const struct tq_access *access)
{
    lua_pushboolean(access->lua, access->call->activation->is_growth);
}

static void read_backfilled(const struct tq_access *access)
{
    lua_pushboolean(access->lua, access->call->activation->is_backfill);
}

static const struct tq_field starting_fields[] = {
    { "task", .read = read_task },
    { "limit", .read = read_limit },
    { "offered", read_amounts, .part = OFFERED },
    { "nodes", .read = read_nodes },
    { "growing", .read = read_growing },
    { "backfilled", .read = read_backfilled },
    { 0 },
};

const struct tq_record tq_starting_record = { "the job",
                                              { glance_fields, starting_fields },
                                              "job.task" };
