/* An attempt's variables. They are added from the strongest to the weakest. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "config/texts.h"
#include "core/base/names.h"
#include "core/base/units.h"
#include "live/launch_parts.h"
#include "live/vnode_plan.h"
#include "live/wire.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct variables {
    struct tq_composer *composer;
    struct tq_names names;
    TQ_ARRAY(const char *) lines;
};

/* Unless it is there already. A NULL `value` keeps it out. */
static void add(struct variables *variables, const char *name, const char *value)
{
    struct tq_composer *composer = variables->composer;
    size_t count = variables->names.texts.count, number = tq_names_add(&variables->names, name);
    composer->has_failed |= number == TQ_NO_NAME;
    if (number != count || !value)
        return;
    char *line = tq_arena_alloc(composer->arena, strlen(name) + strlen(value) + sizeof "=");
    if (line)
        stpcpy(stpcpy(stpcpy(line, name), "="), value);
    composer->has_failed |= !line || !TQ_PUSH(variables->lines, line);
}

static void add_number(struct variables *variables, const char *name, int64_t number)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(text, number);
    add(variables, name, text);
}

static const char *const *finish(struct variables *variables)
{
    struct tq_composer *composer = variables->composer;
    const char *const *lines = NULL;
    if (TQ_PUSH(variables->lines, NULL))
        lines = tq_arena_copy(composer->arena, variables->lines.items,
                              variables->lines.count * sizeof *lines);
    composer->has_failed |= !lines;
    tq_names_free(&variables->names);
    free(variables->lines.items);
    return lines;
}

static int64_t cores_of(int64_t millicores)
{
    return tq_divide_up(millicores, TQ_MILLI);
}

/* As in "std1*32+std2*8". */
static void add_nodes(struct variables *variables)
{
    const struct tq_launch *launch = variables->composer->launch;
    size_t size = 1;
    for (size_t i = 0; i < launch->run_count; i++)
        size += strlen(launch->node_names[i]) + sizeof "+*" + TQ_NUMBER_TEXT_SIZE;
    char *text = tq_arena_alloc(variables->composer->arena, size), *end = text;
    variables->composer->has_failed |= !text;
    for (size_t i = 0; text && i < launch->run_count; i++) {
        end = stpcpy(stpcpy(stpcpy(end, i ? "+" : ""), launch->node_names[i]), "*");
        end += tq_format_milli(end, launch->runs[i].held.of[TQ_MILLICORES]);
    }
    add(variables, "TWINQ_NODES", text);
}

static void add_own(struct variables *variables)
{
    const struct tq_composer *composer = variables->composer;
    const struct tq_launch *launch = composer->launch;
    add_number(variables, "TWINQ_JOB", (int64_t)launch->job);
    add(variables, "TWINQ_JOB_NAME", launch->job_name);
    add(variables, "TWINQ_TASK", composer->task_name);
    if (composer->index != TQ_NO_INDEX)
        add_number(variables, "TWINQ_INDEX", composer->index);
    add_number(variables, "TWINQ_ATTEMPT", launch->attempt);
    add(variables, "TWINQ_QUEUE", launch->credentials.of[TQ_QUEUE]);
    add_nodes(variables);
    add_number(variables, "TWINQ_VNODES",
               composer->task->is_loose ? composer->task->request.vnodes : composer->vnode_count);
    add_number(variables, "TWINQ_CORES", cores_of(composer->held.of[TQ_MILLICORES]));
    if (composer->held.of[TQ_MEMORY_MIB])
        add_number(variables, "TWINQ_MEMORY", composer->held.of[TQ_MEMORY_MIB]);
    if (launch->limit_ms != TQ_UNLIMITED_MS)
        add_number(variables, "TWINQ_LIMIT", tq_divide_up(launch->limit_ms, TQ_SECOND_MS));
    add(variables, "TWINQ_STATE", launch->state_folder);
}

static const char *pbs_queue_of(const struct tq_launch *launch)
{
    const char *queue = launch->credentials.of[TQ_QUEUE];
    return queue && *queue ? queue : TQ_PBS_NO_QUEUE;
}

