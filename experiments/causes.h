/* Where the waiting of a whole replay came from, and why cores and GPUs stood idle. The totals are
 * exact, and their split by cause is estimated from samples. docs/explain.md defines each cause.
 *
 * Create one, give its observer to a replay beside a score's, then call tq_causes_finish with that
 * score's summary. */
#ifndef TQ_EXPERIMENTS_CAUSES_H
#define TQ_EXPERIMENTS_CAUSES_H

#include "analysis/summary.h"
#include "core/idle.h"

/* The causes of core/why.h, with like ones taken together. */
enum tq_wait_source {
    TQ_WAIT_RESOURCES,
    TQ_WAIT_PRIORITY,     /* also the wait for a pass */
    TQ_WAIT_LIMITS,       /* also licences and filters */
    TQ_WAIT_DEPENDENCIES, /* also holds */
    TQ_WAIT_RESERVATIONS,
    TQ_WAIT_NODES_DOWN,
    TQ_WAIT_PREEMPTION, /* suspended, or waiting for victims to go */
    TQ_WAIT_UNSAMPLED,  /* of a kind of job that no sample found waiting */
    TQ_WAIT_SOURCE_COUNT
};

enum tq_wait_source tq_wait_source_of(enum tq_cause cause);

/* A key for programs, such as "nodes-down", and a label for people, such as "nodes down". */
struct tq_cause_name {
    const char *key, *label;
};

extern const struct tq_cause_name tq_wait_source_names[TQ_WAIT_SOURCE_COUNT];
extern const struct tq_cause_name tq_idle_cause_names[TQ_IDLE_CAUSE_COUNT];

/* Jobs times how long they were submitted, unfinished and not running. */
struct tq_wait_split {
    double job_hours; /* the sum of the rest */
    double by[TQ_WAIT_SOURCE_COUNT];
};

/* Core-hours or GPU-hours. Elastic nodes that are off count for nothing. */
struct tq_idle_split {
    double held_hours;
    double idle_hours; /* the sum of the rest */
    double by[TQ_IDLE_CAUSE_COUNT];
};

struct tq_cause_period {
    int64_t from_ms, to_ms;
    struct tq_wait_split wait; /* of the scored jobs */
    struct tq_idle_split cores, gpus;
};

struct tq_kind_waits {
    const char *name; /* borrowed from the summary */
    size_t jobs;
    struct tq_wait_split wait;
};

#define TQ_CAUSE_INTERVALS 100
#define TQ_CAUSE_KINDS 12 /* of more, the rarest are taken together as "others" */

/* All but the last two are filled by tq_causes_finish. */
struct tq_causes {
    size_t sample_count;        /* 0 if nothing ever waited, and all is then exact */
    struct tq_cause_period all; /* from the end of the warm-up to the last end */
    struct tq_cause_period intervals[TQ_CAUSE_INTERVALS]; /* of about one length */
    size_t interval_count;                                /* 0 if `all` has no length */
    struct tq_kind_waits kinds[TQ_CAUSE_KINDS];           /* by falling number of jobs */
    size_t kind_count;   /* 0 unless the summary is grouped by TQ_BY_KIND */
    size_t most_samples; /* may be lowered before then, though not to 0 */
    struct tq_causes_store *store;
};

/* Returns NULL and fills `err` on failure. */
struct tq_causes *tq_causes_create(struct tq_error *err);

/* Accepts NULL. */
void tq_causes_destroy(struct tq_causes *causes);

/* Notes when jobs wait in one replay, so that the samples can be spread over that time. */
struct tq_observer tq_causes_observer(struct tq_causes *causes);

/* Call once, with the summary of that replay. It replays again to take the samples, of which there
 * are fewer where the queue is deep or the cluster large. Returns 0, or -1 with `err` filled. */
int tq_causes_finish(struct tq_causes *causes, const struct tq_summary *summary,
                     struct tq_error *err);

#endif
