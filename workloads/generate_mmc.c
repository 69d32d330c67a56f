/* Nothing is stretched to make the load exact: that would tie the jobs to each other, and take away
 * some of the chance that makes them wait. */
#include "workloads/generate_mmc.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static const struct tq_request one_core = { .vnodes = 1, .each.of[TQ_MILLICORES] = TQ_MILLI };

int tq_generate_mmc(struct tq_trace *trace, double cores, const struct tq_generate_options *options,
                    gsl_rng *rng, struct tq_error *err)
{
    double runtime_ms = (double)(options->runtime_ms ? options->runtime_ms : TQ_HOUR_MS);
    double gap_ms = runtime_ms / (cores * options->load);
    double jobs =
        fmax(fmax((double)options->jobs, round((double)options->duration_ms / gap_ms)), 1);
    if (jobs > TQ_MAX_TRACE_ROWS)
        return tq_bad_input(err, "that is %.0f jobs, and a trace may have at most 200,000,000",
                            jobs);
    struct tq_trace_job job = { .limit_ms = TQ_UNLIMITED_MS, .recorded_start_ms = TQ_NO_TIME };
    if (tq_trace_add_request(trace, &one_core, &job.request, err) != 0)
        return -1;
    double time_ms = 0;
    for (job.id = 1; job.id <= (int64_t)jobs; job.id++) {
        double drawn_ms = gsl_ran_exponential(rng, runtime_ms);
        if (fmax(time_ms, jobs * gap_ms) + drawn_ms > (double)TQ_LAST_TIME_MS)
            return tq_bad_input(err, "the jobs would run until beyond the year 9999");
        job.submit_ms = llround(time_ms);
        job.runtime_ms = llround(drawn_ms);
        if (tq_trace_add_job(trace, &job, err) != 0)
            return -1;
        time_ms += gsl_ran_exponential(rng, gap_ms);
    }
    return 0;
}
