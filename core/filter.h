/* The interface of a filter: a site's own say on a job, when it is submitted and when it is about
 * to start. docs/filters.md says what each verdict does. A filter keeps nothing between calls. */
#ifndef TQ_CORE_FILTER_H
#define TQ_CORE_FILTER_H

#include "core/base/error.h"
#include "core/job_spec.h"

struct tq_draft;
struct tq_identity;

enum tq_standing_of_job {
    TQ_JOB_IS_WAITING, /* none of its instances holds resources */
    TQ_JOB_IS_HELD,    /* likewise, by a hold or a dependency */
    TQ_JOB_IS_RUNNING,
};

/* What a filter may know of a job that the core has. */
struct tq_glance {
    uint64_t id;
    const char *name, *template_name; /* NULL if it has none, or is a plain job */
    const struct tq_identity *who;
    int32_t priority;
    int64_t submit_ms;
    enum tq_standing_of_job state;
    bool is_preemptible;
    struct tq_resources held;  /* by all its instances */
    struct tq_resources asked; /* by one instance: the one to start, or else its first task's */
};

/* The cluster and the queue, for the length of one call. */
struct tq_outlook {
    int64_t now_ms;
    void *self;
    /* On the nodes that are up and match a well-formed expression, which may be NULL. What an
     * instance is being offered is still idle. */
    void (*measure)(void *self, const char *features, struct tq_resources *idle,
                    struct tq_resources *capacity);
    /* Every unfinished job, in the order of submission. NULL without memory. */
    const struct tq_glance *(*jobs)(void *self, size_t *count);
    /* Each takes effect after the call, and not on the job that is being judged. A hold is at least
     * a second, and a requeued job is held too. False without memory. */
    bool (*hold)(void *self, uint64_t job, int64_t duration_ms);
    bool (*requeue)(void *self, uint64_t job, int64_t hold_ms);
    /* Of the site's, for a well-formed request: 0 if it could never run, and -1 without memory. */
    int64_t (*fewest_nodes)(void *self, const struct tq_request *request);
};

enum tq_ruling_kind {
    TQ_RULING_YES, /* accept, or start */
    TQ_RULING_NO,  /* reject, or fail */
    /* Only when it is about to start: */
    TQ_RULING_BLOCK,
    TQ_RULING_KEEP,
    TQ_RULING_HOLD,
};

#define TQ_MESSAGE_SIZE 256

struct tq_ruling {
    enum tq_ruling_kind kind;
    int64_t delay_ms;              /* of the last three; 0 for the default */
    char message[TQ_MESSAGE_SIZE]; /* of a no; UTF-8 */
};

/* An instance that has been found nodes. */
struct tq_activation {
    struct tq_glance job;
    const struct tq_task_spec *task;
    struct tq_resources offered;
    int64_t node_count;
    bool is_growth; /* the job has started before */
    bool is_backfill;
};

/* Either function may be NULL. `ruling` comes zeroed. Each returns 0, or -1 with `err` filled,
 * which halts the core. */
struct tq_filter {
    void *self;
    int (*submit)(void *self, struct tq_draft *job, const struct tq_outlook *outlook,
                  struct tq_ruling *ruling, struct tq_error *err);
    int (*activate)(void *self, const struct tq_activation *activation,
                    const struct tq_outlook *outlook, struct tq_ruling *ruling,
                    struct tq_error *err);
};

#endif
