/* What a trace asks of a machine, whatever the policy. */
#ifndef TQ_ANALYSIS_DEMAND_H
#define TQ_ANALYSIS_DEMAND_H

#include "workloads/trace.h"

/* How a resource is named and counted in results. */
struct tq_resource_label {
    const char *name;     /* "GPUs" */
    const char *key;      /* "gpus" */
    const char *unit_key; /* "memory_mib": the key of an amount */
    double per_unit;      /* the core's integer units in one of those */
};

extern const struct tq_resource_label tq_resource_labels[TQ_RESOURCE_COUNT];

/* For each of the trace's requests, the sum over its vnodes. The caller frees it. NULL without
 * memory. */
struct tq_resources *tq_request_amounts(const struct tq_trace *trace);

/* The most of a resource that jobs held at once, going by their recorded starts and run times. A
 * job that ends as another starts does not overlap it. It is NAN where the record shows no use
 * of the resource, or an arrival factor has moved the starts. Returns 0, or -1 with
 * `err` filled. */
int tq_recorded_peak(const struct tq_trace *trace, const struct tq_resources *amounts,
                     enum tq_resource resource, double *peak, struct tq_error *err);

#endif
