/* The scheduling core: events in, decisions out. It reads no clock, file or global, so the same
 * events give the same decisions. The simulator, the tests and any program that embeds it are its
 * drivers. */
#ifndef TQ_CORE_SCHED_H
#define TQ_CORE_SCHED_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/credentials.h"
#include "core/policy.h"
#include "core/request.h"
#include "core/site.h"

enum tq_event_kind {
    TQ_EVENT_SUBMIT,
    TQ_EVENT_END,    /* a running job has ended, for whatever cause */
    TQ_EVENT_CANCEL, /* a waiting job is forgotten; a running one is told to stop */
    /* Only a pass starts jobs, so that all that end at one instant free their nodes first. */
    TQ_EVENT_PASS,
};

struct tq_submission {
    const struct tq_request *request; /* borrowed for the call */
    int64_t limit_ms;                 /* from 1 to TQ_LAST_TIME_MS, or TQ_UNLIMITED_MS */
    int32_t priority;                 /* the job's own; higher goes first */
    bool is_limit_missing; /* its queue's default or largest time goes before `limit_ms` */
    int64_t predicted_ms;  /* the driver's own prediction, for the `trace` predictor; 0: none */
    const struct tq_credentials *credentials; /* borrowed for the call; may be NULL */
};

struct tq_event {
    enum tq_event_kind kind;
    int64_t time_ms; /* from 0 to TQ_LAST_TIME_MS; never goes back */
    uint64_t job;    /* the driver's name for it, unique among unfinished jobs */
    struct tq_submission submission;
};

enum tq_decision_kind {
    TQ_DECISION_START,
    TQ_DECISION_STOP, /* a request: the job holds its resources until its end event */
    TQ_DECISION_REJECT,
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
    TQ_REASON_COUNT
};

/* A constant phrase, such as "no node has that much memory". */
const char *tq_reason_text(enum tq_reason reason);

struct tq_decision {
    enum tq_decision_kind kind;
    enum tq_reason reason;
    uint64_t job;
    /* Of a start: */
    const struct tq_run *runs; /* valid until the job's end event */
    size_t run_count;
    int64_t deadline_ms; /* when the driver ends the job if it still runs; may be TQ_NEVER_MS */
    int64_t planned_ms;  /* its predicted time, or else its limit */
    /* Of a start or a rejection, once the rules' defaults and routes are applied: */
    int64_t limit_ms;
    bool is_limit_missing;                    /* neither the job nor its queue gave one */
    const struct tq_credentials *credentials; /* none is NULL; valid for the core's life */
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

#endif
