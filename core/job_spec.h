/* A job with structure, as plain facts: its tasks, their order, and its size. docs/jobs.md says
 * what each field does. Throughout, 0 and NULL mean that nothing is asked. */
#ifndef TQ_CORE_JOB_SPEC_H
#define TQ_CORE_JOB_SPEC_H

#include "core/base/error.h"
#include "core/outcome.h"
#include "core/request.h"

#define TQ_MAX_INSTANCES 1000000 /* of one task */
#define TQ_MAX_TASKS 1000000     /* of one job */
#define TQ_MAX_RETRIES 1000
#define TQ_MAX_RETRY_MILLIFACTOR 1000000
#define TQ_MAX_LICENCE_COUNT 1000000000

enum tq_after {
    TQ_AFTER_SUCCESS,
    TQ_AFTER_START,
    TQ_AFTER_FAILURE, /* any end but success */
    TQ_AFTER_END,
    TQ_AFTER_COUNT
};

enum tq_prospect {
    TQ_PROSPECT_OPEN,
    TQ_PROSPECT_MET,
    TQ_PROSPECT_BROKEN,
};

struct tq_dependency {
    uint64_t on; /* of a task: another's index in the job. Of a job: another's id. */
    enum tq_after kind;
    /* Only of a job. The core forgets finished jobs, so the driver says how things stand at
     * submission. While it is open, a job that the core does not know is taken as still to come. */
    enum tq_prospect prospect;
};

/* `outcome` is TQ_OUTCOME_UNKNOWN while what is waited for is unfinished. */
static inline enum tq_prospect tq_prospect_of(enum tq_after kind, bool has_started,
                                              enum tq_outcome outcome)
{
    if (kind == TQ_AFTER_START && has_started)
        return TQ_PROSPECT_MET;
    if (outcome == TQ_OUTCOME_UNKNOWN)
        return TQ_PROSPECT_OPEN;
    enum tq_after came = outcome == TQ_OUTCOME_COMPLETED ? TQ_AFTER_SUCCESS : TQ_AFTER_FAILURE;
    return kind == came || kind == TQ_AFTER_END ? TQ_PROSPECT_MET : TQ_PROSPECT_BROKEN;
}

struct tq_licence_need {
    const char *name; /* no two of a task are the same */
    int64_t count;    /* for each instance; from 1 to TQ_MAX_LICENCE_COUNT */
};

/* The indexes from `first` up to `last`, which is no less. A `step` of 0 is no sweep. */
struct tq_sweep {
    int64_t first, last, step;
};

/* A job has at most one task of each role but the first, and at least one of that. The others have
 * no sweep, dependencies or licences, nothing depends on them, and their requests do not count. */
enum tq_task_role {
    TQ_TASK_ORDINARY,
    TQ_TASK_PREPARE, /* runs on each node as it joins the job */
    TQ_TASK_RELEASE, /* runs on each node as it leaves */
};

/* What was stated, where 0 is a value too. A template's defaults fill in the rest. */
enum {
    TQ_STATES_PRIORITY = 1, /* these two of a job */
    TQ_STATES_PREEMPTIBLE = 2,
    TQ_STATES_EXCLUSIVE = 4, /* and these of a task */
    TQ_STATES_RETRIES = 8,
};

struct tq_task_spec {
    const char *name;
    struct tq_request request;
    int64_t limit_ms; /* these three as in struct tq_submission */
    bool is_limit_missing;
    int64_t predicted_ms;
    const char *queue; /* instead of the job's */
    enum tq_task_role role;
    struct tq_sweep sweep;
    bool is_loose;        /* each vnode is an instance; not with `apart` or a total */
    int64_t most_running; /* instances */
    const struct tq_dependency *after;
    size_t after_count;
    int32_t retries;
    /* For the attempt after one that ran out of memory, and of time; from 1000 up. */
    int64_t retry_memory_millifactor, retry_time_millifactor;
    const struct tq_licence_need *licences;
    size_t licence_count;
    bool is_not_rerunnable;
    bool fails_job; /* when an instance fails for good, the rest of the job is cancelled */
    unsigned states;
};

struct tq_job_spec {
    const char *name, *template_name, *location;
    const struct tq_task_spec *tasks;
    size_t task_count;
    const struct tq_dependency *after;
    size_t after_count;
    int64_t limit_ms; /* on the whole job, from its first start */
    int64_t least_millicores, most_millicores;
    int64_t least_nodes, most_nodes;
    bool is_held; /* until it is released */
    int64_t hold_until_ms;
    bool gives_back; /* `keep: false` */
    bool is_not_preemptible;
    unsigned states;
};

/* Returns 0 if the job keeps to the above, to the limits of struct tq_submission and to those of
 * its requests, and its tasks form no cycle. Else -1, with `err` naming the tasks at fault. Time is
 * linear, and nothing recurses. */
int tq_job_spec_check(const struct tq_job_spec *spec, struct tq_error *err);

/* The same. After a failure, `task` is the first task that `err` names, or else `task_count`. */
int tq_job_spec_find_fault(const struct tq_job_spec *spec, size_t *task, struct tq_error *err);

/* One block that holds all that it points to: give it to free(). NULL without memory. */
struct tq_job_spec *tq_job_spec_copy(const struct tq_job_spec *spec);

/* Whether it is one instance that asks for nothing beyond a struct tq_submission. Names, its
 * template and `states` do not count. */
bool tq_job_spec_is_plain(const struct tq_job_spec *spec);

/* The rest are for the tasks of a job that has passed the check. Instances are counted from 0: by
 * index, and within one index by vnode. Those of a task with a role are numbered by their nodes. */

static inline int64_t tq_task_vnode_instances(const struct tq_task_spec *task)
{
    return task->is_loose ? task->request.vnodes : 1;
}

static inline int64_t tq_task_instance_count(const struct tq_task_spec *task)
{
    const struct tq_sweep *sweep = &task->sweep;
    return (sweep->step ? (sweep->last - sweep->first) / sweep->step + 1 : 1) *
           tq_task_vnode_instances(task);
}

#define TQ_NO_INDEX INT64_MIN

/* The instance's index in the sweep, or else its vnode if the task is loose, or else TQ_NO_INDEX.
 */
static inline int64_t tq_task_index(const struct tq_task_spec *task, uint32_t instance)
{
    if (task->sweep.step)
        return task->sweep.first + instance / tq_task_vnode_instances(task) * task->sweep.step;
    return task->is_loose ? (int64_t)instance : TQ_NO_INDEX;
}

/* Writes a command, a name or a path with `index` in place of each run of asterisks, padded with
 * zeros to the length of the run; `^*` gives an asterisk. With TQ_NO_INDEX the text stays as it is.
 * Like snprintf, it writes at most `size` bytes and returns the length of the whole result. */
size_t tq_put_index(char *out, size_t size, const char *text, int64_t index);

#endif
