/* Jobs as a site's rules made them: with their defaults, and in the queue that took them. */
#ifndef TQ_ANALYSIS_RULED_H
#define TQ_ANALYSIS_RULED_H

#include "core/directory.h"
#include "sim/sim.h"

/* None is NULL. They last at least until the replay ends. */
struct tq_credentials tq_attempt_credentials(const struct tq_trace *trace,
                                             const struct tq_attempt *attempt);

/* An attempt whose limit is 0 has the trace's. */
static inline int64_t tq_attempt_limit_ms(const struct tq_trace_job *job,
                                          const struct tq_attempt *attempt)
{
    return attempt->limit_ms ? attempt->limit_ms : tq_trace_job_limit_ms(job);
}

static inline bool tq_attempt_lacks_limit(const struct tq_trace_job *job,
                                          const struct tq_attempt *attempt)
{
    return attempt->limit_ms ? attempt->is_limit_missing : job->limit_ms == TQ_NO_TIME;
}

/* What a predictor said of a job that started; TQ_NO_TIME if there is none, or it set no end. */
int64_t tq_attempt_predicted_ms(const struct tq_config *config, const struct tq_attempt *attempt);

/* A second trace, row for row, in which each job has the credentials, the request and the limit
 * that the rules gave it. It has no ids, and of the details only the QOS and the kind. */
struct tq_ruled {
    const struct tq_trace *source;
    struct tq_trace *trace;
    struct tq_directory directory;
};

/* Borrows both. False without memory; call tq_ruled_free all the same, as on a zeroed one. */
bool tq_ruled_init(struct tq_ruled *ruled, const struct tq_trace *source,
                   const struct tq_rules *rules);
void tq_ruled_free(struct tq_ruled *ruled);

/* Each returns 0, or -1 with `err` filled. */

/* Adds only the attempt's request to the trace, and gives its number there. */
int tq_ruled_add_request(struct tq_ruled *ruled, const struct tq_attempt *attempt, uint32_t *number,
                         struct tq_error *err);

/* Fills the attempt's row. The trace is whole once every row is filled. */
int tq_ruled_add_job(struct tq_ruled *ruled, const struct tq_attempt *attempt,
                     struct tq_error *err);

/* The same, but the job has `request` in place of its row's. */
int tq_ruled_add_job_as(struct tq_ruled *ruled, const struct tq_attempt *attempt,
                        const struct tq_request *request, struct tq_error *err);

/* Fills every row, without regard to the site's order. The configuration has nodes, and is the one
 * whose rules `ruled` has. A job whose queue or QOS a replay would refuse gets no defaults. */
int tq_ruled_add_all(struct tq_ruled *ruled, const struct tq_config *config, struct tq_error *err);

#endif
