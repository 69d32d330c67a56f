/* The scheduling core: events in, decisions out. It reads no clock, file or global, so the same
 * events give the same decisions. The simulator, the tests and any program that embeds it are its
 * drivers. */
#ifndef TQ_CORE_SCHED_H
#define TQ_CORE_SCHED_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/credentials.h"
#include "core/job_spec.h"
#include "core/policy.h"
#include "core/request.h"
#include "core/site.h"

enum tq_event_kind {
    TQ_EVENT_SUBMIT,
    TQ_EVENT_END,    /* an attempt has ended, for whatever cause; it may have been suspended */
    TQ_EVENT_CANCEL, /* what waits is forgotten, and what runs is told to stop */
    /* Only a pass starts jobs, so that all that end at one instant free their nodes first. */
    TQ_EVENT_PASS,
    /* The rest need a policy with rules, which may be tq_default_rules(). */
    TQ_EVENT_HOLD,    /* nothing more of the job starts; what runs goes on */
    TQ_EVENT_RELEASE, /* from any hold */
    TQ_EVENT_REQUEUE, /* what runs is stopped as preempted, and waits again */
    /* Of a node. Each may be repeated, and the last one stands. */
    TQ_EVENT_NODE_DOWN,  /* every attempt on it is told to stop at once, as node-failed */
    TQ_EVENT_NODE_DRAIN, /* it takes no more work */
    TQ_EVENT_NODE_UP,
    TQ_EVENT_NODE_BOOTED, /* answers a boot decision */
    /* The job takes the `spec`, `credentials`, `priority` and `is_vouched` of `submission`, as if
     * it had been submitted with them, or the event is bad and `err` says why. Its holds stay. Of a
     * job that has begun, only some terms may change: see docs/jobs.md. */
    TQ_EVENT_MODIFY,
    /* Of `count` instances of one ordinary task, from `instance` on. Those that wait are dropped,
     * those that run are told to stop for good, and the rest of the job goes on. */
    TQ_EVENT_CANCEL_INSTANCES,
    /* Something else has started a job that waits and is not held. Its first task's next instance
     * starts on the `hosts` of `submission` if it fits there now, whatever limits, reservations and
     * filters say. Else it goes on waiting. */
    TQ_EVENT_FOUND_RUNNING,
};

struct tq_node_set;

struct tq_submission {
    const struct tq_request *request; /* borrowed for the call */
    int64_t limit_ms;                 /* from 1 to TQ_LAST_TIME_MS, or TQ_UNLIMITED_MS */
    int32_t priority;                 /* the job's own; higher goes first */
    bool is_limit_missing; /* its queue's default or largest time goes before `limit_ms` */
    int64_t predicted_ms;  /* the driver's own prediction, for the `trace` predictor; 0: none */
    const struct tq_credentials *credentials; /* borrowed for the call; may be NULL */
    /* These need a policy with rules. A job with structure has a `spec`, which is borrowed for the
     * call and stands for `request` and the times above. */
    const struct tq_job_spec *spec;
    bool wants_finish; /* a finish decision, and drop decisions even if it is a plain job */
    /* For a job that the driver takes over from a record or from another scheduler: */
    int64_t waited_ms; /* its age counts from so much earlier */
    /* Somebody let it in, so no access list, bound of a queue or QOS, or limit rejects it. If it is
     * over a limit on its own, no limit counts it. */
    bool is_vouched;
    /* It starts in this step if it is plain and fits now, whatever limits and reservations say; on
     * `hosts` if it fits there. Those are rising ranges, borrowed for the call, and may be NULL. */
    bool is_running;
    const struct tq_node_set *hosts;
};

struct tq_event {
    enum tq_event_kind kind;
    int64_t time_ms; /* from 0 to TQ_LAST_TIME_MS; never goes back */
    uint64_t job;    /* the driver's name for it, unique among unfinished jobs */
    struct tq_submission submission;
    /* Of an end. The first two are those of its start; both are 0 for a plain job. An attempt that
     * was ended by a stop has the stop's outcome. */
    uint32_t task, instance;
    enum tq_outcome outcome;
    uint32_t node;
    int64_t until_ms; /* of a hold; 0: until it is released */
    uint32_t count;   /* of instances to cancel; from 1 */
};

