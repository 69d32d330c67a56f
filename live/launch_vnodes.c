/* The plans of an attempt's vnodes: see live/vnode_plan.h. */
#include <inttypes.h>
#include <stdlib.h>

#include "live/launch_parts.h"
#include "live/wire.h"

static int64_t disk_mib_of(const struct tq_composer *composer, const struct tq_process *process)
{
    const struct tq_request *request = &composer->task->request;
    int64_t total_mib = request->total.of[TQ_DISK_MIB];
    if (!total_mib || !composer->vnode_count)
        return request->each.of[TQ_DISK_MIB];
    /* An exclusive task holds more than its share. */
    const struct tq_run *run = &composer->launch->runs[process->run];
    return composer->held.of[TQ_DISK_MIB] > total_mib
               ? (total_mib + composer->vnode_count - 1) / composer->vnode_count
               : run->held.of[TQ_DISK_MIB] / run->vnodes;
}

static json_t *mounts_of(const struct tq_mounts *mounts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < mounts->count; i++) {
        json_t *mount = json_object();
        for (enum tq_mount_key key = 0; key < TQ_MOUNT_KEY_COUNT; key++)
            tq_json_put_text(mount, tq_mount_key_name(key), mounts->items[i].of[key]);
        json_array_append_new(list, mount);
    }
    return list;
}

static void put_host(struct tq_composer *composer, const struct tq_process *process, json_t *plan)
{
    const struct tq_launch *launch = composer->launch;
    tq_json_put_flag(plan, "hosts", true);
    tq_json_put_text(plan, "image", composer->running->image);
    tq_json_put_text(plan, "store", launch->image_store);
    tq_json_put_number(plan, "disk_mib", disk_mib_of(composer, process));
    tq_json_put_number(plan, "vnode", process->vnode);
    bool is_of_a_node = composer->task->role != TQ_TASK_ORDINARY;
    if (!composer->task->is_loose && !is_of_a_node)
        return;
    tq_json_put_flag(plan, "loose", true);
    tq_json_put_number(plan, "vnodes",
                       is_of_a_node ? process->vnode + 1 : composer->task->request.vnodes);
}

const char *tq_compose_vnode_party(struct tq_composer *composer)
{
    const struct tq_launch *launch = composer->launch;
    uint32_t count = composer->task->request.vnodes;
    if (!launch->has_hosts || !composer->task->is_loose || count < 2)
        return NULL;
    return tq_compose_text(composer, "%" PRIu32 "-%" PRIu32, launch->task + 1,
                           launch->instance / count);
}

const char *tq_compose_vnode_plan(struct tq_composer *composer, const struct tq_process *process)
{
    const struct tq_launch *launch = composer->launch;
    if (!launch->has_hosts && !composer->running->mounts.count)
        return NULL;
    json_t *plan = json_object();
    tq_json_put_number(plan, "vnode", process - launch->processes);
    tq_json_put_number(plan, "vnodes", (int64_t)launch->process_count);
    tq_json_put_text(plan, "user", launch->owner.user);
    tq_json_put_text(plan, "group", launch->owner.group);
    tq_json_put_text(plan, "home", launch->owner.home);
    tq_json_put_number(plan, "kill_delay_ms", launch->kill_delay_ms);
    json_object_set_new(plan, "mounts", mounts_of(&composer->running->mounts));
    if (launch->has_hosts)
        put_host(composer, process, plan);
    char *text = json_dumps(plan, JSON_COMPACT);
    composer->has_failed |= !text;
    const char *copy = text ? tq_compose_text(composer, "%s", text) : NULL;
    free(text);
    json_decref(plan);
    return copy;
}
