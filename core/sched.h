/* The scheduling core: events in, decisions out. It reads no clock, file or global, so the same
 * events give the same decisions. The simulator, the tests and any program that embeds it are its
 * drivers. */
#ifndef TQ_CORE_SCHED_H
#define TQ_CORE_SCHED_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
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
    int32_t priority;                 /* higher goes first; ties go to the earlier submission */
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
};

/* Valid until the next step. The driver carries them out in order. */
struct tq_decisions {
    const struct tq_decision *items;
    size_t count;
};

struct tq_sched;

/* Borrows `site` for the core's life and copies `policy`. Returns NULL and fills `err`
 * on failure. */
struct tq_sched *tq_sched_create(const struct tq_site *site, const struct tq_policy *policy,
                                 struct tq_error *err);

/* Accepts NULL. */
void tq_sched_destroy(struct tq_sched *sched);

/* Returns 0, or -1 with `err` filled. A bad event (TQ_ERROR_INPUT) changes nothing. After running
 * out of memory the core refuses every step, and can only be destroyed. */
int tq_sched_step(struct tq_sched *sched, const struct tq_event *event, struct tq_decisions *out,
                  struct tq_error *err);

#endif
