/* What squeue says of jobs. */
#include <stdlib.h>
#include <sys/wait.h>

#include "config/slurm_files.h"
#include "live/slurm/asking.h"
#include "live/slurm/columns.h"
#include "workloads/sacct_record.h"

struct row {
    struct tq_slurm_listed_job job;
    int64_t uid, gid;
    const char *index, *status;
};

#define OF_ROW(member) offsetof(struct row, member)
#define OF_JOB(member) offsetof(struct row, job.member)
#define OF_REQUEST(member) offsetof(struct row, job.request.member)

static const struct tq_slurm_column columns[] = {
    { "JobID", TQ_SLURM_AS_ID, OF_JOB(raw_id) },
    { "ArrayJobID", TQ_SLURM_AS_COUNT, OF_JOB(array_id) },
    { "ArrayTaskID", TQ_SLURM_AS_TERM, OF_ROW(index) },
    { "HetJobID", TQ_SLURM_AS_COUNT, OF_JOB(leader_id) },
    { "State", TQ_SLURM_AS_TEXT, OF_JOB(state) },
    { "Reason", TQ_SLURM_AS_TEXT, OF_JOB(reason) },
    { "exit_code", TQ_SLURM_AS_TERM, OF_ROW(status) },
    { "RestartCnt", TQ_SLURM_AS_COUNT, OF_JOB(restarts) },
    { "UserID", TQ_SLURM_AS_ID, OF_ROW(uid) },
    { "GroupID", TQ_SLURM_AS_ID, OF_ROW(gid) },
    { "UserName", TQ_SLURM_AS_TEXT, OF_JOB(user) },
    { "Account", TQ_SLURM_AS_TEXT, OF_JOB(account) },
    { "Partition", TQ_SLURM_AS_TEXT, OF_JOB(partition) },
    { "QOS", TQ_SLURM_AS_TEXT, OF_JOB(qos) },
    { "Name", TQ_SLURM_AS_TEXT, OF_JOB(name) },
    { "Comment", TQ_SLURM_AS_TEXT, OF_JOB(comment) },
    { "admin_comment", TQ_SLURM_AS_TEXT, OF_JOB(admin_comment) },
    { "NodeList", TQ_SLURM_AS_TEXT, OF_JOB(nodes) },
    { "ReqNodes", TQ_SLURM_AS_TEXT, OF_JOB(required_nodes) },
    { "PriorityLong", TQ_SLURM_AS_COUNT, OF_JOB(priority) },
    { "SubmitTime", TQ_SLURM_AS_TIME, OF_JOB(submit_ms) },
    { "EligibleTime", TQ_SLURM_AS_TIME, OF_JOB(eligible_ms) },
    { "AccrueTime", TQ_SLURM_AS_TIME, OF_JOB(accrue_ms) },
    { "StartTime", TQ_SLURM_AS_TIME, OF_JOB(start_ms) },
    { "EndTime", TQ_SLURM_AS_TIME, OF_JOB(end_ms) },
    { "TimeUsed", TQ_SLURM_AS_DURATION, OF_JOB(ran_ms) },
    { "TimeLimit", TQ_SLURM_AS_DURATION, OF_JOB(limit_ms) },
    { "BatchFlag", TQ_SLURM_AS_FLAG, OF_JOB(is_batch) },
    { "Dependency", TQ_SLURM_AS_TEXT, OF_JOB(dependency) },
    { "Reservation", TQ_SLURM_AS_TEXT, OF_JOB(reservation) },
    { "Command", TQ_SLURM_AS_TEXT, OF_JOB(command) },
    { "WorkDir", TQ_SLURM_AS_TEXT, OF_JOB(directory) },
    { "STDIN", TQ_SLURM_AS_TERM, OF_JOB(input) },
    { "STDOUT", TQ_SLURM_AS_TERM, OF_JOB(output) },
    { "STDERR", TQ_SLURM_AS_TERM, OF_JOB(errors) },
    { "tres-alloc", TQ_SLURM_AS_TERM, OF_REQUEST(totals) },
    { "NumNodes", TQ_SLURM_AS_COUNT, OF_REQUEST(nodes) },
    { "MaxNodes", TQ_SLURM_AS_COUNT, OF_REQUEST(most_nodes) },
    { "NumCPUs", TQ_SLURM_AS_COUNT, OF_REQUEST(cpus) },
    { "NumTasks", TQ_SLURM_AS_COUNT, OF_REQUEST(tasks) },
    { "cpus-per-task", TQ_SLURM_AS_COUNT, OF_REQUEST(cpus_per_task) },
    { "NTPerNode", TQ_SLURM_AS_COUNT, OF_REQUEST(tasks_per_node) },
    { "NTPerCore", TQ_SLURM_AS_COUNT, OF_REQUEST(tasks_per_core) },
    { "MinCpus", TQ_SLURM_AS_COUNT, OF_REQUEST(least_node_cpus) },
    { "Sockets", TQ_SLURM_AS_COUNT, OF_REQUEST(sockets_per_node) },
    { "Threads", TQ_SLURM_AS_COUNT, OF_REQUEST(threads_per_core) },
    { "MinMemory", TQ_SLURM_AS_MIB, OF_REQUEST(memory_mib) },
    { "MinTmpDisk", TQ_SLURM_AS_MIB, OF_REQUEST(disk_mib) },
    { "tres-per-job", TQ_SLURM_AS_TERM, OF_REQUEST(generic.of_job) },
    { "tres-per-node", TQ_SLURM_AS_TERM, OF_REQUEST(generic.of_node) },
    { "tres-per-socket", TQ_SLURM_AS_TERM, OF_REQUEST(generic.of_socket) },
    { "tres-per-task", TQ_SLURM_AS_TERM, OF_REQUEST(generic.of_task) },
    { "cpus-per-tres", TQ_SLURM_AS_TERM, OF_REQUEST(generic.cpus_per_gpu) },
    { "mem-per-tres", TQ_SLURM_AS_TERM, OF_REQUEST(generic.memory_per_gpu) },
    { "Feature", TQ_SLURM_AS_TEXT, OF_REQUEST(features) },
    { "Prefer", TQ_SLURM_AS_TEXT, OF_REQUEST(preferred) },
    { "Licenses", TQ_SLURM_AS_TERM, OF_REQUEST(licences) },
    { "OverSubscribe", TQ_SLURM_AS_TERM, OF_REQUEST(sharing) },
    { "Nice", TQ_SLURM_AS_COUNT, OF_REQUEST(nice) },
    { "Contiguous", TQ_SLURM_AS_FLAG, OF_REQUEST(is_contiguous) },
    { "Requeue", TQ_SLURM_AS_FLAG, OF_REQUEST(is_requeueable) },
};

