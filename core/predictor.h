/* The interface of a predictor: a policy that says, once, at submission, how long to plan for a
 * job. It keeps nothing, and sees only jobs that have ended. */
#ifndef TQ_CORE_PREDICTOR_H
#define TQ_CORE_PREDICTOR_H

#include "core/policy.h"
#include "core/priority.h"

#define TQ_HISTORY_JOBS 16

/* The jobs of one user that ended last, the latest first. Jobs with no user share one. */
struct tq_history {
    size_t count;
    struct tq_past_job {
        int64_t runtime_ms, limit_ms, end_ms, millicores;
    } jobs[TQ_HISTORY_JOBS];
};

struct tq_prediction_settings;

struct tq_forecast_input {
    const struct tq_prediction_settings *settings;
    const struct tq_traits *job;
    const struct tq_history *history; /* of its user */
    int64_t given_ms;                 /* the submission's `predicted_ms` */
};

struct tq_predictor {
    const char *name;
    struct tq_policy_key keys[TQ_MAX_POLICY_KEYS];
    /* `*runtime_ms` comes as the job's limit. The core keeps the answer between 1 and the limit.
     * Returns 0, or -1 with `err` filled. */
    int (*predict)(const struct tq_forecast_input *input, int64_t *runtime_ms,
                   struct tq_error *err);
};

struct tq_prediction_settings {
    const struct tq_predictor *predictor; /* NULL: plans go by limits */
    int64_t values[TQ_MAX_POLICY_KEYS];   /* in the order of its keys; 0 when not set */
    void *script;
};

#endif
