/* The published tables of GPU clusters, each of which is a map. */
#include "workloads/format.h"
#include "workloads/map_read.h"

#define POD_REQUEST                                                                                \
    "job=name,cores=cpu_milli:milli,memory=memory_mib,gpus=num_gpu,gpu_share=gpu_milli:milli"
#define PODS POD_REQUEST ",submit=creation_time,start=scheduled_time,end=deletion_time"
#define PODS_IN_FULL PODS ",features=gpu_spec,outcome=pod_phase"
#define NODES "job=sn,cores=cpu_milli,memory=memory_mib,gpus=gpu"

/* Philly gave out cores in proportion to GPUs, and its trace has only the latter. */
#define PHILLY                                                                                     \
    "submit=timestamp,runtime=duration,total_gpus=num_gpus,total_cores=num_gpus,account=cluster"

static bool recognises_alibaba(struct tq_span head)
{
    return tq_map_fits(POD_REQUEST, head) || tq_map_fits(NODES, head);
}

/* The trace has the pods that were there at some time in its last weeks. So those that were created
 * before the first one ended are only the survivors of many more. */
static void find_covered_period(struct tq_trace *trace)
{
    int64_t first_end_ms = TQ_NEVER_MS, last_submit_ms = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        last_submit_ms = tq_max(last_submit_ms, job->submit_ms);
        if (job->recorded_start_ms != TQ_NO_TIME)
            first_end_ms = tq_min(first_end_ms, job->recorded_start_ms + job->runtime_ms);
    }
    size_t survivors = 0;
    for (size_t row = 0; row < trace->jobs.count; row++)
        survivors += trace->jobs.items[row].submit_ms < first_end_ms;
    /* In an extract of a few rows, the first end says nothing of the kind. */
    bool is_cut = survivors * 100 <= trace->jobs.count;
    trace->covered_from_ms = is_cut ? first_end_ms : 0;
    trace->covered_to_ms = is_cut ? last_submit_ms + TQ_SECOND_MS : 0;
}

static int read_alibaba(struct tq_input *input, const struct tq_read_options *options,
                        struct tq_trace *trace, struct tq_error *err)
{
    struct tq_span head = tq_input_head(input);
    if (!tq_map_fits(POD_REQUEST, head))
        return tq_bad_input(err, "this lists nodes, not jobs; give it with -c, or to twinq import, "
                                 "with its header as the first line");
    if (!tq_map_fits(PODS, head))
        return tq_bad_input(err, "these pods have no times, so they cannot be replayed; use a list "
                                 "with creation_time, scheduled_time and deletion_time");
    const char *map = tq_map_fits(PODS_IN_FULL, head) ? PODS_IN_FULL : PODS;
    if (tq_map_read(input, map, options, trace, err) < 0)
        return -1;
    find_covered_period(trace);
    return 0;
}

const struct tq_trace_format tq_alibaba_format = { "alibaba", recognises_alibaba, read_alibaba };

static bool recognises_philly(struct tq_span head)
{
    return tq_map_fits(PHILLY, head);
}

static int read_philly(struct tq_input *input, const struct tq_read_options *options,
                       struct tq_trace *trace, struct tq_error *err)
{
    return tq_map_read(input, PHILLY, options, trace, err);
}

const struct tq_trace_format tq_philly_format = { "philly", recognises_philly, read_philly };
