/* What the speeds of node classes do to run times. */
#ifndef TQ_SIM_SPEEDS_H
#define TQ_SIM_SPEEDS_H

#include "core/site.h"
#include "workloads/trace.h"

/* In thousandths. Both are NULL where every node runs at the trace's own speed. */
struct tq_speeds {
    int64_t *by_node;
    int64_t *least_by_request; /* of the classes with its features and, if it asks for any, GPUs */
};

/* False without memory; call tq_speeds_free all the same. */
bool tq_speeds_init(struct tq_speeds *speeds, const struct tq_site *site,
                    const struct tq_trace *trace);
void tq_speeds_free(struct tq_speeds *speeds);

/* These two are only for where `by_node` is set. */

/* How long the job runs on those nodes. */
int64_t tq_speeds_runtime_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job,
                             const struct tq_run *runs, size_t run_count);

/* Its run time as a limit: one that it keeps wherever it is placed. */
int64_t tq_speeds_safe_limit_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job);

#endif
