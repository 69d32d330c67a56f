#include "live/batch/step_meter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/batch/children.h"
#include "live/system.h"

static bool shares_variable(pid_t pid, const char *name)
{
    char variable[512];
    snprintf(variable, sizeof variable, "%s=%s", name, tq_own_variable(name));
    return tq_process_has_variable(pid, geteuid(), variable);
}

/* /proc may hide other users' processes, and so the daemon. Nodes may share a machine. */
static bool is_task(const tq_seen_processes *all, const struct tq_seen_process *process)
{
    const struct tq_seen_process *parent = tq_find_seen(all, process->parent);
    bool is_daemons =
        parent ? strcmp(parent->name, "slurmstepd") == 0 : process->parent != getpid();
    return is_daemons && shares_variable(process->pid, "SLURM_JOB_ID") &&
           shares_variable(process->pid, "SLURMD_NODENAME");
}

static tq_seen_processes see_tasks(tq_seen_processes all, int64_t *memory_bytes)
{
    tq_seen_processes tasks = { 0 };
    for (size_t i = 0; i < all.count; i++)
        if (is_task(&all, &all.items[i]) && TQ_PUSH(tasks, all.items[i]))
            tasks.items[tasks.count - 1].cpu_ms = 0;
    for (size_t i = 0; tasks.count && i < all.count; i++) {
        struct tq_seen_process *task = tq_find_root(&all, &tasks, &all.items[i]);
        if (task) {
            task->cpu_ms += all.items[i].cpu_ms;
            *memory_bytes += all.items[i].resident_bytes;
            all.items[i].is_picked = true;
        }
    }
    return tasks;
}

/* Shared pages count in part, which takes longer to find. */
static int64_t exact_memory_bytes(const tq_seen_processes *all)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].is_picked)
            bytes += tq_max(tq_process_share_bytes(all->items[i].pid), 0);
    return bytes;
}

bool tq_step_meter_look(struct tq_step_meter *steps, int64_t limit_mib)
{
    int64_t memory_bytes = 0;
    tq_seen_processes all = tq_see_all(), tasks = see_tasks(all, &memory_bytes);
    if (limit_mib && memory_bytes / TQ_MIB >= limit_mib)
        memory_bytes = exact_memory_bytes(&all);
    free(all.items);
    for (size_t i = 0; i < tasks.count; i++)
        steps->cpu_ms += tq_cpu_since_ms(&steps->tasks, &tasks.items[i]);
    steps->memory_mib = tq_divide_up(memory_bytes, TQ_MIB);
    free(steps->tasks.items);
    steps->tasks = tasks;
    return limit_mib && steps->memory_mib > limit_mib;
}