static const struct tq_slurm_table table = { columns, TQ_COUNT_OF(columns) };

int tq_slurm_ask_for_jobs(struct tq_slurm_listing *listing, const char *partitions,
                          struct tq_slurm_command *command, struct tq_error *err)
{
    const char *format = tq_slurm_table_format(&table, &listing->arena, command, err);
    if (!format)
        return -1;
    /* Other users can read a command's arguments, and so could learn the mark there. */
    const char *variable = tq_slurm_print(&listing->arena, "SQUEUE_FORMAT2=%s", format);
    const char *filter =
        partitions ? tq_slurm_print(&listing->arena, "--partition=%s", partitions) : "--all";
    if (!variable || !filter)
        return tq_out_of_memory(err);
    const char *words[] = { "squeue",      "--local",  "--states=all", "--array",
                            "--noconvert", "--sort=i", filter,         NULL };
    return tq_slurm_ask(&listing->arena, words, variable, command, err);
}

static void find_stage(struct tq_slurm_listed_job *job)
{
    const struct tq_sacct_state *state = tq_sacct_state(tq_log_span(job->state));
    if (tq_slurm_is(job->state, "PENDING REQUEUE* SPECIAL_EXIT RESV_DEL_HOLD EXPEDITING"))
        job->stage = TQ_SLURM_WAITING;
    else if (tq_slurm_is(job->state, "COMPLETING STAGE_OUT"))
        job->stage = TQ_SLURM_COMPLETING;
    else if (tq_slurm_is(job->state, "SUSPENDED"))
        job->stage = TQ_SLURM_SUSPENDED;
    else if (state && state->outcome != TQ_OUTCOME_UNKNOWN)
        job->stage = TQ_SLURM_ENDED;
    else /* Also a state of a later release: to take it for an end could run a job twice. */
        job->stage = *job->nodes || state ? TQ_SLURM_RUNNING : TQ_SLURM_WAITING;
    job->outcome = state && job->stage == TQ_SLURM_ENDED ? state->outcome : TQ_OUTCOME_UNKNOWN;
}

