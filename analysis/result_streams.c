/* The tables that grow as the replay goes on. */
#include "analysis/result_cells.h"
#include "analysis/ruled.h"

const struct tq_h5_layout tq_attempts_layout = {
    "/attempts",
    {
        { "job", TQ_H5_TEXT, NULL, "The job's id in the trace" },
        { "job_row", TQ_H5_INTEGER, NULL, "Row of /workload/jobs" },
        { "task", TQ_H5_TEXT, NULL,
          "The task's name, or its number from 1; empty for a plain job" },
        { "index", TQ_H5_OPTIONAL, NULL, "The instance's index; missing for a plain job" },
        { "attempt", TQ_H5_INTEGER, NULL, "Which try this was, counted from 1" },
        { "submit_ms", TQ_H5_INTEGER, "ms", "When the job was submitted" },
        { "eligible_ms", TQ_H5_OPTIONAL, "ms", "When it was first free to start" },
        { "start_ms", TQ_H5_OPTIONAL, "ms", "When it started" },
        { "end_ms", TQ_H5_OPTIONAL, "ms", "When it ended" },
        { "outcome", TQ_H5_TEXT, NULL, "How it ended" },
        { "reason", TQ_H5_TEXT, NULL, "Why it started, or why it never did, in words" },
        RESOURCE_COLUMNS("held_", "held on all its nodes"),
        { "account", TQ_H5_TEXT, NULL, "Its account, after defaults" },
        { "queue", TQ_H5_TEXT, NULL, "Its queue, after defaults and routes" },
        { "qos", TQ_H5_TEXT, NULL, "Its QOS, after defaults" },
        { "limit_ms", TQ_H5_INTEGER, "ms", "The time limit used; 2^63-1 for unlimited" },
        { "planned_ms", TQ_H5_INTEGER, "ms", "Its predicted time, or else its limit" },
        { "task_number", TQ_H5_INTEGER, NULL, "The task's place in its job, counted from 0" },
        { "instance", TQ_H5_INTEGER, NULL, "Its place in its task, counted from 0; or its node" },
        { "launch_ms", TQ_H5_INTEGER, "ms", "How long it was launching" },
        { "suspended_ms", TQ_H5_INTEGER, "ms", "How long it was suspended" },
        { "lost_ms", TQ_H5_INTEGER, "ms", "How much of its work was lost" },
        { "stop_reason", TQ_H5_TEXT, NULL, "Why it was stopped, in words; empty if it was not" },
        { "message_row", TQ_H5_OPTIONAL, NULL, "Row of /messages" },
    },
};

struct tq_h5_row tq_attempt_row(const struct tq_trace *trace, const struct tq_attempt *attempt,
                                struct tq_attempt_notes *notes)
{
    const struct tq_trace_job *job = &trace->jobs.items[attempt->row];
    struct tq_credentials names = tq_attempt_credentials(trace, attempt);
    int64_t limit_ms = tq_attempt_limit_ms(job, attempt);
    return (struct tq_h5_row){ {
        TEXT(tq_trace_job_id(trace, job, notes->id)),
        NUMBER(attempt->row),
        TEXT(notes->label.task),
        NUMBER(notes->label.index == TQ_NO_INDEX ? TQ_H5_MISSING : notes->label.index),
        NUMBER(tq_max(attempt->number, 1)),
        NUMBER(tq_attempt_submit_ms(trace, attempt)),
        TIME(attempt->eligible_ms),
        TIME(attempt->start_ms),
        TIME(attempt->end_ms),
        TEXT(tq_outcome_name(attempt->outcome)),
        TEXT(tq_reason_text(attempt->reason)),
        RESOURCE_CELLS(attempt->held),
        TEXT(names.of[TQ_ACCOUNT]),
        TEXT(names.of[TQ_QUEUE]),
        TEXT(names.of[TQ_QOS]),
        NUMBER(tq_stored_limit_ms(limit_ms)),
        NUMBER(tq_stored_limit_ms(attempt->planned_ms ? attempt->planned_ms : limit_ms)),
        NUMBER(attempt->task),
        NUMBER(attempt->instance),
        NUMBER(attempt->launch_ms),
        NUMBER(attempt->suspended_ms),
        NUMBER(attempt->lost_ms),
        TEXT(tq_attempt_stop_text(attempt)),
        NUMBER(notes->message_row),
    } };
}

const struct tq_h5_layout tq_allocations_layout = {
    "/allocations",
    {
        { "attempt_row", TQ_H5_INTEGER, NULL, "Row of /attempts" },
        { "node_row", TQ_H5_INTEGER, NULL, "Row of /nodes" },
        { "vnodes", TQ_H5_INTEGER, NULL, "How many of the attempt's vnodes lie here" },
        { "vnode_millicores", TQ_H5_INTEGER, "cores/1000", "Cores that each vnode asked for" },
        RESOURCE_COLUMNS("held_", "held by these vnodes together"),
        { "gpu_devices", TQ_H5_BITS, NULL, "Bit N is set if they use the node's GPU N" },
    },
};

