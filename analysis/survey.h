/* A description of a trace, made without replaying it. Times are in milliseconds, amounts are in
 * the core's units, and a figure that is undefined is NAN. */
#ifndef TQ_ANALYSIS_SURVEY_H
#define TQ_ANALYSIS_SURVEY_H

#include <stdio.h>

#include "analysis/distribution.h"
#include "analysis/flurries.h"
#include "analysis/groups.h"
#include "analysis/json.h"
#include "analysis/ruled.h"

/* `limit_use` counts in these parts of a limit. */
#define TQ_LIMIT_PARTS 1e6

#define TQ_SURVEYED_GROUPINGS (TQ_BY_QOS + 1)

struct tq_survey {
    const struct tq_trace *trace;
    const struct tq_site *site;
    double first_submit_ms, last_submit_ms;

    double work[TQ_RESOURCE_COUNT];          /* the sum of amount times run time */
    double mean_demand[TQ_RESOURCE_COUNT];   /* that over the span of submissions */
    double load[TQ_RESOURCE_COUNT];          /* and that over the site's capacity */
    double recorded_peak[TQ_RESOURCE_COUNT]; /* NAN if unknown */

    struct tq_distribution amount[TQ_RESOURCE_COUNT]; /* of the jobs that ask for some */
    struct tq_distribution runtime, recorded_wait;
    struct tq_distribution limit, limit_use; /* of finite limits; run time over limit, at most 1 */
    size_t missing_limits, unlimited, over_limit;
    size_t recorded_outcomes[TQ_OUTCOME_COUNT];

    struct tq_groups *groups[TQ_SURVEYED_GROUPINGS];
    double *group_work[TQ_SURVEYED_GROUPINGS]; /* of cores, for each group */

    /* Where the site has defaults, `trace` is the one in `ruled`, and `source` what was read. */
    const struct tq_trace *source;
    struct tq_ruled ruled;
    size_t default_limits, default_cores, default_memory; /* jobs that took a queue's */

    /* A plain job is one of each. `work` is of all instances; the amounts, run times and limits
     * above count each task once. Tasks that prepare or release nodes count in none of them. */
    size_t tasks, instances;

    tq_flurries flurries; /* of `source` */
};

/* Of the jobs as the site's defaults and routes make them, if it has nodes. Borrows both for its
 * life. Returns NULL and fills `err` on failure. */
struct tq_survey *tq_survey_create_under(const struct tq_trace *trace,
                                         const struct tq_config *config, struct tq_error *err);

/* Accepts NULL. */
void tq_survey_destroy(struct tq_survey *survey);

/* The writers leave a failed write in the stream's error flag, for whoever closes it. */

/* Lines of at most 80 columns. `trace_name` is what the user calls the trace. */
void tq_survey_write_text(const struct tq_survey *survey, const char *trace_name, FILE *out);

/* NULL without memory. */
json_t *tq_survey_json(const struct tq_survey *survey);

#endif
