/* The interface of an order: a policy that says where a waiting job stands in the queue. A queue's
 * tier goes before any order, and ties go to the earlier submission unless they are drawn by lot.
 */
#ifndef TQ_CORE_PRIORITY_H
#define TQ_CORE_PRIORITY_H

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/site.h"

struct tq_identity;
struct tq_rules;

/* Priorities are not rounded to whole points, and their arithmetic is exact. */
#define TQ_POINT ((tq_wide)1 << 48)
#define TQ_MAX_PRIORITY ((tq_wide)1 << 120)
#define TQ_MAX_SLOPE ((tq_wide)1 << 74)
#define TQ_MAX_WEIGHT INT64_C(4294967295)

/* All that an order or a predictor may know of a job. */
struct tq_traits {
    const struct tq_identity *who;
    struct tq_resources asked; /* by all its vnodes; whole nodes if it is exclusive */
    int64_t nodes;             /* the fewest that could hold it */
    const struct tq_resources *queue_capacity; /* of the nodes that its queue may use */
    int64_t submit_ms, limit_ms;
    int32_t priority; /* its own */
    /* Only for an order: */
    int64_t eligible_ms; /* its wait counts from here, and is never negative */
    int64_t planned_ms;  /* its predicted time, or else its limit */
    int64_t passed_over; /* by so many jobs that started from behind it */
    tq_wide fairshare;   /* its factor, in points */
};

/* A job's priority as a straight line in time, so that the core can tell when jobs change places
 * without asking again. Asked at any time before `until_ms`, the order would give the same line. */
struct tq_standing {
    tq_wide priority; /* at the time asked about; higher goes first; within TQ_MAX_PRIORITY of 0 */
    tq_wide slope;    /* its gain each millisecond, from 0 to TQ_MAX_SLOPE */
    int64_t until_ms; /* later than the time asked about; may be TQ_NEVER_MS */
    /* If set, another fairshare factor would only add `fairshare_weight` times the difference. */
    bool is_linear_in_fairshare;
    int64_t fairshare_weight;
};

enum tq_term {
    TQ_TERM_AGE,
    TQ_TERM_XFACTOR,
    TQ_TERM_BYPASS,
    TQ_TERM_SIZE,
    TQ_TERM_NODES,
    TQ_TERM_CORES,
    TQ_TERM_MEMORY,
    TQ_TERM_GPUS,
    TQ_TERM_TIME,
    TQ_TERM_QUEUE,
    TQ_TERM_QOS,
    TQ_TERM_USER,
    TQ_TERM_ACCOUNT,
    TQ_TERM_FAIRSHARE,
    TQ_TERM_JOB,
    TQ_TERM_COUNT
};

/* Sets of terms whose sum may be capped. */
enum tq_term_group {
    TQ_GROUP_SERVICE,     /* age, xfactor, bypass */
    TQ_GROUP_RESOURCES,   /* size to time */
    TQ_GROUP_CREDENTIALS, /* queue to account */
    TQ_TERM_GROUP_COUNT
};

/* As a site file writes them; NULL after the last. */
const char *tq_term_name(size_t term);
const char *tq_term_group_name(size_t group);

/* A priority as people read it. */
struct tq_terms {
    double total; /* NAN where the terms are compared in turn and not added */
    size_t count;
    struct tq_term_value {
        const char *name; /* constant */
        double value;     /* before its weight */
        double points;    /* what it adds to the total; NAN if it is no sum */
    } items[TQ_TERM_COUNT + TQ_TERM_GROUP_COUNT + 1];
};

/* What, besides a job's fixed traits, can change its standing. */
enum {
    TQ_READS_TIME = 1,
    TQ_READS_FAIRSHARE = 2,
    TQ_READS_PASSED_OVER = 4,
};

struct tq_order {
    const char *name;
    unsigned (*reads)(const struct tq_rules *rules); /* NULL: none of them */
    /* Returns NULL without memory. Where these two are NULL, `self` is the settings' `script`. */
    void *(*create)(const struct tq_rules *rules, const struct tq_site *site);
    void (*destroy)(void *self);
    /* Fills `standing`, which comes as a constant 0, and `terms`, which comes empty or is NULL.
     * Returns 0, or -1 with `err` filled. */
    int (*stand)(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err);
};

/* The priority of the job's queue, then of its QOS, then its own. */
extern const struct tq_order tq_rank;

struct tq_priority_settings {
    const struct tq_order *order; /* NULL: by rank */
    int64_t period_ms;            /* waits are those of the last multiple of it; 0: of each pass */
    void *script;
    /* Of the weighted sum. A cap of 0 is none. */
    bool is_raw;
    struct tq_weight {
        int64_t weight;
        int64_t millicap; /* on the term's value, before its weight */
    } terms[TQ_TERM_COUNT];
    int64_t group_caps[TQ_TERM_GROUP_COUNT];          /* in whole points */
    int64_t max_age_ms, max_millixfactor, max_bypass; /* where a normalised term reaches 1 */
    int64_t xfactor_least_limit_ms;
    bool favours_small;
    bool has_least, has_most;
    int64_t least, most; /* bounds on the sum, in whole points */
};

#endif
