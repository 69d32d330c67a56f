/* Changes to a trace before it is replayed. Each returns 0, or -1 with `err` filled; the trace is
 * then fit only to be destroyed. */
#ifndef TQ_WORKLOADS_TRANSFORM_H
#define TQ_WORKLOADS_TRANSFORM_H

#include "workloads/trace.h"

/* One end of a window. */
struct tq_bound {
    enum {
        TQ_BOUND_OPEN,
        TQ_BOUND_ON_CLOCK, /* on the trace's own clock */
        TQ_BOUND_DATE,     /* Unix time; needs the trace's epoch */
    } kind;
    int64_t time_ms;
};

/* Applied in this order. Zero changes nothing. */
struct tq_transform {
    /* Keeps jobs submitted at or after `from` and before `to`. Keeping none is an error. */
    struct tq_bound from, to;
    /* Multiplies submit times, rounding down to a second. Recorded start and eligible times move
     * with their job, and the epoch moves so that the first job keeps its date. */
    double arrival_factor;
    bool exact_limits; /* each limit becomes the run time, and at least a second */
};

/* Sorts last, so that jobs which come to share a submit time stay in the order they had. */
int tq_trace_transform(struct tq_trace *trace, const struct tq_transform *transform,
                       struct tq_error *err);

/* For a replay on one pool of cores: each job asks for its total cores and nothing else, as
 * one-core vnodes, or as one vnode if the total is not whole. Jobs that lose GPUs, features or
 * exclusive use are counted as mended. `prefer` and `has_default_cores` are kept. */
int tq_trace_flatten(struct tq_trace *trace, struct tq_error *err);

#endif