enum tq_decision_kind {
    TQ_DECISION_START,
    TQ_DECISION_STOP,    /* a request: the attempt holds its resources until its end event */
    TQ_DECISION_REJECT,  /* the whole job, which is then finished */
    TQ_DECISION_SUSPEND, /* its cores are free from now on */
    TQ_DECISION_RESUME,
    TQ_DECISION_DROP,   /* instances that were to have another attempt, or a first, get none */
    TQ_DECISION_FINISH, /* nothing of the job is left; only for one that `wants_finish` */
    TQ_DECISION_BOOT,
    TQ_DECISION_RELEASE, /* of an idle node, which is off from now on */
    /* An attempt that has started has a new `limit_ms`, which counts all its running time, and a
     * new `deadline_ms`. That is not before now, and is TQ_NEVER_MS while the attempt is suspended.
     */
    TQ_DECISION_RETIME,
};

enum tq_reason {
    /* To start */
    TQ_REASON_FIRST_IN_QUEUE,
    TQ_REASON_BACKFILLED,
    TQ_REASON_PROMISED,
    /* To stop */
    TQ_REASON_CANCELLED,
    /* To reject: the job could not run even on the empty cluster */
    TQ_REASON_NO_SUCH_FEATURES,
    TQ_REASON_TOO_MANY_CORES,
    TQ_REASON_TOO_MUCH_MEMORY,
    TQ_REASON_TOO_MUCH_DISK,
    TQ_REASON_TOO_MANY_GPUS,
    TQ_REASON_NO_SUCH_NODE,
    TQ_REASON_TOO_FEW_NODES,
    TQ_REASON_SPLIT_GPU,
    /* To reject: the rules forbid it */
    TQ_REASON_NO_SUCH_QUEUE,
    TQ_REASON_NO_SUCH_QOS,
    TQ_REASON_QUEUE_FORBIDDEN,
    TQ_REASON_QOS_FORBIDDEN,
    TQ_REASON_QUEUE_TIME,
    TQ_REASON_QUEUE_SIZE,
    TQ_REASON_QOS_TIME,
    TQ_REASON_QOS_SIZE,
    TQ_REASON_NO_ROUTE,
    TQ_REASON_ALONE_OVER_LIMIT,
    TQ_REASON_TOO_MANY_SUBMITTED,
    TQ_REASON_ALWAYS_RESERVED,
    /* To start, in the second round */
    TQ_REASON_OVER_SOFT_LIMIT,
    /* To wake */
    TQ_REASON_PREDICTION_ENDS,
    TQ_REASON_RESERVATION_ENDS,
    TQ_REASON_NEW_PERIOD,
    TQ_REASON_CORE_TIME_FALLS,
    TQ_REASON_TIMER, /* a hold, a job's limit, a grace period, a least run time or an idle timeout
                      */
    /* To reject */
    TQ_REASON_NO_SUCH_LICENCE,
    TQ_REASON_TOO_MANY_LICENCES,
    TQ_REASON_NO_LOCATION,
    TQ_REASON_JOB_SIZE,
    TQ_REASON_NO_SUCH_TEMPLATE,
    TQ_REASON_TEMPLATE_FORBIDDEN,
    TQ_REASON_TEMPLATE_BOUND,
    TQ_REASON_FILTER, /* also to stop, and to drop */
    /* To start, or to resume */
    TQ_REASON_KEEPS,
    TQ_REASON_PREEMPTS,
    TQ_REASON_NODE_JOINS,
    TQ_REASON_NODE_LEAVES,
    TQ_REASON_CORES_RETURN,
    /* To stop, to suspend or to drop. A drop may also have TQ_REASON_CANCELLED, or a reason to
     * reject where a retry asks for more than it can have. */
    TQ_REASON_PREEMPTED,
    TQ_REASON_NODE_DOWN,
    TQ_REASON_REQUEUED,
    TQ_REASON_TASK_FAILED,
    TQ_REASON_JOB_TIME,
    TQ_REASON_DEPENDENCY,
    /* To finish, to boot and to release */
    TQ_REASON_NOTHING_LEFT,
    TQ_REASON_DEMAND,
    TQ_REASON_IDLE,
    /* To start, on its submission */
    TQ_REASON_FOUND_RUNNING,
    /* To wake */
    TQ_REASON_NEXT_CYCLE,
    /* To retime */
    TQ_REASON_MODIFIED,
    TQ_REASON_COUNT
};