static void add_pbs(struct variables *variables)
{
    struct tq_composer *composer = variables->composer;
    const struct tq_launch *launch = composer->launch;
    int64_t ppn = launch->run_count ? cores_of(launch->runs->vnode_millicores) : 0, cores = 0;
    for (size_t i = 0; i < launch->run_count; i++)
        cores += launch->runs[i].vnodes * cores_of(launch->runs[i].vnode_millicores);
    add(variables, "PBS_JOBID", launch->label);
    /* Torque numbers the names of an array's members, and PBS Pro does not. */
    bool is_numbered =
        composer->is_array &&
        json_object_get(json_object_get(composer->job->submission, "pbs"), "job_array_request");
    add(variables, "PBS_JOBNAME",
        is_numbered ? tq_compose_text(composer, "%s-%" PRId64, launch->job_name, composer->index)
                    : launch->job_name);
    add(variables, "PBS_QUEUE", pbs_queue_of(launch));
    add(variables, "PBS_SERVER", launch->server_name);
    if (composer->is_array) {
        add_number(variables, "PBS_ARRAYID", composer->index);
        add_number(variables, "PBS_ARRAY_INDEX", composer->index);
        add(variables, "PBS_ARRAY_ID",
            tq_compose_text(composer, "%" PRIu64 "[].%s", launch->job, launch->server_name));
    }
    add_number(variables, "PBS_NUM_NODES", composer->vnode_count);
    add_number(variables, "PBS_NUM_PPN", ppn);
    add_number(variables, "PBS_NP", cores);
    add_number(variables, "NCPUS", ppn);
    add(variables, "PBS_TASKNUM", "1");
    if (launch->limit_ms != TQ_UNLIMITED_MS)
        add_number(variables, "PBS_WALLTIME", tq_divide_up(launch->limit_ms, TQ_SECOND_MS));
}

/* Whether a variable of a job describes that job, and so no other that it submits. */
static bool describes_a_job(const char *name, bool is_from_qsub)
{
    static const char *const starts[] = { "TWINQ_", "PBS_",         "OMPI_",
                                          "PRTE_",  "PMI_",         "PMIX_",
                                          "HYDRA_", "I_MPI_HYDRA_", "MPIR_CVAR_CH3_" };
    static const char *const names[] = { "TMPDIR", "PBSTMPDIR", "NCPUS", "CUDA_VISIBLE_DEVICES" };
    /* qsub has set these anew. */
    if (tq_starts_with(name, "PBS_O_") || strcmp(name, "PBS_ENVIRONMENT") == 0 ||
        strcmp(name, "OMP_NUM_THREADS") == 0)
        return !is_from_qsub;
    for (size_t i = 0; i < TQ_COUNT_OF(starts); i++)
        if (tq_starts_with(name, starts[i]))
            return true;
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void add_submitted(struct variables *variables)
{
    const struct tq_composer *composer = variables->composer;
    json_t *submitted = json_object_get(composer->job->submission, "environment"), *value;
    bool is_from_a_job =
        json_object_get(submitted, "TWINQ_JOB") || json_object_get(submitted, "PBS_JOBID");
    const char *name;
    json_object_foreach(submitted, name, value)
    {
        if (!is_from_a_job || !describes_a_job(name, composer->is_from_qsub))
            add(variables, name, json_string_value(value));
    }
}

void tq_compose_environment(struct tq_composer *composer)
{
    struct variables variables = { .composer = composer };
    const struct tq_person *owner = &composer->launch->owner;
    add_own(&variables);
    if (composer->is_from_qsub)
        add_pbs(&variables);
    add(&variables, "PWD", composer->launch->directory);
    for (size_t i = 0; i < composer->running->variable_count; i++)
        add(&variables, composer->running->variables[i].name,
            composer->running->variables[i].value);
    add_submitted(&variables);
    if (composer->is_from_qsub)
        add(&variables, "PBS_O_QUEUE", pbs_queue_of(composer->launch));
    add(&variables, "HOME", owner->home);
    add(&variables, "USER", owner->user);
    add(&variables, "LOGNAME", owner->user);
    add(&variables, "SHELL", owner->shell);
    add(&variables, "PATH", DEFAULT_PATH);
    composer->launch->environment = finish(&variables);
}

void tq_compose_process_environment(struct tq_composer *composer, struct tq_process *process)
{
    struct variables variables = { .composer = composer };
    add_number(&variables, "TWINQ_VNODE", process->vnode);
    if (composer->launch->run_count)
        add(&variables, "TWINQ_NODE", composer->launch->node_names[process->run]);
    if (composer->is_from_qsub) {
        add_number(&variables, "PBS_NODENUM", (int64_t)process->run);
        add_number(&variables, "PBS_VNODENUM", process->vnode);
    }
    add(&variables, TQ_PLAN_VARIABLE, tq_compose_vnode_plan(composer, process));
    add(&variables, TQ_PARTY_VARIABLE, tq_compose_vnode_party(composer));
    process->environment = finish(&variables);
}
