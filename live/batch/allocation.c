#include "live/batch/allocation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/names.h"
#include "live/batch/batch.h"
#include "live/batch/children.h"
#include "live/paths.h"
#include "live/srun_errors.h"

/* Newer releases say it only in a list, such as "cpu=1,gres/gpu=2". */
static long count_task_gpus(void)
{
    const char *listed = strstr(tq_own_variable("SLURM_TRES_PER_TASK"), "gpu");
    return strtol(listed ? listed + strcspn(listed, "123456789")
                         : tq_own_variable("SLURM_GPUS_PER_TASK"),
                  NULL, 10);
}

/* Where a job's GPUs are not the same on each node, a step must ask for those of its own nodes. */
static long count_others_gpus(void)
{
    long all = strtol(tq_own_variable("SLURM_GPUS"), NULL, 10) +
               count_task_gpus() * strtol(tq_own_variable("SLURM_NTASKS"), NULL, 10);
    return all - strtol(tq_own_variable("SLURM_GPUS_ON_NODE"), NULL, 10);
}

/* The step overlaps, so that the job's own steps find all of its resources free. */
static pid_t start_srun(const struct tq_allocation *allocation, const char *program, int input,
                        int output)
{
    char job[64], nodes[64], tasks[64], exclude[sizeof "--exclude=" + TQ_NODE_NAME_SIZE];
    snprintf(job, sizeof job, "--jobid=%s", tq_own_variable("SLURM_JOB_ID"));
    snprintf(nodes, sizeof nodes, "--nodes=%zu", allocation->count - 1);
    snprintf(tasks, sizeof tasks, "--ntasks=%zu", allocation->count - 1);
    snprintf(exclude, sizeof exclude, "--exclude=%s", allocation->members->name);
    char gpus[64] = "--quiet"; /* a harmless repeat, unless there are any */
    if (count_others_gpus() > 0)
        snprintf(gpus, sizeof gpus, "--gpus=%ld", count_others_gpus());
    const char *words[] = { "srun",
                            job,
                            "--overlap",
                            nodes,
                            tasks,
                            exclude,
                            gpus,
                            "--job-name=twinq",
                            "--cpu-bind=none",
                            "--mpi=none",
                            "--input=all",
                            "--export=ALL",
                            "--chdir=/",
                            "--kill-on-bad-exit=1",
                            "--wait=0",
                            "--quiet",
                            program,
                            "follow",
                            NULL };
    return tq_child_start(&(struct tq_child){
        .words = words, .input = input, .output = output, .error = allocation->errors });
}

static void enrol(struct tq_allocation *allocation, size_t number, const char *name,
                  const char *gpus)
{
    struct tq_allocated_node *member = &allocation->members[number];
    allocation->greeted_count++;
    member->name = tq_needed(strdup(name));
    member->gpus = tq_needed(strdup(gpus));
}

bool tq_allocation_gather(struct tq_allocation *allocation, size_t count,
                          struct tq_intercom *channel)
{
    allocation->count = count;
    allocation->members = tq_needed(calloc(count, sizeof *allocation->members));
    enrol(allocation, 0, tq_own_variable("SLURMD_NODENAME"),
          tq_own_variable("CUDA_VISIBLE_DEVICES"));
    channel->in = channel->out = -1;
    if (count == 1)
        return true;
    char program[PATH_MAX];
    int down[2], up[2];
    if (!tq_program_path(program, TQ_BATCH_PROGRAM) ||
        (allocation->errors = memfd_create("twinq-errors", MFD_CLOEXEC)) < 0 ||
        pipe2(down, O_CLOEXEC) != 0 || pipe2(up, O_CLOEXEC) != 0)
        return false;
    pid_t srun = start_srun(allocation, program, down[0], up[1]);
    if (srun < 0)
        return false;
    close(down[0]);
    close(up[1]);
    allocation->srun = srun;
    channel->in = up[0];
    channel->out = down[1];
    return true;
}

void tq_allocation_take_greeting(struct tq_allocation *allocation,
                                 const struct tq_message *greeting)
{
    size_t skipped = strlen(greeting->body) + 1;
    if (skipped <= greeting->size && !allocation->members[greeting->sender].name)
        enrol(allocation, greeting->sender, greeting->body, greeting->body + skipped);
}

