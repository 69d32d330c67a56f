/* What the speeds of node classes do to run times. */
#ifndef TQ_SIM_SPEEDS_H
#define TQ_SIM_SPEEDS_H

#include "core/site.h"
#include "workloads/trace.h"

/* In thousandths. The arrays are NULL where every node runs at the trace's own speed. */
struct tq_speeds {
    int64_t *by_node;
    int64_t *least_by_request; /* tq_speeds_least of each of the trace's */
    bool ignores_features;
};

/* False without memory; call tq_speeds_free all the same. */
bool tq_speeds_init(struct tq_speeds *speeds, const struct tq_site *site,
                    const struct tq_trace *trace);
void tq_speeds_free(struct tq_speeds *speeds);

/* For where the features of nodes or of jobs may change: any class may then get a job. */
void tq_speeds_ignore_features(struct tq_speeds *speeds, const struct tq_site *site,
                               const struct tq_trace *trace);

/* Of the classes with the request's features and, if it asks for any, GPUs. NULL is any class. */
int64_t tq_speeds_least(const struct tq_speeds *speeds, const struct tq_site *site,
                        const struct tq_request *request);

/* Only for where `by_node` is set: that of the slowest of those nodes, and how long a plain job
 * runs on them. */
int64_t tq_speeds_of_runs(const struct tq_speeds *speeds, const struct tq_run *runs,
                          size_t run_count);
int64_t tq_speeds_runtime_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job,
                             const struct tq_run *runs, size_t run_count);

int64_t tq_runtime_at_speed_ms(int64_t runtime_ms, int64_t millispeed);

/* A run time as a limit: one that the job keeps at that speed and any higher. */
int64_t tq_safe_limit_ms(int64_t runtime_ms, int64_t least_millispeed);

#endif
