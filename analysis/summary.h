/* What a replay came to, and how that is written for people and for programs. Times are in
 * milliseconds, and a figure that is undefined is NAN. */
#ifndef TQ_ANALYSIS_SUMMARY_H
#define TQ_ANALYSIS_SUMMARY_H

#include <stdio.h>

#include "analysis/backlog.h"
#include "analysis/distribution.h"
#include "analysis/division.h"
#include "analysis/effort.h"
#include "analysis/fleet.h"
#include "analysis/groups.h"
#include "analysis/json.h"
#include "analysis/refusals.h"
#include "analysis/strangers.h"
#include "analysis/user_waits.h"
#include "sim/sim.h"
#include "workloads/history.h"

/* Bounded slowdown counts no job as shorter than this. */
#define TQ_SLOWDOWN_TAU_MS (10 * TQ_SECOND_MS)

/* Of a set of scored jobs. Those that never started count only in `jobs` and `outcomes`. */
struct tq_metrics {
    size_t jobs;
    size_t outcomes[TQ_OUTCOME_COUNT];
    struct tq_distribution wait;
    /* Of those that also have a recorded start: their wait then, and their wait now. */
    struct tq_distribution recorded_wait, paired_wait;
    double bounded_slowdown; /* the mean */
    double area_response_ms; /* wait plus run time, weighted by cores times run time */
    double core_ms;
    double lost_core_ms;               /* NAN in a plain replay */
    double useful_gpu_ms, lost_gpu_ms; /* only of a group, on a site with GPUs; else NAN */
};

/* `groups` is NULL for a grouping that was not asked for. */
struct tq_breakdown {
    struct tq_groups *groups;
    struct tq_metrics *metrics; /* one for each group */
};

/* Of the jobs that started with a finite prediction. An error is that less the run time. */
struct tq_predictions {
    size_t jobs, outlived;
    double error_ms, absolute_error_ms; /* sums */
};

struct tq_summary {
    const struct tq_trace *trace;
    const struct tq_config *config;
    int64_t warmup_ms;
    int64_t from_ms;  /* tq_trace_scored_from_ms */
    size_t first_row; /* no earlier one is scored */
    /* Jobs that are not scored are in no figure but `use`, `makespan_ms` and `division`. */
    size_t unscored[TQ_SCORING_COUNT];
    size_t warmup_jobs;             /* of those */
    size_t waived[TQ_REASON_COUNT]; /* jobs that `sim.recorded_jobs` let in, scored or not */
    size_t displaced_jobs; /* were running at the true start, and could not go on at once */

    struct tq_metrics all;
    struct tq_breakdown by[TQ_GROUPING_COUNT];
    size_t rejections[TQ_REASON_COUNT];
    size_t missing_limits;         /* jobs planned by their true run time */
    size_t waited;                 /* jobs whose wait was not zero */
    double makespan_ms;            /* from `from_ms` to the last end */
    double use[TQ_RESOURCE_COUNT]; /* the share held over the makespan; NAN if the site has none */
    double arrivals_ms;            /* from `from_ms` to the trace's last submission */
    double allocated[TQ_RESOURCE_COUNT]; /* the share of the whole site held over that time */

    double work_cut; /* the share of the recorded core time that limits cut off */
    double recorded_peak[TQ_RESOURCE_COUNT]; /* of the whole trace, for what the site has */
    struct tq_backlog backlog;

    struct tq_user_waits user_waits;
    const struct tq_division *division; /* NULL if nothing asked for it */
    struct tq_predictions predictions;
    int64_t horizon_ms; /* the latest that any job ran to, or could have by its limit */
    /* Only where there are rules: */
    bool any_job_has[TQ_CREDENTIAL_COUNT]; /* defaults included */
    struct tq_strangers strangers;

    const struct tq_fleet *fleet;   /* NULL for a plain replay on a site with no cost or watts */
    const struct tq_effort *effort; /* NULL for a plain replay, where the rest is zero */
    struct tq_refusals refusals;
    struct tq_distribution
        held; /* from submission to being eligible, of jobs that were not at once */
    size_t stranded_jobs, first_stranded_row; /* cancelled since nothing more could happen */
    size_t unknown_dependencies;              /* on jobs that the trace does not have */
    bool ranks_differ;                        /* found only where there are rules of preemption */

    /* Only with feedback: */
    const int64_t *put_off_ms;      /* by row, of the scored jobs */
    struct tq_distribution put_off; /* of those that were */
};

static inline bool tq_summary_scores(const struct tq_summary *summary, size_t row)
{
    const struct tq_trace *trace = summary->trace;
    return row >= summary->first_row &&
           (!trace->is_record ||
            tq_job_scoring(trace, &trace->jobs.items[row], summary->from_ms) == TQ_SCORED);
}

/* Whether so much of the makespan follows the last submission that `use` understates the load. */
static inline bool tq_summary_has_long_tail(const struct tq_summary *summary)
{
    return summary->all.jobs >= 100 && summary->arrivals_ms > 0 &&
           summary->arrivals_ms < 0.8 * summary->makespan_ms;
}

/* When a scored job was submitted in this replay. */
static inline int64_t tq_summary_submit_ms(const struct tq_summary *summary, size_t row)
{
    return summary->trace->jobs.items[row].submit_ms +
           (summary->put_off_ms ? summary->put_off_ms[row] : 0);
}

/* The writers leave a failed write in the stream's error flag, for whoever closes it. */

/* Lines of at most 80 columns. `trace_name` is what the user calls the trace. */
void tq_summary_write_text(const struct tq_summary *summary, const char *trace_name, FILE *out);

/* The object that tq_summary_write_json writes. NULL without memory. */
json_t *tq_summary_json(const struct tq_summary *summary);

/* Returns 0, or -1 with `err` filled. */
int tq_summary_write_json(const struct tq_summary *summary, FILE *out, struct tq_error *err);

#endif
