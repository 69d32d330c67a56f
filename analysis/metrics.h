/* From each job's terms to the metrics of a set of jobs. */
#ifndef TQ_ANALYSIS_METRICS_H
#define TQ_ANALYSIS_METRICS_H

#include "analysis/summary.h"

/* One job's terms of the sums. */
struct tq_job_terms {
    uint32_t row;
    uint8_t outcome;
    bool recorded; /* it started here and in the record */
    double slowdown, area, area_response;
};

/* Running sums over a set of jobs. */
struct tq_sums {
    size_t outcomes[TQ_OUTCOME_COUNT];
    size_t recorded;
    double slowdown, area, area_response;
};

static inline void tq_sums_add(struct tq_sums *sums, const struct tq_job_terms *terms)
{
    sums->outcomes[terms->outcome]++;
    sums->recorded += terms->recorded;
    sums->slowdown += terms->slowdown;
    sums->area += terms->area;
    sums->area_response += terms->area_response;
}

/* What only a job in a replay that is not plain can have. */
struct tq_job_extras {
    int64_t held_ms; /* from its submission until it was eligible */
    double area_lost;
};

/* Of a job, in GPUs held times milliseconds. */
struct tq_gpu_work {
    double useful_ms, lost_ms;
};

/* The waits of the scored jobs, which are among the rows from `first_row` on. Any other row has
 * TQ_NEVER_STARTED. */
struct tq_scored {
    const struct tq_trace *trace;
    size_t first_row;
    int64_t *wait_ms;             /* by row; or TQ_NEVER_STARTED */
    int64_t *scratch;             /* as long */
    struct tq_job_extras *extras; /* as long; NULL in a plain replay */
    struct tq_gpu_work *gpu_work; /* as long; only with GPUs, and groups or terms */
};

/* The recorded wait that compares with the job's simulated one, or TQ_NO_TIME. A job that was held
 * has one only if the trace says when it became eligible. */
int64_t tq_recorded_wait_ms(const struct tq_scored *scored, size_t row);

/* Of the jobs that were held and then started. */
struct tq_distribution tq_held_times(const struct tq_scored *scored);

/* `sums` are of all of them. */
struct tq_metrics tq_metrics_of_all(const struct tq_scored *scored, const struct tq_sums *sums);

/* `terms` has those of each, in any order. Gives one set for each group, which the caller frees.
 * NULL without memory. */
struct tq_metrics *tq_metrics_by_group(const struct tq_scored *scored,
                                       const struct tq_job_terms *terms,
                                       const struct tq_groups *groups);

#endif
