/* The job that `submit` is given. */
#include <stddef.h>

#include "config/filter_values.h"
#include "core/directory.h"
#include "core/template.h"

#define AT(member) offsetof(struct tq_job_spec, member)
#define STEPS_A_TASK 0.5

static const struct tq_scale priority_scale = { TQ_NUMBER_WHOLE, -INT32_MAX, INT32_MAX };
static const struct tq_scale cores_scale = { TQ_NUMBER_MILLI, 1, TQ_MAX_AMOUNT };
static const struct tq_scale nodes_scale = { TQ_NUMBER_WHOLE, 1, TQ_MAX_VNODES };

static struct tq_job_spec *spec_of(const struct tq_access *access)
{
    return &access->call->draft->spec;
}

static void *part_of(const struct tq_access *access)
{
    return (char *)spec_of(access) + access->field->part;
}

static void read_text(const struct tq_access *access)
{
    tq_push_name(access->lua, *(const char **)part_of(access));
}

static void write_text(const struct tq_access *access)
{
    *(const char **)part_of(access) = tq_assigned_name(access);
}

static void read_template(const struct tq_access *access)
{
    const char *name = spec_of(access)->template_name;
    if (!name || !*name) {
        const struct tq_template *usual =
            tq_template_find(access->call->draft->directory->rules, NULL);
        name = usual ? usual->name : NULL;
    }
    tq_push_name(access->lua, name);
}

static void write_template(const struct tq_access *access)
{
    if (access->call->is_of_template)
        luaL_error(access->lua, "cannot set \"template\": only the cluster's filter may");
    write_text(access);
}

static void read_credential(const struct tq_access *access)
{
    const struct tq_draft *draft = access->call->draft;
    struct tq_identity who = tq_directory_identify(draft->directory, &draft->credentials);
    tq_push_name(access->lua, who.names.of[access->field->part]);
}

static void write_credential(const struct tq_access *access)
{
    access->call->draft->credentials.of[access->field->part] = tq_assigned_name(access);
}

static void read_priority(const struct tq_access *access)
{
    tq_push_scaled(access->lua, &priority_scale, access->call->draft->priority);
}

static void write_priority(const struct tq_access *access)
{
    access->call->draft->priority = (int32_t)tq_assigned_number(access);
    spec_of(access)->states |= TQ_STATES_PRIORITY;
}

static void read_optional(const struct tq_access *access)
{
    tq_push_optional(access->lua, access->field->scale, *(int64_t *)part_of(access));
}

static void write_optional(const struct tq_access *access)
{
    *(int64_t *)part_of(access) = tq_assigned_optional(access);
}

static void write_whole_limit(const struct tq_access *access)
{
    write_optional(access);
    access->call->largest.is_known = false;
}

static void read_hold(const struct tq_access *access)
{
    lua_pushboolean(access->lua, spec_of(access)->is_held);
}

static void write_hold(const struct tq_access *access)
{
    spec_of(access)->is_held = tq_assigned_flag(access);
}

static void read_opposite(const struct tq_access *access)
{
    lua_pushboolean(access->lua, !*(bool *)part_of(access));
}

static void write_opposite(const struct tq_access *access)
{
    *(bool *)part_of(access) = !tq_assigned_flag(access);
}

static void write_preemptible(const struct tq_access *access)
{
    write_opposite(access);
    spec_of(access)->states |= TQ_STATES_PREEMPTIBLE;
}

static void read_tasks(const struct tq_access *access)
{
    tq_push_handle_list(access->lua, TQ_HANDLE_TASK, spec_of(access)->task_count,
                        &access->call->has_listed_tasks);
}

static struct tq_largest find_largest(const struct tq_job_spec *spec)
{
    struct tq_largest largest = { .is_known = true };
    bool lacks_limit = false;
    for (const struct tq_task_spec *task = spec->tasks; task < spec->tasks + spec->task_count;
         task++) {
        if (task->role != TQ_TASK_ORDINARY)
            continue;
        struct tq_request request = tq_instance_request(task);
        for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
            largest.asked.of[r] = tq_max(largest.asked.of[r], tq_request_amount(&request, r));
        int64_t limit_ms = tq_stated_limit_ms(spec, task);
        largest.limit_ms = tq_max(largest.limit_ms, limit_ms);
        lacks_limit |= limit_ms == 0;
    }
    if (lacks_limit)
        largest.limit_ms = 0;
    return largest;
}

static const struct tq_largest *largest_of(const struct tq_access *access)
{
    struct tq_filter_call *call = access->call;
    if (call->largest.is_known)
        return &call->largest;
    /* Only a change makes it be done again. */
    if (call->has_changed)
        tq_sandbox_charge(access->lua, (double)spec_of(access)->task_count * STEPS_A_TASK);
    call->largest = find_largest(spec_of(access));
    return &call->largest;
}

static void read_largest(const struct tq_access *access)
{
    size_t r = access->field->part;
    tq_push_scaled(access->lua, tq_resource_scale(r), largest_of(access)->asked.of[r]);
}

static void read_longest(const struct tq_access *access)
{
    tq_push_optional(access->lua, &tq_limit_scale, largest_of(access)->limit_ms);
}

static const struct tq_field fields[] = {
    { "name", read_text, .part = AT(name) },
    { "template", read_template, write_template, .part = AT(template_name) },
    { "user", read_credential, .part = TQ_USER },
    { "account", read_credential, write_credential, .part = TQ_ACCOUNT },
    { "queue", read_credential, write_credential, .part = TQ_QUEUE },
    { "qos", read_credential, write_credential, .part = TQ_QOS },
    { "priority", read_priority, write_priority, .scale = &priority_scale },
    { "location", read_text, write_text, .part = AT(location) },
    { "preemptible", read_opposite, write_preemptible, .part = AT(is_not_preemptible) },
    { "keep", read_opposite, write_opposite, .part = AT(gives_back) },
    { "hold", read_hold, .write = write_hold },
    { "hold_until", read_optional, write_optional, AT(hold_until_ms), .scale = &tq_time_scale },
    { "whole_limit", read_optional, write_whole_limit, AT(limit_ms), .scale = &tq_limit_scale },
    { "min_cores", read_optional, write_optional, AT(least_millicores), .scale = &cores_scale },
    { "max_cores", read_optional, write_optional, AT(most_millicores), .scale = &cores_scale },
    { "min_nodes", read_optional, write_optional, AT(least_nodes), .scale = &nodes_scale },
    { "max_nodes", read_optional, write_optional, AT(most_nodes), .scale = &nodes_scale },
    { "tasks", .read = read_tasks },
    { "cores", read_largest, .part = TQ_MILLICORES },
    { "memory", read_largest, .part = TQ_MEMORY_MIB },
    { "disk", read_largest, .part = TQ_DISK_MIB },
    { "gpus", read_largest, .part = TQ_MILLIGPUS },
    { "limit", .read = read_longest },
    { 0 },
};

const struct tq_record tq_submitted_record = { "the job", { fields }, "each task in job.tasks" };
