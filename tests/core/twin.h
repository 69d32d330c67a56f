/* The core's naive twin: the rules written the slow and obvious way, for small clusters. It places
 * one vnode at a time, looks at every node and job at every pass, asks the order about every job
 * each time, and remembers no plan but promises. */
#ifndef TQ_TESTS_CORE_TWIN_H
#define TQ_TESTS_CORE_TWIN_H

#include "core/parts.h"
#include "core/shares.h"

#define TWIN_NODES 12
#define TWIN_GPUS 3
#define TWIN_JOBS 128
#define TWIN_VNODES 24
#define TWIN_LIMITS 4
#define TWIN_RESERVATIONS 4
#define TWIN_WIDTH (TQ_RESOURCE_COUNT + TWIN_GPUS)
#define TWIN_WEEK_MS (7 * TQ_DAY_MS)

/* A bit for each node. */
typedef unsigned twin_nodes;

/* For each node: the resources, then each GPU. */
struct twin_amounts {
    int64_t on[TWIN_NODES][TWIN_WIDTH];
};

struct twin_allocation {
    struct twin_amounts held;
    int64_t asked_millicores[TWIN_NODES];
};

enum twin_state {
    TWIN_GONE,
    TWIN_KEPT_OUT,
    TWIN_WAITING,
    TWIN_BOOKED,
    TWIN_RUNNING
};

struct twin_job {
    enum twin_state state;
    struct tq_identity who;
    struct tq_request request;
    struct tq_resources vnodes[TWIN_VNODES];
    int vnode_count;
    twin_nodes nodes; /* that it may use, reservations aside */
    struct tq_resources queue_capacity;
    struct tq_traits traits;
    /* For each limit, the first job that it is counted with; NULL if the limit does not apply. */
    const struct twin_job *group[TWIN_LIMITS];
    size_t holder;
    tq_wide priority;
    uint64_t lot;
    int64_t start_ms;
    struct twin_allocation allocation;
    bool started_over_soft_limit;
};

/* What a history may come across. The tests count these, to know that every rule is at work. */
enum twin_sight {
    TWIN_SAW_REJECTION,
    TWIN_SAW_UNKNOWN_NAME,
    TWIN_SAW_NO_ACCESS,
    TWIN_SAW_OUT_OF_BOUNDS,
    TWIN_SAW_ALONE_OVER_LIMIT,
    TWIN_SAW_ALWAYS_RESERVED,
    TWIN_SAW_TOO_MANY_SUBMITTED,
    TWIN_SAW_LATER_ROUTE,
    TWIN_SAW_DEFAULT_TIME,
    TWIN_SAW_DEFAULT_MEMORY,
    TWIN_SAW_KEPT_NODE_NEEDED,
    TWIN_SAW_PREFERENCE_DECIDE,
    TWIN_SAW_TIER_DECIDE,
    TWIN_SAW_OVERTAKING,
    TWIN_SAW_OVERTAKING_IN_A_PASS,
    TWIN_SAW_PASSING_OVER,
    TWIN_SAW_OVER_MEASURE, /* one for each enum tq_measure */
    TWIN_SAW_KEPT_OUT = TWIN_SAW_OVER_MEASURE + TQ_MEASURE_COUNT,
    TWIN_SAW_SECOND_ROUND_START,
    TWIN_SAW_PASS_BEGIN_AGAIN,
    TWIN_SAW_ONE_OFF_HOLD,
    TWIN_SAW_STANDING_HOLD,
    TWIN_SAW_PREDICTION_OUTLIVED,
    TWIN_SAW_DEPTH_REACHED,
    TWIN_SAW_BACKFILL_REORDERED,
    TWIN_SAW_SEVERAL_BOOKINGS,
    TWIN_SAW_PROMISE_LOST,
    TWIN_SAW_PROMISE_BROKEN,
    TWIN_SAW_WAKE_FOR_PREDICTION,
    TWIN_SAW_WAKE_FOR_RESERVATION,
    TWIN_SAW_WAKE_FOR_PERIOD,
    TWIN_SAW_WAKE_FOR_CORE_TIME,
    TWIN_SAW_WAKE_FOR_PROMISE,
    TWIN_SIGHT_COUNT
};

/* Ends with NULL. */
struct twin_line {
    struct twin_job *jobs[TWIN_JOBS + 1];
};

/* Jobs are numbered from 0 in the order of submission. */
struct twin {
    const struct tq_site *site;
    struct tq_policy policy;
    const struct tq_rules *rules; /* never NULL */
    const struct tq_node_class *class_of[TWIN_NODES];
    int node_count;
    struct twin_amounts capacity;
    twin_nodes reserved[TWIN_RESERVATIONS];
    struct tq_directory directory;
    const struct tq_order *order;
    void *order_self;
    struct tq_shares *shares; /* NULL unless the order reads fairshare */

    int64_t now_ms;
    bool left_since_pass;
    struct twin_job jobs[TWIN_JOBS];
    int job_count;
    struct twin_line queue; /* as last ordered, with any that have started since */
    struct {
        const char *user;
        struct tq_past_job job;
    } ended[TWIN_JOBS];
    int ended_count;

    /* Of the last step: */
    struct {
        enum tq_decision_kind kind;
        int job;
    } decisions[TWIN_JOBS];
    int decision_count;
    int64_t wake_ms;

    bool saw[TWIN_SIGHT_COUNT];
};

/* Borrows the site, the policy's rules and the names in events. */
void twin_init(struct twin *twin, const struct tq_site *site, const struct tq_policy *policy);
void twin_free(struct twin *twin);

void twin_step(struct twin *twin, const struct tq_event *event);

#endif
