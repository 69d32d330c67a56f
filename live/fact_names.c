/* The names under which the values of the core's enums are stored. They never change. */
#include "live/fact_names.h"

#include "core/base/array.h"
#include "core/state.h"
#include "core/usage.h"

#define NAMES(tag, ...)                                                                            \
    static const char *const tag##_texts[] = { __VA_ARGS__ };                                      \
    const struct tq_fact_names tag##_names = { tag##_texts, TQ_COUNT_OF(tag##_texts) }

NAMES(tq_event_kind, [TQ_EVENT_SUBMIT] = "submit", [TQ_EVENT_END] = "end",
      [TQ_EVENT_CANCEL] = "cancel", [TQ_EVENT_PASS] = "pass", [TQ_EVENT_HOLD] = "hold",
      [TQ_EVENT_RELEASE] = "release", [TQ_EVENT_REQUEUE] = "requeue",
      [TQ_EVENT_NODE_DOWN] = "node-down", [TQ_EVENT_NODE_DRAIN] = "node-drain",
      [TQ_EVENT_NODE_UP] = "node-up", [TQ_EVENT_NODE_BOOTED] = "node-booted",
      [TQ_EVENT_MODIFY] = "modify", [TQ_EVENT_CANCEL_INSTANCES] = "cancel-instances",
      [TQ_EVENT_FOUND_RUNNING] = "found-running");

NAMES(tq_decision_kind, [TQ_DECISION_START] = "start", [TQ_DECISION_STOP] = "stop",
      [TQ_DECISION_REJECT] = "reject", [TQ_DECISION_SUSPEND] = "suspend",
      [TQ_DECISION_RESUME] = "resume", [TQ_DECISION_DROP] = "drop", [TQ_DECISION_FINISH] = "finish",
      [TQ_DECISION_BOOT] = "boot", [TQ_DECISION_RELEASE] = "release",
      [TQ_DECISION_RETIME] = "retime");

NAMES(tq_reason, [TQ_REASON_FIRST_IN_QUEUE] = "first-in-queue",
      [TQ_REASON_BACKFILLED] = "backfilled", [TQ_REASON_PROMISED] = "promised",
      [TQ_REASON_CANCELLED] = "cancelled", [TQ_REASON_NO_SUCH_FEATURES] = "no-such-features",
      [TQ_REASON_TOO_MANY_CORES] = "too-many-cores",
      [TQ_REASON_TOO_MUCH_MEMORY] = "too-much-memory", [TQ_REASON_TOO_MUCH_DISK] = "too-much-disk",
      [TQ_REASON_TOO_MANY_GPUS] = "too-many-gpus", [TQ_REASON_NO_SUCH_NODE] = "no-such-node",
      [TQ_REASON_TOO_FEW_NODES] = "too-few-nodes", [TQ_REASON_SPLIT_GPU] = "split-gpu",
      [TQ_REASON_NO_SUCH_QUEUE] = "no-such-queue", [TQ_REASON_NO_SUCH_QOS] = "no-such-qos",
      [TQ_REASON_QUEUE_FORBIDDEN] = "queue-forbidden", [TQ_REASON_QOS_FORBIDDEN] = "qos-forbidden",
      [TQ_REASON_QUEUE_TIME] = "queue-time", [TQ_REASON_QUEUE_SIZE] = "queue-size",
      [TQ_REASON_QOS_TIME] = "qos-time", [TQ_REASON_QOS_SIZE] = "qos-size",
      [TQ_REASON_NO_ROUTE] = "no-route", [TQ_REASON_ALONE_OVER_LIMIT] = "alone-over-limit",
      [TQ_REASON_TOO_MANY_SUBMITTED] = "too-many-submitted",
      [TQ_REASON_ALWAYS_RESERVED] = "always-reserved",
      [TQ_REASON_OVER_SOFT_LIMIT] = "over-soft-limit",
      [TQ_REASON_PREDICTION_ENDS] = "prediction-ends",
      [TQ_REASON_RESERVATION_ENDS] = "reservation-ends", [TQ_REASON_NEW_PERIOD] = "new-period",
      [TQ_REASON_CORE_TIME_FALLS] = "core-time-falls", [TQ_REASON_TIMER] = "timer",
      [TQ_REASON_NO_SUCH_LICENCE] = "no-such-licence",
      [TQ_REASON_TOO_MANY_LICENCES] = "too-many-licences", [TQ_REASON_NO_LOCATION] = "no-location",
      [TQ_REASON_JOB_SIZE] = "job-size", [TQ_REASON_NO_SUCH_TEMPLATE] = "no-such-template",
      [TQ_REASON_TEMPLATE_FORBIDDEN] = "template-forbidden",
      [TQ_REASON_TEMPLATE_BOUND] = "template-bound", [TQ_REASON_FILTER] = "filter",
      [TQ_REASON_KEEPS] = "keeps", [TQ_REASON_PREEMPTS] = "preempts",
      [TQ_REASON_NODE_JOINS] = "node-joins", [TQ_REASON_NODE_LEAVES] = "node-leaves",
      [TQ_REASON_CORES_RETURN] = "cores-return", [TQ_REASON_PREEMPTED] = "preempted",
      [TQ_REASON_NODE_DOWN] = "node-down", [TQ_REASON_REQUEUED] = "requeued",
      [TQ_REASON_TASK_FAILED] = "task-failed", [TQ_REASON_JOB_TIME] = "job-time",
      [TQ_REASON_DEPENDENCY] = "dependency", [TQ_REASON_NOTHING_LEFT] = "nothing-left",
      [TQ_REASON_DEMAND] = "demand", [TQ_REASON_IDLE] = "idle",
      [TQ_REASON_FOUND_RUNNING] = "found-running", [TQ_REASON_NEXT_CYCLE] = "next-cycle",
      [TQ_REASON_MODIFIED] = "modified");