/* A constant phrase, such as "no node has that much memory". */
const char *tq_reason_text(enum tq_reason reason);

struct tq_decision {
    enum tq_decision_kind kind;
    enum tq_reason reason;
    uint64_t job;
    /* Of a start. A task that prepares a node has the runs there of an instance that waits for it.
     */
    const struct tq_run *runs; /* valid until the attempt's end event */
    size_t run_count;
    /* When the driver ends the attempt if it still runs; may be TQ_NEVER_MS. Also of a resumption,
     * and of a stop, where a time that is not later than now means at once. A second stop may bring
     * it forward and change the outcome. */
    int64_t deadline_ms;
    int64_t planned_ms; /* its predicted time, or else its limit */
    /* Of a start, a drop or a rejection, once the rules' defaults and routes are applied: */
    int64_t limit_ms;
    bool is_limit_missing;                    /* neither the job nor its queue gave one */
    const struct tq_credentials *credentials; /* none is NULL; valid for the core's life */

    /* Which instance: see core/job_spec.h. Both are 0 for a plain job. */
    uint32_t task, instance;
    int32_t attempt;         /* of a start, or the one that a drop denies; from 1 */
    uint32_t count;          /* of a drop: so many instances from `instance` on */
    uint32_t node;           /* of a boot or a release */
    enum tq_outcome outcome; /* of a stop or a finish */
    bool keeps_progress;     /* of a stop: the attempt is to be checkpointed as it ends */
    /* Of a start: when dependencies, holds and its last attempt no longer kept it from the queue;
     * 0 if nothing did. */
    int64_t eligible_ms;
    const char *message; /* of a rejection or a drop: NULL, or more than `reason` says */
    /* Of a stop or a suspension for preemption: the job and the task that it makes room for. */
    uint64_t taker;
    uint32_t taker_task;
    uint32_t task_at_fault; /* of a submission's rejection, from 1: one of several; else 0 */
};

/* Valid until the next step. The driver carries them out in order. */
struct tq_decisions {
    const struct tq_decision *items;
    size_t count;
    /* After a pass: when the core wants the next, if no other comes first; or TQ_NEVER_MS. Only a
     * policy with rules ever wants one. After any other event it is TQ_NO_TIME. */
    int64_t wake_ms;
    enum tq_reason wake_reason;
};

struct tq_sched;

/* Borrows `site` for the core's life and copies `policy`. Returns NULL and fills `err`
 * on failure. */
struct tq_sched *tq_sched_create(const struct tq_site *site, const struct tq_policy *policy,
                                 struct tq_error *err);

/* Accepts NULL. */
void tq_sched_destroy(struct tq_sched *sched);

/* Returns 0, or -1 with `err` filled. A bad event (TQ_ERROR_INPUT) changes nothing. After running
 * out of memory, or an error in a script, the core refuses every step, and can only be destroyed.
 */
int tq_sched_step(struct tq_sched *sched, const struct tq_event *event, struct tq_decisions *out,
                  struct tq_error *err);

/* Whether a job that is vouched for is spared a rejection for that reason. */
bool tq_can_be_waived(enum tq_reason reason);

/* The reason for which the last job that was vouched for would else have been rejected, or 0. */
enum tq_reason tq_sched_waived(const struct tq_sched *sched);

/* From `time_ms` on, before the core's own time, a job held so much, or no longer did. */
struct tq_recollection {
    int64_t time_ms;
    bool is_end;
    struct tq_credentials credentials;
    struct tq_resources held;
};

/* Counts that towards fairshare. Call it in the order of time, before any job is submitted, and
 * with an end for each beginning. No later event may be earlier. Returns 0, or -1 with `err`
 * filled. */
int tq_sched_recall(struct tq_sched *sched, const struct tq_recollection *change,
                    struct tq_error *err);

#endif
