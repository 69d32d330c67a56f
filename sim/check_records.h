/* What the checker knows of an unfinished job, its tasks and their instances. */
#ifndef TQ_SIM_CHECK_RECORDS_H
#define TQ_SIM_CHECK_RECORDS_H

#include "core/base/tree.h"
#include "core/job_spec.h"
#include "sim/ticket.h"

#define TQ_WHOLE_JOB UINT32_MAX

struct tq_dependent {
    size_t row;
    uint32_t task; /* or TQ_WHOLE_JOB */
    enum tq_after kind;
};

/* How far a task or a job has come, and who waits for it. */
struct tq_milestones {
    bool has_started;
    enum tq_outcome outcome; /* unknown until it has ended */
    TQ_ARRAY(struct tq_dependent) waiters;
};

/* The dependencies of a task or a job. */
struct tq_gate {
    size_t unmet;
    bool is_broken;
};

/* An attempt that is under way. */
struct tq_stint {
    struct tq_run *runs;
    size_t run_count;
    int64_t start_ms, expected_ms;            /* the second is a length of time */
    int64_t own_deadline_ms, deadline_ms;     /* by its limit, and as it was told */
    int64_t suspended_ms, suspended_since_ms; /* the first leaves out the present suspension */
    /* Of its last stop, if that has an outcome: */
    enum tq_outcome stop_outcome;
    int64_t stop_ms;
    bool keeps_progress;
    enum tq_answer is_requeued;
    enum tq_outcome reported_outcome;
};

enum tq_stage {
    TQ_STAGE_WAITING,
    TQ_STAGE_RUNNING,
    TQ_STAGE_SUSPENDED,
    TQ_STAGE_IN_DOUBT, /* it has failed, perhaps for good; or a filter may have done away with it */
};

/* An instance that has not ended for good, or a stretch of those that have never started. */
struct tq_rolled {
    struct tq_link link; /* in the roll's `queue` or `running`, or in neither */
    struct tq_link by_index;
    struct tq_rolled_task *task;
    uint32_t instance, span;
    enum tq_stage stage;
    bool is_ready; /* as of when it was placed */
    /* Its ticket is not known until it starts: it is altered, or the roll cannot tell its route. */
    bool is_open;
    const struct tq_queue_rules *router;
    bool may_be_kept_out; /* of the queue, by a limit on waiting jobs */
    struct tq_ticket ticket;
    int32_t attempts, failures;
    int64_t preemptions;
    enum tq_outcome last_outcome;
    tq_wide kept_work_us; /* at speed 1 */
    int64_t kept_work_error_us;
    struct tq_stint stint;
};

struct tq_rolled_task {
    struct tq_rolled_job *job;
    const struct tq_task_spec *spec;
    uint32_t index;
    uint64_t serial; /* of its first instance, among all of the replay */
    struct tq_tree instances;
    int64_t waiting, running, in_doubt; /* what is suspended counts as running */
    uint32_t next_instance;             /* after the last that has started or been dropped */
    bool has_failed;
    bool is_doomed;       /* it counts among its job's `broken_tasks` */
    uint64_t ready_round; /* in which its last dependency was met */
    struct tq_gate gate;
    struct tq_milestones progress;
    uint64_t calm;          /* the last in which it took or was taken from */
    int64_t takings_before; /* the longest chain of preemptions then that ends with it */
};

enum tq_presence {
    TQ_ABSENT,
    TQ_PREPARING,
    TQ_JOINED,
    TQ_RELEASING,
};

/* A job on one node. */
struct tq_stay {
    uint32_t node;
    uint64_t node_failures; /* as of which this holds */
    enum tq_presence presence;
    int64_t occupants;
    struct {
        int32_t attempts, failures;
    } of_role[TQ_TASK_RELEASE + 1];
};

struct tq_rolled_job {
    size_t row;
    struct tq_job_spec *spec; /* owned */
    struct tq_credentials credentials;
    struct tq_rolled_task *tasks;
    const struct tq_rolled_task *prepare, *release; /* may be NULL */
    bool is_altered;                                /* a template or a filter may have changed it */
    enum tq_answer is_welcome;                      /* or else is to be rejected */
    uint64_t regroupings;                           /* as of which it was */
    bool may_have_lost_nodes;                       /* that one of its tasks cannot do without */
    bool is_counted; /* under limits on submitted jobs, by `ticket` */
    struct tq_ticket ticket;
    const char *location;
    struct tq_gate gate;
    int64_t held_until_ms, perhaps_held_until_ms;

    /* Of its ordinary instances: */
    int64_t waiting, in_doubt;
    int64_t active; /* running, and neither stopped nor suspended */
    int64_t asked_millicores, held_millicores, node_count;
    int64_t spare_nodes;    /* those beyond one, of instances whose vnodes might have shared it */
    int64_t running;        /* of any role */
    size_t broken_tasks;    /* that have not ended */
    int64_t first_start_ms; /* of any role; or TQ_NO_TIME */

    bool is_cancelled, has_failed_fast, is_ending;
    enum tq_outcome outcome; /* unknown while it is set to complete */
    bool is_outcome_in_doubt;

    TQ_ARRAY(struct tq_stay) stays;
    struct tq_table stays_by_node; /* to an index, plus one */

    /* Since the last pass: */
    bool is_touched, has_begun, has_given_up_cores;

    uint64_t last_taking;          /* the last in which it was a victim */
    uint64_t whole_rules;          /* a bit for each rule that may have taken all of it then */
    uint64_t may_be_taken_in_part; /* the last in which a rule could take one instance of it */
    uint64_t last_taken_whole;
    int64_t times_taken_whole;
};

static inline bool tq_outcome_uses_retry(enum tq_outcome outcome)
{
    return outcome == TQ_OUTCOME_FAILED || outcome == TQ_OUTCOME_TIMEOUT ||
           outcome == TQ_OUTCOME_OUT_OF_MEMORY;
}

static inline bool tq_task_is_ordinary(const struct tq_rolled_task *task)
{
    return task->spec->role == TQ_TASK_ORDINARY;
}

static inline bool tq_task_is_ready(const struct tq_rolled_task *task)
{
    return task->gate.unmet == 0 && task->job->gate.unmet == 0;
}

static inline bool tq_rolled_holds_nodes(const struct tq_rolled *rolled)
{
    return rolled->stage == TQ_STAGE_RUNNING || rolled->stage == TQ_STAGE_SUSPENDED;
}

static inline bool tq_rolled_is_stopped(const struct tq_rolled *rolled)
{
    return rolled->stint.stop_outcome != TQ_OUTCOME_UNKNOWN;
}

/* A task's instances in the order of their indexes, and then NULL. */
static inline struct tq_rolled *tq_task_first(const struct tq_rolled_task *task)
{
    return TQ_OWNER(task->instances.first, struct tq_rolled, by_index);
}

static inline struct tq_rolled *tq_rolled_next(const struct tq_rolled *rolled)
{
    return TQ_OWNER(tq_link_step(&rolled->by_index, TQ_RIGHT), struct tq_rolled, by_index);
}

static inline int64_t tq_runs_asked_millicores(const struct tq_run *runs, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += runs[i].vnodes * runs[i].vnode_millicores;
    return sum;
}

#endif