/* Of "3:0", or of what wait() gives, as older releases write it. */
static void read_status(struct tq_slurm_listed_job *job, struct tq_span text)
{
    bool has_both = tq_log_has(text, ':');
    int64_t code = tq_log_count(tq_log_cut(&text, ':'));
    int64_t signal = has_both ? tq_log_count(text) : WTERMSIG(code);
    job->exit_code = -1;
    if (job->stage < TQ_SLURM_COMPLETING || code < 0 || code > UINT16_MAX)
        return;
    code = has_both ? code : WEXITSTATUS(code);
    job->signal = signal > 0 && signal < NSIG ? (int)signal : 0;
    /* Slurm also shows 0 for a job that never ran, or whose node was lost. */
    if (signal == 0 && (code > 0 || job->outcome == TQ_OUTCOME_COMPLETED))
        job->exit_code = (int)code;
}

static bool finish(struct row *row, struct tq_arena *arena)
{
    struct tq_slurm_listed_job *job = &row->job;
    job->uid = (uid_t)row->uid;
    job->gid = (gid_t)row->gid;
    job->details.excluded_nodes = job->details.exclusivity = "";
    job->surroundings.permitted_nodes = "";
    if (job->ran_ms == TQ_UNLIMITED_MS) /* the clocks differ */
        job->ran_ms = 0;
    find_stage(job);
    read_status(job, tq_log_span(row->status));
    int64_t index = tq_log_count(tq_log_span(row->index));
    job->array_id = index < 0 ? 0 : job->array_id;
    job->array_index = tq_max(index, 0);
    job->id = index < 0
                  ? tq_slurm_print(arena, "%lld", (long long)job->raw_id)
                  : tq_slurm_print(arena, "%lld_%lld", (long long)job->array_id, (long long)index);
    return job->id;
}

static int by_id(const void *left, const void *right)
{
    const struct tq_slurm_listed_job *a = left, *b = right;
    if (a->raw_id != b->raw_id)
        return a->raw_id < b->raw_id ? -1 : 1;
    return (a->array_index > b->array_index) - (a->array_index < b->array_index);
}

int tq_slurm_take_jobs(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                       const char *output, size_t size, struct tq_error *err)
{
    struct tq_slurm_rows rows = { .table = &table, .command = command };
    if (tq_slurm_rows_open(&rows, output, size, &listing->arena, err) != 0)
        return -1;
    struct tq_slurm_listed_job *jobs = tq_arena_alloc(&listing->arena, rows.count * sizeof *jobs);
    if (!jobs)
        return tq_out_of_memory(err);
    size_t count = 0;
    int status;
    for (struct row row = { 0 }; (status = tq_slurm_rows_next(&rows, &row, err)) == 1;
         row = (struct row){ 0 }) {
        if (!finish(&row, &listing->arena))
            return tq_out_of_memory(err);
        jobs[count++] = row.job;
    }
    if (status != 0)
        return -1;
    qsort(jobs, count, sizeof *jobs, by_id);
    listing->jobs = jobs;
    listing->job_count = count;
    return 0;
}

struct tq_slurm_listed_job *tq_slurm_find_job(const struct tq_slurm_listing *listing,
                                              int64_t raw_id)
{
    size_t low = 0;
    for (size_t high = listing->job_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (listing->jobs[middle].raw_id < raw_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < listing->job_count && listing->jobs[low].raw_id == raw_id ? &listing->jobs[low]
                                                                           : NULL;
}
