#include "sim/speeds.h"

#include <stdlib.h>

#include "core/features.h"

static int64_t millispeed_of(const struct tq_node_class *node_class)
{
    return node_class->millispeed > 0 ? node_class->millispeed : TQ_MILLI;
}

static bool has_speeds(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (millispeed_of(&site->classes[i]) != TQ_MILLI)
            return true;
    return false;
}

static int64_t least_millispeed(const struct tq_site *site, const struct tq_request *request)
{
    bool needs_gpus = request->each.of[TQ_MILLIGPUS] > 0;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        if (node_class->count > 0 && millispeed_of(node_class) < least &&
            (!needs_gpus || node_class->capacity.of[TQ_MILLIGPUS] > 0) &&
            tq_features_match(request->features, node_class))
            least = millispeed_of(node_class);
    }
    return least == INT64_MAX ? TQ_MILLI : least;
}

bool tq_speeds_init(struct tq_speeds *speeds, const struct tq_site *site,
                    const struct tq_trace *trace)
{
    *speeds = (struct tq_speeds){ 0 };
    if (!has_speeds(site))
        return true;
    speeds->by_node = calloc(tq_site_node_count(site) + 1, sizeof(int64_t));
    speeds->least_by_request = calloc(trace->requests.count + 1, sizeof(int64_t));
    if (!speeds->by_node || !speeds->least_by_request)
        return false;
    size_t node = 0;
    for (size_t i = 0; i < site->class_count; i++)
        for (uint32_t n = 0; n < site->classes[i].count; n++)
            speeds->by_node[node++] = millispeed_of(&site->classes[i]);
    for (size_t i = 0; i < trace->requests.count; i++)
        speeds->least_by_request[i] = least_millispeed(site, &trace->requests.items[i]);
    return true;
}

void tq_speeds_free(struct tq_speeds *speeds)
{
    free(speeds->by_node);
    free(speeds->least_by_request);
}

static int64_t scaled_ms(const struct tq_trace_job *job, int64_t millispeed)
{
    _Static_assert(TQ_LAST_TIME_MS * (TQ_MILLI + 1) < TQ_NEVER_MS, "the slowest run has an end");
    return tq_divide_up(tq_min(job->runtime_ms, TQ_LAST_TIME_MS) * TQ_MILLI, millispeed);
}

int64_t tq_speeds_runtime_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job,
                             const struct tq_run *runs, size_t run_count)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < run_count; i++)
        least = tq_min(least, speeds->by_node[runs[i].node]);
    return scaled_ms(job, least);
}

int64_t tq_speeds_safe_limit_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job)
{
    int64_t longest_ms = scaled_ms(job, speeds->least_by_request[job->request]);
    return tq_min(tq_max(longest_ms, TQ_SECOND_MS), TQ_LAST_TIME_MS);
}
