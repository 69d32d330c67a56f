/* A task, as a filter sees and changes it. */
#include <stddef.h>
#include <string.h>

#include "config/filter_values.h"

#define AT(member) offsetof(struct tq_task_spec, member)

static const struct tq_scale count_scale = { TQ_NUMBER_WHOLE, 1, TQ_MAX_VNODES };
static const struct tq_scale retries_scale = { TQ_NUMBER_WHOLE, 0, TQ_MAX_RETRIES };
static const struct tq_scale factor_scale = { TQ_NUMBER_MILLI, TQ_MILLI, TQ_MAX_RETRY_MILLIFACTOR };

static const struct tq_task_spec *task_of(const struct tq_access *access)
{
    const struct tq_filter_call *call = access->call;
    return call->draft ? &call->draft->tasks[access->index] : call->activation->task;
}

static const void *part_of(const struct tq_access *access)
{
    return (const char *)task_of(access) + access->field->part;
}

static struct tq_task_spec *task_to_change(const struct tq_access *access)
{
    return &access->call->draft->tasks[access->index];
}

static void *part_to_change(const struct tq_access *access)
{
    return (char *)task_to_change(access) + access->field->part;
}

static struct tq_request *request_to_resize(const struct tq_access *access)
{
    access->call->largest.is_known = false;
    return &task_to_change(access)->request;
}

/* A job that is one task gives it its own name. */
static void read_name(const struct tq_access *access)
{
    const struct tq_filter_call *call = access->call;
    const char *name = task_of(access)->name;
    if (!name && call->draft && call->draft->spec.task_count == 1)
        name = call->draft->spec.name;
    tq_push_name(access->lua, name);
}

static void read_type(const struct tq_access *access)
{
    static const char *const names[] = {
        [TQ_TASK_ORDINARY] = "ordinary",
        [TQ_TASK_PREPARE] = "prepare",
        [TQ_TASK_RELEASE] = "release",
    };
    lua_pushstring(access->lua, names[task_of(access)->role]);
}

static void read_instances(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &count_scale, tq_task_instance_count(task_of(access)));
}

static void read_licences(const struct tq_access *access)
{
    const struct tq_task_spec *task = task_of(access);
    tq_sandbox_charge(access->lua, (double)task->licence_count);
    lua_newtable(access->lua);
    for (size_t i = 0; i < task->licence_count; i++) {
        tq_push_name(access->lua, task->licences[i].name);
        tq_push_scaled(access->lua, &count_scale, task->licences[i].count);
        lua_rawset(access->lua, -3);
    }
}

static void read_each(const struct tq_access *access)
{
    const struct tq_request *request = &task_of(access)->request;
    size_t r = access->field->part;
    tq_push_scaled(access->lua, tq_resource_scale(r),
                   request->each.of[r] +
                       tq_divide_up(request->total.of[r], tq_max(request->vnodes, 1)));
}

static void read_total(const struct tq_access *access)
{
    struct tq_request request = tq_instance_request(task_of(access));
    size_t r = access->field->part;
    tq_push_scaled(access->lua, tq_resource_scale(r),
                   tq_request_amount(&request, (enum tq_resource)r));
}

static void write_amount(const struct tq_access *access, bool is_total)
{
    size_t r = access->field->part;
    int64_t amount =
        tq_check_scaled(access->lua, TQ_ASSIGNED, access->field->name, tq_resource_scale(r));
    struct tq_request *request = request_to_resize(access);
    /* An instance of a loose task is one vnode. */
    is_total &= !task_of(access)->is_loose;
    request->each.of[r] = is_total ? 0 : amount;
    request->total.of[r] = is_total ? amount : 0;
    request->has_default_cores &= r != TQ_MILLICORES;
    if (request->vnodes == 0 && !tq_request_has_total(request))
        request->vnodes = 1;
}

static void write_each(const struct tq_access *access)
{
    write_amount(access, false);
}

static void write_total(const struct tq_access *access)
{
    write_amount(access, true);
}

static void read_vnodes(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &count_scale, tq_max(task_of(access)->request.vnodes, 1));
}

static void read_nodes(const struct tq_access *access)
{
    struct tq_request request = tq_instance_request(task_of(access));
    int64_t nodes = tq_nodes_needed(access->call->outlook, &request);
    tq_demand_memory(access->lua, nodes > 0);
    tq_push_scaled(access->lua, &count_scale, nodes);
}

/* Its part is whether they are apart. */
static void write_vnodes(const struct tq_access *access)
{
    struct tq_request *request = request_to_resize(access);
    request->vnodes = (uint32_t)tq_assigned_number(access);
    request->apart = access->field->part;
}

static void read_text(const struct tq_access *access)
{
    tq_push_name(access->lua, *(const char *const *)part_of(access));
}

static void write_name(const struct tq_access *access)
{
    *(const char **)part_to_change(access) = tq_assigned_name(access);
}

