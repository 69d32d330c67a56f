/* The core's naive twin: the rules written the slow and obvious way, for small clusters. It places
 * one vnode at a time, looks at every node and job at every pass, and remembers nothing but
 * promises. */
#ifndef TQ_TESTS_CORE_TWIN_H
#define TQ_TESTS_CORE_TWIN_H

#include "core/parts.h"

#define TWIN_NODES 12
#define TWIN_GPUS 3
#define TWIN_JOBS 128
#define TWIN_VNODES 24
#define TWIN_WIDTH (TQ_RESOURCE_COUNT + TWIN_GPUS)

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
    TWIN_WAITING,
    TWIN_BOOKED,
    TWIN_RUNNING
};

struct twin_job {
    enum twin_state state;
    struct tq_request request;
    struct tq_resources vnodes[TWIN_VNODES];
    int vnode_count;
    int64_t limit_ms, start_ms;
    int32_t priority;
    struct twin_allocation allocation;
};

/* Start from zero, with a site and a policy. Jobs are numbered from 0 in the order
 * of submission. */
struct twin {
    const struct tq_site *site;
    struct tq_policy policy;
    int64_t now_ms;
    bool left_since_pass;
    struct twin_job jobs[TWIN_JOBS];
    int job_count;
    /* The last step's decisions: */
    struct {
        enum tq_decision_kind kind;
        int job;
    } decisions[TWIN_JOBS];
    int decision_count;
};

void twin_step(struct twin *twin, const struct tq_event *event);

/* Placement (twin_place.c) */

struct twin_amounts twin_capacity(const struct twin *twin);
void twin_subtract(struct twin_amounts *amounts, const struct twin_amounts *taken);

/* A job that must stay placeable in `future` beside the one being placed. */
struct twin_guard {
    const struct twin_job *job;
    const struct twin_amounts *future;
};

/* Places within `room`, ordering the nodes by the cores of `idle`. `guard` may be NULL. */
bool twin_place(const struct twin *twin, const struct twin_job *job,
                const struct twin_amounts *room, const struct twin_amounts *idle,
                const struct twin_guard *guard, struct twin_allocation *allocation);

#endif
