/* The simulator: a driver of the core that plays a trace and reports to observers. */
#ifndef TQ_SIM_SIM_H
#define TQ_SIM_SIM_H

#include "config/config.h"
#include "core/sched.h"
#include "core/why.h"
#include "workloads/trace.h"

/* One try at running a job, or its rejection. Borrowed for the call. */
struct tq_attempt {
    size_t row; /* index into the trace's jobs */
    enum tq_outcome outcome;
    enum tq_reason reason; /* why it started, or why it was rejected */
    int64_t eligible_ms;
    int64_t start_ms, end_ms; /* TQ_NO_TIME if it never started */
    const struct tq_run *runs;
    size_t run_count;
    struct tq_resources held; /* the sum over its runs */
    /* As the site's rules made them: */
    int64_t limit_ms;
    int64_t planned_ms;    /* its predicted time, or else its limit */
    bool is_limit_missing; /* neither the job nor its queue gave one, so its run time stood in */
    /* With defaults and routes applied; none is NULL; valid until the replay ends. NULL where the
     * site has no rules: they are then the trace's. */
    const struct tq_credentials *credentials;
};

/* The cluster as an instant leaves it. It stays so until the next sample. */
struct tq_sample {
    int64_t time_ms;
    size_t submitted, waiting, running; /* jobs; `submitted` counts all so far */
    struct tq_resources held;
};

/* Either function may be NULL. Returning -1, with `err` filled, ends the replay. */
struct tq_observer {
    void *self;
    /* Called in the order of time. */
    int (*attempt_ended)(void *self, const struct tq_attempt *attempt, struct tq_error *err);
    int (*instant_ended)(void *self, const struct tq_sample *sample, struct tq_error *err);
};

/* Asks why jobs wait at some times, each after all that happens up to and at it. */
struct tq_inquiry {
    const int64_t *times_ms; /* rising, from 0 to TQ_LAST_TIME_MS */
    size_t time_count;
    void *self;
    /* Jobs are known by their rows. Both are borrowed for the call. Returning -1, with `err`
     * filled, ends the replay. */
    int (*answer)(void *self, const struct tq_state *state, const struct tq_waiting *waiting,
                  struct tq_error *err);
};

struct tq_replay {
    const struct tq_trace *trace;
    const struct tq_config *config;
    const struct tq_observer *observers;
    size_t observer_count;
    bool check; /* test every invariant at every step; a breach is a TQ_ERROR_FAILURE */
    struct tq_inquiry inquiry;
};

/* The Unix time at which the clock reads 0: tq_trace_epoch_ms of `sim.epoch`, or else 0. */
int64_t tq_replay_epoch_ms(const struct tq_trace *trace, const struct tq_config *config);

/* Plays the whole trace. Returns 0, or -1 with `err` filled. */
int tq_simulate(const struct tq_replay *replay, struct tq_error *err);

#endif
