#include "live/launch.h"

#include <inttypes.h>

#include "core/base/units.h"
#include "live/launch_parts.h"
#include "live/wire.h"

#define DEFAULT_UMASK 022

const char *tq_compose_text(struct tq_composer *composer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_arena_vformat(composer->arena, format, arguments);
    va_end(arguments);
    composer->has_failed |= !text;
    return text ? text : "";
}

const char *tq_compose_indexed(struct tq_composer *composer, const char *text)
{
    if (composer->index == TQ_NO_INDEX)
        return text;
    size_t size = tq_put_index(NULL, 0, text, composer->index) + 1;
    char *indexed = tq_arena_alloc(composer->arena, size);
    composer->has_failed |= !indexed;
    if (!indexed)
        return "";
    tq_put_index(indexed, size, text, composer->index);
    return indexed;
}

static const char *task_name_of(struct tq_composer *composer)
{
    const struct tq_live_job *job = composer->job;
    const char *name = composer->task->name;
    if (!name && job->is_named &&
        !json_object_get(json_object_get(job->submission, "job"), "tasks"))
        name = job->structure.spec.name;
    return name ? tq_compose_indexed(composer, name)
                : tq_compose_text(composer, "%" PRIu32, composer->launch->task + 1);
}

static const char *label_of(struct tq_composer *composer)
{
    const struct tq_launch *launch = composer->launch;
    if (!composer->is_array)
        return tq_compose_text(composer, "%" PRIu64 ".%s", launch->job, launch->server_name);
    return tq_compose_text(composer, "%" PRIu64 "[%" PRId64 "].%s", launch->job, composer->index,
                           launch->server_name);
}

static const char *requested_of(struct tq_composer *composer)
{
    const struct tq_launch *launch = composer->launch;
    const char *text = tq_compose_text(
        composer, "nodes=%" PRIu32 ":ppn=%" PRId64, composer->vnode_count,
        launch->run_count ? tq_divide_up(launch->runs->vnode_millicores, TQ_MILLI) : 0);
    if (composer->held.of[TQ_MEMORY_MIB])
        text = tq_compose_text(composer, "%s,mem=%" PRId64 "mb", text,
                               composer->held.of[TQ_MEMORY_MIB]);
    if (launch->limit_ms == TQ_UNLIMITED_MS)
        return text;
    int64_t limit_s = tq_divide_up(launch->limit_ms, TQ_SECOND_MS);
    return tq_compose_text(composer, "%s,walltime=%02" PRId64 ":%02" PRId64 ":%02" PRId64, text,
                           limit_s / 3600, limit_s / 60 % 60, limit_s % 60);
}

uint32_t tq_compose_first_vnode(const struct tq_composer *composer)
{
    uint32_t instance = composer->launch->instance;
    return composer->task->role != TQ_TASK_ORDINARY
               ? instance
               : (uint32_t)(instance % tq_task_vnode_instances(composer->task));
}

static void compose_processes(struct tq_composer *composer)
{
    struct tq_launch *launch = composer->launch;
    bool runs_on_all = composer->running->runs_on_all;
    launch->has_hosts = tq_running_makes_hosts(composer->running);
    bool is_on_each = runs_on_all || launch->has_hosts;
    size_t count = is_on_each && composer->vnode_count ? composer->vnode_count : 1;
    struct tq_process *processes = tq_arena_alloc(composer->arena, count * sizeof *processes);
    composer->has_failed |= !processes;
    launch->processes = processes;
    launch->process_count = count;
    const char *command =
        tq_compose_indexed(composer, composer->job->structure.work[launch->task].command);
    size_t run = 0;
    for (uint32_t at = 0, run_start = 0; processes && at < count; at++) {
        while (run + 1 < launch->run_count && at - run_start >= launch->runs[run].vnodes)
            run_start += launch->runs[run++].vnodes;
        processes[at] = (struct tq_process){ .vnode = tq_compose_first_vnode(composer) + at,
                                             .run = run,
                                             .command = "",
                                             .output = "/dev/null",
                                             .error = "/dev/null" };
        if (at == 0 || runs_on_all) {
            processes[at].command = command;
            tq_compose_streams(composer, &processes[at]);
        }
        tq_compose_process_environment(composer, &processes[at]);
    }
}

int tq_launch_compose(struct tq_launch *launch, const struct tq_live_job *job,
                      struct tq_arena *arena, struct tq_error *err)
{
    static const struct tq_running defaults;
    const struct tq_job_spec *spec = &job->structure.spec;
    if (launch->task >= spec->task_count)
        return tq_failure(err, "job %" PRIu64 " has no task %" PRIu32, launch->job,
                          launch->task + 1);
    const struct tq_running *running = job->structure.work[launch->task].running;
    struct tq_composer composer = {
        .launch = launch,
        .job = job,
        .arena = arena,
        .task = &spec->tasks[launch->task],
        .running = running ? running : &defaults,
        .index = tq_live_job_index(job, launch->task, launch->instance),
        .held = tq_runs_held(launch->runs, launch->run_count),
        .is_from_qsub = json_object_get(job->submission, "pbs"),
        .is_array = spec->task_count == 1 && spec->tasks->sweep.step,
    };
    for (size_t i = 0; i < launch->run_count; i++)
        composer.vnode_count += launch->runs[i].vnodes;
    composer.task_name = task_name_of(&composer);
    if (tq_running_has(running, TQ_RUNNING_KILL_DELAY))
        launch->kill_delay_ms = composer.running->kill_delay_ms;
    launch->job_name =
        spec->task_count == 1 ? tq_compose_indexed(&composer, spec->name) : spec->name;
    launch->label = label_of(&composer);
    launch->requested = requested_of(&composer);
    launch->umask = (mode_t)tq_json_get_number(job->submission, "umask", DEFAULT_UMASK);
    launch->script = job->script;
    launch->script_size = job->script_size;
    launch->shares_scratch = !(composer.is_array && composer.is_from_qsub) &&
                             (spec->task_count > 1 || tq_task_instance_count(spec->tasks) > 1);
    tq_compose_directory(&composer);
    tq_compose_environment(&composer);
    compose_processes(&composer);
    return composer.has_failed ? tq_out_of_memory(err) : 0;
}