NAMES(tq_outcome, [TQ_OUTCOME_UNKNOWN] = "unknown", [TQ_OUTCOME_COMPLETED] = "completed",
      [TQ_OUTCOME_FAILED] = "failed", [TQ_OUTCOME_TIMEOUT] = "timeout",
      [TQ_OUTCOME_OUT_OF_MEMORY] = "out-of-memory", [TQ_OUTCOME_PREEMPTED] = "preempted",
      [TQ_OUTCOME_NODE_FAILED] = "node-failed", [TQ_OUTCOME_CANCELLED] = "cancelled",
      [TQ_OUTCOME_REJECTED] = "rejected");

NAMES(tq_after, [TQ_AFTER_SUCCESS] = "success", [TQ_AFTER_START] = "start",
      [TQ_AFTER_FAILURE] = "failure", [TQ_AFTER_END] = "end");

NAMES(tq_prospect, [TQ_PROSPECT_OPEN] = "open", [TQ_PROSPECT_MET] = "met",
      [TQ_PROSPECT_BROKEN] = "broken");

NAMES(tq_task_role, [TQ_TASK_ORDINARY] = "ordinary", [TQ_TASK_PREPARE] = "prepare",
      [TQ_TASK_RELEASE] = "release");

NAMES(tq_phase, [TQ_PHASE_WAITING] = "waiting", [TQ_PHASE_DUE] = "due",
      [TQ_PHASE_RUNNING] = "running", [TQ_PHASE_STOPPING] = "stopping");

NAMES(tq_tenure, [TQ_TENURE_NEW] = "new", [TQ_TENURE_PREPARING] = "preparing",
      [TQ_TENURE_READY] = "ready", [TQ_TENURE_LEAVING] = "leaving");

NAMES(tq_health, [TQ_HEALTHY] = "healthy", [TQ_DRAINED] = "drained", [TQ_DOWN] = "down");

NAMES(tq_power, [TQ_POWER_ON] = "on", [TQ_POWER_OFF] = "off", [TQ_POWER_BOOTING] = "booting");

NAMES(tq_sharer, [TQ_SHARER_USER] = "user", [TQ_SHARER_ACCOUNT] = "account",
      [TQ_SHARER_QUEUE] = "queue", [TQ_SHARER_QOS] = "qos", [TQ_SHARER_MEMBER] = "member");
