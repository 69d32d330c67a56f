/* How many jobs of each kind each group of like nodes is offered. */
#ifndef TQ_WORKLOADS_GENERATE_PLAN_H
#define TQ_WORKLOADS_GENERATE_PLAN_H

#include "workloads/generate_shapes.h"

struct tq_kind_model {
    double mean_runtime_s;
    enum tq_resource resource; /* the one whose load the kind is there to supply */
};

extern const struct tq_kind_model tq_kind_models[TQ_KIND_COUNT];

/* The jobs of one kind that are sized for one group. Nothing ties them to it. */
struct tq_stream {
    double jobs_per_s;
    double
        job_work[TQ_RESOURCE_COUNT]; /* the mean of amount times seconds; 0 if it has no shapes */
};

struct tq_planned_group {
    struct tq_node_group nodes;
    struct tq_stream streams[TQ_KIND_COUNT];
};

struct tq_plan {
    struct tq_planned_group *groups; /* the caller frees them, also after a failure */
    size_t group_count;
};

/* Offers the busiest resource of the busiest group a load of exactly 1. `mix` is as in
 * tq_generate_options. Returns 0, or -1 with `err` filled. */
int tq_plan_workload(const struct tq_site *site, const double mix[TQ_KIND_COUNT],
                     struct tq_plan *plan, struct tq_error *err);

#endif