bool tq_allocation_read_error(const struct tq_allocation *allocation, char *text, size_t size)
{
    char all[4096] = { 0 };
    return tq_word_srun_errors(pread(allocation->errors, all, sizeof all - 1, 0) > 0 ? all : "",
                               text, size);
}

/* Each has its member's number. */
static struct tq_names names_of(const struct tq_allocation *allocation)
{
    struct tq_names names = { 0 };
    for (size_t i = 0; i < allocation->count; i++)
        tq_needed(tq_names_add(&names, allocation->members[i].name) == TQ_NO_NAME ? NULL : &names);
    return names;
}

const char *tq_allocation_lacks(const struct tq_allocation *allocation,
                                const struct tq_parcel *parcel)
{
    struct tq_names names = names_of(allocation);
    const char *lacking = NULL;
    for (size_t i = 0; !lacking && i < parcel->run_count; i++)
        if (tq_names_find(&names, parcel->runs[i].node) == TQ_NO_NAME)
            lacking = parcel->runs[i].node;
    tq_names_free(&names);
    return lacking;
}

size_t *tq_allocation_members_of_runs(const struct tq_allocation *allocation,
                                      const struct tq_parcel *parcel)
{
    struct tq_names names = names_of(allocation);
    size_t *members = tq_needed(calloc(parcel->run_count + 1, sizeof *members));
    for (size_t i = 0; i < parcel->run_count; i++)
        members[i] = tq_names_find(&names, parcel->runs[i].node);
    tq_names_free(&names);
    return members;
}

/* The rest say how sbatch was run, or are true only of the first node, or are set anew below. */
static bool is_for_the_job(const char *variable)
{
    static const char *const others[] = {
        "SLURM_EXPORT_ENV=",    "SLURM_GET_USER_ENV=",    "SLURM_JWT=",
        "SLURM_TIME_FORMAT=",   "SLURM_GPUS_ON_NODE=",    "SLURM_TASK_PID=",
        "SLURM_CPUS_PER_TASK=", "SLURM_NTASKS_PER_NODE=", "SLURM_TRES_PER_TASK=",
        "SLURM_GPUS_PER_TASK=", "SLURM_DISTRIBUTION=",    "SLURM_ARBITRARY_NODELIST=",
    };
    for (size_t i = 0; i < TQ_COUNT_OF(others); i++)
        if (strncmp(variable, others[i], strlen(others[i])) == 0)
            return false;
    return strncmp(variable, "SLURM_", strlen("SLURM_")) == 0;
}

static void add_number(tq_bytes *texts, const char *before, int64_t number)
{
    char text[64];
    tq_bytes_add(texts, text, (size_t)snprintf(text, sizeof text, "%s%" PRId64, before, number));
}

/* srun and mpiexec go by these, so each starts a task for each line of the node file. */
static void add_tasks(tq_bytes *texts, const int64_t *slots, size_t count)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        add_number(texts, i ? "," : "SLURM_TASKS_PER_NODE=", slots[i]);
        total += slots[i];
    }
    tq_bytes_add_text(texts, "");
    add_number(texts, "SLURM_NTASKS=", total);
    tq_bytes_add_text(texts, "");
    add_number(texts, "SLURM_NPROCS=", total);
    tq_bytes_add_text(texts, "");
}

tq_bytes tq_allocation_start_texts(const struct tq_allocation *allocation,
                                   const struct tq_parcel *parcel)
{
    tq_bytes texts = { 0 };
    size_t *members = tq_allocation_members_of_runs(allocation, parcel);
    int64_t *slots = tq_needed(calloc(allocation->count, sizeof *slots));
    for (size_t i = 0; i < parcel->run_count; i++) {
        tq_bytes_add_text(&texts, allocation->members[members[i]].gpus);
        slots[members[i]] += parcel->runs[i].slots;
    }
    for (char **variable = environ; *variable; variable++)
        if (is_for_the_job(*variable))
            tq_bytes_add_text(&texts, *variable);
    add_tasks(&texts, slots, allocation->count);
    free(slots);
    free(members);
    return texts;
}