static void write_features(const struct tq_access *access)
{
    *(const char **)part_to_change(access) = tq_assigned_features(access);
}

static int require_features(lua_State *lua)
{
    struct tq_filter_call *call = tq_sandbox_host(lua);
    size_t index = tq_check_self(lua, TQ_HANDLE_TASK, "require");
    if (!call->draft)
        return luaL_error(lua, "cannot require features: only submit changes a job");
    const char **features = &call->draft->tasks[index].request.features;
    const char *more = tq_draft_copy_text(call->draft, tq_check_features(lua, 2, "require"));
    tq_sandbox_charge(lua, *features ? (double)strlen(*features) : 0);
    const char *joined = more ? tq_draft_join_features(call->draft, *features, more) : NULL;
    tq_demand_memory(lua, joined);
    *features = joined;
    call->has_changed = true;
    return 0;
}

static void read_limit(const struct tq_access *access)
{
    const struct tq_draft *draft = access->call->draft;
    tq_push_optional(access->lua, &tq_limit_scale,
                     tq_stated_limit_ms(draft ? &draft->spec : NULL, task_of(access)));
}

static void write_limit(const struct tq_access *access)
{
    struct tq_task_spec *task = task_to_change(access);
    task->limit_ms = tq_assigned_number(access);
    task->is_limit_missing = false;
    access->call->largest.is_known = false;
}

static void read_retries(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &retries_scale, task_of(access)->retries);
}

static void write_retries(const struct tq_access *access)
{
    task_to_change(access)->retries = (int32_t)tq_assigned_number(access);
    task_to_change(access)->states |= TQ_STATES_RETRIES;
}

static void read_factor(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &factor_scale, tq_max(*(const int64_t *)part_of(access), TQ_MILLI));
}

static void read_optional(const struct tq_access *access)
{
    tq_push_optional(access->lua, access->field->scale, *(const int64_t *)part_of(access));
}

static void write_optional(const struct tq_access *access)
{
    *(int64_t *)part_to_change(access) = tq_assigned_optional(access);
}

static void read_flag(const struct tq_access *access)
{
    lua_pushboolean(access->lua, *(const bool *)part_of(access));
}

static void write_flag(const struct tq_access *access)
{
    *(bool *)part_to_change(access) = tq_assigned_flag(access);
}

static void write_exclusive(const struct tq_access *access)
{
    write_flag(access);
    task_to_change(access)->states |= TQ_STATES_EXCLUSIVE;
}

static void read_rerunnable(const struct tq_access *access)
{
    lua_pushboolean(access->lua, !task_of(access)->is_not_rerunnable);
}

static void write_rerunnable(const struct tq_access *access)
{
    task_to_change(access)->is_not_rerunnable = !tq_assigned_flag(access);
}

static const struct tq_field fields[] = {
    { "name", .read = read_name },
    { "type", .read = read_type },
    { "instances", .read = read_instances },
    { "licences", .read = read_licences },
    { "cores", read_each, write_each, .part = TQ_MILLICORES },
    { "memory", read_each, write_each, .part = TQ_MEMORY_MIB },
    { "disk", read_each, write_each, .part = TQ_DISK_MIB },
    { "gpus", read_each, write_each, .part = TQ_MILLIGPUS },
    { "total_cores", read_total, write_total, .part = TQ_MILLICORES },
    { "total_memory", read_total, write_total, .part = TQ_MEMORY_MIB },
    { "total_disk", read_total, write_total, .part = TQ_DISK_MIB },
    { "total_gpus", read_total, write_total, .part = TQ_MILLIGPUS },
    { "vnodes", read_vnodes, write_vnodes, false, .scale = &count_scale },
    { "nodes", read_nodes, write_vnodes, true, .scale = &count_scale },
    { "features", read_text, write_features, .part = AT(request.features) },
    { "prefer", read_text, write_features, .part = AT(request.prefer) },
    { "require", .method = require_features },
    { "queue", read_text, write_name, .part = AT(queue) },
    { "limit", read_limit, write_limit, .scale = &tq_limit_scale },
    { "max_running", read_optional, write_optional, AT(most_running), .scale = &count_scale },
    { "retries", read_retries, .write = write_retries, .scale = &retries_scale },
    { "retry_memory_factor", read_factor, write_optional, AT(retry_memory_millifactor),
      .scale = &factor_scale },
    { "retry_time_factor", read_factor, write_optional, AT(retry_time_millifactor),
      .scale = &factor_scale },
    { "exclusive", read_flag, write_exclusive, .part = AT(request.exclusive) },
    { "fail_fast", read_flag, write_flag, .part = AT(fails_job) },
    { "rerunnable", read_rerunnable, .write = write_rerunnable },
    { 0 },
};

const struct tq_record tq_task_record = { .noun = "a task", .fields = { fields } };