struct tq_h5_row tq_allocation_row(int64_t attempt_row, const struct tq_run *run)
{
    return (struct tq_h5_row){ {
        NUMBER(attempt_row),
        NUMBER(run->node),
        NUMBER(run->vnodes),
        NUMBER(run->vnode_millicores),
        RESOURCE_CELLS(run->held),
        NUMBER(run->devices),
    } };
}

const struct tq_h5_layout tq_series_layout = {
    "/series",
    {
        { "time_ms", TQ_H5_INTEGER, "ms", "The row holds from this time until the next row's" },
        { "submitted", TQ_H5_INTEGER, "jobs", "Jobs submitted so far" },
        { "waiting", TQ_H5_INTEGER, "jobs", "Jobs waiting" },
        { "running", TQ_H5_INTEGER, "jobs", "Jobs running" },
        RESOURCE_COLUMNS("held_", "held by all running jobs"),
    },
};

struct tq_h5_row tq_series_row(const struct tq_sample *sample)
{
    return (struct tq_h5_row){ {
        NUMBER(sample->time_ms),
        NUMBER(sample->submitted),
        NUMBER(sample->waiting),
        NUMBER(sample->running),
        RESOURCE_CELLS(sample->held),
    } };
}

const struct tq_h5_layout tq_job_ends_layout = {
    "/job_ends",
    {
        { "job_row", TQ_H5_INTEGER, NULL, "Row of /workload/jobs" },
        { "outcome", TQ_H5_TEXT, NULL, "How the whole job ended" },
        { "first_start_ms", TQ_H5_OPTIONAL, "ms", "When its first attempt started" },
        { "end_ms", TQ_H5_OPTIONAL, "ms", "When nothing of it was left" },
    },
};

struct tq_h5_row tq_job_end_row(const struct tq_job_end *end)
{
    return (struct tq_h5_row){ {
        NUMBER(end->row),
        TEXT(tq_outcome_name(end->outcome)),
        TIME(end->first_start_ms),
        TIME(end->end_ms),
    } };
}

const struct tq_h5_layout tq_suspensions_layout = {
    "/suspensions",
    {
        { "time_ms", TQ_H5_INTEGER, "ms", "When an attempt was suspended or resumed" },
        { "suspended", TQ_H5_INTEGER, NULL, "1 if it was suspended, and 0 if it resumed" },
        { "job_row", TQ_H5_INTEGER, NULL, "Row of /workload/jobs" },
        { "task_number", TQ_H5_INTEGER, NULL, "As in /attempts" },
        { "instance", TQ_H5_INTEGER, NULL, "As in /attempts" },
        { "attempt", TQ_H5_INTEGER, NULL, "As in /attempts" },
    },
};

struct tq_h5_row tq_suspension_row(const struct tq_attempt *attempt, int64_t time_ms,
                                   bool is_suspended)
{
    return (struct tq_h5_row){ {
        NUMBER(time_ms),
        NUMBER(is_suspended),
        NUMBER(attempt->row),
        NUMBER(attempt->task),
        NUMBER(attempt->instance),
        NUMBER(attempt->number),
    } };
}

const struct tq_h5_layout tq_node_changes_layout = {
    "/node_changes",
    {
        { "time_ms", TQ_H5_INTEGER, "ms", "The node is so from this time until its next row's" },
        { "node_row", TQ_H5_INTEGER, NULL, "Row of /nodes" },
        { "health", TQ_H5_TEXT, NULL, "healthy, drained or down" },
        { "power", TQ_H5_TEXT, NULL, "on, off or booting" },
    },
};

struct tq_h5_row tq_node_change_row(const struct tq_node_change *change)
{
    static const char *const healths[] = {
        [TQ_HEALTHY] = "healthy", [TQ_DRAINED] = "drained", [TQ_DOWN] = "down"
    };
    static const char *const powers[] = {
        [TQ_POWER_ON] = "on", [TQ_POWER_OFF] = "off", [TQ_POWER_BOOTING] = "booting"
    };
    return (struct tq_h5_row){ {
        NUMBER(change->time_ms),
        NUMBER(change->node),
        TEXT(healths[change->health]),
        TEXT(powers[change->power]),
    } };
}

static struct tq_h5_row message_row(void *context, size_t row)
{
    const struct tq_names *messages = context;
    return (struct tq_h5_row){ { TEXT(messages->texts.items[row]) } };
}

bool tq_write_message_table(hid_t file, struct tq_names *messages)
{
    static const struct tq_h5_layout layout = {
        "/messages",
        { { "text", TQ_H5_TEXT, NULL, "What was said of a rejection or a cancellation" } },
    };
    return tq_h5_write_table(file, &layout, messages->texts.count, message_row, messages);
}
